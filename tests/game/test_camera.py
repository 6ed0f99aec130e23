"""What scripts can read and set of the camera and the mouse, and the entities that a camera carries."""

import math

import numpy as np
import pytest
from net.rig import Slow, Table, project
from support import box_obj, make_project

import glowtown
from glowtown import Vec3
from glowtown.hosts.game import internals
from glowtown.hosts.pictures import game_view
from glowtown.world.actions import Actions
from glowtown.world.camera import CameraInput

STATIC = {"kind": "static"}
HAND = -0.3, -0.2, 0.6


def tick(game, **actions):
    internals(game).tick_unseen([Actions(**actions)])


def turned(degrees, mode="first_person"):
    """The input of a player who has turned that far to the left."""
    return CameraInput(mode, math.radians(degrees))


def with_hero(game, mode, distance=None):
    game.spawn("box", position=(0, -0.5, 0), scale=(80, 1, 80), body=STATIC)
    hero = game.spawn("capsule", position=(0, 1, 0), body={"kind": "character"}, name="hero")
    game.camera.follow(hero, distance=distance)
    game.camera.mode = mode
    game.camera.direction = (0, 0, 1)
    return hero


@pytest.fixture
def town(tmp_path):
    return glowtown.Game(project(tmp_path))


@pytest.mark.parametrize("mode", ["any", "follow", "first_person", "orbit", "placed"])
def test_in_every_mode_the_picture_is_taken_as_a_script_reads_and_sets_it(town, mode):
    camera = town.camera
    camera.mode = mode

    def assert_picture_agrees():
        view = game_view(internals(town).simulation)
        taken = *view.eye, *view.directions[2], math.degrees(2 * math.atan(view.lens.up))
        assert taken == pytest.approx((*camera.position, *camera.direction, camera.degrees), abs=1e-6)

    assert_picture_agrees()
    usual = camera.degrees
    camera.direction = (3, -4, 0)
    camera.degrees = 12
    assert_picture_agrees()
    camera.position = (1, 9, 2)
    town.step()
    assert_picture_agrees()
    assert (*camera.position, *camera.direction, camera.degrees) == pytest.approx((1, 9, 2, 0.6, -0.8, 0, 12))
    camera.degrees = None
    camera.follow()
    assert camera.position != (1, 9, 2)
    assert camera.degrees == usual or mode == "placed"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("game.camera.direction = {0, 0, 0}", "direction must point somewhere"),
        ("game.camera.degrees = 180", "degrees must be from 1 to 150"),
        ("game.camera.position = {0, 1 / 0, 0}", "position must be finite"),
        ("game.spawn('box', {parent = game.input})", "parent must be an Entity"),
    ],
)
def test_mistakes_name_their_line(tmp_path, line, complaint):
    with pytest.raises(glowtown.GlowtownError, match=rf"(?s)main\.lua.*{complaint}"):
        glowtown.Game(project(tmp_path, line, drawing=None)).step()


def test_the_player_turns_on_from_where_a_script_has_turned_them(town):
    town.camera.mode = "first_person"
    tick(town, camera=turned(30))
    town.camera.direction = (1, 0, 0)
    tick(town, camera=turned(120))
    assert town.camera.direction == pytest.approx((0, 0, -1), abs=1e-9)


def test_the_first_person_eye_is_at_the_head_of_whatever_it_follows():
    hero = with_hero(game := glowtown.Game(), "first_person")
    assert game.camera.position == pytest.approx((0, 1.8, 0))
    hero.scale = 0.5
    assert game.camera.position == pytest.approx((0, 1.4, 0))
    game.camera.follow(game.spawn(position=(1, 2, 3)))
    assert game.camera.position == (1, 2, 3)


@pytest.mark.parametrize(
    ("mode", "model", "body", "z"),
    [
        ("orbit", "box", STATIC, -3.25),
        ("follow", "box", STATIC, -3.25),
        ("orbit", "box", {"kind": "dynamic"}, -3.25),
        ("orbit", "arch.obj", STATIC, -3.25),
        ("orbit", "arch.obj", STATIC | {"shape": "mesh"}, -3.65),
        ("orbit", "box", {"kind": "trigger"}, -10),
        ("orbit", "box", None, -10),
    ],
)
def test_a_following_camera_stops_short_of_a_solid_entity(tmp_path, mode, model, body, z):
    arch = box_obj((-0.5, -0.5, -0.5), (0.5, 0.5, 0.1)) + box_obj((0.4, -0.5, 0.1), (0.5, 0.5, 0.5))
    with_hero(game := glowtown.Game(make_project(tmp_path, {"arch.obj": arch})), mode, distance=10)
    wall = game.spawn(model, position=(0.3, 2.5, -4), scale=(6, 6, 1), body=body)
    assert game.camera.position.z == pytest.approx(z, abs=1e-6)
    wall.destroy()
    assert game.camera.position.z == pytest.approx(-10)


def test_a_near_orbit_stops_at_the_citys_walls_and_the_high_cameras_cut_them_away(town):
    town.player.position = (8, 0, 10.5)  # the house begins at x = 12
    town.camera.mode = "orbit"
    town.camera.direction = (-1, 0, 0)
    assert town.camera.position.x == pytest.approx(11.75)
    town.player.position = (24, 0, 10.5)  # indoors, where the wall's inner face is at x = 26.7
    assert town.camera.position.x == pytest.approx(26.45)
    assert not game_view(internals(town).simulation).cuts_away
    for mode, distance in (("orbit", 100), ("follow", 15)):
        town.camera.mode = mode
        town.camera.follow(distance=distance)
        assert math.dist(town.camera.position, town.player.position) == pytest.approx(distance, abs=1)
        assert game_view(internals(town).simulation).cuts_away


def test_a_press_walks_runs_and_fires_as_its_button_does(town):
    town.camera.mode = "first_person"
    town.camera.direction = (1, 0, 0)
    for action in ("forward", "run", "fire"):
        town.input.press(action)
    town.step()
    assert town.player.position == pytest.approx((4.5 + 11 / 30, 0, 13.5))
    assert town.input.move == pytest.approx((1, 0, 0))
    assert min(wall.health for wall in town.city.walls_near((12, 1, 13.5), 2)) < 100
    town.input.press("right")
    town.step(5)
    assert town.player.position == pytest.approx((4.5 + 11 / 30, 0, 13.5 + 5.5 / 30))


def test_a_weapon_has_a_true_position_and_rays_pass_through_it():
    hero = with_hero(game := glowtown.Game(), "first_person")
    gun = game.spawn("box", parent=game.camera, position=HAND, scale=0.1)
    shield = game.spawn("box", position=(0, 1.8, 2), body={"kind": "kinematic"})
    shield.parent = game.camera
    target = game.spawn("box", position=(9, 2, 0))
    assert gun.position == pytest.approx((-0.3, 1.6, 0.6))
    tick(game, camera=turned(90))
    assert gun.position == pytest.approx(hero.position + Vec3(0.6, 0.6, 0.3))
    assert gun.forward == pytest.approx(game.camera.direction, abs=1e-9)
    assert game.raycast(game.camera.position, game.camera.direction).entity == target
    assert (gun.parent, game.camera.entity.children) == (game.camera.entity, [gun, shield])


def test_a_save_keeps_the_weapon_and_the_view_wherever_the_mouse_has_gone_since(tmp_path):
    def start():
        with_hero(game := glowtown.Game(project(tmp_path, drawing=None)), "first_person")
        return game

    first = start()
    first.spawn("box", parent=first.camera, position=HAND, name="gun")
    first.camera.degrees = 20
    tick(first, camera=turned(90))
    first.save()
    for game in (first, start()):
        tick(game, camera=turned(10))
        game.load()
        assert (*game.camera.direction, game.camera.degrees) == pytest.approx((1, 0, 0, 20), abs=1e-9)
        tick(game, camera=turned(100))
        assert game.find("gun").position == pytest.approx(game.camera.position + Vec3(0.3, -0.2, -0.6))


def test_in_co_op_each_player_has_their_own_look_lock_camera_and_weapon(tmp_path):
    main = """
        game.camera.mode, game.input.pointer_locked = "first_person", true
        function on_player_joined(player)
          game.spawn("box", {parent = player.camera, position = {-0.3, -0.2, 0.6}, name = player.name})
        end
        function on_tick()
          for _, player in ipairs(game.players) do
            player:share("looked", player:shared("looked", 0) + player.input.look.x + player.input.wheel)
          end
        end
    """
    table = Table(project(tmp_path, main))
    ada, bob = table.join("Ada"), table.join("Bob", net=Slow(table, 4))
    first, second = table.game.players
    first.input.pointer_locked = False
    second.camera.degrees = 15
    second.camera.direction = (1, 0, 0)
    table.step(20, {bob: {"camera": turned(90), "look": (2, 0), "wheel": 1}})
    table.step(20)
    assert (first.shared("looked"), second.shared("looked")) == (0, 60)
    assert (ada.input.pointer_locked, bob.input.pointer_locked) == (False, True)
    for client, player, ahead, degrees in ((ada, first, 1, 61.9), (bob, second, -1, 15)):
        for camera in (client.camera, player.camera):
            assert (*camera.direction, camera.degrees) == pytest.approx((0, 0, ahead, degrees), abs=0.05)
        hand = player.position + Vec3(-0.3 * ahead, 1.45, 0.6 * ahead)
        assert [*ada.find(player.name).position, *bob.find(player.name).position] == pytest.approx(
            [*hand] * 2, abs=0.01
        )
        carried = [*internals(client).simulation.snapshot().attached.values()]
        assert np.array(carried)[:, :3] == pytest.approx(np.array([(0, 0, 0), HAND]))

    table.clients.remove(ada)
    ada.close()
    table.until(lambda: table.names() == ["Bob"])
    table.join("Cy")
    assert [each.name for each in table.game.players[0].camera.entity.children] == ["Cy"]
    assert table.game.find("Ada") is None


def test_a_clients_own_camera_stops_at_a_solid_entity_and_finds_its_subjects_head(tmp_path):
    table = Table(project(tmp_path, drawing=None))
    hero = with_hero(table.game, "orbit", distance=10)
    hero.model = None
    hero.add_body("character", size=(1, 2, 1))
    table.game.spawn(position=(0, 3, -4), scale=(6, 6, 1), body=STATIC)
    ada = table.join("Ada")
    table.step(5)
    assert game_view(internals(ada).simulation).eye == pytest.approx(hero.position + Vec3(0, 0.8, -3.25), abs=0.01)
