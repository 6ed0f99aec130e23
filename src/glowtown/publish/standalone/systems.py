"""The systems that a game can be built for, and where each one's Python keeps its files."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glowtown.publish.wheels import Target

PYTHON_VERSION = "3.13"
_GLIBC_MINORS = 28, 27, 26, 24, 17


@dataclass(frozen=True)
class System:
    name: str
    python: str
    """Like the two folders, it is a path within the runtime."""
    library: str
    wheels: Target

    @property
    def site_packages(self) -> str:
        return f"{self.library}site-packages/"


def read_pins() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("pins.toml").read_text("utf-8"))


def _target(place: str, platforms: list[str], **markers: str) -> Target:
    python = {"python_version": PYTHON_VERSION, "python_full_version": f"{PYTHON_VERSION}.13"}
    return Target(place, platforms, python | markers)


_UNIX_PYTHON = f"bin/python{PYTHON_VERSION}"
_UNIX_LIBRARY = f"lib/python{PYTHON_VERSION}/"
WINDOWS = System(
    "windows",
    "pythonw.exe",
    "Lib/",
    _target(
        "on Windows",
        ["win_amd64"],
        os_name="nt",
        sys_platform="win32",
        platform_system="Windows",
        platform_machine="AMD64",
        platform_release="10",
    ),
)
LINUX = System(
    "linux",
    _UNIX_PYTHON,
    _UNIX_LIBRARY,
    _target(
        "on Linux",
        [*(f"manylinux_2_{minor}_x86_64" for minor in _GLIBC_MINORS), "manylinux2014_x86_64"],
        os_name="posix",
        sys_platform="linux",
        platform_system="Linux",
        platform_machine="x86_64",
        platform_release="4.18",
    ),
)
MACOS = System(
    "macos",
    _UNIX_PYTHON,
    _UNIX_LIBRARY,
    _target(
        "on macOS",
        ["macosx_14_0_arm64"],
        os_name="posix",
        sys_platform="darwin",
        platform_system="Darwin",
        platform_machine="arm64",
        platform_release="23.0.0",
    ),
)
SYSTEMS = {system.name: system for system in (WINDOWS, LINUX, MACOS)}
