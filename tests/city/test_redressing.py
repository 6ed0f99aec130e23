"""After a stroke of paint, dressing is redone only round it."""

import random

import pytest
from support import TOWN

import glowtown
from glowtown.city.areas import Area
from glowtown.city.dressing import state
from glowtown.city.dressing.placement import dress
from glowtown.core.jobs import drain
from glowtown.hosts.game import internals

SQUARES = [Area(x, y, 64, 64) for x in (0, 64) for y in (0, 64)]


@pytest.mark.parametrize("seed", range(2))
def test_patched_squares_are_what_dressing_them_whole_would_give(seed, monkeypatch):
    game, chance = glowtown.Game(TOWN), random.Random(seed)
    city = internals(game).simulation.city
    for square in SQUARES:
        state.outdoors(city, square, square)
    dressed = []
    monkeypatch.setattr(state, "dress", lambda city, *area: dressed.append(area) or dress(city, *area))
    for what in ("road", "water", "park", "shop", "office", "ground", "house"):
        x, y = (chance.choice([0, 55, 60]) + chance.randrange(8) for _ in range(2))
        game.city.paint(what, x, y, chance.randint(1, 10), chance.randint(1, 10))
        for square in SQUARES:
            state.outdoors(city, square, square)
            assert state.already_dressed(city, square).tobytes() == drain(dress(city, *square)).tobytes()
    assert sum(width * height for _, _, width, height in dressed) < 7 * 64 * 64
