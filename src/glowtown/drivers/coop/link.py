"""A game that has joined a server. Its world is a copy, in which nothing runs but the local player's walk."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

from glowtown.api.sound import Sound
from glowtown.core import checks
from glowtown.core.buttons import BUTTONS
from glowtown.core.errors import GlowtownError
from glowtown.core.limits import MOST_PLAYERS
from glowtown.core.poses import Pose
from glowtown.drivers.coop.model_sync import ModelReceiver
from glowtown.drivers.coop.prediction import Prediction
from glowtown.drivers.coop.sound_sync import SoundMirror
from glowtown.drivers.coop.ui_sync import UiPlayer
from glowtown.net import wire
from glowtown.net.city_sync import plan_hash
from glowtown.net.connection import JoinRequest, ServerConnection
from glowtown.net.crowd_sync import read_clips
from glowtown.net.mirror import WorldMirror
from glowtown.net.notes import merge, read_pose
from glowtown.project.content import content_hash
from glowtown.runtime import messages
from glowtown.runtime.input import DEFAULT_BINDINGS, PointerLock
from glowtown.runtime.players import Seat
from glowtown.runtime.runtime import LocalDriver, Runtime
from glowtown.world.actions import Actions
from glowtown.world.camera import Angles, read_angles
from glowtown.world.entities import MOST_ENTITIES

_REMIND_TICKS = 10
_MOST_NAMES = 10_000


class TokenKeeper(Protocol):
    """Keeps the secret that gives a player their seat back, for when the program or the page starts again."""

    token: str

    def remember(self, token: str) -> None: ...


class Link(LocalDriver):
    is_remote = True

    def __init__(
        self, runtime: Runtime, request: JoinRequest, keeper: TokenKeeper, clock: Callable[[], float] = time.monotonic
    ) -> None:
        super().__init__(runtime)
        self._keeper = keeper
        self._sound = Sound(runtime.sound)
        request = replace(request, token=keeper.token)
        content = content_hash(runtime.source, runtime.opened.level)
        self.connection = ServerConnection(runtime.backends.make_transport(), request, content, clock)
        self.agents = 0
        """How many are alive on the server, in sight or not."""
        self.interface = UiPlayer(runtime.ui)
        self._sounds = SoundMirror(runtime.sound)
        self._models = ModelReceiver(runtime.models.made)
        self._prediction = Prediction()
        self._mirror: WorldMirror | None = None
        self._play: str | None = None
        """Which of the server's plays of a level this is a copy of."""
        self._actions: dict[str, Any] = {}
        self._hordes: list[Any] = []
        self._camera_offset: Angles | None = None
        self._attached: dict[int, Pose] = {}
        """By id: what this player's camera carries. It is replaced, never changed, since the last tick's is kept."""
        self._visit = self._ticks = self._seat = 0
        self._button: str | None = None
        self._token: str | None = None
        runtime.players.online = True

    @property
    def status(self) -> str | None:
        """What to tell the player, unless all is well."""
        if self.connection.farewell or (self.connection.seat is not None and self._visit == self.connection.visits):
            return self.connection.farewell
        return "Connection lost. Reconnecting..." if self._visit else "Joining..."

    @property
    def has_interface(self) -> bool:
        return bool(self.interface.calls) or super().has_interface

    def begin(self) -> None:
        """The server runs the game's scripts, and the client script starts with its first frame."""

    def tick(self, actions: Sequence[Actions]) -> None:
        runtime = self._runtime
        runtime.models.ticks += 1
        runtime.input.begin_tick(actions[0], runtime.simulation.cameras.rig(self._seat))
        runtime.stopwatch.turn_to("Net")
        self._exchange(runtime.input.actions)
        runtime.stopwatch.turn_to("Scripts")
        runtime.tick_client_script()

    def _exchange(self, actions: Actions) -> None:
        runtime = self._runtime
        self._ticks += 1
        runtime.simulation.forget_last_tick()
        with self._distrusting():
            frames = self.connection.poll()
            for frame in frames:
                self._read(frame)
            if frames and self._mirror:
                told = self._mirror.players()
                if not self._seat < len(told) == len(runtime.players.seats):
                    raise ValueError("its players don't match its seats")
                self._prediction.correct(runtime.simulation.city, told, self._seat, frames[-1].acted_on, runtime.paused)
        if not self.status:
            self._send(replace(actions, held=actions.held & self._actions.keys()))
        runtime.has_quit |= bool(self.connection.farewell)
        if not self._mirror:
            return
        runtime.steps += 1
        if players := self._prediction.shown(self._seat):
            runtime.simulation.show_players(players, self._seat)
        cameras = runtime.simulation.cameras
        cameras.offsets[None] = self._camera_offset
        cameras.take_input(self._seat, actions)
        self._mirror.crowd.advance(runtime.simulation.world.tick)
        if runtime.paused or not frames:
            runtime.simulation.hold_time()
        if not runtime.client_script.is_open:
            runtime.open_client_script()

    def disconnect(self) -> None:
        self.connection.close()
        self._keeper.remember("")

    def run_ui(self) -> None:
        self._button = self._runtime.input.newest_button or self._button
        with self._distrusting():
            self.interface.run()
        super().run_ui()

    @contextlib.contextmanager
    def _distrusting(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
            self.disconnect()
            cause = wire.plain_text(str(error), 200)
            raise GlowtownError(
                f"{self.connection.address}: the server sent something that makes no sense ({cause}). "
                "Check that it is a Glowtown server, of this version."
            ) from error
        except GlowtownError:
            self.connection.close()
            raise

    def _send(self, actions: Actions) -> None:
        """While the server is silent, it hears only how many frames have been read."""
        if self._prediction.is_too_far_ahead:
            if self._ticks % _REMIND_TICKS == 0:
                self.connection.send(wire.Input(self.connection.frames_read))
            return
        self._prediction.act(self._runtime.simulation.city, self._seat, actions, self._runtime.paused)
        said = self._runtime.client_script.take_messages()
        extras = {"messages": said, "ui": self.interface.take_answers(), "button": self._button}
        self._button = None
        extras = {key: value for key, value in extras.items() if value}
        self.connection.send(wire.Input(self.connection.frames_read, self._prediction.number, actions, extras))

    def _read(self, frame: wire.Frame) -> None:
        players = self._runtime.players
        notes = frame.notes
        if is_first := self._visit != self.connection.visits:
            self._visit = self.connection.visits
            self._seat = self.connection.seat or 0
            self._mirror = None
            self._prediction = Prediction()
            self.interface = UiPlayer(self._runtime.ui)
            self._models = ModelReceiver(self._runtime.models.made)
            # A server that doesn't know this player is running a new game.
            if self._token not in (None, self.connection.token):
                self._runtime.client_script.close()
            self._token = self.connection.token
            self._keeper.remember(self._token)
            self._attached = {}
            players.values.clear()
            for seat in players.seats:
                seat.values.clear()
        self._read_game(notes.get("game", {}))
        if "level" in notes:
            self._enter(*notes["level"])
        if self._mirror is None:
            raise ValueError("it names no level")
        self._models.read(notes.get("models", {}))
        self._mirror.read(frame)
        if "level" in notes or "hordes" in notes.get("game", {}):
            self._mirror.crowd.models = {
                checks.whole(key, "horde", 0, 2**31 - 1): (self._model(name), read_clips(*clips))
                for key, name, clips in self._hordes[:_MOST_NAMES]
            }
        if "attached" in notes:
            self._read_attached(notes["attached"])
        self._sounds.read(notes.get("sounds", {}), is_first)
        self._read_settings(notes.get("bindings", {}), notes.get("volumes", {}))
        for group, values in (("values", players.values), ("own", players.seats[self._seat].values)):
            changes = notes.get(group, {}).items()
            checked = {key: None if text is None else messages.received(key, text)[1] for key, text in changes}
            merge(values, checked, messages.MOST_VALUES)
        players.seats[self._seat].inbox += [messages.received(*each) for each in notes.get("messages", ())]

    def _read_game(self, changes: dict[str, Any]) -> None:
        runtime = self._runtime
        seats = runtime.players.seats
        runtime.paused = bool(changes.get("paused", runtime.paused))
        runtime.show_hints = bool(changes.get("hints", runtime.show_hints))
        self.agents = checks.whole(changes.get("agents", self.agents), "agents", 0, 2**31)
        self._hordes = wire.typed(changes.get("hordes", self._hordes), list)
        if told := changes.get("seats", ())[:MOST_PLAYERS]:
            seats[:] = [seats[row] if row < len(seats) else Seat("") for row in range(len(told))]
            for seat, (name, present) in zip(seats, told, strict=True):
                seat.name = wire.plain_text(name, 2 * wire.LONGEST_NAME)
                seat.present = bool(present)
        if "turn" in changes:
            self._camera_offset = read_angles(*changes["turn"])
        if "lock" in changes:
            wanted, requests = changes["lock"]
            if wanted is not None or requests:  # or the server has asked for nothing, and a client script may have
                runtime.input.pointer_lock = PointerLock(wanted and bool(wanted), wire.typed(requests, int))
        if "music" in changes:
            name, volume, fade = changes["music"]
            self._sound.music(None if name is None else wire.plain_text(name, 1000), volume=volume, fade=fade)
        if "ui" in changes:
            self.interface.read(changes["ui"])

    def _read_attached(self, changes: dict[str, Any]) -> None:
        poses = {str(key): pose for key, pose in self._attached.items()}
        merge(poses, {key: pose and read_pose(pose) for key, pose in changes.items()}, MOST_ENTITIES)
        self._attached = {int(key): pose for key, pose in poses.items() if pose}

    def _read_settings(self, bindings: dict[str, Any], volumes: dict[str, Any]) -> None:
        """What a client script has set stands, until the server changes that same thing."""
        for action, buttons in bindings.items():
            known = tuple(button for button in buttons or () if button in BUTTONS)
            if known != self._actions.get(action, DEFAULT_BINDINGS.get(action)):
                self._runtime.input.bindings[action] = known
            self._actions[action] = known
        for group, volume in volumes.items():
            if volume is not None:
                self._sound.set_volume(group, volume)
        if max(len(self._actions), len(self._runtime.sound.volumes)) > _MOST_NAMES:
            raise ValueError("it names too many actions or groups")

    def _enter(self, play: Any, name: Any, is_first: Any, seed: Any, plan: Any) -> None:
        """After a lost connection the city is kept, and only its damage is put right."""
        runtime = self._runtime
        name = wire.plain_text(name, 200)
        seed = wire.typed(seed, int)
        is_untouched = self._play is None and is_first and seed == runtime.simulation.city.level.seed
        if wire.typed(play, str) != self._play and not is_untouched:
            prepared = runtime.prepare_level(runtime.source.first_level_name if is_first else name, seed, empty=True)
            runtime.change_level(prepared, fill=lambda: None)
            self._prediction.forget_place()
        simulation = runtime.simulation
        self._play = play
        runtime.level_name = name
        if plan_hash(simulation.city) != plan:
            raise GlowtownError(
                f'{self.connection.address}: the game content differs: its level "{name}" is not the one in this copy. '
                "Get the same copy of the game, and the same version of Glowtown, as the server."
            )
        self._mirror = WorldMirror(simulation.city, simulation.world, self._model)
        simulation.crowd_views = self._mirror.crowd.views
        simulation.cameras.viewers_attached = lambda: self._attached

    def _model(self, name: str, former: object = None) -> object:
        """Only from among the game's own files, and those that the server has made."""
        model = self._runtime.models.named(wire.plain_text(name, 1000))
        self._models.replace(former, model)
        return model
