"""COLLADA 1.4 and 1.5, whose files end in .dae."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

import numpy as np

from glowtown.assets.formats.collada.document import Document, name_of
from glowtown.assets.formats.collada.geometry import Bones, add_morphs, add_weights, read_points, read_polygons
from glowtown.assets.formats.collada.materials import Materials
from glowtown.assets.formats.collada.motion import Clip, matrices_at, read_clips, sampled, transforms_of
from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.curves import channel_of, named_apart, sample_times
from glowtown.assets.formats.hierarchy import add_node, nearest_poses
from glowtown.assets.formats.polygons import parts_of
from glowtown.core.jobs import Job
from glowtown.mesh.model import Channel, ChannelPath, Model, Node, Part, Skin
from glowtown.mesh.pose import COLUMNS, matrices_of

MAX_NODES = 100_000
_LEFT_OUT = {"instance_camera": "cameras", "instance_light": "lights", "skew": "skew transforms"}
_PATHS: tuple[ChannelPath, ...] = "translation", "rotation", "scale"


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    document = Document(data, context)
    yield 0.3
    model = yield from _SceneBuilder(document).build()
    unit = Element("unit")
    unit.text = next((each.get("meter") for each in document.root.iterfind("asset/unit")), None)
    metres = document.number(unit, 1.0)
    up = {"X_UP": "x", "Z_UP": "z"}.get(document.root.findtext("asset/up_axis", "").strip(), "y")
    return Parsed(model, metres if metres > 0 else 1.0, up)


@dataclass(eq=False)
class _Mesh:
    parts: tuple[int, ...] = ()
    bones: Bones | None = None
    morph_names: list[str] = field(default_factory=list)
    morph_weights: list[float] = field(default_factory=list)
    weight_source: Element | None = None
    """What the animations of its morph weights refer to."""


class _SceneBuilder:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._context = document.context
        self._clips = list(read_clips(document))
        self._materials = Materials(document)
        self._nodes: list[Node] = []
        self._placed: list[tuple[Element, int]] = []
        self._parts: list[Part] = []
        self._skins: list[Skin] = []
        self._meshes: dict[object, _Mesh] = {}
        self._morphed: dict[int, _Mesh] = {}
        # Blender writes a mesh's morph controller, but then places the bare mesh.
        self._morph_of = {document.find(each.get("source"), "geometry"): each for each in document.root.iter("morph")}

    def build(self) -> Job[Model]:
        self._add_nodes()
        triangles = 0
        for done, (source, node) in enumerate(self._placed):
            for instance in source:
                if instance.tag in _LEFT_OUT:
                    self._context.warn(f"its {_LEFT_OUT[instance.tag]} are left out.")
                elif instance.tag in ("instance_geometry", "instance_controller"):
                    triangles += sum(len(self._parts[part].triangles) for part in self._add_mesh(instance, node))
                    self._context.check_triangles(triangles)
                    yield 0.3 + 0.6 * done / len(self._placed)
        animations = named_apart((clip.name, list(self._channels(clip))) for clip in self._clips)
        materials = tuple(self._materials.used)
        images = tuple(self._context.images)
        return Model(tuple(self._parts), materials, tuple(self._nodes), images, tuple(self._skins), animations)

    def _add_nodes(self) -> None:
        root = self._document.root
        chosen = (self._document.find(each.get("url"), "visual_scene") for each in root.iter("instance_visual_scene"))
        scenes = [*(each for each in chosen if each is not None), *root.iter("visual_scene")]
        if len(set(scenes)) > 1:
            self._context.warn("it has several scenes, and only its default one is shown.")
        animated = {transform for clip in self._clips for transform in clip.tracks}
        node_count = sum(1 for _ in root.iter("node"))
        poses: dict[Element, list[Node]] = {}
        pending = [(child, -1, 0) for scene in scenes[:1] for child in self._children(scene)]
        while pending:
            source, parent, depth = pending.pop()
            if depth >= node_count:
                raise self._document.error(source, "is inside a node that contains itself")
            if len(self._nodes) + len(pending) > MAX_NODES:
                raise self._context.error(f"it has over {MAX_NODES:,} nodes. Simplify it.")
            if source not in poses:
                matrix = matrices_at(source, {}, np.zeros(1), self._document)[0]
                poses[source] = []
                add_node(poses[source], name_of(source), -1, matrix, not animated.isdisjoint(source))
            for node in poses[source]:
                self._nodes.append(replace(node, parent=parent))
                parent = len(self._nodes) - 1
            self._placed.append((source, parent))
            pending += [(child, parent, depth + 1) for child in self._children(source)]

    def _children(self, source: Element) -> list[Element]:
        """Last first."""
        found = (self._named(each, "node") if each.tag == "instance_node" else each for each in reversed(source))
        return [each for each in found if each is not None and each.tag == "node"]

    def _named(self, instance: Element, *tags: str) -> Element | None:
        if (found := self._document.find(instance.get("url"), *tags)) is None:
            self._context.warn(f'"{instance.get("url", "")}" is left out, because the file doesn\'t hold it.')
        return found

    def _add_mesh(self, instance: Element, holder: int) -> tuple[int, ...]:
        if (source := self._named(instance, "geometry", "controller")) is None:
            return ()
        bindings = {each.get("symbol", ""): each for each in instance.iter("instance_material")}
        key = source, *(str(each.attrib) for binding in bindings.values() for each in binding.iter())
        if key not in self._meshes:
            self._meshes[key] = self._read_mesh(source, bindings)
        mesh = self._meshes[key]
        if self._nodes[holder].parts:
            self._nodes.append(Node(name_of(source), holder))
            holder = len(self._nodes) - 1
        self._nodes[holder] = replace(
            self._nodes[holder],
            parts=mesh.parts,
            skin=len(self._skins) if mesh.bones else None,
            morph_names=tuple(mesh.morph_names),
            morph_weights=tuple(mesh.morph_weights),
        )
        if mesh.morph_names:
            self._morphed[holder] = mesh
        if mesh.bones:
            self._skins.append(self._skin(mesh.bones, instance, holder))
        return mesh.parts

    def _read_mesh(self, source: Element, bindings: dict[str, Element]) -> _Mesh:
        document = self._document
        if (skin := source.find("skin")) is not None:
            source = document.need(skin, "source", "geometry", "controller")
        if (morph := source.find("morph")) is not None:
            source = document.need(morph, "source", "geometry")
        elif source in self._morph_of:
            morph = self._morph_of[source]
        result = _Mesh()
        if (mesh := source.find("mesh")) is None:
            self._context.warn("its curves, and other shapes that aren't meshes, are left out.")
            return result
        points = read_points(mesh, document)
        if skin is not None and skin.findtext("vertex_weights/v", "").strip():
            result.bones = add_weights(skin, points, document)
        if morph is not None:
            result.morph_names, result.morph_weights = add_morphs(morph, points, document)
            result.weight_source = document.inputs(morph.find("targets")).get("MORPH_WEIGHT")
        first = len(self._parts)
        for symbol, polygons in read_polygons(mesh, document):
            # With one material bound, exporters are careless about its symbol.
            binding = next(iter(bindings.values())) if len(bindings) == 1 and symbol else bindings.get(symbol)
            self._parts += parts_of(points, polygons, [self._materials.surface(symbol, binding)], self._context)
        result.parts = tuple(range(first, len(self._parts)))
        return result

    def _skin(self, bones: Bones, instance: Element, holder: int) -> Skin:
        """A joint is named by its sid below the instance's skeletons. Failing that, anything that fits will do."""
        node_of = dict(reversed(self._placed))
        roots = (self._document.find(each.text, "node") for each in instance.findall("skeleton"))
        skeleton = [node for root in roots if root is not None for node in root.iter("node") if node in node_of]
        named: dict[str | None, int] = {}
        for nodes in (skeleton, [source for source, _ in self._placed]):
            for key in ("sid", "id", "name"):
                for node in nodes:
                    named.setdefault(node.get(key), node_of[node])
        shape = bones.bind_shape
        # Blender gives the bind shape in the space of the mesh's parent, and not in the world's.
        above = self._nodes[holder].parent if self._document.by_blender else -1
        while above >= 0:
            outer = self._nodes[above]
            shape = matrices_of(np.array([*outer.translation, *outer.rotation, *outer.scale])) @ shape
            above = outer.parent
        matrices = np.array([*bones.inverse_bind @ shape, bones.bind_shape], np.float32)
        for number, name in enumerate(bones.names):
            if name not in named:
                self._context.warn(f'the bone "{name}" stays still, because no node has that name.')
                matrices[number] = bones.bind_shape
        return Skin((*(named.get(name, holder) for name in bones.names), holder), matrices)

    def _channels(self, clip: Clip) -> Iterator[Channel]:
        for source, node in self._placed:
            moved = [each for each in transforms_of(source, self._document) if each in clip.tracks]
            if not moved:
                continue
            curves = [curve for each in moved for curve in clip.tracks[each].values()]
            times = sample_times(curves, clip.start, clip.stop)
            if all(each.tag == "matrix" for each in moved):
                # Half way between two matrices is no rotation at all, so only their poses are blended.
                keys = np.unique(np.concatenate([curve.times for curve in curves]))
                jumps = np.concatenate([curve.times[1:][curve.held] for curve in curves])
                near = np.isin(times, keys) | np.isin(np.append(times[1:], np.inf), jumps)
                near[[0, -1]] = True
                times = times[near]
            poses = nearest_poses(matrices_at(source, clip.tracks, times, self._document))
            for path in _PATHS:
                yield channel_of(node, path, times - clip.start, poses[:, COLUMNS[path]], self._context)
        for node, mesh in self._morphed.items():
            if mesh.weight_source is not None and (tracks := clip.tracks.get(mesh.weight_source)):
                times = sample_times(list(tracks.values()), clip.start, clip.stop)
                weights = sampled(np.array(mesh.morph_weights), tracks, times)
                yield channel_of(node, "weights", times - clip.start, weights, self._context)
