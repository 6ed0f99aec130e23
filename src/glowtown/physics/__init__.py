"""Rigid bodies, behind one small interface. The built-in back ends are imported on first use."""

import sys

from glowtown.physics.interface import Physics


def built_in_physics() -> Physics:
    if sys.platform == "emscripten":
        from glowtown.physics.web_rapier import WebRapier

        return WebRapier()
    from glowtown.physics.desktop_rapier import DesktopRapier

    return DesktopRapier()
