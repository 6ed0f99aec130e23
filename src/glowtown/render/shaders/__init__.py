"""The GLSL sources. A file holds both stages, told apart by VERTEX.

It follows `common.glsl`, and also `lit.glsl` if it calls `place_vertex`, and `falling.glsl` in a collapse.

A define that may be a switch is tested twice: `#ifdef NIGHT` says that the program can show the night, and within that
`if (NIGHT)` says that this draw does. Where it is no switch, it is simply `true`.
"""

from importlib import resources

_OF_SMALL_THINGS = "crowd", "dressing", "particles", "trim"
_NUMBERS = {"MIRRORS": "int", "MORPHS": "int", "FIRST_WEIGHT": "int", "LEAST_OPACITY": "float"}
"""The type of each define that is given with a value. As a switch, it is 0 when it is off."""


def load_shaders(name: str, defines: tuple[str, ...], switches: tuple[str, ...] = ()) -> tuple[str, str]:
    """The vertex and the fragment source."""
    body = _read(name)
    defines = defines + ("SMALL",) * (name in _OF_SMALL_THINGS)
    source = "".join(f"#define {define}\n" if " " in define else f"#define {define} true\n" for define in defines)
    if switches:
        source += f"uniform float switches[{len(switches)}];\n"
    for index, switch in enumerate(switches):
        source += f"#define {switch} {_NUMBERS.get(switch, 'bool')}(switches[{index}])\n"
    source += _read("common") + (_read("lit") if "place_vertex(" in body else "")
    source += (_read("falling") if "FALLING" in defines else "") + body
    return f"#define VERTEX\n{source}", source


def _read(name: str) -> str:
    return (resources.files(__name__) / f"{name}.glsl").read_text("utf-8")
