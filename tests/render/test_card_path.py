"""What a graphics card runs: shared programs, multisampling and anisotropy, on llvmpipe under another name.

At `high` the camera looks well down, since near the horizon llvmpipe's anisotropic filter can run for many minutes.
"""

import contextlib
import itertools
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from gltf_samples import bending_bar, box, glb_of, growing_card_model, still_model
from PIL import Image
from support import encode, make_project, share_differing

import glowtown
from glowtown.core.jobs import SlicedRunner
from glowtown.editor.app import App
from glowtown.editor.document import Document
from glowtown.gpu.device import Draw, Pipeline, Program, is_software, upload
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.game import internals
from glowtown.hosts.session import PlayOptions, Session
from glowtown.mesh.model import Material
from glowtown.render.camera.view import View
from glowtown.render.frame_block import BLOCK_BYTES
from glowtown.render.instances import CORNER, UNIT_SQUARE
from glowtown.render.materials import ArtSource
from glowtown.render.models import batches
from glowtown.render.models.animation import Animator
from glowtown.render.overlay import Hud
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.render.shaders import load_shaders
from glowtown.render.shared_programs import pipelines_for

SIZE = 128, 96
ABOVE = View((9, 17, 23), (12, 0, 11))
STREET = """
    ............
    ..HHH..OOO..
    ..HHH..OOO..
    ..HHH..OOO..
    ............
    ##@#########
    ############
    ..~~~~..""..
    ..~~~~..""..
    ............
"""
FILES = {
    "levels/other.json": {"map": "map.png"},
    "tint.glsl": "void surface(inout Surface s) { s.colour = vec3(0.0, 1.0, 0.0); }",
    "scripts/main.lua": 'function on_ui() if game.shared("menu") then ui.label("Menu") end end',
}


@pytest.fixture
def card(monkeypatch):
    monkeypatch.setattr(OpenGLDevice, "name", "A graphics card")
    with contextlib.closing(OpenGLDevice.headless()) as device:
        yield device


@pytest.fixture
def game(tmp_path):
    folder = make_project(tmp_path, FILES, STREET)
    (folder / "sheet.png").write_bytes(encode(np.uint8([[(255, 0, 0, 255), (0, 0, 255, 0)]]).repeat(4, 0).repeat(4, 1)))
    (folder / "bar.glb").write_bytes(bending_bar())
    (folder / "card.glb").write_bytes(glb_of(growing_card_model()))
    gold = Material(colour=(1, 0.7, 0.2, 1), metallic=1, roughness=0.3, emissive=(0.1, 0, 0), double_sided=True)
    (folder / "gold.glb").write_bytes(glb_of(still_model(box(), materials=(gold,))))
    with contextlib.closing(glowtown.Game(folder)) as made:
        yield made


def fill_the_street(game):
    looks = [
        {"what": "bar.glb", "animation": "bend"},
        {"what": "card.glb", "morphs": {"tall": 1}},
        {"what": "gold.glb"},
        {"what": "box", "colour": "red"},
        {"what": "box", "opacity": 0.5},
        {"what": "quad", "texture": "sheet.png", "billboard": True},
        {"text": "Hi", "light": {"colour": "orange", "reach": 8}},
    ]
    for index, look in enumerate(looks):
        game.spawn(look.pop("what", None), position=(7 + 2 * index, 1, 12), scale=1.5, **look)
    for kind, texture in itertools.product(("puff", "chip"), (None, "sheet.png")):
        game.particles((10, 2, 10), kind=kind, texture=texture, seconds=20)
    game.spawn_horde(12, at=(18, 0, 11))
    game.blast((7, 1, 8), 1.5, 60)
    runtime = internals(game)
    runtime.models.manager.wait(runtime.models.on_show(runtime.simulation.world, []))
    game.step(3)


def picture_of(device, jobs, game, quality, pipelines=None, scale=1, hud=None, view=ABOVE):
    runtime = internals(game)
    art = ArtSource(runtime.files, pytest.fail)
    renderer = Renderer(device, runtime.simulation.city, jobs, quality, art=art, pipelines=pipelines)
    target = device.create_target(*SIZE, 1)
    for _ in range(2):  # the first asks for the textures
        renderer.update(snapshot := runtime.simulation.snapshot(), wait=True)
        renderer.draw(Scene(snapshot, view, hud), target, SIZE, scale)
    return Image.fromarray(device.read_pixels(target))


def test_a_frame_poses_a_model_once_for_all_its_passes_and_reuses_its_draws(card, jobs, game, monkeypatch):
    game.spawn("bar.glb", position=(12, 1, 12), animation="bend")
    runtime = internals(game)
    runtime.models.manager.wait(runtime.models.on_show(runtime.simulation.world, []))
    renderer = Renderer(card, runtime.simulation.city, jobs, QUALITIES["medium"])
    target = card.create_target(*SIZE, 1)
    calls = []
    for owner, name in ((Animator, "texels"), (batches, "_model_draws")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, name=name, real=real: calls.append(name) or real(*given))
    card.draw = lambda each: None
    for _ in range(3):
        calls.clear()
        game.step()
        renderer.update(snapshot := runtime.simulation.snapshot(), wait=True)
        renderer.draw(Scene(snapshot, ABOVE), target, SIZE)
    assert calls == ["texels"]


def test_nothing_compiles_in_play_but_a_games_own_shader_when_it_is_given(card, game):
    compiled, drawn, labels = [], set(), {}
    create_program, create_pipeline, draw = card.create_program, card.create_pipeline, card.draw
    card.create_program = lambda program: compiled.append(program) or create_program(program)
    card.draw = lambda each: drawn.update(labels[each.pipeline].split()) or draw(each)

    def note_label(pipeline):
        labels[made := create_pipeline(pipeline)] = pipeline.label
        return made

    card.create_pipeline = note_label
    jobs, target, frame_seconds = SlicedRunner(), card.create_target(*SIZE, 1), []
    session = Session(internals(game), card, jobs, PlayOptions())

    def play(frames=2, seconds=1 / 30):
        for _ in range(frames):
            jobs.advance(60)
            frame_seconds.append(seconds)
            session.frame(sum(frame_seconds), (), SIZE, target)
            assert len(frame_seconds) < 500

    def until(condition, seconds=1 / 30):
        while not condition():
            play(1, seconds)

    def go_through_a_day():
        game.camera.place(ABOVE.eye, ABOVE.target)
        game.time_of_day = 12
        play()
        fill_the_street(game)
        game.tracer((6, 1, 11), (7, 1, 8))
        game.share("menu", True)
        play(4)
        for wall in game.city.buildings[1].floors[0].walls:
            wall.damage(10_000)
        game.time_of_day = 23
        play(6)
        for game.sky in ("sheet.png", "black", None):
            play()

    until(lambda: session.is_shown)
    at_first = len(compiled)
    assert (session.renderer.quality.samples, session.renderer.quality.filter) == (4, "anisotropic")
    go_through_a_day()
    level = session.renderer
    game.load_level("other")
    until(lambda: session.renderer is not level and session.is_shown)
    # Frames are slow until the quality has stepped down, which never takes the game off the screen.
    until(lambda: not session.is_shown or session.renderer.quality.name == "medium", seconds=0.3)
    assert session.is_shown
    until(lambda: "SCALED" in drawn, seconds=0.3)
    session.choose_quality("low")
    until(lambda: session.renderer.quality.name == "low" and session.is_shown)
    go_through_a_day()
    wanted = """city blocks trim dressing props survivor crowd particles model sky water scorch text overlay ui NIGHT
        LIGHTS CRACKS FALLING MIRRORED BLOOM BAKED_SHADOWS SKINNED MORPHS SHINY MASK PUFF TEXTURED PANORAMA PLAIN"""
    assert set(wanted.split()) - drawn == set()
    assert len(compiled) == at_first <= 52

    game.spawn("box", position=(12, 1, 11), shader="tint.glsl")
    until(lambda: "SURFACE" in drawn)
    session.choose_quality("high")
    game.time_of_day = 12
    until(lambda: session.renderer.quality.name == "high" and session.is_shown)
    assert [program.is_users for program in compiled[at_first:]] == [True] * 4


def test_shared_programs_draw_as_those_of_each_variant_do_whichever_vertex_provokes(card, game, jobs):
    fill_the_street(game)
    game.time_of_day = 18.6
    high, faceted = QUALITIES["high"], replace(QUALITIES["low"], cpu_culling=True)
    hills = View((12, 60, 90), (12, 0, -90))

    def pictures(pipelines):
        return picture_of(card, jobs, game, high, pipelines), picture_of(card, jobs, game, faceted, view=hills)

    assert card.first_vertex_provokes
    by_first = pictures(shared := pipelines_for(card))
    assert share_differing(by_first[0], picture_of(card, jobs, game, high), levels=6) < 0.005
    card._gl.provoking_vertex = card._gl.LAST_VERTEX_CONVENTION
    card.first_vertex_provokes = False
    assert max(share_differing(*pair, levels=2) for pair in zip(by_first, pictures(shared), strict=True)) < 0.001


def test_a_scaled_picture_shows_the_same_view_under_a_sharp_hud(device, game, jobs):
    quality, hud = QUALITIES["low"].on(device), Hud(notice="Sharp")
    whole, scaled, bare = (
        picture_of(device, jobs, game, quality, None, *each) for each in ((1, hud), (0.5, hud), (1, None))
    )
    assert share_differing(whole.reduce(8), scaled.reduce(8), levels=24) < 0.005 < share_differing(whole, scaled)
    letters = (np.asarray(whole).min(axis=2) > 225) & (np.asarray(bare).min(axis=2) <= 225)
    assert letters.sum() > 10
    assert np.abs(np.asarray(whole)[letters].astype(int) - np.asarray(scaled)[letters]).max() < 12


def test_a_negative_light_is_black_and_not_a_nan(device):
    vertex, fragment = load_shaders("post_process", ())
    main = "void main() { pixel = vec4(tone_mapped(vec3(-1.0 - spot.x)) + displayed(vec3(-spot.y)) + 0.6, 1.0); }"
    program = device.create_program(Program(vertex, f"#define main unused\n{fragment}\n#undef main\n{main}"))
    target = device.create_target(2, 2, 1)
    device.begin_pass(target, (2, 2), device.create_buffer("uniforms", BLOCK_BYTES), {})
    device.draw(Draw(device.create_pipeline(Pipeline(program, CORNER)), upload(device, "vertices", UNIT_SQUARE), 6))
    assert (device.read_pixels(target) == 153).all()


def test_windows_own_rasteriser_counts_as_software():
    names = "ANGLE (Microsoft, Microsoft Basic Render Driver Direct3D11)", "D3D12 (Microsoft Basic Render Driver)"
    assert [is_software(SimpleNamespace(name=name)) for name in (*names, "Apple GPU")] == [True, True, False]


def test_the_editor_steps_down_while_its_view_moves_slowly_unless_a_quality_was_chosen(
    card, game, tmp_path, monkeypatch
):
    monkeypatch.setattr("glowtown.editor.panels.cache_folder", lambda: tmp_path / "cache")
    document, jobs, target = Document(tmp_path), SlicedRunner(), card.create_target(*SIZE, 1)
    clock = itertools.count(step=0.5)
    with contextlib.closing(App(document, card, jobs, "low")) as app:

        def turn(frames):
            """Returns the qualities that it went through."""
            seen = []
            for _ in range(frames):
                jobs.advance(60)
                app.viewport.context.camera.yaw += 0.1
                app.viewport.context.camera.pitch = -1.4
                app.frame(next(clock), (), SIZE, target)
                seen.append(app.painter.quality.name)
            return [name for name, _ in itertools.groupby(seen)]

        assert turn(20) == ["low"]
        app.viewport.settings.quality = None
        assert turn(60) == ["high", "medium", "high"], "a step that wins nothing is undone"
    document.close()
