"""Checks the imports in a game's Python against what its page will have. Nothing is run."""

import ast
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from glowtown.core.errors import GlowtownError
from glowtown.level.project import GAME_FILE
from glowtown.project.script_files import (
    imported_by,
    is_main_guard,
    module_folders,
    module_stems,
    parse_python,
    python_files,
)
from glowtown.publish.runtime import RARE_STDLIB

# Those that are no file: compiled into Pyodide, made by it, or the engine.
BUILT_IN = (
    "__main__", "_thread", "array", "atexit", "binascii", "builtins", "cmath", "errno", "faulthandler", "fcntl", "gc",
    "glowtown", "itertools", "js", "marshal", "math", "mmap", "posix", "pyexpat", "pyodide_js", "select", "sys",
    "termios", "time", "unicodedata", "zlib",
)  # fmt: skip
_CATCHES = ("ImportError", "ModuleNotFoundError", "Exception", "BaseException")
_GUARDS = ("TYPE_CHECKING", "sys.platform", "os.name", "platform.system", "sys.version_info", "find_spec")


@dataclass(frozen=True)
class _Import:
    node: ast.Import | ast.ImportFrom
    is_certain: bool
    """Whether it runs whenever its file does."""


class ImportCheck:
    """`texts` is the game's Python, by path. `libraries` are the paths of the page's other modules."""

    def __init__(
        self, texts: Mapping[str, str], libraries: Iterable[str], program: str | None, game_folder: str
    ) -> None:
        """The game's scripts find their modules from `game_folder`, which is empty or ends in a slash."""
        self._texts = texts
        self._folders = {str(folder) for path in texts for folder in PurePosixPath(path).parents}
        self._libraries = {*BUILT_IN, *(name for path in libraries for name in _names_of(path))}
        self._imports = {
            path: list(_imports_in(parse_python(text).body, True, path == program)) for path, text in texts.items()
        }
        # A program's modules share its path.
        shared = [game_folder, f"{game_folder}scripts", *(module_folders(texts[program], program) if program else [])]
        self._homes = {path: module_folders(text, path) + shared for path, text in texts.items()}

    @property
    def wants_rare_modules(self) -> bool:
        names = [name for found in self._imports.values() for each in found for name in imported_by(each.node)]
        return any(f"{name.replace('.', '/')}{end}".startswith(RARE_STDLIB) for name in names for end in "./")

    def run(self, first: Collection[str], warn: Callable[[str], None]) -> None:
        """It raises for those that would stop the `first` files from starting, and warns of the rest."""
        needed = [path for path in first if path in self._texts]
        for path in needed:
            certain = [each for each in self._imports[path] if each.is_certain]
            names = [name for each in certain for name in imported_by(each.node)]
            files = [file for name in names for file in self._own_files(name, path)]
            needed += [file for file in dict.fromkeys(files) if file in self._texts and file not in needed]
        errors: list[str] = []
        for path, imports in self._imports.items():
            for each in imports:
                for name in self._missing(each.node, path):
                    message = f"{path}:{each.node.lineno}: the page won't have {name}. {_fix_for(name)}"
                    (errors.append if each.is_certain and path in needed else warn)(message)
        if errors:
            raise GlowtownError("\n".join(errors))

    def _missing(self, node: ast.Import | ast.ImportFrom, path: str) -> Iterator[str]:
        """What follows `import` in `from a import b` may be no module."""
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        else:
            modules = ["." * node.level + (node.module or "")]
        for name in modules:
            top = name.partition(".")[0]
            if self._own_files(name, path):
                continue
            if top not in self._libraries:
                yield name if not top or self._own_files(top, path) else top
            elif top == "numpy" and (part := ".".join(name.split(".")[:2])) not in self._libraries:
                yield part

    def _own_files(self, name: str, path: str) -> list[str]:
        """The game's files and folders that it may mean."""
        stems = module_stems(name, path, self._homes[path])
        files = [file for stem in stems for file in python_files(stem) if file in self._texts]
        return files + [stem for stem in stems if (stem.rstrip("/") or ".") in self._folders]


def _names_of(path: str) -> list[str]:
    """The dotted names of a module's file and of the packages that it is in."""
    if not path.endswith((".py", ".so")):
        return []
    parts = [part.partition(".")[0] for part in path.split("/")]
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]


def _fix_for(name: str) -> str:
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or top == "numpy":
        return "Python in a browser lacks it. Do without it, or import it in `try`, with `except ImportError`."
    if not top:
        return "No such file is shipped with the game."
    return (
        f"List its package under [python] packages in {GAME_FILE}, or if it is your own file, see that it is shipped."
    )


def _imports_in(nodes: Iterable[ast.AST], is_certain: bool, is_main: bool) -> Iterator[_Import]:
    """Without those that the script can do without."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield _Import(node, is_certain)
        elif isinstance(node, ast.If) and is_main_guard(node):
            yield from _imports_in(node.body if is_main else node.orelse, is_certain, is_main)
        elif isinstance(node, ast.If) and any(guard in ast.unparse(node.test) for guard in _GUARDS):
            yield from _imports_in(node.orelse if _is_for_types(node) else [], is_certain, is_main)
        elif isinstance(node, ast.Try) and any(_catches(handler.type) for handler in node.handlers):
            yield from _imports_in(node.handlers, False, is_main)
            yield from _imports_in(node.finalbody, is_certain, is_main)
        elif isinstance(node, ast.With) and any(_suppresses(item.context_expr) for item in node.items):
            continue
        elif not isinstance(node, ast.expr):
            always_runs = isinstance(node, ast.With | ast.ClassDef)
            yield from _imports_in(ast.iter_child_nodes(node), is_certain and always_runs, is_main)


def _is_for_types(node: ast.If) -> bool:
    return ast.unparse(node.test).rpartition(".")[2] == "TYPE_CHECKING"


def _catches(kinds: ast.expr | None) -> bool:
    return kinds is None or any(isinstance(node, ast.Name) and node.id in _CATCHES for node in ast.walk(kinds))


def _suppresses(manager: ast.expr) -> bool:
    return isinstance(manager, ast.Call) and ast.unparse(manager.func).endswith("suppress") and _catches(manager)
