"""What a path would add to the level, before it is placed or its thumbnail is drawn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Floats
from glowtown.core.poses import IDENTITY, Pose
from glowtown.editor.document.fields import pose_of, posed_family
from glowtown.editor.viewport.poses import world_corners
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.level.objects import PlacedObject, prefab_name


@dataclass(frozen=True, eq=False)
class Placeable:
    """Its parts lie about its own origin. It keeps their models loaded."""

    values: dict[str, Any]
    parts: list[tuple[PlacedObject, Pose, Asset]]
    pose: Pose = IDENTITY

    @staticmethod
    def named(context: ToolContext, path: str) -> "Placeable":
        values, placed = {"model": path} if path else {}, PlacedObject(model=path)
        if path.lower().startswith("prefabs/") and path.lower().endswith(".json"):
            values = {"prefab": prefab_name(path)}
            placed = context.document.prefab(values["prefab"])
        pose = 0.0, 0.0, 0.0, *pose_of(placed)[3:]
        shown = [(part, at) for part, at in posed_family(placed, pose) if part.model and part.visible]
        return Placeable(values, [(part, at, context.library.named(part.model)) for part, at in shown], pose)

    @property
    def assets(self) -> list[Asset]:
        return [asset for _, _, asset in self.parts]

    def corners(self, context: ToolContext) -> Floats:
        if not self.parts:
            return np.zeros((1, 3))
        poses = np.array([pose for _, pose, _ in self.parts])
        return world_corners(poses, np.array([*map(context.library.bounds, self.assets)])).reshape(-1, 3)
