"""The game's rules. Save this file while the game runs, and it reloads."""

from glowtown.script import game


def on_start() -> None:
    game.player.speed = 5.5


def on_tick(dt: float) -> None:
    """Runs 30 times a second. `dt` is the time since the last one, in seconds."""
