"""Which back end each replaceable module has."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

from glowtown.core.errors import GlowtownError
from glowtown.level.project import GAME_FILE, GameSettings
from glowtown.physics.backends import built_in_physics
from glowtown.physics.interface import Physics
from glowtown.sim.horde.hordes import built_in_ai

if TYPE_CHECKING:
    from glowtown.ai.interface import Ai
    from glowtown.net.interface import Transport
    from glowtown.sound.backend import SoundBackend
    from glowtown.ui.backend import UiBackend


@dataclass(frozen=True)
class Backends:
    """True is the built-in one, unless the game leaves it out. False leaves it out."""

    physics: Physics | bool = True
    sound: "SoundBackend | bool" = True
    ui: "UiBackend | bool" = True
    ai: "Ai | bool" = True
    net: "Transport | bool" = True

    def for_game(self, settings: GameSettings) -> "Backends":
        chosen = {field.name: getattr(self, field.name) for field in fields(self)}
        unwanted = [name for name, one in chosen.items() if one is None or (one is True and not settings.wants(name))]
        return replace(self, **dict.fromkeys(unwanted, False))

    def make_physics(self) -> Physics:
        if self.physics is False:
            raise left_out("physics")
        return built_in_physics() if self.physics is True else self.physics

    def make_ai(self) -> "Ai":
        if self.ai is False:
            raise left_out("ai")
        return built_in_ai() if self.ai is True else self.ai

    def make_transport(self) -> "Transport":
        if self.net is False:
            raise left_out("net")
        from glowtown.net.backends import built_in_transport

        return built_in_transport() if self.net is True else self.net


def left_out(module: str) -> GlowtownError:
    return GlowtownError(
        f"This needs the {module} module, which is left out of this game. To keep it in, "
        f"write {module} = true under [modules] in {GAME_FILE}."
    )
