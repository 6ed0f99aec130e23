"""What is on the screen in play: hearts, treasure, the time, the controls and the touch buttons."""

from typing import Any

import rules

from glowtown.script import client, ui
from screen import words

BACKING = "#3a2a55b0"
HINT_SECONDS = 12
NEWS_SECONDS = 2
ICONS = {"coin": "assets/pictures/coin.png", "carrot": "assets/pictures/carrot.png"}

news = ""
news_until = 0.0
hearts_before = 0


def reset() -> None:
    global news_until, hearts_before
    news_until = 0
    hearts_before = 0


def announce(text: str) -> None:
    global news, news_until
    news = text
    news_until = client.time + NEWS_SECONDS


def draw(run: dict[str, Any]) -> None:
    draw_hearts(run["hearts"])
    for row, (kind, icon) in enumerate(ICONS.items()):
        ui.hud_image(icon, "top_right", x=14, y=12 + 38 * row, height=36)
        ui.hud_text(f"{run['found'][kind]} / {run['totals'][kind]}", "top_right", x=56, y=17 + 38 * row)
    ui.touch_button("jump", "Jump", "bottom_right", x=28, y=36, size=124)
    ui.touch_button("pause", "Pause", "top_right", x=12, y=96, size=52)
    ui.hud_text(words.clock(run["seconds"]), "top_left", x=54, y=52, size=22)
    if client.time < news_until:
        ui.hud_text(news, "centre", y=ui.height / 4, size=36, colour="#ffe35c")
    if run["seconds"] < HINT_SECONDS or not run["found"]["coin"]:
        draw_controls()


def draw_hearts(hearts: int) -> None:
    global hearts_before
    if hearts < hearts_before:
        client.shake(0.3)
    hearts_before = hearts
    for heart in range(rules.HEARTS):
        colour = "white" if heart < hearts else "#3a2a5560"
        # A web page keeps the top left corner for its own button.
        ui.hud_image("assets/pictures/heart.png", "top_left", x=50 + 35 * heart, y=12, height=36, colour=colour)


def draw_controls() -> None:
    if ui.height > ui.width:
        ui.hud_text("\n".join(words.controls()), "bottom", y=190, size=18, backing=BACKING)
    elif client.input.device == "touch":
        ui.hud_text("\n".join(words.controls()), "bottom_left", x=28, y=24, size=18, backing=BACKING)
    else:
        ui.hud_text("      ".join(words.controls()), "bottom", size=18, width=ui.width - 60, backing=BACKING)
