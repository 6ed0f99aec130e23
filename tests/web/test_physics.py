"""Physics in real Chromium: the desktop's conformance suite, and a floor that is made from a model."""

import inspect

from physics import conformance
from support import ONE_HOUSE, glowtown_cli, save_box, save_map

STACK = """
game.spawn("assets/crate.obj", position=(8, 0, 8), body={"kind": "static"})
box = game.spawn("box", position=(8, 3, 8), body={})
"""
RUN_CASES = """
import importlib, sys, traceback
sys.path.append("/tmp")
importlib.invalidate_caches()
import conformance
failures = []
for case in conformance.CASES:
    try:
        case()
    except Exception:
        failures.append(traceback.format_exc())
"\\n".join(failures) or len(conformance.CASES)
"""


def test_physics_behaves_as_on_the_desktop(web_root, tmp_path, open_game):
    save_map(tmp_path, ONE_HOUSE)
    save_box(tmp_path / "assets", "crate")
    (tmp_path / "level.json").write_text("{}")
    (tmp_path / "game.toml").write_text("[modules]\nphysics = true\n")
    done = glowtown_cli("publish", tmp_path, "-o", web_root / "physics")
    assert done.returncode == 0, done.stderr
    assert "Apache License" in next((web_root / "physics").rglob("rapier.txt")).read_text()

    game = open_game("physics/").settle(1)
    game.page.evaluate("code => glowtown._pyodide.runPython(code)", STACK)
    game.until("game.step(30) or box.sleeping")
    conformance.near(game.python("box.position"), (8, 2.5, 8))
    game.until("not __import__('glowtown_page').streaming")  # the cases use numpy.random

    # The game's own frames stop, since drawing in software is slow.
    game.page.evaluate("() => { window.requestAnimationFrame = () => {}; }")
    source = inspect.getsource(conformance)
    game.page.evaluate("text => glowtown._pyodide.FS.writeFile('/tmp/conformance.py', text)", source)
    result = game.page.evaluate("code => glowtown._pyodide.runPython(code)", RUN_CASES)
    assert result == len(conformance.CASES), result
