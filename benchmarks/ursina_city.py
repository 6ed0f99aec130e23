"""The city in Ursina: an entity for each chunk, whose mesh of outer faces NumPy writes. Prints its figures as JSON.

An entity for each piece, as Ursina's samples have it, is many times slower at everything.
"""

import gc
import sys
from pathlib import Path

import numpy as np
from panda3d import core
from peer_city import PLACE, by_chunk, face_quads, read_city
from peer_stage import Stage, configure
from PIL import Image
from ursina import Entity, Mesh, Ursina, camera
from workload import SIZE, TOWN, clock, hand_in

from glowtown.core.arrays import Floats
from glowtown.mesh.quads import quad_indices


def add_mesh(quads: Floats, parent: core.NodePath) -> None:
    mesh = Mesh(
        vertex_buffer=quads,
        vertex_buffer_length=4 * len(quads),
        vertex_buffer_format="p3f,t3f,n3f,c4f",
        triangles=quad_indices(len(quads)),
    )
    entity = Entity(model=mesh, add_to_scene_entities=False)
    entity.reparent_to(parent)
    mesh.set_transparency(core.TransparencyAttrib.M_none)


def main(folder: Path) -> None:
    configure()
    core.load_prc_file_data("", "bounds-type box")
    app = Ursina(size=SIZE, window_type="offscreen", vsync=False, editor_ui_enabled=False)
    camera.ui.enabled = False
    world = app.render.attach_new_node("world")
    world.set_sz(-1)  # Ursina's axes are left-handed
    world.set_attrib(core.ColorAttrib.make_vertex())
    stage = Stage(folder, world)
    Image.preinit()
    gc.collect()
    began = clock()
    town = read_city(TOWN)
    figures = {"borrowed ms": 1000 * (clock() - began)}
    for faces, fittings in by_chunk(town.faces[:, PLACE], town.fittings[:, 0, PLACE]):
        add_mesh(np.concatenate([face_quads(town.faces[faces]), town.fittings[fittings]]), stage.buildings)
    for quads in town.ground:
        add_mesh(quads, stage.ground)
    figures["build ms"] = 1000 * (clock() - began)
    del town
    hand_in(figures | stage.measure("ursina", app.cam, app.win, app.step))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
