"""Objects have no texture of their own, so a picture goes on a shape by way of a small OBJ model."""

import itertools
import posixpath
import re
from pathlib import Path

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.files import write_together
from glowtown.mesh.shapes import SHAPES, make_shape

_HEADER = "# A textured {}, made by the Glowtown editor\n"


def write_textured_shape(project: Path, shape: str, image: str) -> str:
    """Beside the image. Nothing is overwritten, and a model that is already there is used again."""
    folder, picture = posixpath.split(image)
    stem = re.sub(r"[^\w-]", "_", posixpath.splitext(picture)[0])
    there = {entry.name.lower(): entry for entry in (project / folder).iterdir()}
    for number in itertools.count(1):
        name = f"{stem}-{shape}" + f"-{number}" * (number > 1)
        files = {f"{name}.mtl": f"newmtl picture\nKd 1 1 1\nmap_Kd {picture}\n", f"{name}.obj": _obj(shape, name)}
        taken = {each: there[each.lower()] for each in files if each.lower() in there}
        if all(path.is_file() and path.read_bytes() == files[each].encode() for each, path in taken.items()):
            break
    write_together({project / folder / each: text.encode() for each, text in files.items() if each not in taken})
    return posixpath.join(folder, f"{name}.obj")


def shape_of(project: Path, model: str) -> str | None:
    """The built-in shape that a model is, with or without a picture."""
    if model in SHAPES:
        return model
    try:
        with (project / model).open("rb") as file:
            first = file.readline(80)
    except (OSError, ValueError):
        return None
    return next((shape for shape in SHAPES if first == _HEADER.format(shape).encode()), None)


def _obj(shape: str, name: str) -> str:
    (part,) = make_shape(shape).parts
    assert part.normals is not None
    corners, normals = (each[part.triangles].astype(float) for each in (part.positions, part.normals))
    places = [_places(shape, *triangle) for triangle in zip(corners, normals, strict=True)]
    lines = [f"mtllib {name}.mtl", "usemtl picture"]
    for word, rows in (("v", corners), ("vt", places), ("vn", normals)):
        lines += [" ".join([word, *(f"{each + 0:.6g}" for each in row)]) for row in np.concatenate(rows).round(6)]
    faces = np.arange(3 * len(corners)).reshape(-1, 3) + 1
    lines += ["f " + " ".join(f"{at}/{at}/{at}" for at in face) for face in faces]
    return _HEADER.format(shape) + "\n".join(lines) + "\n"


def _places(shape: str, corners: Floats, normals: Floats) -> Floats:
    """A flat face shows the whole picture, upright. A round shape is wrapped in it."""
    x, y, z = corners.T
    if shape == "box" or (np.abs(normals[:, 1]) > 0.999).all():
        up = np.array([0, 0, -normals[0, 1]]) if abs(normals[0, 1]) > 0.5 else np.array([0, 1, 0])
        return np.stack([corners @ np.cross(up, normals[0]) + 0.5, corners @ up + 0.5], axis=1)
    middle = np.arctan2(x.mean(), z.mean())  # measuring from here keeps a triangle on one side of the seam
    turn = np.where(np.hypot(x, z) < 1e-6, 0, (np.arctan2(x, z) - middle + np.pi) % (2 * np.pi) - np.pi)
    height = {"sphere": np.arcsin(np.clip(2 * y, -1, 1)) / np.pi, "capsule": y / 2}.get(shape, y)
    return np.stack([(middle + turn) / (2 * np.pi) + 0.5, height + 0.5], axis=1)
