"""Settles what the game asks of the camera with what the player has done with it."""

from glowtown.render.camera.cameras import Camera, FirstPersonCamera, FollowCamera, OrbitCamera, PlacedCamera
from glowtown.world.camera import CameraSettings

_MODES = ("follow", "first_person", "orbit")


class CameraRig:
    def __init__(self, fixed: bool = False) -> None:
        """A `fixed` rig keeps to the follow camera, since other views would show the faces that were left out."""
        self._all: list[Camera] = [FollowCamera()] if fixed else [FollowCamera(), FirstPersonCamera(), OrbitCamera()]
        self._wish = CameraSettings()
        self.camera = self._all[0]

    @property
    def choices(self) -> list[Camera]:
        """Those that the player may switch between."""
        return self._all if self._wish.mode == "any" else [self.camera]

    def obey(self, wish: CameraSettings) -> "CameraRig":
        before, self._wish = self._wish, wish
        if wish.distance is not None and wish.distance != before.distance:
            for camera in self._all:
                if isinstance(camera, FollowCamera | OrbitCamera):
                    camera.distance = wish.distance
        if len(self._all) == 1:
            return self
        if wish.mode == "placed":
            self.camera = PlacedCamera(wish.eye, wish.target, wish.degrees)
        elif wish.mode != before.mode and (wish.mode != "any" or before.mode == "placed"):
            yaw, self.camera = self.camera.yaw, self._all[0 if wish.mode == "any" else _MODES.index(wish.mode)]
            if before.mode == "placed" and not isinstance(self.camera, FollowCamera):
                self.camera.yaw = yaw
        return self
