import contextlib
import difflib
import io
import itertools
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from editor.brushes import paint_fill, paint_stroke
from gltf_samples import bending_bar_model, glb_of
from PIL import Image
from support import (
    ONE_HOUSE,
    colours,
    encode,
    files_in,
    glowtown_cli,
    make_project,
    paint,
    save_box,
    save_map,
    validate_gltf,
    wait_until,
)

import glowtown
from glowtown import GlowtownError
from glowtown.editor.api.editor import Editor
from glowtown.editor.document import Document
from glowtown.editor.document.opening import start_project
from glowtown.editor.viewport.play_session import PlaySession
from glowtown.level.legend import Paint
from glowtown.publish.contents import PLAYTEST_MARKER, SITE_MARKER

LEVEL = {"objects": [{"name": "crate", "model": "box"}, {"name": "ball", "model": "sphere"}]}


@pytest.fixture
def document(tmp_path):
    opened = Document(make_project(tmp_path / "game", {"level.json": LEVEL}, ONE_HOUSE))
    yield opened
    opened.close(discard=True)


@pytest.fixture
def later():
    """Polls a document, each time ten seconds on."""
    clock = itertools.count(10, 10)
    return lambda document: [notice.message for notice in document.poll(next(clock))]


def test_an_empty_or_missing_folder_becomes_a_blank_project(tmp_path):
    start_project(tmp_path / "new" / "game", Editor)
    document = Document(tmp_path / "new" / "game")
    assert (document.cells.shape, document.cells.any(), document.dirty, document.poll()) == ((64, 64), False, False, [])
    assert (document.undo(), document.save(), document.assets()["script"]) == (None, [], ("scripts/main.lua",))


@pytest.mark.parametrize("marker", [PLAYTEST_MARKER, SITE_MARKER, "pyvenv.cfg"])
def test_what_a_tool_left_in_the_project_is_not_among_its_assets(document, marker):
    (left := document.folder / "left").mkdir()
    for name in (marker, "deaths.png"):
        (left / name).touch()
    assert document.assets()["image"] == ("map.png",)


def test_what_is_not_a_project_or_is_too_new_is_refused_untouched(tmp_path):
    for number, level in enumerate(({"version": 2}, {"generator": 2})):
        before = files_in(folder := make_project(tmp_path / str(number), {"level.json": level}))
        with pytest.raises(GlowtownError, match="newer Glowtown"):
            Document(folder)
        assert files_in(folder) == before
    start_project(tmp_path, Editor)
    with pytest.raises(GlowtownError, match="not a project"):
        Document(tmp_path)
    with pytest.raises(GlowtownError, match="project's folder"):
        Document(folder / "game.toml")


def test_another_level_opens_by_name_and_play_starts_in_it(tmp_path):
    make_project(tmp_path, {"levels/cave.json": {"map": ""}})
    with pytest.raises(GlowtownError, match='Did you mean "cave"'):
        Document(tmp_path, "cav")
    document = Document(tmp_path, "cave")
    document.add({"name": "bat"})
    with contextlib.closing(document.snapshot()) as snapshot:
        assert glowtown.Game(tmp_path, mods=snapshot.request.mods, sound=False).find("bat")
    assert document.save() == ["levels/cave.json"]


def test_a_missing_level_is_started_and_played(document):
    with pytest.raises(GlowtownError, match="name of a level"):
        Document(document.folder, "a?", create=True)
    save_map(document.folder, ONE_HOUSE).rename(document.folder / "town.png")
    assert Document(document.folder, "town", create=True).settings.map == "town.png"
    cave = Document(document.folder, "cave", create=True)
    cave.add({"name": "bat"})
    with contextlib.closing(PlaySession(cave, print)) as run:
        assert (bool(run.game.find("bat")), run.game.find("crate")) == (True, None)
    assert cave.save() == ["levels/cave.json"]


@pytest.mark.parametrize("has_map", [False, True])
def test_the_empty_template_has_objects_to_edit(tmp_path, has_map):
    given = ("--map", save_map(tmp_path, ONE_HOUSE)) if has_map else ()
    assert glowtown_cli("new", tmp_path / "game", "--template", "empty", *given).returncode == 0
    document = Document(tmp_path / "game")
    assert {document.label(each) for each in document.ids()} == {"crate", "hero", *["floor"] * (not has_map)}
    assert bool(document.cells.size) == has_map


def test_undoing_never_erases_what_another_program_wrote_in_settings_or_a_prefab(document, later):
    document.set_import_option("assets/a.obj", "scale", 2)
    document.make_prefab(document.ids()[0])
    document.save()
    theirs = {"game.toml": 'title = "Theirs"\n', "prefabs/crate.json": '{"model": "capsule"}'}
    for path, text in theirs.items():
        (document.folder / path).write_text(text)
    later(document)
    assert len(list(iter(document.undo, None))) == 1
    assert (document.save(), document.game.title) == (["level.json"], "Theirs")
    assert {path: (document.folder / path).read_text() for path in theirs} == theirs


def test_an_open_editors_autosave_is_its_own_and_comes_back_if_deleted(document, later):
    def kept():
        later(document)
        document._autosave.finish()
        return list(document.folder.glob(".glowtown/*.zip"))

    document.set_setting("fog", 1)
    (path,) = kept()
    assert Document(document.folder).recovery is None
    path.unlink()
    assert kept() == [path]
    document.close()
    assert Document(document.folder).recovery.path == path


def test_a_move_is_one_rounded_line_of_a_diff(document):
    crate = document.ids()[0]
    texts = []
    for x in (1, 0.1 + 0.2):
        document.set(crate, "position", (x, -1e-12, 2))
        assert document.save() == ["level.json"]
        texts.append((document.folder / "level.json").read_text().splitlines())
    assert [line for line in difflib.ndiff(*texts) if line[0] == "+"] == ['+       "position": [0.3, 0.0, 2.0]']


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "RGB"), ("PNG", "RGBA"), ("PNG", "P"), ("BMP", "RGB"), ("GIF", "P"), ("WEBP", "RGB")]
)
def test_painting_leaves_other_pixels_and_the_format_as_they_were(tmp_path, kind, mode):
    pixels = colours(paint(ONE_HOUSE)).repeat(3, 0).repeat(3, 1)
    pixels[::3], pixels[1, 1] = (200, 190, 180), (250, 251, 252)  # grid lines, and a white that is slightly off
    image = Image.fromarray(pixels).convert(mode, palette=Image.Palette.ADAPTIVE)
    make_project(tmp_path, {"level.json": {"map": "town", "pixel_size": 3}})
    (tmp_path / "town").write_bytes(encode(image, kind, lossless=True))
    document = Document(tmp_path)
    paint_stroke(document, [(2, 0)], "water")
    assert document.save() == ["town"]
    pixels[0:3, 6:9] = 0, 0, 255
    with Image.open(tmp_path / "town") as after:
        assert (after.format, after.mode) == (kind, mode)
        assert np.array_equal(after.convert("RGB"), pixels)


def test_painting_a_jpeg_moves_the_level_to_a_png(tmp_path):
    make_project(tmp_path, {"level.json": {"map": "town.jpg"}})
    (tmp_path / "town.jpg").write_bytes(jpeg := encode(colours(paint(ONE_HOUSE)).repeat(4, 0).repeat(4, 1), "JPEG"))
    document = Document(tmp_path)
    paint_stroke(document, [(0, 0), (39, 39)], "water")
    assert (document.save(), (tmp_path / "town.jpg").read_bytes()) == (["town.png", "level.json"], jpeg)
    assert np.array_equal(Document(tmp_path).cells, document.cells)
    document.undo()
    assert (document.settings.map, document.undo_name) == ("town.jpg", None)


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files")
def test_a_full_disk_leaves_every_old_file_whole(document):
    import resource

    before = files_in(document.folder)
    paint_fill(document, (0, 0), "park")
    document.set(document.ids()[0], "name", "x" * 5000)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))  # room for the map, which goes first
    try:
        with pytest.raises(GlowtownError, match=r"level\.json: cannot be written"):
            document.save()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (files_in(document.folder), document.dirty) == (before, True)
    assert document.save() == ["map.png", "level.json"]


def test_a_map_saved_by_a_paint_program_is_taken_in_once_it_is_whole(document, later):
    document.add({"name": "unsaved"})
    path, whole = document.folder / "map.png", encode(colours(paint(ONE_HOUSE.replace("H", "S"))))
    path.unlink()
    assert later(document) == []
    path.write_bytes(whole[:60])
    assert later(document) == []
    assert "damaged or cut short" in later(document)[0]
    assert (later(document), document.building_at((5, 4)).type) == ([], "house")
    path.write_bytes(whole)
    assert later(document) == ["map.png changed on disk, and was reloaded."]
    assert (document.building_at((5, 4)).type, document.save()) == ("shop", ["level.json"])
    assert (document.undo(), document.building_at((5, 4)).type, document.dirty) == ("Reload map.png", "house", True)


def test_a_reloaded_level_keeps_ids_and_follows_its_prefabs(document, later):
    crate, ball = document.ids()
    make_project(document.folder, {"level.json": {"map": "map.png", "objects": [{"prefab": "p"}, LEVEL["objects"][1]]}})
    later(document)
    assert (crate in document, document.ids()[1], document.dirty) == (False, ball, False)
    instance, watcher = document.ids()[0], document.watch()
    assert (document.resolved(instance).model, watcher.take().tree) == ("", True)
    (document.folder / "prefabs").mkdir()
    (document.folder / "prefabs" / "p.json").write_text('{"model": "capsule"}')
    later(document)
    assert (document.resolved(instance).model, watcher.take().objects) == ("capsule", {instance})
    assert (document.undo(), document.undo(), document.save()) == ("Reload level.json", None, ["level.json"])
    assert (document.folder / "prefabs" / "p.json").exists()


def test_a_deleted_level_is_saved_again(document, later):
    before = files_in(document.folder)
    (document.folder / "level.json").unlink()
    later(document)
    assert (document.dirty, document.save(), files_in(document.folder)) == (True, ["level.json"], before)


@pytest.mark.parametrize("keep", ["mine", "theirs"])
def test_a_change_under_unsaved_edits_is_a_conflict_that_no_save_overwrites(document, later, keep):
    paint_fill(document, (0, 0), "park")
    theirs = save_map(document.folder, ONE_HOUSE.replace(".", "~")).read_bytes()
    with pytest.raises(GlowtownError, match=r"map\.png: changed on disk"):
        document.save()  # before any poll
    assert (later(document), later(document)) == (["map.png changed on disk, and has unsaved edits here."], [])
    assert (document.conflicts, (document.folder / "map.png").read_bytes()) == (["map.png"], theirs)
    document.resolve("map.png", keep)
    document.save()
    assert Document(document.folder).cells[0, 0] == {"mine": Paint.PARK, "theirs": Paint.WATER}[keep]
    document.undo()
    assert document.cells[0, 0] == {"mine": Paint.GROUND, "theirs": Paint.PARK}[keep]


def test_a_change_that_keeps_the_time_stamp_still_stops_a_save(document):
    path = document.folder / "level.json"
    status = path.stat()
    document.set_setting("fog", 1)
    path.write_text(path.read_text().replace("crate", "chest"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(GlowtownError, match="changed on disk"):
        document.save()


KILLED = """
import os, sys, time
from glowtown.editor.document import Document
document = Document(sys.argv[1])
document.paint_rectangle((0, 0), (39, 39), "park")
document.make_prefab(document.ids()[0])
while not list(document.folder.glob(".glowtown/*.zip")):
    document.poll()
    time.sleep(0.01)
os._exit(9)
"""


def test_edits_are_recovered_after_a_kill(document, later):
    assert subprocess.run([sys.executable, "-c", KILLED, document.folder], timeout=60).returncode == 9
    ignoring = Document(document.folder)
    ignoring.set_setting("fog", 1)
    later(ignoring)
    ignoring.close(discard=True)

    again = Document(document.folder)
    assert (sorted(again.recovery.files), again.dirty) == (["level.json", "map.png", "prefabs/crate.json"], False)
    again.recover()
    assert (again.cells[0, 0], again.resolved(again.ids()[0]).model, again.conflicts) == (Paint.PARK, "box", [])
    assert len(list(document.folder.glob(".glowtown/*.zip"))) == 1  # in case of a second kill
    assert len(again.save()) == 3
    assert Document(document.folder).recovery is None


def test_recovering_over_a_file_that_has_changed_since_is_a_conflict(document):
    paint_fill(document, (0, 0), "park")
    document.close()
    save_map(document.folder, ONE_HOUSE.replace(".", "~"))
    (document.folder / ".glowtown" / (next(document.folder.glob(".glowtown/*.zip")).stem + "0.zip")).write_text("cut")
    again = Document(document.folder)
    again.recover()
    assert again.conflicts == ["map.png"]
    again.close(discard=True)
    assert Document(document.folder).recovery is None


def test_an_autosave_that_fails_says_so_once(document, later):
    (document.folder / ".glowtown").write_text("in the way")
    document.set_setting("fog", 1)
    assert "Autosave failed" in wait_until(lambda: later(document), "the autosave fails")[0]


def test_an_export_replaces_no_clip_that_the_level_plays(document):
    for name in ("bar.glb", "moves.glb"):
        (document.folder / name).write_bytes(glb_of(bending_bar_model()))
    document.add({"model": "bar.glb", "visible": False, "animation": "moves.glb#bend"})
    export = document.start_task("Export", document.folder / "moves.glb")
    wait_until(lambda: export.done, "the export ends", 90)
    assert "the level is built from this file" in export.error


def test_a_new_parent_takes_an_object_off_its_bone(document):
    sword = document.add({"model": "box", "bone": "hand"}, document.add({"model": "box"}))
    document.set_parent([sword], None)
    assert document.resolved(sword).bone == ""


def test_export_and_pack_take_the_unsaved_level_and_say_how_they_ended(document, later, tmp_path):
    save_box(document.folder / "assets", "post")
    document.add({"name": "post", "model": "assets/post.obj", "position": (1, 2, 3), "colour": "#808080"})
    document.add({"model": "assets/gone.obj"})
    before = files_in(document.folder)
    export, pack = document.start_task("Export", tmp_path / "a.glb"), document.start_task("Pack", tmp_path / "a.zip")
    refused, cancelled = (
        document.start_task("Publish", document.folder / "assets"),
        document.start_task("Export", tmp_path / "b.glb"),
    )
    cancelled.cancel()
    wait_until(lambda: all(task.done for task in document.tasks), "the tasks end", 90)
    assert (export.error, pack.error, cancelled.error) == (None, None, "Export was cancelled.")
    assert "was not made by glowtown publish" in refused.error
    assert files_in(document.folder) == before
    messages = "\n".join(later(document))
    assert all(part in messages for part in (f"Wrote {tmp_path / 'a.glb'}", "gone.obj: no such file", refused.error))
    assert document.tasks == []

    data = (tmp_path / "a.glb").read_bytes()
    nodes = {
        node.get("name"): node for node in json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])["nodes"]
    }
    assert (nodes["post"]["translation"], len(nodes["objects"]["children"])) == ([1, 2, 3], 3)
    assert validate_gltf(tmp_path / "a.glb")["numErrors"] == 0
    with zipfile.ZipFile(io.BytesIO((tmp_path / "a.zip").read_bytes())) as packed:
        assert b"assets/post.obj" in packed.read("level.json")
