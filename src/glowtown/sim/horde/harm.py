"""Aiming at agents, hurting them, and knocking them back."""

import math
from typing import TYPE_CHECKING

import numpy as np

from glowtown.core.arrays import Ints, Vec3
from glowtown.world.crowd import AGENT_RADIUS, Column, length_of, unit
from glowtown.world.crowd_view import AGENT_METRES, DYING
from glowtown.world.events import Blast, Deaths

if TYPE_CHECKING:
    from glowtown.sim.horde.hordes import Hordes

_FASTEST_KNOCK = 25.0
_KNOCK_PER_DAMAGE = 0.35
_NOISE_PER_METRE = 15.0
"""How far a blast is heard, for each metre of its radius."""
_BODY_RADIUS = AGENT_RADIUS * 1.2
"""For rays, which should count an arm as a hit."""


class Harm:
    def __init__(self, hordes: "Hordes") -> None:
        self._hordes = hordes
        self.unreported: list[tuple[int, float, float]] = []
        """The horde, x and z of each who has died since the last tick."""

    def hurt(self, rows: Ints, damage: float | Column, knock: Column | None = None) -> int:
        """For distinct, living agents. `knock` is (2, n), in metres a second. Returns how many died."""
        agents, tick = self._hordes.agents, self._hordes.world.tick
        agents.health[rows] = np.maximum(agents.health[rows] - np.minimum(damage, 1e9), 0)
        agents.hurt_tick[rows] = tick
        if knock is not None:
            velocity = agents.velocity[:, rows] + knock / self._hordes.trait("weight", rows)
            agents.velocity[:, rows] = velocity / np.maximum(length_of(velocity) / _FASTEST_KNOCK, 1)
        dead = rows[agents.health[rows] <= 0]
        agents.state[dead], agents.state_tick[dead], agents.wish[:, dead] = DYING, tick, 0
        agents.gaze[:, dead] = agents.heading[:, dead]
        self.unreported += zip(agents.horde[dead].tolist(), *agents.position[:, dead].tolist(), strict=True)
        return len(dead)

    def hurt_within(self, centre: Vec3, radius: float, damage: float, knock: float, horde: int | None = None) -> int:
        """Both are full at the centre, and fade to nothing at the radius."""
        rows, away, distance = self.within(centre, radius, horde)
        if not len(rows):
            return 0
        share = 1 - distance / radius
        return self.hurt(rows, damage * share, unit(away) * (knock * share))

    def blast(self, blast: Blast) -> None:
        if len(self._hordes.agents):
            self.hurt_within(blast.position, blast.radius, blast.damage, min(blast.damage * _KNOCK_PER_DAMAGE, 1e3))
            self._hordes.noise(blast.position, blast.radius * _NOISE_PER_METRE)

    def within(self, centre: Vec3, radius: float, horde: int | None = None) -> tuple[Ints, Column, Column]:
        """The rows of the living, the (2, n) way out to each, and how far it is to the line from feet to head."""
        (x, y, z), radius = centre, min(radius, 1e10)
        away = self._hordes.agents.position - np.array([[x], [z]], np.float32)
        distance = length_of(away)
        rows = self._living((distance < radius).nonzero()[0], horde)
        away, distance = away.take(rows, axis=1), distance.take(rows).astype(np.float64)
        if not len(rows) or 0 <= y <= AGENT_METRES * min([kind.size for kind in self._hordes.kinds]):
            return rows, away, distance
        up = y - np.clip(y, 0, AGENT_METRES * self._hordes.trait("size", rows).astype(np.float64))
        distance = np.sqrt(distance * distance + up * up)
        near = distance < radius
        return rows[near], away[:, near], distance[near]

    def cast_ray(
        self, origin: Vec3, direction: Vec3, reach: float, horde: int | None = None
    ) -> tuple[int, float, Vec3] | None:
        """The id of the first upright cylinder that it enters, the distance and the normal."""
        agents, (dx, dy, dz) = self._hordes.agents, direction
        if not len(agents):
            return None
        flat = math.sqrt(dx * dx + dz * dz)
        ux, uz = (dx / flat, dz / flat) if flat > 1e-9 else (1.0, 0.0)
        x, z = agents.position[0] - origin[0], agents.position[1] - origin[2]
        aside, widest = x * uz - z * ux, _BODY_RADIUS * max([kind.size for kind in self._hordes.kinds])
        rows = (np.abs(aside) < widest).nonzero()[0]
        along = x.take(rows) * ux + z.take(rows) * uz
        if not len(rows := self._living(rows[(along > -widest) & (along < reach + widest)], horde)):
            return None
        size = self._hordes.trait("size", rows).astype(np.float64)
        x, z, aside = (column[rows].astype(np.float64) for column in (x, z, aside))
        half_chord = np.sqrt(np.maximum(size * size * (_BODY_RADIUS * _BODY_RADIUS) - aside * aside, 0))
        side_in, side_out = ((x * ux + z * uz + sign * half_chord) / max(flat, 1e-9) for sign in (-1, 1))
        feet, head = ((height - origin[1]) / (dy or 1e-12) for height in (0, size * AGENT_METRES))
        enters, leaves = np.maximum(side_in, np.minimum(feet, head)), np.minimum(side_out, np.maximum(feet, head))
        hits = np.flatnonzero((half_chord > 0) & (enters >= 0) & (enters <= np.minimum(leaves, reach)))
        if not len(hits):
            return None
        first = hits[enters[hits].argmin()]
        distance = float(enters[first])
        nx, nz = unit(np.array([dx * distance - x[first], dz * distance - z[first]])).tolist()
        normal = (nx, 0.0, nz) if distance == side_in[first] else (0.0, -math.copysign(1, dy), 0.0)
        return agents.id.item(rows[first]), distance, normal

    def report_deaths(self) -> None:
        by_horde: dict[int, list[Vec3]] = {}
        for horde, x, z in self.unreported:
            by_horde.setdefault(horde, []).append((x, 0.0, z))
        self._hordes.world.events += [Deaths(horde, tuple(places)) for horde, places in by_horde.items()]
        self.unreported = []

    def _living(self, rows: Ints, horde: int | None) -> Ints:
        agents = self._hordes.agents
        if horde is not None and len(rows):
            rows = rows[agents.horde.take(rows) == horde]
        return rows[agents.state.take(rows) != DYING] if len(rows) else rows
