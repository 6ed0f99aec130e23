import contextlib
import faulthandler
import gc
import os
import signal
import sys
from pathlib import Path

import hypothesis
import pytest
import reuse

from glowtown.core.jobs import ThreadPool
from glowtown.gpu.opengl import OpenGLDevice

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.settings.load_profile("seeded")
# Never the user's own cache; and one that lasts, so that the web runtime is fetched only once.
os.environ["GLOWTOWN_CACHE_DIR"] = str(Path(sys.prefix, "glowtown-cache"))

TIME_LIMIT_SECONDS = float(os.environ.get("GLOWTOWN_TEST_SECONDS", "300"))
STDERR = pytest.StashKey[int]()
# What --quick leaves out: browsers, windows, whole commands and games, and long runs.
SLOW = """
    cli hosts install last_light manual playtest publish replay templates web test_time_limit.py
    city/test_kits.py editor/test_window.py editor/test_viewport_drawing.py editor/test_whole_game.py
    game/test_examples.py
    game/test_handles_after_load.py game/test_python_scripts.py game/test_scripts.py game/test_storage.py
    net/test_guards.py net/test_world.py
    render/test_card_path.py render/test_crowds.py render/test_light.py render/test_models.py render/test_water.py
    ui/test_mistakes.py ui/test_window.py
"""
SLOW_PATHS = {Path(__file__).parent / name for name in SLOW.split()}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the slow tests.")


def pytest_ignore_collect(collection_path, config):
    return (config.option.quick and collection_path in SLOW_PATHS) or None


def pytest_collection_modifyitems(items):
    """The slow files go first, so that neither core is left to finish one alone."""
    items.sort(key=lambda item: SLOW_PATHS.isdisjoint([item.path, item.path.parent]))


def pytest_configure(config):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
    config.stash[STDERR] = os.dup(2)  # while it isn't being captured


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """A test that hangs prints every thread's stack, and ends its process.

    Each phase has its own limit. pytest's own, and pytest-timeout's, are lifted for the teardown after a failure.
    """
    faulthandler.dump_traceback_later(TIME_LIMIT_SECONDS, exit=True, file=item.config.stash[STDERR])
    try:
        return (yield)
    finally:
        faulthandler.cancel_dump_traceback_later()


pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup


@pytest.fixture(scope="session", autouse=True)
def _reuse_costly_things():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(OpenGLDevice, "headless", staticmethod(reuse.headless_device))
        patch.setattr("glowtown.render.painters.paint_tiles", reuse.painted_tiles)
        yield


@pytest.fixture(scope="module", autouse=True)
def _small_collections():
    """Each change of level collects garbage, and would search all that pytest and earlier files have left."""
    gc.collect()
    gc.freeze()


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
