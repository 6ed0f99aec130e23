"""The title screen, the pause menu, and the two endings."""

from dataclasses import dataclass, field
from typing import Any

from glowtown.script import client, ui
from screen import settings, words

WIDTH = 300
QUIET = "#7a6c94"
ENDING_DELAYS = {"won": 3.0, "lost": 1.2}  # in seconds, so that a last jump doesn't press a button


@dataclass
class Menus:
    is_paused: bool = False
    ended_at: float | None = None
    records: list[str] = field(default_factory=list)
    """Those that this run has broken."""
    best: dict[str, float] = field(default_factory=lambda: client.stored("best", {}))


now = Menus()


def reset() -> None:
    global now
    now = Menus()


def draw(run: dict[str, Any]) -> bool:
    """Returns whether a menu has the screen."""
    if run["phase"] in ENDING_DELAYS:
        draw_ending(run)
        return True
    if run["phase"] == "title":
        draw_title()
        return True
    now.ended_at = None
    if client.input.pressed("pause"):
        set_paused(not now.is_paused)
    elif client.input.pressed("away"):
        set_paused(True)
    if now.is_paused:
        draw_pause()
    return now.is_paused


def set_paused(is_paused: bool) -> None:
    now.is_paused = is_paused
    client.send("pause", is_paused)


def draw_title() -> None:
    is_upright = ui.height > ui.width
    width = min(ui.width - 24, ui.height * 0.82)
    ui.hud_image("assets/pictures/logo.png", "top", y=ui.height * (0.08 if is_upright else 0.02), width=width)
    ui.panel("centre", y=ui.height * (0.3 if is_upright else 0.2), width=WIDTH)
    if client.shared("can_continue") and ui.button("Continue"):
        client.send("continue")
    if ui.button("Play"):
        client.send("play")
    ui.same_line()
    if ui.button("Quit"):
        client.quit()
    ui.label(best_result() if now.best else "Can you catch the balloon?", colour=QUIET)
    ui.end_panel()


def draw_pause() -> None:
    ui.panel("centre", width=WIDTH + 40)
    ui.heading("The run goes on" if client.online else "Paused")
    if ui.button("Resume"):
        set_paused(False)
    if len(client.players) == 1:
        draw_restart_buttons("Start again")
    elif ui.button("Leave"):
        client.quit()
    settings.draw()
    ui.label("\n".join(words.controls()), colour=QUIET)
    ui.end_panel()


def draw_ending(run: dict[str, Any]) -> None:
    has_won = run["phase"] == "won"
    if now.ended_at is None:
        now.ended_at = client.time
        if has_won:
            keep_best(run)
    if client.time < now.ended_at + ENDING_DELAYS[run["phase"]]:
        return
    found, totals = run["found"], run["totals"]
    ui.panel("centre", y=ui.height * 0.28 if ui.height > ui.width else 0, width=WIDTH)
    ui.heading("Up and away!" if has_won else "Out of hearts")
    ui.label(f"{found['coin']} of {totals['coin']} coins\n{found['carrot']} of {totals['carrot']} carrots")
    if has_won:
        ui.label(f"Time: {words.clock(run['seconds'])}")
        ui.label(f"A new best for {' and '.join(now.records)}!" if now.records else best_result(), colour=QUIET)
    draw_restart_buttons("Play again" if has_won else "Try again")
    ui.end_panel()


def draw_restart_buttons(label: str) -> None:
    if ui.button(label):
        client.send("again")
    ui.same_line()
    if ui.button("Title"):
        client.send("title")


def keep_best(run: dict[str, Any]) -> None:
    """The quickest time and the most coins are kept apart, since no one run will have both."""
    if run["seconds"] < now.best.get("seconds", float("inf")):
        now.best["seconds"] = run["seconds"]
        now.records.append("time")
    if run["found"]["coin"] > now.best.get("coins", -1):
        now.best["coins"] = run["found"]["coin"]
        now.records.append("coins")
    client.store("best", now.best)


def best_result() -> str:
    return f"Your best: {words.clock(now.best['seconds'])}, and {now.best['coins']} coins"
