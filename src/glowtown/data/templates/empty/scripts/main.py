"""The game's rules. Save this file while the game runs, and it reloads.

The floor, the crates and the hero are in level.json: change them with `glowtown edit`.
"""

from glowtown import Vec3
from glowtown.script import game

SPEED = 6


def on_start() -> None:
    game.input.bind("jump", ["Space", "PadSouth", "TouchTap"])
    if game.find("hero"):
        game.player.enabled = False  # a level with a map has a player of its own


def on_tick(dt: float) -> None:
    hero = game.find("hero")
    if not hero:
        return
    hero.walk(game.input.move * SPEED)
    if game.input.pressed("jump"):
        hero.jump(6)
    if hero.position.y < -20:
        hero.position = Vec3(0, 5, 0)
    game.camera.place(hero.position + Vec3(0, 7, 13), hero.position)
