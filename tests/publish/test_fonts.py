"""Which glyphs a site has, and which of them its page waits for."""

import json

import pytest
import uharfbuzz
from support import make_project
from ui.debian_fonts import CJK, SYMBOLS, TITLE, copy_fonts

from glowtown.fonts.face import PUBLISHED_FONTS
from glowtown.project.sources import Request, open_source
from glowtown.publish.contents import select_contents
from glowtown.publish.fonts import publish_fonts


def published(folder, files):
    """The fonts, their list of parts, and any warnings."""
    with open_source(Request(str(make_project(folder, files)))) as source:
        contents = select_contents(source, folder / "site")
        first = {path: source.files.read(path) for path in contents.first + contents.others if path in files}
        fonts = publish_fonts(source, contents.others, first)
        return fonts, json.loads(fonts.first[PUBLISHED_FONTS]), source.warnings


def test_only_the_fonts_in_use_go_and_only_the_characters_of_the_games_text(tmp_path):
    files = {
        "game.toml": f'ui.fallback_fonts = ["{CJK}#1", "fonts/lost.ttf"]',
        "scripts/main.lua": 'a, b, c = "你", "\\u{597D}", ("я"):upper() -- 注\nwords = "words.csv"',
        "words.csv": "表",
        "level.json": {"objects": [{"data": {"text": "关", "font": TITLE}}]},
        "prefabs/sign.json": {"data": {"text": "한"}},
    }
    fonts, index, said = published(copy_fonts(tmp_path, CJK, SYMBOLS, TITLE), files)
    assert {name for name in index if "roboto" not in name} == {f"{CJK}#1", f"{TITLE.lower()}#0"}
    (part,) = index[f"{CJK}#1"]
    characters = set(map(chr, uharfbuzz.Face(fonts.first[part["path"]]).unicodes))
    assert {each for each in characters if each.isalpha() and not each.isascii()} == set("你好яЯ表关한")
    assert sum(map(len, [*fonts.first.values(), *fonts.on_demand.values()])) < 250_000
    assert ["lost.ttf: no such file" in message for message in said] == [True]


@pytest.mark.parametrize(
    ("path", "script", "setting", "has_all"),
    [
        ("main.lua", 'name = ui.text_field("Name", name)', "auto", True),
        ("main.lua", "ui.label(game.player.name)", "auto", True),
        ("main.lua", "ui.label(utf8.char(9733))", "auto", True),
        ("main.py", "import calendar", "auto", True),
        ("main.py", "import math\nfrom glowtown.script import ui", "auto", False),
        ("main.lua", 'name = ui.text_field("Name", name)', "used", False),
        ("main.lua", "", "all", True),
    ],
)
def test_the_other_glyphs_go_if_text_can_come_from_elsewhere(tmp_path, path, script, setting, has_all):
    files = {"game.toml": f'[ui]\nfont = "{SYMBOLS}"\npublish_glyphs = "{setting}"', f"scripts/{path}": script}
    fonts, index, _ = published(copy_fonts(tmp_path, SYMBOLS), files)
    parts = index[f"{SYMBOLS.lower()}#0"]
    characters = sum(sum(part["ranges"][1::2]) for part in parts)
    assert (characters == len(uharfbuzz.Face((tmp_path / SYMBOLS).read_bytes()).unicodes)) == has_all
    assert all(part["url"] in fonts.on_demand for part in parts[1:])
    assert sum(map(len, fonts.first.values())) < 80_000
