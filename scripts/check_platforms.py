"""Runs the main jobs under Wine, the stand-alone builds, and a page in Firefox and WebKitGTK."""

import argparse
import json
import os
import plistlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from environment import ROOT, say
from platform_tools import copy_project, install_from_conda, play_last_light, running, unpacked_build
from try_browsers import try_firefox, try_webkit
from try_commands import CheckError, expect, output_of, screen
from try_windows import try_windows

_UNSUPPORTED_PYTHON = "3.15"
_NOBODY = 65534
_ARM_MAC_PROGRAM = bytes.fromhex("cffaedfe0c000001")
_UNIVERSAL_MAC_PROGRAM = bytes.fromhex("cafebabe")


def try_linux_build(work: Path) -> None:
    """With an empty environment. Root can write anywhere, so someone else runs it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        launcher = unpacked_build("linux", work, Path(folder, "Téléchargements")) / "Last Light.sh"
        user = {"user": _NOBODY} if os.geteuid() == 0 else {}
        place = {"cwd": "/", "env": {"HOME": folder, "DISPLAY": os.environ["DISPLAY"]}, **user}
        played = json.loads(output_of(launcher, "--headless", "--bot", "--ticks", 300, "--json", **place))
        expect(played["agents"], "The build has no zombies.")
        with running(launcher, "--size", "960x540", **place) as game:
            play_last_light(work, "linux-build")
            expect(game.poll() is None, "The build has stopped.")
        log = next(Path(folder).rglob("Last Light.log")).read_text("utf-8")
        expect(not log, f"The build complained.\n{log}")


def try_macos_build(work: Path) -> None:
    """It can't be run here, so this only looks at what it holds."""
    contents = unpacked_build("macos", work, work / "macos") / "Last Light.app" / "Contents"
    description = plistlib.loads((contents / "Info.plist").read_bytes())
    expect(os.access(contents / "MacOS" / description["CFBundleExecutable"], os.X_OK), "The launcher can't be run.")
    for program in [*contents.rglob("*.so"), *contents.rglob("*.dylib"), *contents.glob("Resources/runtime/bin/*")]:
        is_for_arm = program.read_bytes().startswith((_ARM_MAC_PROGRAM, _UNIVERSAL_MAC_PROGRAM))
        expect(is_for_arm, f"{program} is not for Apple Silicon.")


def try_newest_python(work: Path) -> None:
    """On a machine that has no other, pip refuses, and the demo's script fetches one that works."""
    python = install_from_conda(work / "newest", f"python {_UNSUPPORTED_PYTHON}.*", "pip") / "bin" / "python3"
    copy_project(clone := work / "clone")
    done = subprocess.run([python, "-m", "pip", "install", "--dry-run", clone], capture_output=True, text=True)
    expect("requires a different Python" in done.stderr, f"pip did not refuse.\n{done.stdout}{done.stderr}")
    (programs := work / "programs").mkdir()
    (programs / "python3").symlink_to(python)
    (programs / "dirname").symlink_to(shutil.which("dirname") or "")
    place = {"cwd": clone, "env": os.environ | {"PATH": str(programs), "PYTHONPATH": ""}}
    played = output_of("scripts/demo", "--ticks", 5, "--json", "--size", "480x270", **place)
    expect(json.loads(played)["ticks"] == 5 and (clone / ".python").exists(), "The demo did not play.")


def try_workflow(work: Path) -> None:
    actionlint = install_from_conda(work / "actionlint", "actionlint") / "bin" / "actionlint"
    output_of(actionlint, *ROOT.glob(".github/workflows/*.yml"))


PARTS = {
    "workflow": try_workflow,
    "python": try_newest_python,
    "linux": try_linux_build,
    "macos": try_macos_build,
    "windows": try_windows,
    "firefox": try_firefox,
    "webkit": try_webkit,
}


def main() -> None:
    parser = argparse.ArgumentParser("check-platforms", description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="Repeatable.")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="Work in this new folder, and keep the pictures.")
    arguments = parser.parse_args()
    failed = []
    with tempfile.TemporaryDirectory(prefix="glowtown-platforms-") as scratch, screen() as display:
        work = (arguments.keep or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        os.environ.update(display, GLOWTOWN_DATA_DIR=str(work / "data"))
        for part in arguments.only or PARTS:
            say(f"== {part}")
            try:
                PARTS[part](work)
            except (CheckError, subprocess.TimeoutExpired) as error:
                say(str(error))
                failed.append(part)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else say("All passed."))


if __name__ == "__main__":
    main()
