"""A module of your own: this game's files come from a dictionary, and its physics and sound are left out."""

import glowtown

SCRIPT = """
function on_start() game.spawn("box", {name = "cube", position = {0, 1, 0}, scale = 4, colour = "pink"}) end
function on_tick(dt) game.find("cube"):turn(45 * dt) end
"""


class Dictionary:
    """Any object with these two methods is a `glowtown.modules.Archive`."""

    def __init__(self, texts: dict[str, str]) -> None:
        self._texts = texts

    def read(self, path: str) -> bytes | None:
        return self._texts[path].encode() if path in self._texts else None

    def files(self) -> list[str]:
        return list(self._texts)


files = Dictionary({"game.toml": 'title = "From memory"', "level.json": '{"map": ""}', "scripts/main.lua": SCRIPT})
game = glowtown.Game(archive=files, physics=False, sound=False)

if __name__ == "__main__":
    glowtown.run(game)
