"""The messages. Each begins with a letter, and whatever reads one raises ValueError if it is malformed.

A hello and a goodbye must keep their form for ever, so that any two versions can tell each other apart.
"""

import io
import json
import math
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_args

from glowtown.archive.paths import printable
from glowtown.core.arrays import Float3
from glowtown.world.actions import Actions, PointerState
from glowtown.world.camera import CameraInput, ChosenMode

T = TypeVar("T")

VERSION = 2
HELLO = b"H"
WELCOME = b"W"
GOODBYE = b"B"
FRAME = b"F"
INPUT = b"I"
LEFT = "You have left the game."
LONGEST_NAME = 24
MOST_HELD = 64
_INPUT = struct.Struct("<IIBB17f")
_ACTS, _RUN, _FIRE, _AIMS, _POINTS, _BY_GAMEPAD, _BY_TOUCH = (1 << bit for bit in range(7))
_CAMERA_MODES = None, *get_args(ChosenMode)
_POINTER_STATES = get_args(PointerState)
_FARTHEST = 1e6
_FRAME_BYTES = 32 << 20
_FRAME = struct.Struct("<II6I")  # the tick, the input acted on, and the sizes of the notes and the five tables
_FLUSH_MARK = b"\0\0\xff\xff"  # ends every frame, so it needn't be sent


def to_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


def from_json(data: bytes | str) -> Any:
    try:
        return json.loads(data if isinstance(data, str) else data.decode(), parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise ValueError("a value is nested too deep") from None


def typed(value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise ValueError(f"{type(value).__name__} came in place of {kind.__name__}")
    return value


def plain_text(value: object, longest: int = 300) -> str:
    """Safe for a terminal."""
    return printable(typed(value, str)[:longest])


def tidy_name(name: str) -> str:
    """One short line, with nothing in it that a terminal or a text layout would obey."""
    letters = (letter if letter.isprintable() else " " for letter in name[: 10 * LONGEST_NAME])
    return " ".join("".join(letters).split())[:LONGEST_NAME].rstrip()


def goodbye(reason: str, *, fault: bool = True, retry: bool = False) -> bytes:
    return GOODBYE + to_json({"reason": reason, "fault": fault, "retry": retry})


@dataclass(frozen=True)
class Input:
    """All that a client says in one tick."""

    frames: int
    """How many it has read."""
    number: int = 0
    actions: Actions | None = None
    extras: dict[str, Any] = field(default_factory=dict)


def write_input(given: Input) -> bytes:
    actions = given.actions or Actions()
    flags = _ACTS * bool(given.actions) | _RUN * actions.run | _FIRE * actions.fire
    flags |= _AIMS * bool(actions.aim) | _POINTS * bool(actions.pointer)
    flags |= _BY_GAMEPAD * (actions.device == "gamepad") | _BY_TOUCH * (actions.device == "touch")
    origin, direction = actions.pointer or ((0, 0, 0), (0, 0, 0))
    numbers = *actions.move, *(actions.aim or (0, 0, 0)), *origin, *direction
    camera = actions.camera or CameraInput()
    numbers += *actions.look, actions.wheel, camera.yaw, camera.pitch, camera.zoom
    mode = _CAMERA_MODES.index(actions.camera and camera.mode)
    states = mode * len(_POINTER_STATES) + _POINTER_STATES.index(actions.pointer_state)
    bounded = [0 if math.isnan(each) else min(max(each, -_FARTHEST), _FARTHEST) for each in numbers]
    extras = given.extras | ({"held": sorted(actions.held)[:MOST_HELD]} if actions.held else {})
    return (
        INPUT + _INPUT.pack(given.frames, given.number, flags, states, *bounded) + (to_json(extras) if extras else b"")
    )


def read_input(message: bytes) -> Input:
    if message[:1] != INPUT or len(message) <= _INPUT.size:
        raise ValueError("it is of no known kind")
    frames, number, flags, states, *numbers = _INPUT.unpack_from(message, 1)
    mode, pointer_state = divmod(states, len(_POINTER_STATES))
    if mode >= len(_CAMERA_MODES):
        raise ValueError("its camera is of no known kind")
    if not all(abs(each) <= _FARTHEST for each in numbers):
        raise ValueError("a number in it is huge, or not a number")
    extras = typed(from_json(message[1 + _INPUT.size :] or b"{}"), dict)
    if len(held := typed(extras.pop("held", []), list)) > MOST_HELD:
        raise ValueError("it holds too many actions")

    def vector(first: int) -> Float3:
        return numbers[first], numbers[first + 1], numbers[first + 2]

    actions = Actions(
        (numbers[0], numbers[1]),
        vector(2) if flags & _AIMS else None,
        bool(flags & _RUN),
        bool(flags & _FIRE),
        frozenset(typed(name, str) for name in held),
        # A script would give it to `raycast`, which refuses a ray that points nowhere.
        (vector(5), vector(8)) if flags & _POINTS and any(vector(8)) else None,
        "touch" if flags & _BY_TOUCH else "gamepad" if flags & _BY_GAMEPAD else "keys",
        (numbers[11], numbers[12]),
        numbers[13],
        CameraInput(_CAMERA_MODES[mode], *vector(14)) if mode else None,
        _POINTER_STATES[pointer_state],
    )
    return Input(frames, number, actions if flags & _ACTS else None, extras)


@dataclass(frozen=True)
class Frame:
    """All that a server says in one tick."""

    tick: int
    acted_on: int
    """The number of the player's latest input that it reflects."""
    notes: dict[str, Any]
    tables: Sequence[bytes]
    """Players, walls, floors, entities and agents."""


class FrameWriter:
    """One deflate stream runs through a connection's frames, so whatever repeats costs almost nothing."""

    def __init__(self) -> None:
        self._stream = zlib.compressobj(6, wbits=-15)

    def write(self, frame: Frame) -> bytes:
        parts = [to_json(frame.notes) if frame.notes else b"", *frame.tables]
        data = _FRAME.pack(frame.tick, frame.acted_on, *map(len, parts)) + b"".join(parts)
        return FRAME + (self._stream.compress(data) + self._stream.flush(zlib.Z_SYNC_FLUSH)).removesuffix(_FLUSH_MARK)


class FrameReader:
    def __init__(self) -> None:
        self._stream = zlib.decompressobj(wbits=-15)

    def read(self, message: bytes) -> Frame:
        try:
            data = self._stream.decompress(message[1:] + _FLUSH_MARK, _FRAME_BYTES)
            tick, acted_on, *sizes = _FRAME.unpack_from(data)
        except (zlib.error, struct.error):
            raise ValueError("a frame is damaged") from None
        if self._stream.unconsumed_tail or _FRAME.size + sum(sizes) != len(data):
            raise ValueError("a frame has the wrong size")
        notes, *tables = map(io.BytesIO(data[_FRAME.size :]).read, sizes)
        return Frame(tick, acted_on, typed(from_json(notes or b"{}"), dict), tables)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("a number isn't finite")
    return number
