"""A level in play as plain values, and back. Where those are kept is `storage`'s business."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple
from typing import Any

from glowtown.city.damage import restore_damage, save_damage
from glowtown.city.painting import apply_stroke, checked_stroke, stroke_values
from glowtown.core.errors import GlowtownError
from glowtown.core.plain_data import plain_copy
from glowtown.level.components import component_values
from glowtown.level.objects import checked_object
from glowtown.level.settings_file import Values
from glowtown.project.models import model_name
from glowtown.runtime.runtime import Runtime
from glowtown.runtime.save_format import SAVE_FORMAT, stamp_of
from glowtown.runtime.saved_players import read_camera, read_players, read_shared, restore_players, save_players
from glowtown.runtime.start_traits import ids_in
from glowtown.scripting import Script
from glowtown.sim.horde.saving import restore_hordes, save_hordes
from glowtown.sim.simulation import Simulation
from glowtown.world.playback import Playback
from glowtown.world.ponds import Basin
from glowtown.world.scorches import checked_scorches
from glowtown.world.weather import Weather


def save_game(runtime: Runtime, slot: str) -> bool:
    """Returns False, with a warning, and writes nothing, if any script's state would be missing."""
    scripts = [*runtime.game_scripts, *(script for each in runtime.spawner.scripts.values() for _, script in each)]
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
    simulation = runtime.simulation
    world = runtime.simulation.world
    saved = {
        "level": runtime.level_name,
        "seed": simulation.city.level.seed,
        "tick": world.tick,
        "strokes": [*map(stroke_values, simulation.city.strokes)],
        "damage": save_damage(simulation.city),
        "wrecks": sorted(simulation.city.dressing_damage.items()),
        "collapses": simulation.collapses.save(),
        "scorches": [*map(list, world.scorches)],
        "weather": asdict(world.weather),
        "ponds": [asdict(pond) for pond in world.ponds],
        "players": save_players(runtime.players, simulation),
        "shared": runtime.players.values,
        "camera": asdict(world.camera),
        "entities": [_entity_values(runtime, row, data) for row in world.entities.rows()],
        "bodies": simulation.bodies.save(),
        "hordes": save_hordes(simulation.horde, model_name),
        "outside_models": list(runtime.models.outside),
        "made_models": list(runtime.made_in_use().values()),
        "tweens": world.tweens.save(),
        "scripts": {key: data.get(script) for key, script in _game_scripts_with(runtime, "on_save").items()},
    }
    return saved | {"origins": runtime.origins.save(stamp_of(saved, simulation.state_hash()), ids_in(simulation))}


def _resume(runtime: Runtime, saved: Values, name: str) -> None:
    """The save is first poured into a level that isn't in play yet, so that a damaged one changes nothing."""
    with _reading(name):
        saved = saved | {"entities": [each | {"id": int(each["id"])} for each in saved["entities"]]}
        change = runtime.prepare_level(saved["level"], saved["seed"])
        made = [runtime.models.made.add_text(text) for text in saved["made_models"]]
        lost = _restore_world(runtime, change.simulation, saved)
        players = read_players(saved["players"], change.simulation)
        shared = read_shared(saved["shared"])
        hordes = saved["hordes"]
        resume_hordes = hordes and restore_hordes(change.simulation.horde, hordes, runtime.models.named)
        made.clear()  # their users hold them now
        scripts = [(each["id"], one["path"], one["data"]) for each in saved["entities"] for one in each["scripts"]]
        bodies = saved["bodies"]
        from_game = dict(saved["scripts"])
        tick = int(saved["tick"])
        joints = [int(joint["id"]) for joint in bodies["joints"]]
        loaded = runtime.origins.read(saved["origins"], change.name, ids_in(change.simulation) | {"joint": joints})
    if lost:
        runtime.warn(f"{name}: the map has changed since this was saved, so {lost:,} damaged wall pieces are left out.")

    def finish() -> None:
        runtime.simulation.world.tick = tick
        runtime.spawner.animations.follow_bones(tick)
        runtime.origins.begin_generation(loaded)
        runtime.last_joint_id = max([runtime.last_joint_id, *joints])
        restore_players(runtime.players, runtime.simulation, players)
        if shared is not None:
            runtime.players.values = shared
        if resume_hordes:
            resume_hordes()
        try:
            runtime.simulation.bodies.restore(bodies)
        except ValueError as error:
            runtime.warn(f"{name}: its physics is damaged, and was left out ({error}).")
        for row in runtime.entities.rows():
            if (sound := runtime.entities.get(row, "sound")) and sound.loop:
                runtime.spawner.play_sound(runtime.entities.ids.item(row), sound)
        attached = [(runtime.spawner.add_script(entity_id, path), kept) for entity_id, path, kept in scripts]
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


def _game_scripts_with(runtime: Runtime, hook: str) -> dict[str, Script]:
    """By their keys in a save. A program's own hooks share a path, and so go by their order."""
    scripts: dict[str, Script] = {}
    for script in runtime.game_scripts:
        if script.has(hook):
            scripts[f"{script.path} {len(scripts)}" if script.path in scripts else script.path] = script
    return scripts


def _entity_values(runtime: Runtime, row: int, data: Mapping[Script, Any]) -> Values:
    entities = runtime.entities
    entity_id = entities.ids.item(row)
    parent = entities.parents.get(row)
    playback = entities.visuals.playbacks.get(row)
    return {
        "id": entity_id,
        "pose": entities.poses[row].tolist(),
        "parent": None if parent is None else [entities.ids.item(parent), entities.children[parent][row]],
        "components": component_values(entities.components_of(row)),
        "playback": playback and playback.values(),
        "scripts": [
            {"path": path, "data": data.get(each)} for path, each in runtime.spawner.scripts.get(entity_id, ())
        ],
    }


def _restore_world(runtime: Runtime, simulation: Simulation, saved: Values) -> int:
    """Returns how many damaged pieces are no longer on the map."""
    world = simulation.world
    entities = simulation.world.entities
    world.camera = read_camera(saved["camera"])
    for name in saved["outside_models"]:
        runtime.models.allow_outside(name)
    rows = {}
    for values in saved["entities"]:
        placed = checked_object(values["components"])
        model = runtime.models.named(placed.model) if placed.model else None
        row = rows[values["id"]] = entities.add(model, values["pose"], values["id"])
        for name, settings in placed.components().items():
            entities.set(row, name, settings)
        if values["playback"]:
            entities.play(row, Playback.checked(*values["playback"]))
    for values in saved["entities"]:
        if values["parent"]:
            row = rows[values["id"]]
            parent = rows[values["parent"][0]]
            entities.set_parent(row, parent)
            entities.children[parent][row] = tuple(values["parent"][1])
    world.tweens.restore(saved["tweens"])
    world.scorches = checked_scorches(saved["scorches"])
    world.weather = Weather.checked(**saved["weather"])
    # Handles go by their pond itself, so one that is still the same is kept.
    standing = {astuple(pond): pond for pond in runtime.simulation.world.ponds}
    ponds = (Basin.checked(**values) for values in saved["ponds"])
    world.ponds = tuple(standing.pop(astuple(pond), pond) for pond in ponds)
    city = simulation.city
    for values in saved["strokes"]:
        apply_stroke(city, checked_stroke(city, *values))
    city.dressing_damage = {int(key): int(lost) for key, lost in saved["wrecks"]}
    lost = restore_damage(city, saved["damage"])
    simulation.collapses.restore(saved["collapses"])
    return lost
