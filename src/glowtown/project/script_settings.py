"""The settings that a script declares, found without running it.

A declaration is a line of its top level that reads one of its entity's values, with a literal default:
`local speed = self:get("speed", 2.5)  -- Metres a second, from 0 to 10.` So play needs nothing but `entity.get`.
"""

import ast
import contextlib
import re
from dataclasses import dataclass
from typing import Any

from glowtown.core.limits import LARGEST_NUMBER
from glowtown.project.script_files import lua_without_long_text, parse_python

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_LUA_DECLARATION = re.compile(
    rf"""^(?:local\ +)?[\w.]+\ *(?:<const>\ *)?=\ *self[:.]get\(\ *(?P<name>{_STRING})\ *,
    \ *(?P<default>{_STRING}|[^()\n"']+?)\ *\)[\ \t;]*(?:--(?P<comment>.*))?\r?$""",
    re.MULTILINE | re.VERBOSE,
)
_RANGE = re.compile(r"\bfrom (-?\d+(?:\.\d+)?) to (-?\d+(?:\.\d+)?)", re.IGNORECASE)


@dataclass(frozen=True)
class ScriptSetting:
    name: str
    default: Any
    doc: str
    limits: tuple[float, float] | None


def declared_settings(text: str, path: str) -> list[ScriptSetting]:
    """In their order in the file. The suffix of `path` gives the language."""
    found: dict[str, ScriptSetting] = {}
    for name, default, comment in _in_python(text) if path.lower().endswith(".py") else _in_lua(text):
        if isinstance(name, str) and name and kind_of(default):
            span = _RANGE.search(comment)
            limits = (float(span[1]), float(span[2])) if span and float(span[1]) < float(span[2]) else None
            found.setdefault(name, ScriptSetting(name, default, comment.strip(), limits))
    return list(found.values())


def kind_of(value: Any) -> str | None:
    """Flag, whole, number, colour, text or numbers; or None for what no field can show."""
    if isinstance(value, bool):
        return "flag"
    if isinstance(value, int | float):
        return None if not abs(value) < LARGEST_NUMBER else "whole" if isinstance(value, int) else "number"
    if isinstance(value, str):
        return "colour" if re.fullmatch(r"#[0-9a-fA-F]{6}", value) else "text"
    is_vector = isinstance(value, list | tuple) and 2 <= len(value) <= 4
    return "numbers" if is_vector and all(kind_of(each) in ("whole", "number") for each in value) else None


def _in_lua(text: str) -> list[tuple[Any, Any, str]]:
    found = []
    for line in _LUA_DECLARATION.finditer(lua_without_long_text(text)):
        default = {"true": "True", "false": "False"}.get(line["default"], line["default"])
        default = f"[{default[1:-1]}]" if default.startswith("{") else default
        found.append((_literal(line["name"]), _literal(default), line["comment"] or ""))
    return found


def _in_python(text: str) -> list[tuple[Any, Any, str]]:
    found = []
    lines = text.encode(errors="replace").splitlines()
    for node in parse_python(text).body:
        call = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "self.get":
            arguments = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg == "default")]
            if len(arguments) == 2:
                rest = lines[(node.end_lineno or node.lineno) - 1][node.end_col_offset :].decode(errors="replace")
                found.append((_literal(arguments[0]), _literal(arguments[1]), rest.partition("#")[2]))
    return found


def _literal(source: str | ast.expr) -> Any:
    with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError):
        return ast.literal_eval(source)
    return None
