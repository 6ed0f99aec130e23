"""Teaches GLFW the gamepads that it knows only with another firmware, as it does most Xbox pads on macOS."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_MAPPING = re.compile(rb"[0-9a-f]{32},[ -~]+,platform:[ -~]+")


class PadMappings:
    def __init__(self, glfw: Any) -> None:
        self._glfw = glfw
        self._tried: set[str] = set()

    def add_for_unknown_pads(self) -> None:
        glfw = self._glfw
        for pad in filter(glfw.joystick_present, range(glfw.JOYSTICK_LAST + 1)):
            if not glfw.joystick_is_gamepad(pad) and (guid := glfw.get_joystick_guid(pad).decode()) not in self._tried:
                self._tried.add(guid)
                if mapping := mapping_for(guid, built_in_mappings(glfw)):
                    glfw.update_gamepad_mappings(mapping)


def built_in_mappings(glfw: Any) -> list[str]:
    """GLFW has no call that lists its table, but holds it as plain text."""
    return [line.decode() for line in _MAPPING.findall(Path(glfw._glfw._name).read_bytes())]


def mapping_for(guid: str, known: Iterable[str]) -> str | None:
    """That of the same connection, maker and model, with the nearest firmware. They are in SDL's format."""
    has_model = guid[12:16] == guid[20:24] == "0000"  # otherwise it spells a name
    alike = [line for line in known if has_model and (line[:4], line[8:24]) == (guid[:4], guid[8:24])]
    nearest = min(alike, key=lambda line: abs(_firmware(line) - _firmware(guid)), default=None)
    return nearest and guid + nearest[32:]


def _firmware(guid: str) -> int:
    return int.from_bytes(bytes.fromhex(guid[24:28]), "little")
