"""The part of `Ui` that shows the world or acts on it: markers, the minimap and buttons for fingers.

Each call is one widget, whether or not there is anything to show, since a recording finds its answers by counting.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glowtown.api.input import known_action
from glowtown.api.ui_checks import Anchor, length, placing, words
from glowtown.core import checks
from glowtown.core.api import Colour, Point
from glowtown.core.arrays import Vec3
from glowtown.core.colour import parse_colour
from glowtown.core.errors import suggest
from glowtown.runtime.hud_context import HudContext
from glowtown.runtime.ui_frames import Frames
from glowtown.ui.backend import MapMark, MapView
from glowtown.ui.minimap import MapPatch
from glowtown.world.world import player_colour

_MARK_DEFAULTS: dict[str, Any] = {"position": None, "colour": "gold", "size": 10}
_MOST_MARKS, _MOST_PATCHES, _PLAYER_SIZE, _FARTHEST = 500, 4, 15, 1e7
_Mark = tuple[Vec3, tuple[float, ...], float]


class WorldCalls:
    _frames: Frames

    def hud_marker(self, position: Point, *, text: str | float = "", colour: Colour = "gold") -> None:
        """A pointer over a place in the world. While that is out of view, it is an arrow near the screen's edge."""
        place, hud_context = _place(position, "position"), self._frames.hud_context
        at = hud_context.on_screen(place) if hud_context else None
        self._frames.paint("hud_marker", words(text, "text"), at=at, colour=parse_colour(colour))

    def hud_map(
        self,
        anchor: Anchor = "top_right",
        *,
        x: float | None = None,
        y: float | None = None,
        size: float = 180,
        reach: float = 80,
        marks: Sequence[Mapping[str, Point | Colour | float]] = (),
    ) -> None:
        """A round map of the city, its agents and its players, for `reach` metres about the camera's subject.

        Each mark has a `position`, and may have a `colour` and a `size`. Those beyond its reach keep to its rim.
        """
        if isinstance(marks, str | bytes) or not isinstance(marks, Sequence):
            raise TypeError(f"marks must be a list, not {marks!r}.")
        if len(marks) > _MOST_MARKS:
            raise ValueError(f"A map can have at most {_MOST_MARKS} marks, not {len(marks):,}. Give the nearest.")
        reach, checked = checks.number(reach, "reach", 5, 10_000), [*map(_mark, marks)]
        place, size, hud_context = placing(anchor, x, y), length(size, "size"), self._frames.hud_context
        view = self._map_view(hud_context, reach, checked) if hud_context else None
        self._frames.paint("hud_map", **place, size=size, view=view)

    def touch_button(
        self,
        action: str,
        label: str,
        anchor: Anchor = "bottom_right",
        *,
        x: float | None = None,
        y: float | None = None,
        size: float = 72,
    ) -> None:
        """A round button that holds an action while a finger is on it. It shows only while the device is "touch"."""
        action, hud_context, known = checks.text(action, "action"), self._frames.hud_context, self._frames.actions()
        if known is not None:
            known_action(action, known)
        state = {
            "shown": bool(hud_context and hud_context.by_touch),
            "held": bool(hud_context and action in hud_context.touched),
        }
        place = placing(anchor, x, y)
        self._frames.paint("touch_button", words(label), **place, size=length(size, "size"), action=action, **state)

    def _map_view(self, hud_context: HudContext, reach: float, marks: list[_Mark]) -> MapView:
        (x, _, z), axes, patches = hud_context.snapshot.watched, hud_context.map_axes(), self._frames.map_patches
        rounded = 1.25 ** math.ceil(math.log(reach, 1.25))  # so that a map can zoom without a new picture each frame
        patch = patches.pop(rounded, None)
        if not (patch and patch.serves(hud_context.city, x, z, rounded)):
            patch = MapPatch(hud_context.city, x, z, rounded)
        patches[rounded] = patch
        if len(patches) > _MOST_PATCHES:
            del patches[next(iter(patches))]
        right_x, right_z = axes[0].tolist()

        def turned(east: float, south: float) -> tuple[float, float]:
            return east * right_x + south * right_z, south * right_x - east * right_z

        def on_map(position: Sequence[float]) -> tuple[float, float]:
            return turned((position[0] - x) / reach, (position[2] - z) / reach)

        shown, players = [MapMark(on_map(at), colour, size) for at, colour, size in marks], hud_context.snapshot.players
        for row in np.flatnonzero(players.enabled).tolist():
            at, facing = on_map(players.position[row].tolist()), turned(*players.aim[row, ::2].tolist())
            colour = player_colour(row) if any(at) else (1.0, 1.0, 1.0)
            shown.append(MapMark(at, (*colour, 1.0), _PLAYER_SIZE, facing))
        middle = (x - patch.left) / patch.side, (z - patch.top) / patch.side
        agents = (axes / reach).astype(np.float32) @ hud_context.agents_around(reach)
        return MapView(patch.image, np.array([*axes * (reach / patch.side), middle]), agents, shown)


def _mark(mark: Mapping[str, Any]) -> _Mark:
    if not isinstance(mark, Mapping) or "position" not in mark:
        raise TypeError(f"Each mark needs a position, as in {{position = ...}}, not {mark!r}.")
    for key in mark.keys() - _MARK_DEFAULTS.keys():
        raise TypeError(f'A mark has no "{key}". {suggest(str(key), _MARK_DEFAULTS)}')
    position, colour, size = (mark.get(key, default) for key, default in _MARK_DEFAULTS.items())
    return _place(position, "A mark's position"), parse_colour(colour), checks.number(size, "A mark's size", 0, 200)


def _place(position: Point, name: str) -> Vec3:
    x, y, z = (min(max(metres, -_FARTHEST), _FARTHEST) for metres in checks.point(position, name))
    return x, y, z
