"""The generation of each entity, horde, agent and joint, so that a handle never comes to mean another thing.

An id is unique only until a save is loaded, which brings its own ids and counters. So each load begins a generation,
and a handle exists only while both its id and its generation match. This run's generations are "0", "1" and so on, and
another run's are "STAMP/0", after the save that first brought them. What the game makes as it starts is recognised in
another run's save, and keeps the generation that it has in this one.
"""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

Kind: TypeAlias = Literal["entity", "horde", "agent", "joint"]
Generations: TypeAlias = dict[Kind, dict[int, str]]
KINDS: tuple[Kind, ...] = get_args(Kind)
NO_ID = 2**31 - 1
"""What a handle looks up when its id belongs to something else. Nothing has it."""


class Traits(NamedTuple):
    """What a thing was like once the game had started. A save holds their checksums."""

    label: object
    parts: object
    place: object


def checksum(value: object) -> int:
    return zlib.crc32(repr(value).encode(errors="replace"))


class Origins:
    def __init__(self) -> None:
        self.generation = "0"
        """That of whatever is made now."""
        self.loaded: Generations = {kind: {} for kind in KINDS}
        """Those of the things that the last load brought."""
        self._start: dict[Kind, dict[int, Traits]] = {kind: {} for kind in KINDS}
        self._start_level = ""
        self._stamps: set[str] = set()

    def note_start(self, level: str, made: Mapping[Kind, Mapping[int, Traits]]) -> None:
        if self.generation == "0":
            self._start_level = level
            for kind, traits in made.items():
                self._start[kind].update(traits)

    def save(self, stamp: str, present: Mapping[Kind, Iterable[int]]) -> dict[str, Any]:
        """`stamp` tells this save from those of other runs."""
        saved: dict[str, Any] = {}
        for kind in KINDS:
            start = self._start[kind]
            by_generation: dict[str, list[int]] = {}
            for number in present[kind]:
                by_generation.setdefault(self.loaded[kind].get(number, self.generation), []).append(number)
            from_start = [[each, *map(checksum, start[each])] for each in by_generation.get("0", ()) if each in start]
            by_generation.pop(self.generation, None)
            saved[kind] = {"older": by_generation, "start": from_start, "start_count": len(start)}
        # Or a save made straight after a load would pass off the other run's things as this one's.
        stamp += f"{checksum([self.generation, *(part['older'] for part in saved.values())]):08x}"
        self._stamps.add(stamp)
        return saved | {"stamp": stamp, "generation": self.generation}

    def read(self, saved: Mapping[str, Any], level: str, present: Mapping[Kind, Iterable[int]]) -> Generations:
        """The generations of a save's things, for `begin_generation`."""
        stamp = str(saved["stamp"])

        def as_known_here(generation: str) -> str:
            maker, _, number = generation.rpartition("/")
            return number if (maker or stamp) in self._stamps else f"{maker or stamp}/{number}"

        loaded: Generations = {}
        for kind in KINDS:
            part = saved[kind]
            loaded[kind] = dict.fromkeys(present[kind], as_known_here(saved["generation"]))
            for generation, numbers in part["older"].items():
                loaded[kind] |= dict.fromkeys(numbers, as_known_here(generation))
            for number, *traits in part["start"] if stamp not in self._stamps and level == self._start_level else ():
                if self._is_from_start(kind, number, traits, part["start_count"]):
                    loaded[kind][number] = "0"
        return loaded

    def begin_generation(self, loaded: Generations) -> None:
        self.generation = str(int(self.generation) + 1)
        self.loaded = loaded

    def _is_from_start(self, kind: Kind, number: int, saved: list[int | None], start_count: int | None) -> bool:
        """An update of the game may have moved it. But if more or fewer things are made, ids may have shifted.

        A checksum is None where the save doesn't say.
        """
        if (own := self._start[kind].get(number)) is None:
            return False
        label, parts, place = (theirs in (None, checksum(ours)) for theirs, ours in zip(saved, own, strict=True))
        return label and parts and (place or start_count == len(self._start[kind]))
