"""Installs Glowtown into clean environments outside the checkout, and looks for other platforms' wheels."""

import argparse
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from environment import PINS, ROOT, say
from try_commands import CheckError, output_of, program_in, try_commands

PLATFORMS = {
    "Windows, x86-64": "x86_64-pc-windows-msvc",
    "macOS 14, Apple Silicon": "aarch64-apple-darwin",
    "Linux, x86-64": "x86_64-manylinux_2_28",
}
VERSIONS = ("3.11", "3.13", "3.14")
# Only the tests need these. They are plain Python, so they install from source with no compiler.
WITHOUT_WHEELS = ("pyftpdlib", "pyasyncore")


@dataclass(frozen=True)
class Install:
    python: str
    source: str
    extra: str = ""
    oldest: bool = False
    """The least versions that pyproject.toml allows, in place of the newest."""


# The first finds an empty cache, so it is the one that shows the web extra fetching and compiling the player.
INSTALLS = {
    "wheel-3.13": Install("3.13", "wheel", extra="web"),
    "wheel-3.11": Install("3.11", "wheel", oldest=True),
    "git-3.11": Install("3.11", "git"),
    "git-3.13": Install("3.13", "git"),
}


def fetch_uv(work: Path) -> Path:
    """Unlike pip, it reads dependencies' markers as another platform would."""
    output_of(sys.executable, "-m", "venv", work / "tools")
    output_of(program_in(work / "tools", "python"), "-m", "pip", "install", "-c", PINS, "uv")
    return program_in(work / "tools", "uv")


def resolve(uv: Path, *options: object) -> str:
    from_source = [f"--no-binary={name}" for name in WITHOUT_WHEELS]
    command = uv, "pip", "compile", ROOT / "pyproject.toml", "--only-binary=:all:", *from_source, *options
    return output_of(*command, "--no-header", "--no-annotate", "--python", sys.executable)


def check_wheels(uv: Path) -> None:
    for name, platform in PLATFORMS.items():
        for version in VERSIONS:
            target = "--python-platform", platform, "--python-version", version, "--all-extras"
            count = len(resolve(uv, *target).splitlines())
            resolve(uv, *target, "--constraints", PINS)
            say(f"{name}, Python {version}: all {count} packages of every extra resolve, both newest and pinned.")


def find_python(uv: Path, version: str) -> str:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")
    for found in pyenv.glob(f"{version}.*/bin/python"):
        return str(found)
    return output_of(uv, "python", "find", "--system", "--no-project", version).strip()


def check_install(uv: Path, install: Install, folder: Path) -> None:
    work, venv = folder.parent, folder / "environment"
    shutil.rmtree(folder, ignore_errors=True)
    output_of(find_python(uv, install.python), "-m", "venv", venv)
    if install.source == "wheel":
        # It builds the source archive, and the wheel from that.
        output_of(uv, "build", "--python", sys.executable, "--clear", "--out-dir", work / "dist", ROOT)
        place = next((work / "dist").glob("*.whl")).as_uri()
    else:
        place = f"git+{ROOT.as_uri()}"
    options: list[object] = ["--no-compile", "--only-binary", ":all:", "--no-binary", "glowtown"]
    if install.oldest:
        versions = resolve(uv, "--python-version", install.python, "--resolution", "lowest-direct")
        (folder / "oldest.txt").write_text(versions, "utf-8")
        options += ["-c", folder / "oldest.txt"]
    wanted = f"glowtown[{install.extra}] @ {place}" if install.extra else place
    output_of(program_in(venv, "python"), "-m", "pip", "install", *options, wanted, cwd=folder)
    try_commands(venv, folder / "Zoë's games", work / "cache", hide_node=install.extra == "web")


def check(parts: list[str], work: Path) -> list[str]:
    """The parts that failed."""
    uv, failed = fetch_uv(work), []
    for part in parts:
        say(f"== {part}")
        try:
            check_wheels(uv) if part == "wheels" else check_install(uv, INSTALLS[part], work / part)
        except CheckError as error:
            say(str(error))
            failed.append(part)
    return failed


def main() -> None:
    parts = ["wheels", *INSTALLS]
    parser = argparse.ArgumentParser("check-install", description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="Repeatable. git installs the last commit.")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="Work here, and keep the environments and pictures.")
    arguments = parser.parse_args()
    os.environ.update(MACOSX_DEPLOYMENT_TARGET="14.0", UV_PYTHON_DOWNLOADS="never")
    with tempfile.TemporaryDirectory(prefix="glowtown-install-") as scratch:
        work = (arguments.keep or Path(scratch)).resolve() / "glowtown-install"
        try:
            failed = check(arguments.only or parts, work)
        except CheckError as error:
            sys.exit(str(error))
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")
    say("All passed.")


if __name__ == "__main__":
    main()
