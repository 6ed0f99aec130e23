"""The GLSL sources. A file holds both stages, told apart by VERTEX.

It follows `common.glsl`, and also `lit.glsl` if it calls `place_vertex`, and `falling.glsl` in a collapse.
"""

from importlib import resources

_OF_SMALL_THINGS = "crowd", "dressing", "particles", "trim"


def load_shaders(name: str, *defines: str) -> tuple[str, str]:
    """The vertex and the fragment source."""
    body = _read(name)
    defines = defines + ("SMALL",) * (name in _OF_SMALL_THINGS)
    source = "".join(f"#define {define}\n" for define in defines)
    source += _read("common") + (_read("lit") if "place_vertex(" in body else "")
    source += (_read("falling") if "FALLING" in defines else "") + body
    return f"#define VERTEX\n{source}", source


def _read(name: str) -> str:
    return (resources.files(__name__) / f"{name}.glsl").read_text("utf-8")
