"""A build's site-packages: the part of the engine that plays, the wheels that it needs, and the game's own."""

import re
from collections.abc import Callable, Collection, Iterable
from importlib.metadata import version
from pathlib import Path

from glowtown.publish.runtime import Files
from glowtown.publish.standalone.executables import without_symbols
from glowtown.publish.standalone.systems import System, read_pins
from glowtown.publish.wheels import fetch_pinned, fetch_wheels

_ENGINE = Path(__file__).parent.parent.parent
_FOR_MAKERS = ("editor/", "osm/", "playtest/", "publish/", "data/templates/")
_FONTS = r"imgui_bundle/assets/fonts/Roboto/"
_UNUSED = re.compile(
    r".*/tests/.*|numpy/(f2py|_pyinstaller|random/_examples|_core/include|_core/lib|random/lib)/.*|numpy/.*_tests\..*"
    r"|lupa/lua(5[1235]|jit2.)\..*|PIL/_avif\..*|pillow\.libs/libavif.*|PIL/\.dylibs/libavif.*|pydantic/v1/.*"
    rf"|(?!{_FONTS})imgui_bundle/(assets|demos_\w+|python_backends)/.*"
)
_UI_ONLY = re.compile(rf"(?!{_FONTS})imgui_bundle(\.libs)?/.*")


def library_files(
    system: System, modules: Collection[str], packages: Iterable[str], report: Callable[[str], None]
) -> tuple[Files, Files]:
    """The files, by their paths in site-packages; and the notices, by their file names."""
    pins = read_pins()["wheels"]
    needed = [pin for group, listed in pins.items() if group == "always" or group in modules for pin in listed]
    wheels = fetch_pinned(needed, system.wheels, report)
    files = {
        path: data
        for wheel in wheels.values()
        for path, data in wheel.files.items()
        if not _UNUSED.fullmatch(path) and ("ui" in modules or not _UI_ONLY.fullmatch(path))
    }
    own = fetch_wheels(packages, report, system.wheels, needed)
    files |= {path: data for wheel in own.values() for path, data in wheel.files.items()}
    notices = {f"{name}.txt": wheel.notice for name, wheel in (wheels | own).items()}
    return {path: without_symbols(data) for path, data in files.items()} | _engine_files(), notices


def _engine_files() -> Files:
    paths = {path.relative_to(_ENGINE).as_posix(): path for path in sorted(_ENGINE.rglob("*")) if path.is_file()}
    wanted = [name for name in paths if not name.startswith(_FOR_MAKERS) and "__pycache__" not in name]
    release = version("glowtown")
    metadata = f"Metadata-Version: 2.1\nName: glowtown\nVersion: {release}\n"
    files = {f"glowtown/{name}": paths[name].read_bytes() for name in wanted}
    return files | {f"glowtown-{release}.dist-info/METADATA": metadata.encode()}
