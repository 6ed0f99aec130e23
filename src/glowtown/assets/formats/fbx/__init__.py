"""FBX 7, binary or text. Each of its nodes becomes one node with the same name, so that files can share clips."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.curves import channel_of, named_apart, sample_times
from glowtown.assets.formats.fbx import transforms
from glowtown.assets.formats.fbx.document import Document, Object
from glowtown.assets.formats.fbx.geometry import Mesh, read_mesh
from glowtown.assets.formats.fbx.materials import Materials
from glowtown.assets.formats.fbx.takes import MORPH_WEIGHT, Take, read_takes
from glowtown.assets.formats.fbx.transforms import ROTATION, SCALING, TRANSLATION, Values
from glowtown.assets.formats.hierarchy import posed_node
from glowtown.assets.formats.polygons import parts_of
from glowtown.core.arrays import Floats
from glowtown.core.jobs import Job
from glowtown.core.poses import IDENTITY
from glowtown.mesh.model import Channel, ChannelPath, Model, Node, Part, Skin
from glowtown.mesh.pose import COLUMNS, matrices_of

_PROPERTIES: dict[ChannelPath, str] = {"translation": TRANSLATION, "rotation": ROTATION, "scale": SCALING}
_LEFT_OUT = {"Camera": "cameras", "Light": "lights", "Line": "points and lines"}
_LEFT_OUT |= dict.fromkeys(("Nurb", "NurbsCurve", "NurbsSurface", "TrimNurbsSurface", "Patch"), "NURBS and patches")


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    document = Document(data, context)
    yield 0.3
    model = yield from _SceneBuilder(document).build()
    settings = document.settings
    centimetres = settings.number("UnitScaleFactor", 1)
    up = "-" * (settings.number("UpAxisSign", 1) < 0) + {0.0: "x", 2.0: "z"}.get(settings.number("UpAxis", 1), "y")
    return Parsed(model, (centimetres if 0 < centimetres < np.inf else 1) / 100, up)


class _SceneBuilder:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._context = document.context
        self._takes = read_takes(document)
        self._materials = Materials(document)
        self._nodes: list[Node] = []
        self._node_of: dict[Object, int] = {}
        self._parent_of: dict[Object, Object] = {}
        self._unscaled: set[Object] = set()
        """Those with an extra node above them, which undoes their parent's uneven scale."""
        self._parts: list[Part] = []
        self._skins: list[Skin] = []
        self._made: dict[tuple[Object, ...], tuple[tuple[int, ...], list[tuple[Object, Floats]], list[Object]]] = {}
        self._morphs: dict[int, list[Object]] = {}

    def build(self) -> Job[Model]:
        shown = self._add_nodes()
        triangles = 0
        for done, source in enumerate(shown):
            for geometry in source.inputs("Geometry", "Mesh"):
                triangles += sum(len(self._parts[part].triangles) for part in self._add_mesh(source, geometry))
                self._context.check_triangles(triangles)
                yield 0.3 + 0.6 * done / len(shown)
        animations = named_apart((take.name, list(self._channels(take))) for take in self._takes)
        materials = tuple(self._materials.used)
        images = tuple(self._context.images)
        return Model(tuple(self._parts), materials, tuple(self._nodes), images, tuple(self._skins), animations)

    def _add_nodes(self) -> list[Object]:
        """Those whose meshes are shown."""
        shown = []
        pending = [(self._document.scene, child, True) for child in self._document.scene.inputs("Model")[::-1]]
        while pending:
            parent, source, visible = pending.pop()
            if source in self._node_of:
                continue
            self._parent_of[source] = parent
            if source.kind in _LEFT_OUT and not source.name.startswith("Producer "):  # MotionBuilder's own views
                self._context.warn(f"its {_LEFT_OUT[source.kind]} are left out.")
            if transforms.inheritance_of(source) != transforms.ORDINARY and self._scales_unevenly(parent):
                self._unscaled.add(source)
            above = self._node_of.get(parent, -1)
            poses = self._poses(source, transforms.at_rest)
            for name, pose in zip([f"{source.name} unscaled", source.name][-len(poses) :], poses, strict=True):
                above = self._add_node(name, above, pose[0])
            self._node_of[source] = above
            shown += [source] * visible
            children = source.inputs("Model")
            levels = source.kind == "LodGroup" and len(children) > 1
            if levels:
                self._context.warn("only the finest of its levels of detail is shown.")
            pending += [(source, child, visible and (not levels or child is children[0])) for child in children[::-1]]
        return shown

    def _add_node(self, name: str, parent: int, pose: Floats) -> int:
        if not np.abs(pose).max() < 1e38:
            raise self._context.error(f'the transform of "{name}" has a value that is not a finite number.')
        self._nodes.append(posed_node(name, parent, pose))
        return len(self._nodes) - 1

    def _scales_unevenly(self, source: Object) -> bool:
        scales = [self._own_scale(source, transforms.at_rest)]
        for take in self._takes:
            if curves := take.curves(source, SCALING):
                times = np.concatenate([curve.times for curve in curves])
                scales.append(self._own_scale(source, partial(take.values, times=times)))
        return any((np.ptp(each, axis=1) > 1e-3 * np.abs(each).max(axis=1)).any() for each in scales)

    def _own_scale(self, source: Object, values: Values) -> Floats:
        """With the uneven scales of those ancestors that it applies along its own axes."""
        scale = values(source, SCALING)
        while source in self._unscaled and transforms.inheritance_of(source) == transforms.SCALE_AFTER_ROTATION:
            source = self._parent_of[source]
            scale = scale * values(source, SCALING)
        return scale

    def _poses(self, source: Object, values: Values) -> list[Floats]:
        """(samples, 10) for its extra node if it has one, and then for its own."""
        pose = transforms.pose_of(source, values)
        if source not in self._unscaled and transforms.inheritance_of(source) != transforms.NO_PARENT_SCALE:
            return [pose]
        parent_scale = self._own_scale(self._parent_of[source], values)
        undone = 1 / np.where(np.abs(parent_scale) < 1e-12, 1, parent_scale)
        if source not in self._unscaled:
            pose[:, 7:] *= undone
            return [pose]
        extra = np.tile(np.array(IDENTITY), (len(pose), 1))
        extra[:, 7:] = undone
        pose[:, :3] /= undone
        pose[:, 7:] = self._own_scale(source, values)
        return [extra, pose]

    def _add_mesh(self, source: Object, geometry: Object) -> tuple[int, ...]:
        materials = source.inputs("Material")
        if (key := (geometry, *materials)) not in self._made:
            mesh = read_mesh(geometry, self._context)
            self._made[key] = self._add_parts(mesh, materials), mesh.bones, mesh.morphs
        parts, bones, morphs = self._made[key]
        holder = self._node_of[source]
        pose = transforms.geometry_pose(source)
        if self._nodes[holder].parts or not np.array_equal(pose, IDENTITY):
            holder = self._add_node(f"{source.name} geometry", holder, pose)
        self._nodes[holder] = replace(
            self._nodes[holder],
            parts=parts,
            skin=len(self._skins) if bones else None,
            morph_names=tuple(_morph_name(each) or f"morph_{number}" for number, each in enumerate(morphs)),
            morph_weights=tuple(float(np.nan_to_num(each.number(MORPH_WEIGHT, 0))) / 100 for each in morphs),
        )
        if morphs:
            self._morphs[holder] = morphs
        if bones:
            joints = [self._node_of.get(bone, holder) for bone, _ in bones]
            matrices = [matrix @ matrices_of(pose) if bone in self._node_of else np.eye(4) for bone, matrix in bones]
            self._skins.append(Skin((*joints, holder), np.array([*matrices, np.eye(4)], np.float32)))
        return parts

    def _add_parts(self, mesh: Mesh, materials: list[Object]) -> tuple[int, ...]:
        polygons = mesh.polygons
        used, polygons.slots = np.unique(polygons.slots.clip(0, len(materials)), return_inverse=True)
        surfaces = [self._materials.surface(materials[slot] if slot < len(materials) else None) for slot in used]
        first = len(self._parts)
        self._parts += parts_of(mesh.points, polygons, surfaces, self._context)
        return tuple(range(first, len(self._parts)))

    def _channels(self, take: Take) -> Iterator[Channel]:
        for source, own in self._node_of.items():
            curves = take.curves(source, *_PROPERTIES.values())
            if transforms.inheritance_of(source) != transforms.ORDINARY:
                curves += take.curves(self._parent_of[source], SCALING)
            if not curves and not any((source, name) in take.tracks for name in _PROPERTIES.values()):
                continue
            times = sample_times(curves, take.start, take.stop)
            poses = self._poses(source, partial(take.values, times=times))
            rests = self._poses(source, transforms.at_rest)
            for node, pose, rest in zip([own - 1, own][-len(poses) :], poses, rests, strict=True):
                for path, name in _PROPERTIES.items():
                    values = pose[:, COLUMNS[path]]
                    keyed = node == own and take.curves(source, name)
                    if keyed or not np.allclose(values, rest[:, COLUMNS[path]], 1e-6, 1e-9):
                        yield channel_of(node, path, times - take.start, values, self._context)
        for node, morphs in self._morphs.items():
            if curves := [curve for morph in morphs for curve in take.curves(morph, MORPH_WEIGHT)]:
                times = sample_times(curves, take.start, take.stop)
                weights = np.hstack([take.values(morph, MORPH_WEIGHT, times) for morph in morphs]) / 100
                yield channel_of(node, "weights", times - take.start, weights, self._context)


def _morph_name(channel: Object) -> str:
    """Maya puts the name of the deformer first, as in "blendShape1.smile"."""
    deformers = [each.name for each, _ in channel.targets if each.kind == "BlendShape"]
    return channel.name.removeprefix(f"{deformers[0]}.")
