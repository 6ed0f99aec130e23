"""What must hold on every back end. The browser runs this very file, so it needs no pytest."""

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
    for kind, body in (("static", {}), ("kinematic", {"bullet": True})):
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
