"""Makes docs/pictures with the engine itself. Run it with the Python in .venv; names as arguments make only those."""

import contextlib
import io
import math
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Thread
from unittest import mock

from PIL import Image, ImageDraw
from playwright.sync_api import Page, sync_playwright

import glowtown
from glowtown.core.jobs import ThreadPool
from glowtown.drivers.bots.controller import BotController
from glowtown.editor.app import App
from glowtown.editor.document import Document
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.game import internals
from glowtown.publish.preview import open_preview

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ROOT / "docs" / "pictures"
DATA = ROOT / "src" / "glowtown" / "data"
HARBOUR, LAST_LIGHT = DATA / "harbour.png", DATA / "templates" / "survival"
SIZE = 1280, 720
BACKGROUND = "#0f141f"
CHROMIUM_FLAGS = ["--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu", "--disable-background-networking"]
# The tutorial's map, as rectangles of left, top, right and bottom.
TOWN = {
    "#00ff00": [(23, 23, 32, 33)],
    "#0000ff": [(0, 35, 39, 39), (34, 0, 39, 39)],
    "#000000": [(0, 9, 39, 11), (0, 20, 33, 21), (9, 0, 10, 34), (20, 0, 21, 39)],
    "#ff0000": [(1, 2, 7, 7), (1, 13, 7, 18), (1, 23, 7, 27), (12, 29, 18, 33), (1, 29, 7, 33)],
    "#ffff00": [(12, 13, 18, 18), (12, 23, 18, 27), (23, 13, 27, 18)],
    "#00ffff": [(12, 1, 18, 7), (23, 1, 32, 7)],
    "#ff8000": [(20, 30, 20, 30)],
    "#8000ff": [(2, 10, 2, 10)],
}

Place = tuple[float, float, float]
SCENES: dict[str, Callable[[], Image.Image]] = {}


def scene(make: Callable[[], Image.Image]) -> None:
    """It runs in an empty folder, and its picture takes its name."""
    SCENES[make.__name__] = make


def shot(game: glowtown.Game, size: tuple[int, int] = SIZE, quality: str = "high") -> Image.Image:
    return Image.open(io.BytesIO(glowtown.screenshot(game, "shot.png", size=size, quality=quality).read_bytes()))


def look(game: glowtown.Game, hour: float, eye: Place, target: Place, degrees: float) -> Image.Image:
    game.time_of_day = hour
    game.camera.place(eye, target, degrees=degrees)
    return shot(game)


def deserted(source: Path = HARBOUR, legend: str | None = None) -> glowtown.Game:
    game = glowtown.Game(source, legend=legend)
    game.player.enabled = False
    return game


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "glowtown", *map(str, arguments)], check=True)


@contextlib.contextmanager
def page_of(folder: str, width: int, height: int, **options: object) -> Iterator[Page]:
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
    with open_preview(Path(folder), 0) as server, sync_playwright() as playwright:
        Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        page.goto(f"http://127.0.0.1:{server.server_port}/", timeout=120_000)
        yield page
        server.shutdown()


def last_light(level: str) -> glowtown.Game:
    game = glowtown.Game(LAST_LIGHT)
    game.step(2)
    internals(game).tell_all("on_message", "start", level, game.player)
    game.step(8)
    return game


@scene
def game() -> Image.Image:
    """Last Light with its own camera and HUD. The horde is brought early, while there is still light."""
    game = last_light("level")
    game.player.position = 166.5, 0, 86
    game.spawn_horde(700, at=[(166.5, 0, 50), (132, 0, 82.5)], spread=12).chase(game.player)
    game.step(240)
    game.blast((165, 1, 74), radius=6, damage=250)
    game.step(5)
    return shot(game)


@scene
def upstairs() -> Image.Image:
    """The first night's second survivor is found, as the horde comes up the stairs."""
    game = last_light("level")
    waiting = game.tagged("waiting")[1].position
    ground, upper = game.city.building_at(waiting).floors
    for wall in ground.walls:
        wall.barricade(0)
    game.player.position = min((room.position for room in upper.rooms), key=lambda at: abs(at.distance(waiting) - 9))
    game.spawn_horde(260, at=[(178, 0, 141), (166.5, 0, 130)], spread=7).chase(game.player)
    game.step(320)
    return shot(game)


@scene
def roof() -> Image.Image:
    """The third night's ending. Everyone is put on the roof, and its stairs are boarded up for good."""
    game = last_light("downtown")
    landing = game.find("landing").position
    for survivor in game.tagged("waiting"):
        survivor.position = landing
    game.player.position = landing + glowtown.Vec3(2, 0, 3)
    game.save("roof")
    game.load("roof")  # so that the scripts see where they are
    game.delete_save("roof")
    game.hordes[0].clear()
    game.city.building_at(landing).floors[1].stairs.barricade(30_000)
    game.step(30)
    game.step(30 * (game.shared("night")["boat_in"] - 2))
    return shot(game)


@scene
def defence() -> Image.Image:
    """Gloomtide's last wave, in the maze that its own bot builds. That takes about 20 s to play."""
    game = glowtown.Game(DATA / "templates" / "defence")
    BotController(internals(game), "mason")
    while (match := game.shared("match"))["wave"] < 8 or not 0 < match["foes"] < 1900:
        game.step(10)
    while len(game.tagged("flash")) < 5:
        game.step()
    for preview in game.tagged("preview"):
        preview.destroy()
    game.player.share("me", {"tool": "brazier", "offer": {}})
    return look(game, 16.2, (62, 88, 205), (108, 0, 90), 30)


@scene
def platformer() -> Image.Image:
    """Cloudhopper with its HUD, in the middle of a jump. The camera stands aside, to show the course and the hero."""
    game = glowtown.Game(DATA / "templates" / "platformer")
    game.step(2)
    internals(game).ui.click = "Play"
    game.step(8)
    hero = game.find("hero 1")
    for coin in game.tagged("coin")[:9]:
        hero.position = coin.position
        game.step(2)
    hero.position = 5.4, 2.1, -55.8
    game.step(430)
    game.find("model").rotation = glowtown.Quat.from_euler(y=-80)
    hero.position = 4.9, 2.1, -59.2
    game.step(10)
    hero.jump(11)
    game.step(7)
    game.camera.place((1.5, 6.4, -53.4), (3.8, 4.3, -66), degrees=48)
    return shot(game)


@scene
def painted() -> Image.Image:
    paint = Image.new("RGB", (40, 40), "white")
    for colour, rectangles in TOWN.items():
        for rectangle in rectangles:
            ImageDraw.Draw(paint).rectangle(rectangle, colour)
    paint.save(PICTURES / "town.png", optimize=True)
    picture = look(deserted(PICTURES / "town.png"), 15, (62, 125, 235), (26, 0, 64), 30)
    picture.paste(BACKGROUND, (24, 24, 400, 400))
    picture.paste(paint.resize((360, 360), Image.Resampling.NEAREST), (32, 32))
    return picture


@scene
def aerial() -> Image.Image:
    return look(deserted(), 12, (290, 78, 232), (176, 0, 136), 32)


@scene
def street() -> Image.Image:
    return look(deserted(), 18.2, (186, 2.2, 146.2), (137, 6.5, 143), 54)


@scene
def shops() -> Image.Image:
    return look(deserted(), 11, (244.2, 1.7, 148.8), (234, 3.5, 141), 52)


@scene
def freehand() -> Image.Image:
    """A map that is drawn with a round brush, and never along the grid."""
    zoom = 8
    picture = Image.new("RGB", (96 * zoom, 96 * zoom), "white")

    def brush(colour: str, radius: float, *points: tuple[float, float]) -> None:
        for x, y in points:
            ImageDraw.Draw(picture).circle((x * zoom, y * zoom), radius * zoom, colour)

    steps = [step / 4 for step in range(400)]
    avenue = [(44 + 9 * math.sin((y - 48) / 13), y) for y in steps]
    lane = [(38 + x, 36 - x * 0.22) for x in steps]
    brush("#ff0000", 19, (31, 44), (68, 22))
    brush("#ffff00", 12, (42, 28), (41, 50))
    brush("#00ffff", 12, (36, 10), (56, 6))
    brush("#00ff00", 13, (64, 50), (76, 52))
    brush("white", 3, *avenue, *lane)
    brush("#0000ff", 4.5, *((x, 72 + 5 * math.sin(x / 14)) for x in steps))
    brush("black", 1.5, *avenue)
    brush("black", 1.1, *lane)
    picture.resize((96, 96), Image.Resampling.NEAREST).save("map.png")
    return look(deserted(Path("map.png")), 10.5, (158, 2.6, 205), (149, 3.5, 160), 52)


@scene
def helsinki() -> Image.Image:
    """The extract isn't in the repository. The engine draws its credit in the corner."""
    usual = ROOT.parent / "shared" / "data" / "outside" / "places" / "Helsinki.osm.pbf"
    extract = os.environ.get("GLOWTOWN_HELSINKI", usual)
    command("new", "helsinki", "--map", extract, "--centre", "60.1700,24.9443", "--metres", 960)
    return look(deserted(Path("helsinki")), 16.2, (990, 105, 735), (620, 0, 640), 42)


@scene
def collapse() -> Image.Image:
    """A tower's fall, and its ruin."""
    game = deserted()
    tower = game.city.building_at((199, 0, 93))
    for wall in sorted(tower.floors[0].walls, key=lambda wall: -wall.position.z)[:11]:
        wall.damage(1000)
    game.time_of_day = 10
    sheet = Image.new("RGB", SIZE)
    half = SIZE[0] // 2, SIZE[1] // 2
    whole = (238, 27, 91), (199, 14, 95), 56
    frames = (34, whole), (23, whole), (15, whole), (300, ((222, 11, 106), (200, 1.5, 94), 44))
    for index, (ticks, (eye, target, degrees)) in enumerate(frames):
        game.step(ticks)
        game.camera.place(eye, target, degrees=degrees)
        sheet.paste(shot(game, half), (index % 2 * half[0], index // 2 * half[1]))
    return sheet


@scene
def night() -> Image.Image:
    return look(deserted(), 22.5, (258, 1.8, 104), (235, 3.5, 100), 50)


@scene
def low() -> Image.Image:
    game = deserted()
    game.time_of_day = 15.5
    game.camera.place((215, 30, 185), (170, 0, 145), degrees=46)
    return shot(game, quality="low")


@scene
def river() -> Image.Image:
    return look(deserted(), 22, (108, 1.2, 193), (150, 4.5, 160), 50)


@scene
def breach() -> Image.Image:
    game = glowtown.Game(HARBOUR)
    game.player.position = 238, 0, 90
    horde = game.spawn_horde(220, at=[(246, 0, 104), (228, 0, 104)])
    game.city.blast((236, 1.8, 99), radius=5, damage=220)
    horde.chase(game.player)
    game.step(130)
    game.blast((229.5, 4.8, 99.3), radius=3.5, damage=400)
    game.step(6)
    return look(game, 16.6, (241.5, 6, 108.2), (235.5, 2.9, 99), 52)


@scene
def siege() -> Image.Image:
    """The follow camera's cut-away, on the third floor of an office."""
    game = glowtown.Game(HARBOUR)
    offices = (each for each in game.city.buildings if each.type == "office")
    office = min(offices, key=lambda each: abs(each.floors[2].width - 8) + abs(each.floors[2].height - 8))
    floor = office.floors[2]
    game.player.position = 3 * floor.x + 1.5 * floor.width, floor.base, 3 * floor.y + 1.5 * floor.height
    game.define_kind("runner", wall_damage=0)
    horde = game.spawn_horde(160, at=office.floors[0].rooms[0].position, kind="runner")
    horde.chase(game.player)
    while (horde.positions[:, 1] >= floor.base).sum() < 45:
        game.step(5)
    game.camera.follow(game.player, distance=34)
    return shot(game)


@scene
def rooms() -> Image.Image:
    """In first person, across the largest room of a floor of each type."""
    game, sheet = deserted(), Image.new("RGB", SIZE)
    half = SIZE[0] // 2, SIZE[1] // 2
    for place, (kind, storey) in enumerate([("living_room", 0), ("shop", 0), ("open_office", 4), ("factory_hall", 0)]):
        floors = [each.floors[storey] for each in game.city.buildings if len(each.floors) > storey]
        found = (room for floor in floors for room in floor.rooms if room.kind == kind)
        room = max(found, key=lambda room: min(room.width, room.height, 7))
        middle = glowtown.Vec3(3 * room.x + 1.5 * room.width, room.position.y + 1.7, 3 * room.y + 1.5 * room.height)
        reaches = [
            (way * (1.5 * room.width - 1.2), 0, side * (1.5 * room.height - 1.2)) for way in (-1, 1) for side in (-1, 1)
        ]
        corners = [middle + reach for reach in reaches]
        # The corner from which the most of the room can be seen.
        eye = max(
            corners,
            key=lambda eye: sum(game.line_of_sight(eye, a.lerp(middle, b / 5)) for a in corners for b in range(5)),
        )
        game.camera.place(eye, middle - (0, 0.14 * eye.distance(middle), 0), degrees=55)
        sheet.paste(shot(game, half), (place % 2 * half[0], place // 2 * half[1]))
    return sheet


@scene
def horde() -> Image.Image:
    game = glowtown.Game(HARBOUR)
    game.player.position = 184, 0, 145
    game.spawn_horde(2500, at=[(x, 0, 145) for x in range(100, 170, 8)]).chase(game.player)
    game.step(150)
    return look(game, 16, (192, 6.5, 146), (160, 0.5, 144), 42)


@scene
def kit() -> Image.Image:
    Path("legend.toml").write_text('[buildings.house]\nkit = "timber"')
    game = deserted(legend="legend.toml")
    game.city.blast((236, 1.8, 99), radius=3, damage=200)
    return look(game, 15.5, (264, 9, 112), (246, 3, 94), 55)


@scene
def physics() -> Image.Image:
    game = deserted()
    colours = "orange", "gold", "red", "cyan"
    for row in range(7):
        for column in range(7 - row):
            place = 168, 0.5 + row, 141.5 + column * 1.05 + row / 2
            game.spawn("box", position=place, colour=colours[(row + column) % 4], body={"mass": 3})
    game.spawn("sphere", position=(160, 2.5, 144.6), scale=2, body={"mass": 60}).velocity = 22, 2, 0
    game.step(17)
    return look(game, 15, (182, 3, 148), (168, 3, 144), 42)


@scene
def boxes() -> Image.Image:
    game = runpy.run_path(str(ROOT / "examples" / "ten_thousand.py"))["game"]
    game.step(90)
    return shot(game)


@scene
def ui() -> Image.Image:
    """The first snippet on its page."""
    snippet = re.findall(r"```lua\n(.*?)```", (ROOT / "docs" / "ui.md").read_text("utf-8"), re.S)[0]
    start = "score, health, volume, crate = 1250, 70, 0.7, {mass = 20, colour = 'orange'}\n"
    shutil.copytree(ROOT / "examples" / "coins", "game", ignore=shutil.ignore_patterns("*.lua", "*.png"))
    shutil.copy(HARBOUR, "game/map.png")
    Path("game/scripts/main.lua").write_text(start + snippet)
    game = glowtown.Game("game")
    game.camera.place((215, 26, 190), (176, 8, 136))
    return shot(game, (960, 540))


@scene
def friends() -> Image.Image:
    """What one of four players on a server sees."""
    net, source = glowtown.modules.MemoryTransport(), ROOT / "examples" / "together"
    server = glowtown.Server(source, net=net)
    games = [glowtown.Game(source, join=server.address, name=name, net=net) for name in ("One", "Two", "Three", "Four")]
    for tick in range(330):
        if tick == 30:
            start = server.game.player.position
            for place, player in enumerate(server.game.players):
                player.position = start[0] + 1.6 * place - 2.4, 0, start[2] + place % 2
            server.game.camera.place((start[0] + 1, 5, start[2] - 8), (start[0], 0.5, start[2] + 6))
        for each in (server, *games):
            each.step()
    return shot(games[0])


@scene
def downtown() -> Image.Image:
    command("pack", LAST_LIGHT, "-o", "game.zip")
    game = deserted(Path("game.zip/levels/downtown.png"))
    return look(game, 18.4, (400, 95, 380), (230, 10, 200), 34)


@scene
def editor() -> Image.Image:
    shutil.copytree(LAST_LIGHT, "Last Light")
    document, size = Document(Path("Last Light")), (1440, 810)
    with contextlib.closing(OpenGLDevice.headless()) as device, contextlib.closing(ThreadPool()) as jobs:
        with mock.patch.dict(os.environ, GLOWTOWN_CACHE_DIR="cache"):  # not the user's own layout
            app, target = App(document, device, jobs, "high"), device.create_target(*size, 1)
        document.set_setting("time_of_day", 15.5)
        drum = next(each for each in document.ids() if "drum" in document.label(each))
        x, y, z = document.resolved(drum).position
        app.viewport.select([drum])
        app.viewport.context.camera.look((x + 12, y + 9, z + 16), (x, y + 2, z))
        frame = 0
        while frame < 20 or app.busy:
            app.frame((frame := frame + 1) / 10, (), size, target)
            time.sleep(0.1)
        picture = Image.fromarray(device.read_pixels(target))
        app.close()
    document.close(discard=True)
    return picture


@scene
def report() -> Image.Image:
    """Two parts of the page, for a harder form of the tutorial's game."""
    bots = "--bot-name", "careless", "--bot-name", "careful", "--bot-name", "wrecker"
    command("new", "rush", "--map", PICTURES / "town.png")
    snippets = re.findall(r"```(?:json|lua)\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text("utf-8"), re.S)
    Path("rush/prefabs").mkdir()
    for name, text in zip(("prefabs/coin.json", "scripts/coin.lua", "scripts/main.lua"), snippets, strict=True):
        Path("rush", name).write_text(text.replace("ZOMBIES = 60", "ZOMBIES = 250"))
    command("playtest", "rush", "-o", "report", "--runs", 6, "--ticks", 1800, *bots)
    picture = Image.new("RGB", (1760, 990))
    with page_of("report", 880, 990, color_scheme="dark") as page:
        picture.paste(Image.open(io.BytesIO(page.screenshot())))
        page.evaluate("document.querySelector('#of-0').closest('section').scrollIntoView(); scrollBy(0, -20)")
        picture.paste(Image.open(io.BytesIO(page.screenshot())), (880, 0))
    return picture


@scene
def phone() -> Image.Image:
    """The published game, in Chromium's likeness of a phone on its side."""
    command("publish", LAST_LIGHT, "-o", "site")
    with page_of("site", 800, 450, has_touch=True, is_mobile=True, device_scale_factor=1.6) as page:

        def play(code: str, ticks: int) -> None:
            page.evaluate("code => { glowtown._pyodide.runPython(code) }", code)
            page.wait_for_function(f"glowtown.ticks > {page.evaluate('glowtown.ticks') + ticks}", timeout=300_000)

        page.wait_for_function("window.glowtown?.ticks > 10", timeout=300_000)
        play("from glowtown.hosts.game import internals; internals(game).ui.click = 'Play'", 10)
        page.touchscreen.tap(600, 200)
        play("internals(game).client_script.quality = 'high'", 150)  # the trees and cars come last
        play("game.spawn_horde(70, at=[(94.5, 0, 64), (77, 0, 82.5)]).chase(game.player)", 60)
        return Image.open(io.BytesIO(page.screenshot(timeout=120_000)))


@scene
def overview() -> Image.Image:
    """The top of the README, from other pictures: the three games, and below them two rooms and a real place."""

    def made(name: str) -> Image.Image:
        return Image.open(PICTURES / f"{name}.webp")

    width, height, gap = 640, 360, 6
    rooms = made("rooms").crop((0, 0, *(side // 2 for side in SIZE)))
    tiles = [made("roof"), made("defence"), made("platformer"), rooms, made("upstairs"), made("helsinki")]
    sheet = Image.new("RGB", (3 * width + 2 * gap, 2 * height + gap), BACKGROUND)
    for index, tile in enumerate(tiles):
        corner = index % 3 * (width + gap), index // 3 * (height + gap)
        sheet.paste(tile.resize((width, height), Image.Resampling.LANCZOS), corner)
    return sheet


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SCENES):
        sys.exit(f"There is no picture called {min(unknown)}. Choose from: {', '.join(SCENES)}")
    for name in sys.argv[1:] or SCENES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            SCENES[name]().convert("RGB").save(PICTURES / f"{name}.webp", quality=76, method=6)
        print(f"Made {name}.webp", flush=True)
