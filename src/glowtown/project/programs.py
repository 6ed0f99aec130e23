"""Tells a Python program, which makes its own `Game`, from a script, which is given one. Nothing here runs either."""

import ast
import sys
from collections.abc import Iterable
from dataclasses import dataclass

from glowtown.archive import Mount
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.project.script_files import is_main_guard, module_files, parse_python

_STARTERS = ("Game", "Server", "run")
_SETTINGS_OF_PLAY = ("seed", "level", "physics", "sound", "ui", "ai", "net")


@dataclass(frozen=True)
class Program:
    path: str
    """In the game."""
    calls_run: bool
    names_a_source: bool
    """Whether it may give its `Game` any files. Only running it can tell which."""


def find_program(files: Mount, path: str) -> Program | None:
    """The file is one if it, or a module of its own, makes a game."""
    if not path.lower().endswith(".py"):
        return None
    tree = parse_python(_text_of(files, path))
    if _is_given_a_game(tree) or _has_hooks(tree):
        return None
    calls: list[tuple[str, ast.Call]] = []
    calls_run = False
    for file in (queue := [path]):
        if not (text := _text_of(files, file)):
            continue
        queue += [module for module in module_files(text, file) if module not in queue and not _is_a_library(module)]
        nodes = _nodes_that_run(parse_python(text), is_main=file == path)
        names = _starters_by_spelling(nodes)
        made = [node for node in nodes if isinstance(node, ast.Call) and _spelling(node.func) in names]
        calls += [(names[_spelling(call.func)], call) for call in made]
        calls_run |= any(names.get(_spelling(node)) == "run" for node in nodes)
    if not calls:
        return None
    games = [call for name, call in calls if name == "Game"]
    return Program(path, calls_run, not games or any(map(_names_a_source, games)))


def not_a_script(name: str) -> GlowtownError:
    return GlowtownError(
        f"{name}: this is a program, which makes its own Game, so it can't run inside another, in the editor or in a "
        "play test. Start it with glowtown play, or import it. "
        "To make it a script, take `game` from glowtown.script, and leave out Game, @game.hook and run."
    )


def _text_of(files: Mount, path: str) -> str:
    """Empty if it is missing or can't be read, which running it will report."""
    try:
        return decode_text(files.read_optional(path) or b"")
    except GlowtownError:
        return ""


def _is_a_library(path: str) -> bool:
    """Not looking for these saves a game on a web server many requests."""
    name = path.removeprefix("scripts/").removesuffix(".py").partition("/")[0]
    return name in sys.stdlib_module_names or name in ("glowtown", "numpy")


def _is_given_a_game(tree: ast.Module) -> bool:
    """Whether it uses `game`, and has that from nowhere but the engine."""
    nodes = list(ast.walk(tree))
    uses = [type(node.ctx) for node in nodes if isinstance(node, ast.Name) and node.id == "game"]
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    others = [node for node in imports if getattr(node, "module", "") != "glowtown.script"]
    bound = [alias.asname or alias.name for node in others for alias in node.names]
    bound += [node.arg for node in nodes if isinstance(node, ast.arg)]
    return bool(uses) and ast.Store not in uses and not {"game", "*"} & set(bound)


def _has_hooks(tree: ast.Module) -> bool:
    """Whether it has hooks that only a game could call, and makes no game before it has been given one."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    hooks = [each for each in functions if each.name.startswith("on_") and not each.decorator_list]
    names = _starters_by_spelling(tree.body)
    values = [node.value for node in tree.body if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr)]
    starts_at_once = any(isinstance(value, ast.Call) and _spelling(value.func) in names for value in values)
    return any(hook.name not in used for hook in hooks) and not starts_at_once


def _nodes_that_run(tree: ast.Module, is_main: bool) -> list[ast.AST]:
    statements = [statement for statement in tree.body if is_main or not is_main_guard(statement)]
    return [node for statement in statements for node in ast.walk(statement)]


def _starters_by_spelling(nodes: Iterable[ast.AST]) -> dict[str, str]:
    """As the file's imports let it write them: "Game" may be `glowtown.Game`, `gt.Game` or `Game`."""
    names: dict[str, str] = {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if isinstance(node, ast.Import) and alias.name.partition(".")[0] == "glowtown":
                names |= {f"{alias.asname or 'glowtown'}.{name}": name for name in _STARTERS}
            elif isinstance(node, ast.ImportFrom) and node.module == "glowtown":
                names |= {alias.asname or name: name for name in _STARTERS if alias.name in (name, "*")}
    return names


def _spelling(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _names_a_source(call: ast.Call) -> bool:
    return bool(call.args) or any(keyword.arg not in _SETTINGS_OF_PLAY for keyword in call.keywords)
