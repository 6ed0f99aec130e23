"""Lets hordes with different targets pass each other.

An agent queues behind whoever is in front, which would be for ever if that one were coming the other way, or had
arrived. So separation leaves such pairs out. They slow down and step aside instead, each keeping to its right, and
where there is no room for that they squeeze past. Agents with the same targets are never such a pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glowtown.world.crowd import AgentTable, Column, Order, length_of

_SAME_WAY = 0.75
"""The least cosine between two headings for one to queue behind the other."""
_STANDING_SPEED = 0.6
"""Those who stand in a crowd are jostled at up to this."""
_GATHERING_METRES = 6.0
_GATHERING_SPREAD = 0.5
"""Those round a target reach that far from it, and this much further for the square root of their number."""
_NOTICE_METRES = 0.9
_SHOULDER_METRES = 0.6
_KEEP_RIGHT_METRES = 0.15
"""An agent steps to its left only for someone who is further than this to its right."""
_SIDESTEP_RATE = 2.0
"""Metres a second, for each metre by which their shoulders overlap."""
_FASTEST_SIDESTEP = 0.4
_SQUEEZE_SPEED = 1.4


@dataclass(frozen=True)
class Passes:
    """A place for each neighbour whom an agent of a slice is passing."""

    rows: Column
    """The agent's, within the slice."""
    aim: Column
    offset: Column
    """From the agent to its neighbour."""

    def give_way(self, agents: AgentTable, push: Column, speed: Column) -> None:
        """Adds their sidesteps to the slice's `push`, and limits its `speed`."""
        rows = self.rows
        to_right = self.offset[1] * self.aim[0] - self.offset[0] * self.aim[1]
        overlap = np.maximum(_SHOULDER_METRES - np.abs(to_right), 0) * (length_of(self.offset) < _NOTICE_METRES)
        rightward = np.bincount(rows, np.copysign(overlap, _KEEP_RIGHT_METRES - to_right)).take(rows) * _SIDESTEP_RATE
        sidestep = np.minimum(np.maximum(rightward, -_FASTEST_SIDESTEP), _FASTEST_SIDESTEP).astype(np.float32)
        # An agent may be here several times, always with the same sidestep, which is added once.
        push[0][rows] -= self.aim[1] * sidestep
        push[1][rows] += self.aim[0] * sidestep
        squeezing = rows[overlap > 0]
        speed[squeezing] = np.minimum(speed.take(squeezing), _SQUEEZE_SPEED)
        # Veering from the thick of the other horde would turn them into its queue.
        agents.veer[rows] = 0


class Passing:
    """Finds who must pass whom. All that it holds is derived, and so isn't saved."""

    def __init__(self) -> None:
        self._known: object = None

    def refresh(self, agents: AgentTable, orders: Sequence[Order]) -> None:
        """Hordes with the same targets are one stream."""
        targets = {order.targets.tobytes(): order.targets for order in orders}
        self._agents = agents
        self._targets = list(targets.values())
        if len(targets) < 2:
            return
        numbers = {key: number for number, key in enumerate(targets, 1)}
        streams = sorted((horde, numbers[order.targets.tobytes()]) for order in orders for horde in order.hordes)
        if self._known != (known := (len(agents), agents.id.item(-1), streams)):
            self._known = known
            hordes, stream_of_horde = np.array(streams, np.int32).T
            # As in the slots of `Neighbours`, place 0 stands for nobody.
            self._streams = np.zeros(len(agents) + 1, np.min_scalar_type(len(targets)))
            self._streams[1:] = stream_of_horde.take(hordes.searchsorted(agents.horde))
            self._reaches = (_GATHERING_METRES + _GATHERING_SPREAD * np.sqrt(np.bincount(self._streams))).tolist()

    def take_out(self, first_row: int, others: Column, aim: Column) -> Passes | None:
        """`others` is (slots, n): the rows, plus 1, of those near each agent of a slice. Any to be passed become 0."""
        if len(self._targets) < 2:
            return None
        count = others.shape[1]
        streams = self._streams.take(others, mode="wrap")
        strangers = (streams != self._streams[first_row + 1 : first_row + count + 1]) & (streams != 0)
        pairs = strangers.ravel().nonzero()[0]
        if not len(pairs):
            return None
        agents = self._agents
        mine = pairs - pairs // count * count
        theirs = others.take(pairs).astype(np.intp) - 1
        agreement = agents.desired_heading[0].take(theirs) * aim[0].take(mine)
        agreement += agents.desired_heading[1].take(theirs) * aim[1].take(mine)
        passes = agreement < _SAME_WAY
        standing = (~passes & (agents.speed.take(theirs) < _STANDING_SPEED)).nonzero()[0]
        if len(standing):
            standing = standing[self._is_gathering(theirs.take(standing))]
        if len(standing):
            passes[standing] = ~self._is_gathering(mine.take(standing) + first_row)
        chosen = passes.nonzero()[0]
        others.put(pairs.take(chosen), 0)
        mine = mine.take(chosen)
        offset = agents.position.take(theirs.take(chosen), axis=1) - agents.position.take(mine + first_row, axis=1)
        return Passes(mine, aim.take(mine, axis=1), offset)

    def _is_gathering(self, rows: Column) -> Column:
        """Whether each is in the crowd round a target of its own."""
        near = np.zeros(len(rows), bool)
        streams = self._streams.take(rows + 1)
        position = self._agents.position.take(rows, axis=1)[:, None]
        for stream in np.bincount(streams).nonzero()[0].tolist():
            targets = self._targets[stream - 1].T.astype(np.float32)[:, :, None]
            is_within = length_of(position - targets[::2]) < targets[3] + self._reaches[stream]
            near |= is_within.any(axis=0) & (streams == stream)
        return near
