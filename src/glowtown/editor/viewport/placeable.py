"""What a path would add to the level, before it is placed or its thumbnail is drawn."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Floats
from glowtown.core.poses import IDENTITY, Pose
from glowtown.editor.viewport.poses import world_corners
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.level.objects import PlacedObject, prefab_name
from glowtown.project.spawning import spawn
from glowtown.world.entities import Entities
from glowtown.world.visuals import Group


@dataclass(frozen=True, eq=False)
class Placeable:
    """Its parts lie about its own origin. It keeps their models loaded."""

    values: dict[str, Any]
    parts: list[Group]
    pose: Pose = IDENTITY

    @staticmethod
    def named(context: ToolContext, path: str) -> "Placeable":
        values = {"model": path} if path else {}
        placed = PlacedObject(model=path)
        if path.lower().startswith("prefabs/") and path.lower().endswith(".json"):
            values = {"prefab": prefab_name(path)}
            placed = context.document.prefab(values["prefab"])
        pose = 0.0, 0.0, 0.0, *placed.pose[3:]
        spawn(entities := Entities(), placed, context.library.named, pose=pose)
        return Placeable(values, entities.groups(), pose)

    @property
    def assets(self) -> list[Asset]:
        return [cast(Asset, group.model) for group in self.parts]

    def corners(self, context: ToolContext) -> Floats:
        if not self.parts:
            return np.zeros((1, 3))
        poses = np.concatenate([group.poses for group in self.parts])
        boxes = np.repeat([*map(context.library.bounds, self.assets)], [len(group.poses) for group in self.parts], 0)
        return world_corners(poses, boxes).reshape(-1, 3)
