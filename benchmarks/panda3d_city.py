"""The city in Panda3D, in one of three ways. Prints its figures as JSON.

    python benchmarks/panda3d_city.py {floors | flattened | instanced} STAGE_FOLDER

`floors` is the usual way to make pieces that can be destroyed: a solid box each, and `flattenStrong` on each floor.
The other two are tuned for drawing alone, with only the outer faces, by the chunk.
"""

import gc
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d import core
from peer_city import CELL, NORMAL, PLACE, PeerCity, by_chunk, face_quads, read_city
from peer_stage import Stage, configure, shader
from PIL import Image
from workload import BLAST_DAMAGE, BLAST_RADIUS, TOWN, blast_centres, clock, hand_in, milliseconds

from glowtown.city.model import WALL_METRES
from glowtown.core.arrays import Floats, Ints
from glowtown.mesh.quads import quad_indices

Geom = core.Geom
_FLATTENED_AT_ONCE = 48
_CONTENTS = Geom.C_point, Geom.C_texcoord, Geom.C_normal, Geom.C_color


def array_format(*names: str) -> core.GeomVertexArrayFormat:
    array = core.GeomVertexArrayFormat()
    for name, size, contents in zip(names, (3, 3, 3, 4), _CONTENTS, strict=False):
        array.add_column(name, size, Geom.NT_float32, contents)
    return array


_VERTEX = core.GeomVertexFormat.register_format(array_format("vertex", "texcoord", "normal", "color"))


def geom_node(vertex_format: core.GeomVertexFormat, quads: int, *arrays: Floats) -> core.NodePath:
    vertices = core.GeomVertexData("mesh", vertex_format, Geom.UH_static)
    for index, array in enumerate(arrays):
        vertices.modify_array_handle(index).copy_data_from(np.ascontiguousarray(array))
    triangles = core.GeomTriangles(Geom.UH_static)
    triangles.set_index_type(Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(quad_indices(quads))
    (geom := Geom(vertices)).add_primitive(triangles)
    (node := core.GeomNode("mesh")).add_geom(geom)
    return core.NodePath(node)


def mesh(quads: Floats) -> core.NodePath:
    return geom_node(_VERTEX, len(quads), quads)


def box(face: Floats) -> Floats:
    """A wall's thickness behind a face. Nobody sees its underside."""
    front = face_quads(face[None])[0]
    back = front.copy()
    back[:, PLACE] -= front[:, NORMAL] * WALL_METRES
    # Drawn in a little, so that its end doesn't flicker through the face round the corner.
    inner = np.concatenate([front, back])
    inner[:, PLACE] += (inner[:, PLACE].mean(axis=0) - inner[:, PLACE]) * np.float32((0.04, 0.2, 0.04))
    quads = np.concatenate([front[None], inner[[(5, 4, 7, 6), (4, 0, 3, 7), (1, 5, 6, 2), (3, 2, 6, 7)],]])
    normals = np.cross(quads[:, 1, PLACE] - quads[:, 0, PLACE], quads[:, 3, PLACE] - quads[:, 0, PLACE])
    quads[..., NORMAL] = (normals / np.linalg.norm(normals, axis=1, keepdims=True))[:, None]
    return quads


def flattener(town: PeerCity, shape: Callable[[Floats], Floats]) -> Callable[[Ints, core.NodePath], core.NodePath]:
    """A function that copies a model of this shape to each of some faces, and flattens them under a parent."""
    looks = np.ascontiguousarray(town.faces[:, 3:]).view("V40").ravel()
    _, examples, kind_of = np.unique(looks, return_index=True, return_inverse=True)
    models = [mesh(shape(np.concatenate([np.zeros(3, np.float32), face[3:]]))) for face in town.faces[examples]]

    def flatten(faces: Ints, parent: core.NodePath) -> core.NodePath:
        group = core.NodePath("walls")
        for kind, (x, y, z) in zip(kind_of[faces].tolist(), town.faces[faces, PLACE].tolist(), strict=True):
            models[kind].copy_to(group).set_pos(x, y, z)
        group.flatten_strong()
        group.reparent_to(parent)
        return group

    return flatten


def build_floors(town: PeerCity, root: core.NodePath) -> Callable[[], float]:
    """Returns a function that times blasts: only the flattening of what is left of each floor that is hit."""
    city, flatten = town.city, flattener(town, box)
    floor_of = city.walls.floor[town.pieces]
    faces = np.split(np.argsort(floor_of, kind="stable"), np.bincount(floor_of).cumsum()[:-1])
    corners = np.column_stack([city.floors.x, city.floors.storey, city.floors.y]) * CELL
    floors = {}
    for members, fittings in by_chunk(corners, town.fittings[:, 0, PLACE]):
        chunk = root.attach_new_node("chunk")
        floors |= {floor: flatten(faces[floor], chunk) for floor in members.tolist()}
        add_fittings(town, fittings, chunk)

    def blasts() -> float:
        from glowtown.city.damage import blast

        def redo(hit: list[int]) -> None:
            for floor in hit:
                old, standing = floors[floor], city.walls.health[town.pieces[faces[floor]]] > 0
                floors[floor] = flatten(faces[floor][standing], old.get_parent())
                old.remove_node()

        times = []
        for centre in blast_centres(city):
            before = city.floors.revision.copy()
            blast(city, centre, BLAST_RADIUS, BLAST_DAMAGE)
            hit = np.flatnonzero(city.floors.revision != before).tolist()
            times.append(milliseconds(lambda hit=hit: redo(hit)))
        return statistics.median(times)

    return blasts


def build_flattened(town: PeerCity, root: core.NodePath) -> None:
    flatten = flattener(town, lambda face: face_quads(face[None]))
    for faces, fittings in by_chunk(town.faces[:, PLACE], town.fittings[:, 0, PLACE]):
        # In two steps, since its cost grows faster than the number of nodes.
        chunk = core.NodePath("chunk")
        for first in range(0, len(faces), _FLATTENED_AT_ONCE):
            flatten(faces[first : first + _FLATTENED_AT_ONCE], chunk)
        chunk.flatten_strong()
        chunk.reparent_to(root)
        add_fittings(town, fittings, root)


def build_instanced(town: PeerCity, root: core.NodePath) -> None:
    per_face = array_format("face_place", "face_texel", "face_normal", "face_colour")
    per_face.set_divisor(1)
    (layout := core.GeomVertexFormat(array_format("vertex"))).add_array(per_face)
    layout, square = core.GeomVertexFormat.register_format(layout), np.float32([0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0])
    instancing = shader("INSTANCED")
    for faces, fittings in by_chunk(town.faces[:, PLACE], town.fittings[:, 0, PLACE]):
        add_fittings(town, fittings, root)
        if len(faces):
            chunk, places = geom_node(layout, 1, square, town.faces[faces]), town.faces[faces, PLACE]
            low, high = places.min(axis=0) - CELL, places.max(axis=0) + CELL
            chunk.node().set_bounds(core.BoundingBox(core.Point3(*low), core.Point3(*high)))
            chunk.node().set_final(True)
            chunk.set_instance_count(len(faces))
            chunk.set_shader(instancing)
            chunk.reparent_to(root)


def add_fittings(town: PeerCity, rows: Ints, parent: core.NodePath) -> None:
    if len(rows):
        mesh(town.fittings[rows]).reparent_to(parent)


def main(method: str, folder: Path) -> None:
    configure()
    core.load_prc_file_data("", "coordinate-system y-up-right\nbounds-type box")
    app = ShowBase(windowType="offscreen")
    app.disable_mouse()
    app.render.set_attrib(core.ColorAttrib.make_vertex())
    stage = Stage(folder, app.render)
    Image.preinit()
    gc.collect()
    began = clock()
    town = read_city(TOWN)
    figures = {"borrowed ms": 1000 * (clock() - began)}
    build = {"floors": build_floors, "flattened": build_flattened, "instanced": build_instanced}[method]
    blasts = build(town, stage.buildings)
    for quads in town.ground:
        mesh(quads).reparent_to(stage.ground)
    figures["build ms"] = 1000 * (clock() - began)
    del town
    figures |= stage.measure(method, app.cam, app.win, app.graphics_engine.render_frame)
    hand_in(figures | ({"blast ms": blasts()} if blasts else {}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
