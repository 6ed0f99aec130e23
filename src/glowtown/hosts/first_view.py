"""Which models and textures a game should have before it is first shown, so that it doesn't open on placeholders."""

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Floats
from glowtown.render.camera.view import View, visible_spheres
from glowtown.render.renderer import Renderer
from glowtown.world.snapshot import Snapshot
from glowtown.world.visuals import Group

_PLANES = 0.1, 10_000.0
_USUAL_RADIUS = 4.0
"""Of a model whose size isn't known yet."""


def lacks_art(renderer: Renderer, snapshot: Snapshot, kits: list[Asset], view: View | None) -> bool:
    """Whether any that the view shows, or with no view any at all, is on its way. One that has failed isn't."""
    hordes = [crowd.model for crowd in snapshot.crowds if isinstance(crowd.model, Asset)]
    if any(asset.state == "pending" for asset in (*kits, *hordes)):
        return True
    late = [group for group in snapshot.entities if _is_late(renderer, group)]
    if view is None:
        return bool(late)
    matrix = view.matrix(*_PLANES)
    return any(visible_spheres(matrix, _spheres(group)).any() for group in late)


def _is_late(renderer: Renderer, group: Group) -> bool:
    if not isinstance(asset := group.model, Asset):
        return False
    if not asset.imported:
        return asset.state == "pending"
    if renderer.models.get(asset.drawn(asset.imported.model)) is None:
        return True
    texture = group.material.texture or asset.texture
    return bool(texture) and renderer.materials.texture(texture, group.material.crisp).is_loading


def _spheres(group: Group) -> Floats:
    """(5, n), as `visible_spheres` takes them."""
    bounds = group.model.early_bounds if isinstance(group.model, Asset) else None
    radius = _USUAL_RADIUS if bounds is None else np.linalg.norm(np.abs(bounds).max(axis=0))
    reach = np.abs(group.poses[:, 7:]).max(axis=1) * radius
    return np.stack([*group.poses[:, :3].T, np.ones(len(reach)), reach])
