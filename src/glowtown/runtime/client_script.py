"""Runs a game's client script, in a sandbox of its own, at the screen of one player."""

import json
from collections import deque
from typing import TYPE_CHECKING

from glowtown.api.client import Client, QualityWish
from glowtown.level.project import CLIENT_SCRIPTS
from glowtown.runtime.messages import MOST_BYTES, Message
from glowtown.scripting import Scripts
from glowtown.world.world import TICK_SECONDS

if TYPE_CHECKING:
    from glowtown.runtime.runtime import Runtime

_SENT_IN_A_TICK = 2


class Screen:
    def __init__(self, runtime: "Runtime") -> None:
        self.scripts: Scripts | None = None
        self.outbox = deque[Message]()
        self._runtime, self._ticks, self._levels = runtime, 0, 0
        self.is_open = False
        self.shake = 0.0
        self.quality: QualityWish = "auto"
        """This and the shake are for the host to carry out."""

    def open(self) -> None:
        runtime, self.is_open = self._runtime, True
        paths = CLIENT_SCRIPTS if runtime.source.is_project else ()
        if path := next((path for path in paths if runtime.files.read_optional(path) is not None), None):
            self.scripts, self._levels = (
                runtime.make_scripts({"client": Client(runtime), "ui": runtime.ui}),
                runtime.levels,
            )
            self.scripts.attach(path, None).call("on_start")

    def close(self) -> None:
        """The next `open` starts the script afresh."""
        if self.scripts:
            self.scripts.close()
        self.scripts, self.is_open = None, False

    def tick(self) -> None:
        runtime = self._runtime
        if not self.is_open:
            return
        seat = runtime.party.seats[runtime.simulation.world.viewer]
        inbox, seat.inbox = seat.inbox, []
        if not self.scripts:
            return
        if self._levels != runtime.levels:
            self._levels = runtime.levels
            self.scripts.call_all("on_level", runtime.level_name)
        for name, text in inbox:
            self.scripts.call_all("on_message", name, json.loads(text), None)
        if not runtime.paused:
            self._ticks += 1
            self.scripts.advance(self._ticks)
            self.scripts.call_all("on_tick", TICK_SECONDS)

    def take_messages(self) -> list[Message]:
        """At the pace that a server allows, even with none."""
        taken, room = list[Message](), MOST_BYTES
        while self.outbox and len(taken) < _SENT_IN_A_TICK and (room := room - len(self.outbox[0][1])) >= 0:
            taken.append(self.outbox.popleft())
        return taken
