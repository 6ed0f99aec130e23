"""The API as a definition file for the Lua language server."""

import inspect
from collections.abc import Mapping

from glowtown.scripting.bindings.helpers import ALIASES, HELPERS, QUAT_DOC, VEC3_DOC
from glowtown.scripting.bindings.hooks import HOOKS
from glowtown.scripting.bindings.members import REQUIRED, Method, Parameter, Property, reachable
from glowtown.scripting.bindings.spelling import lua_type, lua_value

_KEYWORDS = ("do", "elseif", "end", "false", "function", "goto", "local", "nil", "repeat", "then", "true", "until")
_VECTORS = f"""\
---{VEC3_DOC}
---@class vec3
---@field x number
---@field y number
---@field z number
---@operator add(Point): vec3
---@operator sub(Point): vec3
---@operator mul(number|Point): vec3
---@operator div(number): vec3
---@operator unm: vec3
---@overload fun(x?: number|Point, y?: number, z?: number): vec3
vec3 = {{}}

---{QUAT_DOC}
---@class quat
---@field x number
---@field y number
---@field z number
---@field w number
---@operator mul(quat): quat
---@operator mul(vec3): vec3
---@overload fun(x?: number|Rotation, y?: number, z?: number, w?: number): quat
quat = {{}}"""


def lua_stubs(globals: Mapping[str, type]) -> str:
    """`globals` gives each global's class, which may include that of `self`."""
    blocks = ["---@meta\n-- Glowtown's Lua API, for editors. This file is generated, and is never run."]
    blocks += [f"---{doc}\n---@alias {name} {meaning}" for name, (meaning, doc) in ALIASES.items()]
    blocks.append(_VECTORS)
    for helper in HELPERS:
        parameters = dict(pair.split(": ") for pair in helper.parameters.split(", ") if pair)
        blocks.append(_function(helper.name, helper.doc, parameters, [helper.returns]))
    classes = reachable(globals.values())
    colon_classes = classes_with_colons(globals, classes)
    for cls, members in classes.items():
        fields = [_field(one) for one in members if isinstance(one, Property)]
        bases = "".join(f": {base.__name__}" for base in cls.__bases__ if base in classes)
        declaration = [f"---@class {cls.__name__}{bases}", *fields, f"local {cls.__name__} = {{}}"]
        blocks.append("\n".join([*_comment(inspect.cleandoc(cls.__doc__ or "")), *declaration]))
        for method in members:
            if isinstance(method, Method):
                blocks += _method(cls.__name__, ":" if cls in colon_classes else ".", method)
    blocks += [f"---@type {cls.__name__}\n{name} = nil" for name, cls in globals.items()]
    blocks += [_function(name, hook.doc, hook.parameters, [hook.returns or ""]) for name, hook in HOOKS.items()]
    return "\n\n".join(blocks) + "\n"


def classes_with_colons(globals: Mapping[str, type], classes: Mapping[type, list[Property | Method]]) -> set[type]:
    """Either works, but an editor must be told one: a dot for the globals and their fixed parts, or else a colon."""
    roots = [cls for name, cls in globals.items() if name != "self"]
    parts = [one for cls in roots for one in classes[cls] if isinstance(one, Property) and not one.accepts]
    # One that also comes in a list, as a player does, is one of many.
    listed = {kind.cls for one in parts if one.kind.name == "list" for kind in one.kind.parts}
    dotted = {*roots, *({kind.cls for one in parts for kind in one.kind.choices} - listed)}
    return {cls for cls in classes if cls not in dotted or cls is globals.get("self")}


def _comment(doc: str) -> list[str]:
    return [f"---{line}" for line in doc.splitlines()]


def _field(field: Property) -> str:
    spellings = dict.fromkeys(lua_type(kind) for kind in (field.kind, field.accepts) if kind)
    words = [*field.doc.split(), *["(read-only)"] * (not field.accepts)]
    return " ".join([f"---@field {field.name}", "|".join(spellings), *["#"] * bool(words), *words])


def _method(owner: str, separator: str, method: Method) -> list[str]:
    blocks = []
    parameters = {_name(parameter): _type(parameter) for parameter in method.parameters}
    if method.rest:
        parameters["..."] = _type(method.rest)
    if method.options:
        options = f"{owner}.{method.name}.options"
        fields = [f"---@field {option.name}{'?' * _is_optional(option)} {_type(option)}" for option in method.options]
        blocks.append("\n".join([f"---@class {options}", *fields]))
        parameters["options" + "?" * all(map(_is_optional, method.options))] = options
    results = method.returns.parts if method.returns.name == "tuple" else (method.returns,)
    returns = [lua_type(kind) for kind in results if kind.name != "none"]
    return [*blocks, _function(f"{owner}{separator}{method.name}", method.doc, parameters, returns)]


def _is_optional(parameter: Parameter) -> bool:
    return parameter.default is not REQUIRED


def _name(parameter: Parameter) -> str:
    return parameter.name + "_" * (parameter.name in _KEYWORDS) + "?" * _is_optional(parameter)


def _type(parameter: Parameter) -> str:
    has_default = _is_optional(parameter) and parameter.default is not None
    return lua_type(parameter.kind) + (f" # Default: {lua_value(parameter.default)}" if has_default else "")


def _function(name: str, doc: str, parameters: Mapping[str, str], returns: list[str]) -> str:
    lines = [*_comment(doc), *(f"---@param {key} {spelling}" for key, spelling in parameters.items())]
    lines += [f"---@return {spelling}" for spelling in returns if spelling]
    return "\n".join([*lines, f"function {name}({', '.join(key.rstrip('?') for key in parameters)}) end"])
