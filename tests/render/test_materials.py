"""What models' files say about their looks, from the file to real GL."""

from dataclasses import replace

import numpy as np
import pytest
from gltf_samples import bending_bar_model, glb_of, growing_card_model
from render.test_looks import BLACK, BLUE, CORNERS, GREEN, RED, WHITE, Rig, near
from support import make_project, wait_until

import glowtown
from glowtown import Quat
from glowtown.mesh.model import Animation, Channel, Image, Material, Model, Node, Part
from glowtown.mesh.shapes import make_shape
from glowtown.render.camera.view import View

SHEET = Image("sheet", np.uint8([[(*RED, 255), (*GREEN, 255)], [(*BLUE, 255), (*WHITE, 255)]]))
UVS = np.float32([(0, 1), (1, 1), (1, 0), (0, 0)])


@pytest.fixture
def rig(device, jobs, tmp_path):
    return Rig(device, jobs, tmp_path)


def square(z=0, material=0, **columns):
    positions = np.float32([(-1, -1, z), (1, -1, z), (1, 1, z), (-1, 1, z)])
    return Part(positions, np.uint32([(0, 1, 2), (0, 2, 3)]), material, np.float32([(0, 0, 1)] * 4), **columns)


def show(rig, model, **options):
    name = f"model{len(list(rig.folder.glob('*.glb')))}.glb"
    (rig.folder / name).write_bytes(glb_of(model))
    return rig.spawn(rig.game.load_model(name).wait(), **options)


def flat(*parts, materials, images=(SHEET,)):
    return Model(parts, tuple(materials), (Node(parts=tuple(range(len(parts)))),), images)


@pytest.mark.parametrize(
    ("wrap", "row", "column"),
    [
        (("repeat", "clamp"), [RED, GREEN, RED, GREEN], [RED, BLUE, BLUE, BLUE]),
        (("clamp", "mirror"), [RED, GREEN, GREEN, GREEN], [RED, BLUE, BLUE, RED]),
        (("mirror", "repeat"), [RED, GREEN, GREEN, RED], [RED, BLUE, RED, BLUE]),
    ],
)
def test_each_axis_wraps_as_it_asks_and_unlit_keeps_its_colour_at_midnight(rig, wrap, row, column):
    rig.game.time_of_day = 0
    show(rig, flat(square(uvs=2 * UVS), materials=[Material(image=0, wrap=wrap, nearest=True, unlit=True)]))
    steps = -0.75, -0.25, 0.25, 0.75
    assert [rig.frame().at(x, 0.75) for x in steps] == row
    assert [rig.at(-0.75, -y) for y in steps] == column


def test_a_glow_map_has_its_own_uvs_and_wrap(rig):
    rig.game.time_of_day = 0
    wraps = (("repeat", "repeat"),) * 3
    glowing = Material(colour=(0, 0, 0, 1), image=0, nearest=True, emissive=(1, 1, 1), emissive_image=0)
    part = square(uvs=0 * UVS, map_uvs=np.tile(UVS + 3, 3))
    show(rig, flat(part, materials=[replace(glowing, wrap=("clamp", "clamp"), map_wraps=wraps)]))
    assert rig.frame().corners() == [near(colour) for colour in (RED, GREEN, BLUE, WHITE)]


def test_opaque_texels_of_a_blended_material_hide_what_is_behind_them_in_the_same_part(rig):
    front, back = square(0.5), square(-0.5)
    colours = np.uint8([(*RED, 255)] * 4 + [(*BLUE, 255)] * 4)
    triangles = np.concatenate([front.triangles, back.triangles + 4])
    both = Part(np.concatenate([front.positions, back.positions]), triangles, 0, colours=colours)
    show(rig, flat(both, materials=[Material(alpha="blend", unlit=True)]))
    assert rig.frame().at(0, 0) == RED


def test_a_models_see_through_parts_are_sorted_among_other_entities(rig):
    panes = [Material(colour=(*rgb, 0.5), alpha="blend", unlit=True) for rgb in ((1, 0, 0), (0, 0, 1))]
    show(rig, flat(square(1, 0), square(-1, 1), materials=panes))
    rig.spawn("quad", colour="#00ff0080", glow=1)
    assert rig.frame().at(0, 0) == near((128, 64, 32))


@pytest.mark.parametrize("billboard", [False, True])
def test_a_negative_scale_mirrors_right_side_out_beside_one_that_is_not_mirrored(rig, billboard):
    looks = {"texture": "sheet.png", "glow": 1, "billboard": billboard}
    mirrored = rig.spawn("box", scale=(-1, 1, 1), **looks)
    rig.spawn("box", position=(2, 0, 0), **looks)
    rig.spawn("sphere", scale=0.5, colour="black")
    assert (rig.frame().corners(0.5), rig.at(1.6, 0.4, 0.5)) == ([GREEN, RED, WHITE, BLUE], RED)
    assert rig.at(0.1, 0.1, 0.5) == RED
    hit = rig.game.raycast((4, 0.4, 0), (-1, 0, 0), ignore=rig.game.near((2, 0, 0), 1))
    assert (hit.entity, hit.normal) == (mirrored, pytest.approx((1, 0, 0)))


def test_a_mirrored_parent_mirrors_how_its_children_are_turned(rig):
    parent = rig.spawn(scale=(-1, 1, 1))
    arm = rig.spawn(parent=parent, position=(1, 0, 0), rotation=Quat.from_euler(0, 90))
    hand = rig.spawn(parent=arm, position=(0, 0, 1))
    assert (hand.position, arm.forward) == (pytest.approx((-2, 0, 0)), pytest.approx((-1, 0, 0)))
    arm.rotation = arm.rotation
    assert arm.local_rotation.euler() == pytest.approx((0, 90, 0))


def ball(**material):
    return replace(make_shape("sphere"), materials=(Material(**material),))


def test_polished_metal_mirrors_the_sky_and_rough_metal_and_low_quality_do_not(device, jobs, tmp_path):
    def sides(quality, **material):
        rig = Rig(device, jobs, tmp_path, quality)
        rig.game.sky = "sheet.png"
        show(rig, ball(**material), scale=3)
        return np.array([rig.frame().at(x, y, 1.1) for x, y in np.multiply(CORNERS, 1.6)])

    mirror = sides("medium", metallic=1, roughness=0.05)
    assert mirror[:3].argmax(axis=1).tolist() == [0, 1, 2] and np.ptp(mirror[:3], axis=1).min() > 120
    for quality, roughness in (("medium", 1), ("low", 0.05)):
        assert np.ptp(sides(quality, metallic=1, roughness=roughness), axis=1).max() < 70


def test_a_smooth_surface_has_a_highlight_where_its_map_says_so(device, jobs, tmp_path):
    def brightest(green):
        rig = Rig(device, jobs, tmp_path, "medium")
        model = ball(colour=(0.02, 0.02, 0.02, 1), roughness=1, surface_image=0)
        show(rig, replace(model, images=(Image("surface", np.uint8([[(255, green, 0, 255)]])),)), scale=3)
        return rig.frame().pixels.max()

    assert (brightest(70) > 200, brightest(255) < 60) == (True, True)


def test_morphs_show_the_files_weights_then_an_animations_then_a_scripts(rig):
    card = growing_card_model()
    card = replace(card, nodes=(replace(card.nodes[0], morph_weights=(0.0, 0.5)),))
    first = show(rig, card, position=(-2, -1, 0), glow=1)
    second = rig.spawn(first.model, position=(0.5, -1, 0), glow=1)

    def size(entity):
        rig.frame()
        x, y, _ = entity.position
        steps = np.arange(0.05, 2.2, 0.1)
        covered = [(x - 0.5 + step, y + 0.5) for step in steps], [(x, y + step) for step in steps]
        return pytest.approx([sum(rig.at(*point) != BLACK for point in line) / 10 for line in covered], abs=0.11)

    assert (first.model.morphs, size(first)) == (["tall", "wide"], [1.5, 1])
    first.play("Grow", loop=False, fade=0)
    second.tween(1, morphs={"tall": 0.5})
    rig.game.step(30)
    assert (size(first), size(second)) == ([1, 2], [1.5, 1.5])
    first.set_morph("tall", 0.2)
    assert size(first) == [1, 1.2]
    first.set_morph("tall")
    assert size(first) == [1, 2]
    with pytest.raises(ValueError, match=r'no morph "tal". Did you mean "tall"'):
        first.set_morph("tal", 1)


def test_a_model_is_drawn_wherever_its_animation_or_its_morph_takes_it(rig):
    far = Animation("far", (Channel(0, "translation", np.float32([0, 1]), np.float32([(0, 0, 0), (40, 0, 0)])),))
    show(rig, replace(bending_bar_model(), animations=(far,)), glow=1).play("far", loop=False)
    card = growing_card_model()
    long = replace(card.parts[0], morph_positions=card.parts[0].morph_positions * 50)
    show(rig, replace(card, parts=(long,)), position=(0, -2, 0), glow=1, morphs={"wide": 1})
    rig.game.step(40)
    assert (rig.frame(View((40, 0, 4), (40, 0, 0))).at(40, 0.5), rig.at(40, -1.5)) == (BLUE, WHITE)


def test_a_model_with_no_animations_is_drawn_playing_another_files(rig):
    bar = bending_bar_model()
    (rig.folder / "moves.glb").write_bytes(glb_of(Model((), (), bar.nodes[:2], animations=bar.animations)))
    show(rig, replace(bar, animations=()), position=(0, -1, 0), glow=1).play("moves.glb#lean", loop=False)
    rig.game.step(40)
    rig.runtime.models.manager.wait(rig.runtime.models.on_show(rig.runtime.simulation.world))
    assert (rig.frame().at(-0.8, 0), rig.at(0, 0.8)) == (RED, BLACK)


def test_a_fading_model_hides_its_insides_but_not_another_behind_it(rig):
    paints = [Material(colour=(*colour, 1), unlit=True) for colour in ((1, 0, 0), (0, 1, 0))]
    layers = flat(square(0, 0), square(-0.2, 1), materials=paints, images=())
    first = show(rig, layers, opacity=0.5)
    assert rig.frame().at(0, 0) == near((128, 0, 0))
    rig.spawn(first.model, opacity=0.5, position=(0, 0, -1))
    assert rig.frame().at(0, 0) == near((191, 0, 0))


def test_a_model_of_rigid_parts_plays_another_files_clip_and_scripts_cant_tell_that_it_was_drawn(rig):
    nodes = Node("body"), Node("arm", 0, parts=(0,))
    robot = Model((square(),), (Material(unlit=True),), nodes)
    reach = Channel(0, "translation", np.float32([0, 1]), np.float32([(1.5, 0, 0)] * 2))
    (rig.folder / "reach.glb").write_bytes(glb_of(replace(robot, animations=(Animation("reach", (reach,)),))))
    show(rig, robot, animation="reach.glb")
    wait_until(lambda: rig.runtime.models.manager.update() or rig.frame().at(1.8, 0) == WHITE, "it has moved")
    rig.game.step(40)
    assert rig.runtime.models.scripted_progress(rig.runtime.load_model("reach.glb")) == 0


def test_a_model_that_is_scaled_as_it_is_imported_keeps_its_named_parts(rig):
    nodes = Node("hull", parts=(0,)), Node("hatch", 0, parts=(0,))
    (rig.folder / "ship.glb").write_bytes(glb_of(Model((square(),), (Material(),), nodes)))
    make_project(rig.folder, {"game.toml": '[models."ship.glb"]\nscale = 2\n'})
    ship = glowtown.Game(rig.folder).load_model("ship.glb").wait()
    assert {"hull", "hatch"} <= set(ship.parts)
