"""Runs a game's client script, in a sandbox of its own, at the screen of one player."""

import json
from collections import deque
from collections.abc import Callable
from typing import Literal, TypeAlias

from glowtown.level.project import CLIENT_SCRIPTS
from glowtown.project.sources import Source
from glowtown.runtime.messages import MOST_BYTES, Message
from glowtown.runtime.players import Seat
from glowtown.scripting.manager import Scripts
from glowtown.world.world import TICK_SECONDS

QualitySetting: TypeAlias = Literal["auto", "low", "medium", "high"]
_SENT_IN_A_TICK = 2


class ClientScript:
    def __init__(self) -> None:
        self.scripts: Scripts | None = None
        """None if the game has no client script."""
        self.is_open = False
        self.outbox = deque[Message]()
        self.shake = 0.0
        self.quality: QualitySetting = "auto"
        """This and the shake are for the host to carry out."""
        self._ticks = 0
        self._levels = 0

    def open(self, source: Source, make_scripts: Callable[[], Scripts], levels: int) -> None:
        """`levels` is how many have come into play."""
        self.is_open = True
        self._levels = levels
        paths = CLIENT_SCRIPTS if source.is_project else ()
        if path := next((path for path in paths if source.files.read_optional(path) is not None), None):
            self.scripts = make_scripts()
            self.scripts.attach(path, None).call("on_start")

    def close(self) -> None:
        """The next `open` starts the script afresh."""
        if self.scripts:
            self.scripts.close()
        self.scripts = None
        self.is_open = False

    def tick(self, seat: Seat, level_name: str, levels: int, is_paused: bool) -> None:
        inbox = seat.inbox
        seat.inbox = []
        if not self.scripts:
            return
        if self._levels != levels:
            self._levels = levels
            self.scripts.call_all("on_level", level_name)
        for name, text in inbox:
            self.scripts.call_all("on_message", name, json.loads(text), None)
        if not is_paused:
            self._ticks += 1
            self.scripts.advance(self._ticks)
            self.scripts.call_all("on_tick", TICK_SECONDS)

    def take_messages(self) -> list[Message]:
        """At the pace that a server allows, even with none."""
        taken = list[Message]()
        room = MOST_BYTES
        while self.outbox and len(taken) < _SENT_IN_A_TICK and (room := room - len(self.outbox[0][1])) >= 0:
            taken.append(self.outbox.popleft())
        return taken
