"""How each language writes a kind of value."""

from glowtown.scripting.bindings.kinds import Kind

_LUA = {
    "bool": "boolean", "int": "integer", "float": "number", "str": "string", "none": "nil", "any": "any",
    "vec3": "vec3", "quat": "quat", "point": "Point", "rotation": "Rotation", "colour": "Colour", "data": "Data",
}  # fmt: skip
_PYTHON = {"none": "None", "any": "object", "function": "Callable"}


def lua_type(kind: Kind) -> str:
    parts = [lua_type(part) for part in kind.parts]
    if kind.name == "union":
        return "|".join(dict.fromkeys(parts))
    if kind.name == "literal":
        return "|".join(map(lua_value, kind.values))
    if kind.name == "list":
        return f"({parts[0]})[]" if "|" in parts[0] else f"{parts[0]}[]"
    if kind.name == "tuple":
        return f"[{', '.join(parts)}]"
    if kind.name == "dict":
        return f"table<{', '.join(parts)}>"
    if kind.name == "function":
        return f"fun({', '.join(f'value{index}: {part}' for index, part in enumerate(parts, 1))})"
    return _LUA.get(kind.name) or kind.cls.__name__


def lua_value(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"{{{', '.join(map(lua_value, value))}}}"
    return f'"{value}"' if isinstance(value, str) else "nil" if value is None else str(value).lower()


def python_type(kind: Kind) -> str:
    parts = [python_type(part) for part in kind.parts]
    if kind.name == "union":
        return " | ".join(dict.fromkeys(parts))
    if kind.name == "literal":
        return " | ".join(map(python_value, kind.values))
    if kind.name == "list" and kind.cls.__name__ == "ndarray":
        return "array"
    if kind.name in ("list", "tuple", "dict"):
        return f"{kind.name}[{', '.join(parts)}]"
    if kind.name in ("object", "record"):
        return kind.cls.__name__
    return _PYTHON.get(kind.name) or (kind.name if kind.name in ("bool", "int", "float", "str") else kind.name.title())


def python_value(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else repr(value)
