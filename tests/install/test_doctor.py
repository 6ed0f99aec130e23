import json

import pytest
from editor.window_driver import x_server
from support import VILLAGE, glowtown_cli

NOTE_CONNECTIONS = """
import sys
def note(event, values):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        open(__file__ + ".used", "w").close()
sys.addaudithook(note)
print("a line that is no answer") if "-P" in sys.orig_argv else None
"""


def test_what_is_only_optional_is_named_but_does_not_fail(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NOTE_CONNECTIONS)
    blocked = tmp_path / "sitecustomize.py" / "cache"
    with x_server() as display:
        done = glowtown_cli("doctor", DISPLAY=display, PYTHONPATH=str(tmp_path), GLOWTOWN_CACHE_DIR=str(blocked))
    states = {line.split()[1]: line.split()[0] for line in done.stdout.splitlines() if line[:1].strip()}
    assert done.returncode == 0, done.stdout
    assert {states[name] for name in ("python", "lupa", "opengl", "window", "workers", "publishing")} == {"ok"}
    assert states["cache-folder"] == "optional"
    assert "GLOWTOWN_CACHE_DIR" in done.stdout
    assert not (tmp_path / "sitecustomize.py.used").exists()


def test_each_fault_of_a_broken_machine_is_named_with_its_fix(tmp_path):
    faults = {
        "typer.py": "def (",
        "rapier3d.py": "import os; os.abort()",
        "miniaudio.py": "import ctypes; ctypes.CDLL('libgone.so.2')",
        "tomlkit-0.9.dist-info/METADATA": "Name: tomlkit\nVersion: 0.9rc1\n",
    }
    for name, text in faults.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    machine = {
        "MESA_GL_VERSION_OVERRIDE": "2.1",
        "DISPLAY": "nonsense",
        "GLOWTOWN_DATA_DIR": str(tmp_path / "typer.py"),
    }
    done = glowtown_cli("doctor", "--json", PYTHONPATH=str(tmp_path), **machine)
    found = json.loads(done.stdout)
    lacking = {each["name"]: each for each in found["checks"] if each["needed"] and not each["ok"]}
    expected = {
        "typer": ("does not load", "--force-reinstall"),
        "rapier3d": ("crashed", "--force-reinstall"),
        "miniaudio": ("libgone.so.2", "apt-get install"),
        "tomlkit": ("0.9rc1", "pip install 'tomlkit>="),
        "opengl": ("OpenGL 3.3", "Install Mesa"),
        "window": ("Failed to open display nonsense)", "unset DISPLAY"),
        "data-folder": ("cannot be written", "GLOWTOWN_DATA_DIR"),
    }
    assert (done.returncode, found["ok"], lacking.keys()) == (1, False, expected.keys())
    for name, (cause, fix) in expected.items():
        assert cause in lacking[name]["detail"]
        assert fix in lacking[name]["fix"]


@pytest.mark.parametrize(
    ("library", "text"), [("numpy", "raise RuntimeError('broken')"), ("rich", "raise ImportError('broken')")]
)
def test_a_broken_library_is_named_and_nothing_else_is_blamed(tmp_path, library, text):
    (tmp_path / f"{library}.py").write_text(text)
    done = glowtown_cli("doctor", "--json", PYTHONPATH=str(tmp_path))
    lacking = {each["name"]: each["fix"] for each in json.loads(done.stdout)["checks"] if not each["ok"]}
    assert f"--force-reinstall '{library}" in lacking[library]
    assert "driver" not in lacking.get("opengl", "")
    assert "glowtown doctor" not in done.stdout + done.stderr


def test_another_command_points_to_the_doctor_whatever_a_library_raises(tmp_path):
    (tmp_path / "numpy.py").write_text("raise RuntimeError('broken')")
    assert "run: glowtown doctor" in glowtown_cli("play", VILLAGE, "--headless", PYTHONPATH=str(tmp_path)).stderr
