"""Every kind of look in one scene, in Chromium and on the desktop."""

import shutil
from dataclasses import replace

import pytest
from gltf_samples import bending_bar_model, glb_of, growing_card_model
from mesh.test_glb import polished
from support import ROOT, glowtown_cli, make_project, share_differing, wait_until
from web.browser import SIZE

import glowtown
from glowtown.mesh.model import Model

LEVEL = {
    "sky": "art/dusk.png",
    "objects": [
        {"model": "box", "position": [0, -0.5, 0], "scale": [12, 1, 8], "texture": "art/blocks.png", "tiling": [2, 4]},
        {"model": "sphere", "position": [-3, 1, 0], "shader": "art/dissolve.glsl", "shader_values": {"amount": 0.5}},
        {"position": [0, 3.2, 0], "text": "Grüße", "billboard": True},
    ],
}
MAIN = """
game.camera.place({0, 2.5, 7}, {0, 1.3, 0})
game.ambient = "#a0a0b0"
local sheet = "art/sprites.png"
local fox = game.spawn("quad", {position = {-1.5, 1, 1}, scale = 2, texture = sheet, billboard = true})
fox.region, fox.crisp = {0, 0, 16, 16}, true
game.spawn("box", {position = {0.5, 0.6, 2}, texture = "art/blocks.png", region = {48, 0, 16, 16}, crisp = true})
game.spawn("box", {position = {0.8, 0.6, 0}, colour = "#ff000080", glow = 1})
local made = game.make_model({0, 0, 0, 1, 0, 0, 0, 1, 0}, {1, 2, 3}, {colours = {"red", "green", "blue"}})
game.spawn(made, {position = {2, 0, 2}})
local bar = game.spawn("bar.glb", {position = {2.5, 0, 0}, shader = "art/dissolve.glsl"})
game.spawn("sphere", {parent = bar, bone = "upper", position = {0, 1, 0}, scale = 0.6, colour = "yellow"})
game.spawn("box", {position = {-4, 0.5, 1}, shader = "art/wrong.glsl", name = "wrong", visible = false})
for _, kind in ipairs({"puff", "chip"}) do
  game.particles({4, 3, 0}, {kind = kind, texture = sheet, seconds = 20, speed = 0.2, gravity = 0})
end
game.spawn("card.glb", {position = {-4.5, 2, 0}, colour = "cyan", opacity = 0.5, morphs = {wide = 1}})
game.spawn("metal.glb", {position = {-2.5, 0, 3}, scale = {-1, 1, 1}})

function on_start()
  bar:play("moves.glb#bend", {loop = false, speed = 4})
  wait(bar:tween(0.5, {shader_values = {amount = 0.4}, scale = 1.2}))
  game.paused = true
end
"""
WRONG = "void surface(inout Surface s) {\n    float whole = 1;\n}"


def test_every_look_is_drawn_as_on_the_desktop_and_a_shaders_mistake_has_its_line(open_game, web_root, tmp_path):
    folder = make_project(tmp_path / "game", {"level.json": LEVEL, "scripts/main.lua": MAIN, "art/wrong.glsl": WRONG})
    shutil.copytree(ROOT / "examples" / "art", folder / "art", dirs_exist_ok=True)
    bar, mapped = bending_bar_model(), polished()
    models = {
        "bar": replace(bar, animations=()),
        "moves": Model((), (), bar.nodes[:2], animations=bar.animations),
        "card": growing_card_model(),
        "metal": replace(
            mapped, materials=(replace(mapped.materials[0], unlit=False, metallic=1, emissive=(0, 0, 0.1)),)
        ),
    }
    for name, model in models.items():
        (folder / f"{name}.glb").write_bytes(glb_of(model))
    done = glowtown_cli("publish", folder, "-o", web_root / "looks")
    assert done.returncode == 0, done.stderr
    game = open_game("looks/")
    said = []
    game.page.on("console", lambda message: said.append(message.text))
    game.until("game.paused")
    twin = glowtown.Game(folder)
    twin.step(20)

    for quality, most in (("low", 0.015), ("medium", 0.04)):  # a picture has finer shadows than software play
        game.python(f"setattr(game._runtime.client_script, 'quality', {quality!r})")
        size = SIZE["width"], SIZE["height"]
        expected = glowtown.screenshot(twin, tmp_path / "desktop.png", size=size, quality=quality)
        wait_until(lambda: share_differing(game.picture(), expected) < most, "the pictures match")  # noqa: B023

    game.python("setattr(game.find('wrong'), 'visible', True)")
    wait_until(lambda: game.frames(1) or any("art/wrong.glsl:2: " in each for each in said), "it names the line")
    twin.find("wrong").visible = True
    with pytest.warns(glowtown.GlowtownWarning, match="art/wrong.glsl:2: "):
        glowtown.screenshot(twin, tmp_path / "desktop.png", size=(16, 16), quality="low")
