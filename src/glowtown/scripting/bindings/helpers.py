"""Describes what Lua scripts have besides the API: the functions that lua/*.lua define."""

from typing import NamedTuple


class Helper(NamedTuple):
    name: str
    parameters: str
    """Pairs of a name and a type, as in "seconds?: number, other: Point"."""
    returns: str
    doc: str


ALIASES = {
    "Point": ("vec3|number[]|{x: number, y: number, z: number}", "Any three numbers: x, y, z. In Lua, also a `vec3`."),
    "Rotation": ("quat|number[]", "A `Quat` (in Lua, a `quat`), or its four numbers: x, y, z, w."),
    "Colour": ("string|number[]", 'A name, "#rrggbb", "#rrggbbaa", or three or four numbers from 0 to 1.'),
    "Data": ("any", "Whatever JSON can hold. A Lua table must be either a list or have only text for keys."),
}

HELPERS = (
    Helper(
        "wait",
        "seconds?: number|Tween",
        "",
        "Pause this hook, callback or coroutine for `seconds` and at least a tick, or until a tween is done.",
    ),
    Helper("start", "body: function, ...: any", "", "Run `body` now, as a coroutine. If it waits, the caller goes on."),
    Helper("vec3:length", "", "number", "The vector's length."),
    Helper("vec3:normalised", "", "vec3", "A vector of length 1 in this one's direction. Zero stays zero."),
    Helper("vec3:dot", "other: Point", "number", "The dot product of this vector and `other`."),
    Helper("vec3:cross", "other: Point", "vec3", "The cross product of this vector and `other`."),
    Helper("vec3:distance", "other: Point", "number", "The distance from this point to `other`."),
    Helper("vec3:lerp", "other: Point, share: number", "vec3", "The point `share` (0 to 1) of the way to `other`."),
    Helper("quat.from_direction", "direction: Point", "quat", "The shortest turn from +Z onto `direction`."),
    Helper("quat.from_axis_angle", "axis: Point, degrees: number", "quat", "A right-handed turn about `axis`."),
    Helper(
        "quat.from_to", "source: Point, target: Point", "quat", "The shortest turn from one direction onto another."
    ),
    Helper(
        "quat.from_euler",
        "x?: number, y?: number, z?: number",
        "quat",
        "In degrees about the world's axes: a roll about Z, then a pitch about X, and then a yaw about Y.",
    ),
    Helper("quat:euler", "", "vec3", "This rotation's angles in degrees, as `quat.from_euler` takes them."),
    Helper(
        "quat:slerp", "other: Rotation, share: number", "quat", "The rotation `share` (0 to 1) of the way to `other`."
    ),
    Helper("quat:rotate", "vector: Point", "vec3", "A copy of `vector`, turned by this rotation."),
    Helper("quat:inverse", "", "quat", "The rotation that undoes this one."),
)

VEC3_DOC = (
    "`vec3(x, y, z)` has `+`, `-`, `*`, `/` and `==`. One that the engine returns is a copy: "
    "change it, then assign it back."
)
QUAT_DOC = "`quat(x, y, z, w)` is a rotation, and `quat()` is none. `a * b` turns by `b` first; `a * v` turns a vector."
