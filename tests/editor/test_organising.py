"""Renaming, moving, deleting, replacing and relinking a project's files, with everything that names them."""

import contextlib
import json
import random
import sys
import zipfile
from pathlib import Path

import pytest
from editor.view_driver import viewing
from PIL import Image
from support import box_obj, make_project, save_box, wait_until

from glowtown.core import files as file_writing
from glowtown.core.errors import GlowtownError
from glowtown.editor.document import Document
from glowtown.editor.document.literals import visit_literals
from glowtown.editor.document.organiser import Organiser
from glowtown.project.sources import Request, open_source
from glowtown.publish.pack import pack_project
from glowtown.publish.site import make_site

CRATE = "assets/crate.obj"
FILES = {
    "game.toml": f'# Mine\ntitle = "Test"\n[models."{CRATE}"]\nscale = 2 # tuned\n',
    "level.json": {
        "legend": "legend.toml",
        "sky": "assets/sky.png",
        "objects": [{"name": "box", "model": CRATE, "data": {"drops": [CRATE]}}, {"prefab": "pile"}],
    },
    "levels/cave.json": {"map": "map.png", "objects": [{"model": "Assets/Crate.obj"}, {"prefab": "pile"}]},
    "prefabs/pile.json": {"children": [{"name": "top", "model": CRATE, "animation": f"{CRATE}#open"}]},
    "legend.toml": f'[buildings.house]\nkit = "{CRATE}"\n',
    "scripts/main.lua": f'require("util")\nfunction f() game.spawn("{CRATE}") game.spawn("pile", {{n = "pile"}}) end',
    "scripts/util.lua": "",
    CRATE: box_obj((0, 0, 0), (1, 1, 1), "crate"),
    "assets/crate.mtl": "newmtl crate\nmap_Kd -s 1 1 1 wood.png\n",
}


@pytest.fixture
def document(tmp_path):
    folder = make_project(tmp_path / "game", FILES, "HHH... HHH... HHH...")
    for name in ("wood", "sky"):
        Image.new("RGB", (8, 4), "tan").save(folder / f"assets/{name}.png")
    with contextlib.closing(Document(folder)) as opened:
        yield opened


@pytest.fixture
def organiser(document):
    return Organiser(document, pytest.fail)


def on_disk(document):
    paths = [path for path in document.folder.rglob("*") if path.is_file() and ".glowtown" not in path.parts]
    return {path.relative_to(document.folder).as_posix(): path.read_bytes() for path in paths}


def test_a_moved_model_takes_its_side_files_options_and_users_along_in_one_step(document, organiser):
    before = on_disk(document)
    organiser.move(CRATE, "Assets/props/chest.obj")
    assert on_disk(document) == before
    document.save()
    after = on_disk(document)
    assert {path for path in after if path.startswith("assets/")} == {
        "assets/sky.png", "assets/props/chest.obj", "assets/props/crate.mtl", "assets/props/wood.png",
    }  # fmt: skip
    assert not [path for path, data in after.items() if b"crate.obj" in data.lower()]
    for path in ("game.toml", "legend.toml", "scripts/main.lua"):
        assert after[path] == before[path].replace(CRATE.encode(), b"assets/props/chest.obj")
    assert b"chest.obj#open" in after["prefabs/pile.json"]
    assert (document.undo(), document.undo()) == ("Move crate.obj", None)
    document.save()
    assert (on_disk(document), (document.folder / "assets/props").exists()) == (before, False)


def test_prefabs_scripts_textures_legends_and_a_painted_map_can_be_renamed(document, organiser):
    document.paint_rectangle((4, 0), (5, 1), "road")
    painted = document.cells.tolist()
    renames = {
        "prefabs/pile.json": "prefabs/old/heap.json", "scripts/util.lua": "scripts/lib/tools.lua",
        "scripts/main.lua": "scripts/game.lua", "assets/wood.png": "art/oak.png", "assets/sky.png": "art/dusk.png",
        "legend.toml": "legends/town.toml", "map.png": "art/town.png",
    }  # fmt: skip
    for old, new in renames.items():
        organiser.move(old, new)
    document.save()
    after = on_disk(document)
    assert b'require("lib.tools")' in after["scripts/game.lua"]
    assert b'game.spawn("old/heap", {n = "pile"})' in after["scripts/game.lua"]
    assert after["assets/crate.mtl"].endswith(b"-s 1 1 1 ../art/oak.png\n")
    assert b'"../assets/crate.obj"' in after["legends/town.toml"]
    with contextlib.closing(Document(document.folder)) as again:
        assert (again.game.script, again.settings.sky) == ("scripts/game.lua", "art/dusk.png")
        assert (again.cells.tolist(), Organiser(again, pytest.fail).usage().missing()) == (painted, [])


def test_no_moves_lose_a_file_or_a_reference_and_all_can_be_undone(document, organiser):
    chance = random.Random(4)
    before = on_disk(document)
    for _ in range(40):
        usage = organiser.usage()
        path = chance.choice([*usage.files, *usage.folders])
        folder = chance.choice(["", "assets/", "a/", "A/b c/", "prefabs/", "scripts/"])
        with contextlib.suppress(ValueError):
            organiser.move(path, folder + chance.choice(["x", "X", "it's", Path(path).stem]) + Path(path).suffix)
        if chance.random() < 0.3:
            document.save()
        usage = organiser.usage()
        assert (len(usage.files), usage.missing()) == (len(before), [])
        assert [len(sides) for sides in usage.side_files.values()] == [1, 1]
    assert len(list(iter(document.undo, None))) > 10
    document.save()
    assert on_disk(document) == before


@pytest.mark.parametrize(
    ("path", "destination", "reason"),
    [
        ("assets/wood.png", "assets/SKY.png", "already"),
        (CRATE, "assets/crate.glb", "ending"),
        (CRATE, "../crate.obj", "be a name"),
        (CRATE, "assets/nul.obj", "device"),
        (CRATE, "map.png/crate.obj", "is a file"),
        ("assets", "assets/in", "inside itself"),
        ("prefabs/pile.json", "assets/pile.json", "within prefabs"),
        ("levels", "stages", "Levels"),
    ],
)
def test_a_move_that_would_break_something_is_refused(document, organiser, path, destination, reason):
    with pytest.raises((ValueError, GlowtownError), match=reason):
        organiser.move(path, destination)
    assert not document.dirty


def test_a_binary_model_keeps_its_texture_or_the_move_is_refused(document, organiser):
    (document.folder / "assets/cart.fbx").write_bytes(b"Kaydara\0S\x10\0\0\0C:\\art\\wood.png\0")
    document.poll(1e9)
    with pytest.raises(ValueError, match=r"cart\.fbx would no longer find assets/wood\.png"):
        organiser.move("assets/wood.png", "assets/oak.png")
    organiser.move("assets/cart.fbx", "carts/cart.fbx")
    assert document.file("carts/wood.png") == document.file("assets/wood.png") is not None


def test_a_save_that_stops_at_any_point_has_lost_no_file(document, organiser, monkeypatch):
    model = on_disk(document)[CRATE]
    organiser.move("assets", "z")
    replace_file = file_writing.replace_file

    def checked(draft, path):
        replace_file(draft, path)
        now = on_disk(document)
        assert now.get(CRATE) == model
        assert "z/crate.obj" in now or not any(b"z/crate" in data for name, data in now.items() if ".part" not in name)

    monkeypatch.setattr(file_writing, "replace_file", checked)
    assert "z/crate.obj" in document.save()
    assert not (document.folder / "assets").exists()


def test_only_quoted_paths_change_in_a_script():
    python = b'# "a.png" isn\'t used\r\nx = \'a.png\'; y = "caf\xe9"; z = "data.png"\r\n'
    changed = visit_literals(python, "main.py", lambda path, user: "it's.png" if path == "a.png" else path)
    assert changed == python.replace(b"'a.png'", b'"it\'s.png"')


def test_tools_see_an_unsaved_rename_and_name_the_users_of_a_missing_file(document, organiser, tmp_path):
    organiser.move(CRATE, "assets/chest.obj")
    task = document.start_task("Pack", tmp_path / "game.zip")
    wait_until(lambda: task.done, "it is packed")
    with zipfile.ZipFile(tmp_path / "game.zip") as pack:
        assert [name for name in pack.namelist() if name.endswith(".obj")] == ["assets/chest.obj"]
    (document.folder / CRATE).unlink()
    with open_source(Request(str(document.folder))) as source:
        with pytest.raises(GlowtownError, match=r'missing\. It is the model of "box" in level\.json'):
            make_site(source, tmp_path / "site", False, print)
        pack_project(source, tmp_path / "game.zip")
    assert any('the model of "top" in prefabs/pile.json' in warning for warning in source.warnings)


def use_menu(rig, asset, item):
    rig.tap(f"Assets/{asset}", button="MouseRight")
    rig.tap(f"Assets/{item}")


def test_files_are_organised_deleted_and_relinked_in_the_panel(open_editor, tmp_path):
    pile = {"children": [{"model": "assets/crate.obj"}]}
    shapes = {f"assets/{name}.obj": box_obj((0, 0, 0), (1, 1, 1)) for name in ("crate", "barrel")}
    rig = open_editor(shapes | {"prefabs/pile.json": pile}, [{"prefab": "pile"}])
    rig.tap("Assets/Folders")
    rig.double_tap("Assets/assets")
    rig.tap("Assets/New folder...")
    rig.fill("New folder/Name", "props")
    rig.drag(rig.shown["Assets/crate.obj"], rig.shown["Assets/props"])
    rig.double_tap("Assets/props")
    use_menu(rig, "crate.obj", "Rename...")
    rig.fill("Rename/Name", "chest")
    assert rig.document.prefab("pile").children[0].model == "assets/props/chest.obj"
    use_menu(rig, "chest.obj", "Delete...")
    assert 'Delete chest.obj/The model of "chest"' in rig.shown
    rig.tap("Delete chest.obj/Delete")
    [pile] = rig.document.ids()
    assert rig.document.missing(pile) == ["assets/props/chest.obj"]
    rig.tap("File", "File/Relink...", "Relink a missing file/Relink")
    assert (rig.document.missing(pile), rig.messages("error")) == ([], [])
    assert rig.undo_all() == [
        "Relink chest.obj",
        "Delete chest.obj",
        "Rename crate.obj",
        "Move crate.obj",
        "New folder",
    ]
    assert not rig.document.dirty


def test_a_newer_export_replaces_the_old_one_or_joins_it(open_editor, tmp_path):
    save_box(tmp_path / "first/props", "crate")
    rig = open_editor({f"props/{file.name}": file.read_text() for file in (tmp_path / "first/props").iterdir()}, [])
    newer = save_box(tmp_path / "art", "crate", high=(1, 5, 1))
    for answer in ("Cancel", "Replace", "Keep both"):
        rig.viewport.drop([newer])
        rig.until(lambda: "A newer version/Replace" in rig.shown)
        rig.tap(f"A newer version/{answer}")
        rig.until(lambda: not rig.viewport.placing.busy)
        assert (rig.document.file("props/crate.obj") == newer.read_bytes()) == (answer == "Replace")
        assert rig.labels() == ["crate"] * (answer == "Keep both")
        rig.document.undo()
    assert rig.document.assets()["model"] == ("assets/crate.obj", "props/crate.obj")


def test_a_new_script_is_not_missing_and_opens_in_the_users_editor(open_editor, tmp_path, monkeypatch):
    (tmp_path / "editor.py").write_text(
        f"import sys, json; json.dump(sys.argv[1:], open({str(tmp_path / 'got')!r}, 'w'))"
    )
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{tmp_path / "editor.py"}"')
    rig = open_editor()
    rig.tap("Outliner/crate", "File", "File/New script...", "New script/Create")
    assert not rig.viewport.context.scene.markers.any()
    rig.tap("Assets/Scripts")
    rig.until(lambda: "Assets/crate.lua" in rig.shown)
    rig.double_tap("Assets/crate.lua")
    wait_until(lambda: (tmp_path / "got").exists() and (tmp_path / "got").read_text(), "the editor starts")
    assert json.loads((tmp_path / "got").read_text()) == [str(rig.folder / "scripts/crate.lua")]


def test_the_view_and_play_show_a_rename_a_replacement_and_a_deletion_before_they_are_saved(tmp_path):
    with viewing(tmp_path / "game", [{"model": CRATE}], files={CRATE: box_obj((0, 0, 0), (1, 1, 1))}) as driver:
        document, library = driver.document, driver.context.library
        organiser = Organiser(document, pytest.fail)

        def see(height):
            def is_shown():
                driver.step()
                asset = library.named(document.get(driver.ids[0]).model)
                return library.solid(asset) and library.bounds(asset)[1, 1] == height

            wait_until(is_shown, f"it is {height} m high")

        see(1)
        document.take_in("Replace", {CRATE: box_obj((0, 0, 0), (1, 2, 1)).encode()})
        see(2)
        organiser.move(CRATE, "props/chest.obj")
        see(2)
        document.take_in("Replace", {"props/chest.obj": box_obj((0, 0, 0), (1, 3, 1)).encode()})
        see(3)
        driver.view.play()
        played = driver.view.run.runtime
        assert played.models.named("props/chest.obj").loaded() and played.files.read_optional(CRATE) is None
        driver.view.stop()
        document.save()
        driver.step()
        (document.folder / "props/chest.obj").write_text(box_obj((0, 0, 0), (1, 4, 1)))
        see(4)
        assert (driver.context.scene.markers.any(), [each for each in driver.messages if each[0] != "info"]) == (
            False,
            [],
        )
        organiser.delete("props")
        driver.step()
        assert driver.context.scene.markers.any()


@pytest.mark.parametrize("crashes", [False, True])
def test_a_name_can_change_only_in_letter_case(document, organiser, crashes):
    before = on_disk(document)
    organiser.move(CRATE, "assets/Crate.obj")
    if crashes:
        document.close()
        document = Document(document.folder)
        document.recover()
    document.save()
    assert (on_disk(document).get(CRATE), on_disk(document)["assets/Crate.obj"]) == (None, before[CRATE])
    document.undo()
    document.save()
    assert on_disk(document) == before
    document.close()
