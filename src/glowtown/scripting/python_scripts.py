"""A game's Python files. They import each other through its archive, and never stay in `sys.modules`."""

import builtins
import importlib
import posixpath
import sys
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

from glowtown.core.errors import GlowtownError
from glowtown.project.packages import add_install_advice, unmet_packages
from glowtown.project.programs import find_program, not_a_script
from glowtown.project.script_files import python_files
from glowtown.scripting.python_random import seeded_random
from glowtown.scripting.python_script import PythonScript, failure_from, wait
from glowtown.scripting.python_top_level import Statement, compile_statements, run_statements
from glowtown.scripting.script import Scheduler
from glowtown.scripting.sources import Sources

_SCRIPT_MODULE = "glowtown.script"
_GAME_PATH = "__glowtown_path__"
"""The global that holds a file's path in the game."""


class PythonScripts:
    def __init__(
        self,
        scheduler: Scheduler,
        sources: Sources,
        globals: Mapping[str, object],
        seed: int,
        is_trusted: Callable[[str], bool],
        output: Callable[[str], None],
    ) -> None:
        self._scheduler = scheduler
        self._sources = sources
        self._globals = globals
        self._random = seeded_random(scheduler, seed)
        self._is_trusted = is_trusted
        self._trusted: set[str] = set()
        """Asking takes a look at the disk, so it is done again only when the file changes."""
        self._output = output
        own = {"__import__": self._import, "print": self._print, "wait": wait}
        self._builtins = vars(builtins) | dict(globals) | own
        self._compiled: dict[str, list[Statement]] = {}
        self._real_paths: dict[str, str] = {}
        self._game_paths: dict[str, str] = {}
        """By real path."""
        self._modules: dict[str, tuple[ModuleType, list[str]]] = {}
        self._found: dict[str, str | None] = {}
        self.changed_names: set[str] = set()
        """During a reload: the globals of modules that have a new value."""

    def attach(self, path: str, owner: object) -> PythonScript:
        self._check_trust(path)
        self._sources.read(path)
        if owner is None and find_program(self._sources.files, path):
            raise not_a_script(self._sources.files.describe(path))
        for message in [] if self._real_paths else unmet_packages(self._sources.files):
            self._scheduler.warn(message)
        namespace = self._first_globals(path) | {"self": owner}
        script = PythonScript(self._scheduler, path, namespace, self._game_paths)
        self._scheduler.scripts[script.number] = script
        script.run(script.attempt, self._run, path, namespace, script.statements, set())
        script.find_hooks()
        return script

    def compile(self, path: str) -> bool:
        self._trusted.discard(path)
        try:
            self._compiled[path] = compile_statements(self._sources.read(path), self._real_path(path))
        except (SyntaxError, ValueError) as error:
            self._scheduler.fail(path, failure_from(error, path, self._game_paths))
            return False
        return True

    def reload(self, path: str) -> None:
        scripts = [
            one for one in self._scheduler.scripts.values() if isinstance(one, PythonScript) and one.path == path
        ]
        if path in self._modules:
            module, done = self._modules[path]
            self._run_again(path, vars(module), done, self.changed_names)
        for script in scripts:
            if not script.detached and path not in self._scheduler.failures:
                script.run(self._run_again, path, script.namespace, script.statements, set(self.changed_names))
                script.find_hooks()
                if path not in self._scheduler.failures:
                    script.revive()

    def _run_again(self, path: str, namespace: dict[str, Any], done: list[str], changed: set[str]) -> None:
        self._found.clear()
        try:
            self._run(path, namespace, done, changed)
        except Exception as error:
            self._scheduler.fail(path, failure_from(error, path, self._game_paths))

    def _run(self, path: str, namespace: dict[str, Any], done: list[str], changed: set[str]) -> None:
        if path not in self._compiled:
            self._compiled[path] = compile_statements(self._sources.read(path), self._real_path(path))
        # dataclasses looks a class's module up while it is being defined.
        name = namespace["__name__"]
        is_outermost = name not in sys.modules
        vars(sys.modules.setdefault(name, ModuleType(name))).update(namespace)
        try:
            run_statements(self._compiled[path], namespace, done, changed)
        finally:
            if is_outermost:
                del sys.modules[name]

    def _first_globals(self, path: str) -> dict[str, Any]:
        file = self._real_path(path)
        return {"__name__": _module_name(path), "__file__": file, _GAME_PATH: path, "__builtins__": self._builtins}

    def _real_path(self, path: str) -> str:
        if path not in self._real_paths:
            self._real_paths[path] = self._sources.real_path(path)
            self._game_paths[self._real_paths[path]] = path
        return self._real_paths[path]

    def _script_module(self, importer: Mapping[str, Any]) -> ModuleType:
        """`glowtown.script`, with the values that this file has."""
        declared = importlib.import_module(_SCRIPT_MODULE)
        module = ModuleType(_SCRIPT_MODULE)
        names = vars(module)
        names |= vars(declared) | dict(self._globals) | ({"self": importer["self"]} if "self" in importer else {})
        names["__all__"] = [name for name in declared.__all__ if name in names]
        return module

    def _check_trust(self, path: str) -> None:
        if path not in self._trusted and not self._is_trusted(path):
            raise untrusted(self._sources.files.describe(path))
        self._trusted.add(path)

    def _print(self, *values: object, sep: str | None = " ", **options: Any) -> None:
        if options.get("file"):
            print(*values, sep=sep, **options)
        else:
            self._output((" " if sep is None else sep).join(map(str, values)))

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if name == "random" and not level:
            return self._random
        if name == _SCRIPT_MODULE and fromlist and not level:
            return self._script_module(globals or {})
        if not level and (name == _SCRIPT_MODULE or (name == "glowtown" and "script" in (fromlist or ()))):
            package = ModuleType("glowtown")
            vars(package).update(vars(sys.modules["glowtown"]), script=self._script_module(globals or {}))
            return package
        user = (globals or {}).get(_GAME_PATH, "")
        parts = name.split(".") if name else []
        folder = posixpath.dirname(user)
        if level:
            for _ in range(level - 1):
                folder = posixpath.dirname(folder)
        else:
            is_library = parts[0] in sys.stdlib_module_names or parts[0] in ("glowtown", "numpy")
            folders = [] if is_library else dict.fromkeys((folder, "scripts", ""))
            homes = [home for home in folders if self._holds(posixpath.join(home, *parts))]
            if not homes:
                return self._installed(name, globals, fromlist or ())
            folder = homes[0]
        stem = folder
        chain = [] if parts else [self._module(folder, user)]
        for part in parts:
            if not self._holds(posixpath.join(folder, *parts)):
                raise ModuleNotFoundError(f"No module named {'.' * level + name!r}")
            module = self._module(stem := posixpath.join(stem, part), user)
            if chain:
                setattr(chain[-1], part, module)
            chain.append(module)
        for part in fromlist or ():
            if not hasattr(chain[-1], part) and part != "*" and self._holds(inner := posixpath.join(stem, part)):
                setattr(chain[-1], part, self._module(inner, user))
        return chain[-1 if fromlist else 0]

    def _installed(self, name: str, globals: Mapping[str, Any] | None, fromlist: Sequence[str]) -> ModuleType:
        try:
            return builtins.__import__(name, globals, None, fromlist)
        except ModuleNotFoundError as error:
            add_install_advice(error, self._sources.files)
            raise

    def _file(self, stem: str) -> str | None:
        if stem not in self._found:
            paths = python_files(stem)
            self._found[stem] = next((path for path in paths if self._sources.read_optional(path) is not None), None)
        return self._found[stem]

    def _holds(self, stem: str) -> bool:
        """Whether it is a module, or a folder of them."""
        if self._file(stem):
            return True
        if (folder := f"{stem}/") not in self._found:
            files = self._sources.files.files() or ()
            self._found[folder] = next((f for f in files if f.startswith(folder) and f.endswith(".py")), None)
        return bool(self._found[folder])

    def _module(self, stem: str, user: str) -> ModuleType:
        file = self._file(stem)
        if file:
            self._sources.note_use(user, file)
        if (key := file or f"{stem}/") not in self._modules:
            module = ModuleType(_module_name(key))
            done = list[str]()
            vars(module).update(self._first_globals(key))
            self._modules[key] = module, done
            try:
                if file:
                    self._check_trust(file)
                    self._run(file, vars(module), done, set())
            except BaseException:
                del self._modules[key]
                raise
        return self._modules[key][0]


def untrusted(name: str) -> GlowtownError:
    return GlowtownError(
        f"{name}: a Python script can do anything that you can, so one from "
        "a zip, a URL or a stranger's recording runs only if you trust its author. "
        "If you do, add --trust (in Python, trust=True)."
    )


def _module_name(path: str) -> str:
    """No installed module can have it."""
    return f"<{path}>"
