"""`raycast` and `near` use an index, which must agree with looking at every entity, and must look at few."""

import math
import random

import numpy as np
import pytest

import glowtown
from glowtown.hosts.game import internals
from glowtown.sim.loose_grid import LooseGrid


def first_ball(balls, origin, direction, reach):
    """By looking at them all."""
    hits = []
    for ball in balls:
        offset = ball.position - origin
        along = offset.dot(direction)
        depth = (ball.scale.x / 2) ** 2 - (offset.dot(offset) - along * along)
        if ball.visible and ball.model and depth >= 0 and 0 <= along - math.sqrt(depth) <= reach:
            hits.append((along - math.sqrt(depth), ball))
    return min(hits, key=lambda hit: hit[0])[1] if hits else None


@pytest.mark.parametrize("seed", range(2))
def test_queries_agree_with_looking_at_everything_whatever_has_changed(seed):
    game, chance = glowtown.Game(), random.Random(seed)

    def place():
        return glowtown.Vec3(chance.uniform(-40, 40), chance.uniform(0, 4), chance.uniform(-40, 40))

    def spawn():
        return game.spawn("sphere", position=place(), scale=chance.choice([1, 2, 3, 3, 12]), tags=[chance.choice("ab")])

    balls = [spawn() for _ in range(120)]
    for ball in balls[:5]:
        ball.parent = game.spawn(position=(0, 500, 0))
    game.spawn(position=(5000, 0, 0), body={"shape": "sphere"})
    entities = internals(game).entities
    hits = 0
    for turn in range(150):
        ball = chance.choice(balls)
        match turn % 10:
            case 0:
                balls.append(spawn())
            case 1:
                balls.remove(ball)
                ball.destroy()
            case 2:
                ball.visible = not ball.visible
            case 3:
                ball.model = None if ball.model else "sphere"
            case 4:
                ball.scale = chance.uniform(1, 20)
            case 5:
                for each in chance.sample(balls, 60):
                    each.position = place()
            case 6:  # as physics does
                rows = np.array(entities.rows()[:100])
                entities.set_poses(rows, entities.poses[rows, :7] + (chance.uniform(-9, 9), 0, 0, 0, 0, 0, 0))
            case 7:
                (ball.parent or ball).position += (9, 0, 0)
                game.step()
            case _:
                ball.position = place()
        origin = place()
        direction = (ball.position - origin if ball in balls else place()).normalised()
        hit = game.raycast(origin, direction, 60)
        assert (hit and hit.entity) == first_ball(balls, origin, direction, 60)
        hits += bool(hit)
        radius, tag = chance.choice([3, 15, 100]), chance.choice([None, "a"])
        near = [each for each in balls if each.position.distance(origin) <= radius and tag in (None, *each.tags)]
        assert game.near(origin, radius, tag) == sorted(near, key=lambda each: each.position.distance(origin))
    assert hits > 80


def test_of_two_in_one_place_a_ray_hits_the_same_one_whichever_was_filed_first():
    game = glowtown.Game()
    game.spawn("box", position=(0, 0, 5))
    last = game.spawn("box", position=(0, 0, 5))
    assert game.raycast((0, 0, 0), (0, 0, 1)).entity == last
    assert game.raycast((-0.5, 0, 5), (0, 0, 1)).normal == (-1, 0, 0)  # along a face, from a point on it


def test_the_grid_offers_as_few_among_ten_times_as_many():
    counts = []
    for side in (40, 128):
        z, x = np.divmod(np.arange(side * side), side)
        grid = LooseGrid()
        grid.grow(side * side)
        grid.place_all(np.arange(side * side), np.array([x, 0 * x, z]) * 5.0, np.ones(side * side))
        [level] = grid.levels.values()
        on_ray = sum(len(rows) for rows, _ in level.along((20, 0, 20), (0.6, 0, 0.8), 100))
        counts.append((len(grid.near(50, 50, 10)), on_ray))
        assert not [*level.along((20, 2, 20), (0.6, 0, 0.8), 1e5)]  # over them all
    assert counts[0] == counts[1]
    assert 12 < min(counts[0]) <= max(counts[0]) < 80


def test_a_query_files_again_only_those_that_have_moved(monkeypatch):
    game = glowtown.Game()
    boxes = [game.spawn("box", position=(3 * index, 0, 0)) for index in range(200)]
    assert game.raycast((-5, 0, 0), (1, 0, 0)).entity == boxes[0]
    filed = []
    monkeypatch.setattr(LooseGrid, "place", lambda grid, row, *ball: filed.append(row))
    monkeypatch.setattr(LooseGrid, "place_all", lambda grid, rows, *balls: filed.extend(rows))
    boxes[7].position += (0, 1, 0)
    for _ in range(2):
        game.step()
        game.raycast((-5, 0, 0), (1, 0, 0))
        game.near((0, 0, 0), 5)
    assert len(filed) == 1


def test_a_ray_follows_an_entity_that_is_given_a_larger_model():
    game = glowtown.Game()

    def sheet(half):
        return [(-half, 0, -half), (half, 0, -half), (0, 1, half)], [(0, 2, 1)]

    entity = game.spawn(game.make_model(*sheet(1)))
    assert game.raycast((30, 5, 0), (0, -1, 0)) is None
    entity.model = game.make_model(*sheet(40))
    assert game.raycast((30, 5, 0), (0, -1, 0)).entity == entity


def test_a_ray_follows_a_model_that_is_reloaded_larger():
    game = glowtown.Game()
    small, large = (game.spawn(game.make_model([(-x, 0, -x), (x, 0, -x), (0, 1, x)], [(0, 2, 1)])) for x in (1, 40))
    large.visible = False
    assert game.raycast((30, 5, 0), (0, -1, 0)) is None
    entities = internals(game).entities
    reloaded, source = map(entities.visuals.model_of, entities.rows())
    reloaded.imported = source.imported  # as the asset manager does when a file has changed
    assert game.raycast((30, 5, 0), (0, -1, 0)).entity == small
