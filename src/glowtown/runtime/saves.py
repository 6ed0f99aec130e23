"""A level in play as plain values, and back. Where those are kept is `storage`'s business."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple
from typing import Any

from glowtown.api.entity import Entity
from glowtown.assets.manager import Asset
from glowtown.city.saved_damage import restore_damage, save_damage
from glowtown.core import checks
from glowtown.core.errors import GlowtownError
from glowtown.core.plain_data import plain_copy
from glowtown.level.settings_file import Format
from glowtown.level.sound import SoundSettings
from glowtown.runtime.origins import checksum
from glowtown.runtime.runtime import Runtime
from glowtown.runtime.saved_players import read_camera, read_players, read_shared, restore_players, save_players
from glowtown.runtime.start_traits import ids_in
from glowtown.scripting import Script
from glowtown.sim.horde.hordes import MOST_AGENTS
from glowtown.sim.horde.saving import restore_hordes, save_hordes
from glowtown.sim.simulation import Simulation
from glowtown.world.entities import Light
from glowtown.world.playback import Playback
from glowtown.world.ponds import Basin
from glowtown.world.weather import Weather

Values = dict[str, Any]


def _from_version_1(saved: Values) -> Values:
    """It had no shared values or names, and didn't say what the game had made as it started."""
    columns = saved["players"]
    states = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    unknown = {"name": None, "shared": None, "camera": None, "was_clear": True}
    labels = {
        each["id"]: checksum("".join(each["name"]) or (each["model"] and each["model"][0]))
        for each in saved["entities"]
    }
    hordes = saved["hordes"] or {"next": (1, 1)}
    labelled: dict[str, Mapping[int, int | None]] = {
        "entity": labels,
        "horde": dict.fromkeys(range(1, hordes["next"][0])),
        "agent": dict.fromkeys(range(1, min(hordes["next"][1], MOST_AGENTS))),
        "joint": dict.fromkeys(joint["id"] for joint in saved["bodies"]["joints"]),
    }
    origins: Values = {
        kind: {"older": {}, "start": [[*each, None, None] for each in known.items()], "start_count": None}
        for kind, known in labelled.items()
    }
    players = [unknown | {"state": state} for state in states]
    origins |= {"stamp": _stamp(saved), "generation": "0"}
    return saved | {"players": players, "shared": None, "origins": origins}


SAVE_FORMAT = Format((_from_version_1,))


def save_game(runtime: Runtime, slot: str) -> bool:
    """Returns False, with a warning, and writes nothing, if any script's state would be missing."""
    scripts = [*runtime.game_scripts, *(script for each in runtime.cast.scripts.values() for _, script in each)]
    # Hooks go first, since they may change the world.
    data = {script: plain_copy(script.call("on_save")) for script in scripts}
    if stopped := next((script for script in scripts if script.has_lost_state), None):
        runtime.warn(f'{stopped.path} has stopped on an error, so "{slot}" was not saved. The last good save is kept.')
        return False
    runtime.storage.write("save", slot, SAVE_FORMAT, _capture(runtime, data))
    return True


def load_game(runtime: Runtime, slot: str) -> bool:
    """Returns whether there was such a save."""
    name = runtime.storage.describe("save", slot)
    with _reading(name):
        saved = runtime.storage.read("save", slot, SAVE_FORMAT)
    if saved is not None:
        _resume(runtime, saved, name)
    return saved is not None


def _capture(runtime: Runtime, data: Mapping[Script, Any]) -> Values:
    simulation, world = runtime.simulation, runtime.simulation.world
    saved = {
        "level": runtime.level_name,
        "seed": simulation.city.level.seed,
        "tick": world.tick,
        "damage": save_damage(simulation.city),
        "collapses": simulation.collapses.save(),
        "weather": asdict(world.weather),
        "ponds": [asdict(pond) for pond in world.ponds],
        "players": save_players(runtime.party, simulation),
        "shared": runtime.party.values,
        "camera": asdict(world.camera),
        "entities": [_entity_values(runtime, row, data) for row in world.entities.rows()],
        "bodies": simulation.bodies.save(),
        "hordes": save_hordes(simulation.horde, runtime.models.name_of),
        "scripts": {key: data.get(script) for key, script in _game_scripts_with(runtime, "on_save").items()},
    }
    return saved | {"origins": runtime.origins.save(_stamp(saved, simulation.state_hash()), ids_in(simulation))}


def _resume(runtime: Runtime, saved: Values, name: str) -> None:
    """The save is first poured into a level that isn't in play yet, so that a damaged one changes nothing."""
    with _reading(name):
        saved = saved | {"entities": [each | {"id": int(each["id"])} for each in saved["entities"]]}
        change = runtime.prepare_level(saved["level"], saved["seed"])
        lost = _restore_world(runtime, change.simulation, saved)
        players = read_players(saved["players"], change.simulation)
        shared = read_shared(saved["shared"])
        hordes = saved["hordes"]
        resume_hordes = hordes and restore_hordes(change.simulation.horde, hordes, runtime.models.named)
        scripts = [(each["id"], one["path"], one["data"]) for each in saved["entities"] for one in each["scripts"]]
        sounds = {each["id"]: SoundSettings(**each["sound"]) for each in saved["entities"] if each["sound"]}
        data = {each["id"]: dict(each["data"]) for each in saved["entities"] if each["data"]}
        bodies, from_game, tick = saved["bodies"], dict(saved["scripts"]), int(saved["tick"])
        joints = [int(joint["id"]) for joint in bodies["joints"]]
        loaded = runtime.origins.read(saved["origins"], change.name, ids_in(change.simulation) | {"joint": joints})
    if lost:
        runtime.warn(f"{name}: the map has changed since this was saved, so {lost:,} damaged wall pieces are left out.")

    def finish() -> None:
        runtime.simulation.world.tick = tick
        runtime.origins.begin_generation(loaded)
        runtime.last_joint_id = max([runtime.last_joint_id, *joints])
        restore_players(runtime.party, runtime.simulation, players)
        if shared is not None:
            runtime.party.values = shared
        if resume_hordes:
            resume_hordes()
        for entity_id, values in data.items():
            runtime.cast.data.update(entity_id, values)
        try:
            runtime.simulation.bodies.restore(bodies)
        except ValueError as error:
            runtime.warn(f"{name}: its physics is damaged, and was left out ({error}).")
        for entity_id, sound in sounds.items():
            runtime.cast.add_sound(Entity(runtime, entity_id), sound)
        attached = [(runtime.cast.add_script(entity_id, path), kept) for entity_id, path, kept in scripts]
        for key, script in _game_scripts_with(runtime, "on_load").items():
            script.call("on_load", from_game.get(key))
        for script, kept in attached:
            script.call(*(("on_load", kept) if script.has("on_load") else ("on_start",)))

    runtime.change_level(change, finish)


@contextlib.contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise GlowtownError(f"{name}: this saved game is damaged ({error!r}). Load another, or delete it.") from None


def _stamp(saved: Values, state_hash: str = "") -> str:
    """It isn't random, so that a replay makes the same one."""
    text = json.dumps([state_hash, *(saved[key] for key in ("tick", "entities", "bodies", "scripts"))])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _game_scripts_with(runtime: Runtime, hook: str) -> dict[str, Script]:
    """By their keys in a save. A program's own hooks share a path, and so go by their order."""
    scripts: dict[str, Script] = {}
    for script in runtime.game_scripts:
        if script.has(hook):
            scripts[f"{script.path} {len(scripts)}" if script.path in scripts else script.path] = script
    return scripts


def _entity_values(runtime: Runtime, row: int, data: Mapping[Script, Any]) -> Values:
    entities, visuals, entity_id = runtime.entities, runtime.entities.visuals, runtime.entities.ids.item(row)
    model, parent, playback = visuals.model_of(row), entities.parents.get(row), visuals.playbacks.get(row)
    scripts = runtime.cast.scripts.get(entity_id, ())
    light, sound = entities.lights.get(row), runtime.cast.sounds.get(entity_id)
    return {
        "id": entity_id,
        "pose": entities.poses[row].tolist(),
        "parent": None if parent is None else [entities.ids.item(parent), entities.children[parent][row]],
        "name": entities.names.of_row.get(row, ()),
        "tags": entities.tags.of_row.get(row, ()),
        "model": runtime.models.name_of(model) if isinstance(model, Asset) else None,
        "hidden": visuals.is_hidden(row),
        "colour": visuals.colours[row].tolist(),
        "animation": playback and [playback.name, playback.start_seconds, playback.loop],
        "light": light and asdict(light),
        "sound": sound and asdict(sound),
        "data": runtime.cast.data.of(entity_id),
        "scripts": [{"path": path, "data": data.get(script)} for path, script in scripts],
    }


def _restore_world(runtime: Runtime, simulation: Simulation, saved: Values) -> int:
    """Returns how many damaged pieces are no longer on the map."""
    world, entities = simulation.world, simulation.world.entities
    world.camera = read_camera(saved["camera"])
    rows = {}
    for values in saved["entities"]:
        model = runtime.models.named(*values["model"]) if values["model"] else None
        row = rows[values["id"]] = entities.add(None, values["pose"], values["id"])
        entities.visuals.show(row, model, values["hidden"])
        entities.visuals.colours[row] = values["colour"]
        entities.names.set(row, tuple(values["name"]))
        entities.tags.set(row, tuple(values["tags"]))
        if values["animation"]:
            entities.visuals.playbacks[row] = Playback(*values["animation"])
        if values["light"]:
            entities.lights[row] = Light(tuple(values["light"]["colour"]), values["light"]["reach"])
    for values in saved["entities"]:
        if values["parent"]:
            row, parent = rows[values["id"]], rows[values["parent"][0]]
            entities.set_parent(row, parent)
            entities.children[parent][row] = tuple(values["parent"][1])
    world.weather = Weather(**{name: checks.number(value, name) for name, value in saved["weather"].items()})
    # Handles go by their pond itself, so one that is still the same is kept.
    standing = {astuple(pond): pond for pond in runtime.simulation.world.ponds}
    ponds = (Basin.checked(**values) for values in saved["ponds"])
    world.ponds = tuple(standing.pop(astuple(pond), pond) for pond in ponds)
    lost = restore_damage(simulation.city, saved["damage"])
    simulation.collapses.restore(saved["collapses"])
    return lost
