"""From a file's bytes to a model that is ready to draw: choose a reader, repair, and set upright at its true size."""

import importlib
import re
from dataclasses import replace
from typing import TypeVar

import numpy as np

from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.repair import UPRIGHT, place, repair, strip_hidden_faces
from glowtown.assets.requests import MODEL_SUFFIXES, Imported, ImportOptions
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import Job
from glowtown.core.text import decode_text
from glowtown.mesh.model import Model

T = TypeVar("T")

_EXPORT_AS = f"Export it as one of: {', '.join(MODEL_SUFFIXES)}"
_IMPOSTORS = {
    r"version https://git-lfs": "this is a Git LFS pointer, not the model. Run: git lfs pull",
    r"(?is)(<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(!doctype html|html|head|body)": (
        "this is a web page (HTML), not a model. Download the model itself."
    ),
    r"BLENDER[-_\d]": f"this is a Blender document. {_EXPORT_AS}",
    r"PK\x03\x04": "this is a zip. Name a model in it, as in pack.zip/wall.obj.",
    r".PNG\n|GIF8[79]a|.{6}JFIF": "this is a picture, not a model.",
}
# How a format begins. Binary STL and 3DS begin with nothing that can be relied on, so their suffixes decide.
_OPENINGS = {
    r'glTF[\x01\x02]|\{\s*"': "gltf",
    r"xof \d{4}": "directx",
    r"Kaydara FBX Binary|; FBX \d": "fbx",
    r"(?s)<.*<COLLADA|<COLLADA": "collada",
    r"(?s)ply\s+(format|comment)|solid\b.*\bfacet\s+normal": "assimp",
    r"(?s)(?!.*\0)(.*\n)?[ \t]*(v[ \t]+[-+.\d]|mtllib )": "obj",
}
_READERS = dict.fromkeys(MODEL_SUFFIXES, "assimp")
_READERS |= {".obj": "obj", ".gltf": "gltf", ".glb": "gltf", ".x": "directx", ".fbx": "fbx", ".dae": "collada"}
# These formats count V upward, so their readers have turned it over.
_FLIP_V = ("obj", "fbx", "collada", "assimp")


def import_model(data: bytes, context: ReadContext, options: ImportOptions) -> Job[Imported]:
    """Raises only GlowtownError, whatever the bytes are."""
    job = _import(data, context, options)
    del data  # so that a large file can be freed once it is parsed
    while True:
        try:
            # Overflow in a damaged file is found by checking the results. The state must not span a yield.
            with np.errstate(all="ignore"):
                progress = next(job)
        except StopIteration as finished:
            imported: Imported = finished.value
            return imported
        except GlowtownError:
            raise
        except MemoryError:
            raise context.error("there is not enough memory to import it. Simplify it.") from None
        except Exception as error:
            problem = f"it is damaged, or written in a way that Glowtown can't read ({type(error).__name__}: {error})."
            raise context.error(f"{problem} Export it again.") from error
        yield progress


def _import(data: bytes, context: ReadContext, options: ImportOptions) -> Job[Imported]:
    if options.up and options.up.lower() not in UPRIGHT:
        raise context.error(f'the up axis must be "x", "y" or "z", not "{options.up}".')
    if not 0 < options.scale < np.inf:
        raise context.error(f"the scale must be a number above 0, not {options.scale}.")
    reader = _choose_reader(data, context)
    module = importlib.import_module(f"glowtown.assets.formats.{reader}")
    parsed: Parsed = yield from _between(0.0, 0.8, module.read(data, context))
    model = parsed.model
    metres_per_unit = parsed.metres_per_unit
    up = options.up.lower() or parsed.up
    del data, parsed

    if model.animations and not any(len(part.triangles) for part in model.parts):
        nodes = tuple(replace(node, parts=(), skin=None) for node in model.nodes)
        clips, _ = place(Model((), (), nodes, animations=model.animations), metres_per_unit, up, options, context)
        return Imported(clips, (), tuple(context.warnings))
    _require_triangles(model, context, "it holds no triangles. Export its meshes with faces, not as points or lines.")
    if not all(np.isfinite(part.positions).all() for part in model.parts):
        raise context.error("a vertex has a position that is not a finite number. Export it again.")
    model, repairs = yield from _between(0.8, 0.95, repair(model, guess=options.repair, v_flipped=reader in _FLIP_V))
    _require_triangles(model, context, "it holds no triangles that have any area. Check its scale and export it again.")
    model, resized = place(model, metres_per_unit, up, options, context)
    model, stripped = strip_hidden_faces(model, options.view_rays, context.warn)
    _require_triangles(model, context, "no triangles are left, because all face away from the fixed camera.")
    yield 1.0
    return Imported(model, tuple(filter(None, (*repairs, resized, stripped))), tuple(context.warnings))


def _choose_reader(data: bytes, context: ReadContext) -> str:
    """The name of a module in `formats`."""
    head = decode_text(data[:4096]).lstrip()
    if not head and len(data) <= 4096:
        raise context.error("the file is empty. Export or download it again.")
    for opening, problem in _IMPOSTORS.items():
        if re.match(opening, head) or re.match(opening.encode(), data[:16]):  # binary may pass for UTF-16
            raise context.error(problem)
    by_content = (reader for opening, reader in _OPENINGS.items() if re.match(opening, head))
    if reader := next(by_content, _READERS.get(context.suffix)):
        return reader
    raise context.error(f"this is not a model in a format that Glowtown can read. {_EXPORT_AS}")


def _require_triangles(model: Model, context: ReadContext, problem: str) -> None:
    drawn = sum(len(model.parts[part].triangles) for node in model.nodes for part in node.parts)
    context.check_triangles(drawn)
    if not drawn:
        raise context.error(problem)


def _between(start: float, stop: float, job: Job[T]) -> Job[T]:
    """The job, with its progress mapped onto part of the whole."""
    while True:
        try:
            yield start + (stop - start) * min(next(job), 1.0)
        except StopIteration as finished:
            result: T = finished.value
            return result
