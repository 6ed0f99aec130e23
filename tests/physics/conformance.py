"""What must hold on every back end. The browser runs this very file, so it needs no pytest."""

import itertools
import json
import math

import numpy as np

import glowtown
from glowtown.hosts.game import internals
from glowtown.physics import shapes
from glowtown.physics.backends import built_in_physics
from glowtown.physics.interface import Body
from glowtown.world.actions import Actions
from glowtown.world.events import Collision, Crossing

CASES = []


def case(function):
    CASES.append(function)
    return function


def near(actual, expected, within=0.05):
    assert np.abs(np.subtract(actual, expected)).max() <= within, f"{actual} is not within {within} of {expected}"


def put(game, position, kind="dynamic", visual="box", scale=1, rotation=(0, 0, 0, 1), **body):
    return game.spawn(visual, position=position, scale=scale, rotation=rotation, body={"kind": kind, **body})


def with_floor(**options):
    game = glowtown.Game(**options)
    return game, put(game, (0, -0.5, 0), "static", scale=(100, 1, 100))


def put_walker(game, x=0, z=0):
    return put(game, (x, 1.05, z), "character", "capsule")


def turn(axis, degrees):
    return glowtown.Quat.from_axis_angle(axis, degrees)


def put_sheet(game, position, cells, metres, **options):
    """A level square of many triangles."""
    x, z = (np.mgrid[: cells + 1, : cells + 1] / cells - 0.5) * metres
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + np.array([0, 1, cells + 1, 1, cells + 2, cells + 1])).reshape(-1, 3)
    return put(game, position, "static", game.make_model(np.dstack([x, 0 * x, z]), triangles), shape="mesh", **options)


def put_slope(game, z, degrees, is_mesh=False):
    """It is 60 m square, rises along X, and passes through (0, 0, z)."""
    tilt = turn((0, 0, 1), degrees)
    if is_mesh:
        return put_sheet(game, (0, 0, z), 20, 60, rotation=tilt)
    return put(game, np.add(tilt.rotate((0, -0.5, 0)), (0, 0, z)), "static", scale=(60, 1, 60), rotation=tilt)


def events(game, ticks, *listeners, move=(0, 0)):
    simulation, heard = internals(game).simulation, []
    for entity in listeners:
        simulation.bodies.listen(entity._id)
    for _ in range(ticks):
        heard += simulation.tick([Actions(move)])
    return heard


def ray(game, origin, direction, *ignore):
    return internals(game).simulation.bodies.cast_ray(origin, direction, 100, [entity._id for entity in ignore])


@case
def a_body_falls_as_gravity_says_and_a_change_of_gravity_wakes_it():
    game, _ = with_floor()
    crate = put(game, (0, 20, 0))
    game.step(30)
    near(crate.position, (0, 20 - 9.81 / 2, 0), 0.1)
    near(crate.velocity, (0, -9.81, 0))
    game.step(120)
    assert crate.sleeping
    game.physics.gravity = (0, 2, 0)
    game.step(30)
    near(crate.position[1], 1.5, 0.1)


@case
def each_shape_rests_at_its_own_height_and_follows_its_scale():
    game, _ = with_floor()
    heights = {"box": 0.5, "sphere": 0.5, "cylinder": 0.5, "capsule": 1}
    things = [put(game, (5 * n, 2, 0), visual=visual, upright=True) for n, visual in enumerate(heights)]
    game.step(90)
    near([thing.position[1] for thing in things], list(heights.values()))
    for thing in things:
        thing.scale = 2
    game.step(90)
    near([thing.position[1] for thing in things], [2 * height for height in heights.values()])
    # Only the box fills its corners.
    assert [ray(game, (5 * n + 0.9, 9, 0.9), (0, -1, 0))[0] == thing._id for n, thing in enumerate(things)] == [
        *(True, False, False, False)
    ]


@case
def a_push_depends_on_mass_and_spins_a_body_when_off_centre():
    game = glowtown.Game()
    game.physics.gravity = (0, 0, 0)
    light, heavy = put(game, (0, 0, 0), mass=2), put(game, (0, 9, 0), mass=2)
    heavy.velocity, heavy.mass = (0, 0, 1), 8
    light.push((4, 0, 0))
    heavy.push((4, 0, 0), at=(0, 9, 0.5))
    near([light.velocity, light.spin, heavy.velocity], [(2, 0, 0), (0, 0, 0), (0.5, 0, 1)])
    near(heavy.spin, (0, math.degrees(4 * 0.5 / (8 / 6)), 0), 0.5)
    light.spin = (0, 90, 0)
    game.step(30)
    near([light.position, light.rotation.rotate((1, 0, 0))], [(2, 0, 0), (0, 0, -1)])


@case
def friction_drag_and_bounce_have_their_effects():
    game, _ = with_floor()
    sliders = [put(game, (0, 0.5, 3 * n), **body) for n, body in enumerate([{}, {"drag": 2}, {"friction": 0}])]
    for slider in sliders:
        slider.velocity = (5, 0, 0)
    ball = put(game, (0, 5.5, -5), visual="sphere", bounce=0.8)
    game.step(55)
    near(ball.position[1], 0.5 + 5 * 0.8**2, 0.5)
    plain, dragged, slippery = (slider.position[0] for slider in sliders)
    assert dragged + 0.5 < plain < slippery - 1


@case
def a_sleeper_wakes_when_its_support_goes_or_moves():
    for change in (lambda shelf: shelf.destroy(), lambda shelf: setattr(shelf, "position", (9, 3, 0))):
        game, _ = with_floor()
        shelf = put(game, (0, 3, 0), "static")
        stack = [put(game, (0, 4 + n, 0)) for n in range(2)]
        walker = put(game, (0, 9.1, 20), "character", "capsule")
        perch = put(game, (0, 7.5, 20), "static")
        game.step(120)
        assert all(each.sleeping for each in [*stack, walker])
        change(shelf)
        change(perch)
        game.step(60)
        near([each.position[1] for each in [*stack, walker]], [0.5, 1.5, 1.02])


@case
def fast_bodies_do_not_pass_through_thin_walls():
    for kind, body in (("static", {}), ("kinematic", {}), ("kinematic", {"bullet": True})):
        game = glowtown.Game()
        game.physics.gravity = (0, 0, 0)
        put(game, (20, 0, 0), kind, scale=(0.3, 60, 60))
        shots = [put(game, (0, 0, 2 * n), visual=("box", "sphere")[n % 2], scale=0.1, **body) for n in range(8)]
        for n, shot in enumerate(shots):
            shot.velocity = (30 + 53 * n, 0, 0)
        game.step(30)
        assert all(shot.position[0] < 20 for shot in shots), [shot.position for shot in shots]


@case
def a_kinematic_body_carries_and_shoves_but_is_not_moved():
    game, _ = with_floor()
    lift, plough = put(game, (0, 1, 0), "kinematic", scale=(4, 1, 4)), put(game, (0, 0.5, 9), "kinematic")
    load, snow = put(game, (0, 2, 0)), put(game, (2, 0.5, 9))
    game.step(90)
    for tick in range(1, 61):
        lift.position, plough.position = (0, 1 + tick / 30, 0), (tick / 15, 0.5, 9)
        game.step()
    near(lift.velocity, (0, 1, 0))
    game.step(30)
    near([lift.position, lift.velocity, load.position], [(0, 3, 0), (0, 0, 0), (0, 4, 0)])
    assert snow.position[0] > 4.9


@case
def nothing_passes_through_a_kinematic_body_whichever_of_the_two_is_fast():
    game, lanes = glowtown.Game(), []
    speeds = (0, 12), (0, 90), (3, 12), (-3, 20), (25, 0)
    for lane, ((rise, fall), shape) in enumerate(itertools.product(speeds, ("box", "mesh"))):
        deck = put(game, (0, 0, 30 * lane), "kinematic", scale=(30, 0.05, 20), shape=shape)
        things = [
            put(game, (2 * n - 6, 3 + 0.07 * n, 30 * lane), "dynamic", visual, 0.1 + 0.2 * (n % 3), turn((1, 2, 3), n))
            for n, visual in enumerate(["box", "sphere", "capsule", "cylinder"] * 2)
        ]
        things.append(put(game, (-9, 4, 30 * lane), "character", "capsule"))
        for thing in things:
            thing.velocity = (0, -fall, 0)
        lanes.append((deck, rise, things))
    for _ in range(25):
        for deck, rise, _ in lanes:
            deck.position += (0, rise / 30, 0)
        game.step()
    for deck, rise, things in lanes:
        assert all(thing.position.y > deck.position.y for thing in things), (rise, [each.position for each in things])


@case
def a_thin_flipper_hits_a_sleeping_ball_and_a_press_forces_nothing_through_the_floor():
    game, _ = with_floor()
    flipper, ball = put(game, (0, 0.3, 0), "kinematic", scale=(4, 0.6, 0.1)), put(game, (1.6, 0.1, -1), scale=0.2)
    press, crate = put(game, (0, 2.6, 20), "kinematic", scale=(9, 1, 4)), put(game, (0, 0.5, 20))
    walker = put_walker(game, 3, 20)
    game.step(70)
    assert ball.sleeping
    for tick in range(1, 6):
        flipper.rotation = turn((0, 1, 0), 20 * tick)
        press.position -= (0, 0.37, 0)
        game.step()
    assert ball.velocity.length() > 10
    press.destroy()
    game.step(30)
    assert crate.position.y > 0.45
    near(walker.position.y, 1.02)


def slide(game, things, velocity, ticks):
    """Launches each. Returns how high each rose on the way, and how far it went."""
    game.step(8)
    starts = np.array([thing.position for thing in things])
    for thing in things:
        thing.velocity = velocity
    heights = []
    for _ in range(ticks):
        game.step()
        heights.append([thing.position.y for thing in things])
    ways = np.array([thing.position for thing in things]) - starts
    return np.max(heights, axis=0) - starts[:, 1], np.hypot(ways[:, 0], ways[:, 2])


@case
def seams_between_boxes_and_between_triangles_are_not_felt():
    def tiles(z, kind="static", thickness=1.0, **body):
        for x, row in itertools.product(range(-1, 7), range(-2, 3)):
            put(game, (2 * x, -thickness / 2, z + 2 * row), kind, scale=(2, thickness, 2), friction=0.05, **body)

    def odd_boxes(z):
        for x in range(-1, 7):
            size = 3.5, (1, 0.2, 3)[x % 3], 11 + x
            put(game, (2 * x, -size[1] / 2, z), "static", "box", size, turn((0, 1, 0), 5 * (x // 2)), friction=0.05)

    floors = (
        lambda z: put(game, (0, -0.5, z), "static", scale=(30, 1, 20), friction=0.05),
        lambda z: put_sheet(game, (0, 0, z), 28, 28, friction=0.05),
        tiles,
        lambda z: tiles(z, "kinematic", 0.02),
        lambda z: tiles(z, shape="mesh"),
        lambda z: tiles(z, shape="convex"),
        odd_boxes,
    )
    sliders = ("box", 1), ("box", 0.2), ("sphere", 0.6), ("cylinder", 0.6)
    for speed, ticks in ((3, 36), (20, 16)):
        game, things = glowtown.Game(), []
        for lane, floor in enumerate(floors):
            floor(30 * lane)
            for n, (visual, size) in enumerate(sliders):
                things.append(
                    put(game, (0.3, size / 2, 30 * lane + 1.5 * n - 3), "dynamic", visual, size, friction=0.05)
                )
        hops, ways = slide(game, things, (speed, 0, speed / 7), ticks)
        near(hops, 0, 0.01)
        near(ways.reshape(-1, len(sliders)) / ways[: len(sliders)], 1, 0.06)


@case
def a_wall_of_blocks_and_a_moving_deck_of_tiles_are_smooth_too():
    game = glowtown.Game()
    deck = game.spawn(None)
    for x in range(16):
        put(game, (x, -0.5, 0), "kinematic", friction=0).parent = deck
        put(game, (x, 0, 9), "static", scale=(1, 9, 1), friction=0)
    slider, scraper = put(game, (0, 0.5, 0), friction=0), put(game, (0, 0, 8), friction=0)
    game.physics.gravity = (0, -3, 0)
    game.step(5)
    slider.velocity, scraper.velocity = (8, 0, 0), (8, 2, 0)
    for _ in range(45):
        deck.position += (0.05, 0, 0)
        scraper.push((0, 0, 0.3))
        game.step()
    near([*slider.position, *scraper.position[::2]], [12, 0.5, 0, 12, 8], 0.1)


@case
def a_box_in_a_smooth_floor_keeps_its_edges_its_name_and_its_rays():
    game = glowtown.Game()
    blocks = [put(game, (x, -0.5, 0), "static") for x in range(6)]
    crate = put(game, (2, 0.6, 0), scale=0.5)
    (hit,) = events(game, 30, crate, blocks[2])
    assert {hit.a, hit.b} == {crate._id, blocks[2]._id}
    near(crate.position, (2, 0.25, 0), 0.005)
    near(ray(game, (3, 5, 0), (0, -1, 0))[:2], (blocks[3]._id, 5), 1e-3)
    blocks[3].destroy()
    blocks[4].position = (4, 0.5, 0)
    ball = put(game, (3, -0.3, 0), visual="sphere", scale=0.2)
    ball.velocity, crate.velocity = (-9, 0, 0), (8, 0, 0)
    game.step(10)
    near(ball.position.x, 2.6)
    assert 2.9 < crate.position.x < 3.3


@case
def a_collision_has_a_point_and_a_normal():
    game, floor = with_floor()
    wall = put(game, (5, 2, 0), "static", scale=(2, 4, 40))
    ball, walker = put(game, (0, 2, -9), visual="sphere", bounce=1), put_walker(game, 0, 9)
    crate, lift = put(game, (-5, 3, 1), offset=(0, 0, 1)), put(game, (-9, 1, 0), "kinematic", scale=(3, 0.1, 3))
    pebble = put(game, (-9.5, 3, 0.5), visual="sphere", scale=0.2)
    ball.velocity, pebble.velocity = (20, 1, 0), (0, -40, 0)
    walker.walk((9, 0, 0))
    heard = events(game, 25, wall, crate, lift)

    def seen_by(entity, other):
        hit = next(each for each in heard if {each.a, each.b} == {entity._id, other._id})
        return hit.point, np.multiply(hit.normal, 1 if hit.a == entity._id else -1)

    near(seen_by(ball, wall), [(4, 2, -9), (-1, 0, 0)], 0.1)
    near(seen_by(floor, crate), [(-5, 0, 2), (0, -1, 0)])
    near(seen_by(pebble, lift), [(-9.5, 1.05, 0.5), (0, 1, 0)])
    point, normal = seen_by(walker, wall)
    near([point[0], point[2], *normal], [4, 9, -1, 0, 0])
    assert 0 <= point[1] <= 2.05


@case
def a_collision_is_reported_once_with_its_speed_and_only_to_listeners():
    game, floor = with_floor()
    crate, _ = put(game, (0, 5.5, 0)), put(game, (5, 5.5, 0))
    (hit,) = events(game, 45, crate)
    assert {hit.a, hit.b} == {crate._id, floor._id}
    near(hit.speed, math.sqrt(2 * 9.81 * 5), 0.5)
    crate.mass = 7
    assert events(game, 10) == []
    crate.velocity = (0, 3, 0)
    assert len(events(game, 45)) == 1


@case
def a_trigger_notices_what_moves_and_blocks_nothing():
    game, _ = with_floor()
    zone = put(game, (0, 1, 0), "trigger", scale=(2, 4, 2))
    ball, walker, ghost = put(game, (0, 5, 0), visual="sphere"), put_walker(game, -4), put(game, (9, 2, 0), "kinematic")
    assert events(game, 120) == [Crossing(zone._id, ball._id, True)]
    near(ball.position[1], 0.5)
    ball.destroy()
    assert events(game, 2) == [Crossing(zone._id, ball._id, False)]
    walker.walk((4, 0, 0))
    assert events(game, 60) == [Crossing(zone._id, walker._id, entered) for entered in (True, False)]
    zone.position = (9, 2, 0)
    assert events(game, 2) == [Crossing(zone._id, ghost._id, True)]


@case
def rays_see_new_moved_and_removed_bodies_at_once():
    game = glowtown.Game()
    far, close = put(game, (9, 0, 0), "static"), put(game, (5, 0, 0), visual="sphere")
    put(game, (2, 0, 0), "trigger")
    game.physics.gravity = (0, 0, 0)
    for _ in range(2):
        entity, distance, normal = ray(game, (0, 0, 0), (1, 0, 0))
        near([entity, distance, *normal], [close._id, 4.5, -1, 0, 0], 1e-3)
        assert ray(game, (0, 0, 0), (1, 0, 0), close)[0] == ray(game, (5, 0, 0), (1, 0, 0))[0] == far._id
        game.step()
    close.position = (0, 7, 0)
    assert [ray(game, (0, 0, 0), way)[0] for way in ((1, 0, 0), (0, 1, 0))] == [far._id, close._id]
    far.remove_body()
    assert ray(game, (0, 0, 0), (1, 0, 0)) is None
    game.step(3)
    near(close.position, (0, 7, 0))


@case
def a_hinge_swings_to_its_limit_and_its_motor_drives_it():
    game = glowtown.Game()
    tilted = glowtown.Quat.from_axis_angle((1, 2, 3), 50)
    post = put(game, (0, 5, 0), "static", rotation=tilted)
    flap = put(game, (1, 5, 0), scale=(2, 0.2, 1), drag=1)
    hinge = flap.hinge(post, at=(0, 5, 0), axis=(0, 0, 1), least=-30, most=80)
    game.step(150)
    near(hinge.angle, -30, 1)
    near(flap.position, (math.cos(math.radians(30)), 4.5, 0))
    hinge.motor(60)
    flap.mass = 2
    game.step(30)
    near(hinge.angle, 30, 10)  # its load holds it back a little
    game.step(45)
    near(hinge.angle, 80, 1)
    hinge.motor(60, torque=1)
    game.step(150)
    near(hinge.angle, -30, 1)
    post.destroy()
    game.step(90)
    assert not hinge.exists
    assert flap.position[1] < -5


@case
def a_weld_holds_until_it_is_removed():
    game = glowtown.Game()
    first = put(game, (0, 5, 0), rotation=glowtown.Quat.from_axis_angle((0, 1, 0), 40))
    second = put(game, (1.5, 5, 0))
    first.weld()
    weld = second.weld(first)
    game.step(150)
    near([first.position, second.position], [(0, 5, 0), (1.5, 5, 0)])
    weld.remove()
    game.step(30)
    near([first.position[1], second.position[1]], [5, 0], 0.2)


@case
def a_character_climbs_steps_and_gentle_slopes_but_not_walls_or_cliffs():
    game, _ = with_floor()
    walkers = [put_walker(game, 0, z) for z in (0, 10, 20, 30)]
    put(game, (12, 0, 0), "static", scale=(20, 0.6, 4))
    put(game, (12, 0, 10), "static", scale=(20, 1.2, 4))
    for z, degrees in ((20, 30), (30, 60)):
        put(game, (2, 0, z), "static", scale=(30, 0.1, 4), rotation=glowtown.Quat.from_axis_angle((0, 0, 1), degrees))
    for walker in walkers:
        walker.walk((3, 0, 0))
    game.step(60)
    step, wall, slope, cliff = (walker.position for walker in walkers)
    near(step[:2], (6, 1.32), 0.25)
    near(wall[:2], (1.48, 1.02))
    assert slope[1] > 2.5
    assert cliff[1] < 1.5
    assert all(walker.grounded for walker in walkers[:3])


@case
def a_character_keeps_its_pace_on_level_ground():
    game, _ = with_floor()
    walker = put_walker(game, -20, -20)
    game.step(10)
    walker.walk((4, 0, 3))
    game.step(240)
    near(walker.position, (12, 1.02, 4), 0.1)


@case
def a_character_keeps_its_pace_along_a_floor_and_a_wall_of_blocks():
    game = glowtown.Game()
    for x, (y, z) in itertools.product(range(-1, 10), [(-0.5, 0), (0.5, -1), (1.5, -1)]):
        put(game, (x, y, z), "static")
    walker = put(game, (0, 0.95, 0), "character", size=(0.6, 1.8, 0.6))
    game.step(5)
    walker.walk((2, 0, -4))
    for _ in range(120):
        game.step()
        assert walker.grounded
        near(walker.velocity.x, 2, 0.4)


@case
def a_character_stays_in_a_cabin_of_several_bodies():
    game = glowtown.Game()
    cabin = game.spawn(None)
    for position, scale in [((0, y, 0), (3, 0.2, 3)) for y in (-0.1, 2.6)] + [
        ((x, 1.25, 0), (0.1, 2.5, 3)) for x in (-1.5, 1.5)
    ]:
        put(game, position, "kinematic", scale=scale).parent = cabin
    walker = put_walker(game)
    put(game, (-1, 0.8, 0), scale=(0.6, 1.6, 0.6), friction=0, upright=True)
    game.step(5)
    for place in ((0, 9, 0), (-12, 6, 0)):
        cabin.tween(2, position=place)
        for tick in range(62):
            assert tick != 30 or walker.jump(5)
            deck = cabin.position
            game.step()
            near(np.abs(walker.position - deck - (0, 1.25, 0)) / (1, 0.3, 1), 0, 1)
        assert walker.grounded


@case
def a_character_stays_grounded_up_down_and_across_slopes():
    game, walkers = glowtown.Game(), []
    for lane, (degrees, is_mesh) in enumerate([(5, False), (15, False), (15, True), (30, True), (44, False)]):
        put_slope(game, 70 * lane, degrees, is_mesh)
        for n, walk in enumerate([(4, 0, 0), (-12, 0, 0), (0.5, 0, 0), (7, 0, 2)]):
            walkers.append((put(game, (0, 1.7, 70 * lane + 4 * n), "character", "capsule"), walk))
    game.step(15)
    for walker, walk in walkers:
        walker.walk(walk)
    for _ in range(40):
        game.step()
        assert all(walker.grounded for walker, _ in walkers), [walker.grounded for walker, _ in walkers]


@case
def a_character_slides_down_a_cliff_whichever_way_it_walks_and_can_jump_out_of_a_gully():
    game, sliders = glowtown.Game(), []
    for lane, (degrees, is_mesh) in enumerate([(50, False), (55, True), (70, False), (80, True)]):
        put_slope(game, 70 * lane, degrees, is_mesh)
        for n, speed in enumerate((0, 6)):
            walker = put(
                game, (0, 1.05 + 0.55 * math.tan(math.radians(degrees)), 70 * lane + 4 * n), "character", "capsule"
            )
            walker.walk((speed, 0, 0))
            sliders.append((walker, walker.position.y, 9.81 / 2 * (1.5 * math.sin(math.radians(degrees))) ** 2))
    for degrees in (70, -70):
        put_slope(game, -70, degrees)
    stuck = put(game, (0.2, 4, -70), "character", "capsule")
    for tick in range(45):
        game.step()
        assert not any(walker.grounded for walker, _, _ in sliders)
        assert stuck.grounded or tick < 30
    near([(start - walker.position.y) / drop for walker, start, drop in sliders], 1, 0.2)


@case
def a_character_jumps_only_from_the_ground():
    game, floor = with_floor()
    walker = put_walker(game)
    events(game, 10, walker)
    assert walker.jump(6)
    assert events(game, 18) == []
    near(walker.position[1], 1 + 36 / (2 * 9.81), 0.15)
    assert not walker.grounded
    assert not walker.jump()
    (landing,) = events(game, 30)
    assert walker.grounded
    assert {landing.a, landing.b} == {walker._id, floor._id}
    near(landing.speed, 6, 0.5)


@case
def a_character_pushes_light_bodies_and_not_heavy_ones():
    game, _ = with_floor()
    light, heavy = put(game, (2, 0.5, 0), mass=5), put(game, (2, 0.5, 5), mass=2000)
    walkers = put_walker(game), put_walker(game, 0, 5)
    for walker in walkers:
        walker.walk((3, 0, 0))
    heard = events(game, 60, heavy)
    assert light.position[0] > 5
    near([heavy.position[0], walkers[1].position[0]], [2, 0.98])
    assert sum(walkers[1]._id in (each.a, each.b) for each in heard) == 1


@case
def a_character_is_shoved_by_a_kinematic_body():
    game, _ = with_floor()
    plough, walker = put(game, (-2, 1, 0), "kinematic", scale=2), put_walker(game, 1)
    for tick in range(90):
        plough.position = (tick / 15 - 2, 1, 0)
        game.step()
    game.step(5)
    near(np.subtract(walker.position, plough.position), (1.55, 0.02, 0), 0.15)


@case
def walkers_get_out_from_under_a_load():
    game, _ = with_floor()
    game.player.enabled, game.player.position = True, (0, 0, 9)
    walker, loads = put_walker(game), [put(game, (0, 4, z), mass=50) for z in (0, 9)]
    game.step(120)
    assert all(load.position[1] > 2 for load in loads)
    walker.walk((3, 0, 0))
    events(game, 60, move=(1, 0))
    near([walker.position, game.player.position], [(6, 1.02, 0), (11, 0, 9)], 0.3)
    near([load.position[1] for load in loads], 0.5)


@case
def a_character_rides_a_platform():
    for way in ((2, 0, 0), (0, 2, 0), (1, -2, 0)):
        game = glowtown.Game()
        platform, walker = put(game, (0, -0.5, 0), "kinematic", scale=(3, 1, 3)), put_walker(game)
        game.step(10)
        for tick in range(1, 61):
            platform.position = np.multiply(way, tick / 30) + (0, -0.5, 0)  # noqa: RUF005
            game.step()
            assert walker.grounded
        near(np.subtract(walker.position, platform.position), (0, 1.52, 0))


def check_jumps_on_lifts(game, velocities):
    """Each jump is as high above the deck as one from the ground, and lands where it began."""
    lanes = []
    for lane, velocity in enumerate(velocities):
        shape = ("box", "mesh", "cylinder")[lane % 3]
        lift = put(game, (0, -0.15, 20 * lane), "kinematic", scale=(4, 0.3, 4), shape=shape)
        lanes.append((lift, put_walker(game, 0, 20 * lane), np.divide(velocity, 30)))
    game.step(10)
    for lift, _, move in lanes[::2]:
        lift.tween(position=lift.position + move * 90, seconds=3, ease="linear")
    places = []
    for tick in range(80):
        if tick % 38 == 3 and tick < 70:
            assert all(walker.jump(5) for _, walker, _ in lanes)
        for lift, _, move in lanes[1::2]:
            lift.position += move
        decks = [lift.position for lift, _, _ in lanes]
        game.step()
        places.append(
            [walker.position - deck - (0, 1.17, 0) for (_, walker, _), deck in zip(lanes, decks, strict=True)]
        )
    near([np.min(places, axis=0), places[-1]], 0)
    near(np.max(places, axis=0), (0, 1.19, 0))


@case
def a_jump_on_a_moving_platform_keeps_its_speed_and_lands_on_it():
    rises = [(0, speed, 0) for speed in (0, 3, 5, 12, 30, -3, -12)]
    check_jumps_on_lifts(glowtown.Game(), [*rises, (4, 0, 0), (15, 5, 0), (-5, -5, 0)])


@case
def riders_of_a_fast_platform_are_not_in_each_others_way():
    game = glowtown.Game()
    tram, riders = put(game, (0, -0.5, 0), "kinematic", scale=(9, 1, 3)), [put_walker(game, x) for x in (0, 1.1, -1.1)]
    game.step(5)
    for _ in range(10):
        tram.position += (0.6, 0, 0)
        game.step()
    near([rider.position.x for rider in riders], [6, 7.1, 4.9])


@case
def a_character_that_walks_off_a_platform_keeps_its_speed_until_it_meets_something():
    game, _ = with_floor()
    put(game, (9, 10, 0), "static", scale=(1, 20, 40))
    tram, walker = (
        put(game, (-9, 9, 0), "kinematic", scale=(2, 1, 2)),
        put(game, (-9, 10.55, 0), "character", "capsule"),
    )
    game.step(5)
    walker.walk((0, 0, 5))
    while walker.grounded:
        tram.position += (0.5, 0, 0)
        game.step()
    game.step(5)
    near(walker.velocity[::2], (15, 5))
    walker.walk((0, 0, 0))
    game.step(60)
    near(walker.position[:2], (7.98, 1.02))
    assert walker.sleeping


@case
def a_kinematic_body_scoops_up_a_character_or_lifts_it_out_of_an_overlap():
    game, _ = with_floor()
    lift, door = (
        put(game, (0, -3, 0), "kinematic", scale=(4, 0.05, 4)),
        put(game, (-9, 1, 9), "kinematic", scale=(0.05, 2, 4)),
    )
    lifted, swept, buried = put_walker(game), put_walker(game, 0, 9), put_walker(game, 0, 18)
    game.step(10)
    put(game, (0, 0, 18), "kinematic", scale=(4, 1.2, 4))
    for _ in range(10):
        lift.position += (0, 0.7, 0)
        door.position += (2, 0, 0)
        game.step()
    near([lifted.position, swept.position, buried.position], [(0, 5.05, 0), (11.55, 1.02, 9), (0, 1.62, 18)])
    assert lifted.grounded


@case
def a_rider_that_is_saved_at_any_moment_of_a_jump_goes_on_as_it_would_have():
    game = glowtown.Game()
    lift, walker = put(game, (0, -0.1, 0), "kinematic", scale=(3, 0.2, 3)), put_walker(game)
    bodies = internals(game).simulation.bodies
    game.step(5)
    heights = []
    for tick in range(40):
        lift.position += (0.3, 0.2, 0)
        assert tick != 3 or walker.jump(5)
        saved = json.dumps(bodies.save())
        bodies.close()
        bodies.restore(json.loads(saved))
        game.step()
        heights.append(walker.position.y - lift.position.y - 1.12)
    near([max(heights), heights[-1], walker.position.x], [1.19, 0, 12])


@case
def a_mirrored_body_has_the_mirror_image_of_its_shape():
    game = glowtown.Game()
    wedge = [(0, 0, -2), (0, 0, 2), (4, 0, -2), (4, 0, 2), (4, 2, -2), (4, 2, 2)]
    faces = [(0, 1, 5), (0, 5, 4), (0, 2, 3), (0, 3, 1), (2, 4, 5), (2, 5, 3), (0, 4, 2), (1, 3, 5)]
    model = game.make_model(wedge, faces)
    kinds = "static", "kinematic", "dynamic", "character", "trigger"
    outlines = "mesh", "convex", "box", "sphere", "capsule", "cylinder"
    game.physics.gravity = (0, 0, 0)
    pairs = []
    for lane, (kind, shape) in enumerate(itertools.product(kinds, outlines)):
        pair = [put(game, (x, 0, 20 * lane), kind, model, shape=shape, offset=(1, 0, 0)) for x in (10, -10)]
        pair[1].scale = (-1, 1, 1)
        pairs.append((kind, pair, [put(game, (x, 5, 20 * lane), visual="sphere", scale=0.4) for x in (13.5, -13.5)]))
    for lane, (kind, _, balls) in enumerate(pairs):
        for ball in balls:
            ball.velocity = (0, -6, 0)
        if kind != "trigger":
            (_, far, normal), (_, other_far, (x, y, z)) = (
                ray(game, (x, 4.5, 20 * lane), (0, -1, 0)) for x in (13.5, -13.5)
            )
            near([far, *normal], [other_far, -x, y, z], 0.01)
    heard = events(game, 30)
    for kind, (_, mirrored), (ball, image) in pairs:
        near(ball.position * (-1, 1, 1), image.position, 0.15)
        assert (ball.velocity.y < -5.9) == (Crossing(mirrored._id, image._id, True) in heard) == (kind == "trigger")


@case
def the_player_is_stopped_by_static_bodies_pushes_dynamic_ones_and_sets_off_triggers():
    game, _ = with_floor()
    game.player.enabled, game.player.position = True, (0, 0, 0)
    zone, wall = put(game, (3, 0.1, 0), "trigger", scale=(1, 0.2, 1)), put(game, (7, 1, 0), "static", scale=(1, 2, 9))
    crate = put(game, (6.1, 0.5, 2))
    heard = events(game, 60, wall, move=(1, 0))
    near(game.player.position, (6.08, 0, 0))
    assert [each for each in heard if isinstance(each, Crossing)] == [Crossing(zone._id, -1, b) for b in (True, False)]
    assert [(each.a, each.b) for each in heard if isinstance(each, Collision) and each.b < 0] == [(wall._id, -1)]
    events(game, 30, move=(0, 1))
    assert crate.position[2] > 4
    game.player.position = (20, 0, 0)
    game.step()
    near(game.player.position, (20, 0, 0))


@case
def a_blast_throws_light_bodies_further_than_heavy_ones():
    game, _ = with_floor()
    light, heavy, far = put(game, (2, 0.5, 0)), put(game, (-2, 0.5, 0), mass=200), put(game, (0, 0.5, 9))
    game.step(90)
    game.blast((0, 0.5, 0), 5, 75)
    assert light.velocity[0] > -5 * heavy.velocity[0] > 0
    assert far.sleeping


@case
def a_body_that_falls_for_ever_is_put_to_sleep_until_it_is_fetched_back():
    game = glowtown.Game()
    things = put(game, (0, -1990, 0)), put(game, (5, -1990, 0), "character")
    game.step(60)
    depths = [thing.position[1] for thing in things]
    game.step(5)
    for thing, depth in zip(things, depths, strict=True):
        assert thing.sleeping
        assert thing.position[1] == depth < -2000
        thing.position = (thing.position[0], 0, 0)
    game.step(30)
    near([thing.position[1] for thing in things], [-5, -5], 0.2)


@case
def saved_bodies_go_on_as_they_would_have():
    game, _ = with_floor()
    game.physics.gravity = (0, -3, 0)
    ball, wheel, walker = put(game, (0, 9, 0), visual="sphere", mass=3), put(game, (9, 5, 0)), put_walker(game, -9)
    ball.velocity = (2, 0, 0)
    walker.walk((0, 0, 1))
    (hinge := wheel.hinge(least=-10, most=45)).motor(30)
    game.step(30)
    bodies = internals(game).simulation.bodies
    saved = json.dumps(bodies.save())
    bodies.close()
    game.physics.gravity = (0, 0, 0)
    bodies.restore(json.loads(saved))
    game.step(30)
    near([ball.position, wheel.position, walker.position], [(4, 3, 0), (9, 5, 0), (-9, 1.02, 2)], 0.1)
    near([ball.mass, hinge.angle], [3, 45], 1)
    assert wheel.joints == [hinge]


@case
def a_mesh_is_hollow_and_a_hull_is_not():
    bowl = np.array([(0, 0, 0), (-3, 2, -3), (3, 2, -3), (3, 2, 3), (-3, 2, 3)], float)
    faces = np.array([(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 1)])
    for shape, height in ((shapes.mesh(bowl, faces), 0.6), (shapes.convex(bowl), 2.5)):
        physics = built_in_physics()
        physics.set_gravity((0, -9.81, 0))
        physics.add_body(Body("static", (shape,)))
        physics.add_body(Body("dynamic", (shapes.primitive("sphere", (1, 1, 1), (0, 0, 0)),), (0, 9, 0, 0, 0, 0, 1)))
        poses = np.concatenate([physics.step(1 / 30).poses for _ in range(90)])
        near(poses[-1, 1], height)
        physics.clear()


@case
def no_set_of_points_upsets_the_back_end():
    random, physics = np.random.default_rng(1), built_in_physics()
    for number in range(150):
        points = random.normal(size=(random.choice([0, 1, 2, 3, 4, 9, 400]), 3))
        points = np.round(points) if number % 3 == 0 else points
        points = points * random.choice([0, 1e-9, 1e-3, 1, 1, 1e3, 1e30], 3) + random.choice([0, 0, 5e3])
        points = glowtown.Quat(*random.normal(size=4)).rotate(points) if number % 2 else points
        points[:1] = random.choice([np.nan, np.inf]) if number % 7 == 0 else points[:1]
        triangles = random.integers(-1, len(points) + 1, (number % 12, 3))
        physics.clear()
        physics.set_gravity((0, -9.81, 0))
        physics.add_body(Body("static", (shapes.mesh(points, triangles),)))
        physics.add_body(Body("dynamic", (shapes.convex(points),)))
        physics.raycast((0, 0, 0), (1, 0, 0), 1e9, frozenset())
        for _ in range(3):
            assert np.isfinite(poses := physics.step(1 / 30).poses).all(), number
            assert len(poses) == 1, number


@case
def no_run_of_extreme_calls_disturbs_a_bystander():
    random, (game, _) = np.random.default_rng(2), with_floor()

    def pick(*choices):
        return choices[random.integers(len(choices))]

    def three(*sizes):
        return [pick(*sizes) * pick(-1, 1) for _ in range(3)]

    def some():
        return pick(*things)

    kinds = "dynamic", "dynamic", "static", "kinematic", "character", "trigger"
    things = [game.spawn(pick("box", "sphere", "capsule", "cylinder"), body={"mass": 1}) for _ in range(8)]
    calls = (
        lambda: some().add_body(
            pick(*kinds), mass=pick(0, 1e-9, 1e6), size=three(0, 1e-9, 1e8), bullet=pick(True, False)
        ),
        lambda: some().add_body(pick(*kinds), offset=three(0, 1, 1e8), bounce=1, friction=10),
        lambda: setattr(some(), "position", three(0, 0, 1, 1, 1e3, 9e4, 1e8)),
        lambda: setattr(some(), "scale", np.abs(three(0, 1e-20, 1, 1e6))),
        lambda: setattr(some(), pick("velocity", "spin"), three(0, 1e8, math.nan)),
        lambda: some().push(three(0, 1e8), at=three(0, 1e8)),
        lambda: some().walk(three(1, 1e8)),
        lambda: some().hinge(pick(some(), None), at=three(0, 1e8), axis=three(0, 1)).motor(3600, torque=1e9),
        lambda: some().weld(some()),
        lambda: some().remove_body(),
        lambda: ray(game, three(0, 1e8), (0, 1, 0)),
        lambda: events(game, 2, some()),
    )
    for _ in range(1200):
        try:  # noqa: SIM105
            pick(*calls)()
        except ValueError:
            pass
        assert all(np.isfinite([*thing.position, *thing.rotation]).all() for thing in things)
    for thing in things:
        thing.destroy()
    bystander = put(game, (0, 2, 0))
    game.step(60)
    near(bystander.position, (0, 0.5, 0))
