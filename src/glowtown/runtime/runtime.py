"""A game in play: its files, its scripts, its players, and the level that it is in."""

import contextlib
import functools
import json
import os
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from glowtown.archive.mount import Mount
from glowtown.assets.manager import Asset
from glowtown.core import checks
from glowtown.core.errors import GlowtownError
from glowtown.core.memory import release_memory
from glowtown.core.stopwatch import Stopwatch
from glowtown.core.terminal import print_escaped
from glowtown.fonts.library import Fonts
from glowtown.project.clearings import clearings_of
from glowtown.project.identity import folders_of
from glowtown.project.models import GameModels
from glowtown.project.prefabs import Prefabs
from glowtown.project.sources import OpenedLevel, Request, Source, open_source
from glowtown.project.spawning import apply_settings
from glowtown.runtime.backends import Backends
from glowtown.runtime.client_script import ClientScript
from glowtown.runtime.origins import Origins
from glowtown.runtime.players import PlayerList
from glowtown.runtime.protocols import Driver, Handles, InputSource
from glowtown.runtime.sound import SoundSystem
from glowtown.runtime.spawner import Spawner
from glowtown.runtime.start_traits import ids_in, traits_of_new
from glowtown.runtime.storage import Storage
from glowtown.runtime.storage_backends import built_in_storage
from glowtown.runtime.timers import Timers
from glowtown.runtime.ui_frames import UiFrames
from glowtown.scripting.manager import Scripts
from glowtown.scripting.script import Script, ScriptFailure
from glowtown.sim.horde.hordes import HordeRegistry
from glowtown.sim.simulation import Simulation
from glowtown.world.actions import Actions
from glowtown.world.events import AnimationEnd
from glowtown.world.world import TICK_SECONDS

T = TypeVar("T")

_ALL_BUILT_IN = Backends()


@dataclass(eq=False)
class PlaytestNotes:
    """What a game tells a play test. There is a limit to each, so they never pile up."""

    outcome: Literal["won", "lost"] | None = None
    reason: str = ""
    place: tuple[float, float] = (0.0, 0.0)
    """The player's x and z when the run was lost, since a script may then move them."""
    marks: list[tuple[str, float, float]] = field(default_factory=list)
    """A kind, x and z. A play test takes them as they come."""
    measures: dict[str, float] = field(default_factory=dict)
    """The latest of each."""


class PreparedLevel(NamedTuple):
    """One that is built, and ready to come into play."""

    name: str
    opened: OpenedLevel
    simulation: Simulation


class Runtime:
    """Its first level is built at once. Give it any `driver` and `input_source` before `begin`."""

    handles: Handles
    """From `begin` on."""

    def __init__(self, source: Source, backends: Backends = _ALL_BUILT_IN, trust: bool = False) -> None:
        self.source = source
        self.files = source.files
        self.settings = source.game
        self.warn = source.warn
        self.backends = backends.for_game(source.game)
        self.driver: Driver = LocalDriver(self)
        self.input_source: InputSource = _HostInput()

        self.models = GameModels(source)
        self.prefabs = Prefabs(self.files, source.read_optional, self.warn)
        self.storage = Storage(built_in_storage(functools.cache(functools.partial(folders_of, source))))
        self.sound = SoundSystem(self.backends.sound, self.files, self.warn)
        self.players = PlayerList()
        self.input = self.players.seats[0].input
        """That of the player at this machine."""
        self.fonts = Fonts(source.game.ui, self.files, self.warn)
        self.ui = UiFrames(self.backends.ui, self.files, self.warn, self.fonts)
        self.ui.actions = lambda: self.players.seats[self.players.viewing or 0].input.bindings
        self.shown_ui = self.ui
        """The one that hosts draw. In a replay it is a copy, which can't steer the scripts."""
        self.timers = Timers()
        self.origins = Origins()
        self.notes = PlaytestNotes()
        self.stopwatch = Stopwatch()

        self.was_chosen = True
        """Whether the user named the game's files, and not a stranger's recording."""
        self.output: Callable[[str], None] = print_escaped
        """Where scripts print."""
        self._trust = trust
        self._globals: dict[str, object] = {}
        self.scripts = self.make_scripts(self._globals)
        self.game_scripts: list[Script] = []
        self.client_script = ClientScript()
        self._new_failures: list[ScriptFailure] = []
        self._change: Callable[[], None] | None = None
        self._in_hooks = False

        self.last_joint_id = 0
        self.levels = 0
        """How many have come into play."""
        self.steps = 0
        """Ticks, counting those that passed in a pause."""
        self.paused = self.has_quit = False
        self.show_hints = True
        self._horde_registry = HordeRegistry(self.backends.make_ai)
        self._adopt(self._build(source.first_level_name, source.read_level(source.level)))

    # What hosts call

    def begin(self, handles: Handles) -> None:
        self.handles = handles
        self._globals.update(handles.game_globals())
        self.driver.begin()

    def tick(self, actions: Sequence[Actions]) -> None:
        self.stopwatch.turn_to("Scripts")
        self.driver.tick(self.input_source.actions(actions))

    def tick_unseen(self, actions: Sequence[Actions]) -> None:
        """With no screen: `on_ui` still runs, so that its mistakes show, and a script's error ends the run."""
        self.raise_failures()
        self.tick(actions)
        if self.input_source.wants_frame and self.driver.has_interface:
            self.shown_ui.run(None, self.driver.run_ui)
        self.sound.update()
        self.raise_failures()

    def take_failures(self) -> list[ScriptFailure]:
        """Those that haven't been reported yet."""
        failures = self._new_failures
        self._new_failures = []
        return failures

    def raise_failures(self) -> None:
        if failures := self.take_failures():
            raise GlowtownError("\n".join(map(str, failures)))

    def close(self) -> None:
        self.driver.disconnect()
        for scripts in self.all_scripts:
            scripts.close()
        self.input_source.close()
        self.spawner.close()
        self.sound.close()
        self.source.stack.close()

    # What drivers call

    def start(self) -> None:
        """Places the first level's entities, and starts every script."""
        with self._starting():
            unstarted = self.place_objects()
            paths = self.source.game_script_path(), self.source.extra_script
            self.game_scripts += [self.scripts.attach(path, None) for path in paths if path]
            for script in [*self.game_scripts, *unstarted]:
                script.call("on_start")
        if not self.players.online:
            self.tell_all("on_player_joined", self.handles.player(0), False)
            self.open_client_script()

    def play_tick(self, actions: Sequence[Actions]) -> None:
        """`actions` has an entry for each seat."""
        self.steps += 1
        self.models.ticks += 1
        self.players.begin_tick(self.simulation, actions)
        for name, text in self.client_script.take_messages():
            self.tell_all("on_message", name, json.loads(text), self.handles.player(0))
        with self._hooks():
            if self.paused:
                self.simulation.stand_still(actions)
                self.simulation.hold_time()
                return
            self.stopwatch.turn_to("Simulation")
            events = self.simulation.tick([seat.input.actions for seat in self.players.seats], self.stopwatch)
            self.stopwatch.turn_to("Simulation")
            events += self._animate()
            self.stopwatch.turn_to("Scripts")
            self.handles.dispatch(events)
            self.timers.tick += 1
            self.timers.run_due()
            self.scripts.advance(self.timers.tick)
            self.scripts.tick(TICK_SECONDS)
            self.simulation.cameras.move_entities()

    def _animate(self) -> list[AnimationEnd]:
        """Tweens move things where a script's `on_tick` would, so that bodies treat the two alike."""
        world = self.simulation.world
        bodies = self.simulation.bodies
        for entity in world.tweens.advance():
            if (body := bodies.get(entity)) and body.settings.kind in ("dynamic", "character"):
                bodies.set_motion(body, (0.0, 0.0, 0.0), bodies.motion(body).spin)  # or it would gather a long fall
        self.spawner.animations.follow_bones(world.tick)
        is_heard = self.scripts.any_has("on_animation_end")
        return [AnimationEnd(*each) for each in self.spawner.animations.ended(world.tick)] if is_heard else []

    def open_client_script(self) -> None:
        self.client_script.open(self.source, lambda: self.make_scripts(self.handles.client_globals()), self.levels)

    def tick_client_script(self) -> None:
        if self.client_script.is_open:
            seat = self.players.seats[self.simulation.world.viewer]
            self.client_script.tick(seat, self.level_name, self.levels, self.paused)

    def run_ui_hooks(self, viewer: int | None = None) -> None:
        """On a server, `game.player` and all else that is personal mean the `viewer` meanwhile."""
        own = self.input if viewer is None else self.players.seats[viewer].input
        own.begin_ui()
        with self._hooks():
            self.players.viewing = viewer
            try:
                for scripts in self.all_scripts:
                    scripts.call_all("on_ui", around=self.ui.script)
            finally:
                self.players.viewing = own.newest_button = None

    # Scripts

    @property
    def all_scripts(self) -> list[Scripts]:
        """The game's, and any client script."""
        return [self.scripts, self.client_script.scripts] if self.client_script.scripts else [self.scripts]

    def make_scripts(
        self, script_globals: Mapping[str, object], files: Mount | None = None, seed_offset: int = 0
    ) -> Scripts:
        return Scripts(
            files or self.files,
            script_globals,
            seed=self.source.level.seed + seed_offset,
            trust_python=self._trusts,
            on_failure=lambda failure: self._new_failures.append(failure),
            warn=self.warn,
            output=lambda text: self.output(text),
        )

    def tell_all(self, hook: str, *arguments: object) -> None:
        with self._hooks():
            self.scripts.call_all(hook, *arguments)

    def add_game_script(self, script: Script) -> None:
        self.game_scripts.append(script)
        if script.has("on_start"):
            with self._starting():
                script.call("on_start")
        for row in self.players.present():
            script.call("on_player_joined", self.handles.player(row), False)

    @property
    def is_in_lua(self) -> bool:
        """Whether the game's script that is now running is one in Lua."""
        return bool((script := self.scripts.current) and script.path.lower().endswith(".lua"))

    def made_in_use(self) -> dict[str, str]:
        """The text of each made model that an entity or a horde has, by name."""
        if self.models.made.is_empty:
            return {}
        worn = [orders.model for orders in self.simulation.horde.orders.values()]
        return self.models.made.texts_of([*self.entities.visuals.models(), *worn])

    def load_model(self, name: str, priority: float = 0) -> Asset:
        self.allow_outside(checks.text(name, "A model's name"))
        return self.models.named(name, priority)

    def file_name(self, given: T | os.PathLike[str]) -> T | str:
        """A whole path from the user's Python, such as one from `__file__`, is made relative to the game."""
        name = os.fspath(given) if isinstance(given, os.PathLike) else given
        if isinstance(name, str) and Path(name).is_absolute() and not self.is_in_lua:
            return self.source.relative_name(name) or name
        return name

    def allow_outside(self, name: str) -> None:
        """Lua can name only the game's own files."""
        if not self.is_in_lua:
            self.models.allow_outside(name)

    def state_of(self, asset: Asset) -> str:
        """A script sees the same on every machine. A program, between its steps, sees how far the load really is."""
        if not any(scripts.current for scripts in self.all_scripts):
            self.models.manager.update()
        elif self.models.scripted_progress(asset) < 1:
            return "pending"
        return asset.state

    def _trusts(self, path: str) -> bool:
        """A plain file on this machine is the user's own. For a member of a zip, the local file is the zip."""
        local = self.files.local_path(path)
        return self._trust or (self.was_chosen and local is not None and local.suffix.lower() == ".py")

    @contextlib.contextmanager
    def _hooks(self) -> Iterator[None]:
        outermost = not self._in_hooks
        self._in_hooks = True
        try:
            yield
        finally:
            self._in_hooks = not outermost
        if outermost:
            self._make_change()

    def _make_change(self) -> None:
        """A change that this one asks for waits, so that levels that load each other can't hang the game."""
        change = self._change
        self._change = None
        if change:
            self._in_hooks = True
            try:
                change()
            finally:
                self._in_hooks = False

    @contextlib.contextmanager
    def _starting(self) -> Iterator[None]:
        """What is made meanwhile is made in every run, so its handles can outlast another run's save."""
        before = ids_in(self.simulation)
        with self._hooks():
            yield
            self.origins.note_start(self.level_name, traits_of_new(self.simulation, before))

    # Levels

    def prepare_level(self, name: str, seed: int | None = None, empty: bool = False) -> PreparedLevel:
        """Building it before the change lets a mistake show at the call that asked for it."""
        name, opened = self.source.open_level(name, seed)
        for placed in () if empty else opened.settings.objects:
            self.prefabs.resolved(placed)
        return self._build(name, opened)

    def change_level(self, prepared: PreparedLevel, fill: Callable[[], None] | None = None) -> None:
        """It takes over once no script is running. `fill` takes the place of its own entities and hooks."""

        def change() -> None:
            self.spawner.close()
            self.prefabs.known.clear()
            self.sound.stop_effects()
            world = prepared.simulation.world
            world.tick = self.simulation.world.tick
            world.entities.next_id = max(world.entities.next_id, self.entities.next_id)
            self.simulation.city.hand_over(
                prepared.simulation.city if fill and prepared.name == self.level_name else None
            )
            self.entities.retire()
            self._adopt(prepared)
            (fill or self._start_level)()
            self.simulation.forget_last_tick()
            # Both collectors count objects, not the arrays behind them, and would let many old levels pile up.
            for scripts in self.all_scripts:
                scripts.collect_garbage()
            release_memory()

        self._change = change
        if not self._in_hooks and self.scripts.current is None:
            self._make_change()

    def place_objects(self, scripted: bool = True) -> list[Script]:
        """Returns their scripts, for the caller to start. A picture or an export needs none."""
        objects = [*map(self.prefabs.resolved, self.opened.settings.objects)]
        return self.spawner.spawn(objects, scripted=scripted)[1]

    def _build(self, name: str, opened: OpenedLevel) -> PreparedLevel:
        simulation = Simulation(opened.level, self.backends.make_physics, self._horde_registry)
        apply_settings(simulation.world, opened.settings)
        if opened.level.paint.size:
            objects = map(self.prefabs.resolved, opened.settings.objects)
            simulation.city.clearings = clearings_of(objects, self.models.named)
        if opened.advice and not len(simulation.city.buildings):
            self.warn(opened.advice())
        return PreparedLevel(name, replace(opened, advice=None), simulation)  # the advice holds the whole picture

    def _adopt(self, prepared: PreparedLevel) -> None:
        self.level_name, self.opened, self.simulation = prepared
        self.entities = self.simulation.world.entities
        self.levels += 1
        self.spawner = Spawner(
            self.simulation, self.models, self.scripts, self.sound, lambda id: self.handles.entity(id)
        )
        self.players.enter(self.simulation)
        self.models.kits = self.models.load_kits(self.opened.level.legend, *self.opened.legend_folder)

    def _start_level(self) -> None:
        unstarted = self.place_objects()
        for script in self.game_scripts:
            script.call("on_level", self.level_name)
        for script in unstarted:
            script.call("on_start")


class LocalDriver:
    """Plays the game on this machine. The other drivers are built on it."""

    is_replay = False
    is_remote = False

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @property
    def status(self) -> str | None:
        return None

    @property
    def has_interface(self) -> bool:
        return any(scripts.any_has("on_ui") for scripts in self._runtime.all_scripts)

    def begin(self) -> None:
        self._runtime.start()

    def tick(self, actions: Sequence[Actions]) -> None:
        self._runtime.play_tick(actions)
        self._runtime.tick_client_script()

    def run_ui(self) -> None:
        self._runtime.run_ui_hooks()

    def reload_scripts(self) -> list[str]:
        return [path for scripts in self._runtime.all_scripts for path in scripts.reload_changed()]

    def disconnect(self) -> None:
        """There is no server to leave."""


class _HostInput:
    wants_frame = True

    def actions(self, from_host: Sequence[Actions]) -> Sequence[Actions]:
        return from_host

    def close(self) -> None:
        """It holds nothing."""


def load(request: Request, backends: Backends = _ALL_BUILT_IN, trust: bool = False) -> Runtime:
    """The source stays open, for whatever is loaded from it later, until the game is closed or dropped."""
    with open_source(request) as source:
        runtime = Runtime(source, backends, trust)
        source.stack = source.stack.pop_all()
    weakref.finalize(runtime, source.stack.close)
    return runtime


def load_from(source: Source) -> Runtime:
    """For tools: the first level, with its entities and none of its scripts."""
    runtime = Runtime(source, Backends(sound=False, ui=False))
    runtime.place_objects(scripted=False)
    return runtime
