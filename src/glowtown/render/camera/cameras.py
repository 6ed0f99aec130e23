"""The ways to watch a player or a whole map, and the rig that chooses among them. Angles are in radians."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats
from glowtown.render.camera.view import Lens, View
from glowtown.world.camera import CameraSettings
from glowtown.world.world import EYE_METRES

# From the south-east, through a lens so narrow that no ray heads south or east: half of all walls never show.
_FIXED_YAW, _FIXED_PITCH = math.radians(-135), math.radians(-44)
_FIXED_LENS = Lens(0.48, 0.27)

_MODES = ("follow", "first_person", "orbit")


def heading(yaw: float, pitch: float) -> Float3:
    """Yaw 0 looks along +Z, and turns toward +X."""
    return math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)


def fixed_view_rays() -> Floats:
    """The corner rays of the widest picture that the follow camera or the overview can take."""
    return _looking_at((0, 0, 0), _FIXED_YAW, _FIXED_PITCH, 1, _FIXED_LENS).corner_rays()


def overview(city: CityModel, size: tuple[int, int]) -> View:
    """The whole map, from the follow camera's direction."""
    width, depth = city.map_metres
    view = _looking_at((0, 0, 0), _FIXED_YAW, _FIXED_PITCH, 1, _FIXED_LENS).fitted(size)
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
    return (int(city.buildings.floor_count.max(initial=0)) + 2) * city.level.floor_metres


def _looking_at(target: Float3, yaw: float, pitch: float, distance: float, lens: Lens) -> View:
    x, y, z = (at - step * distance for at, step in zip(target, heading(yaw, pitch), strict=True))
    return View((x, y, z), target, lens)


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@dataclass
class FollowCamera:
    """Above the player, always from the same direction."""

    distance: float = 62.0
    yaw: float = _FIXED_YAW

    def turn(self, yaw: float, pitch: float) -> None:
        """It doesn't."""

    def zoom(self, factor: float) -> None:
        self.distance = _clamp(self.distance * factor, 20, 400)

    def view(self, feet: Float3) -> View:
        waist = feet[0], feet[1] + 1, feet[2]
        return replace(_looking_at(waist, self.yaw, _FIXED_PITCH, self.distance, _FIXED_LENS), subject=feet)


@dataclass
class FirstPersonCamera:
    yaw: float = 0.0
    pitch: float = 0.0

    def turn(self, yaw: float, pitch: float) -> None:
        self.yaw += yaw
        self.pitch = _clamp(self.pitch + pitch, -1.5, 1.5)

    def zoom(self, factor: float) -> None:
        """It doesn't."""

    def view(self, feet: Float3) -> View:
        eye = feet[0], feet[1] + EYE_METRES, feet[2]
        x, y, z = (at + step for at, step in zip(eye, heading(self.yaw, self.pitch), strict=True))
        return View(eye, (x, y, z))


@dataclass
class OrbitCamera:
    """Round the player, from over their shoulder out to the whole city."""

    yaw: float = 0.0
    pitch: float = -0.5
    distance: float = 30.0

    def turn(self, yaw: float, pitch: float) -> None:
        self.yaw += yaw
        self.pitch = _clamp(self.pitch + pitch, -1.5, 0)

    def zoom(self, factor: float) -> None:
        self.distance = _clamp(self.distance * factor, 3, 5000)

    def view(self, feet: Float3) -> View:
        head = feet[0], feet[1] + EYE_METRES, feet[2]
        return replace(_looking_at(head, self.yaw, self.pitch, self.distance, Lens(1.0, 0.45)), subject=feet)


@dataclass
class PlacedCamera:
    """Wherever the game has put it."""

    eye: Float3
    target: Float3
    degrees: float
    yaw: float = field(init=False)

    def __post_init__(self) -> None:
        right_x, _, right_z = View(self.eye, self.target).axes[0].tolist()
        self.yaw = math.atan2(right_z, -right_x)

    def turn(self, yaw: float, pitch: float) -> None:
        """It doesn't."""

    def zoom(self, factor: float) -> None:
        """It doesn't."""

    def view(self, feet: Float3) -> View:
        up = math.tan(math.radians(self.degrees) / 2)
        return View(self.eye, self.target, Lens(up * 4, up))


Camera = FollowCamera | FirstPersonCamera | OrbitCamera | PlacedCamera


class CameraRig:
    """Settles what the game asks of the camera with what the player has done with it."""

    def __init__(self, fixed: bool = False) -> None:
        """A `fixed` rig keeps to the follow camera, since other views would show the faces that were left out."""
        self._all: list[Camera] = [FollowCamera()] if fixed else [FollowCamera(), FirstPersonCamera(), OrbitCamera()]
        self._settings = CameraSettings()
        self.camera = self._all[0]

    @property
    def choices(self) -> list[Camera]:
        """Those that the player may switch between."""
        return self._all if self._settings.mode == "any" else [self.camera]

    def obey(self, settings: CameraSettings) -> "CameraRig":
        before = self._settings
        self._settings = settings
        if settings.distance is not None and settings.distance != before.distance:
            for camera in self._all:
                if isinstance(camera, FollowCamera | OrbitCamera):
                    camera.distance = settings.distance
        if len(self._all) == 1:
            return self
        if settings.mode == "placed":
            self.camera = PlacedCamera(settings.eye, settings.target, settings.degrees)
        elif settings.mode != before.mode and (settings.mode != "any" or before.mode == "placed"):
            yaw = self.camera.yaw
            self.camera = self._all[0 if settings.mode == "any" else _MODES.index(settings.mode)]
            if before.mode == "placed" and not isinstance(self.camera, FollowCamera):
                self.camera.yaw = yaw
        return self
