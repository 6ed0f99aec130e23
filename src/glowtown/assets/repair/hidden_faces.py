"""Strips the faces that a camera which never turns cannot see from any place."""

from collections.abc import Callable, Sequence

import numpy as np

from glowtown.assets.repair.parts import Outcome, counted, with_parts, with_triangles
from glowtown.core.arrays import Vec3
from glowtown.mesh.measure import area_vectors, lengths
from glowtown.mesh.model import Model
from glowtown.mesh.pose import posed_parts

# A face that is edge-on to within rounding is kept.
_MARGIN = 1e-4


def strip_hidden_faces(model: Model, view_rays: Sequence[Vec3], warn: Callable[[str], None]) -> Outcome:
    """The rays pass through the corners of the view. A shared part keeps what any of its nodes shows."""
    if not view_rays:
        return model, None
    rays = np.array(view_rays, np.float64)
    rays /= np.maximum(lengths(rays.T), 1e-30)[:, None]
    moves = _moving_nodes(model)
    seen = [np.zeros(len(part.triangles), bool) for part in model.parts]
    uses = ((moving, part) for node, moving in zip(model.nodes, moves, strict=True) for part in node.parts)
    for (moving, index), posed in zip(uses, posed_parts(model), strict=True):
        if moving:
            warn("its animated parts keep all their faces, since they may turn toward the fixed camera.")
        if moving or model.materials[posed.material].double_sided:
            seen[index][:] = True
            continue
        for block, vectors in area_vectors(posed.positions, posed.triangles):
            seen[index][block] |= (rays @ vectors < _MARGIN * lengths(vectors)).any(axis=0)
    stripped = sum(int((~keep).sum()) for keep in seen)
    parts = [with_triangles(part, keep) for part, keep in zip(model.parts, seen, strict=True)]
    sentence = f"Stripped {counted(stripped, 'triangle')} that the fixed camera can never see."
    return with_parts(model, parts), sentence if stripped else None


def _moving_nodes(model: Model) -> list[bool]:
    driven = {channel.node for animation in model.animations for channel in animation.channels}
    moves: list[bool] = []
    for index, node in enumerate(model.nodes):
        moves.append(index in driven or (node.parent >= 0 and moves[node.parent]))
    skin_moves = [any(moves[joint] for joint in skin.joints) for skin in model.skins]
    return [
        moving or (node.skin is not None and skin_moves[node.skin])
        for node, moving in zip(model.nodes, moves, strict=True)
    ]
