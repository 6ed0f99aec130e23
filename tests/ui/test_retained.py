"""The HUD keeps the triangles of what hasn't changed."""

import random

import numpy as np
from PIL import Image
from ui.screen import Screen

from glowtown.ui.dear_imgui import hud


def random_call(chance):
    place = {"x": chance.randrange(60), "y": chance.randrange(60), "colour": chance.choice(["red", "#00ff0080"])}
    anchor = chance.choice(["top_left", "centre", "bottom"])
    size = chance.randrange(10, 90)
    return chance.choice([
        lambda ui: ui.hud_text(f"Größe {size}", anchor, size=size, backing="blue", **place),
        lambda ui: ui.hud_bar(size / 100, anchor, text="Health", **place),
        lambda ui: ui.hud_image("dot.png", anchor, width=size, **place),
        lambda ui: ui.hud_circle(size, anchor, **place),
        lambda ui: ui.hud_text(""),
        lambda ui: (ui.panel("left", x=size), ui.label("Its shadow lies among the HUD"), ui.end_panel()),
    ])  # fmt: skip


def test_what_is_kept_looks_just_as_it_would_if_drawn_afresh(device, tmp_path, monkeypatch):
    Image.new("RGB", (2, 2), "yellow").save(tmp_path / "dot.png")

    def pictures():
        chance = random.Random(1)
        calls = [random_call(chance) for _ in range(12)]
        screen = Screen(device, tmp_path, lambda ui: [call(ui) for call in calls])
        for _ in range(25):
            calls[chance.randrange(12)] = random_call(chance)
            screen.size = chance.choice([screen.size] * 5 + [(240, 160), (200, 200)])
            screen.run(frames=chance.randint(1, 4))
            yield screen.picture()

    kept = list(pictures())
    monkeypatch.setattr(hud.Retained, "show", lambda self, widget, draw: draw(widget, self.canvas()))
    assert all(map(np.array_equal, kept, pictures()))


def test_only_what_has_changed_is_drawn_again(device, tmp_path, monkeypatch):
    drawn = []
    draw = hud.Hud.hud_text
    monkeypatch.setattr(hud.Hud, "hud_text", lambda *given: drawn.append(given[1].label) or draw(*given))
    labels = ["Ammo", "12", "Health"]
    screen = Screen(device, tmp_path, lambda ui: [ui.hud_text(label) for label in labels])
    screen.run()
    drawn.clear()
    labels[1] = "21"
    screen.run(frames=10)
    assert drawn == ["21", "21"]
