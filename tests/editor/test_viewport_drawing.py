"""What the 3D view shows, and the app's frame."""

import contextlib
import io
from dataclasses import replace

import numpy as np
import pytest
from editor.view_driver import viewing
from PIL import Image
from support import ONE_HOUSE, VILLAGE, make_project, save_box, simulate, wait_until

from glowtown.core.jobs import drain
from glowtown.editor.app import App
from glowtown.editor.document import Document
from glowtown.editor.viewport.drawing.live_city import finish_draft, mesh_level
from glowtown.hosts.events import Button, Pointer
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.level import Level
from glowtown.world.weather import Weather

CLICK = Button("MouseLeft", True), Button("MouseLeft", False)
KIT_LEGEND = """
[buildings.house]
kit = "timber"
"""
GAME = """
function on_ui()
  if ui.button("A wide button") then error("ouch") end
end
"""


def count(picture, colour, within=40):
    return int((np.abs(picture - colour).max(axis=-1) < within).sum())


def test_objects_outlines_and_missing_models_show(tmp_path, device, jobs):
    with viewing(tmp_path, [{"model": "box", "position": [0, 1, 0], "scale": 2}]) as hand:
        hand.settings.tool, orange, pink = "select", (255, 158, 26), (255, 38, 166)
        hand.use_gpu(device, jobs)
        plain = hand.picture()
        hand.view.select(hand.ids)
        hand.settle()
        assert count(plain, orange) == count(plain, pink) == 0
        assert 300 < count(hand.picture(), orange) < 1500
        hand.document.set(hand.ids, "model", "assets/lost.obj")
        hand.settle()
        assert count(hand.picture(), pink, 60) > 20


def test_selecting_keeps_the_picture_of_the_scene_and_moving_the_camera_renews_it(tmp_path, device, jobs, monkeypatch):
    with viewing(tmp_path, [{"model": "box", "position": [0, 1, 0]}]) as hand:
        hand.use_gpu(device, jobs)
        day = hand.picture().mean()
        # Night falls unannounced, so it shows only if the scene is drawn again.
        night = replace(hand.context.scene.snapshot(), weather=Weather(0.0, 0.0))
        monkeypatch.setattr(hand.context.scene, "snapshot", lambda: night)
        hand.view.select(hand.ids)
        hand.settle()
        assert hand.picture().mean() == pytest.approx(day, rel=0.03)
        hand.context.camera.look((6, 8, 12.1), (0, 0, 0))
        hand.settle()
        assert hand.picture().mean() < 0.7 * day


@pytest.mark.parametrize(("quality", "side"), [("low", 320), ("high", 10)])
def test_a_repaint_never_blanks_the_view_and_ends_as_a_fresh_start_would(tmp_path, device, jobs, quality, side):
    """The larger map is built by a job."""
    rows = [row.ljust(side, ".") for row in ONE_HOUSE.split() + [""] * (side - 10)]
    with viewing(tmp_path, drawing="\n".join(rows)) as hand:
        hand.context.camera.look((15, 40, 50), (15, 0, 15))
        hand.use_gpu(device, jobs, quality)
        before, frames = hand.picture(), []
        hand.document.paint_rectangle((0, 0), (2, 2), "shop")
        hand.document.paint_rectangle((9, 0), (9, 7), "water" if quality == "high" else "road")
        wait_until(lambda: [not hand.step(), frames.append(hand.picture())][0], "the city follows")
        changed = [(np.abs(frame - before).max(axis=-1) > 25).mean() for frame in frames]
        assert 0.01 < changed[-1] <= max(changed) < 0.3
        hand.use_gpu(device, jobs, quality)
        assert (np.abs(hand.picture() - frames[-1]).max(axis=-1) > 12).mean() < 0.001


@pytest.mark.parametrize("drained", [False, True])
def test_remeshing_after_any_dab_gives_the_quads_that_meshing_afresh_would(drained):
    def quads(meshed):
        return sorted(quad.tobytes() for chunk in meshed.chunks for quad in chunk.meshes.quads)

    cells, dice, meshed = np.tile(simulate(VILLAGE).city.level.paint, (1, 2)), np.random.default_rng(3), None
    for value in (6, 8, 0, 1, 7, 2, 3, 9):
        cells, (y, x) = cells.copy(), dice.integers(0, cells.shape)
        cells[y : y + 5, x : x + 5] = value
        meshed = drain(mesh_level(level := Level(cells, DEFAULT_LEGEND), meshed, drained))
        meshed = drain(finish_draft(meshed, drained)) if meshed.is_draft else meshed
        assert quads(meshed) == quads(drain(mesh_level(level, None, drained)))


def test_a_building_keeps_its_wall_kit_through_a_repaint(tmp_path, device, jobs):
    files = {"level.json": {"legend": "legend.toml"}, "legend.toml": KIT_LEGEND}
    with viewing(tmp_path, drawing=ONE_HOUSE, files=files) as hand:
        hand.context.camera.look((19, 2, 27), (19, 1.5, 21))
        hand.use_gpu(device, jobs)
        wait_until(lambda: not hand.step() and hand.painter._renderer.meshes.kit_built, "the kit shows")
        before, frames = hand.picture(), []
        hand.document.paint_rectangle((0, 0), (0, 0), "park")
        wait_until(lambda: [not hand.step(), frames.append(hand.picture())][0], "the city follows")
        assert max((np.abs(frame - before).max(axis=-1) > 25).mean() for frame in frames) < 0.002


def test_repainting_frees_what_the_last_city_had(tmp_path, device, jobs):
    with viewing(tmp_path, drawing=ONE_HOUSE) as hand:
        hand.use_gpu(device, jobs)
        resources = []
        for paint in ("shop", "office", "shop", "office", "shop"):
            hand.document.paint_rectangle((0, 0), (2, 2), paint)
            hand.settle()
            resources.append(len(device._owned))
        assert resources[2] == resources[4]


def test_thumbnails_fill_their_picture_whatever_the_size_and_a_bad_file_has_none(tmp_path, device, jobs):
    save_box(tmp_path / "assets", "vast", (1, 0, 0), (0, 0, 0), (900, 900, 900))
    files = {"prefabs/pea.json": {"model": "sphere", "colour": "#00ff00", "scale": 0.01}, "assets/bad.obj": "f 1"}
    with viewing(tmp_path, files=files) as hand:
        paths = "assets/vast.obj", "prefabs/pea.json", "assets/bad.obj"
        assert [*map(hand.view.thumbnails.get, paths)] == [None] * 3
        hand.use_gpu(device, jobs)
        assert hand.view.thumbnails.get(paths[2]) is None
        for channel, path in enumerate(paths[:2]):
            pixels = np.asarray(Image.open(io.BytesIO(hand.view.thumbnails.get(path)))).astype(int)
            assert 0.2 < (pixels[..., channel] > pixels[..., 2] + 50).mean() < 0.9


def test_an_object_has_the_colour_that_it_will_have_in_the_game(tmp_path, device, jobs):
    with viewing(tmp_path, files={"prefabs/ball.json": {"model": "sphere", "colour": "#ff8000"}}) as hand:
        hand.view.thumbnails.get("prefabs/ball.json")
        hand.use_gpu(device, jobs)
        pixels = np.asarray(Image.open(io.BytesIO(hand.view.thumbnails.get("prefabs/ball.json")))).astype(int)
        red, green = pixels[pixels[..., 0] > 150][:, :2].mean(axis=0)
        assert green / red == pytest.approx(0.5, abs=0.08)


def test_the_app_rests_reports_a_games_error_and_outlives_one_of_its_own(tmp_path, device, jobs, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_CACHE_DIR", str(tmp_path / "cache"))
    folder = make_project(tmp_path / "project", {"scripts/main.lua": GAME})
    target, seconds, heard = device.create_target(800, 500, 1), iter(np.arange(0, 1000, 0.05).tolist()), []
    with contextlib.closing(Document(folder)) as document, contextlib.closing(App(document, device, jobs)) as app:
        app.viewport.notify = lambda message, level: heard.append((level, message))

        def frame(*events):
            return app.frame(next(seconds), events, (800, 500), target)

        wait_until(lambda: not (frame() or app.busy), "there is nothing more to draw")
        box = app.viewport.placing.place("box")
        app.viewport.play()
        wait_until(lambda: frame() and app.viewport.run.runtime.steps > 5, "the game runs")
        left, top, right, bottom = app.panels.view_rect
        for event in (Pointer((left + right) / 800 - 1, 1 - (top + bottom) / 500, 0, 0), *CLICK):
            frame(event)
        wait_until(lambda: frame() and any(level == "error" and "ouch" in text for level, text in heard), "it fails")
        frame(Button("F5", True), Button("F5", False))
        assert not app.viewport.playing

        monkeypatch.setattr(app.viewport, "update", lambda seconds: 1 / 0)
        frame()
        assert "went wrong" in heard[-1][1]
        assert box in document
        assert app.title.startswith("*Test")
