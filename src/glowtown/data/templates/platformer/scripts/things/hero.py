"""One player's hero. It puts together the legs, the figure and the camera, and loses hearts."""

from dataclasses import dataclass
from typing import Any

import camera
import rules
import run
from figure import Figure
from legs import Legs

from glowtown import Vec3
from glowtown.script import Player, game, self


@dataclass
class State:
    foothold: float = 0.0
    """The height at which it last stood."""
    safe_seconds: float = 0.0
    focus: tuple[float, ...] = (0.0, 0.0, 0.0)
    front_share: float = 0.0
    """This and the focus are the camera's."""


state = State()
legs = Legs()
figure = Figure(self)


def owner() -> Player | None:
    return next((player for player in game.players if player.number == self.get("player")), None)


def on_start() -> None:
    go_to_checkpoint()
    state.front_share = 1 if run.now.phase == "title" else 0
    if player := owner():
        figure.dress(player)
        camera.look(player, self.position, state.front_share)


def on_tick(dt: float) -> None:
    if not (player := owner()):
        self.destroy()  # it came from a saved game, and its player isn't here
        return
    if self.parent:  # it is in the balloon
        figure.cheer(dt)
        legs.velocity = Vec3()
        state.foothold = self.position.y
    elif run.now.phase == "playing":
        play(player, dt)
    else:
        move(Vec3(), dt)
    state.safe_seconds = max(state.safe_seconds - dt, 0)
    figure.blink(state.safe_seconds)
    change = dt if run.now.phase in ("title", "won") else -dt
    state.front_share = min(max(state.front_share + change, 0), 1)
    state.focus = camera.eased(Vec3(*state.focus), self.position, Vec3(*legs.velocity), state.foothold, dt)
    camera.look(player, state.focus, state.front_share)


def play(player: Player, dt: float) -> None:
    if self.grounded and legs.since_ground > 0.2:
        figure.land()
    jumped_from = legs.jump(self, player, dt)
    if jumped_from == "ground":
        figure.jump()
    elif jumped_from == "air":
        figure.flip()
    move(player.input.move, dt)


def move(direction: Vec3, dt: float) -> None:
    if self.grounded:
        state.foothold = self.position.y
    elif self.position.y < state.foothold - rules.FALL_METRES and self.ground_below is None:
        lose_heart("fell", "assets/sounds/fall.ogg")
        go_to_checkpoint()
    legs.run(self, direction, dt)
    figure.move(Vec3(*legs.velocity), dt)
    figure.mark_landing()


def on_damage(amount: float) -> None:
    if lose_heart("was stung", "assets/sounds/hurt.ogg"):
        legs.velocity = Vec3(*legs.velocity) * -0.7
        legs.launch(self, 1.2)


def lose_heart(reason: str, sound: str) -> bool:
    """Returns whether one was lost."""
    if state.safe_seconds or run.now.phase != "playing":
        return False
    state.safe_seconds = rules.SAFE_SECONDS
    game.sound.play(sound)
    run.lose_heart(reason)
    return True


def go_to_checkpoint() -> None:
    """Each player has a place of their own there, since two heroes can't share one."""
    row, column = divmod(self.get("player", 1) - 1, 4)
    self.position = Vec3((0, -1.1, 1.1, -2.2)[column], 0.1, -1.1 * row) + run.now.checkpoint
    self.velocity = legs.velocity = Vec3()
    state.focus = self.position
    state.foothold = self.position.y


def on_save() -> dict[str, Any]:
    return {"state": vars(state), "legs": vars(legs)}


def on_load(data: dict[str, Any]) -> None:
    global state, legs
    state = State(**data["state"])
    legs = Legs(**data["legs"])
