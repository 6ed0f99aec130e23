"""Narrow places, with a horde on each side that wants to be on the other."""

import warnings

import numpy as np
from ai.scenes import ground_walls, seal, wall_at
from support import save_map

import glowtown

PLACES = "bridge", "long bridge", "bend", "alley", "doorway", "hole"
KINDS = "walker", "runner", "brute"
_SIDE = 24
_MIDDLE = 12


def _drawing(place):
    """The way across runs from north to south, and is one cell wide."""
    cells = np.full((_SIDE, _SIDE), ".")
    if place in ("doorway", "hole"):
        cells[1:_MIDDLE, 5:-4] = "F"
        cells[_MIDDLE + 1] = "#"
    else:
        half = 4 if place == "long bridge" else 2
        cells[_MIDDLE - half : _MIDDLE + half] = "H" if place == "alley" else "~"
        cells[_MIDDLE - half : _MIDDLE + 1, _MIDDLE] = "."
        exit_column = _MIDDLE + 2 * (place == "bend")
        cells[_MIDDLE, _MIDDLE : exit_column + 1] = "."
        cells[_MIDDLE : _MIDDLE + half, exit_column] = "."
    return "\n".join(map("".join, cells))


class Meeting:
    """`counts` and `kinds` are of the horde that goes south, and of the one that goes north."""

    def __init__(self, folder, place, counts, kinds, seed=0, cell=3):
        save_map(folder, _drawing(place))
        (folder / "game.toml").write_text("")
        (folder / "level.json").write_text(
            f'{{"map": "map.png", "cell_metres": {cell}, "seed": {seed}, "dressing": 0}}'
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*no buildings were found")
            self.game = game = glowtown.Game(folder)
        game.player.enabled = False
        for kind in KINDS:
            game.define_kind(kind, wall_damage=0)
        self.line = _MIDDLE * cell
        self.x = x = (_MIDDLE + 0.5) * cell
        doors = [wall for wall in ground_walls(game) if wall.opening == "door"]
        seal(game, 30_000)
        if place == "hole":
            wall_at(game, x, self.line).damage(1e9)
        elif place == "doorway":
            door = max(doors, key=lambda wall: wall.position[2])
            door.barricade(0)
            self.x = x = door.position[0]
        self.hordes = []
        for count, kind, way in zip(counts, kinds, (1, -1), strict=True):
            horde = game.spawn_horde(count, at=(x, 0, self.line - way * 6 * cell), kind=kind)
            horde.chase((x, 0, self.line + way * 9 * cell))
            self.hordes.append(horde)

    def yet_to_cross(self):
        south, north = (horde.positions[:, 2] - self.line for horde in self.hordes)
        return int((south < 1).sum() + (north > -1).sum())

    def seconds_to_cross(self, most):
        """Of play, until the last agent is over."""
        for second in range(most):
            if not self.yet_to_cross():
                return second
            self.game.step(30)
        return None
