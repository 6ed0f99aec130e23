"""Opening, applying, reverting and unpacking prefabs."""

import contextlib
import json
import random

import pytest
from support import make_project

from glowtown.editor.document import Document
from glowtown.editor.document.instances import parts_of

LAMP = {"model": "cylinder", "children": [{"name": "bulb", "model": "sphere", "position": [0, 2, 0]}]}
PAIR = {"children": [{"prefab": "lamp"}, {"prefab": "lamp", "position": [2, 0, 0]}]}
FILES = {"prefabs/lamp.json": LAMP, "prefabs/pair.json": PAIR}
OBJECTS = [
    {"name": "west", "prefab": "lamp", "position": [3, 0, 3]},
    {"name": "east", "prefab": "lamp", "position": [9, 0, 3], "colour": "red"},
    {"prefab": "pair", "position": [6, 0, 9]},
]


@pytest.fixture
def document(tmp_path):
    make_project(tmp_path, {"level.json": {"map": "", "objects": OBJECTS}, **FILES})
    with contextlib.closing(Document(tmp_path)) as opened:
        yield opened


def parts(document, instance):
    return [part.name or part.model for part, _ in parts_of(document.resolved(instance))]


def test_every_instance_follows_an_open_prefab_and_the_level_is_untouched(document):
    west, east, pair = document.ids()
    root = document.edit_prefab("lamp", west)
    assert not document.dirty
    document.set(root, "colour", "blue")
    shade = document.add({"name": "shade", "position": [3, 3, 3]})
    assert document.get(shade).position == (0, 3, 0)
    assert [document.resolved(each).colour for each in (west, east)] == ["blue", "red"]
    assert parts(document, pair) == ["cylinder", "bulb", "shade"] * 2
    assert document.save() == ["prefabs/lamp.json"]
    assert "position" not in json.loads(document.file("prefabs/lamp.json"))
    document.undo()
    assert parts(document, east) == ["bulb"]
    document.close_prefab()
    assert document.ids() == [west, east, pair]


def test_a_prefab_cannot_come_to_contain_itself(document):
    west, _, pair = document.ids()
    document.set_parent([pair], west)
    with pytest.raises(ValueError, match="contain itself"):
        document.apply_to_prefab(west)
    assert document.children(west) == [pair]
    document.edit_prefab("lamp")
    with pytest.raises(ValueError, match="contain itself"):
        document.add({"prefab": "pair"})
    assert len(document.editable_ids()) == 2


def test_applying_reverting_and_unpacking(document):
    west, east, pair = document.ids()
    document.add({"name": "sign"}, east)
    assert document.overrides(east) == ["colour", "children"]
    document.revert([east])
    assert (document.resolved(east).colour, document.resolved(east).position) == ("white", (9, 0, 3))
    document.undo()
    document.apply_to_prefab(east)
    assert (document.resolved(west).colour, parts(document, west)) == ("red", ["bulb", "sign"])
    assert (document.overrides(east), document.prefab("lamp").name) == ([], "")
    document.unpack([pair])
    assert [document.get(each).prefab for each in (pair, *document.children(pair))] == ["", "lamp", "lamp"]
    assert document.world_pose(document.children(pair)[1])[:3] == (8, 0, 9)


def test_an_open_prefab_follows_its_file_and_undo_never_overwrites_another_program(document):
    root = document.edit_prefab("lamp")
    document.take_in("Change", {"prefabs/lamp.json": b'{"model": "box"}'})
    assert (document.editable_ids(), document.get(root).model) == ([root], "box")
    document.save()
    (document.folder / "prefabs/lamp.json").write_text('{"model": "capsule", "glow": 1}')
    document.poll(1e9)
    assert (document.get(root).model, document.undo(), document.dirty) == ("capsule", None, False)


def test_a_missing_prefab_inside_another_is_reported(document):
    document.take_in("Change", {"prefabs/lamp.json": b'{"children": [{"prefab": "gone"}]}'})
    assert document.missing(document.ids()[2]) == ["prefabs/gone.json"]


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_keep_the_working_copy_like_its_prefab_and_can_be_undone(document, seed):
    chance = random.Random(seed)
    before = document.copy(document.ids())

    def one():
        return chance.choice(document.ids() or [0])

    edits = [
        lambda: document.edit_prefab(chance.choice(["lamp", "pair"]), one()),
        lambda: document.add({"prefab": chance.choice(["lamp", "pair", ""])}),
        lambda: document.set(one(), "glow", chance.random()),
        lambda: document.set_parent([one()], chance.choice([one(), None])),
        lambda: document.group([one(), one()], (1, 0, 1)),
        lambda: document.apply_to_prefab(one()),
        lambda: document.make_prefab(one()),
        *(lambda edit=edit: edit([one()]) for edit in (document.revert, document.unpack, document.delete)),
        lambda: document.duplicate([one()]),
        document.undo,
        document.redo,
    ]
    for _ in range(60):
        with contextlib.suppress(ValueError):
            chance.choice(edits)()
        if opened := document.open_prefab:
            glows = [
                [document.resolved(each).glow, *(part.glow for part, _ in parts_of(document.resolved(each)))]
                for each in document.editable_ids()
            ]
            prefab = document.prefab(opened.path)
            assert [glow for some in glows for glow in some] == [prefab.glow, *(p.glow for p, _ in parts_of(prefab))]
    list(iter(document.undo, None))
    assert (document.copy(document.ids()), document.dirty) == (before, False)


def test_a_prefab_is_made_of_several_and_changed_through_the_panels(open_editor):
    rig = open_editor()
    crate, ball, post = rig.document.ids()
    rig.editor.selection = [crate, ball]
    rig.tap("Prefab", "Prefab/Group into a prefab...")
    rig.fill("Make a prefab/Name", "toys")
    assert rig.labels() == ["post", "toys"]
    rig.keys("ControlLeft", "KeyD")
    first, second = (each for each in rig.document.ids() if each != post)
    rig.panels._internal.outline.set_open(first, True)
    rig.run()
    rig.double_tap("Outliner/ball")
    rig.run()
    assert "Outliner/post" not in rig.shown
    rig.fill("Object/Name", "globe")
    rig.tap("Outliner/Back to the level")
    assert (parts(rig.document, second), rig.editor.selection) == (["crate", "globe"], [first])
    rig.tap("Object/Has a body", "Object/Apply")
    assert rig.document.resolved(second).body
    rig.tap("Object/Unpack")
    assert rig.labels() == ["post", "toys", "crate", "globe", "toys"]
    assert rig.messages("error") == []


def test_edits_to_an_open_prefab_are_played_and_recovered_without_its_working_copy(open_editor):
    rig = open_editor(FILES, OBJECTS)
    rig.document.edit_prefab("lamp")
    rig.document.add({"tags": ["new"]})
    rig.viewport.play()
    assert len(rig.viewport.run.game.tagged("new")) == 4
    rig.document.close()
    with contextlib.closing(Document(rig.folder)) as again:
        again.recover()
        assert (len(again.ids()), len(again.prefab("lamp").children)) == (3, 2)
