"""Runs on each player's own machine, and draws what the game has shared."""

from typing import Any

from screen import hud, menus, settings

from glowtown.script import client, ui

was_upright: bool | None = None


def on_start() -> None:
    settings.apply()


def on_level(name: str) -> None:
    menus.reset()
    hud.reset()


def on_message(name: str, data: Any) -> None:
    if name == "news":
        hud.announce(data)


def on_ui() -> None:
    global was_upright
    if was_upright != (ui.height > ui.width):
        was_upright = ui.height > ui.width
        client.send("upright", was_upright)
    run = client.shared("run")
    if run and not menus.draw(run):
        hud.draw(run)
