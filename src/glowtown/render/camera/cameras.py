"""The views that a player's camera and an overview take."""

import math
from dataclasses import dataclass, replace

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats
from glowtown.render.camera.view import Lens, View
from glowtown.world.camera import FOLLOW_ANGLES, USUAL_DISTANCES, USUAL_TANGENTS, CameraRig, CameraSettings, heading
from glowtown.world.snapshot import Snapshot

_WIDEST_ASPECTS = {"follow": 16 / 9, "first_person": 7 / 3, "orbit": 20 / 9, "placed": 4.0}
# From the south-east, through a lens so narrow that no ray heads south or east: half of all walls never show.
_FIXED_LENS = Lens(USUAL_TANGENTS["follow"] * _WIDEST_ASPECTS["follow"], USUAL_TANGENTS["follow"])
_FIXED_VIEW = View((0, 0, 0), heading(*FOLLOW_ANGLES), _FIXED_LENS)


def view_of(rig: CameraRig, distance: float) -> View:
    """With the eye `distance` metres back, which is less than the rig's own if there is a wall in the way."""
    up = math.tan(math.radians(rig.degrees) / 2)
    lens = Lens(up * _WIDEST_ASPECTS[rig.mode], up)
    if rig.mode == "placed":
        return View(rig.settings.eye, rig.settings.target, lens, is_players=True)
    if not rig.distance:
        return View(rig.pivot, rig.eye(-1), lens, is_players=True)
    cuts_away = rig.mode == "follow" or not rig.is_near
    return View(rig.eye(distance), rig.eye(min(distance - 1, 0)), lens, rig.subject, cuts_away, is_players=True)


def seen_through(snapshot: Snapshot, view: View) -> Snapshot:
    """What the player's camera carries keeps its place in their picture."""
    return snapshot.seen_from(view.eye, view.directions[2]) if view.is_players else snapshot


@dataclass(frozen=True)
class FollowCamera:
    """The follow camera on its own, for a picture with no game."""

    distance: float = USUAL_DISTANCES["follow"]

    def view(self, feet: Float3) -> View:
        rig = CameraRig(CameraSettings("follow"), subject=feet)
        return replace(view_of(rig, self.distance), is_players=False)


def fixed_view_rays() -> Floats:
    """The corner rays of the widest picture that the follow camera or the overview can take."""
    return _FIXED_VIEW.corner_rays()


def overview(city: CityModel, size: tuple[int, int]) -> View:
    """The whole map, from the follow camera's direction."""
    width, depth = city.map_metres
    view = _FIXED_VIEW.fitted(size)
    corners = np.array([(x, y, z) for x in (0, width) for y in (0, roofline(city) / 2) for z in (0, depth)])
    right, up, ahead = view.axes @ corners.T
    # For each picture axis: the middle, and the depth, at which the frustum's two sides just touch the map.
    fits = []
    for offset, tangent in ((right, view.lens.across), (up, view.lens.up)):
        high, low = (offset - ahead * tangent).max(), (offset + ahead * tangent).min()
        fits.append(((high + low) / 2, (low - high) / (2 * tangent)))
    x, y, z = (np.array([fits[0][0], fits[1][0], min(fits[0][1], fits[1][1])]) @ view.axes).tolist()
    dx, dy, dz = view.axes[2].tolist()
    return View((x, y, z), (x + dx, y + dy, z + dz), _FIXED_LENS)


def roofline(city: CityModel) -> float:
    """A height above every roof."""
    return float(city.level.base_of(int(city.buildings.floor_count.max(initial=0)) + 2))
