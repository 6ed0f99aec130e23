"""Remaking a terrain's mesh and its body, and a tick of 1,000 tweens, beside Ursina. They take turns, in CPU time."""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import peer_stage
from workload import print_table

import glowtown
from glowtown.core.jobs import SlicedRunner
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.game import internals
from glowtown.render.models.store import ModelStore
from glowtown.script import Entity

SIDE = 64
TWEENS = 1000
CORNERS = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
TRIANGLES = (CORNERS + np.array([0, 1, SIDE, 1, SIDE + 1, SIDE])).reshape(-1, 3)
RANDOM = np.random.default_rng(1)
Work = dict[str, Callable[[], object]]


def fresh_terrain() -> tuple[np.ndarray, np.ndarray]:
    x, z = np.mgrid[:SIDE, :SIDE]
    return np.dstack([x, RANDOM.random(x.shape), z]).reshape(-1, 3), RANDOM.random((SIDE * SIDE, 4))


def our_work() -> Work:
    """It includes making normals and sending the mesh to the GPU, which Ursina's doesn't."""
    game = glowtown.Game()
    store = ModelStore(OpenGLDevice.headless(), SlicedRunner(), "bilinear")
    drawn = game.spawn()
    solid = game.spawn(body={"kind": "static", "shape": "mesh"})

    def remake(entity: Entity) -> None:
        positions, colours = fresh_terrain()
        entity.model = game.make_model(positions, TRIANGLES, colours=colours)
        internals(game).simulation.bodies.table.sync()
        store.get_at_once(entity.model._asset.imported.model)

    work: Work = {"mesh": lambda: remake(drawn), "mesh and body": lambda: remake(solid)}
    for name, target in (("moving", {"position": (9, 9, 9)}), ("fading", {"opacity": 0})):
        tweening = glowtown.Game()
        for _ in range(TWEENS):
            tweening.spawn("box").tween(1e4, **target)
        work[name] = tweening.step
    return work


def ursinas_work() -> Work:
    peer_stage.configure()
    import ursina

    ursina.Ursina(window_type="none", development_mode=False)
    land = ursina.Entity()
    solid = ursina.Entity()

    def remake() -> None:
        vertices = np.hstack(fresh_terrain(), dtype=np.float32)
        layout = {"vertex_buffer_length": len(vertices), "vertex_buffer_format": "p3f,c4f"}
        land.model = ursina.Mesh(vertex_buffer=vertices, triangles=TRIANGLES.ravel().astype(np.uint32), **layout)

    def remake_solid() -> None:
        """Its collider needs the mesh as lists."""
        positions, colours = fresh_terrain()
        solid.model = ursina.Mesh(positions.tolist(), TRIANGLES.ravel().tolist(), colors=colours.tolist())
        solid.collider = "mesh"

    # A longer one costs it more in each tick. These last for 30 rounds.
    moving = [ursina.Entity(model="cube").animate("position", ursina.Vec3(9), 1) for _ in range(TWEENS)]
    fading = [ursina.Entity(model="cube").animate("alpha", 0, 1) for _ in range(TWEENS)]
    ursina.time.dt = ursina.time.dt_unscaled = 1 / 30
    return {
        "mesh": remake,
        "mesh and body": remake_solid,
        "moving": lambda: [each.update() for each in moving],
        "fading": lambda: [each.update() for each in fading],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    engines = {"Glowtown": our_work(), "Ursina": ursinas_work()}
    samples = defaultdict(list)
    for _ in range(parser.parse_args().rounds):
        for name in engines["Glowtown"]:
            for engine, work in engines.items():
                start = time.process_time()
                work[name]()
                samples[f"{name}, {engine} ms"].append((time.process_time() - start) * 1000)
    print_table(samples)
    print()
    for name in engines["Glowtown"]:
        ratios = np.divide(samples[f"{name}, Ursina ms"], samples[f"{name}, Glowtown ms"])
        print(f"{f'{name}, Ursina / Glowtown':36}{statistics.median(ratios):8.2f}")


if __name__ == "__main__":
    main()
