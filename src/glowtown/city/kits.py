"""Wall kits: a user's models, fitted to a cell, and placed on wall pieces.

`kit_fitting` makes each the south wall or the south-west corner. All other walls are quarter turns of those.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from glowtown.city import model as city_model
from glowtown.city.damage import damage_stages
from glowtown.city.facades import FACADES
from glowtown.city.kit_fitting import QUARTER_TURNS, KitFitter
from glowtown.city.model import CityModel, FloorState, Material, Opening, Side, WallKind
from glowtown.core.arrays import Bools, Bytes, Floats, Ints
from glowtown.core.colour import to_srgb
from glowtown.core.jobs import Job
from glowtown.level.level import Level
from glowtown.mesh.model import Model
from glowtown.mesh.pose import matrices_of

_CORNERS = [kind.name.lower() for kind in WallKind][:4]
_STRAIGHTS = ("horizontal", "vertical", "window", "door", "damaged")
_DAMAGED_FROM_STAGE = 2
_PLAIN_FACADES = {
    pitched: next(i for i, f in enumerate(FACADES) if f.material == Material.PLASTER and f.pitched_roof == pitched)
    for pitched in (False, True)
}


@dataclass(frozen=True, eq=False)
class Kit:
    models: Mapping[str, Model]
    """Fitted and flattened, by the name of the piece."""
    colour: Bytes
    """On average, for the merged faces that stand in for it from afar."""


@dataclass(frozen=True, eq=False)
class Placements:
    """Instances of one of a kit's models."""

    poses: Floats
    """(n, 10): translation, rotation and scale."""
    floor: Ints
    stage: Bytes


def fit_kit(pieces: Mapping[str, Model], level: Level) -> Job[Kit]:
    """`pieces` has a horizontal or a vertical one at least."""
    plain = "horizontal" if "horizontal" in pieces else "vertical"
    fitter = KitFitter(pieces[plain], level)
    models = {}
    for name in [name for name in _STRAIGHTS if name in pieces]:
        models[name] = fitter.straight(pieces[name])
        yield 0.5
    for kind, name in enumerate(_CORNERS):
        if name in pieces:
            models[name] = fitter.corner(pieces[name], named=kind)
            yield 0.9
    return Kit(models, _average_colour(models[plain]))


def place_kit(city: CityModel, floors: Ints, kit: Kit) -> dict[str, Placements]:
    """The standing pieces of these floors, by the name of the model that shows them."""
    walls = city.walls
    names = list(kit.models)
    wall = city.walls_of(floors)
    wall = wall[(walls.health[wall] > 0) & (city.floors.state[walls.floor[wall]] == FloorState.STANDING)]
    kind = walls.kind[wall]
    stage = damage_stages(walls.health[wall], walls.material[wall])

    def model_for(*choices: str) -> int:
        return next((names.index(name) for name in choices if name in kit.models), -1)

    # A corner is one model if the kit has any corner, and otherwise two straight ones.
    corner_model = np.array([model_for(name, *_CORNERS) for name in _CORNERS] + [-1, -1])[kind]
    whole = (corner_model >= 0) & (walls.opening[wall] != Opening.DOOR)
    split = ~whole & (kind < WallKind.HORIZONTAL)
    row = np.concatenate([np.flatnonzero(~whole), np.flatnonzero(split)])
    side = np.concatenate([walls.side[wall[~whole]], (kind[split] + 3) % 4]).astype(np.intp)

    opening = walls.opening[wall[row]]
    blind = city.floors.blind_sides[walls.floor[wall[row]]] >> side & 1 > 0
    door = (opening == Opening.DOOR) & (side == walls.side[wall[row]])
    plain = np.array([model_for("vertical", "horizontal"), model_for("horizontal", "vertical")])[side % 2]
    # With a window in every other bay, the plain wall shows too.
    glazed = (opening != Opening.NONE) & ~blind & ((walls.x[wall[row]] + walls.y[wall[row]]) % 2 == 0)
    model = plain
    for name, wanted in (("window", glazed), ("damaged", stage[row] >= _DAMAGED_FROM_STAGE)):
        model = np.where(wanted & (name in kit.models), model_for(name), model)
    model = np.where(door, model_for("door"), model)

    poses = _poses(city, wall[row], side)
    derived = model < 0
    sets = [
        (model[~derived], row[~derived], poses[~derived]),
        (corner_model[whole], np.flatnonzero(whole), _poses(city, wall[whole], kind[whole].astype(np.intp))),
        *((plain[derived], row[derived], part) for part in _round_a_doorway(poses[derived], city.level)),
    ]
    model, row, poses = (np.concatenate(column) for column in zip(*sets, strict=True))
    chosen: dict[str, Bools] = {name: model == index for index, name in enumerate(names)}
    return {
        name: Placements(poses[its], walls.floor[wall[row[its]]], stage[row[its]])
        for name, its in chosen.items()
        if its.any()
    }


def faced_like(city: CityModel, kits: Mapping[int, Kit]) -> CityModel:
    """A view of the city, for meshing only, in which the types that have kits wear plain walls of their colour."""
    facade = city.buildings.facade.copy()
    tint = city.buildings.tint.copy()
    blind = city.floors.blind_sides.copy()
    for kind, kit in kits.items():
        its = city.buildings.type == kind
        facade[its] = _PLAIN_FACADES[city.level.legend.building_types[kind].style == "house"]
        tint[its] = kit.colour
        if "window" not in kit.models:
            blind[its[city.floors.building]] = city_model.ALL_SIDES
    buildings = replace(city.buildings, facade=facade, tint=tint)
    return replace(city, buildings=buildings, floors=replace(city.floors, blind_sides=blind))


def _poses(city: CityModel, walls: Ints, side: Ints) -> Floats:
    poses = np.ones((len(walls), 10))
    poses[:, 0] = (city.walls.x[walls] + 0.5) * city.level.cell_metres
    poses[:, 1] = city.level.base_of(city.floors.storey[city.walls.floor[walls]])
    poses[:, 2] = (city.walls.y[walls] + 0.5) * city.level.cell_metres
    poses[:, 3:7] = QUARTER_TURNS[(side - Side.SOUTH) % 4]
    return poses


def _round_a_doorway(poses: Floats, level: Level) -> list[Floats]:
    """For a kit with no door: the plain wall, squeezed to its left, to its right and above it."""
    jamb = (1 - city_model.DOOR_WIDTH) / 2
    along = matrices_of(poses)[:, :3, 0] * level.cell_metres
    parts = []
    above = 0, city_model.DOOR_HEIGHT, city_model.DOOR_WIDTH
    for shift, lift, width in (((jamb - 1) / 2, 0, jamb), ((1 - jamb) / 2, 0, jamb), above):
        part = poses.copy()
        part[:, :3] += along * shift + (0, lift * level.floor_metres, 0)
        part[:, 7:9] = width, 1 - lift
        parts.append(part)
    return parts


def _average_colour(model: Model) -> Bytes:
    """Of what faces the street, weighted by area."""
    total = np.zeros(3)
    weight = 1e-30
    for part in model.parts:
        material = model.materials[part.material]
        corners = part.positions[part.triangles]
        areas = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2])
        colours = np.tile(to_srgb(material.colour[:3]) * 255, (len(areas), 1))
        if part.colours is not None:
            colours *= part.colours[part.triangles[:, 0], :3] / 255
        if material.image is not None and part.uvs is not None:
            texels = model.images[material.image].rgba
            u, v = (part.uvs[part.triangles].mean(axis=1) % 1 * (texels.shape[1] - 1, texels.shape[0] - 1)).T
            colours *= texels[v.astype(np.intp), u.astype(np.intp), :3] / 255
        total += areas @ colours
        weight += float(areas.sum())
    return np.asarray(total / weight, np.uint8)
