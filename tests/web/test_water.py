from PIL import Image
from support import glowtown_cli, save_map, share_differing, wait_until
from web.browser import SIZE

import glowtown
from glowtown.hosts.game import internals
from glowtown.hosts.pictures import game_view
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

RIVER = "..OOOOO..##..HHHH... " * 5 + "~~~~~~~~~##~~~~~~~~~ " * 5 + '""""""""@##......... ' * 3
# So that the page multisamples, as it would on a real card. It is told that the card has no anisotropic filter.
PRETEND = """
    const real = WebGL2RenderingContext.prototype.getParameter;
    WebGL2RenderingContext.prototype.getParameter = function (name) {
      return name === 0x9246 ? "A graphics card" : name === 0x84ff ? 1 : real.call(this, name);
    };
"""
PROGRAM = """
game.add_pond((33, 0, 35), 3)
game.show_hints, game.paused = False, True
game._runtime.simulation.world.tick = 100
"""


def desktop_picture(device, jobs, game, quality):
    simulation, size = internals(game).simulation, (SIZE["width"], SIZE["height"])
    renderer, target = Renderer(device, simulation.city, jobs, QUALITIES[quality]), device.create_target(*size, 1)
    renderer.update(simulation.snapshot(), wait=True)
    renderer.draw(Scene(simulation.snapshot(0.5), game_view(simulation)), target, size)
    return Image.fromarray(device.read_pixels(target))


def test_a_river_and_a_pond_look_as_on_the_desktop_at_high(open_game, web_root, tmp_path, device, jobs):
    done = glowtown_cli("publish", save_map(tmp_path, RIVER), "-o", web_root / "games" / "river")
    assert done.returncode == 0, done.stderr
    exec(PROGRAM, {"game": (twin := glowtown.Game(tmp_path / "map.png"))})
    high, medium = (desktop_picture(device, jobs, twin, quality) for quality in ("high", "medium"))

    game = open_game("games/river/", script=PRETEND).settle(1)
    program = f"{PROGRAM}\nimport glowtown\nglowtown.run(game, quality='high')"
    game.frame.evaluate("code => glowtown._pyodide.runPython(code)", program)
    assert share_differing(high, medium) > 0.04
    wait_until(lambda: share_differing(game.picture(), high) < 0.01, "the pictures match")
