"""Last Light's HUD and siege, and the growth of materials, tweens and texts. Times are the processor's.

    python benchmarks/siege.py [--browser]

The siege is brought forward: everyone starts at the landing, and can't be killed. The player steps to and fro, firing.
Frames are drawn as on a graphics card at `high`, but the driver drops every draw.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from workload import ROOT, SIZE, milliseconds, stop_rasterising

import glowtown
from glowtown.core.jobs import ThreadPool
from glowtown.core.stopwatch import Module
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.events import Button, Event, Pointer
from glowtown.hosts.game import internals
from glowtown.hosts.session import PlayOptions, Session

TEMPLATE = Path(glowtown.__file__).parent / "data" / "templates" / "survival"
FRAME_RATE = 60
TICKS_TO_THE_HEIGHT = 55 * 30
"""By then all 3,000 have come, and the first are at the landing."""
STAGING = """
rules.player.health, rules.survivor.health, rules.player.kit.ammo = 1e6, 1e6, 999
local usual_tick = on_tick
function on_tick(dt)
  if night.phase == "title" then
    night.begin()
    local landing = game.find("landing").position
    game.player.position = landing
    for _, survivor in ipairs(survivors.all) do survivor.position, survivor.entity.position = landing, landing end
    night.now = 400
  end
  if night.boat_at then night.boat_at = night.now + 30.5 - night.now % 10 end
  usual_tick(dt)
end
"""
AS_A_CARD = """{
    const gl = WebGL2RenderingContext.prototype, { getParameter, drawArraysInstanced, drawElementsInstanced } = gl;
    const UNMASKED_RENDERER = 0x9246;
    gl.getParameter = function (name) { return name === UNMASKED_RENDERER ? "A card" : getParameter.call(this, name); };
    gl.drawArraysInstanced = function (mode, first, count) { drawArraysInstanced.call(this, mode, first, count, 0); };
    gl.drawElementsInstanced = function (mode, count, type, offset) {
        drawElementsInstanced.call(this, mode, count, type, offset, 0);
    };
    gl.clear = gl.blitFramebuffer = () => {};
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (each) => (window.stepped ? (window.nextFrame = each) : request(each));
}"""
STEP_HALF_A_SECOND = f"""async () => {{
    for (let frame = 0; frame < {FRAME_RATE // 2}; frame++) {{
        nextFrame((window.stepped += 1000 / {FRAME_RATE}));
        await new Promise((resolve) => setTimeout(resolve));
    }}
}}"""
KEYS = "KeyA", "KeyD"
PARTS: dict[Module, str] = {
    "Render": "Choosing and laying out what to draw",
    "Driver": "OpenGL calls",
    "UI": "The HUD",
    "Scripts": "The game's Lua, with its rays and paths",
    "Hordes": "The hordes",
    "Sound": "Sound",
}


class Card(OpenGLDevice):
    """The engine takes it for a graphics card."""

    name = "A card"

    def copy_target(self, source: object, destination: object) -> None:
        """Pixel work, which the driver won't drop."""


class Screen:
    """A game in play, with no window."""

    def __init__(self, game: glowtown.Game, device: OpenGLDevice) -> None:
        self.session = Session(internals(game), device, ThreadPool(), PlayOptions("high", waits_for_art=True))
        self.target = device.create_target(*SIZE, 1)
        self._device = device
        self._frames = 0
        while not self.session.is_shown:
            self.session.frame(0, (), SIZE, self.target)
            time.sleep(0.005)
        self.session.renderer.update(internals(game).simulation.snapshot(), wait=True)

    def frame(self, *events: Event) -> None:
        self._frames += 1
        self.session.frame((self._frames + 0.5) / FRAME_RATE, events, SIZE, self.target)
        self._device.finish()

    def play(self, seconds: float) -> None:
        for _ in range(round(seconds * FRAME_RATE)):
            self.frame()

    def fight(self) -> None:
        """A second of stepping to and fro. It keeps to the clock, since sound is mixed by that."""
        began = time.perf_counter()
        for frame in range(FRAME_RATE):
            half, frames_in = divmod(frame, FRAME_RATE // 2)
            self.frame(*[] if frames_in else [Button(KEYS[1 - half], False), Button(KEYS[half], True)])
            time.sleep(max(began + (frame + 1) / FRAME_RATE - time.perf_counter(), 0))


def card() -> Card:
    device = Card(OpenGLDevice.headless()._gl)
    stop_rasterising()
    return device


def staged(folder: Path) -> Path:
    shutil.copytree(TEMPLATE, folder)
    with (folder / "scripts" / "main.lua").open("a") as script:
        script.write(STAGING)
    return folder


def at_its_height(project: Path, device: OpenGLDevice) -> tuple[glowtown.Game, Screen]:
    game = glowtown.Game(project)
    game.step(TICKS_TO_THE_HEIGHT)
    if (phase := game.shared("night")["phase"]) != "siege":
        sys.exit(f"error: the game is in its {phase} phase, so this would measure something else.")
    screen = Screen(game, device)
    screen.frame(Pointer(-0.4, 0.2, 0, 0), Button("MouseLeft", True))
    screen.play(1)
    return game, screen


def on_the_desktop(project: Path, device: OpenGLDevice, seconds: int = 8) -> tuple[float, dict[Module, float]]:
    """The cores that the whole process keeps busy, and those that each of the F3 panel's parts does."""
    game, screen = at_its_height(project, device)
    stopwatch = internals(game).stopwatch
    stopwatch._clock = time.thread_time
    stopwatch.start("Waiting")
    cores, parts = [], []
    for _ in range(seconds):
        cores.append(milliseconds(screen.fight, time.process_time) / 1000)
        parts.append(stopwatch.take_seconds())
    screen.session.close()
    return statistics.median(cores), {part: statistics.median(each[part] for each in parts) for part in PARTS}


def in_chromium(project: Path, seconds: int = 5) -> float:
    """The cores that the page's main thread keeps busy. Its frames are called from here, a second's worth at a time."""
    sys.path.insert(0, str(ROOT / "tests"))
    from web.browser import Game, chromium, plain_server

    site = project.with_name("site")
    subprocess.run([sys.executable, "-m", "glowtown", "publish", project, "-o", site], check=True, capture_output=True)
    with plain_server(site) as address, chromium(optimises=True) as browser:
        page = browser.new_page(viewport={"width": SIZE[0], "height": SIZE[1]})
        page.add_init_script(AS_A_CARD)
        page.goto(address)
        game = Game(page).settle(5)
        page.evaluate("window.stepped = performance.now()")
        page.wait_for_function("!!window.nextFrame", polling=100)
        game.python("setattr(game._runtime.client_script, 'quality', 'high')")
        game.python(f"game.step({TICKS_TO_THE_HEIGHT} - game._runtime.steps)")
        page.mouse.move(0.3 * SIZE[0], 0.4 * SIZE[1])
        page.mouse.down()
        (session := page.context.new_cdp_session(page)).send("Performance.enable")

        def thread_seconds() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

        def fight() -> None:
            for key in KEYS:
                page.keyboard.down(key)
                page.evaluate(STEP_HALF_A_SECOND)
                page.keyboard.up(key)

        cores = [milliseconds(fight, thread_seconds) / 1000 for _ in range(3 + seconds)]
        game.wait(f"glowtown.ticks > {TICKS_TO_THE_HEIGHT + 30 * seconds}")
    return statistics.median(cores[3:])


def with_pictures(folder: Path, count: int) -> Path:
    """A project with no city."""
    folder.mkdir()
    (folder / "game.toml").write_text('title = "Growth"\n')
    (folder / "level.json").write_text('{"map": ""}')
    for number in range(count):
        Image.new("RGB", (4, 4), (number % 256, number // 256, 0)).save(folder / f"picture-{number}.png")
    return folder


def place(number: int) -> tuple[float, float, float]:
    return number % 50 * 0.2 - 5, 1, number // 50 * 0.1 - 5


def materials(game: glowtown.Game, count: int) -> None:
    for number in range(count):
        game.spawn("box", position=place(number), scale=0.3, texture=f"picture-{number}.png")


def tweens(game: glowtown.Game, count: int) -> None:
    for number in range(count):
        box = game.spawn("box", position=place(number), scale=0.3)
        box.tween(60, **({"colour": "red"} if number % 2 else {"position": (0, 5, 0)}))


def texts(game: glowtown.Game, count: int) -> None:
    for number in range(count):
        game.spawn(None, position=place(number), text=f"Label {number}")


def frame_milliseconds(fill: Callable[[glowtown.Game, int], None], count: int, project: Path, device: Card) -> float:
    """With its half of a tick."""
    fill(game := glowtown.Game(project, sound=False), count)
    screen = Screen(game, device)
    screen.play(0.1)
    return min(milliseconds(lambda: screen.play(0.1), time.process_time) for _ in range(3)) / (0.1 * FRAME_RATE)


def print_row(work: str, figure: float, target: float, unit: str) -> None:
    result = "met" if figure <= target else "**missed**"
    print(f"| {work} | {figure:.2f} {unit} | | | {target:.2g} {unit} | {result} |", flush=True)


def print_parts(cores: float, parts: dict[Module, float]) -> None:
    named = {PARTS[part]: used for part, used in parts.items()} | {"All else": cores - sum(parts.values())}
    print("\n| Of the siege | Cores | Share |\n|---|---|---|")
    for name, used in named.items():
        print(f"| {name} | {used:.3f} | {used / cores:.0%} |", flush=True)


def print_growth(project: Path, device: Card) -> None:
    print("\n| A frame with | Usual | Ten times as many | Growth |\n|---|---|---|---|")
    for fill, count in ((materials, 50), (tweens, 500), (texts, 100)):
        usual, large = (frame_milliseconds(fill, each, project, device) for each in (count, 10 * count))
        print(f"| {count} {fill.__name__} | {usual:.2f} ms | {large:.2f} ms | {large / usual:.1f} x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--browser", action="store_true", help="play the siege in Chromium instead")
    options = parser.parse_args()
    print("| Work | Glowtown | Rival | Ratio | Target | Result |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        project = staged(Path(folder, "siege"))
        if options.browser:
            print_row("Last Light's siege, in Chromium", in_chromium(project), 1, "cores")
            return
        cores, parts = on_the_desktop(project, device := card())
        print_row("Last Light's HUD, a frame", 1000 * parts["UI"] / FRAME_RATE, 1, "ms")
        print_row("Last Light's siege, on the desktop", cores, 1 / 3, "cores")
        print_parts(cores, parts)
        print_growth(with_pictures(Path(folder, "empty"), 500), device)


if __name__ == "__main__":
    main()
