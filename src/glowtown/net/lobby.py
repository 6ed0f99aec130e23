"""A server's lobby: who may come in, which seat is theirs, and when they have broken a rule."""

import hmac
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

from glowtown.net import wire
from glowtown.net.interface import CLIENT_MESSAGE_BYTES, Connection, Listener

MESSAGES_A_SECOND = 120
HELLO_SECONDS = 10.0
SILENT_SECONDS = 20.0
SEAT_HELD_SECONDS = 60.0
MOST_HANDSHAKES = 64
_FRAMES_AHEAD = 90
_LINGER_SECONDS = 1.0  # closing at once could lose the goodbye
_GUESS_SECONDS = 0.25


@dataclass(frozen=True)
class LobbySettings:
    title: str
    content: str
    code: str
    most_players: int


@dataclass(eq=False)
class Guest:
    """One connection that has been let in."""

    connection: Connection
    seat: int
    name: str
    is_back: bool
    heard_at: float
    """When it last showed that it is reading."""
    counted_at: float
    allowance: float = MESSAGES_A_SECOND
    frames_sent: int = 0
    frames_read: int = 0
    frames: wire.FrameWriter = field(default_factory=wire.FrameWriter)

    @property
    def is_keeping_up(self) -> bool:
        return self.frames_sent - self.frames_read < _FRAMES_AHEAD

    def send(self, frame: wire.Frame) -> int:
        self.connection.send(message := self.frames.write(frame))
        self.frames_sent += 1
        return len(message)


@dataclass(eq=False)
class _Handshake:
    connection: Connection
    since: float
    hello: list[str] | None = None
    is_leaving: bool = False


class _Refused(Exception):
    pass


class Lobby:
    def __init__(self, listener: Listener, settings: LobbySettings, clock: Callable[[], float]) -> None:
        self.guests: dict[int, Guest] = {}
        """By seat."""
        self.departures: list[tuple[int, str, bool]] = []
        """Each seat, why, and whether it is held for them, for the owner to take."""
        self._listener = listener
        self._settings = settings
        self._clock = clock
        self._handshakes: list[_Handshake] = []
        self._tokens: dict[int, str] = {}
        self._dropped_at: dict[int, float] = {}
        self._next_guess = 0.0

    def admit(self) -> list[Guest]:
        """Those who have just come in. One who is back may replace a connection that wasn't known to be dead."""
        now = self._clock()
        admitted = []
        self._handshakes += [_Handshake(connection, now) for connection in self._listener.accept()]
        # The oldest go, since a real player says hello at once.
        for handshake in self._handshakes[:-MOST_HANDSHAKES]:
            handshake.connection.close()
        waiting = self._handshakes[-MOST_HANDSHAKES:]
        self._handshakes = []
        for handshake in waiting:
            messages = handshake.connection.receive()
            patience = _LINGER_SECONDS if handshake.is_leaving else HELLO_SECONDS
            if handshake.connection.ended or now - handshake.since > patience or len(messages) > MESSAGES_A_SECOND:
                handshake.connection.close()
                continue
            try:
                if messages and not (handshake.hello or handshake.is_leaving):
                    handshake.hello = _read_hello(messages[0])
                if handshake.hello and (guest := self._greet(handshake, handshake.hello, now)):
                    admitted.append(guest)
                else:
                    self._handshakes.append(handshake)
            except _Refused as refusal:
                self._dismiss(handshake.connection, wire.goodbye(str(refusal)))
        return [guest for guest in admitted if self.guests[guest.seat] is guest]

    def hear(self, guest: Guest) -> list[wire.Input]:
        """What they have said. If they have broken a rule, they are dropped, and none of it counts."""
        now = self._clock()
        inputs = []
        # After a slow tick, more than a second's worth may rightly be waiting.
        earned = (now - guest.counted_at) * MESSAGES_A_SECOND
        guest.allowance = min(guest.allowance + earned, max(MESSAGES_A_SECOND, earned))
        guest.counted_at = now
        try:
            for message in guest.connection.receive():
                if message[:1] == wire.GOODBYE:
                    self.drop(guest, "left", fault=False)
                    return []
                if len(message) > CLIENT_MESSAGE_BYTES:
                    raise ValueError(f"it is over {CLIENT_MESSAGE_BYTES >> 10} KiB")
                inputs.append(given := wire.read_input(message))
                guest.allowance -= 1 + len(wire.typed(given.extras.get("messages", []), list))
                if guest.allowance < 0:
                    self.drop(guest, f"sent more than {MESSAGES_A_SECOND} messages a second")
                    return []
                if not guest.frames_read <= given.frames <= guest.frames_sent:
                    raise ValueError("it counts frames that were never sent")
                if given.frames > guest.frames_read:
                    guest.frames_read = given.frames
                    guest.heard_at = now
        except ValueError as error:
            self.drop(guest, f"sent a malformed message ({wire.plain_text(str(error))})")
        if guest.connection.ended:
            self.drop(guest, f"lost the connection ({guest.connection.ended})", retry=True)
        elif now - guest.heard_at > SILENT_SECONDS:
            self.drop(guest, "stopped reading", retry=True)
        return inputs if self.guests.get(guest.seat) is guest else []

    def drop(self, guest: Guest, why: str, *, fault: bool = True, retry: bool = False) -> None:
        """With `retry`, their seat is kept for them."""
        if self.guests.get(guest.seat) is not guest:
            return
        del self.guests[guest.seat]
        self.departures.append((guest.seat, why, retry))
        if retry:
            self._dropped_at[guest.seat] = self._clock()
        else:
            del self._tokens[guest.seat]
        reason = f"The server dropped this player, who {why}." if fault else wire.LEFT
        self._dismiss(guest.connection, wire.goodbye(reason, fault=fault, retry=retry))

    def close(self, reason: str, fault: bool) -> None:
        connections = [guest.connection for guest in self.guests.values()]
        for connection in connections + [handshake.connection for handshake in self._handshakes]:
            connection.send(wire.goodbye(reason, fault=fault))
            connection.close()
        self.guests = {}
        self._handshakes = []
        self._listener.close()

    def _greet(self, handshake: _Handshake, hello: list[str], now: float) -> Guest | None:
        """None while their code must wait its turn, which keeps guessing slow."""
        settings = self._settings
        content, code, name, token = hello
        seat = next((seat for seat, own in self._tokens.items() if _same(own, token)), None)
        if seat is None and settings.code:
            if now < self._next_guess:
                return None
            if not _same(settings.code, code):
                self._next_guess = now + _GUESS_SECONDS
                cause = "The join code is wrong." if code else "This server needs a join code."
                raise _Refused(f"{cause} Ask whoever started it.")
        if content != settings.content:
            raise _Refused(
                f'The game content differs: the server has "{settings.title[:60]}" as {settings.content}, and '
                f"this player has {wire.plain_text(content, 16)}. Get the same copy of the game as the server."
            )
        is_back = seat is not None
        if seat is None and (seat := self._free_seat(now)) is None:
            raise _Refused(f"The server is full: its limit is {settings.most_players}. Try again later.")
        if before := self.guests.get(seat):
            self._dismiss(before.connection, wire.goodbye("This player has joined again from somewhere else."))
        self._dropped_at.pop(seat, None)
        self._tokens[seat] = token if is_back else secrets.token_hex(16)
        handshake.connection.send(wire.WELCOME + wire.to_json({"seat": seat, "token": self._tokens[seat]}))
        self.guests[seat] = Guest(handshake.connection, seat, wire.tidy_name(name), is_back, now, now)
        return self.guests[seat]

    def _free_seat(self, now: float) -> int | None:
        empty = [seat for seat in range(self._settings.most_players) if seat not in self._tokens]
        lapsed = [seat for seat, since in self._dropped_at.items() if now - since > SEAT_HELD_SECONDS]
        return next(iter(empty + lapsed), None)

    def _dismiss(self, connection: Connection, goodbye: bytes) -> None:
        connection.send(goodbye)
        self._handshakes.append(_Handshake(connection, self._clock(), is_leaving=True))


def _read_hello(message: bytes) -> list[str]:
    try:
        hello = wire.typed(wire.from_json(message[1:]) if message[:1] == wire.HELLO else None, dict)
        if (version := wire.typed(hello.get("version"), int)) != wire.VERSION:
            raise _Refused(
                f"The protocol version differs: the server has {wire.VERSION}, and this player has "
                f"{version % 10**6}. Use the same version of Glowtown on both."
            )
        return [wire.typed(hello.get(key), str) for key in ("content", "code", "name", "token")]
    except ValueError:
        raise _Refused("This is a Glowtown server, and that was not a Glowtown hello.") from None


def _same(secret: str, given: str) -> bool:
    return hmac.compare_digest(secret.encode(errors="surrogatepass"), given.encode(errors="surrogatepass"))
