"""What every part of an entity's handle stands on."""

from glowtown.api.handle import Handle


class EntityBase(Handle):
    __slots__ = ()
    _KIND = "entity"

    def _row(self) -> int:
        if (row := self._runtime.entities.row_of(self._id)) is None:
            raise ValueError("This entity has been destroyed, or its level has ended. Check `exists` first.")
        return row
