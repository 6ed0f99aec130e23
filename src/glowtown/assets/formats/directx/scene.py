"""Builds a model from the frames, meshes and materials of a `.x` file."""

from dataclasses import replace

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.directx.animation import read_animations, target_of
from glowtown.assets.formats.directx.mesh import Bone, read_mesh, right_handed
from glowtown.assets.formats.directx.objects import Cursor, DataObject
from glowtown.assets.formats.hierarchy import add_node
from glowtown.assets.formats.shading import roughness_of, unit
from glowtown.core.jobs import Job
from glowtown.mesh.model import Material, Model, Node, Part, Skin
from glowtown.mesh.pose import rest_pose, world_matrices

MAX_NODES = 50_000


class SceneBuilder:
    def __init__(self, root: DataObject, context: ReadContext) -> None:
        self._root, self._context = root, context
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
                new, bones = read_mesh(mesh, self._material, self._context)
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
        if not triangles:
            raise self._context.error("it has no mesh with faces.")
        animations = read_animations(self._root, self._node_of, self._context)
        images = tuple(self._context.images)
        model = Model(tuple(parts), tuple(self._materials), tuple(self._nodes), images, tuple(skins), animations)
        return _rewound_in_mirrors(model, self._context)

    def _add_frames(self) -> list[tuple[DataObject, int]]:
        """Each mesh with its node, or with -1 outside any frame."""
        everything = list(self._root.descendants())
        animated = {target_of(found) for found in everything if found.is_a("Animation")}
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
                node = add_node(self._nodes, source.name, parent, right_handed(numbers), source.name in animated)
                if source.name:
                    self._node_of.setdefault(source.name, node)
                pending += [(self._resolve(child), node, depth + 1) for child in source.children[::-1]]
        return placed

    def _resolve(self, child: DataObject) -> DataObject:
        if child.kind:
            return child
        return self._named.get(("mesh", child.name)) or self._named.get(("frame", child.name), child)

    def _skin(self, bones: list[Bone], node: int) -> Skin:
        joints, inverse_bind = [], []
        for bone in bones:
            joint = self._node_of.get(bone.frame or "")
            if joint is None and bone.frame is not None:
                self._context.warn(f'the bone "{bone.frame}" stays still, because no frame has that name.')
            joints.append(node if joint is None else joint)
            inverse_bind.append(np.eye(4) if joint is None else bone.inverse_bind)
        return Skin(tuple(joints), np.array(inverse_bind, np.float32))

    def _material(self, source: DataObject | None) -> int:
        if source is not None and not source.kind:
            name, source = source.name, self._named.get(("material", source.name))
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
    with np.errstate(all="ignore"):
        world = world_matrices(model, rest_pose(model))
    nodes, number_of = [], dict[tuple[int, bool], int]()
    for node, matrices in zip(model.nodes, world[:, None], strict=True):
        reach = max((float(np.abs(model.parts[part].positions).max(initial=1)) for part in node.parts), default=1)
        with np.errstate(all="ignore"):
            if node.skin is not None:
                matrices = world[list(model.skins[node.skin].joints)] @ model.skins[node.skin].inverse_bind
            if not np.abs(matrices).max() * reach < 1e37:
                raise context.error(f'the frame "{node.name}" is scaled or moved beyond what numbers can hold.')
            mirrored = bool(node.parts) and bool(np.sign(np.linalg.det(matrices[:, :3, :3])).sum() < 0)
        numbers = tuple(number_of.setdefault((part, mirrored), len(number_of)) for part in node.parts)
        nodes.append(replace(node, parts=numbers))
    parts = tuple(_rewound(model.parts[part]) if mirrored else model.parts[part] for part, mirrored in number_of)
    return replace(model, parts=parts, nodes=tuple(nodes))


def _rewound(part: Part) -> Part:
    return replace(part, triangles=np.ascontiguousarray(part.triangles[:, ::-1]))


def _read_material(source: DataObject, context: ReadContext) -> Material:
    values = Cursor(source, context).floats(11, "colours").tolist()
    red, green, blue, opacity = map(unit, values[:4])
    texture, normal_map = (_file_name(source, kind) for kind in ("TextureFilename", "NormalmapFilename"))
    if texture and not (red or green or blue):
        red = green = blue = 1.0
    normals = context.optional_image(normal_map) if normal_map else None
    opacity = opacity or 1.0  # Blender writes 0 where the texture supplies the alpha
    image = context.image_file(texture) if texture else None
    cut_out = image is not None and context.images[image].rgba[..., 3].min() < 128
    return Material(
        source.name,
        (red, green, blue, opacity),
        image,
        alpha="blend" if opacity < 1 else "mask" if cut_out else "opaque",
        roughness=roughness_of(values[4]),
        emissive=(unit(values[8]), unit(values[9]), unit(values[10])),
        normal_image=context.add_image(normals) if normals else None,
    )


def _file_name(material: DataObject, kind: str) -> str:
    source = material.first(kind)
    return source.strings[0].strip() if source and source.strings else ""
