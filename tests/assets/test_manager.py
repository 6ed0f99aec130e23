"""Loading through the public API, with real worker processes."""

import gc
import os
import shutil
import signal
import subprocess
import warnings
import weakref

import pytest
from archive.samples import zip_of
from archive.servers import HttpServer
from support import ONE_HOUSE, box_obj, files_in, save_box, save_map, wait_until

import glowtown
from glowtown import archive
from glowtown.api.model import asset_of
from glowtown.assets.desktop_converter import DesktopConverter, Workers
from glowtown.assets.requests import ImportOptions, ModelRequest
from glowtown.core.jobs import drain
from glowtown.hosts.game import internals
from glowtown.mesh.pose import bounds_of

needs_signals = pytest.mark.skipif(os.name == "nt", reason="Windows can't pause a process")


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GLOWTOWN_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def started(monkeypatch):
    """The worker processes, as they are started. Set `started.signal` to have one sent to each at once."""

    class Started(list):
        signal = None

    processes, real = Started(), subprocess.Popen

    def start(*arguments, **options):
        processes.append(process := real(*arguments, **options))
        if processes.signal:
            os.kill(process.pid, processes.signal)
        return process

    monkeypatch.setattr(subprocess, "Popen", start)
    return processes


@pytest.fixture
def game(tmp_path):
    save_box(tmp_path, "crate")
    return glowtown.Game(save_map(tmp_path, ONE_HOUSE))


def model_of(handle):
    return asset_of(handle).imported.model


def test_a_load_goes_from_pending_to_ready_and_its_progress_only_rises(game):
    crate, seen = game.load_model("crate.obj"), []
    assert (crate.state, crate.error) == ("pending", None)
    wait_until(lambda: seen.append(crate.progress) or crate.state == "ready", "it loads")
    assert [*seen, 1] == sorted([*seen, crate.progress])
    assert model_of(crate).materials[0].colour == (1, 0, 0, 1)


def test_a_failure_is_a_state_and_a_warning_or_for_those_who_wait_an_error(game):
    missing = game.load_model("crates.obj")
    with pytest.warns(glowtown.GlowtownWarning, match='Did you mean "crate.obj"'):
        wait_until(lambda: missing.state == "failed", "it fails")
    assert "crates.obj: no such file" in missing.error
    with warnings.catch_warnings(action="error"), pytest.raises(glowtown.GlowtownError, match=r"map\.png"):
        game.load_model("map.png").wait()


def test_repeated_requests_share_one_load(game, started):
    handles = [game.load_model(name) for name in ("crate.obj", "./crate.obj", "x/../crate.obj")]
    assert len(set(handles)) == 1
    handles[0].wait()
    assert len(started) == 1


@needs_signals
def test_higher_priorities_start_first_and_asking_again_can_raise_one(game, tmp_path, started):
    started.signal = signal.SIGSTOP
    handles = {name: game.load_model(save_box(tmp_path, name).name, priority=n) for n, name in enumerate("abcd")}
    game.load_model("a.obj", priority=9)
    game.step()
    wait_until(lambda: len(started) == 2, "two loads have started")
    assert {request.path for request in internals(game).models.manager._running} == {"a.obj", "d.obj"}
    for handle in handles.values():
        handle.cancel()


@needs_signals
def test_cancelling_kills_the_worker_and_asking_again_starts_afresh(game, started):
    started.signal = signal.SIGSTOP
    crate = game.load_model("crate.obj")
    wait_until(lambda: crate.state and started, "it has started")
    crate.cancel()
    assert (crate.state, crate.error[-22:]) == ("failed", "loading was cancelled.")
    wait_until(lambda: started[0].poll() is not None, "the worker is gone")
    started.signal = None
    assert game.load_model("crate.obj").wait() == crate


def test_a_model_is_freed_with_its_last_handle_or_entity_and_workers_with_the_game(tmp_path, started):
    game = glowtown.Game(save_map(tmp_path, ONE_HOUSE))
    crate = game.load_model(save_box(tmp_path, "crate").name).wait()
    entity, model = game.spawn(crate), weakref.ref(model_of(crate))
    del crate
    assert model()
    entity.destroy()
    wait_until(lambda: model() is None, "it is freed")
    del game, entity
    gc.collect()
    assert started[0].poll() is not None


def test_a_load_goes_on_when_only_its_handle_is_kept(tmp_path):
    crate = glowtown.Game(save_map(tmp_path, ONE_HOUSE)).load_model(save_box(tmp_path, "crate").name)
    assert crate.state == "pending"
    gc.collect()
    wait_until(lambda: crate.state != "pending", "it settles")
    assert model_of(crate.wait()).parts


@needs_signals
def test_closing_a_game_fails_its_running_queued_and_later_loads(game, tmp_path, started):
    started.signal = signal.SIGSTOP
    handles = [game.load_model(save_box(tmp_path, name).name) for name in "abc"]
    wait_until(lambda: handles[0].state and len(started) == 2, "two loads have started")
    game.close()
    for handle in [*handles, game.load_model("a.obj"), game.load_model("crate.obj")]:
        assert handle.state == "failed"
        with pytest.raises(glowtown.GlowtownError, match="its game was closed"):
            handle.wait()
    wait_until(lambda: all(process.poll() is not None for process in started), "the workers are gone")
    assert len(started) == 2


def test_the_same_content_comes_from_the_cache_until_a_side_file_differs(game, tmp_path, started):
    game.load_model("crate.obj").wait()
    for folder in ("same", "other"):
        save_box(tmp_path / folder, "crate", colour=(1, 0, 0) if folder == "same" else (0, 1, 0))
        shutil.move(tmp_path / folder / "crate.obj", tmp_path / folder / "renamed.obj")
    assert model_of(glowtown.Game(save_map(tmp_path / "same", ONE_HOUSE)).load_model("renamed.obj").wait()).parts
    assert len(started) == 1
    other = glowtown.Game(save_map(tmp_path / "other", ONE_HOUSE)).load_model("renamed.obj").wait()
    assert model_of(other).materials[0].colour == (0, 1, 0, 1)


def test_a_changed_file_reloads_and_a_broken_save_keeps_the_last_good_model(game, tmp_path):
    crate = game.load_model("crate.obj").wait()
    (tmp_path / "crate.mtl").write_text("newmtl crate\nKd 0 0 1.0\n")
    wait_until(lambda: crate.state and model_of(crate).materials[0].colour == (0, 0, 1, 1), "the colour changes")

    for spoil in (lambda path: path.write_text("v 1 2"), lambda path: path.unlink()):
        with pytest.warns(glowtown.GlowtownWarning, match="crate.obj") as caught:
            spoil(tmp_path / "crate.obj")
            wait_until(lambda: crate.state and len(caught), "it is noticed")
        assert crate.state == "ready"
    (tmp_path / "crate.obj").write_text(box_obj((0, 0, 0), (1, 7, 1)))
    wait_until(lambda: crate.state and bounds_of(model_of(crate))[1, 1] == 7, "the shape changes")


@needs_signals
@pytest.mark.parametrize(("fault", "cause"), [("SIGSTOP", "got stuck"), ("SIGKILL", "crashed")])
def test_an_importer_that_hangs_or_dies_gives_an_error_and_the_next_import_works(tmp_path, started, fault, cause):
    mount = archive.locate(str(save_box(tmp_path, "crate"))).mount
    request, started.signal = ModelRequest("", ImportOptions(), mount, "crate.obj"), signal.Signals[fault]
    pool = Workers(patience_seconds=0.3)
    with pytest.raises(glowtown.GlowtownError, match=f"crate.obj: .*{cause}"):
        drain(DesktopConverter(pool).convert(request, mount.read_optional))
    assert started[0].poll() is not None
    started.signal, pool._patience_seconds = None, 60
    assert drain(DesktopConverter(pool).convert(request, mount.read_optional)).model.parts
    pool.close()


def test_side_files_come_from_inside_a_remote_zip(game, tmp_path):
    save_box(tmp_path / "pack" / "my models", "post", colour=(0, 1, 1))
    (tmp_path / "pack.zip").write_bytes(zip_of(files_in(tmp_path / "pack") | {"readme.txt": b""}))
    with HttpServer(tmp_path) as server:
        post = game.load_model(server.url("pack.zip/my models/post.obj")).wait()
    assert model_of(post).materials[0].colour == (0, 1, 1, 1)


def test_a_levels_model_cannot_come_from_outside_the_game(tmp_path):
    save_box(tmp_path, "secret")
    (project := tmp_path / "game").mkdir()
    save_map(project, ONE_HOUSE)
    (project / "game.toml").write_text("")
    (project / "level.json").write_text('{"objects": [{"model": "../secret.obj"}]}')
    loaded = internals(glowtown.Game(project))
    with pytest.raises(glowtown.GlowtownError, match="could lead outside"):
        loaded.models.manager.require(loaded.models.on_show(loaded.simulation.world))


def test_an_entity_keeps_its_pose_until_it_is_destroyed(game):
    entity = game.spawn("crate.obj", position=(1, 2, 3), rotation=glowtown.Quat.from_direction((1, 0, 0)), scale=2)
    crowd = [game.spawn("crate.obj") for _ in range(40)]
    entity.position = 4, 5, 6
    assert (entity.position, entity.scale, crowd[-1].position) == ((4, 5, 6), (2, 2, 2), (0, 0, 0))
    assert entity.rotation.rotate((0, 0, 1)) == pytest.approx((1, 0, 0))
    entity.destroy()
    successor = game.spawn("crate.obj")
    entity.destroy()
    assert successor.scale == (1, 1, 1)
    with pytest.raises(ValueError, match="destroyed"):
        entity.scale = 3
