"""Which files leave the maker's machine, and what is said of the rest."""

import json
import zipfile

import numpy as np
import pytest
from net.rig import content_of
from support import ONE_HOUSE, ROOT, box_obj, encode, files_in, glowtown_cli, make_project

from glowtown import GlowtownError
from glowtown.project.sources import Request, open_source
from glowtown.publish.contents import select_contents
from glowtown.publish.pack import pack_project

KEY = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nabc"
MAIN = "scripts/main.lua"


def selected(folder, *mods):
    """The files that go besides the first scene's, and the warnings."""
    with open_source(Request(str(folder), [*map(str, mods)])) as source:
        return set(select_contents(source, folder / "out.zip").others), source.warnings


def test_python_names_files_from_its_own_folder(tmp_path):
    script = 'HERE = Path(__file__).parent\nload(HERE / "words.txt", HERE / "data" / "waves.csv")'
    named = {"scripts/words.txt", "scripts/data/waves.csv"}
    make_project(tmp_path, dict.fromkeys([*named, "scripts/todo.txt"], "") | {"scripts/main.py": script})
    assert selected(tmp_path) == ({"scripts/main.py", *named}, [])


def test_private_files_stay_home_wherever_they_lie_and_each_is_reported(tmp_path):
    private = ["key.pem", "id_rsa", "assets/server.crt", "assets/prod.env", "assets/run.replay", "assets/todo.txt"]
    private += ["assets/hero.blend", "assets/draw.py", "scripts/deploy.py", "scripts/main.lua~", "scripts/main.old.lua"]
    private += ["scripts/main - Copy.lua", "assets/backup/a.ogg", "config.json", "assets/tokens.json", "me.jpg", ".env"]
    private += ["editor/panel.lua", "assets/demo.wav", "assets/credit_card.txt", "assets/license_key.txt", "old.zip"]
    script = 'print("config") -- made by "scripts/deploy.py"\n--[[ see\n"assets/todo.txt" ]]'
    files = dict.fromkeys(private, '{"token": 1}') | {"assets/plain.png": KEY, MAIN: script, ".gitignore": "demo.*"}
    folder = make_project(tmp_path / "game", files | {"assets/tree_old.ogg": "", "notes/a/b.md": "", "notes/c.md": ""})
    (folder / "scripts/wide.lua").write_text(f"--[[{KEY}]]", "utf-16")
    (tmp_path / "outside.ogg").write_text("x")
    (folder / "assets/link.ogg").symlink_to(tmp_path / "outside.ogg")
    done = glowtown_cli("pack", folder, "-o", tmp_path / "game.zip")
    with zipfile.ZipFile(tmp_path / "game.zip") as pack:
        assert set(pack.namelist()) == {"game.toml", "level.json", MAIN, "assets/tree_old.ogg"}
    said = {name for line in done.stdout.splitlines()[1:-1] for name in line.partition(": ")[2].split(", ")}
    folders = {"editor/panel.lua": "editor/", "assets/backup/a.ogg": "assets/backup/"}
    more = {"assets/plain.png", "scripts/wide.lua", "assets/link.ogg", "notes/", ".gitignore"}
    assert (said, done.stderr) == ({folders.get(name, name) for name in private} | more, "")
    assert content_of(tmp_path / "game.zip") == content_of(folder)


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ('play("sfx/" .. name .. ".ogg")', ["sfx/a.ogg", "sfx/deep/b.ogg"]),
        ('play(("sfx/deep/%s.ogg"):format(name))', ["sfx/deep/b.ogg"]),
        ('local folder = "sfx"', ["sfx/a.ogg"]),
        (r'play("SFX\\A.ogg") play([[./boom.ogg]])', ["sfx/a.ogg", "boom.ogg"]),
        ('for _, name in ipairs({"boom"}) do play(name .. ".ogg") end', ["boom.ogg"]),
        ('game.load_level("stage" .. number)', ["stage2.png"]),
        ('read("data.json")', ["data.json"]),
        ('require("foes." .. kind)', ["foes/rat.lua", "growl.ogg"]),
        ('attach("foes/" .. kind .. ".py")', ["foes/rat.lua", "growl.ogg", "foes/bat.py", "foes/wings.py"]),
        (r'play("caf\u{e9}.ogg") read("sfx/list.txt")', ["cafe\u0301.ogg", "sfx/list.txt"]),
    ],
)
def test_a_file_goes_if_a_script_names_it_or_could_even_when_git_ignores_it(tmp_path, code, wanted):
    names = ["sfx/a.ogg", "sfx/deep/b.ogg", "sfx/list.txt", "boom.ogg", "stage2.png", "growl.ogg", "cafe\u0301.ogg"]
    files = {"foes/rat.lua": 'play("growl.ogg")', "foes/bat.py": "import wings", "foes/wings.py": "", MAIN: code}
    make_project(tmp_path, dict.fromkeys(names, "") | files | {"data.json": "[]", ".gitignore": "*.ogg\nfoes/"})
    assert selected(tmp_path) == ({MAIN, *wanted}, [])


def test_levels_bring_their_maps_and_kits_and_models_their_side_files_and_licences(tmp_path):
    box = "mtllib ../shared/stone.mtl\nusemtl a\n" + box_obj((0, 0, 0), (1, 1, 1))
    wanted = {
        "two.json": {"legend": "art/two.toml"},
        "art/two.toml": '[buildings.house]\nkit = "kit/wall.obj"',
        "art/kit/wall.obj": box,
        "art/shared/stone.mtl": "newmtl a\nmap_Kd stone.png",
        "art/shared/stone.png": "",
        "map.png": "",
    } | dict.fromkeys(["LICENSE", "art/License.txt", "art/kit/CREDITS.md", "art/licenses/cc-by-4.0.txt"], "")
    make_project(tmp_path, wanted | {"art/shared/unused.png": "", "tools/LICENSE": "", "package.json": {"name": "a"}})
    (tmp_path / "art/shared/stone.png").write_bytes(encode(np.zeros((2, 2, 3), np.uint8)))
    assert selected(tmp_path) == (set(wanted), [])


def test_include_and_exclude_override_it_but_a_key_or_a_hidden_file_must_be_named_in_full(tmp_path):
    settings = 'include = ["Data/", "data/public.crt", "*.replay"]\nexclude = ["assets/wip", "*.csv"]'
    names = ["data/a.txt", "data/b.csv", "data/c.pem", "data/.d", "data/public.crt", "demo.replay", "assets/wip/a.ogg"]
    files = dict.fromkeys(names, "") | {"game.toml": settings, "data/e.txt": KEY, MAIN: 'play("assets/wip/a.ogg")'}
    files, [warning] = selected(make_project(tmp_path, files))
    assert files == {MAIN, "data/a.txt", "data/public.crt", "demo.replay"}
    assert "assets/wip/a.ogg: the game uses this file, but it is left out" in warning


@pytest.mark.parametrize("files", [{"game.toml": 'exclude = "*.png"'}, {MAIN: f"key = [[{KEY}]]"}])
def test_a_game_that_could_not_start_without_a_file_that_stays_home_is_refused(tmp_path, files):
    with pytest.raises(GlowtownError, match="the game uses this file, but it is left out"):
        selected(make_project(tmp_path, files, ONE_HOUSE))


def test_a_report_or_a_site_among_the_games_files_takes_none_of_them_away(tmp_path):
    wanted = {"bots/idle.lua": "", "levels/two.json": json.dumps({"map": ""})}
    made = ["bots/.glowtown-playtest", "bots/index.html", "levels/.glowtown-playtest", "levels/report.json"]
    made += ["assets/site/.glowtown-site.json", "assets/site/files/icon.png"]
    assert selected(make_project(tmp_path, wanted | dict.fromkeys(made, ""))) == (set(wanted), [])


def test_mods_and_zips_are_held_to_the_same_rules(tmp_path):
    folder = make_project(tmp_path / "game", {MAIN: ""})
    with zipfile.ZipFile(tmp_path / "mod.zip", "w") as mod:
        for name in ("assets/a.ogg", "assets/a.key", "notes.txt"):
            mod.writestr(name, "")
    assert selected(folder, tmp_path / "mod.zip") == ({MAIN, "assets/a.ogg"}, [])


def test_all_of_last_light_goes_and_its_pack_is_the_same_game(tmp_path):
    folder = ROOT / "src" / "glowtown" / "data" / "templates" / "survival"
    with open_source(Request(str(folder))) as source:
        contents = pack_project(source, tmp_path / "game.zip")
    assert (set(contents.first + contents.others), contents.summary()) == (set(files_in(folder)), [])
    assert content_of(tmp_path / "game.zip") == content_of(folder)
