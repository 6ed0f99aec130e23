"""What the handles onto entities, hordes, agents and joints share."""

from typing import ClassVar

from glowtown.runtime.origins import NO_ID, Kind
from glowtown.runtime.runtime import Runtime


class Handle:
    """It goes by id and generation, so after a saved game is loaded it is the same thing, or else it doesn't exist."""

    __slots__ = ("_generation", "_number", "_runtime")
    _KIND: ClassVar[Kind]

    def __init__(self, runtime: Runtime, number: int) -> None:
        self._runtime = runtime
        self._number = number
        self._generation = runtime.origins.loaded[self._KIND].get(number, runtime.origins.generation)

    @property
    def _id(self) -> int:
        origins = self._runtime.origins
        generation = origins.loaded[self._KIND].get(self._number, origins.generation)
        return self._number if generation == self._generation else NO_ID

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, type(self))
            and (other._number, other._generation) == (self._number, self._generation)
            and other._runtime is self._runtime
        )

    def __hash__(self) -> int:
        return self._number
