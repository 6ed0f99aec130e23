"""Picks the built-in back end for this host. Nothing heavy is imported until it is called."""

import sys

from glowtown.physics.interface import Physics


def built_in_physics() -> Physics:
    if sys.platform == "emscripten":
        from glowtown.physics.web_rapier import WebRapier

        return WebRapier()
    from glowtown.physics.desktop_rapier import DesktopRapier

    return DesktopRapier()
