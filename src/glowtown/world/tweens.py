"""Moves entities' poses and looks toward targets, a little in each tick, with no script's help."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from glowtown.core import checks
from glowtown.core.colour import parse_colour
from glowtown.core.fields import with_fields
from glowtown.core.poses import POSITION, ROTATION, SCALE, slerp
from glowtown.world.entities import Entities

Ease: TypeAlias = Literal["linear", "in", "out", "in_out", "back", "bounce"]
Numbers: TypeAlias = tuple[float, ...]

TABLES = "shader_values", "morphs"
"""A key within one of these is "TABLE.NAME"."""
_POSE_PARTS = {"position": POSITION, "rotation": ROTATION, "scale": SCALE}
_SHARES = frozenset({"colour", "opacity", "glow"})
"""These run from 0 to 1."""
_HOPS = ((0.0, 0.4, 1.0), (0.6, 0.2, 0.25), (0.9, 0.1, 0.06))
"""Of a bounce: the middle of each hop, half its length, and its height."""


def _bounce(share: float) -> float:
    return 1 - max(0.0, *(height * (1 - ((share - middle) / half) ** 2) for middle, half, height in _HOPS))


EASES: Mapping[str, Callable[[float], float]] = {
    "linear": lambda share: share,
    "in": lambda share: share * share,
    "out": lambda share: share * (2 - share),
    "in_out": lambda share: share * share * (3 - 2 * share),
    "back": lambda share: 1 + (share - 1) ** 2 * (2.7 * share - 1),
    "bounce": _bounce,
}


@dataclass(eq=False)
class RunningTween:
    entity: int
    spans: dict[str, tuple[Numbers, Numbers]]
    """The start and the end of each thing that it moves. There are none once it is over."""
    ticks: int
    ease: str
    elapsed: int = 0
    listeners: list[Callable[[], None]] = field(default_factory=list)

    def end(self) -> None:
        self.spans = {}
        while self.listeners:
            self.listeners.pop(0)()


class Tweens:
    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._running: dict[int, list[RunningTween]] = {}
        """By entity."""

    def start(self, entity: int, targets: Mapping[str, Numbers], ticks: int, ease: str) -> RunningTween:
        """It takes over whatever an earlier one was moving. A pose is within the entity's parent."""
        row = self._entities.row_of(entity)
        assert row is not None
        self.release(entity, targets)
        spans = {key: (self._value(row, key, len(target)), target) for key, target in targets.items()}
        self._add(tween := RunningTween(entity, spans, ticks, ease))
        return tween

    def release(self, entity: int, keys: Collection[str] = tuple(_POSE_PARTS)) -> None:
        """Its tweens leave these alone from now on."""
        for tween in self._running.get(entity, ()):
            tween.spans = {key: span for key, span in tween.spans.items() if key not in keys}
            if not tween.spans:
                tween.end()

    def advance(self) -> list[int]:
        """Returns the entities that it has carried along."""
        carried = []
        for entity, tweens in self._running.copy().items():
            row = self._entities.row_of(entity)
            for tween in tweens:
                tween.elapsed += 1
                if row is not None and tween.spans:
                    self._apply(row, tween)
                    carried += [entity] * ("position" in tween.spans)
                if row is None or tween.elapsed >= tween.ticks:
                    tween.end()
            if not tweens[-1].spans and not any(tween.spans for tween in tweens):
                del self._running[entity]
        return carried

    def close(self) -> None:
        for tweens in self._running.values():
            for tween in tweens:
                tween.end()

    def save(self) -> list[Any]:
        tweens = [tween for each in self._running.values() for tween in each if tween.spans]
        return [[tween.entity, tween.spans, tween.ticks, tween.ease, tween.elapsed] for tween in tweens]

    def restore(self, saved: list[Any]) -> None:
        for entity, spans, ticks, ease, elapsed in saved:
            numbers = {key: (_numbers(start), _numbers(end)) for key, (start, end) in spans.items()}
            ease = checks.choice(ease, "ease", EASES)
            tween = RunningTween(int(entity), numbers, checks.whole(ticks, "ticks", 1), ease, int(elapsed))
            if (row := self._entities.row_of(tween.entity)) is not None:
                for key, (start, end) in numbers.items():
                    if not len(start) == len(end) == len(self._value(row, key, len(end))):
                        raise ValueError(f"a tween's {key} has the wrong size")
                self._add(tween)

    def _add(self, tween: RunningTween) -> None:
        self._running[tween.entity] = [*(each for each in self._running.get(tween.entity, ()) if each.spans), tween]

    def _value(self, row: int, key: str, size: int) -> Numbers:
        """A value in a table that was never set starts from 0."""
        if key in _POSE_PARTS:
            return tuple(self._entities.local_pose(row)[_POSE_PARTS[key]])
        look = self._entities.get(row, "look")
        table, _, name = key.partition(".")
        if table not in TABLES:
            return parse_colour(look.colour)[:3] if key == "colour" else (float(getattr(look, key)),)
        value = getattr(look, table).get(name, 0.0)
        return (*value, 1.0, 1.0)[:size] if isinstance(value, tuple) else (value,) * size

    def _apply(self, row: int, tween: RunningTween) -> None:
        entities = self._entities
        is_last = tween.elapsed >= tween.ticks
        share = EASES[tween.ease](tween.elapsed / tween.ticks)
        changes: dict[str, Any] = {}
        for key, (start, end) in tween.spans.items():
            now = end if is_last else _between(key, start, end, share)
            if key in _POSE_PARTS:
                entities.place_locally(row, _POSE_PARTS[key], now)
                continue
            value = now if len(now) > 1 else now[0]
            table, _, name = key.partition(".")
            if table in TABLES:
                changes.setdefault(table, dict(getattr(entities.get(row, "look"), table)))[name] = value
            else:
                changes[key] = value
        if changes and not is_last and _SHARES.issuperset(changes):  # `_between` has kept these in range
            entities.set(row, "look", with_fields(entities.get(row, "look"), changes))
        elif changes:
            entities.change(row, "look", **changes)


def _between(key: str, start: Numbers, end: Numbers, share: float) -> Numbers:
    """An ease may overshoot, but never takes a value out of its range."""
    if key == "rotation":
        return slerp(start, end, share)
    values = [a + (b - a) * share for a, b in zip(start, end, strict=True)]
    if key in _SHARES and not 0 <= min(values) <= max(values) <= 1:
        return tuple([min(max(value, 0.0), 1.0) for value in values])
    if key == "scale" and min(start + end) >= 0:  # or it would be mirrored for a moment
        return tuple([max(value, 0.0) for value in values])
    return tuple(values)


def _numbers(values: Any) -> Numbers:
    return tuple(checks.number(value, "A tween's value") for value in values)
