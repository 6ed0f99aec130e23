import json
import shutil
import zipfile

import pytest
from archive.samples import zip_of
from archive.servers import FtpServer, HttpServer
from PIL import Image
from support import MAPS, ONE_HOUSE, ROOT, VILLAGE, city_hash, files_in, glowtown_cli, glowtown_json, save_map

import glowtown
from glowtown.hosts.game import internals
from glowtown.level import project
from glowtown.level.objects import ModelSettings
from glowtown.level.settings_file import Format
from glowtown.mesh.pose import bounds_of

FROZEN = ROOT / "tests" / "data" / "formats"


@pytest.fixture(scope="module")
def village_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made") / "my game"
    assert glowtown_cli("new", folder, "--map", VILLAGE).returncode == 0
    return folder


@pytest.fixture
def folder(village_project, tmp_path):
    return shutil.copytree(village_project, tmp_path / "game")


def state_of(*source, **options):
    return internals(glowtown.Game(*source, **options)).simulation.state_hash()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("name", ["project-1", "pack-1.zip"])
def test_what_was_stored_at_version_1_opens_whole(name):
    # Never change these samples. A new version of a format gets new ones beside them.
    game = glowtown.Game(FROZEN / name)
    [tower] = game.city.buildings
    assert (tower.type, tower.x, tower.y, tower.width) == ("tower", 4, 2, 5)
    assert tower.floors[1].walls[1].position == pytest.approx((16.15, 5.25, 14))
    models = {"assets/post.obj": ModelSettings(scale=2, up="z")}
    assert internals(game).settings == project.GameSettings(
        "Café Tower", "One tower.", fixed_camera=True, models=models
    )
    [post] = internals(game).simulation.world.entities.groups()
    assert post.poses.tolist() == [[6, 0, 10, 0, 1, 0, 0, 1.5, 1.5, 1.5]]
    assert game.load_model("assets/post.obj").wait().state == "ready"
    assert bounds_of(post.model.imported.model)[1, 1] == pytest.approx(4)
    assert internals(game).models.fitted_kits(internals(game).simulation.city.level)[4].models.keys() == {"horizontal"}
    assert city_hash(internals(game).simulation.city) == "e88cf966ac8c93d0"


def test_a_new_project_has_the_usual_layout_and_its_maps_city(folder):
    usual = {"game.toml", "level.json", "map.png", "scripts/main.lua", "assets/glowtown.gpl"}
    assert set(files_in(folder)) == usual | {".luarc.json", ".lua/glowtown.lua"}
    stubs = (folder / ".lua" / "glowtown.lua").read_text("utf-8")
    assert all(f"function {name}(" in stubs for name in ("Game.spawn", "Player:share", "Input.bind", "Editor.add"))
    assert state_of(folder) == state_of(folder / "game.toml") == state_of(VILLAGE)
    assert internals(glowtown.Game(folder)).settings.title == "my game"


def test_without_a_map_a_project_starts_from_the_bundled_town(tmp_path):
    assert glowtown_cli("new", tmp_path / "it's new").returncode == 0
    assert len(glowtown.Game(tmp_path / "it's new").city.buildings) > 100


@pytest.mark.filterwarnings("ignore::glowtown.GlowtownWarning")
def test_a_map_in_another_format_becomes_a_png_of_the_same_city(tmp_path):
    Image.open(VILLAGE).save(tmp_path / "smeared.jpg", quality=85)
    for source in (MAPS / "village-resaved" / "cmyk.tif", tmp_path / "smeared.jpg"):
        glowtown_cli("new", tmp_path / source.stem, "--map", source)
        assert Image.open(tmp_path / source.stem / "map.png").format == "PNG"
        assert state_of(tmp_path / source.stem) == state_of(source)


def test_new_writes_nothing_over_a_used_folder_or_for_a_bad_map(folder, tmp_path):
    before = files_in(tmp_path)
    assert "not an empty folder" in glowtown_cli("new", folder).stderr
    assert "not a picture" in glowtown_cli("new", tmp_path / "other", "--map", folder / "level.json").stderr
    assert files_in(tmp_path) == before


def test_arguments_override_the_levels_own_settings(folder):
    edit(folder / "level.json", '"seed": 0', '"seed": 5')
    assert state_of(folder) == state_of(VILLAGE, 5) != state_of(folder, 0) == state_of(VILLAGE)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("game.toml", "title =", "titel =", r'game.toml, line 4: "titel" .* Did you mean "title"\?'),
        ("game.toml", "fixed_camera = false", "seed = 4", 'game.toml, line 19: "seed" .* Set it in level.json'),
        ("level.json", '"seed"', '"sead"', r'level.json, line 7: "sead" .* Did you mean "seed"\?'),
    ],
)
def test_a_mistyped_key_is_reported_with_its_line_and_the_likely_key(folder, name, old, new, message):
    edit(folder / name, old, new)
    with pytest.warns(glowtown.GlowtownWarning, match=message):
        glowtown.Game(folder)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("game.toml", '"my game"', "my game", "game.toml, line 4: this is not valid TOML"),
        ("game.toml", "= false", '= "no"', "game.toml, line 19: .*true or false"),
        ("game.toml", "version = 1", "version = 2", "game.toml, line 1: .*newer Glowtown"),
        ("game.toml", '"level.json"', '"levle.json"', 'levle.json: no such file. Did you mean "level.json"'),
        ("level.json", '"version": 1', '"version": 2', "level.json, line 2: .*newer Glowtown"),
        ("level.json", '"generator": 1', '"generator": 2', "level.json, line 3: .*newer Glowtown"),
        ("level.json", '"seed": 0,', '"seed": 0', "level.json, line 8: this is not valid JSON"),
        ("level.json", '"seed": 0', '"seed": 0, "seed": 1', "level.json, line 7: .*twice"),
        ("level.json", '"seed": 0', '"seed": NaN', "level.json, line 7: .*whole number"),
        ("level.json", '"cell_metres": 3.0', '"cell_metres": 0', "level.json, line 8: .*from 2 to 10"),
        (
            "level.json",
            "[]",
            '[{"model": "a"},\n{"model": "a",\n"position": [1]}]',
            "line 18: position .*list of numbers",
        ),
        ("level.json", "[]", '[{"model": "a"},\n{"body": {"mass": -1}}]', "line 17: mass is -1"),
        ("game.toml", "= false", '= false\n[models."a.obj"]\nup = "w"', "game.toml, line 21: up is 'w'"),
        ("level.json", '"map.png"', json.dumps(str(VILLAGE)), "could lead outside"),
    ],
)
def test_a_faulty_or_newer_project_is_refused_and_left_untouched(folder, tmp_path, name, old, new, message):
    edit(folder / name, old, new)
    before = files_in(tmp_path)
    with pytest.raises(glowtown.GlowtownError, match=message):
        glowtown.Game(folder)
    assert glowtown_cli("pack", folder, "-o", tmp_path / "game.zip").returncode == 1
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(folder, encoding):
    for name in ("game.toml", "level.json"):
        (folder / name).write_bytes((folder / name).read_text().replace("\n", "\r\n").encode(encoding))
    assert state_of(folder) == state_of(VILLAGE)


def test_older_versions_pass_through_each_migration_in_turn(monkeypatch):
    steps = (lambda values: {"name": values["caption"]}), (lambda values: {"title": values["name"].upper()})
    monkeypatch.setattr(project, "GAME_FORMAT", Format(steps))
    for text in ('version = 1\ncaption = "a"', 'version = 2\nname = "a"', 'version = 3\ntitle = "A"'):
        assert project.read_game_settings(text.encode(), "") == (project.GameSettings("A"), [])


def test_fields_that_are_not_known_survive_being_written_again():
    level, _ = project.read_level_settings(b'{"seed": 3, "Trams": [{"Id": 1}]}', "", 1)
    assert json.loads(project.write_level_settings(level))["Trams"] == [{"Id": 1}]
    game, _ = project.read_game_settings(b'title = "a \\"b\\""\n[sound]\nVolume = 2', "")
    assert project.read_game_settings(project.write_game_settings(game), "")[0] == game


def test_a_pack_holds_the_project_and_no_clutter_and_is_always_the_same(folder):
    wanted = {name: data for name, data in files_in(folder).items() if name[0] != "." and ".gpl" not in name}
    for name in (".git/config", ".env", "env/pyvenv.cfg", "env/lib/x.py", "site/.glowtown-site.json", "site/a.bin"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")
    for name in ("one.zip", "two.zip"):
        assert glowtown_cli("pack", ".", "-o", name, cwd=folder).returncode == 0
    with zipfile.ZipFile(folder / "two.zip") as pack:
        assert {name: pack.read(name) for name in pack.namelist()} == wanted
    assert (folder / "one.zip").read_bytes() == (folder / "two.zip").read_bytes()
    assert state_of(folder / "one.zip") == state_of(VILLAGE)
    assert "read from this file" in glowtown_cli("pack", "one.zip", "-o", "one.zip", cwd=folder).stderr


def test_later_mods_override_earlier_ones(folder, tmp_path):
    small = save_map(tmp_path, ONE_HOUSE)
    (tmp_path / "town.zip").write_bytes(zip_of({"map.png": (MAPS / "town-256.png").read_bytes()}))
    (tmp_path / "small").mkdir()
    shutil.copy(small, tmp_path / "small")
    assert state_of(folder, mods=[tmp_path / "town.zip", tmp_path / "small"]) == state_of(small)
    assert glowtown_json("build", folder, "--mod", tmp_path / "small", "--mod", tmp_path / "town.zip")["width"] == 256


@pytest.mark.parametrize("kind", [HttpServer, FtpServer])
def test_every_command_reads_from_inside_a_remote_zip(folder, tmp_path, kind):
    files = {f"games/village/{name}": data for name, data in files_in(folder).items()}
    (tmp_path / "all.zip").write_bytes(zip_of(files | {"tall.toml": b"[buildings.house]\nfloors = 9"}))
    cache = {"GLOWTOWN_CACHE_DIR": str(tmp_path / "cache")}
    with kind(tmp_path) as server:
        game, legend = server.url("all.zip/games/village"), server.url("all.zip/tall.toml")
        played = glowtown_json("play", game, "--headless", "--ticks", 0, **cache)
        built = glowtown_json("build", f"{game}/map.png", "--legend", legend, **cache)
        glowtown_cli("new", tmp_path / "made", "--map", f"{game}/map.png", **cache)
        packed = glowtown_cli("pack", game, "-o", tmp_path / "packed.zip", GLOWTOWN_CACHE_DIR=str(tmp_path / "new"))
    assert played["state_hash"] == state_of(tmp_path / "made") == state_of(tmp_path / "packed.zip") == state_of(VILLAGE)
    assert len(built["buildings"][0]["floors"]) == 9
    assert "Fetching" in packed.stderr


def test_a_remote_game_cannot_read_a_local_file_and_its_password_is_never_shown(folder, tmp_path):
    login, cache = ("me", "s3cret"), {"GLOWTOWN_CACHE_DIR": str(tmp_path / "cache")}
    with FtpServer(tmp_path, login=login) as server:
        fine = glowtown_cli("build", server.url("game", login="me:s3cret"), **cache)
        edit(folder / "level.json", '"map.png"', json.dumps(VILLAGE.as_uri()))
        refused = glowtown_cli("build", server.url("game", login="me:s3cret"), **cache)
    assert (fine.returncode, refused.returncode) == (0, 1)
    assert "s3cret" not in fine.stdout + fine.stderr + refused.stdout + refused.stderr


def test_a_folder_that_is_no_project_points_to_a_map_in_it(tmp_path):
    save_map(tmp_path, ONE_HOUSE)
    with pytest.raises(glowtown.GlowtownError, match=r"no game\.toml here.*map\.png"):
        glowtown.Game(tmp_path)


def test_a_whole_game_keeps_its_title_but_gets_saves_of_its_own(tmp_path):
    assert glowtown_cli("new", tmp_path / "night", "--template", "survival").returncode == 0
    game, _ = project.read_game_settings((tmp_path / "night" / "game.toml").read_bytes(), "")
    assert (game.title, game.id.startswith("night-"), game.save_name) == ("Last Light", True, "")
