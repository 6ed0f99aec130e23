"""Every field of the component table goes everywhere. A new one is covered here without a new test."""

import contextlib
import json

import pytest
from cli.test_export import read_glb
from net.rig import Table
from support import make_project, wait_until

import glowtown
from glowtown.core.colour import parse_colour
from glowtown.core.fields import settings_of
from glowtown.editor.document import Document
from glowtown.editor.panels import Panels
from glowtown.editor.viewport import Viewport
from glowtown.hosts.game import internals
from glowtown.level.components import COMPONENTS, PARTS, component_values

FILES = {"scripts/thing.lua": "", "a.glsl": "uniform float drift;\nvoid surface(inout Surface s) {}"}
NAMING_A_FILE = {"model": "sphere", "script": "scripts/thing.lua", "file": "click", "shader": "a.glsl"}
SPECIAL = {"colour": "#336699", "words": ["red", "green"], "named_numbers": {"drift": 1.5}}


def sample(field):
    """A value that is allowed, and isn't the default."""
    about, default = field.metadata, field.default
    if about["choices"]:
        return next(choice for choice in about["choices"] if choice != default)
    if special := SPECIAL.get(about.get("kind")):
        return special
    if isinstance(default, str):
        return NAMING_A_FILE.get(field.name, f"some {field.name}")
    if isinstance(default, bool):
        return not default
    if isinstance(default, tuple):
        return [part + 0.25 for part in default]
    return default + 0.25 if default + 0.25 <= about["limits"][1] else default - 0.25


def samples(name):
    settings = COMPONENTS[name].settings
    return {"score": 3} if settings is dict else {key: sample(field) for key, field in settings_of(settings).items()}


def described(names=COMPONENTS):
    """An object that has those components, as a level writes it."""
    values = {}
    for name in names:
        values |= samples(name) if COMPONENTS[name].is_inline else {name: samples(name)}
    return values


def plain(values):
    return json.loads(json.dumps(values))


def only_entity(game):
    entities = internals(game).entities
    [row] = entities.rows()
    return plain(component_values(entities.components_of(row)))


def spawn(game, values):
    entity = game.spawn(values.get("model"), **{key: values[key] for key in values.keys() - {"model", "bone"}})
    if "bone" in values:  # which `spawn` takes only with a parent
        entities = internals(game).entities
        entities.change(entities.row_of(entity._id), "attachment", bone=values["bone"])


def edit_every_field(folder):
    """Through the forms that the Object panel shows."""
    with contextlib.ExitStack() as stack:
        document = stack.enter_context(contextlib.closing(Document(folder)))
        viewport = stack.enter_context(contextlib.closing(Viewport(document)))
        panels = stack.enter_context(contextlib.closing(Panels(viewport, layout_file=folder / "layout")))
        wanted = described()
        panels.editor.selection = [panels.editor.add({"data": wanted["data"]})]
        forms = panels._internal.forms
        forms.follow_selection(is_editing=False)
        for part in PARTS:
            forms.set_part(part, True)
        wanted["shader_values.drift"] = wanted["shader_values"]["drift"]
        forms.set("parts", "morphs.drift", wanted.setdefault("morphs.drift", wanted["morphs"]["drift"]))
        for form in ("identity", "visual", "material", "text", "shader", "shader", "parts", "script", *PARTS):
            for field in forms.fields(form):
                value = (wanted[form] if form in PARTS else wanted)[field.name]
                forms.set(form, field.name, ", ".join(value) if field.kind == "words" else value)
        document.save()
        export = document.start_task("Export", folder.parent / "level.glb")
        wait_until(lambda: export.done, "the export ends", 90)
        assert export.error is None


def test_every_field_is_carried_through_editor_level_export_spawn_save_and_coop(tmp_path):
    folder = make_project(tmp_path / "game", FILES)
    edit_every_field(folder)
    assert json.loads((folder / "level.json").read_text())["objects"] == [described()]

    nodes = {node.get("name"): node for node in read_glb(tmp_path / "level.glb")[0]["nodes"]}
    assert nodes[described()["name"]]["extras"] == described()

    table = Table(folder)
    assert only_entity(table.game) == described()
    player = table.join()
    table.step(5)
    seen = only_entity(player)
    sent = described(name for name, component in COMPONENTS.items() if component.is_replicated)
    assert parse_colour(seen.pop("colour")) == pytest.approx(parse_colour(sent.pop("colour")))
    assert seen.pop("opacity") == pytest.approx(sent.pop("opacity"), abs=0.004)
    assert seen == sent

    empty = make_project(tmp_path / "empty", FILES)
    with contextlib.closing(glowtown.Game(empty)) as game:
        spawn(game, described())
        assert only_entity(game) == described()
        assert game.save()
    with contextlib.closing(glowtown.Game(empty)) as game:
        assert game.load()
        assert only_entity(game) == described()


def test_worlds_that_differ_in_any_one_field_or_in_their_weather_or_ponds_have_different_hashes(tmp_path):
    folder = make_project(tmp_path, FILES)
    whole = described()
    changes = [lambda game: None, lambda game: setattr(game, "fog", 0.5), lambda game: game.add_pond((0, 0, 0))]
    worlds = [(whole, change) for change in changes]
    for key, value in whole.items():
        if key in PARTS:  # a sound needs its file, so it is given another
            others = [value | {name: "thud"} if name == "file" else without(value, name) for name in value]
            worlds += [(whole | {key: other}, changes[0]) for other in others]
        worlds.append((without(whole, key), changes[0]))
    hashes = set()
    for values, change in worlds:
        with contextlib.closing(glowtown.Game(folder)) as game:
            spawn(game, values)
            change(game)
            hashes.add(internals(game).simulation.state_hash())
    assert len(hashes) == len(worlds)


def without(values, name):
    return {key: value for key, value in values.items() if key != name}
