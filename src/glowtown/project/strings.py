"""The strings in a script or a JSON file, among which are the names of the files that it uses."""

import ast
import contextlib
import json
import re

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
