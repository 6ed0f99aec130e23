"""Reads glTF 2.0, as .gltf or .glb. Whatever it leaves out, such as cameras and lights, gets a warning."""

from dataclasses import replace

import numpy as np

from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.gltf.accessors import Accessors
from glowtown.assets.formats.gltf.animations import read_animations
from glowtown.assets.formats.gltf.container import INSTANCING, Container
from glowtown.assets.formats.gltf.entry import Entry
from glowtown.assets.formats.gltf.materials import Materials
from glowtown.assets.formats.gltf.primitives import read_primitive
from glowtown.assets.formats.gltf.tree import Tree
from glowtown.assets.formats.hierarchy import posed_node
from glowtown.core.jobs import Job
from glowtown.core.poses import IDENTITY
from glowtown.mesh.glb import unit_rotations
from glowtown.mesh.model import Model, Node, Part, Skin

_MOST_INSTANCES = 100_000


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    container = Container(data, context)
    root = container.root
    accessors = Accessors(container)
    materials = Materials(container)
    tree = Tree(root)
    meshes = root.children("meshes")
    skin_entries = root.children("skins")
    visible = ((index, tree.entries[index]) for index in sorted(tree.shown))
    mesh_of = {index: entry.index("mesh", meshes) for index, entry in visible if "mesh" in entry}
    # A file with no nodes is a library of meshes: show them all.
    wanted = sorted(set(mesh_of.values())) if tree.entries else range(len(meshes))

    parts: list[Part] = []
    parts_of: dict[int, tuple[int, ...]] = {}
    triangles = 0
    for mesh in wanted:
        first = len(parts)
        morph_count = _morph_count(meshes[mesh])
        for primitive in meshes[mesh].children("primitives"):
            if part := read_primitive(primitive, accessors, materials, morph_count):
                parts.append(part)
                context.check_triangles(triangles := triangles + len(part.triangles))
            yield 0.9 * len(parts_of) / len(wanted)
        parts_of[mesh] = tuple(range(first, len(parts)))

    library = () if tree.entries else wanted
    nodes = [_with_morphs(Node(meshes[mesh].name, parts=parts_of[mesh]), meshes[mesh], root) for mesh in library]
    copies: list[Node] = []
    skins: list[Skin] = []
    skin_of: dict[int, int] = {}
    joints_needed = [0 if part.joints is None else int(part.joints.max(initial=0)) + 1 for part in parts]
    for index in tree.place_of:
        entry = tree.entries[index]
        shown = parts_of[mesh_of[index]] if index in mesh_of else ()
        skin = None
        if "skin" in entry and (needed := max((joints_needed[each] for each in shown), default=0)):
            skin = skin_of.setdefault(number := entry.index("skin", skin_entries), len(skins))
            if skin == len(skins):
                skins.append(tree.skin(skin_entries[number], accessors))
            count = len(skins[skin].joints)
            if needed > count:
                raise entry.error(f"uses joint {needed - 1}, which is out of range: its skin has {count}")
        node = tree.node(index, shown, skin)
        node = _with_morphs(node, meshes[mesh_of[index]], entry) if index in mesh_of else node
        if shown and INSTANCING in entry.child("extensions"):
            copies += _instances(entry, replace(node, name="", parent=len(nodes)), accessors, len(copies))
            node = replace(node, parts=())
        nodes.append(node)
    animations = read_animations(root, tree, nodes, accessors)
    nodes += copies
    used, images = materials.finished()
    return Parsed(Model(tuple(parts), used, tuple(nodes), images, tuple(skins), animations))


def _morph_count(mesh: Entry) -> int:
    return max((len(each.children("targets")) for each in mesh.children("primitives")), default=0)


def _with_morphs(node: Node, mesh: Entry, owner: Entry) -> Node:
    """`owner` may have weights that take the place of the mesh's."""
    if not (count := _morph_count(mesh)):
        return node
    given = mesh.lenient_child("extras").lenient_list("targetNames")
    names = [given[at] if at < len(given) and isinstance(given[at], str) else "" for at in range(count)]
    weights = (owner if "weights" in owner else mesh).numbers("weights", [0] * count)
    named = (name.encode(errors="replace").decode() or f"morph_{at}" for at, name in enumerate(names))
    return replace(node, morph_names=tuple(named), morph_weights=tuple(weights))


def _instances(entry: Entry, node: Node, accessors: Accessors, before: int) -> list[Node]:
    """A child for each copy of its mesh."""
    attributes = entry.extension(INSTANCING).child("attributes")
    kinds = {"TRANSLATION": ("VEC3", np.s_[:3]), "ROTATION": ("VEC4", np.s_[3:7]), "SCALE": ("VEC3", np.s_[7:])}
    given = {key: accessors.finite(attributes, key, kind) for key, (kind, _) in kinds.items() if key in attributes}
    count = min(map(len, given.values()), default=1)
    if before + count > _MOST_INSTANCES:
        raise entry.context.error(f"it has over {_MOST_INSTANCES:,} instances. Spawn the copies as entities instead.")
    poses = np.tile(np.array(IDENTITY), (count, 1))
    for key, values in given.items():
        poses[:, kinds[key][1]] = values[:count]
    poses[:, 3:7] = unit_rotations(poses[:, 3:7])
    placed = (posed_node("", node.parent, pose) for pose in poses)
    return [replace(node, translation=each.translation, rotation=each.rotation, scale=each.scale) for each in placed]
