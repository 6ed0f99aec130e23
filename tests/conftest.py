import contextlib
import os
import sys
from pathlib import Path

import hypothesis
import pytest

from glowtown.core.jobs import ThreadPool
from glowtown.gpu.opengl import OpenGLDevice

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.settings.load_profile("seeded")
# Never the user's own cache; and one that lasts, so that the web runtime is fetched only once.
os.environ["GLOWTOWN_CACHE_DIR"] = str(Path(sys.prefix, "glowtown-cache"))


@pytest.fixture(autouse=True)
def _own_saved_games(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_DATA_DIR", str(tmp_path_factory.getbasetemp() / "data" / os.urandom(6).hex()))


@pytest.fixture
def device():
    with contextlib.closing(OpenGLDevice.headless()) as made:
        yield made


@pytest.fixture(scope="session")
def jobs():
    with contextlib.closing(ThreadPool()) as pool:
        yield pool
