"""The same wall pieces in Panda3D: a box for each, merged floor by floor with `flattenStrong`.

It is handed the list of pieces, and makes no ground, roofs, textures or colliders, and uploads nothing.
"""

import json
import statistics
import sys
import time

import numpy as np
from panda3d.core import CardMaker, NodePath, Vec3
from workload import BLAST_DAMAGE, BLAST_RADIUS, blast_centres

from glowtown.city.damage import blast
from glowtown.city.tables import WallKind
from glowtown.game.runtime import load
from glowtown.game.sources import Request


def make_box(width: float, depth: float, height: float) -> NodePath:
    box, card = NodePath("box"), CardMaker("face")
    card.set_frame(-0.5, 0.5, -0.5, 0.5)
    for heading, pitch in ((0, 0), (90, 0), (180, 0), (270, 0), (0, 90), (0, -90)):
        face = box.attach_new_node(card.generate())
        face.set_hpr(heading, pitch, 0)
        face.set_pos(face, Vec3(0, -0.5, 0))
    box.set_scale(width, depth, height)
    box.flatten_strong()
    return box.get_child(0)


def main(path: str) -> None:
    city = load(Request(path)).simulation.city
    positions = city.wall_positions(np.arange(len(city.walls)))[:, [0, 2, 1]].tolist()
    vertical = (city.walls.kind == WallKind.VERTICAL).tolist()
    ranges = [
        range(first, first + count)
        for first, count in zip(city.floors.first_wall.tolist(), city.floors.wall_count.tolist(), strict=True)
    ]
    root, boxes = NodePath("city"), (make_box(3, 0.3, 3), make_box(0.3, 3, 3))

    def build_floor(walls: range | list[int]) -> NodePath:
        floor = root.attach_new_node("floor")
        for wall in walls:
            boxes[vertical[wall]].copy_to(floor).set_pos(*positions[wall])
        floor.flatten_strong()
        return floor

    began = time.perf_counter()
    floors = [build_floor(walls) for walls in ranges]
    figures = {"build ms": (time.perf_counter() - began) * 1000}
    geoms = [geom for found in root.find_all_matches("**/+GeomNode") for geom in found.node().get_geoms()]
    figures["triangles"] = sum(primitive.get_num_faces() for geom in geoms for primitive in geom.get_primitives())

    times = []
    for centre in blast_centres(city):
        before = city.floors.revision.copy()
        blast(city, centre, BLAST_RADIUS, BLAST_DAMAGE)
        touched = np.flatnonzero(city.floors.revision != before).tolist()
        standing = {floor: [wall for wall in ranges[floor] if city.walls.health[wall]] for floor in touched}
        began = time.perf_counter()
        for floor, walls in standing.items():
            floors[floor].remove_node()
            floors[floor] = build_floor(walls)
        times.append((time.perf_counter() - began) * 1000)
    print(json.dumps(figures | {"blast ms": statistics.median(times)}))


if __name__ == "__main__":
    main(sys.argv[1])
