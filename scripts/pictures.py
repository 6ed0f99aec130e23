"""Makes the pictures in docs/pictures from the demo's map. Run it with the Python in .venv."""

from pathlib import Path

import glowtown

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ROOT / "docs" / "pictures"

game = glowtown.Game(ROOT / "src" / "glowtown" / "data" / "harbour.png")
glowtown.screenshot(game, PICTURES / "aerial.jpg", camera=(222, 42, 200, 168, -4, 138), size=(1280, 640))
game.city.blast((236, 1.8, 99), radius=5, damage=170)
game.city.blast((243, 4.5, 99), radius=4, damage=200)
glowtown.screenshot(game, PICTURES / "street.jpg", camera=(246, 1.65, 106, 232, 3.6, 99), size=(1280, 640))
