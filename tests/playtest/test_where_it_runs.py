"""Resuming, cores and clusters: none of them may change a report."""

import contextlib
import errno
import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster
from playtest.games import RACE, make_game, report_of, run_playtest
from support import environment, files_in, wait_until

from glowtown.core.errors import GlowtownError
from glowtown.playtest import bundle

JOURNAL = ".glowtown-playtest"
DRAFTS = ".glowtown-playtest-drafts"
KEPT = "Finished runs are kept: give the same command again to go on."
OPTIONS = ("--runs", 6, "--bot-name", "careful", "--bot-name", "careless")


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return make_game(tmp_path_factory.mktemp("race"), RACE + 'if game.seed == 2 then error("boom") end')


@pytest.fixture(scope="module")
def on_one_core(game):
    run_playtest(game, game.parent / "one core", *OPTIONS)
    return game.parent / "one core"


def outputs(folder):
    return {name: data for name, data in files_in(folder).items() if name != JOURNAL}


def finished(folder):
    return (folder / JOURNAL).read_bytes().count(b"\n") if (folder / JOURNAL).exists() else 0


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_test_on_two_cores_that_is_stopped_leaves_no_worker_and_resumes(game, on_one_core, tmp_path, how):
    command = [sys.executable, "-m", "glowtown", "playtest", game, "-o", tmp_path, *OPTIONS, "--runs", 500, "--jobs", 2]
    with subprocess.Popen([*map(str, command)], stderr=subprocess.PIPE, text=True, env=environment()) as process:
        try:
            wait_until(lambda: finished(tmp_path) >= 3, "three runs", 120)
            workers = psutil.Process(process.pid).children()
        finally:
            process.send_signal(how)
        said = process.communicate(timeout=60)[1]  # which waits for the workers too, since they share the pipe
    assert len(workers) >= 2
    assert "Traceback" not in said
    assert ("give the same command again" in said) == (how == signal.SIGINT)
    assert "Resuming" in run_playtest(game, tmp_path, *OPTIONS).stderr
    assert outputs(tmp_path) == outputs(on_one_core)


def test_ctrl_c_while_the_workers_are_starting_prints_no_traceback(game, tmp_path):
    command = [sys.executable, "-m", "glowtown", "playtest", game, "-o", tmp_path, "--runs", 500, "--jobs", 2]
    options = {"stderr": subprocess.PIPE, "text": True, "env": environment(), "start_new_session": True}

    def is_importing():
        workers = [each for each in psutil.Process(process.pid).children() if "spawn_main" in " ".join(each.cmdline())]
        return any("numpy" in part.path for worker in workers for part in worker.memory_maps())

    with subprocess.Popen([*map(str, command)], **options) as process:
        try:
            wait_until(is_importing, "a worker", 120)
        finally:
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        said = process.communicate(timeout=60)[1]
    assert (process.returncode, said) == (130, f"Stopped. {KEPT}\n")


def test_ctrl_c_before_the_command_has_loaded_prints_no_traceback(tmp_path):
    (tmp_path / "typer.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    command = [sys.executable, "-m", "glowtown", "playtest"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=environment(), timeout=60)
    assert (done.returncode, done.stderr) == (130, "")


def fail_at(monkeypatch, count, error):
    """Makes that one of the renames, by which every file is finished, fail."""
    counter, replace = itertools.count(), Path.replace

    def failing(draft, path):
        if next(counter) == count:
            raise error
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", failing)


def test_wherever_a_rerun_stops_the_same_command_ends_alike_and_a_full_disk_spares_the_old_report(tmp_path):
    game = make_game(tmp_path, 'error("old")', idle="")
    run_playtest(game, tmp_path / "old", "--runs", 3)
    (game / "scripts" / "main.lua").write_text('function on_tick() error("new") end')

    def rerun(folder):
        return run_playtest(game, folder, "--runs", 2, "--compare", folder)

    rerun(whole := shutil.copytree(tmp_path / "old", tmp_path / "whole"))
    assert sorted(files_in(whole / "replays")) == ["idle-seed-1.replay", "idle-seed-2.replay"]
    spared = 0
    for count in itertools.count():
        folder = shutil.copytree(tmp_path / "old", tmp_path / f"stopped at {count}")
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(GlowtownError):
            fail_at(patch, count, OSError(errno.ENOSPC, "No space left on device"))
            rerun(folder)
            break
        spared += {name: data for name, data in outputs(folder).items() if name[0] != "."} == outputs(tmp_path / "old")
        assert spared == count + 1 or (folder / DRAFTS / "report.json").exists() or (folder / DRAFTS / JOURNAL).exists()
        (folder / DRAFTS).mkdir(exist_ok=True)
        (folder / DRAFTS / ".0123456789ab.part").write_text("what a kill leaves")
        rerun(folder)
        assert outputs(folder) == outputs(whole)
    assert spared >= 7, "the journal twice, two replays, the report and its page are all written first"


def test_a_rerun_removes_only_its_own_replays_and_not_one_that_it_is_playing(tmp_path):
    game = make_game(tmp_path, 'function on_tick() error("boom") end', idle="")
    run_playtest(game, out := tmp_path / "out", "--runs", 2)
    (out / "replays" / "mine.replay").write_text("mine")
    run_playtest(game, out, "--recording", out / "replays" / "idle-seed-1.replay")
    assert sorted(files_in(out / "replays")) == ["idle-seed-1.replay", "mine.replay", "people-idle-seed-1.replay"]


def test_only_the_runs_that_the_journal_lacks_are_played_again(game, on_one_core, tmp_path):
    shutil.copytree(on_one_core, tmp_path, dirs_exist_ok=True)
    journal = (tmp_path / JOURNAL).read_bytes()
    (tmp_path / JOURNAL).write_bytes(journal.replace(b'"seed":1', b'"seed":7', 1)[:-40])
    assert "with 10 of 12 runs done" in run_playtest(game, tmp_path, *OPTIONS).stderr
    assert (outputs(tmp_path), finished(tmp_path)) == (outputs(on_one_core), 12)


def test_results_are_dropped_when_the_game_changes_but_not_for_the_report_in_its_folder(tmp_path):
    game = make_game(tmp_path, 'require("rule")', idle="")
    (game / "scripts" / "rule.lua").write_text("game.playtest.win()")
    run_playtest(game, game, "--runs", 2)
    assert "with 2 of 3 runs done" in run_playtest(game, game, "--runs", 3).stderr
    (game / "scripts" / "rule.lua").write_text("game.playtest.lose()")
    assert "3 old runs can't be used" in run_playtest(game, game, "--runs", 3).stderr
    assert report_of(game, game, "--runs", 3)["bots"][0]["outcomes"] == {"lost": 3}


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as made, Client(made) as client:
        yield client


def test_a_cluster_that_loses_a_worker_and_the_game_s_folder_gives_the_same_files(game, on_one_core, cluster, tmp_path):
    pids, killed = cluster.run(os.getpid), []

    def interfere():
        with contextlib.suppress(AssertionError):
            wait_until(lambda: any(cluster.processing().values()), "work", 60)
            game.rename(game.with_name("away"))
            wait_until(lambda: finished(tmp_path), "a run", 120)
            busy = next(address for address, tasks in cluster.processing().items() if tasks)
            os.kill(pids[busy], signal.SIGKILL)
            killed.append(busy)

    (thread := threading.Thread(target=interfere)).start()
    try:
        run_playtest(game, tmp_path, *OPTIONS, "--cluster", cluster.scheduler.address)
    finally:
        thread.join()
        game.with_name("away").rename(game)
    assert killed
    assert killed[0] not in cluster.run(os.getpid)
    assert outputs(tmp_path) == outputs(on_one_core)


def test_a_worker_with_another_engine_is_refused(game, cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "this_engine", lambda: "Glowtown 99")
    with pytest.raises(GlowtownError, match=r"results would differ. It needs Glowtown 99"):
        run_playtest(game, tmp_path, "--runs", 1, "--cluster", cluster.scheduler.address)


def test_with_no_scheduler_or_no_dask_it_says_what_to_do(game, tmp_path, monkeypatch):
    monkeypatch.setattr("glowtown.playtest.pools._CONNECT_SECONDS", 0.3)
    for address in ("", "tcp://127.0.0.1:port", "foo://127.0.0.1:99999"):
        with pytest.raises(GlowtownError, match="not the address"):
            run_playtest(game, tmp_path, "--cluster", address)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        options = "--cluster", f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(GlowtownError, match="no Dask scheduler answers"):
            run_playtest(game, tmp_path, *options)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(GlowtownError, match="pip install distributed"):
            run_playtest(game, tmp_path, *options)
