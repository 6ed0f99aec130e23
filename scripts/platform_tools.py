"""What the checks of each platform share: programs from conda-forge, the X screen, and unpacked builds."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import rattler
from environment import ROOT
from PIL import Image, ImageGrab
from try_commands import CheckError, output_of

T = TypeVar("T")
GLOWTOWN = sys.executable, "-m", "glowtown"
LAST_LIGHT = ROOT / "src" / "glowtown" / "data" / "templates" / "survival"
_FEWEST_COLOURS = 2000
"""A blank picture or a menu has a few hundred, and a city has thousands."""


def install_from_conda(folder: Path, *specs: str, platform: str = "linux-64") -> Path:
    async def install() -> None:
        system = rattler.VirtualPackage.detect() if platform == "linux-64" else []
        records = await rattler.solve(["conda-forge"], specs, platforms=[platform, "noarch"], virtual_packages=system)
        await rattler.install(records, folder, platform=rattler.Subdir(platform), show_progress=False)

    asyncio.run(install())
    return folder


def copy_project(folder: Path) -> None:
    """As a fresh clone would have it, but with any changes that aren't committed."""
    names = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    for name in filter(lambda name: (ROOT / name).is_file(), names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)


def wait_until(condition: Callable[[], T], what: str, seconds: float = 180) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise CheckError(f"Gave up waiting until {what}.")
        time.sleep(0.5)
    return result


def xdotool(*words: object) -> str:
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, timeout=60).stdout


def focus_window(title: str) -> None:
    """`title` is a pattern. With no window manager, nothing else gives a window the keyboard."""
    found = wait_until(lambda: xdotool("search", "--onlyvisible", "--name", title).split(), f"{title} opens")
    xdotool("windowmove", found[-1], 0, 0, "windowfocus", found[-1], "mousemove", 200, 150)


def shows_a_city(picture: Image.Image) -> bool:
    return picture.convert("RGB").getcolors(_FEWEST_COLOURS) is None


def keep_screen(file: Path) -> Image.Image:
    picture = ImageGrab.grab(xdisplay=os.environ["DISPLAY"])
    picture.save(file)
    return picture


@contextlib.contextmanager
def running(*command: object, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*map(str, command)], text=True, errors="replace", **pipes, **options) as process:
        try:
            yield process
        except CheckError as error:
            state = "was still running" if process.poll() is None else f"had ended with status {process.returncode}"
            process.kill()
            raise CheckError(f"{error}\n{command} {state}.\n{process.communicate(timeout=60)[0]}") from error
        finally:
            process.kill()


def unpacked_build(system: str, work: Path, folder: Path) -> Path:
    """Last Light's, in `folder`, which nobody may write to."""
    output_of(*GLOWTOWN, "publish", LAST_LIGHT, "--for", system, "-o", packed := work / f"{system}.zip")
    if packed.stat().st_size > 60e6:
        raise CheckError(f"{packed} is over 60 MB.")
    with zipfile.ZipFile(packed) as archive:
        for entry in archive.infolist():
            Path(archive.extract(entry, folder)).chmod(entry.external_attr >> 16 & 0o555)
    for path in [folder, *filter(Path.is_dir, folder.rglob("*"))]:
        path.chmod(0o555)
    return folder / "Last Light"


def play_last_light(work: Path, name: str) -> None:
    """In its open window: through the title, and a few steps down the street."""
    focus_window("^Last Light$")
    wait_until(lambda: shows_a_city(keep_screen(work / f"{name}-title.png")), "the title shows")
    time.sleep(3)
    xdotool("key", "Return", "sleep", 3, "keydown", "w", "sleep", 2, "keyup", "w")
    if not shows_a_city(keep_screen(work / f"{name}.png")):
        raise CheckError(f"{name}.png is blank.")
