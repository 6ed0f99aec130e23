import shutil
import subprocess
import sys

from support import ROOT, environment

STUCK = """
import threading, pytest
@pytest.fixture
def stuck():
    yield
    threading.Event().wait()
def test_fails(stuck):
    assert False
"""


def test_a_teardown_that_hangs_after_a_failure_ends_the_run_and_says_where(tmp_path):
    for name in ("conftest.py", "reuse.py"):
        shutil.copy(ROOT / "tests" / name, tmp_path)
    (tmp_path / "test_stuck.py").write_text(STUCK)
    command, variables = [sys.executable, "-m", "pytest"], environment(GLOWTOWN_TEST_SECONDS="2")
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "in stuck" in done.stderr
