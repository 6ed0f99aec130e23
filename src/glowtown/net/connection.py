"""A player's connection to a server: it says hello, evens out the flow of frames, and dials again when it is cut."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from glowtown.archive.paths import printable
from glowtown.core.errors import GlowtownError
from glowtown.core.limits import LONGEST_JOIN_CODE, MOST_PLAYERS
from glowtown.net import wire
from glowtown.net.interface import SERVER_MESSAGE_BYTES, Connection, Transport

SILENT_SECONDS = 10.0
RETRY_SECONDS = 0.5
GIVE_UP_SECONDS = 60.0
_STALL_SECONDS = 2.0
_MOST_FRAMES = 1000
_MOST_BYTES = 4 * SERVER_MESSAGE_BYTES
_LONGEST_DELAY_TICKS = 10
_JUDGED_TICKS = 45


@dataclass(frozen=True)
class JoinRequest:
    address: str
    name: str = ""
    code: str = ""
    token: str = ""
    """From an earlier visit, to come back as the same player."""


class ServerConnection:
    """It dials at the first `poll`. That raises GlowtownError if it is refused, and ValueError for nonsense."""

    def __init__(self, transport: Transport, request: JoinRequest, content: str, clock: Callable[[], float]) -> None:
        self.address = printable(request.address[:200])
        self.token = request.token
        self.seat: int | None = None
        """None until it is let in, and while it is cut off."""
        self.visits = self.frames_read = 0
        self.farewell: str | None = None
        """What the server said, if the game is over and nothing went wrong."""
        self._transport = transport
        self._request = request
        self._content = content
        self._clock = clock
        self._connection: Connection | None = None
        self._reader = wire.FrameReader()
        self._frames = deque[bytes]()
        self._spare = deque[int](maxlen=_JUDGED_TICKS)
        """How many frames were left over in each recent tick."""
        self._heard_at = self._dial_at = self._polled_at = 0.0
        self._has_stalled = False
        self._cut_at: float | None = None

    @property
    def was_ended(self) -> bool:
        """By the server, and not at this player's request."""
        return self.farewell not in (None, wire.LEFT)

    def poll(self) -> list[wire.Frame]:
        """The frames for this tick: one as a rule, none if it is late, and more to catch up."""
        now = self._clock()
        # A page that is busy or hidden can't hear or speak, and that is no fault of the server's.
        if self._connection and now - self._polled_at > _STALL_SECONDS:
            self._heard_at += now - self._polled_at - _STALL_SECONDS
            self._has_stalled = True
        self._polled_at = now
        if self._connection is None and not self.farewell and now >= self._dial_at:
            self._dial(now)
        if connection := self._connection:
            for message in connection.receive():
                self._heard_at = now
                if self._connection:
                    self._take(message, now)
            if self._connection and (connection.ended or now - self._heard_at > SILENT_SECONDS):
                self._cut(connection.ended or "it doesn't answer", now)
        return [self._reader.read(self._frames.popleft()) for _ in range(self._due())]

    def send(self, given: wire.Input) -> None:
        if self._connection and self.seat is not None:
            self._connection.send(wire.write_input(given))

    def close(self) -> None:
        if self._connection:
            self._connection.send(wire.goodbye("", fault=False))
        self.farewell = self.farewell or wire.LEFT
        self._hang_up()

    def _due(self) -> int:
        """A late frame leaves more waiting behind it, which rides out the next delay. Slack that goes unused is cut."""
        waiting = len(self._frames)
        self._spare.append(waiting - 1)
        if self.farewell or waiting > _LONGEST_DELAY_TICKS:
            self._spare.clear()
            return waiting if self.farewell else waiting - 2
        if len(self._spare) == _JUDGED_TICKS and (slack := min(self._spare)) > 0:
            self._spare.clear()
            return 1 + (slack + 1) // 2
        return min(waiting, 1)

    def _dial(self, now: float) -> None:
        self._heard_at = now
        self._has_stalled = False
        self._connection = self._transport.connect(self._request.address)
        hello = {"version": wire.VERSION, "content": self._content, "token": self.token}
        hello |= {"name": self._request.name[:200], "code": self._request.code[:LONGEST_JOIN_CODE]}
        self._connection.send(wire.HELLO + wire.to_json(hello))

    def _take(self, message: bytes, now: float) -> None:
        kind = message[:1]
        if kind == wire.FRAME and self.seat is not None:
            self._frames.append(message)
            self.frames_read += 1
            if len(self._frames) > _MOST_FRAMES or sum(map(len, self._frames)) > _MOST_BYTES:
                raise ValueError("it sends frames faster than they are asked for")
        elif kind == wire.WELCOME and self.seat is None:
            welcome = wire.typed(wire.from_json(message[1:]), dict)
            if not 0 <= (seat := wire.typed(welcome.get("seat"), int)) < MOST_PLAYERS:
                raise ValueError("there is no such seat")
            self.seat = seat
            self.token = wire.plain_text(welcome.get("token"), 64)
            self._cut_at = None
            self.visits += 1
            self.frames_read = 0
            self._reader = wire.FrameReader()
        elif kind == wire.GOODBYE:
            said = wire.typed(wire.from_json(message[1:]), dict)
            reason = wire.plain_text(said.get("reason"))
            if said.get("retry"):
                self._cut(reason, now)
                return
            self._hang_up()
            if said.get("fault"):
                raise GlowtownError(f"{self.address}: {reason}")
            self.farewell = reason or "The game is over."
        else:
            raise ValueError("a message is of no known kind, or out of turn")

    def _cut(self, why: str, now: float) -> None:
        self._hang_up()
        self._frames.clear()
        self.seat = None
        self._dial_at = now + RETRY_SECONDS
        self._cut_at = now if self._cut_at is None else self._cut_at
        if not (self.visits or self._has_stalled):
            raise GlowtownError(f"{self.address}: cannot join ({why}). Check the address, and that it is running.")
        if now - self._cut_at > GIVE_UP_SECONDS:
            raise GlowtownError(f"{self.address}: the connection is lost ({why}). Join again when the server is back.")

    def _hang_up(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
