"""Checks each library that the installed Glowtown asks for: that it is there, is of a version that fits, and loads."""

import operator
import re
from importlib import metadata
from typing import NamedTuple

from glowtown.core.shell import pip_install
from glowtown.doctor.findings import Finding, for_this_system
from glowtown.doctor.probing import Answer, run_probes

_MODULES = {"dracopy": "DracoPy", "lupa": "lupa.lua54", "pillow": "PIL.Image"}
# The web extra is one way to meet the publishing check, which names it.
_EXTRAS = {"cluster": "Only playtest --cluster needs it. "}
_REQUIREMENT = re.compile(r"""([\w-]+)([^;]*)(?:;\s*extra\s*==\s*["'](\w+)["'])?""")
_COMPARISONS = {">=": operator.ge, "<": operator.lt, "==": operator.eq}
_SYSTEM_LIBRARY = re.compile(r"DLL load failed|cannot open shared object|Library not loaded")


class _Library(NamedTuple):
    name: str
    bounds: str
    extra: str


def check_libraries() -> list[Finding]:
    try:
        lines = metadata.requires("glowtown") or []
        version = metadata.version("glowtown")
    except metadata.PackageNotFoundError:
        return [Finding("glowtown", False, True, "not installed", f"In its own folder, run: {pip_install('.')}")]
    listed = [_Library(*found.groups("")) for line in lines if (found := _REQUIREMENT.fullmatch(line))]
    libraries = [library for library in listed if library.extra in ("", *_EXTRAS)]
    modules = [_MODULES.get(library.name, library.name.replace("-", "_")) for library in libraries]
    answers = run_probes([f"import:{module}" for module in modules])
    return [Finding("glowtown", True, True, version), *map(_judge, libraries, answers)]


def _judge(library: _Library, loaded: Answer) -> Finding:
    def lacking(detail: str, fix: str) -> Finding:
        return Finding(library.name, False, not library.extra, detail, _EXTRAS.get(library.extra, "") + fix)

    wanted = library.name + library.bounds.strip()
    try:
        version = metadata.version(library.name)
    except metadata.PackageNotFoundError:
        return lacking("not installed", f"Run: {pip_install(wanted)}")
    if not _fits(version, library.bounds):
        return lacking(f"{version}, and Glowtown needs {library.bounds}", f"Run: {pip_install(wanted)}")
    if loaded.ok:
        return Finding(library.name, True, not library.extra, version)
    fix = f"Run: {pip_install('--force-reinstall', wanted)}"
    if _SYSTEM_LIBRARY.search(loaded.text):
        fix = for_this_system(
            "Install the system's package that has that file. On Debian or Ubuntu, most come with:\n"
            "    sudo apt-get install libgl1 libx11-6 libxext6",
            "Install the Microsoft Visual C++ Redistributable (x64).",
            fix,
        )
    cause = (loaded.text.splitlines() or [loaded.error_type])[-1]
    return lacking(f"{version}, but it does not load ({cause})", fix)


def _fits(version: str, bounds: str) -> bool:
    """Only as much of the standard as our own bounds use: `packaging` may not be installed."""
    limits = re.findall(r"(>=|<|==)\s*([\d.]+)", bounds)
    return all(_COMPARISONS[sign](_numbers(version), _numbers(limit)) for sign, limit in limits)


def _numbers(version: str) -> list[int]:
    release = re.split(r"[^\d.]", version)[0]
    return [*map(int, re.findall(r"\d+", release)), 0, 0][:3]
