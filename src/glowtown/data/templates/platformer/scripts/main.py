"""Cloudhopper. This file starts and stops a run; things/ has the scripts of the course, and client.py draws the screen.

The course is in level.json: change it with `glowtown edit`. The numbers are in rules.py. In things/, each line that
begins `name = self.get(...)` is a setting in the editor.
"""

from typing import Any

import camera
import for_bots
import rules
import run

from glowtown.script import Player, game

skips_title = False


def on_start() -> None:
    game.show_hints = False
    game.input.bind("jump", ["Space", "PadSouth", "PadEast"])
    game.input.bind("forward", ["W", "ArrowUp", "PadUp"])
    game.input.bind("back", ["S", "ArrowDown", "PadDown"])
    game.input.bind("left", ["A", "ArrowLeft", "PadLeft"])
    game.input.bind("right", ["D", "ArrowRight", "PadRight"])
    game.input.bind("pause", ["Escape", "P", "PadStart"])
    game.input.bind("away", "FocusLost")
    set_up()


def on_level(name: str) -> None:
    set_up()
    for player in game.players:
        add_hero(player)
    if skips_title:
        run.begin()


def set_up() -> None:
    game.paused = False
    game.sound.music("assets/music/theme.ogg", volume=0.6)
    run.reset()
    game.share("can_continue", not game.online and run.SLOT in game.saves())
    for_bots.describe_platforms()


def on_tick(dt: float) -> None:
    game.physics.gravity = 0, -rules.GRAVITY, 0  # in each tick, so that a change to rules.py shows at once
    run.advance(dt)
    game.share("run", vars(run.now))


def add_hero(player: Player) -> None:
    name = f"hero {player.number}"
    if not game.find(name):
        game.spawn("hero", name=name, data={"player": player.number})


def on_player_joined(player: Player, is_back: bool) -> None:
    add_hero(player)


def on_player_left(player: Player) -> None:
    if hero := game.find(f"hero {player.number}"):
        hero.destroy()


def on_message(name: str, data: Any, player: Player) -> None:
    """Messages come from the menus. Nobody may pause or restart a run that friends are playing."""
    global skips_title
    is_playing = run.now.phase == "playing"
    if name == "upright":
        camera.is_upright[player.number] = data is True
    elif name == "play" and run.now.phase == "title":
        run.begin()
    elif name == "continue" and run.now.phase == "title" and not game.online:
        game.load(run.SLOT)
    elif name == "pause" and is_playing and not game.online:
        game.paused = data is True
        if game.paused:
            game.save(run.SLOT)
    elif name in ("again", "title") and not (is_playing and len(game.players) > 1):
        skips_title = name == "again"
        game.load_level(game.level)


def on_save() -> dict[str, Any]:
    return vars(run.now)


def on_load(data: dict[str, Any]) -> None:
    run.now = run.Run(**data)
    game.paused = False
    if run.now.phase == "playing":
        run.begin()
    for player in game.players:
        add_hero(player)
