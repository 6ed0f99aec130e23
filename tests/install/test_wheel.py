"""A wheel, unpacked away from the checkout. scripts/check-install does whole installs, which are too slow for here."""

import json
import subprocess
import sys
import venv
import zipfile

import pytest
from support import ROOT, environment, files_in, pixels_of

NEW_GAME = """
import sys, glowtown
from glowtown.cli import app
for command in ("new game --template empty", "play game --headless --bot --ticks 1 --shot a.png --size 64x36"):
    app(command.split(), standalone_mode=False)
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("glowtown")), file=sys.stderr)
"""


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "packages")
    return folder / "packages"


def run(python, unpacked, *words):
    variables = environment(PYTHONPATH=str(unpacked))
    return subprocess.run([python, *words], cwd=unpacked.parent, env=variables, capture_output=True, text=True)


def test_it_holds_every_file_of_the_package_and_its_licence(unpacked):
    def names(folder):
        return {name for name in files_in(folder / "glowtown") if "__pycache__" not in name}

    assert names(unpacked) == names(ROOT / "src")
    assert next(unpacked.glob("*.dist-info/licenses/LICENSE")).read_bytes() == (ROOT / "LICENSE").read_bytes()


def test_it_makes_plays_and_draws_a_game_with_no_help_from_the_checkout(unpacked):
    done = run(sys.executable, unpacked, "-c", NEW_GAME)
    assert done.returncode == 0, done.stderr
    assert str(unpacked) in done.stderr
    assert str(ROOT / "src") not in done.stderr
    assert pixels_of(unpacked.parent / "a.png").std() > 5


def test_with_no_libraries_at_all_a_command_sends_you_to_the_doctor_who_names_each(unpacked, tmp_path):
    venv.create(tmp_path, symlinks=True)
    python = tmp_path / "bin" / "python"
    assert "run: glowtown doctor" in run(python, unpacked, "-m", "glowtown", "demo").stderr
    done = run(python, unpacked, "-m", "glowtown", "doctor", "--json")
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    assert (done.returncode, checks["numpy"]["detail"]) == (1, "not installed")
    assert f"{python} -m pip install 'numpy>=2.0" in checks["numpy"]["fix"].replace("<3,", "")
    assert [checks[name]["needed"] for name in ("typer", "distributed")] == [True, False]
    assert "libraries first" in checks["opengl"]["fix"]
