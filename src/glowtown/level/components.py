"""What an entity is made of, besides its pose. Each component is one dataclass of settings, in one table.

Level files, `spawn`, saves, hashes, co-op, the editor and the export all loop over `COMPONENTS`, so a new field is
carried by each of them. What a component does in play, such as a body's motion, belongs to the system that runs it.
"""

import functools
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from glowtown.core.fields import (
    NamedNumbers,
    colour_setting,
    from_table,
    named_numbers_setting,
    setting,
    to_table,
    with_fields,
    words_setting,
)
from glowtown.core.plain_data import plain_copy
from glowtown.level.settings_file import Values

SHAPES = ("box", "sphere", "cylinder", "capsule", "quad")
BODY_KINDS = ("dynamic", "static", "kinematic", "character", "trigger")
BODY_SHAPES = ("auto", "box", "sphere", "capsule", "cylinder", "convex", "mesh")
DEFAULT_REACH = 40.0
HEAVIEST = 1e6
LONGEST_TEXT = 2000
LOUDEST = 4.0
MOST_UNIFORMS = 32
REACH_LIMITS = 0.01, 1e6
_MORPHS = named_numbers_setting("Weights for its model's morph targets, by name.", 256, vectors=False)
_SHADER_VALUES = named_numbers_setting("Values for its shader's uniforms, by name.", MOST_UNIFORMS, vectors=True)


@dataclass(frozen=True)
class Identity:
    name: str = setting("", "For `game.find`.")
    tags: tuple[str, ...] = words_setting("For `game.tagged` and `game.near`.")


@dataclass(frozen=True)
class Look:
    model: str = setting("", "A model file, or box, sphere, cylinder, capsule or quad.")
    colour: str | tuple[float, ...] = colour_setting("white", "Multiplies the model's colours.")
    visible: bool = setting(True, "Whether its model and its text are drawn.")
    opacity: float = setting(1.0, "At 0 it can't be seen, and at 1 it is solid.", (0, 1))
    glow: float = setting(0.0, "At 1 it shows its own colour, whatever the light.", (0, 1))
    shadow: bool = setting(True, "Whether it casts a shadow.")
    billboard: bool = setting(False, "Whether it is drawn facing the camera, whatever its rotation.")
    hidden_parts: tuple[str, ...] = words_setting("Named parts of its model that aren't drawn.")
    morphs: NamedNumbers = _MORPHS
    texture: str = setting("", "A picture, which replaces any that its model has.")
    crisp: bool = setting(False, "Show the texture's pixels as sharp squares.")
    region: tuple[float, ...] = setting(
        (0.0, 0.0, 0.0, 0.0), "The part of the texture to show, in pixels: left, top, width and height. Zeros are all."
    )
    tiling: tuple[float, ...] = setting((1.0, 1.0), "How many times the texture repeats, across and down. -1 flips it.")
    text: str = setting("", "Words that stand in the world, in letters 1 m high before scale.", (0, LONGEST_TEXT))
    font: str = setting("", "A font file for its text, in place of the game's own.")
    shader: str = setting("", "A GLSL file with a surface() function.")
    shader_values: NamedNumbers = _SHADER_VALUES


@functools.lru_cache(1024)
def plain_look(model: str) -> Look:
    """The look of most entities, which they share: a model, and nothing else."""
    return Look(model)


@dataclass(frozen=True)
class Attachment:
    bone: str = setting("", "The bone of its parent's model that it moves with.")


@dataclass(frozen=True)
class AnimationSettings:
    animation: str = setting("", "One of its model's animations, to loop.")


@dataclass(frozen=True)
class ScriptSettings:
    script: str = setting("", "A Lua or Python file, in which `self` is this entity.")


@dataclass(frozen=True)
class BodySettings:
    kind: str = setting("dynamic", "What moves it.", choices=BODY_KINDS)
    shape: str = setting("auto", "With auto, a built-in shape's own, or the model's box.", choices=BODY_SHAPES)
    size: tuple[float, ...] = setting((0.0, 0.0, 0.0), "In metres, before scale. Where it is 0, the visual's is used.")
    offset: tuple[float, ...] = setting((0.0, 0.0, 0.0), "Moves the shape from the middle of the visual.")
    mass: float = setting(0.0, "In kilograms. 0 stands for 1, or for 80 in a character.", (0, HEAVIEST))
    friction: float = setting(0.5, "0 is ice, and 1 is rubber.", (0, 10))
    bounce: float = setting(0.0, "The share of its speed that it keeps in a rebound.", (0, 1))
    drag: float = setting(0.0, "How quickly the air slows its flight and its spin.", (0, 100))
    upright: bool = setting(False, "Collisions never turn it.")
    bullet: bool = setting(False, "However fast, it can't pass through moving bodies either.")
    obstacle: bool = setting(True, "If it is static or kinematic, hordes and paths go round it.")
    unknown: Values = field(default_factory=dict)

    @property
    def kilograms(self) -> float:
        return max(self.mass, 0.001) if self.mass else 80.0 if self.kind == "character" else 1.0


@dataclass(frozen=True)
class LightSettings:
    colour: str | tuple[float, ...] = colour_setting("#ffd9a0", "Of the light.")
    strength: float = setting(1.0, "1 is a street lamp.", (0, 1000))
    reach: float = setting(10.0, "In metres: where it has faded to nothing.", (0.01, 1000))
    unknown: Values = field(default_factory=dict)


@dataclass(frozen=True)
class SoundSettings:
    file: str = setting("", "A WAV, OGG, MP3, FLAC or AIFF file, or the name of a built-in sound.")
    volume: float = setting(1.0, "1 is as loud as it was recorded.", (0, LOUDEST))
    loop: bool = setting(True, "Repeat for as long as the entity exists.")
    reach: float = setting(DEFAULT_REACH, "In metres: how far away it falls silent.", REACH_LIMITS)
    unknown: Values = field(default_factory=dict)


@dataclass(frozen=True)
class Component:
    """Every component is saved, hashed and exported."""

    settings: type
    """A frozen dataclass; or `dict`, for values of the game's own."""
    is_inline: bool = False
    """Whether its settings are keys of the object itself, and not of a table under the component's name."""
    is_replicated: bool = True
    """Whether a server sends it to its players."""

    @functools.cached_property
    def default(self) -> Any:
        """What an entity has until it is given this component."""
        return self.settings() if self.is_inline else None

    @functools.cached_property
    def values_in(self) -> Callable[[Mapping[str, Any]], Any]:
        """Picks an inline component's values from among an object's: a tuple, unless it has only one."""
        return operator.itemgetter(*vars(self.default))

    @functools.cached_property
    def default_values(self) -> Any:
        return self.values_in(vars(self.default))

    def from_values(self, values: Any) -> Any:
        if type(values) is not tuple:
            return self.settings(values)
        if self.settings is Look and values[1:] == self.default_values[1:]:
            return plain_look(values[0])
        return with_fields(self.default, dict(zip(vars(self.default), values, strict=True)))

    def checked(self, table: Any, name: str) -> Any:
        """Its settings, from a script's table."""
        if self.settings is not dict:
            return from_table(self.settings, table, name)
        if not isinstance(values := plain_copy(table or {}), dict):
            raise TypeError(f"{name} must be a table with text for keys, not {table!r}.")
        return values


COMPONENTS = {
    "identity": Component(Identity, is_inline=True),
    "look": Component(Look, is_inline=True),
    "animation": Component(AnimationSettings, is_inline=True),
    "attachment": Component(Attachment, is_inline=True, is_replicated=False),
    "script": Component(ScriptSettings, is_inline=True, is_replicated=False),
    "body": Component(BodySettings),  # a player's own camera must stop at it
    "light": Component(LightSettings),
    "sound": Component(SoundSettings, is_replicated=False),  # players are sent what is playing instead
    "data": Component(dict, is_replicated=False),
}
PARTS = {name: each.settings for name, each in COMPONENTS.items() if not each.is_inline and each.settings is not dict}
"""The components whose settings are a table of their own, and which an entity may lack."""


def component_values(components: Mapping[str, Any]) -> Values:
    """As a level writes them, without the settings that are at their defaults."""
    values: Values = {}
    for name, settings in components.items():
        table = settings if isinstance(settings, dict) else to_table(settings)
        values |= table if COMPONENTS[name].is_inline else {name: table}
    return values
