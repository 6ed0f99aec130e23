"""The public handle onto an entity."""

from collections.abc import Collection, Sequence

from glowtown.api.entity_looks import EntityLooks
from glowtown.api.entity_physics import EntityPhysics
from glowtown.api.entity_transform import EntityTransform
from glowtown.core import checks
from glowtown.core.api import Data

_MOST_TAGS, _LONGEST_LABEL = 64, 200


class Entity(EntityTransform, EntityLooks, EntityPhysics):
    """A thing in the world: a pose, and whichever parts it is given."""

    __slots__ = ()

    @property
    def exists(self) -> bool:
        """False once it is destroyed, or its level has ended. Any other use of it is then an error."""
        return self._runtime.entities.row_of(self._id) is not None

    @property
    def name(self) -> str:
        """For `game.find`."""
        return "".join(self._runtime.entities.names.of_row.get(self._row(), ()))

    @name.setter
    def name(self, value: str) -> None:
        self._runtime.entities.names.set(self._row(), (value,) if _label(value, "name") else ())

    @property
    def tags(self) -> list[str]:
        """A copy. Set it to replace them all."""
        return list(self._runtime.entities.tags.of_row.get(self._row(), ()))

    @tags.setter
    def tags(self, value: Sequence[str]) -> None:
        words = [value] if isinstance(value, str) else value
        if not isinstance(words, Collection) or len(words) > _MOST_TAGS:
            raise TypeError(f"tags must be a list of at most {_MOST_TAGS} words.")
        self._runtime.entities.tags.set(self._row(), tuple(_label(tag, "A tag") for tag in words))

    def has_tag(self, tag: str) -> bool:
        """Whether `tag` is among its tags."""
        return tag in self._runtime.entities.tags.of_row.get(self._row(), ())

    @property
    def parent(self) -> "Entity | None":
        """What it moves with, and is destroyed with. Setting it leaves it where it is."""
        row = self._runtime.entities.parents.get(self._row())
        return None if row is None else self._runtime.entity_at(row)

    @parent.setter
    def parent(self, value: "Entity | None") -> None:
        self._runtime.entities.set_parent(self._row(), None if value is None else row_of(value, "parent"))

    @property
    def children(self) -> "list[Entity]":
        """Those whose parent it is."""
        return [*map(self._runtime.entity_at, self._runtime.entities.children.get(self._row(), ()))]

    def get(self, key: str, default: Data = None) -> Data:
        """A copy of one of the game's own values, from its `data` or from `set`."""
        self._row()
        value = self._runtime.cast.data.get(self._id, checks.text(key, "key"))
        return default if value is None else value

    def set(self, key: str, value: Data = None) -> None:
        """Keep a value of the game's own, which any script can read, and which is in saved games."""
        self._row()
        self._runtime.cast.data.update(self._id, {checks.text(key, "key"): value})

    def add_script(self, path: str) -> None:
        """Run a Lua or Python file in which `self` is this entity, beside any scripts that it has."""
        self._row()
        self._runtime.cast.add_script(self._id, checks.text(path, "path")).call("on_start")

    def damage(self, amount: float) -> None:
        """Call its scripts' `on_damage` at once. What damage means is up to them."""
        self._row()
        self._runtime.cast.tell(self._id, "on_damage", checks.amount(amount, "amount"))

    def destroy(self) -> None:
        """Its children go too. Doing it twice is harmless."""
        self._runtime.cast.destroy(self._id)

    def __repr__(self) -> str:
        return f"<Entity {self.name or self._id}>" if self.exists else "<Entity, destroyed>"


def _label(text: str, name: str) -> str:
    if len(checks.text(text, name)) > _LONGEST_LABEL:
        raise ValueError(f"{name} can be at most {_LONGEST_LABEL} characters long.")
    return text


def row_of(entity: Entity, name: str) -> int:
    if not isinstance(entity, Entity):
        raise TypeError(f"{name} must be an entity, not {entity!r}.")
    return entity._row()
