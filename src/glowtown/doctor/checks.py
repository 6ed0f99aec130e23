"""Checks the machine, by doing a little of all that the engine does with it. Nothing here touches the network."""

import os
import platform
import sys
from dataclasses import dataclass

from glowtown.doctor.findings import Finding, for_this_system
from glowtown.doctor.libraries import check_libraries
from glowtown.doctor.probing import Answer, run_probes

_UNLOADED = ("ImportError", "ModuleNotFoundError")
_DRIVER = for_this_system(
    "Reinstall your graphics card's driver, or set LIBGL_ALWAYS_SOFTWARE=1 to draw without it.",
    "Install your graphics card's driver, from its maker.",
    "Update macOS.",
)
_SOUND = for_this_system(
    "Start PipeWire or PulseAudio. On Debian or Ubuntu, also: sudo apt-get install libpulse0 libasound2",
    "Choose an output in Settings, under System and Sound.",
    "Choose an output in System Settings, under Sound.",
)
_WORKERS = "Let Python start other processes. On Linux, /dev/shm must be writable."


@dataclass(frozen=True)
class _Check:
    name: str
    probe: str
    needed: bool
    fix: str
    """For a failure whose own message gives none."""
    note: str = ""
    """For any failure."""


_PICTURES = _Check("opengl", "pictures", True, _DRIVER)
_WINDOW = _Check("window", "window", True, _DRIVER)
_OTHERS = (
    _Check("sound", "sound", False, _SOUND, "Until then, games are silent."),
    _Check("workers", "workers", True, _WORKERS),
    _Check("data-folder", "folder:data", True, "", "Saves go here. GLOWTOWN_DATA_DIR chooses the place."),
    _Check("cache-folder", "folder:cache", False, "", "Publishing needs it. GLOWTOWN_CACHE_DIR chooses the place."),
    _Check("publishing", "publishing", False, "Reinstall Node.js, npm or pip, whichever that names."),
)


def examine() -> list[Finding]:
    display = _check_display()
    # Each kind of context gets a process to itself, as it does in use.
    drawing = [_judge(check, *run_probes([check.probe])) for check in [_PICTURES, *[_WINDOW] * display.ok]]
    others = map(_judge, _OTHERS, run_probes([check.probe for check in _OTHERS]))
    return [_check_python(), *check_libraries(), drawing[0], display, *drawing[1:], *others]


def _check_python() -> Finding:
    fits = sys.version_info[:2] >= (3, 11) and sys.maxsize > 1 << 32
    detail = f"{platform.python_version()} on {sys.platform} {platform.machine()}, at {sys.executable}"
    return Finding("python", fits, True, detail, "" if fits else "Install a 64-bit Python, 3.11 or newer.")


def _check_display() -> Finding:
    if sys.platform in ("win32", "darwin"):
        return Finding("display", True, False, "the desktop")
    if named := [f"{name}={os.environ[name]}" for name in ("DISPLAY", "WAYLAND_DISPLAY") if os.environ.get(name)]:
        return Finding("display", True, False, ", ".join(named))
    fix = "Only windows need one. Run from a desktop, or over ssh -X; or use --headless and --shot."
    return Finding("display", False, False, "DISPLAY is not set", fix)


def _judge(check: _Check, answer: Answer) -> Finding:
    if answer.ok:
        return Finding(check.name, True, check.needed, answer.text)
    if answer.error_type in _UNLOADED:
        return Finding(check.name, False, check.needed, f"not tried ({answer.text})", "Mend the libraries first.")
    detail = answer.text
    fix = check.fix
    if answer.error_type == "GlowtownError" and ". " in detail:  # the cause, and then the fix
        cause, ending, fix = detail.partition("). " if "). " in detail else ". ")
        detail = cause + ending.strip()
    return Finding(check.name, False, check.needed, detail, f"{fix}\n{check.note}".strip())
