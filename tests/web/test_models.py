import json

from gltf_samples import bending_bar
from support import ONE_HOUSE, glowtown_cli, save_box, save_map, share_differing, wait_until
from web.browser import SIZE

import glowtown
from glowtown.hosts.game import internals
from glowtown.hosts.pictures import ShotOptions, take_picture
from glowtown.render.camera.cameras import FollowCamera


def desktop_picture(game):
    loaded = internals(game)
    loaded.models.manager.require(loaded.models.on_show(loaded.simulation.world))
    options = ShotOptions((SIZE["width"], SIZE["height"]), "low")
    return take_picture(loaded.simulation, FollowCamera().view(game.player.position), options, loaded)


def test_a_page_waits_for_its_first_views_models_and_they_look_as_on_the_desktop(open_game, web_root, tmp_path):
    save_map(tmp_path, ONE_HOUSE)
    save_box(tmp_path / "assets", "crate", colour=(0, 1, 0))
    (tmp_path / "assets" / "bar.glb").write_bytes(bending_bar())
    (tmp_path / "assets" / "broken.obj").write_text("")
    (tmp_path / "game.toml").write_text('[models."assets/crate.obj"]\nscale = 2')
    (tmp_path / "legend.toml").write_text('[buildings.house]\nkit = "timber"')
    objects = [{"model": "assets/crate.obj", "position": [0, 0, 18]}]
    (tmp_path / "level.json").write_text(json.dumps({"legend": "legend.toml", "objects": objects}))
    done = glowtown_cli("publish", tmp_path, "-o", web_root / "models")
    assert done.returncode == 0
    assert "broken.obj" in done.stderr

    game, held = open_game("absent"), []
    game.page.route("**/assets-*.bin", lambda route: held.append(route))
    game.page.goto(game.page.url.replace("absent", "models/"))
    wait_until(lambda: game.page.wait_for_timeout(50) or held, "it asks for its models")
    game.page.get_by_text("Loading the models").wait_for()
    game.wait("glowtown.ticks == 1")
    game.frames(10)
    assert (game.page.locator("#cover").is_visible(), game.page.evaluate("glowtown.ticks")) == (True, 1)

    held[0].continue_()
    game.page.locator("#cover").wait_for(state="hidden")
    assert game.python("game.load_model('assets/crate.obj').state") == "ready"
    game.settle().page.keyboard.press("F1")
    program = 'bar = game.spawn("assets/bar.glb", position=(3, 0, 7), scale=6)\nbar.play("bend", loop=False)'
    game.frame.evaluate("code => glowtown._pyodide.runPython(code)", program)
    exec(program, {"game": (twin := glowtown.Game(tmp_path))})
    twin.step(40)
    expected = desktop_picture(twin)
    wait_until(lambda: share_differing(game.settle().picture(), expected) < 0.01, "the pictures match")
    assert game.python("[name for name in __import__('sys').modules if 'assets.formats' in name]") == []
    game.frame.evaluate("code => glowtown._pyodide.runPython(code)", "broken = game.load_model('assets/broken.obj')")
    game.until("broken.error and 'publish again' in broken.error")
