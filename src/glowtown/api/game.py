"""A running game."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from glowtown.api.atmosphere import AtmosphereCalls
from glowtown.api.camera import Camera
from glowtown.api.city import City
from glowtown.api.horde_calls import HordeCalls
from glowtown.api.input import Input, PartyInput
from glowtown.api.party_calls import PartyCalls
from glowtown.api.physics import GamePhysics
from glowtown.api.player import Player
from glowtown.api.playtest import Playtest
from glowtown.api.ponds import PondCalls
from glowtown.api.routes import RouteCalls
from glowtown.api.scene import SceneCalls
from glowtown.api.sound import Sound
from glowtown.api.ui import Ui
from glowtown.archive.custom import Archive
from glowtown.core import checks
from glowtown.core.api import Data, python_only
from glowtown.physics.interface import Physics
from glowtown.project.loading import checked_request, load_with_warnings
from glowtown.runtime import saves
from glowtown.runtime.backends import Backends
from glowtown.runtime.runtime import Runtime
from glowtown.runtime.timers import Timer
from glowtown.scripting import HOOKS
from glowtown.world.actions import IDLE
from glowtown.world.world import TICK_SECONDS

if TYPE_CHECKING:
    from glowtown.ai.interface import Ai
    from glowtown.net.interface import Transport
    from glowtown.sound.backend import SoundBackend
    from glowtown.ui.backend import UiBackend

F = TypeVar("F", bound=Callable[..., Any])


class Game(SceneCalls, AtmosphereCalls, HordeCalls, PartyCalls, PondCalls, RouteCalls):
    """A game in play. It needs no display or GPU."""

    def __init__(
        self,
        source: str | os.PathLike[str] | None = None,
        seed: int | None = None,
        *,
        level: str | None = None,
        legend: str | os.PathLike[str] | None = None,
        pixel_size: int | None = None,
        mods: Iterable[str | os.PathLike[str]] = (),
        trust: bool = False,
        physics: Physics | bool = True,
        sound: "SoundBackend | bool" = True,
        ui: "UiBackend | bool" = True,
        ai: "Ai | bool" = True,
        archive: Archive | None = None,
        net: "Transport | bool" = True,
        join: str | None = None,
        name: str = "",
        code: str = "",
    ) -> None:
        """From a map, a project folder, a zip or a URL; or from nothing, for a world with no city.

        `seed`, `legend` and `pixel_size` override the project's own, and `level` is the one to start in.
        `mods` are folders or zips whose files replace the game's. `trust` lets Python scripts from a zip or a URL run.
        Each module is True, False or your own.
        With `join`, a server's address, it is a copy of the game there, which `step` and `run` keep up to date.
        The player is then called `name`, and gives the server's `code`.
        A problem with a file raises `GlowtownError`; anything that was worked around is a `GlowtownWarning`.
        """
        if join is not None and level is not None:
            raise ValueError("A server chooses the level, so level can't go with join.")
        request = checked_request(source, seed, legend, pixel_size, mods)
        request = replace(request, archive=archive, level=None if level is None else checks.text(level, "level"))
        runtime = load_with_warnings(request, Backends(physics, sound, ui, ai, net), trust)
        if join is not None:
            runtime.join(checks.text(join, "join"), checks.text(name, "name"), checks.text(code, "code"))
        self._begin(runtime)

    def _begin(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._camera, self._physics = Camera(runtime), GamePhysics(runtime)
        self._playtest = Playtest(runtime)
        self._input = Input(runtime.input) if runtime.link else PartyInput(runtime.party)

        def begin() -> None:
            runtime.begin({"game": self, "ui": runtime.ui})

        if runtime.tape:
            runtime.tape.begin(begin)
        else:
            begin()

    @property
    def city(self) -> City:
        """In a level with no map, it has no cells."""
        return City(self._runtime.simulation.city)

    @property
    def player(self) -> Player:
        """The built-in player. On a server it is the first of `players`, and in `on_ui` the one who is looking."""
        runtime = self._runtime
        return Player(runtime, runtime.simulation.world.viewer if runtime.link else runtime.party.lead)

    @property
    def camera(self) -> Camera:
        """Where the picture is taken from."""
        return self._camera

    @property
    def input(self) -> Input:
        """Named actions, and their buttons."""
        return self._input

    @property
    def physics(self) -> GamePhysics:
        """What all bodies share."""
        return self._physics

    @property
    def sound(self) -> Sound:
        """Effects and music."""
        return self._runtime.sound

    @property
    def ui(self) -> Ui:
        """The same as a script's `ui`."""
        return self._runtime.ui

    @property
    def playtest(self) -> Playtest:
        """Wins, losses, marks and measures, for `glowtown playtest`."""
        return self._playtest

    @property
    def ticks(self) -> int:
        """How many have been played. There are 30 to a second."""
        return self._runtime.simulation.world.tick

    @property
    def time(self) -> float:
        """The same, in seconds."""
        return self.ticks * TICK_SECONDS

    @property
    def seed(self) -> int:
        """The level's."""
        return self._runtime.simulation.city.level.seed

    @property
    def level(self) -> str:
        """The name of the level in play."""
        return self._runtime.level_name

    @property
    def paused(self) -> bool:
        """While it is true, only `on_ui` runs."""
        return self._runtime.paused

    @paused.setter
    def paused(self, value: bool) -> None:
        self._runtime.paused = bool(value)

    @property
    def show_hints(self) -> bool:
        """Whether the built-in player's controls are listed on the screen."""
        return self._runtime.show_hints

    @show_hints.setter
    def show_hints(self, value: bool) -> None:
        self._runtime.show_hints = bool(value)

    def after(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """Call a function once, later."""
        return self._add_timer(seconds, callback, repeat=False)

    def every(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """Call a function again and again, at most once a tick."""
        return self._add_timer(seconds, callback, repeat=True)

    def load_level(self, name: str) -> None:
        """Go to levels/NAME.json or a map, levels/NAME.png, once this hook ends. The game script carries on."""
        self._runtime.change_level(self._runtime.prepare_level(checks.text(name, "name")))

    def save(self, slot: str = "quick") -> bool:
        """Keep the level as it stands, with what each script's `on_save` returns.

        Returns false, and leaves the slot as it was, if an `on_save` fails or a script that has one has stopped.
        """
        return saves.save_game(self._runtime, slot)

    def load(self, slot: str = "quick") -> bool:
        """Go back to a saved game, once this hook ends. Returns whether there was one."""
        return saves.load_game(self._runtime, slot)

    def saves(self) -> list[str]:
        """The slots that are in use."""
        return self._runtime.storage.names("save")

    def delete_save(self, slot: str = "quick") -> None:
        """It needn't exist."""
        self._runtime.storage.delete("save", slot)

    def store(self, key: str, value: Data = None) -> None:
        """Keep a value from one run to the next, such as a best score or a setting. Storing nothing deletes it."""
        self._runtime.storage.store(key, value)

    def stored(self, key: str, default: Data = None) -> Data:
        """What `store` last kept."""
        return self._runtime.storage.stored(key, default)

    def quit(self) -> None:
        """End the game. From `on_ui` on a server, only the player who is looking leaves."""
        party = self._runtime.party
        (self._runtime if party.viewing is None else party.seats[party.viewing]).has_quit = True

    @python_only
    def step(self, ticks: int = 1) -> None:
        """Advance with no input, as fast as it will go. A script's error is raised as a `GlowtownError`."""
        self._runtime.raise_failures()
        for _ in range(checks.whole(ticks, "ticks", least=0)):
            if not self._runtime.has_quit:
                self._runtime.tick_unseen([IDLE])
        self._runtime.models.manager.update()

    @python_only
    def hook(self, function: F) -> F:
        """A decorator for a function named as a script's hook is, such as `on_tick`. `on_start` runs at once."""
        name = checks.choice(function.__name__, "hook", HOOKS)
        self._runtime.add_game_script(self._runtime.scripts.attach_functions({name: function}))
        return function

    @python_only
    def close(self) -> None:
        """Free its files, scripts and sound device now, instead of when Python gets round to it."""
        self._runtime.close()

    def _add_timer(self, seconds: float, callback: Callable[[], object], repeat: bool) -> Timer:
        if not callable(callback):
            raise TypeError(f"callback must be a function, not {callback!r}.")
        scripts = self._runtime.scripts
        owner, seconds = scripts.current, checks.amount(seconds, "seconds")
        return self._runtime.timers.add(
            seconds, scripts.guard(callback), repeat, lambda: not (owner and owner.detached)
        )


def start_game(runtime: Runtime) -> Game:
    """For the command line, which loads in its own way."""
    game = Game.__new__(Game)
    game._begin(runtime)
    return game


def internals(game: Game) -> Runtime:
    if not isinstance(game, Game):
        raise TypeError(f"The first argument must be a glowtown.Game, not {game!r}.")
    return game._runtime
