"""Text that both the menus and the HUD show."""

from glowtown.script import client, ui


def clock(seconds: float) -> str:
    minutes, tenths = divmod(int(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def controls() -> list[str]:
    """For the device that was used last."""
    if client.input.device == "touch":
        return ["Drag on the left to run", "Hold Jump to go higher", "Tap it in the air to flip"]
    if client.input.device == "gamepad":
        return ["Left stick: run", "A: jump, and again to flip", "Start: pause"]
    keys = "".join(ui.key_label(key) for key in ("KeyW", "KeyA", "KeyS", "KeyD"))
    return [f"{keys} or arrows: run", "Space: jump, and again to flip", "Esc: pause"]
