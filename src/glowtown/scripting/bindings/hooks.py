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


_OTHER = "Entity|Player"

HOOKS: Mapping[str, Hook] = {
    "on_start": Hook("Once, when the script starts."),
    "on_tick": Hook("Every tick. `dt` is its length in seconds.", {"dt": "number"}),
    "on_ui": Hook("Every frame, to draw with `ui`.", may_wait=False),
    "on_level": Hook("After a level has loaded.", {"name": "string"}),
    "on_save": Hook("When the game is saved. What it returns is given to `on_load`.", returns="Data", may_wait=False),
    "on_load": Hook("After a saved game has loaded.", {"data": "Data"}),
    "on_player_joined": Hook(
        "When a player arrives, even one who plays alone. `is_back` is true after a lost connection.",
        {"player": "Player", "is_back": "boolean"},
    ),
    "on_player_left": Hook("When a player leaves, or loses their connection.", {"player": "Player"}),
    "on_message": Hook(
        "For each `client.send`. In a client script: for each `game.send` or `player:send`, with no `player`.",
        {"name": "string", "data": "Data", "player": "Player"},
    ),
    "on_blast": Hook("After any explosion.", {"position": "vec3", "radius": "number", "damage": "number"}),
    "on_attack": Hook(
        "When agents strike someone: once for each target in a tick, with all their damage.",
        {"target": _OTHER, "damage": "number", "attackers": "integer"},
    ),
    "on_deaths": Hook(
        "When agents have died: once for each horde in a tick.", {"horde": "Horde", "positions": "vec3[]"}
    ),
    "on_wall_destroyed": Hook("For each wall piece that has fallen.", {"wall": "Wall"}),
    "on_collapse": Hook("When `floor`, and all above it, begin to fall.", {"building": "Building", "floor": "Floor"}),
    "on_crush": Hook("When masonry falls on a player.", {"player": "Player", "damage": "number"}),
    "on_collision": Hook(
        "When its body hits something, at `speed` metres a second.",
        {"other": f"{_OTHER}|City", "speed": "number"},
        for_entities=True,
    ),
    "on_trigger_enter": Hook(
        "When something enters its trigger, or it enters one.", {"other": _OTHER}, for_entities=True
    ),
    "on_trigger_exit": Hook(
        "When something leaves its trigger, or it leaves one. `other` may have been destroyed.",
        {"other": _OTHER},
        for_entities=True,
    ),
    "on_damage": Hook("When it is damaged.", {"amount": "number"}, for_entities=True),
    "on_destroy": Hook("Just before it is destroyed.", for_entities=True),
}
