"""How an entity takes part in physics, as a level, a prefab or a script describes it."""

from dataclasses import dataclass, field

from glowtown.core.fields import setting
from glowtown.level.settings_file import Values

KINDS = ("dynamic", "static", "kinematic", "character", "trigger")
SHAPES = ("auto", "box", "sphere", "capsule", "cylinder", "convex", "mesh")


@dataclass(frozen=True)
class BodySettings:
    kind: str = setting("dynamic", "What moves it.", choices=KINDS)
    shape: str = setting("auto", "With auto, that of a built-in visual, or else a box round the model.", choices=SHAPES)
    size: tuple[float, ...] = setting((0.0, 0.0, 0.0), "In metres, before scale. Where it is 0, the visual's is used.")
    offset: tuple[float, ...] = setting((0.0, 0.0, 0.0), "Moves the shape from the middle of the visual.")
    mass: float = setting(0.0, "In kilograms. 0 stands for 1, or for 80 in a character.", (0, 1e6))
    friction: float = setting(0.5, "0 is ice, and 1 is rubber.", (0, 10))
    bounce: float = setting(0.0, "The share of its speed that it keeps in a rebound.", (0, 1))
    drag: float = setting(0.0, "How quickly the air slows its flight and its spin.", (0, 100))
    upright: bool = setting(False, "Collisions never turn it.")
    bullet: bool = setting(False, "However fast, it can't pass through moving bodies either.")
    unknown: Values = field(default_factory=dict)

    @property
    def kilograms(self) -> float:
        return max(self.mass, 0.001) if self.mass else 80.0 if self.kind == "character" else 1.0
