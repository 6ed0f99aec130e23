"""What a player does with their camera: choosing, turning and zooming it, within what the game allows."""

import math
from dataclasses import replace
from typing import Any

from glowtown.world.camera import (
    USUAL_DISTANCES,
    USUAL_TANGENTS,
    CameraInput,
    CameraRig,
    CameraSettings,
    ChosenMode,
    angles_of,
)

_MODES: tuple[ChosenMode, ...] = "follow", "first_person", "orbit"
_ZOOM_LIMITS = {"follow": (20, 400), "orbit": (3, 5000)}


class CameraControl:
    def __init__(self, fixed: bool = False) -> None:
        """A `fixed` one keeps to the follow camera, since other views would show the faces that were left out."""
        self.rig = CameraRig(CameraSettings(), CameraInput("fixed" if fixed else "follow"))
        self.was_touched = False
        self._distances = dict(USUAL_DISTANCES)

    @property
    def choices(self) -> tuple[ChosenMode, ...]:
        """The modes that the player may switch between."""
        return _MODES if self.rig.settings.mode == "any" and not self.rig.is_fixed else ()

    def obey(self, asked: CameraRig) -> None:
        """Takes in the game's settings and its turning."""
        before = self.rig
        settings = asked.settings
        if settings == before.settings and asked.offset == before.offset:
            return
        self.rig = CameraRig(settings, before.given, asked.offset)
        if settings.distance is not None and settings.distance != before.settings.distance:
            self._distances = dict.fromkeys(self._distances, settings.distance)
        if not before.is_fixed and settings.mode != "any":
            self._change(mode="follow" if settings.mode == "placed" else settings.mode)
        self._apply_zoom()
        if before.mode == "placed" and self.rig.can_turn and asked.offset == before.offset:
            self._face(angles_of(before.direction)[0], self.rig.angles[1])

    def adopt(self, recorded: CameraInput) -> None:
        """So that the viewer of a replay takes over from where its camera is."""
        mode = "fixed" if self.rig.is_fixed else "follow" if recorded.mode == "fixed" else recorded.mode
        self.rig = replace(self.rig, given=replace(recorded, mode=mode))
        if self.rig.distance:
            self._distances[self.rig.mode] = self.rig.distance

    def choose(self, mode: ChosenMode, yaw: float) -> None:
        self.was_touched = True
        self._change(mode=mode)
        self._apply_zoom()
        self._face(yaw, None)

    def turn(self, right: float, up: float) -> None:
        """In degrees. Through a scope it turns less, so that the picture moves as fast as ever."""
        if self.rig.can_turn and (right or up):
            self.was_touched = True
            share = min(math.tan(math.radians(self.rig.degrees) / 2) / USUAL_TANGENTS[self.rig.mode], 1.0)
            yaw, pitch = self.rig.angles
            self._face(yaw - math.radians(right) * share, pitch + math.radians(up) * share)

    def zoom(self, factor: float) -> None:
        if distance := self.rig.distance:
            self.was_touched = True
            least, most = _ZOOM_LIMITS[self.rig.mode]
            self._distances[self.rig.mode] = min(max(distance * factor, min(least, distance)), max(most, distance))
            self._apply_zoom()

    def _apply_zoom(self) -> None:
        if (mode := self.rig.mode) in self._distances:
            self._change(zoom=self._distances[mode] / (self.rig.settings.distance or USUAL_DISTANCES[mode]))

    def _face(self, yaw: float, pitch: float | None) -> None:
        self.rig = replace(self.rig, given=self.rig.input_facing(yaw, pitch))

    def _change(self, **changes: Any) -> None:
        self.rig = replace(self.rig, given=replace(self.rig.given, **changes))
