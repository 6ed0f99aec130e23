"""What a player double-clicks on each system, and where the rest of a build lies beside it."""

import io
import plistlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from glowtown.level.project import GameSettings
from glowtown.publish.archives import to_zip
from glowtown.publish.runtime import Files
from glowtown.publish.standalone.executables import with_icon
from glowtown.publish.standalone.systems import LINUX, MACOS, WINDOWS, System
from glowtown.publish.wheels import fetch_pinned

_WINDOWS_LAUNCHER = "distlib==0.4.5"
_START = Path(__file__).parent.parent.parent / "cli" / "standalone_start.py"
_PYTHON_OPTIONS = "-I -B -X utf8"
"""It ignores any Python of the player's, and writes nothing into the build."""
_SHELL_SCRIPT = """#!/bin/sh
here=$(dirname -- "$(readlink -f -- "$0")"){folder}
exec "$here/runtime/{python}" {options} "$here/runtime/start.py" "$@"
"""
_LONGEST_NAME = 40
"""Windows stops at paths of 260 letters, and the name is in each path twice once the zip is unpacked."""


@dataclass(frozen=True)
class Launcher:
    files: Files
    """By their paths in the build's folder."""
    program: str
    """Which of them is run."""
    home: str = ""
    """The folder that holds `runtime` and `game`. Unless it is empty, it ends in a slash."""


def file_name(title: str) -> str:
    """One that every system allows."""
    name = " ".join(re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', " ", title).split())[:_LONGEST_NAME].strip(" .-") or "Game"
    return f"Game {name}" if re.match(r"(con|prn|aux|nul|com\d|lpt\d) *($|\.)", name, re.IGNORECASE) else name


def make_launcher(system: System, game: GameSettings, icon: Image.Image, report: Callable[[str], None]) -> Launcher:
    name = file_name(game.title)
    start = _START.read_bytes()
    if system is WINDOWS:
        return _for_windows(name, start, icon, report)
    if system is MACOS:
        return _for_macos(name, start, icon, game)
    return Launcher({f"{name}.sh": _shell_script(LINUX, ""), "runtime/start.py": start}, f"{name}.sh")


def _shell_script(system: System, folder: str) -> bytes:
    return _SHELL_SCRIPT.format(folder=folder, python=system.python, options=_PYTHON_OPTIONS).encode()


def _for_windows(name: str, start: bytes, icon: Image.Image, report: Callable[[str], None]) -> Launcher:
    """distlib's launcher gives itself to the Python that is named after its end, which runs the zip that follows."""
    [distlib] = fetch_pinned([_WINDOWS_LAUNCHER], WINDOWS.wheels, report).values()
    python = f"#!<launcher_dir>\\runtime\\{WINDOWS.python} {_PYTHON_OPTIONS}\r\n".encode()
    program = with_icon(distlib.files["distlib/w64.exe"], icon) + python + to_zip({"__main__.py": start})
    return Launcher({f"{name}.exe": program, "licences/distlib.txt": distlib.notice}, f"{name}.exe")


def _for_macos(name: str, start: bytes, icon: Image.Image, game: GameSettings) -> Launcher:
    icons = io.BytesIO()
    icon.save(icons, "ICNS")
    description = {
        "CFBundleName": name,
        "CFBundleIdentifier": "glowtown.game." + re.sub(r"[^A-Za-z0-9]", "-", game.id),
        "CFBundleExecutable": "launcher",
        "CFBundleIconFile": "icon.icns",
        "CFBundlePackageType": "APPL",
        "LSMinimumSystemVersion": "14.0",
        # A script has no architecture, so macOS would otherwise ask for Rosetta.
        "LSArchitecturePriority": ["arm64"],
        "LSRequiresNativeExecution": True,
        "NSHighResolutionCapable": True,
    }
    files = {
        "Info.plist": plistlib.dumps(description),
        "MacOS/launcher": _shell_script(MACOS, "/../Resources"),
        "Resources/icon.icns": icons.getvalue(),
        "Resources/runtime/start.py": start,
    }
    contents = f"{name}.app/Contents/"
    placed = {contents + path: data for path, data in files.items()}
    return Launcher(placed, f"{contents}MacOS/launcher", f"{contents}Resources/")
