"""A game's fonts and colours, in menus, the HUD and the hints, on real GL."""

import contextlib
import warnings

import numpy as np
import pytest
from hosts.test_hud import Player
from net.rig import Table, project
from ui.debian_fonts import CJK, SYMBOLS, TITLE, copy_fonts, is_glyph
from ui.screen import Screen

import glowtown
from glowtown.archive import Settings, locate
from glowtown.drivers.replay.playback import Playback, Recording
from glowtown.drivers.replay.recorder import recording_to
from glowtown.fonts.library import Fonts
from glowtown.fonts.wrapping import wrap
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.game import internals, start_game
from glowtown.level.project import read_game_settings, write_game_settings
from glowtown.project.sources import Request
from glowtown.render.glyphs import GlyphAtlas
from glowtown.runtime.runtime import load
from glowtown.runtime.ui_frames import UiFrames

MAGENTA = 255, 0, 255


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return copy_fonts(tmp_path_factory.mktemp("fonts"), CJK, SYMBOLS, TITLE)


@pytest.fixture
def gpu(device):
    with contextlib.closing(ResourceScope(device)) as scope:
        yield scope.device


@pytest.fixture
def said():
    return []


@pytest.fixture
def make_fonts(folder, said):
    def make(table=""):
        settings = read_game_settings(f"[ui]\n{table}".encode(), "game.toml")[0]
        return Fonts(settings.ui, locate(str(folder), Settings()).mount, said.append)

    return make


@pytest.fixture
def draw(gpu, folder, make_fonts, said):
    def picture(on_ui, table=""):
        frames = UiFrames(True, locate(str(folder), Settings()).mount, said.append, make_fonts(table))
        screen = Screen(gpu, folder, on_ui, ui=frames)
        screen.run()
        return screen.picture()

    return picture


@pytest.mark.parametrize(
    ("character", "font"), [("g", TITLE), *((each, SYMBOLS) for each in "★♥→"), *((each, CJK) for each in "汉あ한")]
)
def test_a_character_is_drawn_by_the_first_font_that_has_it(draw, folder, said, character, font):
    table = f'font = "{TITLE}"\nfallback_fonts = ["{SYMBOLS}", "{CJK}"]'
    mask = draw(lambda ui: ui.hud_text(character, size=200), table)[..., 0] > 128
    assert next(each for each in (TITLE, SYMBOLS, CJK) if is_glyph(mask, folder, each, character)) == font
    assert said == []


@pytest.mark.parametrize("call", ["heading", "label", "button", "hud_text"])
def test_a_call_that_chooses_a_font_looks_as_if_the_game_had(draw, call):
    chosen = draw(lambda ui: getattr(ui, call)("Hamburg", font=TITLE))
    assert np.array_equal(chosen, draw(lambda ui: getattr(ui, call)("Hamburg"), f'font = "{TITLE}"'))
    assert not np.array_equal(chosen, draw(lambda ui: getattr(ui, call)("Hamburg")))


def test_a_collections_fonts_are_chosen_by_number_and_bold_text_has_its_own(draw):
    def width(table):
        return np.ptp(np.nonzero(draw(lambda ui: ui.hud_text("iiiiiiii"), table)[..., 0])[1])

    assert width(f'font = "{CJK}"\nbold_font = "{CJK}#1"') > 2 * width(f'font = "{CJK}"')  # the second is monospaced


def test_a_missing_glyph_is_named_once_even_with_no_screen(tmp_path):
    main = 'function on_ui() ui.label("é ★\u200d\ufe0f") ui.dropdown("Pick", nil, {"한"}) end'
    game = glowtown.Game(project(tmp_path, main))
    with pytest.warns(glowtown.GlowtownWarning) as caught:
        game.step(3)
    first, second = (str(each.message) for each in caught)
    assert first.startswith('No font has a glyph for "★" (U+2605 BLACK STAR). ')
    assert '"한" (U+D55C HANGUL SYLLABLE HAN)' in second
    assert "fallback_fonts" in second


def test_a_variation_selector_takes_no_room(draw):
    plain, selected = (draw(lambda ui, text=text: ui.label(text, font=SYMBOLS)) for text in ("♥!", "♥\ufe0f!"))
    assert np.array_equal(plain, selected)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("fonts/DejaVuSan.ttf", 'no such file. Did you mean "DejaVuSans.ttf"?'),
        ("cut.otf", "this font can't be read"),
        (f"{CJK}#2", "The last is #1"),
        ("../outside.ttf", "could lead outside"),
    ],
)
def test_a_bad_font_gives_one_warning_and_the_usual_font(draw, folder, said, name, cause):
    (folder / "cut.otf").write_bytes((folder / TITLE).read_bytes()[:9000])
    assert np.array_equal(draw(lambda ui: ui.label("Text", font=name)), draw(lambda ui: ui.label("Text")))
    assert [cause in message for message in said] == [True]


def test_endless_fonts_and_missing_glyphs_give_only_so_many_warnings(make_fonts, said):
    fonts = make_fonts()
    for number in range(500):
        fonts.check(chr(0x4E00 + number), f"font{number}.ttf")
    assert len(set(said)) == 64 + 1 + 50


def test_the_table_is_checked_and_written_back():
    text = f'[ui]\nfallback_fonts = "{CJK}"\nfnot = 1\n[ui.colours]\naccent = "pink"\n'
    settings, notes = read_game_settings(text.encode(), "game.toml")
    assert notes == ['game.toml, line 3: "fnot" is not a known key, and has no effect. Did you mean "font"?']
    assert read_game_settings(write_game_settings(settings), "")[0] == settings
    with pytest.raises(glowtown.GlowtownError, match=r'game\.toml, line 5: "pnik" is not a colour'):
        read_game_settings(text.replace("pink", "pnik").encode(), "game.toml")


def test_the_colours_are_used_and_a_light_panel_gets_dark_text(draw):
    def menu(ui):
        ui.heading("Title")
        ui.label("Plain")
        ui.button("Go")
        ui.text_field("", "")

    colours = {"text": "#ff0000", "accent": "#00ff00", "panel": "#000080", "button": "#804000", "field": "#008080"}
    picture = draw(menu, "[ui.colours]\n" + "".join(f'{key} = "{value}"\n' for key, value in colours.items()))
    shown = {f"#{bytes(pixel).hex()}" for pixel in np.unique(picture.reshape(-1, 3), axis=0).tolist()}
    assert shown >= set(colours.values())
    inside = draw(lambda ui: ui.label("Plain"), 'colours.panel = "white"')[225:255, 250:390]
    assert (np.median(inside), inside.min() < 40) == (255, True)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("one two lengthiest a", ["one", "two", "lengthiest", "a"]),
        ("一二三四。五六「七」", ["一二三", "四。五六", "「七」"]),
        ("안녕 하세요", ["안녕", "하세요"]),
    ],
)
def test_lines_break_at_spaces_and_between_ideographs(text, rows):
    assert wrap(text, 4, len) == rows


def test_a_layout_centres_its_lines_and_gives_a_glyph_one_place(gpu, make_fonts):
    rows = GlyphAtlas(gpu, make_fonts()).layout("H H\nH")
    assert rows[:, :2] + rows[:, 2:4] / 2 == pytest.approx(np.array([(-0.48, -0.6), (0.48, -0.6), (0, 0.6)]), abs=0.03)
    assert len(np.unique(rows[:, 4:], axis=0)) == 1


def test_a_full_atlas_makes_room_between_frames_but_not_in_every_one(gpu, make_fonts, said):
    atlas = GlyphAtlas(gpu, make_fonts(f'font = "{CJK}"'), side=256)
    many = "".join(map(chr, range(0x5000, 0x5040)))
    revision = atlas.revision
    assert 9 <= len(atlas.layout(many)) < len(many)
    assert (len(atlas.layout("新")), atlas.revision) == (0, revision)
    atlas.update()
    assert (len(atlas.layout("新")), atlas.revision, said) == (1, revision + 1, [])
    for _ in range(10):
        atlas.layout(many)
        atlas.update()
    assert atlas.revision == revision + 1
    assert "Too many different characters" in said[0]


def test_hints_and_errors_use_the_games_font_with_no_ui_module(gpu, tmp_path):
    def hint_and_error(name, table):
        settings = f'[modules]\nui = false\n[ui]\n{table}\ncolours.accent = "#ff00ff"'
        source = project(
            copy_fonts(tmp_path / name, CJK), 'function on_tick() error("汉") end', **{"game.toml": settings}
        )
        player = Player(gpu, internals(glowtown.Game(source))).run()
        assert player.runtime.ui.backend is None
        return np.ptp(player.find(MAGENTA, 90)[:, 0]), len(player.find((255, 199, 89), 60))

    with pytest.warns(glowtown.GlowtownWarning, match="U\\+6C49"):
        usual = hint_and_error("usual", "")
    with warnings.catch_warnings(action="error", category=glowtown.GlowtownWarning):
        monospaced = hint_and_error("monospaced", f'font = "{CJK}#1"')
    assert monospaced[0] > 1.1 * usual[0] > 200
    assert min(usual[1], monospaced[1]) > 30


def test_a_served_and_a_replayed_interface_have_the_games_fonts(gpu, folder, tmp_path):
    main = f"""function on_ui()
      ui.hud_text("汉", "left", {{size = 200, colour = "#ff00ff"}})
      ui.hud_text("g", "right", {{size = 200, colour = "#00ffff", font = "{TITLE}"}})
    end"""
    settings = {"game.toml": f'ui.fallback_fonts = ["{CJK}"]'}
    source = project(copy_fonts(tmp_path / "game", CJK, TITLE), main, **settings)
    table = Table(source)
    table.clients.remove(ada := table.join("Ada"))
    served = Player(gpu, internals(ada))
    served.between_frames = table.step

    runtime = load(request := Request(str(source)))
    with recording_to(path := tmp_path / "run.replay", runtime, request):
        start_game(runtime)
        Player(gpu, runtime).run(frames=12)
    Playback(again := load(request), Recording(path.read_bytes(), "run"))
    start_game(again)

    for player in (served, Player(gpu, again)):
        picture = player.run(frames=6).picture()
        for colour, font, character in ((MAGENTA, CJK, "汉"), ((0, 255, 255), TITLE, "g")):
            assert is_glyph(np.abs(picture - colour).max(axis=2) < 100, folder, font, character)
