"""Makes the pictures in docs/pictures from the demo's map. Run it with the Python in .venv."""

import tempfile
from pathlib import Path

import glowtown

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ROOT / "docs" / "pictures"
MAP = ROOT / "src" / "glowtown" / "data" / "harbour.png"

game = glowtown.Game(MAP)
glowtown.screenshot(game, PICTURES / "aerial.jpg", camera=(222, 42, 200, 168, -4, 138), size=(1280, 640))
game.city.blast((236, 1.8, 99), radius=5, damage=170)
game.city.blast((243, 4.5, 99), radius=4, damage=200)
glowtown.screenshot(game, PICTURES / "street.jpg", camera=(246, 1.65, 106, 232, 3.6, 99), size=(1280, 640))

with tempfile.TemporaryDirectory() as folder:
    (legend := Path(folder, "legend.toml")).write_text('[buildings.house]\nkit = "timber"')
    game = glowtown.Game(MAP, legend=legend)
    game.city.blast((236, 1.8, 99), radius=3, damage=200)
    glowtown.screenshot(game, PICTURES / "kit.jpg", camera=(264, 9, 112, 246, 3, 94), size=(960, 480))
