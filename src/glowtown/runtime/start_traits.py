"""Describes what a game has made as it starts, so that `origins` can recognise those things in another run's save."""

from collections.abc import Mapping

import numpy as np

from glowtown.project.models import model_name
from glowtown.runtime.origins import Kind, Traits
from glowtown.sim.simulation import Simulation
from glowtown.world.entities import Entities


def ids_in(simulation: Simulation) -> dict[Kind, list[int]]:
    entities = simulation.world.entities
    return {
        "entity": entities.ids[entities.rows()].tolist(),
        "horde": list(simulation.horde.orders),
        "agent": simulation.horde.agents.id.tolist(),
        "joint": list(simulation.bodies.joints),
    }


def traits_of_new(simulation: Simulation, before: Mapping[Kind, list[int]]) -> dict[Kind, dict[int, Traits]]:
    """Of all that isn't among the ids `before`."""
    new = {kind: sorted(set(ids).difference(before[kind])) for kind, ids in ids_in(simulation).items()}
    agents = simulation.horde.agents
    traits: dict[Kind, dict[int, Traits]] = {
        "entity": {number: _entity_traits(simulation.world.entities, number) for number in new["entity"]},
        "horde": {},
        "agent": {},
        "joint": {},
    }
    for number in new["horde"]:
        rows = np.flatnonzero(agents.horde == number)
        kinds = [simulation.horde.kinds[kind].name for kind in np.unique(agents.kind[rows]).tolist()]
        place = agents.position[:, rows[:1]].round().tolist()
        traits["horde"][number] = horde = Traits(kinds, len(rows), place)
        ids = agents.id[rows].tolist()
        traits["agent"] |= dict.fromkeys(ids, horde._replace(label=(kinds, number, ids[:1])))
    for number in new["joint"]:
        joint = simulation.bodies.joints[number]
        ends = [traits["entity"].get(end or 0) for end in (joint.entity, joint.other)]
        labels = [end and end.label for end in ends]
        traits["joint"][number] = Traits((joint.settings.kind, labels), joint.entity, ends)
    return traits


def _entity_traits(entities: Entities, entity_id: int) -> Traits:
    row = entities.row_of(entity_id)
    assert row is not None
    identity = entities.get(row, "identity")
    place = entities.poses[row, :3].tolist()
    if identity.name:  # which says what it is, whatever an update has done to it
        return Traits(identity.name, None, place)
    model = entities.visuals.model_of(row)
    return Traits(model and model_name(model), (identity.tags, entities.get(row, "script").script), place)
