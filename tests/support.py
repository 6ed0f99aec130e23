"""Helpers that many tests share."""

import hashlib
import io
import json
import os
import subprocess
import sys
import textwrap
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.level import Level
from glowtown.level.map_file import read_map
from glowtown.sim.simulation import Simulation

ROOT = Path(__file__).parent.parent
MAPS = ROOT / "tests" / "data" / "maps"
VILLAGE = MAPS / "village-64.png"
TOWN = MAPS / "town-256.png"
OUTSIDE = ROOT.parent / "shared" / "data" / "outside"
needs_outside_data = pytest.mark.skipif(not OUTSIDE.is_dir(), reason="other people's sample files are absent")

LETTERS = {
    ".": "ground", "#": "road", "~": "water", '"': "park", "@": "start", "z": "spawn",
    "H": "house", "S": "shop", "O": "office", "F": "factory",
}  # fmt: skip

SHELLS = replace(
    DEFAULT_LEGEND, building_types=tuple(replace(each, interior=False) for each in DEFAULT_LEGEND.building_types)
)
"""The usual legend, with no interiors."""

# A house with a road to its south, and the player on the pavement to its west.
ONE_HOUSE = """
    ..........
    ..........
    ....HHHHH.
    ....HHHHH.
    .@..HHHHH.
    ....HHHHH.
    ....HHHHH.
    ..........
    ##########
    ##########
"""


def paint(drawing):
    """The cells of a map that is drawn in LETTERS."""
    return np.array([[DEFAULT_LEGEND.meanings.index(LETTERS[c]) for c in row] for row in drawing.split()], np.uint8)


def colours(cells):
    palette = np.array([DEFAULT_LEGEND.colour_of(name) for name in DEFAULT_LEGEND.meanings], np.uint8)
    return palette[cells]


def encode(pixels, file_format="PNG", **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, file_format, **options)
    return file.getvalue()


def save_map(folder, drawing, name="map.png"):
    (folder / name).write_bytes(encode(colours(paint(drawing))))
    return folder / name


def simulate(source, seed=0, legend=DEFAULT_LEGEND, **level):
    """A simulation of a drawing, an array of cells, or a file."""
    if isinstance(source, Path):
        source = read_map(source.read_bytes(), source.name, DEFAULT_LEGEND).paint
    return Simulation(Level(paint(source) if isinstance(source, str) else source, legend, seed, **level))


def city_hash(city):
    """Of what the generator decides."""
    ignored = ("revision", "state", "boards")
    columns = [c for t in (city.buildings, city.floors, city.walls) for n, c in vars(t).items() if n not in ignored]
    return hashlib.sha256(b"".join(each.tobytes() for each in (city.surface, *columns))).hexdigest()[:16]


def make_project(folder, files, drawing=None):
    """`files` maps paths to text, or to values for JSON. With no drawing, the level has no city."""
    level = {"map": "map.png" if drawing else ""} | files.get("level.json", {})
    for name, content in ({"game.toml": 'title = "Test"'} | files | {"level.json": level}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = textwrap.dedent(content) if isinstance(content, str) else json.dumps(content)
        (folder / name).write_text(text, "utf-8", newline="")
    if drawing:
        save_map(folder, drawing)
    return folder


def shell_of(folder, drawing=ONE_HOUSE):
    """A project whose houses have no interiors."""
    legend = "[buildings.house]\ninterior = false"
    return make_project(folder, {"level.json": {"legend": "legend.toml"}, "legend.toml": legend}, drawing)


def environment(**changes):
    """This process's, with no display unless one is given."""
    return {key: value for key, value in os.environ.items() if not key.endswith("DISPLAY")} | changes


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def glowtown_cli(*arguments, cwd=None, timeout=300, **variables):
    command = [sys.executable, "-m", "glowtown", *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env=environment(**variables), timeout=timeout
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def glowtown_json(*arguments, **options):
    done = glowtown_cli(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def validate_gltf(path):
    """The Khronos validator's findings."""
    command = ["node", ROOT / "tests" / "cli" / "validate_gltf.cjs", path]
    modules = Path(sys.prefix) / "node" / "node_modules"  # scripts/test installs the validator there
    return json.loads(subprocess.check_output(command, env=environment(NODE_PATH=str(modules))))


def pixels_of(picture):
    image = picture if isinstance(picture, Image.Image) else Image.open(picture)
    return np.asarray(image.convert("RGB")).astype(int)


def share_differing(a, b, levels=12):
    return float((np.abs(pixels_of(a) - pixels_of(b)).max(axis=-1) > levels).mean())


def wait_until(condition, what, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting until {what}"
        time.sleep(0.03)
    return result


def box_obj(low, high, material=""):
    """The text of an OBJ box. More boxes may be appended to it."""
    corners = [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    faces = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
    lines = [f"mtllib {material}.mtl", f"usemtl {material}"] if material else []
    lines += [f"v {x} {y} {z}" for x, y, z in corners]
    return "\n".join([*lines, *("f " + " ".join(str(index - 8) for index in face) for face in faces), ""])


def save_box(folder, name, colour=(1, 0, 0), low=(-1, 0, -1), high=(1, 2, 1)):
    """NAME.obj, and its colour in NAME.mtl."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.mtl").write_text("newmtl {}\nKd {} {} {}\n".format(name, *colour))
    (folder / f"{name}.obj").write_text(box_obj(low, high, name))
    return folder / f"{name}.obj"


def grid_obj(side):
    """The text of a gently rolling square of 2 x `side` x `side` triangles, with UVs and normals."""
    v, u = np.mgrid[: side + 1, : side + 1].reshape(2, -1) / side
    slope = np.stack([-0.6 * np.cos(u * 20), np.ones(len(u)), 0.6 * np.sin(v * 20)], axis=1)
    first = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).ravel() + 1
    faces = np.stack([first, first + side + 1, first + 1, first + 1, first + side + 1, first + side + 2], axis=1)
    tables = {
        "v %.6f %.6f %.6f": np.stack([u * 10, 0.7 + 0.3 * (np.sin(u * 20) + np.cos(v * 20)), v * 10], axis=1),
        "vt %.6f %.6f": np.stack([u, v], axis=1),
        "vn %.4f %.4f %.4f": slope / np.linalg.norm(slope, axis=1, keepdims=True),
        "f %d/%d/%d %d/%d/%d %d/%d/%d": np.repeat(faces.reshape(-1, 3), 3, axis=1),
    }
    return "".join(f"{line}\n" * len(rows) % tuple(rows.ravel().tolist()) for line, rows in tables.items())
