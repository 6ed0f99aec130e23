"""Makes `.venv` and installs what a task needs, then runs the task. It uses only the standard library."""

from __future__ import annotations

import ctypes.util
import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "scripts" / "pins.txt"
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
    "nodejs": "node",
    "npm": "npm",
    "chromium chromium-headless-shell": "chromium chromium-browser google-chrome",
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
    return subprocess.call([str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0


def run(*command: object) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=ROOT):
        sys.exit(status)


def run_quietly(*command: object) -> bool:
    """Shows the output only on failure."""
    done = subprocess.run([str(part) for part in command], cwd=ROOT, capture_output=True, text=True)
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


def create_venv() -> None:
    if not (PYTHON.exists() and succeeds(PYTHON, "-m", "pip", "--version")):
        # Debian ships Python without the part that puts pip into an environment.
        venv_package = "python{}.{}-venv".format(*sys.version_info)
        if not succeeds(sys.executable, "-c", "import ensurepip") and not install_system_packages([venv_package]):
            sys.exit(1)
        run(sys.executable, "-m", "venv", "--clear", VENV)


def make_venv(extra: str) -> None:
    create_venv()
    wanted = hashlib.sha256(bytes(ROOT) + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / f"installed-{extra or 'engine'}"
    if not stamp.exists() or stamp.read_text() != wanted:
        say("Installing Python packages into .venv ...")
        project = f".[{extra}]" if extra else "."
        if not run_quietly(PYTHON, "-m", "pip", "install", "--prefer-binary", "-c", PINS, "-e", project):
            sys.exit(1)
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
    if not install_system_packages(missing_libraries() + (missing_programs() if needs_browser else [])):
        sys.exit(1)
    make_venv("benchmarks")
    sys.exit(subprocess.call([str(PYTHON), str(ROOT / "benchmarks" / "run.py"), *arguments]))


def check_install(arguments: list[str]) -> None:
    needs_screen = sys.platform == "linux" and not shutil.which("Xvfb")
    if not install_system_packages(missing_libraries() + ["xvfb"] * needs_screen):
        sys.exit(1)
    sys.exit(subprocess.call([sys.executable, str(ROOT / "scripts" / "check_install.py"), *arguments]))


def site(arguments: list[str]) -> None:
    make_venv("site" if shutil.which("npm") else "site,web")
    sys.exit(subprocess.call([str(PYTHON), str(ROOT / "scripts" / "website" / "build.py"), *arguments]))


if __name__ == "__main__":
    if sys.version_info[:2] < (3, 11):  # noqa: UP036 (this file is what an older Python meets first)
        newer = next(filter(None, (shutil.which(f"python3.{minor}") for minor in range(14, 10, -1))), None)
        sys.exit(subprocess.call([newer, *sys.argv]) if newer else "Glowtown needs Python 3.11 or newer.")
    try:
        tasks = {"demo": demo, "test": test, "benchmark": benchmark, "site": site, "check-install": check_install}
        tasks[sys.argv[1]](sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)
