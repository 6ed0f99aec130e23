"""For each snippet that isn't shell commands: what it takes for granted, and what must hold once it has run.

A case is called with the snippet's text, in a `Terminal`'s folder.
"""

import contextlib
import json
import subprocess
import sys
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from editor.panels_rig import Rig
from gltf_samples import bending_bar, bending_bar_model, glb_of
from manual.terminal import TOWN, WALL
from PIL import Image
from playtest.games import RACE, make_game, report_of
from support import ONE_HOUSE, ROOT, box_obj, glowtown_cli, make_project, pixels_of
from ui.debian_fonts import CJK, TITLE, copy_fonts

import glowtown
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.game import internals
from glowtown.project.script_settings import declared_settings
from glowtown.world.actions import Actions

SOUND = ROOT / "src" / "glowtown" / "data" / "templates" / "survival" / "assets" / "sounds" / "beep.ogg"
GROUND = 'game.spawn("box", {position = {0, -0.5, 0}, scale = {50, 1, 50}, body = {kind = "static"}})'
A_HORDE = "horde = game.spawn_horde(1, {at = {3, 0, 26}})"


def project(files, drawing=ONE_HOUSE):
    """Files may also be bytes."""
    for name, content in files.items():
        if isinstance(content, bytes):
            Path("game", name).parent.mkdir(parents=True, exist_ok=True)
            Path("game", name).write_bytes(content)
    return make_project(Path("game"), {k: v for k, v in files.items() if not isinstance(v, bytes)}, drawing)


def play(files, ticks=2, drawing=ONE_HOUSE, **actions):
    game = glowtown.Game(project(files, drawing))
    for _ in range(ticks):
        internals(game).tick_unseen([Actions(**actions)])
    game.step()
    return game


def lua(holds, given="", ticks=2, files=(), drawing=ONE_HOUSE, **actions):
    """As the game's script, after `given`. `holds` is Lua that sees the snippet's variables."""

    def case(text):
        check = f'game.after({ticks / 30}, function() game.share("holds", {holds}) end)'
        game = play({"scripts/main.lua": f"{given}\n{text}\n{check}", **dict(files)}, ticks, drawing, **actions)
        assert game.shared("holds") is True

    return case


def dressing_areas(text):
    game = play({"level.json": json.loads(f'{{"map": "map.png", {text}}}')}, drawing=" ".join(["HHH" + "." * 57] * 20))
    thick, cleared, usual = (internals(game).opened.level.densities[5, x] for x in (21, 34, 5))
    assert len({thick, cleared, usual}) == 3


def script_setting(path):
    def case(text):
        assert [(each.default, each.limits) for each in declared_settings(text, path)] == [(2.5, (0, 10))]
        level = {"map": "", "objects": [{"script": path, "data": {"speed": 4}}]}
        assert (
            play({path: f'{text}\ngame.share("speed", speed)', "level.json": level}, drawing=None).shared("speed") == 4
        )

    return case


def within(start, case):
    return lambda text: case(f"{start}\n{text}\nend")


def interface(given, *buttons, is_whole=True):
    """Every call must be sound, to the end of `on_ui`."""

    def case(text):
        script = text if is_whole else f"function on_ui()\n{text}\nend"
        wrapper = 'local drawn = on_ui; function on_ui() drawn(); game.share("drawn", true) end'
        game = play({"scripts/main.lua": f"{given}\n{script}\n{wrapper}"})
        assert game.shared("drawn")
        assert list(internals(game).ui.buttons) == list(buttons)

    return case


def python_script(holds, ticks=2):
    def case(text):
        assert holds(play({"scripts/main.py": text}, ticks, None))

    return case


def program(holds):
    """`holds` is Python that sees the snippet's variables."""

    def case(text):
        exec(text, names := {"glowtown": glowtown})
        try:
            assert eval(holds, names | {"pixels_of": pixels_of})
        finally:
            for name in {"game", "server"} & set(names):
                names[name].close()

    return case


def legend(holds):
    def case(text):
        files = {f"kit/{name}.obj": box_obj((0, 0, 0), (3, 3, 0.3)) for name in ("wall", "doorway", "broken")}
        game = glowtown.Game(TOWN, legend=project({"legend.toml": text, **files}) / "legend.toml")
        models = internals(game).models
        models.manager.wait(models.on_show(internals(game).simulation.world))
        game.step()
        assert holds(game.city.buildings, internals(game).simulation.city.level.legend)

    return case


def own_colours(text):
    Image.new("RGB", (8, 8), "#808080").save("grey.png")
    Path("legend.toml").write_text(text)
    [tower] = glowtown.Game("grey.png", legend="legend.toml").city.buildings
    assert (tower.type, 10 <= len(tower.floors) <= 20) == ("tower", True)


def has_kits(*types):
    return legend(lambda _, read: {each.name for each in read.building_types if each.kit} == set(types))


def in_the_editor(file, then):
    def case(text):
        crate = {"model": "box", "body": {}}
        folder = project({"level.json": {"objects": [crate]}, **({file: text} if file else {})})
        with contextlib.closing(OpenGLDevice.headless()) as device, contextlib.closing(Rig(device, folder)) as rig:
            then(rig, text)
            assert rig.messages("error") == []

    return case


def scatter(rig, _):
    rig.keys("ControlLeft", "ShiftLeft", "KeyC")
    assert len(rig.editor.objects()) == 11


def console(rig, text):
    rig.tap("Console")
    rig.fill("Console/Lua, such as editor.selection", " ".join(text.split()))
    assert rig.editor.get(rig.editor.objects()[0], "body.mass") == 20


def client_script(text):
    main = 'game.share("health", 50); function on_message(name) game.share("heard", name) end'
    game = play({"scripts/client.lua": text, "scripts/main.lua": main})
    internals(game).ui.click = "Ready"
    game.step(3)
    assert game.shared("heard") == "ready"


def collision_script(text):
    drops = [{"name": f"{y}", "model": "box", "position": [y, y, 0], "body": {}, "script": "a.lua"} for y in (1, 6)]
    game = play({"a.lua": text, "scripts/main.lua": GROUND, "level.json": {"objects": drops}}, 40, None)
    assert (game.find("1").exists, game.find("6")) == (True, None)


def bot(text):
    game = make_game(Path(), RACE.replace("2 + math.random() * 4", "20"), example=text)
    assert report_of(game, Path("out"), "--runs", 1)["bots"][0]["wins"] == 1


def what_the_game_says(text):
    game = make_game(Path(), f"rounds = 7\nfunction on_tick()\n{text}\nend")
    assert report_of(game, Path("out"), "--runs", 1, "--bot-name", "still")["bots"][0]["wins"] == 1


def import_settings(text):
    game = play({"game.toml": text, "assets/wall.x": WALL.read_bytes()}, drawing=None)
    game.spawn(game.load_model("assets/wall.x").wait())
    assert game.raycast((0.5, 1, 9), (0, 0, -1)).entity  # as it comes, it is 0.3 m high


def placed_models(text):
    [fox] = play({"level.json": json.loads(f"{{{text}}}"), "assets/fox.glb": bending_bar()}).near((30, 0, 42), 1)
    assert (fox.model.wait().state, fox.scale[0]) == ("ready", 0.02)


def pins(text):
    [building] = play({"level.json": json.loads(f"{{{text}}}")}).city.buildings
    assert (len(building.floors), building.floors[0].walls[0].material) == (6, "glass")
    assert [wall.health for wall in building.floors[1].walls].count(0) == 1


def particles(text):
    game = play({"scripts/main.lua": f"position = vec3(1, 1, 1)\n{text}"})
    assert len(internals(game).simulation.world.bursts) == 2


def what_is_shipped(text):
    files = {"game.toml": text, "dialogue/hello.txt": "", "assets/unfinished/draft.lua": "", "assets/done.lua": ""}
    assert glowtown_cli("pack", project(files, drawing=None), "-o", "game.zip").returncode == 0
    with zipfile.ZipFile("game.zip") as packed:
        assert {"dialogue/hello.txt", "assets/done.lua"} == set(packed.namelist()) - {"game.toml", "level.json"}


def a_games_own_test(text):
    assert glowtown_cli("new", "game", "--template", "empty").returncode == 0
    Path("game/tests").mkdir()
    Path("game/tests/test_hero.py").write_text(text)
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd="game", capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
    assert glowtown_cli("pack", "game", "-o", "game.zip").returncode == 0
    with zipfile.ZipFile("game.zip") as packed:
        assert "tests/test_hero.py" not in packed.namelist()


def with_fonts(case):
    def run(text):
        copy_fonts(Path("game"), CJK, TITLE)
        with warnings.catch_warnings(action="error", category=glowtown.GlowtownWarning):
            case(text)

    return run


def ui_table(text):
    game = play({"game.toml": text, "scripts/main.lua": 'function on_ui() ui.label("汉あ한★♥→") end'})
    assert internals(game).settings.ui.colours.accent == "#b03060"


def modules(text):
    assert internals(play({"game.toml": text})).settings.modules == {"sound": False, "physics": True}


def stripes(text):
    main = 'game.sky = "black"; game.spawn("box", {scale = 6, colour = "black", shader = "a.glsl"})'
    picture = glowtown.screenshot(
        play({"scripts/main.lua": main, "a.glsl": text}, drawing=None), "a.png", size=(80, 60)
    )
    assert pixels_of(picture).max(axis=(0, 1)).tolist() == pytest.approx([255, 102, 26], abs=3)


def animated_knight(text):
    bar = bending_bar_model()
    nodes = [replace(node, name=name) for node, name in zip(bar.nodes, ("root", "handslot.r", "Cape"), strict=True)]
    clips = [replace(clip, name=name) for clip, name in zip(bar.animations, ("Attack", "Lean", "Idle"), strict=True)]
    knight = glb_of(replace(bar, nodes=tuple(nodes), animations=tuple(clips)))
    lua("sword.position.x > 0.5", ticks=35, files={"assets/knight.glb": knight})(text)


def packages(text):
    assert internals(play({"game.toml": text})).settings.python.packages == ("six", "msgpack==1.2.4")


CASES = {
    "camera: The camera: lua": lua("game.camera.position.z > 13.7 and speed > 8", held=frozenset({"forward"}), wheel=1),
    "camera: A weapon in view: python": python_script(lambda game: game.find("gun").position.z == 0.6),
    "co-op: Scripts: lua": lua('game.player:shared("health") == 100', A_HORDE + '; game.input.bind("heal", "H")'),
    "co-op: The client script: lua": client_script,
    "co-op: From Python: python": program("server.game.players[0].name == 'Ada'"),
    "debugging: Testing with pytest: python": a_games_own_test,
    "destruction: Destruction: lua": lua(
        "#game.city.walls_near(position, 3) > 0 and game.city.walls_near(position, 3)[1].health == 0",
        "position, game.player.position = vec3(27, 1, 13), vec3(10.5, 0, 13.5)",
    ),
    "editor-scripts: Scripting the editor: lua": in_the_editor("editor/scatter.lua", scatter),
    "editor-scripts: Scripting the editor: lua 2": in_the_editor(None, console),
    "interiors: Interiors: lua": lua('game.find("kitchen") ~= nil and floor.stairs.barricade_health == 200'),
    "maps: Building in play: lua": lua('game.city.ground_at({4, 0, 1}) == "road" and #game.city.buildings == 2'),
    "hordes: Hordes: lua": lua("horde.count == 5020"),
    "light: Light: lua": lua("torch.exists and game.fog > 0 and game.time_of_day > 18"),
    "light: Particles: lua": particles,
    "light: The sky: lua": lua('game.sky == "art/dusk.png" and game.ambient == "#403858"'),
    "looks: Textures: lua": lua("floor.tiling[1] == 10 and fox.tiling[1] == -1 and fox.region[1] == 16"),
    "looks: Text: lua": lua('label.billboard and label.text:find("\\n") == 8'),
    "looks: Tweens: lua": lua("door.position.y == 3 and door.opacity < 1", ticks=20),
    "looks: Made models: python": python_script(lambda game: round(game.raycast((0, 9, 0), (0, -1, 0)).distance) == 8),
    "looks: Shaders: glsl": stripes,
    "models: Animation: lua": animated_knight,
    "maps: Legends: toml": own_colours,
    "models: Importing: toml": import_settings,
    "models: Placing models: json": placed_models,
    "models: Wall kits: toml": has_kits("house", "shop", "factory"),
    "modules: Modules: toml": modules,
    "modules: Writing your own: python": program("counter.played == 1"),
    "modules: Networking: python": program("[(server.step(), game.step()) for _ in range(9)] and server.game.players"),
    "physics: Physics: lua": lua("crate.position.y > 5", drawing=None),
    "physics: Collisions and triggers: lua": collision_script,
    "physics: Characters: lua": lua("hero.position.x > 1", GROUND, 15, drawing=None),
    "physics: Joints: lua": lua(
        "hinge.angle > 10 and #sign.joints == 1",
        'local function part(x) return game.spawn("box", {position = {x, 1, 0}, body = {}}) end\n'
        "door, sign, post = part(0), part(5), part(7)",
        15,
        drawing=None,
    ),
    "playtesting: What the game says: lua": what_the_game_says,
    "playtesting: Bots: lua": bot,
    "projects: Dressing areas: json": dressing_areas,
    "projects: Pins: json": pins,
    "projects: What is shipped: toml": what_is_shipped,
    "python: Python: python": program("pixels_of('view.png').std() > 15 and game.time_of_day > 15.5"),
    "python: Packages: toml": packages,
    "scripting: Scripting: lua": lua("crate.velocity.y > -16", ticks=63, drawing=None),
    "scripting: Scripting: python": python_script(lambda game: game.near((0, 0, 0), 99)[0].velocity[1] > -16, 63),
    "scripting: Moving many entities: lua": lua("snow.positions[100].y < 19.99", drawing=None),
    "scripting: A script's settings: lua": script_setting("scripts/lift.lua"),
    "scripting: A script's settings: python": script_setting("scripts/lift.py"),
    "scripting: Weapons of your own: lua": within(
        "function on_tick() local player, muzzle = game.player, vec3(4, 1, 13)",
        lua("game.city.walls_near({12, 1, 10}, 2)[1].health == 0", pointer=((12.0, 9.0, 10.0), (0.0, -1.0, 0.0))),
    ),
    "sound: Play a sound: lua": lua(
        "engine.pitch == 1.5",
        'coin, car = game.spawn("box"), game.spawn("box")',
        files=dict.fromkeys(("music/harbour.ogg", "sounds/engine.wav"), SOUND.read_bytes()),
    ),
    "streaming: Mods: python": program("game.time_of_day == 23"),
    "tour: Get a whole town: toml": legend(
        lambda built, _: min(len(b.floors) for b in built if b.type == "office") > 7
    ),
    "tour: Go inside: lua": lua("game.city.floor_at(game.player.position) == floor"),
    "tour: Break any wall: lua": lua("wall.health == 0 and wall.barricade_health == 100"),
    "tour: Walk down the street: lua": lua('game.camera.mode == "first_person"'),
    "tour: Bring it down: lua": lua("tower.floors[1].walls[1].health == 0"),
    "tour: Fill it with a horde: lua": lua("horde.count == 5020"),
    "tour: Turn day to night: lua": lua("game.time_of_day > 17"),
    "tour: Add water: lua": lua("#game.ponds == 1", drawing=None),
    "tour: Throw things: lua": lua("ball.position.x > 1", ticks=4, drawing=None),
    "tour: Bring your models: toml": has_kits("house", "shop"),
    "tour: Script it: python": python_script(lambda game: len(game.near((0, 0, 0), 999)) == 10_000),
    "tour: Draw menus and HUDs: lua": interface("health = 70", "Start game"),
    "tour: Play together: lua": lua('game.player:shared("health") == 100', A_HORDE),
    "ui: Menus, tool panels and HUDs: lua": interface(
        'score, health, volume, crate = 0, 70, 1, game.spawn("box", {body = {}})', "Start game"
    ),
    "ui: Tools: lua": interface('items = {"rope", "lamp"}', is_whole=False),
    "ui: Markers, the map and touch buttons: lua": interface(
        'boat = vec3(9, 0, 9); game.input.bind("throw", "Q")', is_whole=False
    ),
    "ui: Pausing when the player looks away: lua": interface(""),
    "ui: Fonts and colours: toml": with_fonts(ui_table),
    "ui: Fonts and colours: lua": with_fonts(interface("", is_whole=False)),
    "water: Ponds: lua": lua("math.abs(game.near({12, 0, 30}, 3)[1].position.y - pond.water_height) < 0.4", ticks=90),
}
