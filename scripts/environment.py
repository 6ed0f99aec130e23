"""Makes `.venv` and installs what a task needs, then runs the task. It uses only the standard library."""

from __future__ import annotations

import ctypes.util
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "scripts" / "pins.txt"
FETCHED_PYTHON = ROOT / ".python"
# Newest first. The libraries have no wheels for any other, and pyproject.toml says the same.
SUPPORTED = ("3.14", "3.13", "3.12", "3.11")
IS_SUPPORTED = f"import sys; sys.exit('%d.%d' % sys.version_info[:2] not in {SUPPORTED})"
CONDA_CLIENT = "py-rattler==0.30.0"
INSTALL_PYTHON = """
import asyncio, os, sys, rattler
async def install():
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["python 3.13.* *_cp313"], virtual_packages=system)
    await rattler.install(records, sys.argv[1], show_progress=False)
asyncio.run(install())
os._exit(0)  # rattler's threads can crash a Python that is shutting down
"""
VALIDATOR = "gltf-validator@2.0.0-dev.3.10"

# What to look for, and the Debian packages that bring it.
LIBRARIES = {
    "EGL": "libegl1",
    "EGL_mesa": "libegl-mesa0 libgl1-mesa-dri",
    "GL": "libgl1",
    "GLX_mesa": "libglx-mesa0 libgl1-mesa-dri",
    "X11": "libx11-6",
}
# Debian packages, and the names that their programs go by.
TEST_PROGRAMS = {
    "xvfb": "Xvfb",
    "xdotool": "xdotool",
    "x11-xkb-utils": "setxkbmap",
    "nodejs": "node",
    "npm": "npm",
    "chromium chromium-headless-shell": "chromium chromium-browser google-chrome",
}
PLATFORM_PROGRAMS = {
    "wine wine64": "wine",
    "binutils": "ld",
    "firefox-esr": "firefox-esr",
    "webkit2gtk-driver": "WebKitWebDriver",
}
# Debian packages of fonts, and the file of each that the tests use.
TEST_FONTS = {
    "fonts-dejavu-core": "DejaVuSans.ttf",
    "fonts-league-spartan": "LeagueSpartan-Bold.otf",
    "fonts-wqy-microhei": "wqy-microhei.ttc",
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    words = [str(part) for part in command]
    quiet = subprocess.DEVNULL
    return bool(shutil.which(words[0])) and subprocess.call(words, stdin=quiet, stdout=quiet, stderr=quiet) == 0


def run(*command: object) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=ROOT):
        sys.exit(status)


def run_quietly(*command: object) -> bool:
    """Shows the output only on failure."""
    done = subprocess.run([str(part) for part in command], cwd=ROOT, capture_output=True, text=True, errors="replace")
    if done.returncode:
        say(done.stdout + done.stderr)
    return done.returncode == 0


def install_system_packages(packages: list[str]) -> bool:
    """Installs them if that needs no password. Otherwise prints the command, and returns False."""
    names = sorted(set(" ".join(packages).split()))
    if not names:
        return True
    has_apt = shutil.which("apt-get") is not None
    sudo = [] if not has_apt or os.geteuid() == 0 else ["sudo", "-n"]
    if has_apt and (not sudo or (shutil.which("sudo") and succeeds(*sudo, "true"))):
        say(f"Installing {' '.join(names)} ...")
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        run_quietly(*apt, "update")
        if run_quietly(*apt, "install", "-y", "--no-install-recommends", *names):
            return True
    say("Some system packages are missing. On Debian or Ubuntu, install them with:")
    say(f"    sudo apt-get update && sudo apt-get install {' '.join(names)}")
    return False


def missing_libraries() -> list[str]:
    if sys.platform != "linux":
        return []
    return [packages for library, packages in LIBRARIES.items() if not ctypes.util.find_library(library)]


def missing_programs() -> list[str]:
    return [package for package, names in TEST_PROGRAMS.items() if not any(map(shutil.which, names.split()))]


def missing_fonts() -> list[str]:
    return [package for package, file in TEST_FONTS.items() if not any(Path("/usr/share/fonts").rglob(file))]


def new_venv(folder: Path) -> None:
    # Debian ships Python without the part that puts pip into an environment.
    venv_package = "python{}.{}-venv".format(*sys.version_info)
    if not succeeds(sys.executable, "-c", "import ensurepip") and not install_system_packages([venv_package]):
        sys.exit(1)
    run(sys.executable, "-m", "venv", "--clear", folder)


def supported_python() -> list[str]:
    """The command for one that is on this machine, or else for one that is fetched into `.python`."""
    fetched = [str(FETCHED_PYTHON / ("python.exe" if os.name == "nt" else "bin/python"))]
    installed = [["py", f"-{version}"] if os.name == "nt" else [f"python{version}"] for version in SUPPORTED]
    for command in [fetched, *installed]:
        if succeeds(*command, "-c", IS_SUPPORTED):
            return [shutil.which(command[0]), *command[1:]]
    needed = f"Python {SUPPORTED[-1]} to {SUPPORTED[0]}"
    say(f"Glowtown needs {needed}, and this is {platform.python_version()}. Fetching one into .python ...")
    shutil.rmtree(FETCHED_PYTHON, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        new_venv(Path(folder))
        helper = Path(folder) / PYTHON.relative_to(VENV)
        has_client = run_quietly(helper, "-m", "pip", "install", "--only-binary", ":all:", CONDA_CLIENT)
        if not (has_client and run_quietly(helper, "-c", INSTALL_PYTHON, FETCHED_PYTHON)):
            shutil.rmtree(FETCHED_PYTHON, ignore_errors=True)
            sys.exit(f"It could not be fetched. Check your connection, or install {needed} beside this one.")
    return fetched


def create_venv() -> None:
    if not succeeds(PYTHON, "-c", f"import pip; {IS_SUPPORTED}"):
        new_venv(VENV)


def link_source_portably() -> None:
    """Before 3.13, Python reads a .pth file in the system's encoding, and so loses a folder such as C:/Users/José."""
    for link in [*VENV.glob("Lib/site-packages/*glowtown.pth"), *VENV.glob("lib/*/site-packages/*glowtown.pth")]:
        link.write_text(os.path.relpath(ROOT.resolve() / "src", link.parent.resolve()) + "\n", "ascii")


def make_venv(extra: str) -> None:
    create_venv()
    wanted = hashlib.sha256(bytes(ROOT) + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / f"installed-{extra or 'engine'}"
    if not stamp.exists() or stamp.read_text() != wanted:
        say("Installing Python packages into .venv ...")
        project = f".[{extra}]" if extra else "."
        if not run_quietly(PYTHON, "-m", "pip", "install", "--prefer-binary", "-c", PINS, "-e", project):
            sys.exit(1)
        link_source_portably()
        stamp.write_text(wanted)


def install_validator() -> None:
    folder = VENV / "node"
    if shutil.which("npm") and not (folder / "node_modules" / "gltf-validator").exists():
        say("Installing the glTF validator ...")
        folder.mkdir(exist_ok=True)
        if not run_quietly(shutil.which("npm"), "install", "--prefix", folder, "--no-package-lock", VALIDATOR):
            sys.exit(1)


def demo(arguments: list[str]) -> None:
    install_system_packages(missing_libraries())  # a card's own driver may do instead, so carry on regardless
    make_venv("")
    sys.exit(subprocess.call([str(PYTHON), "-m", "glowtown", "demo", *arguments]))


def test(arguments: list[str]) -> None:
    if sys.platform != "linux" and not arguments:
        sys.exit("The whole suite needs Linux (or WSL), for its virtual X screen. Name some tests, such as tests/city.")
    missing = missing_libraries() + missing_programs() + missing_fonts() if sys.platform == "linux" else []
    create_venv()  # it may need apt, of which only one can run
    with ThreadPoolExecutor(2) as background:
        system = background.submit(install_system_packages, missing)
        make_venv("test")
        types = background.submit(run, PYTHON, "-m", "mypy")
        run(PYTHON, "-m", "ruff", "check")
        run(PYTHON, "-m", "ruff", "format", "--check")
        run(PYTHON.with_name("lint-imports"))
        # The tests start hundreds of processes, each of which would compile the engine if none may write bytecode.
        run(PYTHON, "-m", "compileall", "-q", "-x", r"[\\/]data[\\/]", "src")
        if not system.result():
            sys.exit(1)
        install_validator()
        # Both cores are busy already, so further threads for arithmetic and drawing would only get in the way.
        os.environ.update(OPENBLAS_NUM_THREADS="1", LP_NUM_THREADS="0")
        # A file's tests stay together, so that each browser, server and published site is set up once.
        on_two_cores = ["--numprocesses", "2", "--dist", "loadfile", "--no-loadscope-reorder"]
        run(PYTHON, "-m", "pytest", *on_two_cores * (arguments in ([], ["--quick"])), *arguments)
        types.result()


def benchmark(arguments: list[str]) -> None:
    needs_browser = {"all", "hordes", "web"} & set(arguments)
    programs = missing_programs() if needs_browser else []
    if {"all", "calls"} & set(arguments) and not shutil.which("godot3-server"):
        programs.append("godot3-server")
    if not install_system_packages(missing_libraries() + programs):
        sys.exit(1)
    make_venv("benchmarks")
    sys.exit(subprocess.call([str(PYTHON), str(ROOT / "benchmarks" / "run.py"), *arguments]))


def check_install(arguments: list[str]) -> None:
    needs_screen = sys.platform == "linux" and not shutil.which("Xvfb")
    if not install_system_packages(missing_libraries() + ["xvfb"] * needs_screen):
        sys.exit(1)
    sys.exit(subprocess.call([sys.executable, str(ROOT / "scripts" / "check_install.py"), *arguments]))


def check_platforms(arguments: list[str]) -> None:
    if sys.platform != "linux":
        sys.exit("This runs Wine and Linux's browsers on a virtual X screen, so it needs Linux.")
    missing = [package for package, program in PLATFORM_PROGRAMS.items() if not shutil.which(program)]
    if not install_system_packages(missing_libraries() + missing_programs() + missing):
        sys.exit(1)
    make_venv("platforms")
    sys.exit(subprocess.call([str(PYTHON), str(ROOT / "scripts" / "check_platforms.py"), *arguments]))


def site(arguments: list[str]) -> None:
    make_venv("site" if shutil.which("npm") else "site,web")
    sys.exit(subprocess.call([str(PYTHON), str(ROOT / "scripts" / "website" / "build.py"), *arguments]))


if __name__ == "__main__":
    try:
        if "{}.{}".format(*sys.version_info) not in SUPPORTED:
            sys.exit(subprocess.call([*supported_python(), *sys.argv]))
        tasks = {"demo": demo, "test": test, "benchmark": benchmark, "site": site}
        tasks |= {"check-install": check_install, "check-platforms": check_platforms}
        tasks[sys.argv[1]](sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)
