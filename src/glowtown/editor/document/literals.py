"""Finds and changes the paths that are quoted in Lua, Python and TOML, and leaves every other byte as it is."""

import posixpath
import re
from collections.abc import Callable

from glowtown.core.text import decode_text
from glowtown.level.components import SHAPES
from glowtown.level.objects import prefab_name, prefab_path
from glowtown.publish.named_files import Visit

_QUOTED = r"""(?P<quote>["'])(?P<short>(?:(?!(?P=quote))[^\\\n]|\\.)*+)(?P=quote)"""
_LUA = re.compile(rf"--\[(=*)\[.*?\]\1\]|--[^\n]*|\[(=*)\[(?P<long>.*?)\]\2\]|{_QUOTED}", re.DOTALL)
_PYTHON_OR_TOML = re.compile(
    rf"""#[^\n]*|("{{3}}|'{{3}})(?P<long>.*?)\1|\u201c(?P<curly>[^\u201d\n]*)\u201d|{_QUOTED}""", re.DOTALL
)
# A bare word is more often an object's name or a tag, so it means a file only in these places.
_BEFORE_A_PREFAB = re.compile(r"""(\bspawn\w*\s*[({]?|\bprefab["'\]]*\s*[=:])\s*$""")
_BEFORE_A_MODULE = re.compile(r"\brequire\s*\(?\s*$")
_LONGEST_PATH = 400


def visit_literals(data: bytes, holder: str, visit: Visit, folder: str = "") -> bytes:
    """`holder` is the file's own path, and `folder` the one that the paths in it are from."""
    text = decode_text(data) if b"\0" in data else data.decode(errors="surrogateescape")
    line = 1
    counted = 0

    def changed(token: re.Match[str]) -> str:
        nonlocal line, counted
        group = next((name for name in ("short", "long", "curly") if token.groupdict().get(name)), None)
        if group is None or len(token[group]) > _LONGEST_PATH:
            return token[0]
        line += text.count("\n", counted, token.start())
        counted = token.start()
        before = text[max(token.start() - 40, 0) : token.start()]
        value = token[group].replace("\\\\", "/").replace("\\'", "'")
        if (new := _visit_value(value, before, holder, lambda path: _visit_from(folder, path, visit, line))) == value:
            return token[0]
        if token["quote"] == "'" and "'" in new:  # a name can't have a double quote, and TOML can't escape this one
            return f'"{new}"'
        return text[token.start() : token.start(group)] + new + text[token.end(group) : token.end()]

    rewritten = (_LUA if holder.lower().endswith(".lua") else _PYTHON_OR_TOML).sub(changed, text)
    return data if rewritten == text else rewritten.encode(errors="surrogateescape")


def _visit_from(folder: str, path: str, visit: Visit, line: int) -> str:
    whole = posixpath.join(folder, path)
    if (new := visit(whole, f"line {line}")) == whole:
        return path
    return posixpath.relpath(f"/{new}", f"/{folder}") if folder else new


def _visit_value(value: str, before: str, holder: str, visit: Callable[[str], str]) -> str:
    if _BEFORE_A_MODULE.search(before):
        for folder in dict.fromkeys(("", "scripts", posixpath.dirname(holder))):
            path = posixpath.join(folder, value.removesuffix(".lua").replace(".", "/") + ".lua")
            if (new := visit(path)) != path:
                return new.removeprefix("scripts/").removesuffix(".lua").replace("/", ".")
        return value
    if (new := visit(value)) != value:
        return new
    path, mark, rest = value.rpartition("#")  # a clip of a model, or a face of a font
    if path:
        return visit(path) + mark + rest
    is_prefab = _BEFORE_A_PREFAB.search(before) or value.lower().startswith("prefabs/")
    if is_prefab and value not in SHAPES and (new := visit(prefab_path(value))) != prefab_path(value):
        return value.replace(prefab_name(value), prefab_name(new)) if "." in value else prefab_name(new)
    return value
