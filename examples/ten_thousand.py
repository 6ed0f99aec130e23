"""The obvious code is the fast code: entities that share a model are drawn at once, and still ones cost nothing."""

import math

import glowtown

game = glowtown.Game()
for x in range(-50, 50):
    for z in range(-50, 50):
        height = 2.5 + math.sin(x / 6) + math.cos(z / 8)
        game.spawn("box", position=(x, height / 2, z), scale=(0.9, height, 0.9), colour=(height / 4.5, 0.55, 0.7))


@game.hook
def on_tick(dt: float) -> None:
    turn = game.time / 8
    game.camera.place((60 * math.sin(turn), 30, 60 * math.cos(turn)), (0, 0, 0))


if __name__ == "__main__":
    glowtown.run(game)
