"""A level in play as plain values, and back. Where those are kept is `storage`'s business."""

from dataclasses import asdict
from typing import Any

from glowtown.assets.manager import Asset
from glowtown.city.saved_damage import restore_damage, save_damage
from glowtown.core import checks
from glowtown.core.errors import GlowtownError
from glowtown.game.entities import Entity
from glowtown.game.entity_physics import refit_body
from glowtown.game.plain_data import plain_copy
from glowtown.game.runtime import Runtime
from glowtown.game.scripts import Script
from glowtown.level.sound import SoundSettings
from glowtown.sim.horde_saving import restore_hordes, save_hordes
from glowtown.sim.simulation import Simulation
from glowtown.world.camera import CameraWish
from glowtown.world.entities import Light
from glowtown.world.playback import Playback
from glowtown.world.ponds import Basin
from glowtown.world.weather import Weather

Values = dict[str, Any]


def capture(runtime: Runtime) -> Values:
    # Hooks go first, since they may change the world.
    from_game = {script.path: _saved_by(script) for script in runtime.game_scripts if script.has("on_save")}
    from_entities = {
        entity_id: [{"path": path, "data": _saved_by(script)} for path, script in scripts]
        for entity_id, scripts in list(runtime.cast.scripts.items())
    }
    simulation, world = runtime.simulation, runtime.simulation.world
    enabled = [runtime.party.is_enabled(simulation, row) for row in range(len(world.players))]
    return {
        "level": runtime.level_name,
        "seed": simulation.city.level.seed,
        "tick": world.tick,
        "damage": save_damage(simulation.city),
        "collapses": simulation.collapses.save(),
        "weather": asdict(world.weather),
        "ponds": [asdict(pond) for pond in world.ponds],
        "players": {name: column.tolist() for name, column in vars(world.players).items()} | {"enabled": enabled},
        "camera": asdict(world.camera),
        "entities": [_entity_values(runtime, row, from_entities) for row in world.entities.rows()],
        "bodies": simulation.bodies.save(),
        "hordes": save_hordes(simulation.horde, runtime.models.name_of),
        "scripts": from_game,
    }


def resume(runtime: Runtime, saved: Values, name: str) -> None:
    """The save is first poured into a level that isn't in play yet, so that a damaged one changes nothing."""
    try:
        saved = saved | {"entities": [each | {"id": int(each["id"])} for each in saved["entities"]]}
        change = runtime.prepare_level(saved["level"], saved["seed"])
        lost = _restore_world(runtime, change.simulation, saved)
        hordes = saved.get("hordes")
        resume_hordes = hordes and restore_hordes(change.simulation.horde, hordes, runtime.models.named)
        scripts = [(each["id"], one["path"], one["data"]) for each in saved["entities"] for one in each["scripts"]]
        sounds = {each["id"]: SoundSettings(**each["sound"]) for each in saved["entities"] if each["sound"]}
        data = {each["id"]: dict(each["data"]) for each in saved["entities"] if each["data"]}
        bodies, from_game, tick = saved["bodies"], dict(saved["scripts"]), int(saved["tick"])
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise GlowtownError(f"{name}: this saved game is damaged ({error!r}). Load another, or delete it.") from None
    if lost:
        runtime.warn(f"{name}: the map has changed since this was saved, so {lost:,} damaged wall pieces are left out.")

    def finish() -> None:
        runtime.simulation.world.tick = tick
        if resume_hordes:
            resume_hordes()
        for entity_id, values in data.items():
            runtime.cast.data.update(entity_id, values)
        try:
            runtime.simulation.bodies.restore(bodies)
        except ValueError as error:
            runtime.warn(f"{name}: its physics is damaged, and was left out ({error}).")
        for entity_id in runtime.entities.ids[runtime.entities.rows()].tolist():
            refit_body(runtime, entity_id)
        for entity_id, sound in sounds.items():
            runtime.cast.add_sound(Entity(runtime, entity_id), sound)
        attached = [(runtime.cast.add_script(entity_id, path), kept) for entity_id, path, kept in scripts]
        for script in runtime.game_scripts:
            script.call("on_load", from_game.get(script.path))
        for script, kept in attached:
            script.call(*(("on_load", kept) if script.has("on_load") else ("on_start",)))

    runtime.change_level(change, finish)


def _saved_by(script: Script) -> Any:
    return plain_copy(script.call("on_save"))


def _entity_values(runtime: Runtime, row: int, scripts: dict[int, list[Values]]) -> Values:
    entities, visuals, entity_id = runtime.entities, runtime.entities.visuals, runtime.entities.ids.item(row)
    model, parent, playback = visuals.model_of(row), entities.parents.get(row), visuals.playbacks.get(row)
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
        "scripts": scripts.get(entity_id, []),
    }


def _restore_world(runtime: Runtime, simulation: Simulation, saved: Values) -> int:
    """Returns how many damaged pieces are no longer on the map."""
    world, entities = simulation.world, simulation.world.entities
    # Seats keep their places. Any that the save has too many of are left out, and any that it lacks join the first.
    while len(world.players) < min(len(saved["players"].get("position", ())), len(runtime.party.seats)):
        simulation.seat_player(len(world.players), beside=0)
    for name, column in vars(world.players).items():
        column[:] = saved["players"].get(name, column)[: len(column)]
    camera = saved["camera"]
    world.camera = CameraWish(**camera | {"eye": tuple(camera["eye"]), "target": tuple(camera["target"])})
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
    world.ponds = tuple(Basin.checked(**pond) for pond in saved.get("ponds", ()))
    lost = restore_damage(simulation.city, saved["damage"])
    simulation.collapses.restore(saved["collapses"])
    return lost
