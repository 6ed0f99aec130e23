"""A level's hordes as plain values, and back. Arrays are kept bit for bit, so that the future is the same too."""

import base64
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from glowtown.core.arrays import float3
from glowtown.sim.horde.ground import GroundLink
from glowtown.sim.horde.hordes import HordeOrders, HordeRegistry, Hordes
from glowtown.sim.horde.places import onto_land
from glowtown.world.crowd import LOOKS, AgentTable, Column, Kind

Values = dict[str, Any]
_SAVED_AS = {"random": "luck", "desired_velocity": "wish", "desired_heading": "gaze", "target_ids": "parties"}
"""The fields of agents and orders that have other names in a saved game."""
_LOADED_AS = {saved: name for name, saved in _SAVED_AS.items()}


def save_hordes(hordes: Hordes, name_of: Callable[[Any], object]) -> Values | None:
    """`name_of` gives a model's name."""
    if not hordes.orders:
        return None
    link = hordes.link()
    assert hordes.battering
    return {
        "map": _map_of(hordes),
        "kinds": [*map(asdict, hordes.kinds)],
        "bands": [
            [key, _renamed(vars(orders), _SAVED_AS) | {"model": orders.model and name_of(orders.model)}]
            for key, orders in hordes.orders.items()
        ],
        "agents": packed(_renamed(vars(hordes.agents), _SAVED_AS)),
        "next": [hordes.registry.next_horde, hordes.registry.next_agent],
        "noises": hordes.noises,
        "deaths": hordes.unreported_deaths,
        "blows": sorted(hordes.battering.blows.items()),
        "known": link.save(),
        "mind": packed(link.ai.save()),
    }


def restore_hordes(hordes: Hordes, saved: Values, named: Callable[[str], object]) -> Callable[[], None]:
    """Into a level that isn't in play yet. Call the result once it is, since a back end serves one level at a time."""
    # The game's own registry is left alone until the save has proved sound.
    registry = hordes.registry
    hordes.registry = HordeRegistry(kinds=[Kind(**kind) for kind in saved["kinds"]])
    for key, orders in saved["bands"]:
        places = [float3(np.array(place, np.float64)) for place in orders["places"]]
        model = orders["model"] and named(orders["model"])
        hordes.orders[int(key)] = HordeOrders(**_renamed(orders | {"places": places, "model": model}, _LOADED_AS))
    agents = AgentTable(**_renamed(_unpacked(saved["agents"]), _LOADED_AS))
    ai_state = _unpacked(saved["mind"])
    for name, column in vars(AgentTable()).items():
        found = getattr(agents, name)
        if found.dtype != column.dtype or found.shape != (*column.shape[:-1], len(agents)):
            raise ValueError(f"the agents' {name} has the wrong shape")
    if agents.kind.max(initial=0) >= len(hordes.kinds) or any(kind.look not in LOOKS for kind in hordes.kinds):
        raise ValueError("an agent's kind is unknown")
    agents.position[:] = onto_land(hordes.city, agents.position)
    hordes.replace_agents(agents)
    if not hordes.rows().keys() <= hordes.orders.keys():
        raise ValueError("an agent's horde is unknown")
    hordes.registry.next_horde, hordes.registry.next_agent = map(int, saved["next"])
    hordes.noises = [(float(x), float(y), float(z), int(until)) for x, y, z, until in saved["noises"]]
    hordes.unreported_deaths = [(int(horde), float(x), float(y), float(z)) for horde, x, y, z in saved["deaths"]]
    blows = {int(cell): float(damage) for cell, damage in saved["blows"]}
    known = {name: [[*map(int, each)] for each in saved["known"][name]] for name in ("chunks", "entered", "layers")}
    is_same_map = saved["map"] == _map_of(hordes) and GroundLink.fits(hordes.city, known)
    if not 0 <= agents.layer.min(initial=0) <= agents.layer.max(initial=0) <= len(known["layers"]):
        raise ValueError("an agent's floor is unknown")

    def resume() -> None:
        later_kinds = [kind for kind in registry.kinds if all(kind.name != each.name for each in hordes.kinds)]
        registry.kinds = hordes.kinds + later_kinds
        registry.next_horde = hordes.registry.next_horde
        registry.next_agent = hordes.registry.next_agent
        hordes.registry = registry
        link = hordes.link()
        assert hordes.battering
        if is_same_map:
            link.restore(known)
        if is_same_map and len(link.grounds) > len(known["layers"]):
            link.ai.restore(ai_state)
            hordes.battering.blows = blows
        else:
            rows = np.flatnonzero(agents.layer)
            agents.layer[rows] = [max(link.layer_at(float3(place)), 0) for place in hordes.places(rows)]

    return resume


def _renamed(fields: Values, names: Mapping[str, str]) -> Values:
    return {names.get(name, name): value for name, value in fields.items()}


def _map_of(hordes: Hordes) -> list[int]:
    return [*hordes.city.level.paint.shape, zlib.crc32(hordes.city.level.paint.tobytes())]


def packed(arrays: Mapping[str, Column]) -> Values:
    """Every value's first byte comes first, then every second byte, and so on, which compresses far better."""
    texts = {}
    for name, array in arrays.items():
        planes = np.ascontiguousarray(array).reshape(-1).view(np.uint8).reshape(-1, array.itemsize).T
        texts[name] = [array.dtype.str, array.shape, base64.b64encode(zlib.compress(planes.tobytes(), 1)).decode()]
    return texts


def _unpacked(texts: Values) -> dict[str, Column]:
    arrays = {}
    for name, (dtype, shape, text) in texts.items():
        try:
            planes = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8)
        except zlib.error:
            raise ValueError(f"the horde's {name} can't be unpacked") from None
        arrays[name] = planes.reshape(np.dtype(dtype).itemsize, -1).T.flatten().view(dtype).reshape(shape)
    return arrays
