"""The interface from a Lua script."""

from ui.form import make_form
from ui.screen import Screen

from glowtown import Game
from glowtown.hosts.game import internals
from glowtown.scripting.bindings.wire import Wire


def test_lua_works_the_same_widgets(device, tmp_path):
    (make_form(tmp_path) / "scripts" / "main.py").unlink()
    (tmp_path / "scripts" / "main.lua").write_text("""
        local mass, shape = 20, nil
        function on_ui()
          if ui.button("Start game") then game.quit() end
          ui.rollout("Object", 0, 0, 280, 400)
          if ui.collapse("physics", true) then mass = ui.slider("mass", mass, 1, 100) end
          shape = ui.list_box("shape", shape, {"box", "ball"}, {rows = 2})
          ui.colour_picker("colour", {1, 0, 0})
          ui.end_rollout()
          ui.hud_rectangle(mass, shape == "ball" and 30 or 10, "bottom_right", {x = 0, y = 0, colour = "#ff00ff"})
        end
    """)
    runtime = internals(game := Game(tmp_path))
    game.step()
    screen = Screen(device, tmp_path, lambda ui: runtime.driver.run_ui(), size=(1000, 480), ui=runtime.ui)
    screen.run()
    screen.click(226, 89)
    screen.click(200, 145)
    assert (screen.picture() == (255, 0, 255)).all(axis=2).sum() == 100 * 30
    screen.click(500, 240)
    assert runtime.has_quit


def drawn_by(folder, script, frames):
    """The label and options of each widget in each frame."""
    (make_form(folder) / "scripts" / "main.py").unlink()
    (folder / "scripts" / "main.lua").write_text(script)
    runtime = internals(game := Game(folder))
    game.step()
    drawn = []
    with runtime.ui.telling(lambda widget, _: drawn.append((widget.label, widget.options))):
        for _ in range(frames):
            runtime.ui.run(None, runtime.driver.run_ui)
    return drawn


def test_a_hud_call_that_comes_again_is_not_decoded_again(tmp_path, monkeypatch):
    decoded = []
    decode = Wire.decode
    monkeypatch.setattr(Wire, "decode", lambda *given: decoded.append(given) or decode(*given))
    drawn = drawn_by(tmp_path, 'function on_ui() ui.hud_text("Score", "top", {y = 5, colour = {1, 0, 0}}) end', 20)
    assert len(drawn) == 20
    assert len(decoded) == 1


def test_a_hud_call_follows_every_change_to_a_table_that_is_used_again(tmp_path):
    script = """
        local look, frame = {colour = {0, 0, 0}}, 0
        function on_ui()
          frame = frame + 1
          for number = 1, 400 do -- more than are remembered
            look.x, look.colour[2], look.size = number % 2 * (frame * 400 + number), frame % 2, frame > 6 and 30 or nil
            ui.hud_text(number % 3 == 0 and ("a"):rep(300) or number, nil, look)
          end
        end
    """
    shown = [(label, look["x"], look["colour"][1], look["size"]) for label, look in drawn_by(tmp_path, script, 9)]
    first = next(frame for frame in range(1, 5) if shown[0][1] == frame * 400 + 1)
    assert shown == [
        (str(number) if number % 3 else "a" * 300, number % 2 * (frame * 400 + number), frame % 2, 24 + 6 * (frame > 6))
        for frame in range(first, first + 9)
        for number in range(1, 401)
    ]
