"""Reads the tree of nodes, with parents before their children, and the skins that refer to it."""

from dataclasses import replace

import numpy as np

from glowtown.assets.formats.gltf.accessors import Accessors
from glowtown.assets.formats.gltf.entry import Entry
from glowtown.assets.formats.hierarchy import nearest_poses, posed_node
from glowtown.core.arrays import Floats
from glowtown.mesh.glb import unit_rotations
from glowtown.mesh.model import Node, Skin
from glowtown.mesh.pose import matrices_of


class Tree:
    """Nodes outside the default scene are kept, since they may be joints, but they show nothing."""

    def __init__(self, root: Entry) -> None:
        self.entries = root.children("nodes")
        self._parents = [-1] * len(self.entries)
        for index, entry in enumerate(self.entries):
            for child in entry.indices("children", self.entries):
                if self._parents[child] not in (-1, index):
                    raise self.entries[child].error("has two parents, but nodes must form a tree with no cycle")
                self._parents[child] = index
        self.place_of: dict[int, int] = {}
        """From a node's number in the file to its number in the model, in the model's order."""
        for index in range(len(self.entries)):
            self._place_with_ancestors(index)

        scenes = root.children("scenes")
        self.shown = set(self.place_of)
        if scenes:
            scene = scenes[root.index("scene", scenes) if "scene" in root else 0]
            self.shown = set(scene.indices("nodes", self.entries))
            for index in self.place_of:
                if self._parents[index] in self.shown:
                    self.shown.add(index)

    def node(self, index: int, parts: tuple[int, ...], skin: int | None) -> Node:
        entry = self.entries[index]
        if "matrix" in entry:
            pose = _decomposed(entry)
        else:
            rotation = unit_rotations(np.array([entry.numbers("rotation", (0, 0, 0, 1))]))[0]
            pose = np.array([*entry.numbers("translation", (0, 0, 0)), *rotation, *entry.numbers("scale", (1, 1, 1))])
        parent = self.place_of.get(self._parents[index], -1)
        return replace(posed_node(entry.name, parent, pose), parts=parts, skin=skin)

    def skin(self, entry: Entry, accessors: Accessors) -> Skin:
        joints = tuple(self.place_of[joint] for joint in entry.indices("joints", self.entries))
        if "inverseBindMatrices" not in entry:
            return Skin(joints, np.tile(np.eye(4, dtype=np.float32), (len(joints), 1, 1)))
        matrices = accessors.finite(entry, "inverseBindMatrices", "MAT4")
        if len(matrices) < len(joints):
            raise entry.error(f"has {len(joints)} joints, but only {len(matrices)} inverse bind matrices")
        return Skin(joints, matrices[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1).copy())

    def _place_with_ancestors(self, index: int) -> None:
        line: dict[int, None] = {}
        while index >= 0 and index not in self.place_of:
            if index in line:
                raise self.entries[index].error("is its own ancestor: the nodes form a cycle")
            line[index] = None
            index = self._parents[index]
        for each in reversed(line):
            self.place_of[each] = len(self.place_of)


def _decomposed(entry: Entry) -> Floats:
    matrix = np.array(entry.numbers("matrix", [0] * 16)).reshape(4, 4).T
    pose = nearest_poses(matrix)
    if np.abs(matrices_of(pose) - matrix)[:3].max() > 1e-3 * np.abs(pose[7:]).max():
        entry.context.warn("a node's matrix shears, which glTF forbids, so the shear is ignored. Apply its transform.")
    return pose
