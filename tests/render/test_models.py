"""Models as a player sees them, through a real session on real GL."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from gltf_samples import bending_bar
from support import encode, grid_obj, save_box, save_map, wait_until

import glowtown
from glowtown.hosts.game import internals
from glowtown.mesh.glb import write_model
from glowtown.mesh.model import Animation, Channel, Image, Material, Model, Node, Part
from glowtown.render.camera.view import View
from glowtown.render.models.store import BYTES_PER_FRAME
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

SIZE = 240, 160
VIEW = View((15, 1, 19), (15, 1, 15))
SPOT = 15, 0, 15


class Rig:
    """An empty road, seen from four metres south of SPOT."""

    def __init__(self, device, jobs, folder):
        self.game = glowtown.Game(folder / "map.png", legend=folder / "legend.toml")
        self.loaded, self.device = internals(self.game), device
        self.renderer = Renderer(
            device, self.loaded.simulation.city, jobs, replace(QUALITIES["low"], baked_shadow_side=0)
        )
        self.target = device.create_target(*SIZE, 1)
        self.frame()

    def frame(self, wait=True):
        snapshot = self.loaded.simulation.snapshot()
        self.loaded.models.manager.wait(self.loaded.models.on_show(self.loaded.simulation.world) if wait else [])
        self.renderer.update(snapshot, wait)
        self.renderer.draw(Scene(snapshot, VIEW), self.target, SIZE)
        self.pixels = self.device.read_pixels(self.target).astype(int)
        return self

    def at(self, x, y, z=0):
        """The colour at a point, in metres from SPOT."""
        across, up, _, depth = VIEW.fitted(SIZE).matrix(1, 9) @ (*np.add(SPOT, (x, y, z)), 1)
        return self.pixels[int((1 - up / depth) * SIZE[1] / 2), int((1 + across / depth) * SIZE[0] / 2)]

    def hue(self, *point):
        colour = self.at(*point)
        return ["red", "green", "blue"][colour.argmax()] if colour.max() > 2.2 * np.median(colour) else None


@pytest.fixture
def rig(device, jobs, tmp_path):
    save_map(tmp_path, "@#########" + " ##########" * 9)
    (tmp_path / "legend.toml").write_text("[buildings]")
    (tmp_path / "bar.glb").write_bytes(bending_bar())
    with warnings.catch_warnings(action="ignore"):
        return Rig(device, jobs, tmp_path)


def card(folder, material, *nodes, images=(), animations=()):
    """A two-metre square that faces +Z, left of its origin."""
    positions = np.array([(-2, 0, 0), (0, 0, 0), (0, 2, 0), (-2, 2, 0)], np.float32)
    uvs = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float32)
    part = Part(positions, np.array([(0, 1, 2), (0, 2, 3)], np.uint32), 0, np.float32([(0, 0, 1)] * 4), uvs)
    with (folder / "card.glb").open("wb") as file:
        write_model(file, Model((part,), (material,), nodes or (Node(parts=(0,)),), images, animations=animations))
    return "card.glb"


def test_a_model_is_drawn_upright_with_its_texture_where_it_is_put(rig):
    bar = rig.game.spawn("bar.glb", position=SPOT)
    assert [rig.frame().hue(0, y) for y in (0.5, 1.5, 2.3)] == ["blue", "red", None]
    bar.position, bar.rotation, bar.scale = (15, 1, 15), glowtown.Quat.from_to((0, 1, 0), (1, 0, 0)), 0.5
    assert [rig.frame().hue(x, 1) for x in (-0.3, 0.25, 0.75, 1.3)] == [None, "blue", "red", None]


def test_a_normal_map_turns_a_surface_toward_the_light_or_from_it(rig, tmp_path):
    right, left, up, down = (225, 128, 210), (30, 128, 210), (128, 225, 210), (128, 30, 210)
    bumps = np.array([[(*normal, 255) for normal in row] for row in ((right, left), (up, down))], np.uint8)
    rig.game.spawn(
        card(tmp_path, Material(normal_image=0, nearest=True), images=(Image("bumps", bumps),)), position=SPOT
    )
    rig.game.time_of_day = 8  # the sun is to the right, and above
    right, left, up, down = (rig.frame().at(x, y).sum() for y in (1.5, 0.5) for x in (-1.5, -0.5))
    assert (right > left + 90, up > down + 90) == (True, True)


def test_an_emissive_map_shines_in_the_dark_in_its_own_colours(rig, tmp_path):
    glow = np.array([[(255, 255, 0, 255), (0, 0, 0, 255)]], np.uint8)
    material = Material(colour=(0.1, 0.1, 0.1, 1), emissive=(0, 1, 1), emissive_image=0, nearest=True)
    rig.game.spawn(card(tmp_path, material, images=(Image("glow", glow),)), position=SPOT)
    rig.game.time_of_day = 0
    assert (rig.frame().hue(-1.5, 1), rig.at(-1.5, 1)[1] > 220, rig.at(-0.5, 1).max() < 50) == ("green", True, True)


def test_an_entity_s_colour_tints_its_glow(rig, tmp_path):
    material = Material(colour=(0, 0, 0, 1), emissive=(1, 1, 1))
    rig.game.spawn(card(tmp_path, material), position=SPOT, colour="#ff0000")
    rig.game.time_of_day = 0
    assert (rig.frame().hue(-1.5, 1), rig.at(-1.5, 1)[0] > 220) == ("red", True)


def test_an_animation_is_skinned_and_loops_or_holds_its_end(rig):
    bar = rig.game.spawn("bar.glb", position=SPOT)
    bar.play("bend", loop=False, fade=0)
    rig.game.step(45)
    assert [rig.frame().hue(*point) for point in ((0, 0.4), (0.8, 1), (0, 1.8))] == ["blue", "red", None]
    bar.play("slide", fade=0)
    rig.game.step(30)
    bar.play("slide")
    rig.game.step(15)
    assert [rig.frame().hue(x, 0.5) for x in (0, 1, 2)] == [None, "blue", None]


def test_a_cross_fade_passes_through_the_poses_between(rig):
    bar = rig.game.spawn("bar.glb", position=SPOT)
    bar.play("bend", loop=False, fade=0)
    rig.game.step(30)
    bar.play("lean", loop=False, fade=2)
    tips = []
    for _ in range(3):
        tips.append([rig.frame().hue(*tip) for tip in ((0.8, 1), (0, 1.8), (-0.8, 1))].index("red"))
        rig.game.step(30)
    assert tips == [0, 1, 2]


def test_a_wrong_animation_name_is_an_error_if_known_and_a_warning_later_if_not(rig):
    bar = rig.game.spawn("bar.glb", position=SPOT)
    bar.play("bned")
    with pytest.warns(glowtown.GlowtownWarning, match='Did you mean "bend"'):
        rig.frame()
    with pytest.raises(ValueError, match='Did you mean "lean"'):
        bar.play("laen")


def test_many_animated_entities_take_one_draw_and_each_has_its_own_pose(rig):
    empty = rig.renderer.counts["draws"]
    for x in range(-1, 400):
        rig.game.spawn("bar.glb", position=(15 + 2 * x, 0, 15 - 3 * max(x - 1, 0))).play(
            "bend" if x else "lean", loop=False
        )
    rig.game.step(30)
    assert [rig.frame().hue(x, 1) for x in (-1.3, -0.6, 0.7, 2.8)] == ["red", "red", None, "red"]
    assert rig.renderer.counts["draws"] == empty + 1


@pytest.mark.parametrize("animated", [False, True])
def test_a_mirrored_node_is_not_inside_out(rig, tmp_path, animated):
    still = Animation("still", (Channel(0, "translation", np.float32([0]), np.float32([(0, 0, 0)])),))
    nodes = Node(parts=(0,)), Node(parts=(0,), scale=(-1, 1, 1))
    rig.game.spawn(card(tmp_path, Material(colour=(0, 1, 0, 1)), *nodes, animations=(still,) * animated), position=SPOT)
    assert rig.frame().hue(-1, 1) == "green"
    assert rig.at(1, 1) == pytest.approx(rig.at(-1, 1), abs=2)


@pytest.mark.parametrize("double_sided", [False, True])
def test_only_a_double_sided_material_shows_its_back(rig, tmp_path, double_sided):
    material = Material(colour=(0, 1, 0, 1), double_sided=double_sided)
    rig.game.spawn(card(tmp_path, material), position=SPOT, rotation=(0, 1, 0, 0))
    assert (rig.frame().hue(1, 1) == "green") == double_sided


@pytest.mark.parametrize(("alpha", "shares"), [("opaque", [1, 1]), ("mask", [0, 1]), ("blend", [0.25, 0.75])])
def test_alpha_is_ignored_cut_out_or_blended(rig, tmp_path, alpha, shares):
    behind = [rig.at(x, 1.7)[2] for x in (-1.5, -0.5)]
    image = Image("", np.uint8([[(255, 0, 0, 64), (255, 0, 0, 191)]]))
    rig.game.spawn(card(tmp_path, Material(image=0, nearest=True, alpha=alpha), images=(image,)), position=SPOT)
    assert [1 - rig.frame().at(x, 1.7)[2] / sky for x, sky in zip((-1.5, -0.5), behind, strict=True)] == pytest.approx(
        shares, abs=0.03
    )


def test_a_missing_texture_shows_a_stand_in_until_it_is_supplied(rig, tmp_path):
    (tmp_path / "sign.obj").write_text(
        "mtllib sign.mtl\nusemtl a\nv -2 0 0\nv 2 0 0\nv 0 3 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3"
    )
    (tmp_path / "sign.mtl").write_text("newmtl a\nmap_Kd paint.png")
    rig.game.spawn("sign.obj", position=SPOT)
    with pytest.warns(glowtown.GlowtownWarning, match="paint.png"):
        red, green, blue = np.moveaxis(rig.frame().pixels, -1, 0)
    assert ((red > 200) & (green < 60) & (blue > 150)).mean() > 0.05
    (tmp_path / "paint.png").write_bytes(encode(np.full((4, 4, 3), (0, 255, 0), np.uint8)))
    wait_until(lambda: rig.game.step() or rig.frame(wait=False).hue(0, 1) == "green", "the texture is noticed")


def test_a_box_stands_in_while_a_large_model_is_sent_over_many_frames_and_it_is_freed_after(rig, tmp_path):
    (tmp_path / "hills.obj").write_text(grid_obj(330))
    empty, store = rig.renderer.counts["triangles"], rig.renderer.models
    hills, sent = rig.game.spawn(rig.game.load_model("hills.obj").wait(), position=SPOT), [0]
    while rig.frame(wait=False).renderer.counts["triangles"] == empty + 12:
        sent.append(store.bytes_sent)
    assert rig.renderer.counts["triangles"] == empty + 2 * 330 * 330
    assert np.diff(sent).max() < 2 * BYTES_PER_FRAME < store.bytes_sent
    hills.destroy()
    wait_until(lambda: not len(rig.frame().renderer.models), "the GPU's copy is freed")


def test_an_animated_model_is_freed_too(rig):
    bar = rig.game.spawn("bar.glb", position=SPOT)
    assert len(rig.frame().renderer.models) == 1
    bar.destroy()
    wait_until(lambda: not len(rig.frame().renderer.models), "the GPU's copy is freed")


def test_the_old_model_stays_on_show_until_its_reload_replaces_it(rig, tmp_path):
    rig.game.spawn(save_box(tmp_path, "crate").name, position=SPOT)
    seen = {rig.frame().hue(0, 1, 1)}
    save_box(tmp_path, "crate", colour=(0, 0, 0.9))
    wait_until(lambda: rig.game.step() or seen.add(rig.frame(wait=False).hue(0, 1, 1)) or len(seen) > 1, "it changes")
    assert seen == {"red", "blue"}


def test_an_entity_beside_a_camera_far_above_the_city_is_drawn(rig):
    rig.game.spawn("sphere", position=(15, 300, 12), colour="#ff0000", glow=1)
    rig.renderer.update(snapshot := rig.loaded.simulation.snapshot(), wait=True)
    rig.renderer.draw(Scene(snapshot, View((15, 300, 15), (15, 300, 12))), rig.target, SIZE)
    assert rig.device.read_pixels(rig.target)[80, 120].tolist() == [255, 0, 0]
