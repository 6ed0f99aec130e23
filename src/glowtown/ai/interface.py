"""What the engine asks of an AI back end. The engine owns the agents, and spawns, hurts, saves and draws them."""

from collections.abc import Mapping
from typing import Protocol

from glowtown.core.arrays import Ints
from glowtown.world.crowd import Blows, Column, Ground, Situation
from glowtown.world.layers import Layer, Obstacles, Spot, Stairway

Place = tuple[float, float]
"""x and z."""


class Agents(Protocol):
    """NumPy columns, whose last axis has a place for each agent in order of id. Pairs are (2, n): the x, then the z.

    Change them in place, and keep none from one step to the next. The first five are only to be read.
    """

    id: Column
    horde: Column
    """As in an order's `hordes`."""
    kind: Column
    """An index into the situation's `kinds`."""
    health: Column
    lured_until: Column
    """The tick when it will forget the noise that it heard."""
    position: Column
    velocity: Column
    """The engine adds knock-back to it."""
    heading: Column
    """Of unit length."""
    speed: Column
    """How fast it really moved in this tick."""
    walked: Column
    """Metres so far, which swings its legs."""
    state: Column
    """0 while it moves and 1 while it attacks. The engine sets 2, for dying, which must be left so."""
    state_tick: Column
    """When that state began."""
    layer: Column
    """0 on the ground, or else the number of a layer that `AiExtras.add_layer` was given."""
    height: Column
    """Of its feet."""

    def __len__(self) -> int: ...


class Ai(Protocol):
    def begin(self, ground: Ground) -> None:
        """Forget everything, and take up a level."""

    def ground_changed(self, x: Ints, y: Ints) -> None:
        """These cells of the ground's grids have new values."""

    def step(self, agents: Agents, situation: Situation) -> Blows:
        """Move the agents on by a tick, in place."""

    def find_path(self, start: Place, goal: Place, reach: float) -> list[Place] | None:
        """The corners of a walk that breaks nothing, ending at `goal`; or None if there is none within `reach`."""

    def save(self) -> Mapping[str, Column]:
        """Whatever else the future depends on."""

    def restore(self, saved: Mapping[str, Column]) -> None:
        """Straight after `begin`, and after any layers, stairs and obstacles have been given."""


class AiExtras(Protocol):
    """A back end has all of these or none. Without them, agents keep to the ground and meet only walls and water."""

    def add_layer(self, layer: Layer) -> None: ...

    def layer_changed(self, layer: int, x: Ints, y: Ints) -> None:
        """These cells of the map have new values in a layer's grids."""

    def set_stairway(self, key: int, stairway: Stairway) -> None:
        """In place of any with the same key."""

    def obstacles_changed(self, removed: Obstacles, added: Obstacles) -> None:
        """An owner's obstacles on one layer are always removed together."""

    def are_free(self, position: Column, layer: Column) -> Column:
        """Whether an agent at each of (2, n) places would be clear of every wall and obstacle."""

    def find_walk(self, start: Spot, goal: Spot, reach: float, through_walls: bool) -> list[Spot] | None:
        """As `find_path`, but over every layer. With `through_walls`, it breaks whatever a chasing agent would."""
