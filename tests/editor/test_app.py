"""The app's sharing of input between the panels and the view, with no window."""

import contextlib
import itertools
import json

import pytest
from editor.view_driver import viewing
from PIL import Image
from support import make_project

from glowtown.core.jobs import ThreadPool
from glowtown.editor.app import App
from glowtown.editor.document import Document
from glowtown.hosts.events import Button, Pointer, Typed

SIZE = 1000, 700


@pytest.fixture
def jobs():
    with contextlib.closing(ThreadPool()) as pool:
        yield pool


def test_shortcuts_and_closing_end_the_typing_and_keep_what_was_typed(device, jobs, tmp_path, monkeypatch):
    monkeypatch.setattr("glowtown.editor.panels.cache_folder", lambda: tmp_path)
    document = Document(make_project(tmp_path / "game", {"level.json": {"map": "", "objects": [{"name": "a"}]}}))
    app, clock, (thing,) = App(document, device, jobs, "low"), itertools.count(), document.ids()
    monkeypatch.setattr(app.painter, "show", lambda *_: None)

    def run(*events, frames=12):
        for frame in range(frames):
            app.frame(next(clock) / 30, () if frame else events, SIZE)

    def chord(*names):
        return [*(Button(name, True) for name in names), *(Button(name, False) for name in reversed(names))]

    def click(name):
        x, y = app.panels.widget_places()[name]
        run(Pointer(2 * x / SIZE[0] - 1, 1 - 2 * y / SIZE[1], 0, 0), *chord("MouseLeft"))
        assert app.panels.is_typing

    app.panels.widget_places()
    app.viewport.select([thing])
    run()
    click("Object/Position")
    run(Typed("7"), *chord("ControlLeft", "KeyS"))
    assert json.loads((document.folder / "level.json").read_text())["objects"][0]["position"] == [0, 7, 0]
    click("Object/Name")
    run(*chord("ControlLeft", "KeyA"))
    run(Typed("hut"), *chord("ControlLeft", "KeyP"))
    assert (document.label(thing), "Commands/Type a command" in app.panels.widget_places()) == ("hut", True)
    run(*chord("Escape"))
    click("Object/Position")
    run(Typed("8"), *chord("F5"))
    assert app.viewport.run.game.find("hut").position[1] == 8
    run(*chord("F5"))
    document.save()
    click("Object/Position")
    run(Typed("9"))
    app.panels.ask_to_close()
    run()
    assert (app.panels.should_close, document.get(thing).position[1]) == (False, 9)
    assert "Unsaved changes/Save" in app.panels.widget_places()
    app.close()
    document.close(discard=True)


@pytest.mark.parametrize("shape", ["box", "sphere", "cylinder", "capsule", "quad"])
def test_a_texture_covers_the_shape_that_it_fell_on_in_one_step(device, jobs, tmp_path, shape):
    picture = Image.new("RGB", (16, 16), "#ff0000")
    picture.paste("#0000ff", (0, 8, 16, 16))
    picture.save(image := tmp_path / "my flag.png")
    with viewing(tmp_path / "game", [{"model": shape, "colour": "green", "scale": 3}]) as hand:
        hand.context.camera.look((0, 0, 10), (0, 0, 0))
        hand.use_gpu(device, jobs)
        hand.move(hand.pixel(0, 0.5, 1))
        hand.view.drop([image])
        hand.move((1, 1))
        hand.view.placing.use_as_texture(image)
        hand.settle()
        hand.view.select([])
        hand.settle()
        pixels = hand.picture()
        upper, lower = (pixels[int(y), int(x)] for x, y in (hand.pixel(0, 0.5, 1.5), hand.pixel(0, -0.5, 1.5)))
        assert (upper[0] > 2 * upper[2], lower[2] > 2 * lower[0]) == (True, True)
        assert (hand.document.ids(), list(iter(hand.document.undo, None))) == (hand.ids, ["Texture"])
