"""A served game: takes its players' input, runs a tick, and tells each of them what came of it."""

import json
import secrets
import time
from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from glowtown.api.player import Player
from glowtown.core.buttons import BUTTONS
from glowtown.drivers.coop.model_sync import ModelSender
from glowtown.drivers.coop.pacing import InputQueue
from glowtown.drivers.coop.sound_sync import SoundList
from glowtown.drivers.coop.ui_sync import Answers, UiRecorder
from glowtown.net import wire
from glowtown.net.city_sync import plan_hash
from glowtown.net.interface import Listener
from glowtown.net.lobby import Guest, Lobby, LobbySettings
from glowtown.net.notes import Groups, GroupWriter
from glowtown.net.replicator import Replicator, WorldSource
from glowtown.project.models import model_name
from glowtown.runtime import messages
from glowtown.runtime.runtime import Runtime
from glowtown.sim.walking import stride
from glowtown.world.actions import IDLE, Actions

_UI_EVERY_TICKS = 2
_MOST_UNSENT_BYTES = 4 << 20
_SLOW_STEP_SECONDS = 0.5


class _Peer:
    """One connection's state."""

    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        self.inputs = InputQueue()
        self.answers = Answers()
        self.groups = GroupWriter()
        self.models = ModelSender()
        self.replicator: Replicator | None = None
        self.calls: list[Any] = []
        self.volumes: dict[str, float] = {}


class Host:
    """Make it before the game's scripts begin."""

    def __init__(
        self,
        runtime: Runtime,
        listener: Listener,
        settings: LobbySettings,
        log: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.sent_bytes = 0
        self._runtime = runtime
        self._players = runtime.players
        self._log = log
        self._lobby = Lobby(listener, settings, clock)
        self._peers = dict[int, _Peer]()
        self._sounds = SoundList(runtime.sound, runtime.players)
        self._recorder = UiRecorder(runtime.ui)
        self._clock = clock
        self._logged: set[tuple[str, int | None]] = set()
        self._revive_at = 0.0
        self._source: WorldSource | None = None
        self._level: list[Any] = []
        self._players.online = True
        self._players.seats[0].present = False
        self._players.hide_the_absent(runtime.simulation)

    def step(self) -> None:
        """With nobody there, the game waits."""
        runtime = self._runtime
        began = self._clock()
        for guest in self._lobby.admit():
            self._welcome(guest)
        for peer in list(self._peers.values()):
            self._hear(peer)
        self._see_off()
        if self._peers:
            runtime.tick([self._actions(row) for row in range(len(self._players.seats))])
            for peer in list(self._peers.values()):
                self._run_interface(peer)
            self._see_off()
            runtime.sound.update()
            self._tell_everyone()
        else:
            runtime.steps += 1
        runtime.models.manager.update()
        self._carry_on(self._clock() - began)

    def close(self, reason: str, fault: bool) -> None:
        self._lobby.close(reason, fault)

    def _welcome(self, guest: Guest) -> None:
        runtime = self._runtime
        was_there = guest.seat in self._peers
        self._peers[guest.seat] = _Peer(guest)
        if not was_there:
            if left_behind := self._players.arrive(runtime.simulation, guest.seat, guest.name, guest.is_back):
                runtime.spawner.destroy(left_behind)
            self._log(f"{self._named(guest.seat)} {'came back' if guest.is_back else 'joined'}")
            # A saved player is in place for the hook to see, and again afterwards, since it takes them for a new one.
            if saved := self._players.awaited.pop(self._players.seats[guest.seat].name, None):
                self._players.place(runtime.simulation, guest.seat, saved)
            level = runtime.simulation
            self._tell_scripts(guest, "joined in a way", "on_player_joined", Player(runtime, guest.seat), guest.is_back)
            if saved and runtime.simulation is level and not guest.is_back:
                values = self._players.seats[guest.seat].values
                self._players.place(level, guest.seat, replace(saved, shared=values | (saved.shared or {})))

    def _see_off(self) -> None:
        while self._lobby.departures:
            row, why, is_held = self._lobby.departures.pop(0)
            del self._peers[row]
            self._players.leave(self._runtime.simulation, row, is_held)
            self._log(f"{self._named(row)} {why}")
            self._runtime.tell_all("on_player_left", Player(self._runtime, row))

    def _hear(self, peer: _Peer) -> None:
        seat = self._players.seats[peer.guest.seat]
        said = list[messages.Message]()
        try:
            for given in self._lobby.hear(peer.guest):
                if actions := given.actions:
                    peer.inputs.add(given.number, replace(actions, held=actions.held & seat.input.bindings.keys()))
                if "ui" in given.extras:
                    peer.answers.take(given.extras["ui"])
                if given.extras.get("button") in BUTTONS:
                    seat.input.newest_button = given.extras["button"]
                said += [messages.received(*each) for each in given.extras.get("messages", ())]
        except (ValueError, TypeError, KeyError) as error:
            self._lobby.drop(peer.guest, f"sent a malformed message ({wire.plain_text(str(error), 100)})")
            return
        for name, text in said:
            arguments = name, json.loads(text), Player(self._runtime, peer.guest.seat)
            if not self._tell_scripts(peer.guest, f'sent a message, "{name}",', "on_message", *arguments):
                break

    def _tell_scripts(self, guest: Guest, what: str, hook: str, *arguments: object) -> bool:
        """A player on whom a hook fails is dropped, since the game's scripts may be left with half of their state."""
        self._log_failures()
        self._runtime.tell_all(hook, *arguments)
        if has_failed := self._log_failures():
            self._runtime.scripts.revive()
            self._lobby.drop(guest, f"{what} that a script failed on")
        return not has_failed

    def _carry_on(self, step_seconds: float) -> None:
        """Any error may come from something that a player sent earlier, so none ends the game for the rest."""
        if self._log_failures() and step_seconds > _SLOW_STEP_SECONDS:  # an endless loop, which would stall every tick
            self._revive_at = self._clock() + 10 * step_seconds
        if self._runtime.scripts.failures and self._clock() >= self._revive_at:
            self._runtime.scripts.revive()

    def _log_failures(self) -> bool:
        """Each line's first. Returns whether there were any."""
        for failure in (failures := self._runtime.take_failures()):
            if (failure.file, failure.line) not in self._logged:
                self._logged.add((failure.file, failure.line))
                self._log(f"error: {wire.plain_text(str(failure), 1000)}")
        return bool(failures)

    def _actions(self, row: int) -> Actions:
        if row not in self._peers:
            return IDLE
        simulation = self._runtime.simulation
        before, actions = self._peers[row].inputs.take()
        if before and simulation.world.players.enabled[row] and not self._runtime.paused:
            stride(simulation.city, simulation.world.players, row, before)
        return actions

    def _run_interface(self, peer: _Peer) -> None:
        runtime = self._runtime
        row = peer.guest.seat
        if (runtime.steps + row) % _UI_EVERY_TICKS and not peer.answers.once:
            return
        everyones = runtime.sound.volumes
        runtime.sound.volumes = cast(dict[str, float], ChainMap(peer.volumes, everyones))
        try:
            peer.calls = self._recorder.run(peer.answers, lambda: runtime.run_ui_hooks(row))
        finally:
            runtime.sound.volumes = everyones
        if self._players.seats[row].has_quit:
            self._lobby.drop(peer.guest, "left", fault=False)

    def _tell_everyone(self) -> None:
        runtime = self._runtime
        simulation = runtime.simulation
        self._players.hide_the_absent(simulation)
        if self._source is None or self._source.world is not simulation.world:
            self._source = WorldSource(simulation.city, simulation.world, self._public_name)
            is_first = runtime.level_name == runtime.source.first_level_name
            plan = simulation.city.level.seed, plan_hash(simulation.city)
            self._level = [secrets.token_hex(8), runtime.level_name, is_first, *plan]
        self._source.update(simulation.horde.agents, simulation.horde.kinds)
        modelled = [(key, orders) for key, orders in simulation.horde.orders.items() if orders.model]
        game = {
            "paused": runtime.paused,
            "hints": runtime.show_hints,
            "seats": [(seat.name, seat.present) for seat in self._players.seats],
            "agents": len(simulation.horde.living()),
            "hordes": [(key, self._public_name(model_name(each.model)), each.clips) for key, each in modelled],
            "music": self._sounds.music,
        }
        made = runtime.made_in_use()
        for peer in self._peers.values():
            inbox = self._players.seats[peer.guest.seat].inbox
            if sum(len(name) + len(text) for name, text in inbox) > _MOST_UNSENT_BYTES:
                self._lobby.drop(peer.guest, "fell too far behind the game's messages", retry=True)
            elif peer.guest.is_keeping_up:
                self._tell(peer, self._source, game, made)
        self._see_off()

    def _tell(self, peer: _Peer, source: WorldSource, game: dict[str, Any], made: dict[str, str]) -> None:
        row = peer.guest.seat
        seat = self._players.seats[row]
        cameras = self._runtime.simulation.cameras
        groups: Groups = {
            "game": game | {"ui": peer.calls, "lock": seat.input.pointer_lock, "turn": [cameras.rig(row).offset]},
            "attached": {str(key): [round(part, 5) for part in pose] for key, pose in cameras.attached(row).items()},
            "bindings": seat.input.bindings,
            "volumes": self._runtime.sound.volumes | peer.volumes,
            "sounds": self._sounds.heard_by(row),
            "values": self._players.values,
            "own": seat.values,
            "models": peer.models.pieces(made),
        }
        notes = peer.groups.changes(groups) | ({"messages": seat.inbox} if seat.inbox else {})
        seat.inbox = []
        if peer.replicator is None or peer.replicator.source is not source:
            peer.replicator = Replicator(source)
            notes["level"] = self._level
        frame = peer.replicator.frame(row, cameras.settings(row), peer.inputs.acted_on, notes)
        peer.replicator.spend(sent := peer.guest.send(frame))
        self.sent_bytes += sent

    def _public_name(self, model: str) -> str:
        if model not in self._runtime.models.outside:
            return model
        self._runtime.warn(f"{model}: players can't load a model from outside the game, and see a box. Move it in.")
        return "box"

    def _named(self, row: int) -> str:
        return f"{json.dumps(self._players.seats[row].name, ensure_ascii=False)} (player {row + 1})"
