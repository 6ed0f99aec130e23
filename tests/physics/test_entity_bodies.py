"""Bodies from models, mistakes, and physics as a module."""

import subprocess
import sys

import pytest
from physics.conformance import check_jumps_on_lifts, events, near, put, put_walker, ray, with_floor
from support import box_obj, save_box

import glowtown
from glowtown.hosts.game import internals
from glowtown.modules import Contact, Physics, Stepped, Stride
from glowtown.physics.backends import built_in_physics
from glowtown.world.actions import IDLE
from glowtown.world.events import Crossing

# Two legs with a top across them, standing on the origin.
TABLE = box_obj((-2, 0, -1), (-1, 2, 1)) + box_obj((1, 0, -1), (2, 2, 1)) + box_obj((-2, 2, -1), (2, 3, 1))


def test_a_shape_comes_from_a_model_that_is_waited_for(tmp_path):
    game, _ = with_floor()
    crate = put(game, (0, 3, 0), visual=save_box(tmp_path, "crate"), scale=(1, 2, 1))
    near(ray(game, (0, 20, 0), (0, -1, 0))[1], 13, 1e-3)
    game.step(60)
    near(crate.position, (0, 0, 0))
    crate.model = "sphere"
    near(ray(game, (0, 20, 0), (0, -1, 0))[1], 19)


@pytest.mark.parametrize(
    ("kind", "shape", "has_a_gap"),
    [("static", "mesh", True), ("static", "convex", False), ("static", "auto", False), ("dynamic", "mesh", False)],
)
def test_only_a_mesh_that_physics_does_not_move_keeps_its_gaps(tmp_path, kind, shape, has_a_gap):
    (tmp_path / "table.obj").write_text(TABLE)
    game = glowtown.Game()
    put(game, (0, 0, 0), kind, tmp_path / "table.obj", scale=2, shape=shape)
    assert (ray(game, (0, 2, -9), (0, 0, 1)) is None) == has_a_gap
    near([ray(game, (3, 2, -9), (0, 0, 1))[1], ray(game, (0, 9, 0), (0, -1, 0))[1]], [7, 3], 1e-3)


def test_size_and_offset_replace_the_visual_where_they_are_given():
    game = glowtown.Game()
    game.spawn("box", scale=2).add_body("static", size=(0, 3, 0), offset=(0, 1, 0))
    near([ray(game, (0, 9, 0), (0, -1, 0))[1], ray(game, (9, 0, 0), (-1, 0, 0))[1]], [4, 8], 1e-3)


@pytest.mark.parametrize("shape", ["box", "sphere", "convex", "mesh"])
def test_a_camera_stops_at_a_mirrored_body_as_at_its_image(tmp_path, shape):
    (tmp_path / "table.obj").write_text(TABLE)
    eyes = []
    for side in (1, -1):
        game = glowtown.Game()
        put(game, (0, 0, 0), "static", tmp_path / "table.obj", scale=(2 * side, 2, 2), shape=shape, offset=(4, 0, 0))
        game.camera.follow(game.spawn("box", position=(0, 1, 0), scale=(1, 2 * side, 1)), distance=12)
        game.camera.mode, game.camera.direction = "orbit", (-side, 0, 0)
        game.step()
        eyes.append(game.camera.position * (side, 1, 1))
    near(eyes[0], eyes[1], 1e-3)
    assert 2 < eyes[0].x < 6


def test_a_child_takes_its_body_where_its_parent_goes():
    game, _ = with_floor()
    crate, child = put(game, (0, 5, 0)), put(game, (3, 5, 0), "static")
    child.parent = crate
    game.step(60)
    near(child.position, (3, 0.5, 0))
    assert ray(game, (3, 0.5, -5), (0, 0, 1))[0] == child._id


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda crate, wall: crate.add_body("dinamic"), "dynamic"),
        (lambda crate, wall: crate.add_body(mass=float("nan")), "mass must be from"),
        (lambda crate, wall: crate.add_body(bounce=2), "from 0 to 1"),
        (lambda crate, wall: crate.push((0, float("inf"), 0)), "impulse must be finite"),
        (lambda crate, wall: wall.push((1, 0, 0)), "push needs a dynamic or character body, and this one is static"),
        (lambda crate, wall: crate.jump(), "needs a character body"),
        (lambda crate, wall: (crate.remove_body(), crate.mass), "Call add_body first"),
        (lambda crate, wall: crate.hinge(crate), "itself"),
        (lambda crate, wall: crate.hinge(axis=(0, 0, 0)), "axis must point somewhere"),
        (lambda crate, wall: crate.hinge(least=10, most=0), "most must be from 10"),
        (lambda crate, wall: crate.weld(wall).motor(9), "Only a hinge"),
        (lambda crate, wall: (joint := crate.weld(wall), wall.destroy(), joint.angle), "has been removed"),
    ],
)
def test_a_mistake_is_explained(mistake, message):
    game, wall = with_floor()
    with pytest.raises(ValueError, match=message):
        mistake(put(game, (0, 1, 0)), wall)


@pytest.mark.parametrize("damage", [{"bodies": [{"entity": 99}]}, {"joints": [{"entity": 1}]}, {"gravity": "down"}])
def test_damaged_saved_bodies_are_refused(damage):
    bodies = internals(with_floor()[0]).simulation.bodies
    with pytest.raises(ValueError, match="damaged"):
        bodies.restore(bodies.save() | damage)


def test_a_lua_game_hears_of_its_bodies(tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "game.toml").write_text("")
    (tmp_path / "level.json").write_text('{"map": ""}')
    (tmp_path / "scripts" / "crate.lua").write_text("""
        function on_collision(other, speed, point, normal)
          self:set("hit", {other.name, math.floor(speed + 0.5)})
          self:set("contact", {point.x, point.y, point.z, normal.x, normal.y, normal.z})
        end
        function on_trigger_enter(other) self:set("entered", other.name) end
    """)
    (tmp_path / "scripts" / "main.lua").write_text("""
        function on_start()
          game.spawn("box", {name = "floor", position = {0, -0.5, 0}, scale = {50, 1, 50}, body = {kind = "static"}})
          game.spawn("box", {name = "zone", position = {0, 5.3, 0}}):add_body("trigger", {size = {9, 0.2, 9}})
          local crate = game.spawn("box", {name = "crate", position = {0, 4.5, 0}, body = {mass = 3}})
          crate:add_script("scripts/crate.lua")
          crate:push({0, 9, 0})
          local door = game.spawn("box", {name = "door", position = {9, 1, 0}, body = {}})
          door:hinge(nil, {at = {8, 1, 0}, axis = {0, 1, 0}, least = 0, most = 90}):motor(45, {torque = 200})
          game.physics.gravity = {0, -9, 0}
        end
    """)
    game = glowtown.Game(tmp_path)
    game.step(90)
    assert [game.find("crate").get(key) for key in ("entered", "hit")] == ["zone", ["floor", 9]]
    near(game.find("crate").get("contact"), (0, 0, 0, 0, 1, 0))
    near(game.find("door").position, (8, 1, -1))


def test_a_python_hook_is_given_the_contact_only_if_it_asks(tmp_path):
    signatures = {
        "other, speed": ("[]", []),
        "other, speed, mine=7": ("[mine]", [7]),
        "*given": ("[len(given)]", [2]),
        "other, speed, where": ("[*where]", [9, 0, 0]),
        "other, speed, point=None, normal=None": ("[*point, *normal]", [12, 0, 0, 0, 1, 0]),
    }
    (tmp_path / "game.toml").write_text("")
    (tmp_path / "level.json").write_text('{"map": ""}')
    for number, (parameters, (told, _)) in enumerate(signatures.items()):
        (tmp_path / f"{number}.py").write_text(f"def on_collision({parameters}):\n    self.set('told', {told})\n")
    game = glowtown.Game(tmp_path)
    floor = put(game, (0, -0.5, 0), "static", scale=(50, 1, 50))
    floor.add_script("4.py")
    crates = [put(game, (3 * number, 1 + (number < 4), 0)) for number in range(len(signatures))]
    for number, crate in enumerate(crates):
        crate.add_script(f"{number}.py")
    game.step(12)
    near(floor.get("told"), [12, 0, 0, 0, -1, 0])
    game.step(12)
    for crate, (_, expected) in zip(crates, signatures.values(), strict=True):
        assert list(crate.get("told")) == pytest.approx(expected, abs=0.05)


class Plain:
    """A back end with none of the extras, whose answers have only the fields that they must have."""

    def __init__(self):
        self._inner = built_in_physics()

    def __getattr__(self, name):
        if name not in vars(Physics):
            raise AttributeError(name)
        return getattr(self._inner, name)

    def move_character(self, body, move, level, ignore):
        stride = self._inner.move_character(body, move, level, ignore)
        return Stride(stride.moved, stride.grounded, stride.obstacles)

    def step(self, seconds):
        stepped = self._inner.step(seconds)
        contacts = [Contact(each.first, each.second, each.began, each.speed) for each in stepped.contacts]
        return Stepped(stepped.bodies, stepped.poses, contacts)


def test_a_back_end_needs_none_of_the_extras():
    check_jumps_on_lifts(glowtown.Game(physics=Plain()), [(0, 0, 0), (0, 3, 0), (4, -3, 0)])
    game = glowtown.Game(physics=Plain())
    for x in range(4):
        put(game, (x, -0.5, 0), "kinematic")
    crate, walker = put(game, (0, 1, 0)), put_walker(game, 2)
    hit, *_ = (each for each in events(game, 30, crate) if each.a == crate._id)
    near([hit.point, hit.normal, walker.position], [(0, 0.5, 0), (0, 0, 0), (2, 1.02, 0)], 0.15)
    assert walker.grounded


def test_a_saved_game_keeps_a_jump_from_a_tweened_platform(tmp_path):
    (tmp_path / "main.lua").write_text("""
        function on_start()
          local lift = game.spawn("box", {scale = {3, 0.2, 3}, body = {kind = "kinematic"}})
          lift:tween(9, {position = {60, 30, 0}, ease = "linear"})
          game.spawn("capsule", {name = "hero", position = {0, 1.15, 0}, body = {kind = "character"}})
        end
    """)
    game = glowtown.Game(tmp_path / "main.lua")
    game.step(20)
    assert game.find("hero").jump(5)
    game.save("jump")
    game.step(20)
    first = game.find("hero").position
    game.load("jump")
    game.step(20)
    near(game.find("hero").position, first, 0.01)


def test_a_saved_game_brings_bodies_back_in_the_same_back_end(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_DATA_DIR", str(tmp_path))
    game, _ = with_floor(physics=built_in_physics())
    ball = put(game, (0, 20, 0), visual="sphere")
    ball.velocity = (1, 0, 0)
    game.step(15)
    game.save("falling")
    game.step(90)
    landed = ball.position
    game.load("falling")
    game.step(90)
    near(ball.position, landed)


def test_rapier_is_not_imported_until_there_is_a_body():
    program = """if True:
        import sys, glowtown
        game = glowtown.Game()
        game.physics.gravity = (0, -1, 0)
        crate = game.spawn("box")
        game.step(3)
        assert not crate.joints and "rapier3d" not in sys.modules
        crate.add_body()
        assert "rapier3d" in sys.modules
    """
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_a_body_is_refused_when_physics_is_left_out():
    with pytest.raises((glowtown.GlowtownError, ValueError), match="physics"):
        glowtown.Game(physics=False).spawn("box").add_body()


@pytest.mark.parametrize("speed", [1, 7, 23, 61, 150])
@pytest.mark.parametrize("kind", ["dynamic", "kinematic", "character"])
def test_a_thin_trigger_notices_one_crossing_at_any_speed_and_none_beside_it(kind, speed):
    game, heard = glowtown.Game(), []
    game.physics.gravity = (0, 0, 0)
    game.spawn("box", position=(6.1, 0, 0), scale=(0.05, 2, 2), body={"kind": "trigger"})
    movers = [game.spawn("sphere", position=(5 - speed / 10, 0, z), scale=0.2, body={"kind": kind}) for z in (0, 1.5)]
    world = internals(game).simulation.world
    for _ in range(70 if speed == 1 else 20):
        for mover in movers:
            if kind == "kinematic":
                mover.move((speed / 30, 0, 0))
            else:
                mover.velocity = (speed, 0, 0)
        heard += [each for each in internals(game).simulation.tick([IDLE]) if isinstance(each, Crossing)]
    assert world.entities.poses[1, 0] > 6.3
    assert heard == [Crossing(1, 2, True), Crossing(1, 2, False)]


def test_a_character_can_jump_in_the_air_and_its_velocity_says_so_at_once():
    game, _ = with_floor()
    hero = game.spawn("capsule", position=(0, 9, 0), body={"kind": "character"})
    hero.walk((2, 0, 0))
    game.step(10)
    assert not hero.jump(6)
    assert hero.jump(6, in_air=True)
    hero.push((0, -hero.mass, 0))
    near(hero.velocity, (2, 5, 0), 1e-3)
    game.step()
    near(hero.velocity, (2, 5 - 9.81 / 30, 0), 1e-3)


def test_the_ground_below_a_character_is_solid_and_is_where_a_lift_is_drawn():
    game = glowtown.Game()
    hero = game.spawn("capsule", position=(0, 9, 0), body={"kind": "character"})
    game.spawn("box", position=(0, 6, 0))
    game.spawn("box", position=(0, 4, 0), body={"kind": "trigger"})
    assert hero.ground_below is None
    lift = game.spawn("box", body={"kind": "kinematic"})
    game.step()
    near(hero.ground_below, (0, 0.5, 0), 1e-3)
    lift.move((0, 0.2, 0))
    near(hero.ground_below, (0, 0.7, 0), 1e-3)


def test_a_model_has_a_size_without_being_waited_for(tmp_path):
    (tmp_path / "table.obj").write_text(TABLE)
    assert glowtown.Game().load_model(tmp_path / "table.obj").size == (4, 3, 2)
