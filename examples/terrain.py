"""A model made from arrays: an island from noise. Hold the mouse button to raise the land, and watch the ball roll."""

import numpy as np

import glowtown
from glowtown.script import Model

SIDE = 64
SHADES = {-3: (0.55, 0.5, 0.35), 0.4: (0.9, 0.82, 0.58), 1: (0.4, 0.66, 0.28), 5: (0.5, 0.47, 0.42), 9: (1, 1, 1)}
x, z = np.mgrid[:SIDE, :SIDE] - SIDE / 2
waves = np.fft.fft2(np.random.default_rng(4).normal(size=x.shape)) / np.fft.fftshift(x**2 + z**2 + 9) ** 1.2
height = 350 * np.fft.ifft2(waves).real + 6 - np.hypot(x, z) / 3.5
corners = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
triangles = (corners + np.array([0, 1, SIDE, 1, SIDE + 1, SIDE])).reshape(-1, 3)


def landscape() -> Model:
    colours = [np.interp(height, list(SHADES), channel) for channel in zip(*SHADES.values(), strict=True)]
    return game.make_model(np.dstack([x, height, z]), triangles, colours=np.dstack(colours))


game = glowtown.Game()
land = game.spawn(landscape(), name="land", body={"kind": "static", "shape": "mesh"})
game.spawn("box", position=(0, -50, 0), scale=(3000, 100, 3000), colour="#2a7fb8cc", shadow=False)
game.spawn("sphere", name="ball", position=(0, 15, 0), scale=2, colour="red", body={})
game.camera.place((0, 28, 48), (0, 0, 0))


@game.hook
def on_tick(dt: float) -> None:
    if game.input.held("fire") and (ray := game.input.pointer) and (hit := game.raycast(ray.origin, ray.direction)):
        height[:] += 8 * dt * np.exp(-((x - hit.position.x) ** 2 + (z - hit.position.z) ** 2) / 16)
        land.model = landscape()


if __name__ == "__main__":
    glowtown.run(game)
