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
_FOLDER_NAME = re.compile(r"\w[\w/-]{0,80}")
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


def lua_without_long_text(text: str) -> str:
    """Less the comments and strings that run over several lines."""
    return _LUA_TOKEN.sub(lambda token: "" if "\n" in token[0] else token[0], text)


def module_files(python: str, path: str) -> list[str]:
    """Every file of the game's that the imports of the Python script at `path` may mean."""
    folders = module_folders(python, path)
    imports = [node for node in _python_nodes(python) if isinstance(node, ast.Import | ast.ImportFrom)]
    stems = [stem for node in imports for name in imported_by(node) for stem in module_stems(name, path, folders)]
    return list(dict.fromkeys(file for stem in stems for file in python_files(stem)))


def module_folders(python: str, path: str) -> list[str]:
    """Where its modules may lie. A script that changes `sys.path` may add any folder that it names."""
    own = posixpath.dirname(path)
    strings = strings_in(python, path) if "sys.path" in python else []
    added = [posixpath.join(start, text) for text in strings if _FOLDER_NAME.fullmatch(text) for start in ("", own)]
    return list(dict.fromkeys(("", "scripts", own, *added)))


def imported_by(node: ast.Import | ast.ImportFrom) -> list[str]:
    """Every dotted name that it may load, each package before what is in it. Relative ones keep their dots."""
    if isinstance(node, ast.Import):
        dots = ""
        whole = [alias.name for alias in node.names]
    else:
        dots = "." * node.level
        whole = [f"{node.module or ''}.{alias.name.strip('*')}".strip(".") for alias in node.names]
    return [dots + name.rsplit(".", cut)[0] for name in whole for cut in range(name.count("."), -1, -1)]


def module_stems(name: str, path: str, folders: list[str]) -> list[str]:
    """The paths, less their suffixes, that a dotted name in the script at `path` may mean."""
    if dots := len(name) - len(name.lstrip(".")):
        folders = ["/".join(path.split("/")[:-dots])]
    return [posixpath.join(folder, name.lstrip(".").replace(".", "/")) for folder in folders]


def is_main_guard(node: ast.AST) -> bool:
    """Whether it is `if __name__ == "__main__":`."""
    tests = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(node, ast.If) and ast.unparse(node.test) in tests


def parse_python(python: str) -> ast.Module:
    """A script with a mistake in it is empty. The mistake is reported when it is run."""
    try:
        return ast.parse(python)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def _python_nodes(python: str) -> list[ast.AST]:
    return list(ast.walk(parse_python(python)))


def _unescaped(escape: re.Match[str]) -> str:
    return escape[2] or chr(int(escape[1], 16))


def lua_files(name: str, folder: str) -> list[str]:
    """`name` is as `require` is given it."""
    stem = posixpath.join(folder, "") + name.removesuffix(".lua").replace(".", "/")
    return [f"{stem}.lua", f"{stem}/init.lua"]


def python_files(stem: str) -> list[str]:
    """`stem` is a path without its suffix."""
    return [f"{stem}.py", posixpath.join(stem, "__init__.py")]
