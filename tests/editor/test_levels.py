"""Several levels in one editor, their legends, and the start screen."""

import contextlib
import itertools
import random
import time

import numpy as np
import pytest
from editor.brushes import paint_stroke
from PIL import Image
from support import make_project, save_box

from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import ThreadPool
from glowtown.editor.api import Editor
from glowtown.editor.app import App
from glowtown.editor.document import Document
from glowtown.editor.document.legends import ProjectLegends
from glowtown.editor.document.levels import ProjectLevels
from glowtown.editor.document.starter_objects import StarterObjects
from glowtown.editor.recent import recent_projects, remember_project
from glowtown.editor.start_screen import StartScreen
from glowtown.editor.viewport.play_session import PlaySession
from glowtown.hosts.events import Button, FileDrop, Pointer
from glowtown.level.legend import read_legend
from glowtown.level.legend_text import LegendText
from glowtown.project.sources import Request
from glowtown.publish.new_project import create_project

SIZE = 1000, 700
LEGEND = """# Our town
[Colors]
"#fff" = "ground"
"#000000" = "road"  # tarmac
FF0000 = "house"  # homes
"#00ff00" = "park"

[buildings.House]
floors = [1, 2]  # low
"""


def town(folder, files=None, **level):
    make_project(folder, {"level.json": {"map": "map.png", **level}, **(files or {})})
    picture = Image.new("RGB", (16, 16), "white")
    picture.paste("red", (2, 2, 8, 8))
    picture.paste("black", (0, 10, 16, 12))
    picture.save(folder / "map.png")
    return folder


def on_disk(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".glowtown" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def meanings(document):
    return np.array(document.legend.meanings)[document.cells].tolist()


def picture_of(document):
    return [document.label(each) for each in document.ids()], meanings(document)


@pytest.mark.parametrize("seed", range(4))
def test_no_edit_is_lost_between_levels_and_all_can_be_undone(tmp_path, seed):
    chance, before = random.Random(seed), on_disk(town(tmp_path))
    levels = ProjectLevels(document := Document(tmp_path))
    expected = {}
    for number in range(25):
        document.add({"name": f"thing {number}"})
        paint_stroke(document, [(chance.randrange(16), chance.randrange(16))], "park")
        expected[levels.current] = picture_of(document)
        other, name = chance.choice(levels.paths()), f"l{number}"
        match chance.randrange(7):
            case 0:
                levels.add(name, 16)
            case 1:
                levels.duplicate(other, name)
                assert picture_of(document) == expected[other]
            case 2:
                levels.rename(other, name)
                expected[f"levels/{name}.json"] = expected.pop(other)
            case 3:
                levels.start_in(other)
            case 4:
                document.save()
            case _:
                levels.open(other)
    expected[levels.current] = picture_of(document)
    document.save()
    assert (set(levels.paths()), document.dirty) == (set(expected), False)
    assert {path: picture_of(Document(tmp_path, path)) for path in expected} == expected
    assert Document(tmp_path).level_path == levels.first
    while document.undo():
        levels.follow_undo()
    document.save()
    assert on_disk(tmp_path) == before


def test_edits_to_every_level_are_recovered_and_played(tmp_path):
    town(tmp_path, {"levels/old.json": {"map": ""}})
    levels = ProjectLevels(document := Document(tmp_path, "old"))
    document.add({"name": "bat"})
    levels.rename("levels/old.json", "cave")
    levels.open("level.json")
    with contextlib.closing(PlaySession(document, print)) as run:
        with pytest.raises(GlowtownError, match='no level "old"'):
            run.game.load_level("old")
        run.game.load_level("cave")
        assert run.game.find("bat")
    document.close()
    (again := Document(tmp_path)).recover()
    again.save()
    assert [path.name for path in (tmp_path / "levels").iterdir()] == ["cave.json"]
    assert picture_of(Document(tmp_path, "cave"))[0] == ["bat"]


def test_a_level_that_cant_be_opened_changes_nothing_and_undo_keeps_another_programs_work(tmp_path):
    town(tmp_path, {"levels/bad.json": {"map": "gone.png"}, "levels/cave.json": {"map": ""}})
    levels = ProjectLevels(document := Document(tmp_path))
    with pytest.raises(GlowtownError, match=r"gone\.png"):
        levels.open("levels/bad.json")
    with pytest.raises(GlowtownError, match="already a level"):
        levels.add("CAVE", 0)
    assert (levels.current, document.undo_name, document.dirty) == ("level.json", None, False)
    levels.open("levels/cave.json")
    (tmp_path / "level.json").write_text('{"objects": [{"name": "theirs"}]}')
    document.poll(1e12)
    document.undo()
    levels.follow_undo()
    assert (picture_of(document)[0], document.dirty) == (["theirs"], False)


def test_the_levels_panel_makes_opens_renames_and_starts(open_editor):
    rig = open_editor({"scripts/main.lua": 'function go() game.load_level("cave") end'})
    rig.editor.add({"name": "unsaved"})
    rig.tap("Levels", "Levels/New")
    rig.type("cave")
    rig.keys("Enter")
    assert (rig.document.level_path, rig.labels()) == ("levels/cave.json", [])
    rig.tap("Levels/Start here", "Levels/Rename")
    rig.fill("Rename level/Name", "mine")
    assert "scripts/main.lua" in rig.messages("warning")[0]
    rig.tap("Levels/level")
    rig.keys("ControlLeft", "KeyS")
    assert "unsaved" in rig.labels()
    assert sorted(path.name for path in (rig.folder / "levels").iterdir()) == ["mine.json", "mine.png"]
    assert (Document(rig.folder).level_path, rig.messages("error")) == ("levels/mine.json", [])


def test_a_new_colour_keeps_the_comments_and_the_meaning_of_every_map(tmp_path):
    sharing = {"map": "levels/b.jpg", "legend": "key.toml"}
    town(tmp_path, {"key.toml": LEGEND, "levels/b.json": sharing, "levels/c.json": {}}, legend="key.toml")
    Image.open(tmp_path / "map.png").save(tmp_path / "levels" / "b.jpg", quality=98, subsampling=0)
    document = Document(tmp_path)
    paint_stroke(document, [(12, 2)], "house")
    before = [meanings(each) for each in (document, Document(tmp_path, "b"), document)]  # c has the same map
    legends = ProjectLegends(document, ProjectLevels(document))
    with legends.editing("Swap") as text:
        text.change_colour((0, 0, 0), (90, 90, 200))
        text.change_colour((255, 0, 0), (0, 0, 0))
        text.set_building("house", "floors", [2, 5])
    with pytest.raises(ValueError, match="Paint over it"), legends.editing("Remove") as text:
        text.remove_colour((0, 0, 0))
    document.save()
    opened = [Document(tmp_path, name) for name in ("level", "b", "c")]
    assert ([*map(meanings, opened)], opened[0].poll()) == (before, [])
    wanted = LEGEND.replace("#000000", "#5a5ac8").replace("FF0000", '"#000000"').replace("[1, 2]", "[2, 5]")
    assert (tmp_path / "key.toml").read_text() == wanted


@pytest.mark.parametrize(
    "written",
    [
        '# "#ff0000" = "house"\r\n[colours]\r\n"#ff0000" = "house"\r\n',
        'colours = {"#ffffff" = "ground", "#ff0000" = "house"}\nbuildings = {shop = {floors = 2}}\n',
        'colours."#ff0000" = "house"\nbuildings.house.kit = "timber"\n',
        "[buildings.house.kit]\nhorizontal = 'a.obj'\ndoor = 'b.obj'\n",
    ],
)
def test_a_legend_can_be_edited_however_it_is_laid_out(written):
    text = LegendText(written.encode(), "legend.toml")
    text.change_colour((255, 0, 0), (1, 2, 3))
    text.add_colour((9, 9, 9), "barn")
    text.set_building("barn", "style", "shop")
    text.set_building("house", "kit", {"horizontal": "wall.obj"})
    legend = read_legend(text.encode(), "legend.toml")[0]
    assert (legend.colour_of("house"), legend.colour_of("barn")) == ((1, 2, 3), (9, 9, 9))
    assert (legend.building_types[0].kit, legend.building_types[-1].style) == ({"horizontal": "wall.obj"}, "shop")


def test_the_legend_panel_edits_types_and_takes_a_dropped_legend(open_editor, tmp_path):
    rig = open_editor()
    before = meanings(rig.document)
    rig.tap("Legend", "Legend/New building type")
    rig.type("Tower")
    rig.keys("Enter")
    rig.fill("Legend/Fewest floors", "9")
    rig.choose("Legend/Kit", 1)
    tower = rig.document.legend.building_types[-1]
    assert (tower.name, tower.floors, tower.style, bool(tower.kit)) == ("tower", (9, 9), "house", True)
    assert rig.undo_all() == ["Set kit", "Set floors", "Add a building type"]

    save_box(tmp_path / "kit", "wall")
    (dropped := tmp_path / "mine.toml").write_text(
        '[colours]\n"#ffffff" = "ground"\n"#ff0000" = "park"\n"#111111" = "house"\n'
        '[buildings.house]\nkit = "kit/wall.obj"'
    )
    assert rig.panels.take_legends([dropped, tmp_path / "a.obj"]) == [tmp_path / "a.obj"]
    rig.run()
    rig.tap("A legend/Keep the city")
    assert (meanings(rig.document), rig.document.legend.colour_of("house")) == (before, (17, 17, 17))
    assert {path.name for path in (rig.folder / "kit").iterdir()} == {"wall.obj", "wall.mtl"}
    rig.document.undo()
    rig.panels.take_legends([dropped])
    rig.run()
    rig.tap("A legend/Read the map by it")
    assert (meanings(rig.document)[12][12], rig.messages("error")) == ("park", [])


def test_the_empty_templates_objects_keep_to_the_start_until_the_hero_is_moved(tmp_path):
    create_project(tmp_path, "empty", Request(None), Editor)
    starters = StarterObjects(document := Document(tmp_path))

    def hero_after(edit, *arguments):
        edit(*arguments)
        starters.follow_map()
        return document.get(document.ids()[-1]).position

    assert hero_after(document.start_map, 32, 32) == (49.5, 1, 51.5)
    assert "floor" not in picture_of(document)[0]
    assert hero_after(paint_stroke, document, [(2, 4)], "start") == (7.5, 1, 15.5)
    assert hero_after(document.undo) == (49.5, 1, 51.5)
    document.set(document.ids()[-1], "position", [5, 1, 5])
    assert hero_after(paint_stroke, document, [(9, 9)], "start") == (5, 1, 5)
    assert (len(list(iter(document.undo, None))), document.dirty) == (3, False)


def test_play_opens_on_the_editors_models_and_follows_the_quality(device, tmp_path, monkeypatch):
    monkeypatch.setattr("glowtown.editor.panels.cache_folder", lambda: tmp_path)
    crate = {"model": "assets/crate.obj", "position": [24, 0, 33]}
    save_box(town(tmp_path / "game", objects=[crate]) / "assets", "crate")
    document, clock, target = Document(tmp_path / "game"), itertools.count(), device.create_target(320, 200, 1)
    with contextlib.closing(ThreadPool()) as jobs, contextlib.closing(App(document, device, jobs, "low")) as app:

        def until(condition):
            deadline = time.monotonic() + 60
            while not condition():
                assert time.monotonic() < deadline
                app.frame(next(clock) / 60, (), (320, 200), target)

        loaded = app.viewport.context.library.named(crate["model"])
        until(lambda: loaded.imported)
        app.viewport.play()
        until(lambda: app.game and app.game.session.is_shown)
        assert app.viewport.run.runtime.models.named(crate["model"]).imported is loaded.imported
        assert app.game.session.renderer.models.get(loaded.imported.model)
        app.viewport.settings.quality = "medium"
        until(lambda: app.game.session.renderer.quality.per_pixel_lighting)
        assert app.painter.quality.per_pixel_lighting

        app.viewport.stop()
        document.take_in("Replace", {crate["model"]: b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"})
        app.viewport.play()
        replaced = app.viewport.run.runtime.models.named(crate["model"])
        until(lambda: replaced.imported)
        assert replaced.files.paths == [crate["model"]]  # with no materials, unlike the one on disk
    document.close()


def test_the_start_screen_reports_a_bad_map_makes_a_project_and_lists_it(device, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    clock, target = itertools.count(), device.create_target(*SIZE, 1)

    def run(*events):
        for frame in range(5):
            choice = screen.frame(next(clock) / 10, () if frame else events, SIZE, target)
        while screen.busy:
            time.sleep(0.02)
            choice = screen.frame(next(clock) / 10, (), SIZE, target)
        return choice

    def click(label):
        screen.widget_places()
        run()
        x, y = next(place for name, place in screen.widget_places().items() if name.endswith(f"/{label}"))
        run(Pointer(2 * x / SIZE[0] - 1, 1 - 2 * y / SIZE[1], 0, 0))
        return run(Button("MouseLeft", True), Button("MouseLeft", False))

    (tmp_path / "bad.osm").write_text('<?xml version="1.0"?><osm version="0.6"></osm>')
    with contextlib.closing(screen := StartScreen(device)):
        run(FileDrop((str(tmp_path / "bad.osm"),)))
        assert click("Create") is None
        boxes = {name.rpartition("/")[2]: box for name, box in screen.frames.widget_boxes().items()}
        assert boxes["No city"][3] < boxes["Name"][1], "the last template is on show"
        run()
        assert any("no buildings or roads" in name for name in screen.widget_places())
        run(FileDrop((str(town(tmp_path / "other") / "map.png"),)))
        folder = click("Create").folder
    assert (folder, Document(folder).cells.shape) == (tmp_path / "my-game", (16, 16))
    for each in (tmp_path / "gone", folder):
        remember_project(each)
    assert recent_projects() == [folder]
    with contextlib.closing(screen := StartScreen(device)):
        assert click("my-game").folder == folder
