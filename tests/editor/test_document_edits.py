import contextlib
import json
import random

import numpy as np
import pytest
from editor.brushes import paint_fill, paint_stroke
from support import ONE_HOUSE, VILLAGE, colours, encode, files_in, make_project, paint

import glowtown
from glowtown import GlowtownError, Quat
from glowtown.editor.api.editor import Editor
from glowtown.editor.document import Changes, Document
from glowtown.editor.document.opening import start_project
from glowtown.level.legend import Paint

OBJECTS = [
    {"name": "cart", "model": "box", "position": [10, 0, 0], "scale": 2, "Note": "mine", "children": [
        {"name": "wheel", "model": "sphere", "position": [1, 0, 0]},
    ]},
    {"name": "lamp", "prefab": "lamp", "position": [0, 0, 5]},
]  # fmt: skip
FILES = {
    "game.toml": '# My game\ntitle   = "Test"  # for now\n',
    "level.json": {"objects": OBJECTS, "Author": "me"},
    "prefabs/lamp.json": {"model": "cylinder", "scale": 3, "light": {"reach": 4}, "data": {"watts": 60}},
}


@pytest.fixture
def document(tmp_path):
    opened = Document(make_project(tmp_path / "game", FILES, ONE_HOUSE))
    yield opened
    opened.close(discard=True)


def named(document, *names):
    ids = [next(each for each in document.ids() if document.label(each) == name) for name in names]
    return ids if len(ids) > 1 else ids[0]


def saved(document):
    document.save()
    return {path: data for path, data in files_in(document.folder).items() if not path.startswith(".")}


def random_edit(document, dice, image):
    def some():
        return dice.sample(document.ids(), min(len(document.ids()), dice.randint(1, 2)))

    def one():
        return dice.choice([*document.ids(), None])

    def cell():
        return dice.randint(-2, 11), dice.randint(-2, 11)

    def pose():
        return (*(dice.uniform(-9, 9) for _ in range(3)), *(dice.random() for _ in range(4)), 1, 2, dice.uniform(1, 2))

    def gesture():
        document.begin("Several")
        for _ in range(3):
            random_edit(document, dice, image)
        dice.choice([document.end, document.end, document.cancel])()

    meaning = dice.choice(["ground", "road", "water", "house", "house", "shop"])
    field = dice.choice([("name", "x"), ("body.mass", dice.random()), ("light", None), ("data.n", 2), ("tags", ["a"])])
    setting = dice.choice([("seed", dice.randint(0, 3)), ("fog", dice.random()), ("pixel_size", 2), ("map", "")])
    edits = [
        lambda: document.add({"model": "box", "position": pose()[:3]}, one()),
        lambda: document.delete(some()),
        lambda: document.duplicate(some()),
        lambda: document.paste(document.copy(some()), one()),
        lambda: document.set(some(), *field),
        lambda: document.set_world_poses({each: pose() for each in some()}),
        lambda: document.set_parent(some(), one()),
        lambda: document.make_prefab(one()),
        lambda: paint_stroke(document, [cell(), cell(), cell()], meaning, dice.randint(1, 4)),
        lambda: document.paint_rectangle(cell(), cell(), meaning),
        lambda: paint_fill(document, cell(), meaning),
        lambda: document.replace_map(image),
        lambda: document.start_map(12, 12),
        lambda: document.set_setting(*setting),
        lambda: document.add_pond(pose()[:3]),
        lambda: document.remove_pond(0),
        lambda: document.set_import_option("assets/a.obj", "scale", dice.random() + 0.1),
        lambda: document.set_building((5, 4), "floors", dice.randint(1, 9)),
        lambda: document.set_wall((4, 4, 0), "damage", dice.random()),
        lambda: document.unpin(1),
        gesture,
    ]
    before = document.revision
    try:
        dice.choice(edits)()
    except ValueError:
        assert document.revision == before


@pytest.mark.parametrize("seed", range(25))
def test_undoing_everything_saves_the_first_bytes_and_redoing_it_the_last(document, tmp_path, seed):
    dice, first = random.Random(seed), saved(document)
    (image := tmp_path / "other.bmp").write_bytes(encode(colours(paint(ONE_HOUSE.replace("H", "O"))), "BMP"))
    for _ in range(40):
        random_edit(document, dice, image)
        dice.choice([document.save, document.undo, *[lambda: None] * 10])()
    while document.redo():
        pass
    last = saved(document)
    assert last != first

    again = Document(document.folder)
    assert np.array_equal(again.cells, document.cells)
    assert (again.settings, again.game) == (document.settings, document.game)
    for read, edited in zip(again.ids(), document.ids(), strict=True):
        assert (again.resolved(read), again.world_pose(read)) == (
            document.resolved(edited),
            document.world_pose(edited),
        )

    while document.undo():
        pass
    assert saved(document) == first
    while document.redo():
        pass
    assert saved(document) == last


def test_a_gesture_is_one_step_and_one_that_changes_nothing_is_none(document):
    cart = named(document, "cart")
    start = document.world_pose(cart)
    for end_at, steps in ((10, None), (3, "Drag")):
        with document.gesture("Drag"):
            for x in (1, 2, end_at):
                document.set_world_poses({cart: (x, *start[1:])})
        assert (document.undo_name, document.dirty) == (steps, bool(steps))
    assert (document.undo(), document.undo(), document.world_pose(cart)) == ("Drag", None, start)
    assert not document.dirty


def test_a_cancelled_or_failed_gesture_leaves_nothing_and_keeps_redo(document):
    document.set_setting("fog", 0.5)
    document.undo()
    document.begin("Line")
    paint_stroke(document, [(0, 0), (9, 0)], "road")
    document.rewind()
    paint_stroke(document, [(0, 0), (0, 1)], "road")
    assert document.cells[0].tolist().count(Paint.ROAD) == 1
    document.cancel()
    with pytest.raises(ValueError, match="from 0 to 1"), document.gesture("Both"):
        document.delete(document.ids())
        document.set_setting("fog", 7)
    assert (document.dirty, len(document.ids()), document.redo_name) == (False, 3, "Set fog")


def test_a_watcher_hears_only_what_changed_and_children_that_moved(document):
    watcher, (cart, wheel) = document.watch(), named(document, "cart", "wheel")
    assert watcher.take().objects == set(document.ids())
    level = document.level()
    document.set(cart, "position", (0, 1, 0))
    document.set_setting("time_of_day", 3)
    changes = watcher.take()
    assert (changes.objects, changes.tree, changes.settings) == ({cart, wheel}, False, True)
    assert document.level() is level
    assert watcher.take() == Changes()
    paint_fill(document, (0, 0), "park")
    document.set_import_option("a.obj", "up", "z")
    changes = watcher.take()
    assert (changes.objects, changes.models, document.level() is level) == (set(), True, False)


def test_parenting_keeps_world_poses_and_refuses_cycles(document):
    cart, wheel, lamp = named(document, "cart", "wheel", "lamp")
    document.set(cart, "rotation", tuple(Quat.from_direction((1, 0, 1))))
    before = document.world_pose(lamp)
    document.set_parent([lamp], wheel)
    assert document.world_pose(lamp) == pytest.approx(before, abs=1e-4)
    with pytest.raises(ValueError, match="inside itself"):
        document.set_parent([cart], lamp)
    assert document.topmost([lamp, cart]) == [cart]


def test_nesting_stops_at_the_depth_that_can_still_be_opened(document):
    parent = None
    with pytest.raises(ValueError, match="only 32 deep"):
        for _ in range(40):
            parent = document.add({}, parent)
    document.save()
    assert len(Document(document.folder).ids()) == 3 + 32


def test_a_parent_and_its_child_can_be_posed_at_once(document):
    cart, wheel = named(document, "cart", "wheel")
    poses = {wheel: (1, 2, 3, 0, 0, 0, 1, 1, 1, 1), cart: (5, 0, 0, 0, 1, 0, 0, 4, 4, 4)}
    document.set_world_poses({each: np.array(pose, np.float32) for each, pose in poses.items()})
    assert {each: pytest.approx(document.world_pose(each)) for each in poses} == poses


def test_objects_paste_into_another_level_where_they_stood(document, tmp_path):
    start_project(tmp_path / "other", Editor)
    other = Document(tmp_path / "other")
    [wheel] = other.paste(document.copy([named(document, "wheel")]), other.add({"position": (4, 4, 4)}))
    assert other.world_pose(wheel) == (12, 0, 0, 0, 0, 0, 1, 2, 2, 2)
    for text in ("hello", "{", '{"objects": [{"scale": 1e9}]}', '{"version": 9, "objects": []}', "{}"):
        with pytest.raises(GlowtownError, match="The clipboard"):
            other.paste(text)
    assert len(other.ids()) == 2


def test_an_instance_writes_only_what_differs_from_its_prefab(document):
    lamp = named(document, "lamp")
    document.set_world_poses({lamp: (1, 0, 0, *document.world_pose(lamp)[3:])})
    document.set(lamp, "light.strength", 2)
    document.set(lamp, "data.lit", True)
    written = {"prefab": "lamp", "name": "lamp", "position": [1, 0, 0], "light": {"strength": 2, "reach": 4}}
    assert json.loads(saved(document)["level.json"])["objects"][1] == written | {"data": {"lit": True}}
    document.set(lamp, "scale", 1)
    document.set(lamp, "light", None)
    document.save()
    again = Document(document.folder)
    placed = again.resolved(named(again, "lamp"))
    assert (placed.scale, placed.light, placed.data) == ((1, 1, 1), None, {"watts": 60, "lit": True})


@pytest.mark.filterwarnings("ignore:.*not a known key")
def test_a_new_prefab_plays_before_it_is_saved(document):
    cart, before = named(document, "cart"), files_in(document.folder)
    assert document.make_prefab(cart) == "prefabs/cart.json"
    assert "prefabs/cart.json" in document.assets()["prefab"]
    assert (document.children(cart), document.missing(cart)) == ([], [])
    with contextlib.closing(document.snapshot()) as snapshot:
        game = glowtown.Game(snapshot.request.source, mods=snapshot.request.mods, sound=False)
    assert game.find("wheel").position == (12, 0, 0)
    assert files_in(document.folder) == before
    with pytest.raises(ValueError, match="already a prefab"):
        document.make_prefab(cart, "lamp")


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("positon", (0, 0, 0), 'Did you mean "position"'),
        ("position", (0, float("nan"), 0), "list of numbers"),
        ("rotation", (0, 0, 0, 0), "all zeros"),
        ("body.mass", -1, "from 0 to"),
        ("body", {"kind": "statik"}, 'Did you mean "static"'),
        ("colour", "blurple", "blurple"),
        ("data.speed", float("inf"), "inf|JSON|finite"),
    ],
)
def test_a_bad_value_changes_nothing(document, field, value, message):
    with pytest.raises((ValueError, TypeError), match=message):
        document.set(document.ids(), field, value)
    assert not document.dirty


def test_missing_assets_stay_in_the_level(document):
    ghost = document.add({"prefab": "gone", "model": "assets/gone.obj", "sound": {"file": "blast"}})
    assert document.missing(ghost) == ["prefabs/gone.json", "assets/gone.obj"]
    assert b"assets/gone.obj" in saved(document)["level.json"]


def test_each_brush_paints_its_shape_and_clips_to_the_map(document):
    document.paint_rectangle((99, 99), (-9, -9), "ground")
    paint_stroke(document, [(-3, -3), (4, 4)], "road")
    paint_stroke(document, [(9, 0)], "park", 3)
    paint_stroke(document, [(4, 5), (4, 7), (0, 7)], "road")
    paint_fill(document, (0, 4), "water")
    paint_fill(document, (-1, 4), "water")
    drawing = '#......."" ~#......"" ~~#....... ~~~#...... ~~~~#..... ~~~~#..... ~~~~#..... #####..... '
    assert np.array_equal(document.cells, paint(drawing + ".......... " * 2))


def test_a_fill_reaches_what_a_flood_by_single_cells_does(tmp_path):
    cells = np.random.default_rng(1).random((24, 24)) < 0.35
    drawing = " ".join("".join(".#"[each] for each in row) for row in cells.astype(int))
    document = Document(make_project(tmp_path, {}, drawing))
    for x, y in ((0, 0), (12, 12), (23, 5), (7, 20)):
        wet = np.zeros((26, 26), bool)
        wet[y + 1, x + 1] = True
        for _ in range(300):
            wet[1:-1, 1:-1] |= (wet[:-2, 1:-1] | wet[2:, 1:-1] | wet[1:-1, :-2] | wet[1:-1, 2:]) & (
                cells == cells[y, x]
            )
        paint_fill(document, (x, y), "water")
        assert np.array_equal(document.cells == Paint.WATER, wet[1:-1, 1:-1])
        document.undo()


def test_a_level_without_a_map_can_start_one_or_take_a_picture(tmp_path):
    document = Document(make_project(tmp_path, {"map.png": "not the level's"}))
    with pytest.raises(ValueError, match="no map"):
        paint_fill(document, (0, 0), "road")
    document.start_map(20, 10)
    assert (document.settings.map, document.cells.shape) == ("map-2.png", (10, 20))
    with pytest.raises(GlowtownError, match="not a picture"):
        document.replace_map(tmp_path / "map.png")
    document.replace_map(VILLAGE)
    assert saved(document)["map-2.png"] == VILLAGE.read_bytes()


def test_changing_the_legend_reads_unsaved_paint_again(document):
    (document.folder / "odd.toml").write_text('[colours]\n"#000000" = "water"\n"#ffffff" = "park"\n"#ff0000" = "shop"')
    paint_stroke(document, [(0, 0)], "road")
    with pytest.raises(GlowtownError, match="no such file"):
        document.set_setting("legend", "none.toml")
    with pytest.raises(GlowtownError, match="outside"):
        document.set_setting("legend", "../odd.toml")
    document.set_setting("legend", "odd.toml")
    assert (document.cells[0, 0], document.building_at((5, 4)).type) == (Paint.WATER, "shop")
    with pytest.raises(ValueError, match='No colour means "road"'):
        paint_fill(document, (0, 0), "road")


def test_an_edited_building_survives_repainting_and_is_an_orphan_without_paint(document):
    document.set_building((5, 4), "floors", 8)
    document.set_building((5, 4), "material", "glass")
    document.set_wall((4, 4, 6), "opening", "door")
    document.set_wall((4, 4, 6), "damage", 0.5)
    edited = document.building_at((5, 4)), document.wall_at((4, 4, 6))
    assert (edited[0].floors, edited[0].material, edited[1].opening, edited[1].damage) == (8, "glass", "door", 0.5)
    document.paint_rectangle((0, 0), (9, 7), "house")
    assert (document.building_at((5, 4)), document.wall_at((4, 4, 6))) == edited

    paint_stroke(document, [(6, 4)], "road")
    assert [pin.id for pin in document.orphans()] == [edited[0].pin]
    assert any("lost its paint" in notice.message for notice in document.poll())
    document.save()
    again = Document(document.folder)
    paint_stroke(again, [(6, 4)], "house")
    assert (again.building_at((5, 4)), again.orphans()) == (edited[0], [])
    again.unpin(edited[0].pin)
    assert again.building_at((5, 4)).floors <= 3


@pytest.mark.parametrize(
    "text",
    [
        '# Mine\ntitle = "A"  # so far\n',
        "# Mine\r\n[Models.'Assets/A.obj']\r\nUp = 'x'  # so far\r\n\r\n[modules]\r\nui = false\r\n",
        '# Mine\nmodels = { "b.obj" = { scale = 2 } }  # so far\n',
        '# Mine\n[models."b.obj"]\nscale = 2  # so far\n[modules]\nui = false\n[models."c.obj"]\nscale = 3\n',
    ],
)
def test_import_options_keep_the_comments_in_game_toml(tmp_path, text):
    (make_project(tmp_path, {}) / "game.toml").write_bytes(text.encode())
    document = Document(tmp_path)
    document.set_import_option("assets/a.obj", "up", "z")
    document.set_import_option("assets/a.obj", "scale", 2.54e-7)
    assert document.save() == ["game.toml"]
    assert all(comment in (tmp_path / "game.toml").read_text() for comment in ("# Mine", "# so far"))
    options = Document(tmp_path).import_options("assets/A.obj")
    assert (options.up, options.scale) == ("z", 2.54e-7)
