"""One small game, for the window and the browser alike. It keeps what the user did in its `state`."""

from PIL import Image
from support import ONE_HOUSE, save_map

SCRIPT = """
import builtins

state = builtins.state = {"name": "", "presses": 0, "frames": 0}

def on_ui():
    state["frames"] += 1
    ui.hud_rectangle(ui.width, ui.height, "centre", colour="#305070")
    ui.hud_image("logo.png", width=64)
    ui.hud_text("Score 100%", "bottom")
    state["presses"] += ui.button("Start game")
    state["name"] = ui.text_field("Name", state["name"])
"""
SIZE = 640, 400
BUTTON, FIELD = (320, 178), (380, 228)


def make_form(folder):
    (folder / "scripts").mkdir(parents=True)
    (folder / "scripts" / "main.py").write_text(SCRIPT)
    (folder / "game.toml").write_text('title = "Form"\n')
    (folder / "level.json").write_text('{"map": "map.png"}')
    save_map(folder, ONE_HOUSE)
    logo = Image.new("RGBA", (16, 8), (250, 40, 20, 255))
    logo.paste((20, 250, 40, 128), (8, 0, 16, 8))
    logo.save(folder / "logo.png")
    return folder
