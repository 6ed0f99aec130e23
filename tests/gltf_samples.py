"""Small models of our own, as `Model`s and as glTF files."""

import base64
import contextlib
import io
import json
import math

import numpy as np

from glowtown.archive import locate
from glowtown.assets.formats.context import ReadContext
from glowtown.assets.importing import import_model
from glowtown.assets.requests import ImportOptions
from glowtown.core.jobs import drain
from glowtown.mesh.glb import write_model
from glowtown.mesh.model import Animation, Channel, Image, Material, Model, Node, Part, Skin

RED_OVER_BLUE = Image("red over blue", np.repeat(np.uint8([[(255, 0, 0, 255)] * 8, [(0, 0, 255, 255)] * 8]), 4, axis=0))
TRIANGLE = np.float32([(0, 0, 0), (1, 0, 0), (0, 1, 0)])


def box(low=(0, 0, 0), high=(1, 1, 1), material=0):
    """A sound part of 12 triangles and 24 vertices. Each face shows the whole texture."""
    square = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)])
    faces, normals = [], []
    for axis in range(3):
        for side in (0, 1):
            faces.append(np.roll(np.c_[np.full(4, side), square if side else square[::-1]], axis, axis=1))
            normals += [np.roll([2 * side - 1, 0, 0], axis)] * 4
    positions = np.float32(low + np.concatenate(faces) * np.subtract(high, low))
    triangles = np.uint32(4 * np.arange(6)[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    return Part(positions, triangles, material, np.float32(normals), np.tile(square, (6, 1)))


def still_model(*parts, materials=None, images=()):
    """One node that shows all the parts."""
    return Model(parts, materials or (Material(),), (Node("still", parts=tuple(range(len(parts)))),), images)


def glb_of(model):
    file = io.BytesIO()
    write_model(file, model)
    return file.getvalue()


def import_bytes(data, name="model.glb", files=None, **options):
    """The whole pipeline, with `files` as the model's folder."""
    return drain(import_model(data, ReadContext(name, name, (files or {}).get), ImportOptions(**options)))


def import_path(path, **options):
    location = locate(str(path))
    with contextlib.closing(location.mount) as mount:
        context = ReadContext(location.file, path.name, mount.read_optional)
        return drain(import_model(mount.read(location.file), context, ImportOptions(**options)))


def bending_bar_model():
    ring = [(0.2, 0.2), (0.2, -0.2), (-0.2, -0.2), (-0.2, 0.2)]
    corners, normals = [], []
    for (ax, az), (bx, bz) in zip(ring, ring[1:] + ring[:1], strict=True):
        for y in (0, 0.5, 1, 1.5):
            corners += [(ax, y, az), (bx, y, bz), (bx, y + 0.5, bz), (ax, y + 0.5, az)]
            normals += [((ax + bx) / 0.4, 0, (az + bz) / 0.4)] * 4
    corners += [(x, 2, z) for x, z in ring] + [(x, 0, z) for x, z in ring[::-1]]
    normals += [(0, 1, 0)] * 4 + [(0, -1, 0)] * 4
    vertices, index = np.unique(np.float32(np.c_[corners, normals]), axis=0, return_inverse=True)
    y = vertices[:, 1]
    upper = np.clip(y - 0.5, 0, 1)
    part = Part(
        vertices[:, :3].copy(),
        np.uint32(index.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]]).reshape(-1, 3),
        0,
        vertices[:, 3:].copy(),
        np.float32(np.c_[0.5 + vertices[:, 0], 1 - y / 2]),
        joints=np.uint16(np.c_[0 * y, upper > 0, 0 * y, 0 * y]),
        weights=np.float32(np.c_[1 - upper, upper, 0 * y, 0 * y]),
    )
    inverse_bind = np.float32([np.eye(4), np.eye(4)])
    inverse_bind[1, 1, 3] = -1
    half, second = math.sqrt(0.5), np.float32([0, 1])
    motions = {
        "bend": Channel(1, "rotation", second, np.float32([(0, 0, 0, 1), (0, 0, -half, half)])),
        "lean": Channel(1, "rotation", second, np.float32([(0, 0, 0, 1), (0, 0, half, half)])),
        "slide": Channel(0, "translation", second, np.float32([(0, 0, 0), (2, 0, 0)])),
    }
    return Model(
        (part,),
        (Material("paint", image=0, wrap=("clamp", "clamp"), nearest=True),),
        (Node("lower"), Node("upper", 0, (0.0, 1.0, 0.0)), Node("bar", parts=(0,), skin=0)),
        (RED_OVER_BLUE,),
        (Skin((0, 1), inverse_bind),),
        tuple(Animation(name, (channel,)) for name, channel in motions.items()),
    )


def growing_card_model():
    """A 1 m square on the origin. Its morph "tall" raises its top by a metre, and "Grow" does that in a second."""
    positions = np.float32([(-0.5, 0, 0), (0.5, 0, 0), (0.5, 1, 0), (-0.5, 1, 0)])
    deltas = np.zeros((4, 2, 3), np.float32)
    deltas[2:, 0, 1] = deltas[1:3, 1, 0] = 1
    part = Part(positions, np.uint32([(0, 1, 2), (0, 2, 3)]), 0, np.float32([(0, 0, 1)] * 4), morph_positions=deltas)
    node = Node("card", parts=(0,), morph_names=("tall", "wide"), morph_weights=(0.0, 0.0))
    grow = Animation("Grow", (Channel(0, "weights", np.float32([0, 1]), np.float32([(0, 0), (1, 0)])),))
    return Model((part,), (Material(),), (node,), animations=(grow,))


def bending_bar() -> bytes:
    """A skinned bar of 0.4 x 2 x 0.4 m that stands on the origin, red above and blue below, with a joint at y = 1.

    In one second, "bend" turns its upper half toward +X, "lean" toward -X, and "slide" moves it to x = 2.
    """
    return glb_of(bending_bar_model())


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class GltfText:
    """A .gltf file to alter freely, made without our writer. It starts as one node that shows one primitive."""

    def __init__(self, positions=TRIANGLE, **accessor):
        self.node, self.primitive = {"mesh": 0}, {"attributes": {}}
        self.json = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [self.node],
            "meshes": [{"primitives": [self.primitive]}],
            "accessors": [],
            "bufferViews": [],
            "buffers": [],
        }
        self.attribute("POSITION", positions, **accessor)

    def view(self, data, **fields):
        self.json["buffers"].append({"uri": data_uri(data), "byteLength": len(data)})
        self.json["bufferViews"].append({"buffer": len(self.json["buffers"]) - 1, "byteLength": len(data), **fields})
        return len(self.json["bufferViews"]) - 1

    def accessor(self, rows, **fields):
        codes = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
        kind = "SCALAR" if rows.ndim == 1 else {2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[rows.shape[1]]
        entry = {"bufferView": self.view(rows.tobytes()), "componentType": codes[rows.dtype.name], "type": kind}
        self.json["accessors"].append(entry | {"count": len(rows)} | fields)
        return len(self.json["accessors"]) - 1

    def attribute(self, name, rows, **fields):
        self.primitive["attributes"][name] = self.accessor(rows, **fields)

    def encode(self):
        return json.dumps(self.json).encode()
