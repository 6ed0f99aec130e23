"""What is on the screen in play: hearts, treasure, the time, the controls and the touch buttons."""

from typing import Any

import rules

from glowtown.script import client, ui
from screen import words

BACKING = "#3a2a55b0"
MARGIN = 12
LEFT = 50  # a web page keeps the top left corner for its own button
HINT_SECONDS = 12
NEWS_SECONDS = 2
HEART = "assets/pictures/heart.png"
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
    size = max(min(ui.width, ui.height) / 14, 34)  # of an icon, which grows with the screen
    draw_hearts(run["hearts"], size)
    for row, (kind, icon) in enumerate(ICONS.items()):
        top = MARGIN + size * 1.1 * row
        count = f"{run['found'][kind]} / {run['totals'][kind]}"
        ui.hud_image(icon, "top_right", x=MARGIN, y=top, height=size)
        ui.hud_text(count, "top_right", x=MARGIN + size * 1.2, y=top + size * 0.15, size=size * 0.68)
    ui.touch_button("jump", "Jump", "bottom_right", x=28, y=36, size=124)
    ui.touch_button("pause", "Pause", "top_right", x=MARGIN, y=MARGIN + size * 2.4, size=52)
    ui.hud_text(words.clock(run["seconds"]), "top_left", x=LEFT + 4, y=MARGIN + size * 1.1, size=size * 0.62)
    if client.time < news_until:
        ui.hud_text(news, "centre", y=ui.height / 4, size=size, colour="#ffe35c")
    if run["seconds"] < HINT_SECONDS or not run["found"]["coin"]:
        draw_controls(size)


def draw_hearts(hearts: int, size: float) -> None:
    global hearts_before
    if hearts < hearts_before:
        client.shake(0.3)
    hearts_before = hearts
    for heart in range(rules.HEARTS):
        colour = "white" if heart < hearts else "#3a2a5560"
        ui.hud_image(HEART, "top_left", x=LEFT + size * heart, y=MARGIN, height=size, colour=colour)


def draw_controls(size: float) -> None:
    lines = words.controls()
    if ui.height > ui.width:
        ui.hud_text("\n".join(lines), "top", y=size * 3, size=size / 2, backing=BACKING)
    elif client.input.device == "touch":
        ui.hud_text("\n".join(lines), "bottom_left", x=28, y=24, size=size / 2, backing=BACKING)
    else:
        ui.hud_text("      ".join(lines), "bottom", size=size / 2, width=ui.width - 60, backing=BACKING)
