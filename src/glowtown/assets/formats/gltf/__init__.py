"""Reads glTF 2.0, as .gltf or .glb. Cameras, lights and morph targets are left out."""

from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.gltf.accessors import Accessors
from glowtown.assets.formats.gltf.animations import read_animations
from glowtown.assets.formats.gltf.container import Container
from glowtown.assets.formats.gltf.materials import Materials
from glowtown.assets.formats.gltf.nodes import Tree
from glowtown.assets.formats.gltf.primitives import read_primitive
from glowtown.core.jobs import Job
from glowtown.mesh.model import Model, Node, Part, Skin


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    container = Container(data, context)
    root, accessors, materials = container.root, Accessors(container), Materials(container)
    tree, meshes, skin_entries = Tree(root), root.children("meshes"), root.children("skins")
    mesh_of = {
        index: entry.index("mesh", meshes)
        for index, entry in enumerate(tree.entries)
        if index in tree.shown and "mesh" in entry
    }
    # A file with no nodes is a library of meshes: show them all.
    wanted = sorted(set(mesh_of.values())) if tree.entries else range(len(meshes))

    parts: list[Part] = []
    parts_of: dict[int, tuple[int, ...]] = {}
    triangles = 0
    for mesh in wanted:
        first = len(parts)
        for primitive in meshes[mesh].children("primitives"):
            if part := read_primitive(primitive, accessors, materials):
                parts.append(part)
                context.check_triangles(triangles := triangles + len(part.triangles))
            yield 0.9 * len(parts_of) / len(wanted)
        parts_of[mesh] = tuple(range(first, len(parts)))

    nodes = [] if tree.entries else [Node(meshes[mesh].name, parts=parts_of[mesh]) for mesh in wanted]
    skins: list[Skin] = []
    skin_of: dict[int, int] = {}
    joints_needed = [0 if part.joints is None else int(part.joints.max(initial=0)) + 1 for part in parts]
    for index in tree.place_of:
        entry, shown, skin = tree.entries[index], parts_of[mesh_of[index]] if index in mesh_of else (), None
        if "skin" in entry and (needed := max((joints_needed[each] for each in shown), default=0)):
            skin = skin_of.setdefault(number := entry.index("skin", skin_entries), len(skins))
            if skin == len(skins):
                skins.append(tree.skin(skin_entries[number], accessors))
            if needed > len(skins[skin].joints):
                raise entry.error(
                    f"uses joint {needed - 1}, which is out of range: its skin has {len(skins[skin].joints)}"
                )
        nodes.append(tree.node(index, shown, skin))
    animations = read_animations(root, tree, accessors)
    return Parsed(
        Model(tuple(parts), tuple(materials.used), tuple(nodes), tuple(context.images), tuple(skins), animations)
    )
