"""The doctor's child process. Each argument is a probe, as NAME or NAME:ARGUMENT, and gets a line of JSON."""

import contextlib
import importlib
import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glowtown.gpu.opengl import OpenGLDevice


def _import(module: str) -> str:
    importlib.import_module(module)
    return ""


def _renderer(device: "OpenGLDevice") -> str:
    from glowtown.gpu.device import is_software

    with contextlib.closing(device):
        return device.name + ": drawn in software, so expect low frame rates" * is_software(device)


def _pictures() -> str:
    from glowtown.gpu.opengl import OpenGLDevice

    return _renderer(OpenGLDevice.headless())


def _window() -> str:
    from glowtown.gpu.opengl import OpenGLDevice
    from glowtown.hosts.desktop_window import open_window

    instead = "Run from a desktop; or unset DISPLAY, and use --headless and --shot."
    with open_window("Glowtown", (64, 64), instead, visible=False):
        return _renderer(OpenGLDevice.from_current_context())


def _sound() -> str:
    from glowtown.sound._desktop.output import Ring, open_device

    with contextlib.closing(open_device(Ring(1024))) as device:
        if (backend := str(device.backend)).lower() == "null":
            raise OSError("no device opens")
        return backend


def _workers() -> str:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(os.getpid).result()
    return "they start"


def _folder(kind: str) -> str:
    from glowtown.core.files import atomic_file
    from glowtown.core.folders import cache_folder, data_folder

    folder = cache_folder() if kind == "cache" else data_folder()
    with atomic_file(trial := folder / f".doctor-{os.getpid()}") as file:
        file.write(b"?")
    trial.unlink()
    return str(folder)


def _publishing() -> str:
    import subprocess

    from glowtown.publish.downloads import node_command, pip_command

    tools = {"Node.js": node_command("node"), "npm": node_command("npm"), "pip": pip_command()}
    said = {name: subprocess.check_output([*command, "--version"], text=True) for name, command in tools.items()}
    return ", ".join(f"{name} {text.removeprefix(name).split()[0].lstrip('v')}" for name, text in said.items())


_PROBES: dict[str, Callable[..., str]] = {
    "import": _import,
    "pictures": _pictures,
    "window": _window,
    "sound": _sound,
    "workers": _workers,
    "folder": _folder,
    "publishing": _publishing,
}


def is_library_failure(error: Exception) -> bool:
    """Whether a library did not load. A broken one may raise anything."""
    if isinstance(error, ImportError):
        return not (error.name or "").startswith("glowtown")
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__) if frame.f_code.co_name == "<module>"]
    # A game's own scripts are named like <scripts/main.py>.
    return bool(frames) and not frames[-1].f_globals.get("__name__", "<").startswith(("glowtown", "<"))


def main(probes: list[str]) -> None:
    # Libraries print what they like, so answers get the pipe to themselves.
    answers = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    for probe in probes:
        name, *arguments = probe.split(":")
        try:
            answer = True, _PROBES[name](*arguments), ""
        except Exception as error:  # a broken library may raise anything
            kind = "ImportError" if is_library_failure(error) else type(error).__name__
            answer = False, str(error).strip() or type(error).__name__, kind
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
