"""A game in play: its files, its modules, its scripts, and the level that it is in."""

import contextlib
import functools
import json
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from glowtown.api.entity import Entity
from glowtown.api.hooks import tell_scripts
from glowtown.api.player import Player
from glowtown.api.playtest import Notes
from glowtown.api.sound import Sound, close_sound, stop_effects, update_sound
from glowtown.api.ui import Ui, run_unseen, script_ui, set_actions
from glowtown.assets.manager import Asset
from glowtown.core import checks
from glowtown.core.memory import release_memory
from glowtown.core.stopwatch import Stopwatch
from glowtown.project.identity import folders_of
from glowtown.project.models import GameModels
from glowtown.project.sources import OpenedLevel, Request, Source, open_source
from glowtown.runtime.backends import Backends
from glowtown.runtime.client_script import Screen
from glowtown.runtime.origins import Origins
from glowtown.runtime.players import Party
from glowtown.runtime.prepared_level import PreparedLevel, prepare
from glowtown.runtime.script_runner import ScriptRunner
from glowtown.runtime.spawner import Cast
from glowtown.runtime.start_traits import ids_in, traits_of_new
from glowtown.runtime.storage import Storage
from glowtown.runtime.storage_backends import built_in_storage
from glowtown.runtime.timers import Timers
from glowtown.scripting import Script, Scripts
from glowtown.sim.horde.hordes import HordeRegistry
from glowtown.world.actions import Actions
from glowtown.world.world import TICK_SECONDS

if TYPE_CHECKING:
    from glowtown.drivers.bots.controller import BotController
    from glowtown.drivers.coop.link import Link, TokenKeeper
    from glowtown.drivers.replay.tape import Tape

_ALL_BUILT_IN = Backends()


class Runtime(ScriptRunner):
    """Its first level is built at once. Call `begin` to place that level's entities."""

    def __init__(self, source: Source, backends: Backends = _ALL_BUILT_IN, trust: bool = False) -> None:
        super().__init__(source, trust)
        self.backends = backends.for_game(source.game)
        self._horde_registry = HordeRegistry(self.backends.make_ai)
        self.models, self.timers, self.cast = GameModels(source), Timers(), Cast(self)
        self.origins = Origins()
        self.last_joint_id = 0
        self.party, self.screen = Party(), Screen(self)
        self.input = self.party.seats[0].input
        """That of the player at this machine."""
        self.link: Link | None = None
        """Once it has joined a server, which then runs the game's scripts instead."""
        self.tape: Tape | None = None
        """While it is being recorded or replayed."""
        self.pilot: BotController | None = None
        """While a bot plays."""
        self.notes, self.stopwatch = Notes(), Stopwatch()
        self.levels = 0
        """How many have come into play."""
        self.sound = Sound(self.backends.sound, self.files, self.warn)
        self.ui = Ui(self.backends.ui, self.files, self.warn)
        set_actions(self.ui, lambda: self.party.seats[self.party.viewing or 0].input.bindings)
        self.steps = 0
        """Ticks, counting those that passed in a pause."""
        self.paused = self.has_quit = self.runs_scripts = False
        self.show_hints = True
        self._adopt(self._simulate(source.first_level_name, source.read_level(source.level)))

    def begin(self, script_globals: Mapping[str, object] | None = None) -> None:
        """Without globals no script runs, which is enough for a picture or an export."""
        if self.link:
            return
        self.runs_scripts, self.scripts = script_globals is not None, self.make_scripts(script_globals or {})
        with self._starting():
            unstarted = self._place_objects()
            paths = (self.game_script_path(), self.source.extra_script) if self.runs_scripts else ()
            self.game_scripts += [self.scripts.attach(path, None) for path in paths if path]
            for script in [*self.game_scripts, *unstarted]:
                script.call("on_start")
        if self.runs_scripts and not self.party.online:
            self.tell_all("on_player_joined", Player(self, 0), False)
            self.screen.open()

    def join(self, address: str, name: str = "", code: str = "", keeper: "TokenKeeper | None" = None) -> None:
        """Before `begin`. It dials in the first tick."""
        self.backends.make_transport()  # if the module is left out, say so before importing it
        from glowtown.drivers.coop.link import Link
        from glowtown.net.connection import Ticket

        if keeper is None:
            from glowtown.drivers.coop.seat_token import SeatToken

            keeper = SeatToken(address, name)
        self.link = Link(self, Ticket(address, name, code), keeper)

    def add_game_script(self, script: Script) -> None:
        self.game_scripts.append(script)
        if script.has("on_start"):
            with self._starting():
                script.call("on_start")
        for row in self.party.present():
            script.call("on_player_joined", Player(self, row), False)

    def tick(self, actions: Sequence[Actions]) -> None:
        """`actions` has an entry for each seat; or, once it has joined a server, for the local player."""
        self.stopwatch.turn_to("Scripts")
        if self.pilot:
            actions = [self.pilot.act()]
        if self.tape:
            self.tape.tick(actions)
        else:
            self.tick_untaped(actions)

    def tick_untaped(self, actions: Sequence[Actions]) -> None:
        self.models.ticks += 1
        if self.link:
            self.input.begin_tick(actions[0])
            self.stopwatch.turn_to("Net")
            self.link.tick(self.input.actions)
            self.stopwatch.turn_to("Scripts")
        else:
            self._play(actions)
        self.screen.tick()

    def _play(self, actions: Sequence[Actions]) -> None:
        self.steps += 1
        for seat, own in zip(self.party.seats, actions, strict=False):
            seat.input.begin_tick(own)
        for name, text in self.screen.take_messages():
            self.tell_all("on_message", name, json.loads(text), Player(self, 0))
        with self._hooks():
            if self.paused:
                self.simulation.forget_last_tick()
                return
            self.stopwatch.turn_to("Simulation")
            events = self.simulation.tick([seat.input.actions for seat in self.party.seats], self.stopwatch)
            self.stopwatch.turn_to("Scripts")
            tell_scripts(self, events)
            self.timers.tick += 1
            self.timers.run_due()
            self.scripts.advance(self.timers.tick)
            self.scripts.call_all("on_tick", TICK_SECONDS)

    def tick_unseen(self, actions: Sequence[Actions]) -> None:
        """With no screen: `on_ui` still runs, so that its mistakes show, and a script's error ends the run."""
        self.raise_failures()
        self.tick(actions)
        if (not self.pilot or self.pilot.wants_frame) and self.has_interface:
            run_unseen(self.ui, self.run_ui_hooks)
        update_sound(self.sound, (0, 0, 0), (1, 0, 0))
        self.raise_failures()

    @property
    def all_scripts(self) -> list[Scripts]:
        """The game's, and any client script."""
        return [self.scripts, self.screen.scripts] if self.screen.scripts else [self.scripts]

    @property
    def has_interface(self) -> bool:
        from_server = bool(self.link and not self.link.interface.is_empty)
        return from_server or any(scripts.any_has("on_ui") for scripts in self.all_scripts)

    @property
    def is_replay(self) -> bool:
        return bool(self.tape and self.tape.is_playback)

    def reload_scripts(self) -> None:
        """Those that have been saved. A replay keeps to the ones that it began with."""
        for scripts in () if self.is_replay else self.all_scripts:
            for path in scripts.reload_changed():
                if self.tape:
                    self.tape.note_reload(path)

    def run_ui_hooks(self) -> None:
        if self.tape:
            self.tape.frame()
        else:
            self.run_ui_hooks_untaped()

    def run_ui_hooks_untaped(self) -> None:
        self.input.begin_ui()
        if self.link:
            self.link.run_interface()
        with self._hooks():
            for scripts in self.all_scripts:
                scripts.call_all("on_ui", around=lambda: script_ui(self.ui))
        self.input.newest_button = None

    def run_ui_hooks_for(self, row: int) -> None:
        """On a server. Meanwhile `game.player`, and all else that is personal, means that player."""
        own = self.party.seats[row].input
        own.begin_ui()
        with self._hooks():
            self.party.viewing = row
            try:
                self.scripts.call_all("on_ui", around=lambda: script_ui(self.ui))
            finally:
                self.party.viewing = own.newest_button = None

    def prepare_level(self, name: str, seed: int | None = None, empty: bool = False) -> PreparedLevel:
        """Building it before the change lets a mistake show at the call that asked for it."""
        name, opened = self.source.open_level(name, seed)
        for placed in () if empty else opened.settings.objects:
            self.cast.resolved(placed)
        return self._simulate(name, opened)

    def change_level(self, prepared: PreparedLevel, fill: Callable[[], None] | None = None) -> None:
        """It takes over once no script is running. `fill` takes the place of its own entities and hooks."""

        def change() -> None:
            self.cast.dismiss()
            self.simulation.bodies.close()
            stop_effects(self.sound)
            world = prepared.simulation.world
            world.tick = self.simulation.world.tick
            world.entities.next_id = max(world.entities.next_id, self.entities.next_id)
            old, new = self.simulation.city, prepared.simulation.city
            old.successor = new if fill and prepared.name == self.level_name and old.is_laid_out_as(new) else False
            self._adopt(prepared)
            (fill or self._start_level)()
            self.simulation.forget_last_tick()
            # Both collectors count objects, not the arrays behind them, and would let many old levels pile up.
            for scripts in self.all_scripts:
                scripts.collect_garbage()
            release_memory()

        self._after_hooks(change)

    def entity_at(self, row: int) -> Entity:
        return Entity(self, self.entities.ids.item(row))

    def load_model(self, name: str, priority: float = 0) -> Asset:
        """Lua can name only the game's own files."""
        script, name = self.scripts.current, checks.text(name, "A model's name")
        return self.models.named(name, not (script and script.path.lower().endswith(".lua")), priority)

    def state_of(self, asset: Asset) -> str:
        """A script sees the same on every machine. A program, between its steps, sees how far the load really is."""
        if not any(scripts.current for scripts in self.all_scripts):
            self.models.manager.update()
        elif self.models.scripted_progress(asset) < 1:
            return "pending"
        return asset.state

    def close(self) -> None:
        if self.link:
            self.link.close()
        for scripts in self.all_scripts:
            scripts.close()
        if self.pilot:
            self.pilot.scripts.close()
        self.simulation.bodies.close()
        close_sound(self.sound)
        self.source.stack.close()

    @contextlib.contextmanager
    def _starting(self) -> Iterator[None]:
        """What is made meanwhile is made in every run, so its handles can outlast another run's save."""
        before = ids_in(self.simulation)
        with self._hooks():
            yield
            if self.runs_scripts:
                self.origins.note_start(self.level_name, traits_of_new(self, before))

    def _simulate(self, name: str, opened: OpenedLevel) -> PreparedLevel:
        return prepare(name, opened, self.backends.make_physics, self._horde_registry, self.warn)

    def _adopt(self, prepared: PreparedLevel) -> None:
        self.level_name, self.opened, self.simulation = prepared
        self.entities, self.levels = self.simulation.world.entities, self.levels + 1
        self.party.enter(self.simulation)
        self.models.kits = self.models.load_kits(self.opened)

    def _place_objects(self) -> list[Script]:
        return self.cast.spawn([*map(self.cast.resolved, self.opened.settings.objects)])[1]

    def _start_level(self) -> None:
        unstarted = self._place_objects()
        for script in self.game_scripts:
            script.call("on_level", self.level_name)
        for script in unstarted:
            script.call("on_start")

    @functools.cached_property
    def storage(self) -> Storage:
        """What it reads goes into any recording, and neither a replay nor a bot touches the real one."""
        folders = functools.cache(functools.partial(folders_of, self.source))
        backend = self.pilot.storage if self.pilot else built_in_storage(folders)
        return Storage(self.tape.storage(backend) if self.tape else backend)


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
    runtime.begin()
    return runtime
