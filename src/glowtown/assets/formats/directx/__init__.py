"""DirectX `.x` files, text or binary and perhaps compressed: their frames, meshes, materials and animations."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.directx.syntax import Cursor, DataObject, inflate, parse_binary, parse_text
from glowtown.assets.formats.faces import colour_bytes, split_by_material, triangulate
from glowtown.assets.formats.hierarchy import add_node, nearest_poses
from glowtown.assets.formats.polygons import MAX_BONES, strongest_bones
from glowtown.assets.formats.shading import roughness_of, unit
from glowtown.core.arrays import Bytes, Floats, Ints, split
from glowtown.core.jobs import Job
from glowtown.core.text import decode_text
from glowtown.mesh.model import Animation, Channel, Material, Model, Node, Part, Skin
from glowtown.mesh.pose import COLUMNS, rest_pose, rewound, world_matrices

_HEADER = re.compile(rb"\s*xof \d{4}(txt |bin |tzip|bzip)(\d{4})")
MIRROR = np.array([1.0, 1.0, -1.0, 1.0])
"""From left-handed to right-handed: Z is negated."""

_NORMAL = 3
_UV = 5
_COLOUR = 10  # D3DDECLUSAGE
_PACKED_COLOUR = 4  # D3DDECLTYPE, in which 0 to 3 are one to four floats
_WORDS_OF_TYPE = (1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2, 0)


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    if not data.startswith(b"xof "):
        data = decode_text(data).encode()  # a text editor may have saved it with a byte-order mark, or as UTF-16
    if not (header := _HEADER.match(data)):
        raise context.error('it is not a DirectX model, which begins like "xof 0303txt 0032".')
    encoding = header[1]
    body = data[header.end() :]
    if encoding.endswith(b"zip"):
        body = inflate(body, context)
    if encoding.startswith(b"t"):
        root = yield from parse_text(decode_text(body), context)
    else:
        root = yield from parse_binary(body, 8 if header[2] == b"0064" else 4, context)
    return Parsed((yield from SceneBuilder(root, context).build()))


# Turns one Mesh object into right-handed parts.


@dataclass(frozen=True, eq=False)
class Bone:
    frame: str | None
    """None stands for the mesh's own frame, which holds the vertices that have no weights."""
    inverse_bind: Floats


def _right_handed(numbers: Floats) -> Floats:
    """(..., 4, 4) for column vectors, from (..., 16) as the file has them."""
    return np.asarray(numbers.reshape(*numbers.shape[:-1], 4, 4).swapaxes(-1, -2) * np.outer(MIRROR, MIRROR))


def _read_mesh(
    mesh: DataObject, material_of: Callable[[DataObject | None], int], context: ReadContext
) -> tuple[list[Part], list[Bone]]:
    cursor = Cursor(mesh, context)
    positions = _mirrored(cursor.rows(3, "vertices"))
    corners, sizes = cursor.faces()
    if corners.max(initial=-1) >= len(positions):
        raise cursor.error(f"has a face that uses vertex {corners.max()}, but only {len(positions):,} vertices")
    if (sizes < 3).any():
        context.warn("its points and lines are left out.")
    if mesh.first("FVFData") and not mesh.first("MeshTextureCoords"):
        context.warn("its FVFData, which may hold UVs or colours, is left out.")
    triangles, faces = triangulate(positions, corners, sizes, context)
    if not len(triangles):
        return [Part(positions, np.zeros((0, 3), np.uint32), material_of(None))], []
    # Mirroring turned the clockwise fronts inward.
    order = triangles[:, ::-1].ravel()

    declared = _declared(mesh, len(positions), context)
    normals, normal_of = _normals(mesh, corners, context)
    if normals is None and _NORMAL in declared:
        normals = _mirrored(declared[_NORMAL])
    uvs = _uvs(mesh, len(positions), context)
    uvs = declared.get(_UV) if uvs is None else uvs
    colours = _colours(mesh, len(positions), context)
    if colours is None and _COLOUR in declared:
        colours = colour_bytes(declared[_COLOUR])
    bones, joints, weights = _skin(mesh, len(positions), context)
    materials, material_of_face = _material_list(mesh, len(sizes), context)

    position_of, normal_of = corners[order], normal_of[order]
    parts = []
    for material, examples, indices in split_by_material([position_of, normal_of], material_of_face[faces]):
        vertices = position_of[examples]
        part = Part(
            positions[vertices],
            indices,
            material_of(materials[material] if material < len(materials) else None),
            None if normals is None else normals[normal_of[examples]],
            None if uvs is None else uvs[vertices],
            None if colours is None else colours[vertices],
            joints[vertices] if bones else None,
            weights[vertices] if bones else None,
        )
        parts.append(part)
    return parts, bones


def _mirrored(vectors: Floats) -> Floats:
    return np.asarray(vectors * MIRROR[:3] + 0.0, np.float32)


def _normals(mesh: DataObject, corners: Ints, context: ReadContext) -> tuple[Floats | None, Ints]:
    """The normals, and each corner's index into them."""
    if (source := mesh.first("MeshNormals")) is None:
        return None, corners
    cursor = Cursor(source, context)
    normals = cursor.rows(3, "normals", lenient=True)
    indices = cursor.faces()[0] if len(cursor) > 1 else corners
    if len(indices) != len(corners) or indices.max() >= len(normals):
        context.warn(f"the normals of {mesh} don't match its faces, and are left out.")
        return None, corners
    return _mirrored(normals), indices


def _uvs(mesh: DataObject, vertex_count: int, context: ReadContext) -> Floats | None:
    if (source := mesh.first("MeshTextureCoords")) is None:
        return None
    uvs = Cursor(source, context).rows(2, "texture coordinates", lenient=True)
    if len(uvs) < vertex_count:
        context.warn(f"{mesh} has fewer texture coordinates than vertices, so they are left out.")
        return None
    return uvs.astype(np.float32)


def _colours(mesh: DataObject, vertex_count: int, context: ReadContext) -> Bytes | None:
    if (source := mesh.first("MeshVertexColors")) is None:
        return None
    rows = Cursor(source, context).rows(5, "vertex colours", lenient=True)
    rows = rows[(rows[:, 0] >= 0) & (rows[:, 0] < vertex_count)]
    colours = np.full((vertex_count, 4), 255, np.uint8)
    colours[rows[:, 0].astype(np.intp)] = colour_bytes(rows[:, 1:])
    return colours


def _declared(mesh: DataObject, vertex_count: int, context: ReadContext) -> dict[int, Floats]:
    """The first normals, UVs and colours of a DeclData object, which packs whole vertices into 32-bit words."""
    if (source := mesh.first("DeclData")) is None:
        return {}
    cursor = Cursor(source, context)
    elements = cursor.integers(4 * cursor.count("elements"), "elements").reshape(-1, 4).tolist()
    words = (cursor.rows(1, "data") % 2**32).astype(np.int64).astype(np.uint32)
    widths = [_WORDS_OF_TYPE[min(kind, len(_WORDS_OF_TYPE) - 1)] for kind, *_ in elements]
    if len(words) != sum(widths) * vertex_count:
        context.warn(f"the DeclData of {mesh} doesn't match its vertices, and is left out.")
        return {}
    table = words.reshape(vertex_count, sum(widths))
    found: dict[int, Floats] = {}
    for (kind, _, usage, _), rows in zip(elements, split(table.T, widths), strict=True):
        columns = np.ascontiguousarray(rows.T)
        if (usage, kind) == (_COLOUR, _PACKED_COLOUR):
            found.setdefault(usage, columns.view(np.uint8)[:, [2, 1, 0, 3]] / 255)
        elif (usage, kind) in ((_NORMAL, 2), (_UV, 1), (_COLOUR, 3)):
            found.setdefault(usage, np.nan_to_num(columns.view(np.float32), posinf=0, neginf=0))
    return found


def _material_list(mesh: DataObject, face_count: int, context: ReadContext) -> tuple[list[DataObject], Ints]:
    """The materials or references to them, and each face's index. One past the end means no material."""
    if (source := mesh.first("MeshMaterialList")) is None:
        return [], np.zeros(face_count, np.int32)
    cursor = Cursor(source, context)
    cursor.count("materials")
    listed = cursor.integers(cursor.count("faces"), "faces")
    materials = [child for child in source.children if child.is_a("Material") or not child.kind]
    # A short list means that its last entry holds for the remaining faces.
    indices = listed.take(np.arange(face_count), mode="clip") if len(listed) else np.zeros(face_count, np.int32)
    if materials and indices.max() >= len(materials):
        context.warn(f"some faces of {mesh} are plain, because they use a material that it doesn't list.")
    return materials, np.minimum(indices, len(materials))


def _skin(mesh: DataObject, vertex_count: int, context: ReadContext) -> tuple[list[Bone], NDArray[np.uint16], Floats]:
    """The bones, and each vertex's four strongest with their weights."""
    bones: list[Bone] = []
    influences = []
    for source in mesh.all("SkinWeights"):
        cursor = Cursor(source, context)
        vertices = cursor.integers(cursor.count("weights"), "vertex numbers")
        strengths = cursor.floats(len(vertices), "weights")
        if vertices.max(initial=-1) >= vertex_count:
            raise cursor.error(f"weights vertex {vertices.max()}, but its mesh has only {vertex_count:,} vertices")
        if len(bones) == MAX_BONES:
            raise cursor.error(f"is one too many: a mesh may have {MAX_BONES:,} bones")
        influences.append((vertices, np.full(len(vertices), len(bones)), strengths))
        bones.append(Bone("".join(source.strings[:1]), _right_handed(cursor.floats(16, "matrix"))))
    if not bones:
        return bones, np.zeros((0, 4), np.uint16), np.zeros((0, 4))
    vertices, numbers, strengths = map(np.concatenate, zip(*influences, strict=True))
    joints, weights = strongest_bones(vertices, numbers, strengths, vertex_count, len(bones))
    if (joints == len(bones)).any():
        bones.append(Bone(None, np.eye(4)))
    return bones, joints, weights


# Frames and materials.

MAX_NODES = 50_000


class SceneBuilder:
    def __init__(self, root: DataObject, context: ReadContext) -> None:
        self._root = root
        self._context = context
        # A material may share its name with a mesh or a frame.
        self._named = {(found.kind.lower(), found.name): found for found in root.descendants() if found.name}
        self._nodes: list[Node] = []
        self._node_of: dict[str, int] = {}
        self._materials: list[Material] = []
        self._material_of: dict[DataObject | None, int] = {}

    def build(self) -> Job[Model]:
        placed = self._add_frames()
        parts: list[Part] = []
        skins: list[Skin] = []
        known: dict[DataObject, tuple[tuple[int, ...], list[Bone], int]] = {}
        triangles = 0
        for done, (mesh, node) in enumerate(placed):
            if mesh not in known:
                new, bones = _read_mesh(mesh, self._material, self._context)
                indices = tuple(range(len(parts), len(parts) + len(new)))
                known[mesh] = indices, bones, sum(len(part.triangles) for part in new)
                parts += new
            indices, bones, count = known[mesh]
            self._context.check_triangles(triangles := triangles + count)
            if node < 0 or self._nodes[node].parts:
                self._nodes.append(Node(mesh.name, node))
                node = len(self._nodes) - 1
            self._nodes[node] = replace(self._nodes[node], parts=indices, skin=len(skins) if bones else None)
            if bones:
                skins.append(self._skin(bones, node))
            yield 0.5 + done / len(placed) / 2
        animations = _read_animations(self._root, self._node_of, self._context)
        if not triangles and not animations:
            raise self._context.error("it has no mesh with faces.")
        images = tuple(self._context.images)
        model = Model(tuple(parts), tuple(self._materials), tuple(self._nodes), images, tuple(skins), animations)
        with np.errstate(all="ignore"):
            return _rewound_in_mirrors(model, self._context)

    def _add_frames(self) -> list[tuple[DataObject, int]]:
        """Each mesh with its node, or with -1 outside any frame."""
        everything = list(self._root.descendants())
        animated = {_target_of(found) for found in everything if found.is_a("Animation")}
        referred = {self._resolve(child) for found in everything if found.is_a("Frame") for child in found.all("")}
        frame_count = sum(found.is_a("Frame") for found in everything)
        pending = [(child, -1, 0) for child in self._root.children[::-1] if child.kind and child not in referred]
        placed: list[tuple[DataObject, int]] = []
        visits = 0
        while pending:
            source, parent, depth = pending.pop()
            if source.is_a("Mesh"):
                placed.append((source, parent))
            elif source.is_a("Frame"):
                if depth >= frame_count:
                    raise self._context.error(f"{source} is inside a frame that contains itself.", source.line)
                if (visits := visits + len(source.children) + 1) > 4 * MAX_NODES or len(self._nodes) > MAX_NODES:
                    raise self._context.error(f"it has over {MAX_NODES:,} frames. Simplify it.")
                transform = source.first("FrameTransformMatrix")
                numbers = Cursor(transform, self._context).floats(16, "matrix") if transform else np.eye(4).ravel()
                node = add_node(self._nodes, source.name, parent, _right_handed(numbers), source.name in animated)
                if source.name:
                    self._node_of.setdefault(source.name, node)
                pending += [(self._resolve(child), node, depth + 1) for child in source.children[::-1]]
        return placed

    def _resolve(self, child: DataObject) -> DataObject:
        if child.kind:
            return child
        return self._named.get(("mesh", child.name)) or self._named.get(("frame", child.name), child)

    def _skin(self, bones: list[Bone], node: int) -> Skin:
        joints = []
        inverse_bind = []
        for bone in bones:
            joint = self._node_of.get(bone.frame or "")
            if joint is None and bone.frame is not None:
                self._context.warn(f'the bone "{bone.frame}" stays still, because no frame has that name.')
            joints.append(node if joint is None else joint)
            inverse_bind.append(np.eye(4) if joint is None else bone.inverse_bind)
        return Skin(tuple(joints), np.array(inverse_bind, np.float32))

    def _material(self, source: DataObject | None) -> int:
        if source is not None and not source.kind:
            name = source.name
            source = self._named.get(("material", name))
            if source is None:
                self._context.warn(f'the material "{name}" is plain, because the file does not define it.')
        if source not in self._material_of:
            self._material_of[source] = len(self._materials)
            self._materials.append(_read_material(source, self._context) if source else Material())
        return self._material_of[source]


def _rewound_in_mirrors(model: Model, context: ReadContext) -> Model:
    """Direct3D judges a face's front after it is transformed, while a mirrored node here keeps its parts' fronts.

    Blender's exporter relies on that: it puts everything in a mirrored frame, and winds the faces to suit.
    """
    world = world_matrices(model, rest_pose(model))
    nodes = []
    number_of = dict[tuple[int, bool], int]()
    for node, matrices in zip(model.nodes, world[:, None], strict=True):
        reach = max((float(np.abs(model.parts[part].positions).max(initial=1)) for part in node.parts), default=1)
        if node.skin is not None:
            matrices = world[list(model.skins[node.skin].joints)] @ model.skins[node.skin].inverse_bind
        if not np.abs(matrices).max() * reach < 1e37:
            raise context.error(f'the frame "{node.name}" is scaled or moved beyond what numbers can hold.')
        mirrored = bool(node.parts) and bool(np.sign(np.linalg.det(matrices[:, :3, :3])).sum() < 0)
        numbers = tuple(number_of.setdefault((part, mirrored), len(number_of)) for part in node.parts)
        nodes.append(replace(node, parts=numbers))
    parts = tuple(rewound(model.parts[part]) if mirrored else model.parts[part] for part, mirrored in number_of)
    return replace(model, parts=parts, nodes=tuple(nodes))


def _read_material(source: DataObject, context: ReadContext) -> Material:
    values = Cursor(source, context).floats(11, "colours").tolist()
    red, green, blue, opacity = map(unit, values[:4])
    texture, normal_map = (_file_name(source, kind) for kind in ("TextureFilename", "NormalmapFilename"))
    if texture and not (red or green or blue):
        red = green = blue = 1.0
    if source.first("EffectInstance"):
        context.warn("its shader effects are left out.")
    normals = context.optional_image(normal_map) if normal_map else None
    opacity = opacity or 1.0  # Blender writes 0 where the texture supplies the alpha
    image = context.image_file(texture) if texture else None
    cut_out = image is not None and context.images[image].rgba[..., 3].min() < 128
    return Material(
        source.name,
        (red, green, blue, opacity),
        image,
        alpha="blend" if opacity < 1 else "mask" if cut_out else "opaque",
        roughness=roughness_of(values[4], values[5:8]),
        emissive=(unit(values[8]), unit(values[9]), unit(values[10])),
        normal_image=context.add_image(normals) if normals else None,
    )


def _file_name(material: DataObject, kind: str) -> str:
    source = material.first(kind)
    return source.strings[0].strip() if source and source.strings else ""


# Turns AnimationSet objects into right-handed animations, timed in seconds.

_Path = Literal["translation", "rotation", "scale"]
_ROTATION, _SCALE, _POSITION = range(3)
_WIDTH_OF_KEY_TYPE = {_ROTATION: 4, _SCALE: 3, _POSITION: 3, 3: 16, 4: 16}
_DIRECT3D_TICKS_PER_SECOND = 4800
_FRAMES_PER_SECOND = 30


def _target_of(track: DataObject) -> str:
    """The name of the frame that an Animation object moves."""
    return next((child.name for child in track.children if not child.kind or child.is_a("Frame")), "")


def _read_animations(root: DataObject, node_of: dict[str, int], context: ReadContext) -> tuple[Animation, ...]:
    animations: dict[str, Animation] = {}
    rate = 0.0
    for source in [*root.descendants(), DataObject("AnimationSet", children=root.all("Animation"))]:
        if source.is_a("AnimTicksPerSecond"):
            rate = float(Cursor(source, context).floats(1, "rate")[0])
        elif source.is_a("AnimationSet") and (channels := _channels(source, node_of, context)):
            name = source.name or "animation"
            while name in animations:
                name += f" {len(animations) + 1}"
            animations[name] = Animation(name, _in_seconds(channels, rate))
    return tuple(animations.values())


def _channels(source: DataObject, node_of: dict[str, int], context: ReadContext) -> list[Channel]:
    """Still timed in ticks."""
    channels = {}
    for track in source.all("Animation"):
        if (node := node_of.get(_target_of(track))) is None:
            context.warn(f'an animation of "{_target_of(track)}" is left out, because no frame has that name.')
            continue
        for keys in track.all("AnimationKey"):
            for path, ticks, values in _curves(Cursor(keys, context)):
                channels[node, path] = Channel(node, path, ticks, np.clip(values, -1e38, 1e38).astype(np.float32))
    return list(channels.values())


def _curves(cursor: Cursor) -> Iterator[tuple[_Path, Floats, Floats]]:
    key_type = cursor.count("type")
    if (width := _WIDTH_OF_KEY_TYPE.get(key_type)) is None:
        raise cursor.error(f"is of type {key_type}, and only 0 to 4 exist")
    keys = cursor.rows(2 + width, "keys")
    if (keys[:, 1] != width).any():
        raise cursor.error(f"is of type {key_type}, so each key must have {width} values")
    if not len(keys):
        return
    ticks = keys[:, 0]
    values = keys[:, 2:]
    if key_type == _ROTATION:
        # The file has W first and turns the opposite way. Inverting that and mirroring it negates only Z.
        yield "rotation", ticks, _unit_quaternions(values[:, [1, 2, 3, 0]] * MIRROR)
    elif key_type == _SCALE:
        yield "scale", ticks, values
    elif key_type == _POSITION:
        yield "translation", ticks, values * MIRROR[:3]
    else:
        poses = nearest_poses(_right_handed(values))
        yield "translation", ticks, poses[:, COLUMNS["translation"]]
        yield "rotation", ticks, _unit_quaternions(poses[:, COLUMNS["rotation"]])
        yield "scale", ticks, poses[:, COLUMNS["scale"]]


def _unit_quaternions(values: Floats) -> Floats:
    """Each has the sign that puts it nearest the one before, so that blending goes the short way round."""
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    values = np.where(lengths > 1e-12, values / np.maximum(lengths, 1e-12), (0, 0, 0, 1))
    values[1:] *= np.cumprod(np.where((values[1:] * values[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    return values


def _in_seconds(channels: list[Channel], ticks_per_second: float) -> tuple[Channel, ...]:
    if ticks_per_second < 1:
        # Exporters that declare no rate count either in frames or in Direct3D's ticks, of which a frame has 80 or more.
        steps = np.concatenate([np.diff(channel.times) for channel in channels])
        in_frames = steps[steps > 0].min(initial=np.inf) < 80
        ticks_per_second = _FRAMES_PER_SECOND if in_frames else _DIRECT3D_TICKS_PER_SECOND
    timed = []
    for channel in channels:
        seconds = (np.maximum(channel.times, 0) / ticks_per_second).astype(np.float32)
        times, keys = np.unique(seconds, return_index=True)
        timed.append(replace(channel, times=times, values=channel.values[keys]))
    return tuple(timed)
