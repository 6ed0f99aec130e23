"""A level's hordes as plain values, and back. Arrays are kept bit for bit, so that the future is the same too."""

import base64
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from glowtown.core.arrays import vec3
from glowtown.sim.horde.hordes import AgentKinds, HordeOrders, Hordes
from glowtown.sim.horde.places import onto_land
from glowtown.world.crowd import AgentTable, Column, Kind
from glowtown.world.crowd_view import LOOKS

Values = dict[str, Any]


def save_hordes(hordes: Hordes, name_of: Callable[[Any], object]) -> Values | None:
    """`name_of` gives a model's name."""
    if not hordes.orders:
        return None
    mind = hordes.ai().save()
    assert hordes.link
    return {
        "map": _map_of(hordes),
        "kinds": [*map(asdict, hordes.kinds)],
        "bands": [
            [key, vars(band) | {"model": band.model and name_of(band.model)}] for key, band in hordes.orders.items()
        ],
        "agents": _packed(vars(hordes.agents)),
        "next": [hordes.agent_kinds.next_horde, hordes.agent_kinds.next_agent],
        "noises": hordes.noises,
        "deaths": hordes.harm.unreported,
        "blows": sorted(hordes.link.blows.items()),
        "mind": _packed(mind),
    }


def restore_hordes(hordes: Hordes, saved: Values, named: Callable[..., object]) -> Callable[[], None]:
    """Into a level that isn't in play yet. Call the result once it is, since a back end serves one level at a time."""
    # The game's own roster is left alone until the save has proved sound.
    agent_kinds, hordes.agent_kinds = hordes.agent_kinds, AgentKinds(kinds=[Kind(**kind) for kind in saved["kinds"]])
    for key, band in saved["bands"]:
        places = [vec3(np.array(place, np.float64)) for place in band["places"]]
        hordes.orders[int(key)] = HordeOrders(
            **band | {"places": places, "model": band["model"] and named(*band["model"])}
        )
    agents, mind = AgentTable(**_unpacked(saved["agents"])), _unpacked(saved["mind"])
    for name, column in vars(AgentTable()).items():
        if (getattr(agents, name).dtype, getattr(agents, name).shape) != (
            column.dtype,
            (*column.shape[:-1], len(agents)),
        ):
            raise ValueError(f"the agents' {name} has the wrong shape")
    if agents.kind.max(initial=0) >= len(hordes.kinds) or any(kind.look not in LOOKS for kind in hordes.kinds):
        raise ValueError("an agent's kind is unknown")
    agents.position[:] = onto_land(hordes.city, agents.position)
    hordes.replace_agents(agents)
    if not hordes.rows().keys() <= hordes.orders.keys():
        raise ValueError("an agent's horde is unknown")
    hordes.agent_kinds.next_horde, hordes.agent_kinds.next_agent = map(int, saved["next"])
    hordes.noises = [(float(x), float(z), int(until)) for x, z, until in saved["noises"]]
    hordes.harm.unreported = [(int(horde), float(x), float(z)) for horde, x, z in saved["deaths"]]
    blows = {int(cell): float(damage) for cell, damage in saved["blows"]}
    is_same_map = saved["map"] == _map_of(hordes)

    def resume() -> None:
        later_kinds = [kind for kind in agent_kinds.kinds if all(kind.name != each.name for each in hordes.kinds)]
        agent_kinds.kinds = hordes.kinds + later_kinds
        agent_kinds.next_horde, agent_kinds.next_agent = hordes.agent_kinds.next_horde, hordes.agent_kinds.next_agent
        hordes.agent_kinds = agent_kinds
        ai = hordes.ai()
        assert hordes.link
        if is_same_map:
            ai.restore(mind)
            hordes.link.blows = blows

    return resume


def _map_of(hordes: Hordes) -> list[int]:
    paint = hordes.city.level.paint
    return [*paint.shape, zlib.crc32(paint.tobytes())]


def _packed(arrays: Mapping[str, Column]) -> Values:
    """Every value's first byte comes first, then every second byte, and so on, which compresses far better."""
    packed = {}
    for name, array in arrays.items():
        planes = np.ascontiguousarray(array).reshape(-1).view(np.uint8).reshape(-1, array.itemsize).T
        packed[name] = [array.dtype.str, array.shape, base64.b64encode(zlib.compress(planes.tobytes(), 1)).decode()]
    return packed


def _unpacked(packed: Values) -> dict[str, Column]:
    arrays = {}
    for name, (dtype, shape, text) in packed.items():
        try:
            planes = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8)
        except zlib.error:
            raise ValueError(f"the horde's {name} can't be unpacked") from None
        arrays[name] = planes.reshape(np.dtype(dtype).itemsize, -1).T.flatten().view(dtype).reshape(shape)
    return arrays
