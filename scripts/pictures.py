"""Makes the gallery in docs/pictures from the demo's map. Run it with the Python in .venv."""

import tempfile
from pathlib import Path

import glowtown

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ROOT / "docs" / "pictures"
MAP = ROOT / "src" / "glowtown" / "data" / "harbour.png"
Place = tuple[float, float, float]


def take(game: glowtown.Game, name: str, hour: float, eye: Place, target: Place, degrees: float) -> None:
    game.time_of_day = hour
    game.camera.place(eye, target, degrees=degrees)
    glowtown.screenshot(game, PICTURES / f"{name}.jpg", size=(1280, 640))


game = glowtown.Game(MAP)
game.player.enabled = False
take(game, "aerial", 12, (290, 78, 232), (176, 0, 136), 30)
take(game, "street", 18.2, (186, 2.2, 146.2), (137, 6.5, 143), 50)
take(game, "river", 22, (108, 1.2, 193), (150, 4.5, 160), 46)

game.player.position, game.player.enabled = (238, 0, 90), True
horde = game.spawn_horde(220, at=[(246, 0, 104), (228, 0, 104)])
game.city.blast((236, 1.8, 99), radius=5, damage=220)
horde.chase(game.player)
game.step(130)
game.blast((229.5, 4.8, 99.3), radius=3.5, damage=400)
game.step(6)
take(game, "breach", 16.6, (241.5, 6, 108.2), (235.5, 2.9, 99), 48)

with tempfile.TemporaryDirectory() as folder:
    (legend := Path(folder, "legend.toml")).write_text('[buildings.house]\nkit = "timber"')
    game = glowtown.Game(MAP, legend=legend)
    game.city.blast((236, 1.8, 99), radius=3, damage=200)
    take(game, "kit", 15.5, (264, 9, 112), (246, 3, 94), 55)
