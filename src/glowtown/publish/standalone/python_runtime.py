"""A Python for another system: fetched, checked against pinned hashes, trimmed and cached."""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from glowtown.core.claims import temporary_folder
from glowtown.core.folders import cache_folder
from glowtown.publish.downloads import pip_command, run_tool
from glowtown.publish.runtime import Files, cached
from glowtown.publish.standalone.executables import without_symbols
from glowtown.publish.standalone.systems import WINDOWS, System, read_pins

CERTIFICATES = "ssl/cacert.pem"
_CONDA_CLIENT = "py-rattler==0.30.0"
"""It is larger than the engine, so it is fetched only by those who make builds."""
# Tests, tools for developers, and what needs a terminal or Tk. `platform` manages without `_wmi`, which crashes Wine.
_UNUSED = re.compile(
    r"(.*/)?(__pycache__|test|idlelib|tkinter|turtledemo|ensurepip|venv|pydoc_data|curses|site-packages|config-.*)/.*"
    r"|(.*/)?(turtle|_test|_ctypes_test|_xxtest|xx|_tkinter|_wmi|_curses|readline\.cpython)[^/]*"
    r"|.*\.(pdb|ico|lib|a)|.*-config"
)
_WINDOWS_LIBRARY = re.compile(r"Library/bin/(?!api-ms|concrt|vcamp|vccorlib)[^/]+\.dll")


def python_files(system: System, report: Callable[[str], None]) -> Files:
    """By their paths in the runtime. The notices are under `licences`."""
    pins = read_pins()["conda"][system.name]

    def make() -> Files:
        report(f"Fetching Python for {system.wheels.place.removeprefix('on ')}, which is needed only once ...")
        with temporary_folder() as folder:
            _unpack(pins, folder)
            files = _interpreter(system, folder / "python")
            for name, pin in pins.items():
                files |= _libraries(system, folder / name, pin) | _notices(folder / name)
            files[CERTIFICATES] = next((folder / "ca-certificates").rglob("cacert.pem")).read_bytes()
        return {path: without_symbols(data) for path, data in files.items()}

    recipe = {path.name: path.read_bytes() for path in Path(__file__).parent.iterdir() if path.is_file()}
    return cached(cache_folder() / "runtime", f"python-{system.name}", recipe, make)


def _unpack(pins: dict[str, Any], folder: Path) -> None:
    failure = "Python could not be fetched. Check your connection, and try again."
    client = str(folder / ".client")
    options = "--no-deps", "--only-binary", ":all:", "--no-compile", "--disable-pip-version-check", "--no-input"
    run_tool([*pip_command(), "install", *options, "--target", client, _CONDA_CLIENT], folder, failure)
    script = str(Path(__file__).with_name("conda_client.py"))
    run_tool([sys.executable, "-P", script, client, json.dumps(pins)], folder, failure)


def _files_in(folder: Path) -> dict[str, Path]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink())
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _interpreter(system: System, package: Path) -> Files:
    kept = (system.python, system.library, *("DLLs/", "python3") * (system is WINDOWS))
    paths = _files_in(package).items()
    return {name: path.read_bytes() for name, path in paths if name.startswith(kept) and not _UNUSED.fullmatch(name)}


def _libraries(system: System, package: Path, pin: dict[str, Any]) -> Files:
    """Windows looks for them beside the program."""
    if system is WINDOWS:
        return {
            path.name: path.read_bytes() for name, path in _files_in(package).items() if _WINDOWS_LIBRARY.match(name)
        }
    return {f"lib/{name}": (package / "lib" / file).read_bytes() for name, file in pin.get("libraries", {}).items()}


def _notices(package: Path) -> Files:
    paths = _files_in(package / "info" / "licenses").items()
    return {f"licences/{package.name}/{name}": path.read_bytes() for name, path in paths}
