"""One go at the course. Friends in co-op share its hearts, coins and flags."""

from dataclasses import dataclass, field
from typing import Literal

import rules

from glowtown.script import game

SLOT = "run"


@dataclass
class Run:
    phase: Literal["title", "playing", "won", "lost"] = "title"
    hearts: int = rules.HEARTS
    seconds: float = 0.0
    clock: float = 0.0
    """What the moving things go by. Unlike `seconds`, it runs behind the menus too."""
    checkpoint: tuple[float, ...] = (0.0, 0.0, 0.0)
    found: dict[str, int] = field(default_factory=dict)
    """How many have been picked up, of each kind of treasure."""
    totals: dict[str, int] = field(default_factory=dict)


now = Run()


def reset() -> None:
    global now
    totals = {kind: len(game.tagged(kind)) for kind in ("coin", "carrot")}
    now = Run(found=dict.fromkeys(totals, 0), totals=totals)
    if start := game.find("start"):
        now.checkpoint = start.position


def begin() -> None:
    now.phase = "playing"
    game.sound.music("assets/music/theme.ogg")


def advance(dt: float) -> None:
    now.clock += dt
    if now.phase == "playing":
        now.seconds += dt
    game.playtest.measure("hearts", now.hearts)


def lose_heart(reason: str) -> None:
    now.hearts -= 1
    if now.hearts == 0:
        game.playtest.lose(reason)
        _end("lost", "assets/sounds/lose.ogg")


def win() -> None:
    game.playtest.win()
    _end("won", "assets/sounds/win.ogg")


def _end(phase: Literal["won", "lost"], jingle: str) -> None:
    now.phase = phase
    game.delete_save(SLOT)
    game.sound.music(None, fade=0.3)
    game.sound.play(jingle)
