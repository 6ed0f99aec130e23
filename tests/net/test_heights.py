"""Floors, wrecks and paint, as other players and recordings have them."""

import itertools

import numpy as np
import pytest
from ai.scenes import simulation
from city.towers import floors_of, lot, tower_files
from net.rig import Slow, Table, city_of, project
from replay.test_replays import record, replay

from glowtown.city.interior.pieces import damaged_pieces

SIEGE = """
local floors
function on_start()
  floors = game.city.buildings[1].floors
  game.spawn_horde(20, {at = floors[2].rooms[2].position, kind = "runner"}):chase(floors[3].rooms[1].position)
  floors[1].stairs:barricade(70)
  floors[2].partitions[1]:damage(30)
end
function on_tick()
  if game.ticks == 20 then game.city:paint("house", 0, 5, 3, 4) end
  if game.ticks == 30 then game.city:paint("water", 11, 0, 3, 3) game.city:dress(0.5) end
  if game.ticks == 40 then game.blast(floors[2].rooms[3].position, 5, 500) end
  if game.ticks == 50 then game.city:building_at({4, 0, 20}).floors[1].walls[2]:damage(999) end
end
"""


@pytest.fixture
def source(tmp_path):
    return project(tmp_path, SIEGE, drawing=lot("O"), **tower_files("O", 3))


def everything(game):
    city = simulation(game).city
    wrecks = sorted(key for key, lost in city.dressing_damage.items())
    return city_of(game), city.strokes, damaged_pieces(city), wrecks, [each.type for each in game.city.buildings]


def test_players_who_come_early_or_late_have_the_same_city_and_see_agents_upstairs(source):
    table = Table(source)
    early = table.join()
    table.step(70)
    late = table.join()
    table.step(10)
    assert all(everything(table.game)) and everything(early) == everything(late) == everything(table.game)
    heights = table.game.hordes[0].positions[:, 1]
    [crowd] = simulation(late).snapshot().crowds
    assert heights.min() >= 3 and np.median(crowd.height) == pytest.approx(np.median(heights), abs=0.8)


def test_a_client_predicts_its_own_jump_and_climb(source):
    table = Table(source)
    client = table.join(net=Slow(table, 3))
    table.step(20)
    table.step(2, {client: {"held": frozenset({"jump"})}})
    assert client.player.position.y > 0.2 and table.game.player.position.y == 0
    table.step(40)
    path = table.game.find_path(floors_of(table.game)[1].rooms[0].position, floors_of(table.game)[2].rooms[0].position)
    foot, head = next((a, b) for a, b in itertools.pairwise(path) if b.y > a.y)
    table.game.player.position = foot
    table.step(20)
    table.step(26, {client: {"move": ((head - foot) * (1, 0, 1)).normalised()[::2]}})
    predicted = client.player.position
    table.step(20)
    assert predicted.y > 5.99 and table.game.player.position.distance(predicted) < 0.05


def test_a_recording_paints_and_climbs_the_same_way_again(source, tmp_path):
    played = record(source, tmp_path / "run.replay")
    again, difference, _ = replay((tmp_path / "run.replay").read_bytes())
    assert not difference and again.simulation.state_hash() == played.simulation.state_hash()
    assert len(again.simulation.city.strokes) == 3
