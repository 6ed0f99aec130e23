"""Keeps the second half of a double tap off whatever the first half brought up in its place."""

import math
from collections.abc import Collection
from typing import NamedTuple

from glowtown.ui.dear_imgui.library import imgui

_SECONDS = 0.35
_REACH = 30
_NOBODY = 1
"""An id that no widget has."""


class _Press(NamedTuple):
    seconds: float
    place: tuple[float, float]
    page: Collection[str]


class DoubleTaps:
    """A page is the ids of a menu's rows. One row may change within a page, as a button that cycles does."""

    def __init__(self) -> None:
        self._page: Collection[str] = ()
        self._last: _Press | None = None
        self._is_second = False

    def begin_frame(self) -> None:
        self._is_second = False
        if not imgui.is_mouse_clicked(0):
            return
        pointer = imgui.get_mouse_pos()
        press = _Press(imgui.get_time(), (pointer.x, pointer.y), self._page)
        last = self._last
        if last and press.seconds - last.seconds < _SECONDS and math.dist(press.place, last.place) < _REACH:
            self._is_second = True
            self._ignore_if_turned()
        else:
            self._last = press

    def end_frame(self, page: Collection[str]) -> None:
        """When frames are slow, the second press comes in the very frame that first shows the new page."""
        self._page = page
        if self._is_second:
            self._ignore_if_turned()

    def _ignore_if_turned(self) -> None:
        before = set(self._last.page if self._last else ())
        now = set(self._page)
        if before and now and (len(before) != len(now) or len(now - before) > 1):
            imgui.internal.clear_active_id()
            imgui.internal.set_key_owner(
                imgui.Key.mouse_left, _NOBODY, imgui.internal.InputFlagsPrivate_.lock_until_release
            )
