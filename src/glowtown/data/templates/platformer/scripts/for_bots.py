"""A bot sees only where things are, so this tells it their shapes and what they do. bots/course.lua reads it."""

from glowtown import Vec3
from glowtown.script import game


def describe_platforms() -> None:
    for number, platform in enumerate(game.tagged("platform"), 1):
        width, _, length = platform.scale * (platform.model.size if platform.model else 1)
        travel = platform.get("travel", Vec3())
        if platform.parent:  # it goes round its parent, and so gets as far as the other side
            travel = (platform.parent.position - platform.position) * 2
        description = {
            "home": platform.position,
            "radius": min(width, length) / 2,
            "stretch": platform.rotation * Vec3(max(width - length, 0), 0, max(length - width, 0)) / 2,
            "travel": travel,
            "bounce": platform.get("height", 0),
        }
        game.share(f"platform {number}", description)
