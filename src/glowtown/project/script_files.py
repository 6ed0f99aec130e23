"""Which files a script uses: the strings in it, its imports, and the paths that a module's name may mean."""

import ast
import contextlib
import json
import posixpath
import re

OUTSIDE_FOLDER = ".script"
"""Where a script that isn't the game's own seems to lie."""
BOT_FOLDER = ".bot"
_LUA_TOKEN = re.compile(
    r"""--\[(=*)\[.*?(?:\]\1\]|\Z) | --[^\n]* | \[(=*)\[(?P<long>.*?)(?:\]\2\]|\Z)
    | (["'])(?P<short>(?:(?!\4)[^\\\n]|\\.)*+)\4?""",
    re.DOTALL | re.VERBOSE,
)
_LUA_ESCAPE = re.compile(r"""\\u\{([0-9a-fA-F]{1,5})\}|\\([\\"'])""")
_JSON_STRING = re.compile(r'["\u201c\u201e]((?:[^"\u201c\u201d\\\n]|\\.)*+)["\u201c\u201d]?')


def strings_in(text: str, path: str) -> list[str]:
    """Their values, without those in comments. The suffix of `path` gives the language."""
    if path.lower().endswith(".py"):
        constants = (node.value for node in _python_nodes(text) if isinstance(node, ast.Constant))
        return [value for value in constants if isinstance(value, str)]
    if path.lower().endswith(".lua"):
        tokens = _LUA_TOKEN.finditer(text)
        return [token["long"] or _LUA_ESCAPE.sub(_unescaped, token["short"] or "") for token in tokens]
    strings = []
    for written in _JSON_STRING.findall(text):
        with contextlib.suppress(ValueError):
            strings.append(json.loads(f'"{written}"'))
    return strings


def imported_by(python: str) -> list[str]:
    """Every dotted name that a Python script's imports may load."""
    nodes = _python_nodes(python)
    whole = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            whole += [f"{node.module or ''}.{alias.name}".strip(".") for alias in node.names if alias.name != "*"]
            whole += [node.module] if node.module else []
    return [name.rsplit(".", cut)[0] for name in whole for cut in range(name.count(".") + 1)]


def _python_nodes(python: str) -> list[ast.AST]:
    """A script with a mistake in it has none. The mistake is reported when it is run."""
    try:
        return list(ast.walk(ast.parse(python)))
    except (SyntaxError, ValueError, RecursionError):
        return []


def _unescaped(escape: re.Match[str]) -> str:
    return escape[2] or chr(int(escape[1], 16))


def lua_files(name: str, folder: str) -> list[str]:
    """`name` is as `require` is given it."""
    stem = posixpath.join(folder, "") + name.removesuffix(".lua").replace(".", "/")
    return [f"{stem}.lua", f"{stem}/init.lua"]


def python_files(stem: str) -> list[str]:
    """`stem` is a path without its suffix."""
    return [f"{stem}.py", posixpath.join(stem, "__init__.py")]
