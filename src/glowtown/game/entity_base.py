"""What every part of an entity's handle stands on."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glowtown.game.runtime import Runtime


class EntityBase:
    """It goes by id, so it still works after a saved game is loaded."""

    __slots__ = ("_id", "_runtime")

    def __init__(self, runtime: "Runtime", entity_id: int) -> None:
        self._runtime, self._id = runtime, entity_id

    def _row(self) -> int:
        if (row := self._runtime.entities.row_of(self._id)) is None:
            raise ValueError("This entity has been destroyed, or its level has ended. Check `exists` first.")
        return row

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EntityBase) and other._id == self._id and other._runtime is self._runtime

    def __hash__(self) -> int:
        return self._id
