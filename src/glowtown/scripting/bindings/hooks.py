"""The functions that a script may define for the engine to call."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Hook:
    doc: str
    parameters: Mapping[str, str] = field(default_factory=dict)
    """Each one's type, as the Lua stubs spell it."""
    returns: str | None = None
    may_wait: bool = True
    for_entities: bool = False
    optional: tuple[str, ...] = ()
    """Its last parameters, which a Python function may leave out."""


_OTHER = "Entity|Player"

HOOKS: Mapping[str, Hook] = {
    "on_start": Hook("Called once, when the script starts."),
    "on_tick": Hook("Called every tick, 30 times a second. `dt` is the tick's length in seconds.", {"dt": "number"}),
    "on_ui": Hook("Called every frame, even while the game is paused, to draw with `ui`.", may_wait=False),
    "on_level": Hook("Called after a level has loaded, with its name.", {"name": "string"}),
    "on_save": Hook("Called when the game is saved. Its result goes to `on_load`.", returns="Data", may_wait=False),
    "on_load": Hook("Called after a saved game has loaded, with what `on_save` returned.", {"data": "Data"}),
    "on_player_joined": Hook(
        "Called when a player arrives, even one who plays alone. `is_back` is true after a lost connection.",
        {"player": "Player", "is_back": "boolean"},
    ),
    "on_player_left": Hook("Called when a player leaves, or loses their connection.", {"player": "Player"}),
    "on_message": Hook(
        "Called for each `client.send`. In a client script: for each `game.send` or `player.send`, with no `player`.",
        {"name": "string", "data": "Data", "player": "Player"},
        optional=("player",),
    ),
    "on_blast": Hook("Called after any explosion.", {"position": "vec3", "radius": "number", "damage": "number"}),
    "on_attack": Hook(
        "Called when agents strike someone: once for each target in a tick, with all their damage.",
        {"target": _OTHER, "damage": "number", "attackers": "integer"},
    ),
    "on_deaths": Hook(
        "Called when agents have died: once for each horde in a tick.", {"horde": "Horde", "positions": "vec3[]"}
    ),
    "on_wall_destroyed": Hook("Called for each wall piece that has fallen.", {"wall": "Wall"}),
    "on_collapse": Hook("Called as `floor` and all above begin to fall.", {"building": "Building", "floor": "Floor"}),
    "on_crush": Hook("Called when masonry falls on a player.", {"player": "Player", "damage": "number"}),
    "on_animation_end": Hook(
        "Called when an animation that doesn't loop has played to its end. An entity's script hears only of its own.",
        {"animation": "string", "entity": "Entity"},
    ),
    "on_collision": Hook(
        "Called when the entity's body hits something, at `speed` metres a second. They meet at `point`, where `normal`"
        " points out of `other`. A Python function may leave out those two.",
        {"other": f"{_OTHER}|City", "speed": "number", "point": "vec3", "normal": "vec3"},
        for_entities=True,
        optional=("point", "normal"),
    ),
    "on_trigger_enter": Hook(
        "Called when something enters the entity's trigger, or it enters one.", {"other": _OTHER}, for_entities=True
    ),
    "on_trigger_exit": Hook(
        "Called when something leaves the entity's trigger, or it leaves one. `other` may have been destroyed.",
        {"other": _OTHER},
        for_entities=True,
    ),
    "on_damage": Hook(
        "Called when the entity is hurt by `entity.damage`, a blast, an agent or falling masonry.",
        {"amount": "number"},
        for_entities=True,
    ),
    "on_destroy": Hook("Called just before the entity is destroyed.", for_entities=True),
}
