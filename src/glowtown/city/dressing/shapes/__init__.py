"""The model of each Kind, at three levels of detail."""

from collections.abc import Callable
from functools import partial

from glowtown.city.dressing.shapes import fittings, plants, street
from glowtown.city.dressing.shapes.modelling import Shape
from glowtown.city.dressing.things import Kind

_MODELLERS: dict[Kind, Callable[[int], Shape]] = {
    Kind.OAK: plants.oak,
    Kind.LIME: plants.lime,
    Kind.POPLAR: plants.poplar,
    Kind.PINE: plants.pine,
    Kind.BUSH: plants.bush,
    Kind.LAMP: street.lamp,
    Kind.SALOON: partial(street.car, street.SALOON),
    Kind.HATCHBACK: partial(street.car, street.HATCHBACK),
    Kind.VAN: partial(street.car, street.VAN),
    Kind.AWNING: fittings.awning,
    Kind.SIGN: fittings.sign,
    Kind.VENT: fittings.vent,
    Kind.AIR_CONDITIONER: fittings.air_conditioner,
    Kind.TANK: fittings.tank,
    Kind.STAIR_HEAD: fittings.stair_head,
    Kind.SKYLIGHT: fittings.skylight,
    Kind.PLANTER: plants.planter,
    Kind.CHIMNEY: fittings.chimney,
}


def shape_of(kind: Kind, detail: int) -> Shape:
    return _MODELLERS[kind](detail)
