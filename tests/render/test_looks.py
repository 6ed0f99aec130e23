"""Textures, opacity, glow, text, skies and a game's own shaders, on real GL."""

import os
from dataclasses import replace

import numpy as np
import pytest
from gltf_samples import bending_bar_model, glb_of
from PIL import Image
from support import make_project, wait_until

import glowtown
from glowtown.hosts.game import internals
from glowtown.mesh.model import Node
from glowtown.render import materials
from glowtown.render.camera.view import View
from glowtown.render.materials import ArtSource
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

SIZE = 200, 140
FRONT = View((0, 0, 4), (0, 0, 0))
RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
CORNERS = (-0.4, 0.4), (0.4, 0.4), (-0.4, -0.4), (0.4, -0.4)
TINT = """
uniform vec3 tint = vec3(0.0, 1.0, 0.0);  // a comment may hold ünicode, and the word uniform
uniform float cut;
float hash(vec3 eye) { return eye.x; }
void surface(inout Surface s) {
    if (hash(s.local_position) < cut - 0.5) discard;
    s.colour = tint;
    s.glow = 1.0;
}
"""


class Rig:
    """A black void, in which sheet.png is red and green above, and blue and white below."""

    def __init__(self, device, jobs, folder, quality="low"):
        self.folder, self.device, self.warnings = make_project(folder, {"tint.glsl": TINT}), device, []
        self.save("sheet.png", np.array([[RED, GREEN], [BLUE, WHITE]]).repeat(8, 0).repeat(8, 1))
        self.game = glowtown.Game(folder)
        self.game.sky = "black"
        self.spawn, self.runtime = self.game.spawn, internals(self.game)
        art = ArtSource(self.runtime.files, self.warnings.append)
        self.renderer = Renderer(device, self.runtime.simulation.city, jobs, QUALITIES[quality].on(device), art=art)
        self.target = device.create_target(*SIZE, 1)

    def save(self, name, content):
        if isinstance(content, str):
            (self.folder / name).write_text(content)
        else:
            Image.fromarray(np.uint8(content)).save(self.folder / name)
        os.utime(self.folder / name, ns=(0, hash(str(content)) % 10**18))

    def frame(self, view=FRONT, wait=True):
        self.view = view
        self.renderer.update(snapshot := self.runtime.simulation.snapshot(), wait)
        self.renderer.draw(Scene(snapshot, view), self.target, SIZE)
        self.pixels = self.device.read_pixels(self.target).astype(int)
        return self

    def at(self, x, y, z=0):
        across, up, _, depth = self.view.fitted(SIZE).matrix(1, 9) @ (x, y, z, 1)
        return tuple(self.pixels[int((1 - up / depth) * SIZE[1] / 2), int((1 + across / depth) * SIZE[0] / 2)].tolist())

    def corners(self, z=0):
        return [self.at(x, y, z) for x, y in CORNERS]


@pytest.fixture
def rig(device, jobs, tmp_path):
    return Rig(device, jobs, tmp_path)


def near(colour):
    return pytest.approx(colour, abs=4)


@pytest.mark.parametrize("eye", [(0, 0, 1), (1, 0, 0), (0, 0, -1), (-1, 0, 0)])
def test_each_side_of_a_box_shows_its_texture_upright_and_unmirrored(rig, eye):
    rig.spawn("box", texture="sheet.png", glow=1)
    rig.frame(View(tuple(4 * part for part in eye), (0, 0, 0)))
    seen = [rig.at(eye[0] / 2 + x * eye[2], y, eye[2] / 2 - x * eye[0]) for x, y in np.multiply(CORNERS, 0.6)]
    assert seen == [RED, GREEN, BLUE, WHITE]


def test_a_region_shows_none_of_its_neighbours_and_can_repeat_and_flip(rig):
    sprite = rig.spawn("quad", texture="sheet.png", region=(8, 0, 8, 8), glow=1, scale=3)
    assert {tuple(pixel) for pixel in rig.frame().pixels.reshape(-1, 3).tolist()} == {GREEN, BLACK}
    sprite.region, sprite.scale, sprite.tiling = None, 1, (-1, 1)
    assert rig.frame().corners() == [GREEN, RED, WHITE, BLUE]
    sprite.region, sprite.scale, sprite.tiling = (0, 0, 16, 8), 2, (2, 1)
    rig.frame()
    assert [rig.at(x, 0) for x in (-0.75, -0.25, 0.25, 0.75)] == [RED, GREEN, RED, GREEN]


@pytest.mark.parametrize("crisp", [False, True])
def test_a_distant_floor_of_tiles_has_no_seams_of_their_neighbours_colours(rig, crisp):
    for x, z in np.ndindex(9, 40):
        rig.spawn("box", position=(x - 4, -1, -z), texture="sheet.png", region=(0, 0, 8, 8), crisp=crisp, glow=1)
    assert rig.frame().pixels.max(axis=(0, 1)) == near(RED)


def test_crisp_pixels_stay_square(rig):
    rig.save("tiny.png", [[RED, BLUE]])
    sprite = rig.spawn("quad", texture="tiny.png", glow=1, scale=3)
    assert rig.frame().at(-0.1, 0) != RED
    sprite.crisp = True
    assert (rig.frame().at(-0.1, 0), rig.at(0.1, 0)) == (RED, BLUE)


@pytest.mark.parametrize("quality", ["low", "medium"])
@pytest.mark.parametrize("hour", [0, 12])
def test_a_glow_of_one_shows_its_own_colour_whatever_the_light(device, jobs, tmp_path, quality, hour):
    rig = Rig(device, jobs, tmp_path, quality)
    rig.game.time_of_day = hour
    rig.spawn("sphere", colour="#4080c0", glow=1, scale=2, light={"colour": "red", "strength": 5})
    assert rig.frame().at(0, 0) == rig.at(0.6, -0.4) == near((64, 128, 192))


def test_a_colours_alpha_is_its_opacity(rig):
    pane = rig.spawn("quad", colour="#ff000080", glow=1)
    assert (pane.opacity, rig.frame().at(0, 0)) == (pytest.approx(0.5, abs=0.01), near((128, 0, 0)))
    pane.colour = "#00ff00"
    assert rig.frame().at(0, 0) == near((0, 128, 0))
    pane.colour = (0, 0, 1, 0.25)
    assert (pane.opacity, rig.frame().at(0, 0)) == (0.25, near((0, 0, 64)))
    pane.opacity = 1
    assert rig.frame().at(0, 0) == BLUE


def test_see_through_things_blend_from_far_to_near_across_models(rig):
    for shape, z, colour in [("quad", 1, "#ff0000"), ("quad", -1, "#0000ff"), ("box", 0, "#00ff00")]:
        rig.spawn(shape, position=(0, 0, z), colour=colour, opacity=0.5, glow=1)
    assert rig.frame().at(0, 0) == near((128, 64, 32))
    assert rig.frame(View((0, 0, -4), (0, 0, 0))).at(0, 0) == near((32, 64, 128))


def test_a_textures_clear_pixels_are_holes_and_its_solid_ones_hide_what_is_behind(rig):
    rig.save("leaf.png", [[(*RED, 255), (*RED, 128), (*RED, 0)]])
    # Its middle is nearer than the leaf's, so it is blended last, though it passes behind.
    rig.spawn("quad", position=(0, 0, -0.5), colour="#0000ff", glow=1, scale=9, opacity=0.99)
    rig.spawn("quad", position=(0, 3, 0), texture="leaf.png", crisp=True, glow=1, scale=(3, 9, 1))
    assert (rig.frame().at(-1, 0), rig.at(1, 0)) == (RED, near(BLUE))


def test_only_those_that_show_a_see_through_part_of_a_sheet_are_drawn_twice(rig):
    rig.save("panes.png", [[(*RED, 255), (*RED, 128)]])
    empty = rig.frame().renderer.counts["triangles"]
    for x, left in ((-1, 0), (0, 0), (1, 1)):
        rig.spawn("quad", position=(x, 0, 0), texture="panes.png", region=(left, 0, 1, 1), glow=1)
    assert (rig.frame().at(0, 0), rig.at(1, 0)) == (RED, near((128, 0, 0)))
    assert rig.renderer.counts["triangles"] == empty + 2 * 4


def test_entities_that_share_a_model_and_a_material_are_one_draw(rig):
    empty = rig.frame().renderer.counts["draws"]
    for index in range(200):
        values = {"cut": index / 200}
        looks = {"region": (index % 2 * 8, 0, 8, 8), "glow": index / 200, "colour": (index / 200, 1, 1)}
        rig.spawn("box", texture="sheet.png", shader="tint.glsl", shader_values=values, **looks)
        rig.spawn(text=f"number {index}")
    assert rig.frame().renderer.counts["draws"] == empty + 2


def test_a_billboard_faces_the_camera_and_a_ray(rig):
    sprite = rig.spawn("quad", texture="sheet.png", glow=1, billboard=True, rotation=glowtown.Quat.from_euler(20, 10))
    rig.frame(View((4, 0, 0), (0, 0, 0)))
    assert [rig.at(0, y, -x) for x, y in CORNERS] == [RED, GREEN, BLUE, WHITE]
    assert rig.game.raycast((4, 0.4, 0.4), (-1, 0, 0)).entity == sprite
    assert rig.game.raycast((4, 0, 0.6), (-1, 0, 0)) is None


def test_what_casts_a_shadow(device, jobs, tmp_path):
    rig = Rig(device, jobs, tmp_path, "medium")
    rig.game.time_of_day = 12
    rig.spawn("box", position=(0, -0.5, 0), scale=(20, 1, 20))
    caster = rig.spawn("box", position=rig.game.sun_direction * 3, shader_values={"cut": 2})

    def is_shaded(**looks):
        for name, value in looks.items():
            setattr(caster, name, value)
        return sum(rig.frame(View((3, 2, 0), (0, 0, 0))).at(0, 0)) < sum(rig.at(0, 0, 2)) - 60

    assert is_shaded()
    assert not is_shaded(shadow=False)
    assert is_shaded(shadow=True, opacity=0.7)
    assert not is_shaded(opacity=0.3)
    assert not is_shaded(opacity=1, shader="tint.glsl")


def test_text_is_centred_a_metre_to_the_line_and_in_its_own_colour(rig):
    rig.game.time_of_day = 0
    label = rig.spawn(text="T", colour="#00ff00", scale=2)
    assert (rig.frame().at(0, 0), rig.at(0.45, 0.63), rig.at(0.45, -0.63), rig.at(0, 0.8)) == (
        GREEN,
        GREEN,
        BLACK,
        BLACK,
    )
    label.text = "L"
    assert (rig.frame().at(0.3, -0.63), rig.at(-0.3, 0.5), rig.at(0.3, 0.5)) == (GREEN, GREEN, BLACK)
    label.visible = False
    assert not rig.frame().pixels.any()


def test_text_shows_on_the_surface_that_it_lies_on(rig):
    rig.spawn(text="I", colour="#00ff00", scale=3, parent=rig.spawn("quad", colour="#ff0000", glow=1))
    assert (rig.frame(View((1, 1, 4), (0, 0, 0))).at(0, 0), rig.at(0.4, 0)) == (GREEN, RED)


def test_named_parts_are_hidden_with_all_below_them_for_one_entity_alone(rig):
    nodes = [
        Node(name, parent, (x, 0, 0), parts=(0,)) for name, parent, x in [("a", -1, -1), ("b", -1, 0), ("c", 1, 1)]
    ]
    bar = bending_bar_model()
    still = replace(bar, parts=(replace(bar.parts[0], joints=None, weights=None),), skins=(), animations=())
    (rig.folder / "row.glb").write_bytes(glb_of(replace(still, nodes=tuple(nodes))))
    model = rig.game.load_model("row.glb").wait()
    first, _ = (rig.spawn(model, position=(0, y, 0), scale=(1, 0.4, 1), glow=1) for y in (0.1, -0.9))

    def shown(names):
        first.hidden_parts = names
        rig.frame()
        assert all(any(rig.at(x, -0.5)) for x in (-1, 0, 1))
        return "".join(name for name, x in zip("abc", (-1, 0, 1), strict=True) if any(rig.at(x, 0.5)))

    assert (model.parts, [shown(names) for names in ([], "a", "b", ["a", "c"])]) == ([*"abc"], ["abc", "bc", "a", "b"])
    with pytest.raises(ValueError, match=r'row.glb has no part "d"'):
        first.hidden_parts = "d"


def test_the_sky_is_a_colour_or_a_panorama_and_ambient_lights_what_the_sun_does_not(rig):
    rig.game.sky = "#102030"
    assert (rig.frame().pixels == (16, 32, 48)).all()
    rig.game.sky = "sheet.png"
    assert [rig.frame().at(x, y) for x, y in np.multiply(CORNERS, 4)] == [RED, GREEN, BLUE, WHITE]
    rig.game.sky = None
    assert rig.frame().at(0, 1)[2] > 200
    rig.spawn("box")
    rig.game.ambient = "#808000"
    assert rig.frame(View((0, 0, -4), (0, 0, 0))).at(0, 0) == pytest.approx((128, 128, 0), abs=10)


@pytest.mark.parametrize("kind", ["puff", "chip"])
def test_particles_wear_a_texture_beside_those_that_have_none(rig, kind):
    rig.save("green.png", [[GREEN]])
    still = {"kind": kind, "count": 1, "speed": 0, "gravity": 0, "glow": 1, "size": 0.8, "floor": -9, "seconds": 5}
    rig.game.particles((-1, 0, 0), texture="green.png", **still)
    rig.game.particles((1, 0, 0), colour="#ff0000", **still)
    rig.game.step(20)
    (red, green, _), plain = rig.frame().at(-1, 0), rig.at(1, 0)
    assert (red, green > 200, plain[0] > 1.5 * plain[1]) == (0, True, True)


def test_a_made_model_takes_anothers_place_in_the_very_next_frame(rig):
    square = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [0, 1, 2, 0, 2, 3]
    entity = rig.spawn(rig.game.make_model(*square, colours=["#ff0000"] * 4), glow=1)
    assert rig.frame().at(0, 0) == RED
    entity.model = rig.game.make_model(*square, uvs=[(0, 1), (1, 1), (1, 0), (0, 0)], texture="sheet.png")
    assert rig.frame(wait=False).corners() == [RED, GREEN, BLUE, WHITE]
    entity.model = rig.game.make_model([], [])
    assert (rig.frame().pixels.any(), len(rig.frame().renderer.models)) == (False, 1)


def test_a_missing_texture_is_named_once_and_shows_when_it_is_saved(rig):
    rig.spawn("quad", texture="shet.png", glow=1)
    rig.frame().frame()
    assert [('"sheet.png"' in each, "shet.png" in each) for each in rig.warnings] == [(True, True)]
    rig.spawn("quad", texture="sheet.png", glow=1, position=(2, 0, 0))
    rig.frame().save("sheet.png", [[GREEN]])
    rig.save("shet.png", [[BLUE]])
    wait_until(lambda: (rig.frame().at(0, 0), rig.at(2, 0)) == (BLUE, GREEN), "both are read again")


def test_each_entity_has_its_own_shader_values_or_else_the_files(rig):
    boxes = [rig.spawn("quad", position=(x, 0, 0), shader="tint.glsl") for x in (-1.5, 0, 1.5)]
    boxes[0].set_shader_value("tint", "#ff0000")
    boxes[2].shader_values = {"cut": 0.5, "tint": (0, 0, 1), "tnit": 1}
    assert [rig.frame().at(x, 0) for x in (-1.5, 0, 1.25, 1.75)] == [RED, GREEN, BLACK, BLUE]
    assert rig.warnings == ['tint.glsl: there is no uniform "tnit". Did you mean "tint"?']


def test_a_shader_is_given_place_normal_uv_time_and_the_texture_and_is_lit_and_skinned(rig):
    body = "s.colour = vec3(s.position.x - 0.5, s.normal.z * s.time, texture_at(1.0 - s.uv).b); s.opacity = 0.5;"
    rig.save("all.glsl", f"void surface(inout Surface s) {{ {body} s.glow = 1.0; }}")
    rig.spawn("quad", position=(1, 0, 0), texture="sheet.png", shader="all.glsl")
    rig.game.step(15)
    assert rig.frame().at(1.25, 0.25) == near((96, 64, 128))
    rig.save("plain.glsl", "void surface(inout Surface s) {}")
    (rig.folder / "bar.glb").write_bytes(glb_of(bending_bar_model()))
    bar = rig.spawn(rig.game.load_model("bar.glb").wait(), position=(-1, -1, 0), animation="lean")
    rig.game.step(20)
    without = rig.frame().pixels
    bar.shader = "plain.glsl"
    assert np.abs(rig.frame().pixels - without).mean() < 0.3


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("s.colour = tnit;", "tint.glsl:7: `tnit' undeclared"),
        ("s.colour = horizon;", "tint.glsl:7: `horizon' undeclared"),
        ("float whole = 1;", "tint.glsl:7: initializer of type int cannot"),
        ("s.colour = tint", "tint.glsl:8: syntax error"),
        ("hash(1.0);", "tint.glsl:7: no matching function for call to `hash(float)'"),
        ("if (true) {", "tint.glsl:9: something before this line is unfinished"),
        ("s.glow = 1.0 \u2212 cut;", "tint.glsl:7: GLSL allows '\\u2212' only in a comment"),
        ("} uniform sampler2D more; void other() {", "tint.glsl:7: declare one float"),
    ],
)
def test_a_shader_reloads_and_a_mistake_names_its_line_and_keeps_the_last_good_one(rig, line, expected):
    rig.spawn("quad", shader="tint.glsl")
    rig.frame().save("tint.glsl", TINT.replace("s.colour = tint;", line))
    wait_until(lambda: rig.frame().warnings, "the mistake is found")
    assert (rig.warnings[0][: len(expected)], rig.at(0, 0)) == (expected, GREEN)
    assert list(rig.renderer.materials.errors.values()) == rig.warnings
    rig.save("tint.glsl", "\ufeff" + TINT.replace("= tint;", "= tint.grb;").replace("\n", "\r\n"))
    wait_until(lambda: rig.frame().at(0, 0) == RED, "it is mended")
    assert rig.renderer.materials.errors == {}


@pytest.mark.parametrize(
    ("before", "red"),
    [
        ("precision mediump float;", "1.0"),
        ("struct Wave { float speed, rest[2]; };\nuniform float speed = 1.0;", "Wave(speed, float[2](0.0, 0.0)).speed"),
        ("#define LEVEL(x) \\\n  cos(x)", "LEVEL(0.0)"),
    ],
)
def test_shaders_as_people_paste_them_compile(rig, before, red):
    rig.save("own.glsl", f"{before}\nvoid surface(inout Surface s) {{ s.colour = vec3({red}, 0.0, 0.0); }}")
    rig.spawn("quad", shader="own.glsl", glow=1)
    assert (rig.frame().warnings, rig.at(0, 0)) == ([], RED)


@pytest.mark.parametrize("z", [-1, 1])
def test_text_and_puffs_sort_among_other_things_that_are_seen_through(rig, z):
    rig.spawn("quad", position=(0, 0, z), scale=5, colour=(0, 0, 1), opacity=0.99, glow=1)
    rig.spawn(text="H", position=(-1, 0, 0), colour="red")
    rig.game.particles((1, 0, 0), count=20, colour="red", glow=1, seconds=5, size=0.5, speed=0)
    rig.game.step(10)
    reds = [half[..., 0].max() for half in np.split(rig.frame().pixels, 2, axis=1)]
    assert min(reds) > 200 if z < 0 else max(reds) < 10


def test_a_models_own_uvs_repeat_its_region(rig):
    corners, uvs = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [(0, 1), (2, 1), (2, 0), (0, 0)]
    wall = rig.game.make_model(corners, [0, 1, 2, 0, 2, 3], uvs=uvs, texture="sheet.png")
    rig.spawn(wall, region=(0, 0, 16, 8), glow=1)
    rig.frame()
    assert [rig.at(x, 0) for x in (-0.75, -0.25, 0.25, 0.75)] == [RED, GREEN, RED, GREEN]


def test_textures_and_shaders_that_nothing_shows_are_freed(rig, monkeypatch):
    monkeypatch.setattr(materials, "SPARE_BYTES", 3000)
    rig.spawn("quad", texture="sheet.png", glow=1, position=(0, 0, 0.1))
    card = rig.spawn("quad", glow=1, scale=4)
    held = []
    for level in range(30):
        rig.save(f"{level}.png", np.full((16, 16, 3), level))
        card.texture = f"{level}.png"
        assert (rig.frame().at(1, 0), rig.at(0.3, 0.3)) == ((level,) * 3, GREEN)
        held.append(len(rig.device._owned))
    assert max(held) - held[0] < 6
    card.shader = "tint.glsl"
    before = len(rig.frame().device._pipelines)
    rig.save("tint.glsl", TINT.replace("= tint;", "= tint.grb;"))
    wait_until(lambda: rig.frame().at(1, 0) == RED, "it is reloaded")
    assert len(rig.device._pipelines) == before


def test_looks_take_whole_paths_and_numpy_values(rig):
    options = {"opacity": np.float32(0.5), "tiling": np.array([2, 1]), "shader_values": {"tint": np.ones(3)}}
    card = rig.spawn("quad", texture=rig.folder / "sheet.png", **options)
    card.shader = str(rig.folder / "tint.glsl")
    rig.game.sky = rig.folder / "sheet.png"
    assert (card.texture, card.shader, rig.game.sky) == ("sheet.png", "tint.glsl", "sheet.png")
    assert (card.opacity, card.tiling, list(card.shader_values["tint"])) == (0.5, [2, 1], [1, 1, 1])


def test_an_opacity_takes_the_place_of_a_prefabs_alpha(tmp_path):
    game = glowtown.Game(make_project(tmp_path, {"prefabs/glass.json": {"model": "box", "colour": "#ff000033"}}))
    assert (game.spawn("glass").opacity, game.spawn("glass", opacity=0.8).opacity) == (0.2, 0.8)


def test_a_horde_wears_its_made_models_texture(rig):
    rig.save("green.png", [[GREEN]])
    corners = [(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1), (0, 2, 0)]
    horde = rig.game.spawn_horde(1)
    horde.model = rig.game.make_model(corners, [0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4], texture="green.png")
    x, _, z = horde.positions[0].tolist()
    red, green, blue = rig.frame(View((x, 5, z + 0.5), (x, 1, z))).at(x, 1, z)
    assert green > 60 + max(red, blue)
