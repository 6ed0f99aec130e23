"""The looks that a building can have. `textures` paints them."""

from dataclasses import dataclass

from glowtown.city.model import Material
from glowtown.level.legend import Colour

_NATURAL = ((255, 255, 255), (255, 238, 226), (230, 226, 228), (250, 246, 232))
_PASTELS = ((255, 250, 240), (255, 226, 164), (255, 200, 178), (196, 226, 206), (190, 216, 240), (250, 212, 212))
_GLAZING = ((255, 255, 255), (206, 255, 236), (214, 226, 255), (255, 236, 210))
_CLADDING = ((255, 255, 255), (168, 206, 232), (176, 216, 186), (244, 214, 150), (232, 158, 136))


@dataclass(frozen=True)
class Facade:
    name: str
    style: str
    material: Material
    tints: tuple[Colour, ...]
    pitched_roof: bool = False


FACADES = (
    Facade("red brick house", "house", Material.BRICK, _NATURAL, pitched_roof=True),
    Facade("shuttered house", "house", Material.PLASTER, _PASTELS, pitched_roof=True),
    Facade("buff brick house", "house", Material.BRICK, _NATURAL, pitched_roof=True),
    Facade("brick shop", "shop", Material.BRICK, _NATURAL),
    Facade("painted shop", "shop", Material.PLASTER, _PASTELS),
    Facade("glass office", "office", Material.GLASS, _GLAZING),
    Facade("ribbon office", "office", Material.CONCRETE, _NATURAL),
    Facade("stone office", "office", Material.CONCRETE, _NATURAL),
    Facade("metal factory", "factory", Material.METAL, _CLADDING),
    Facade("brick factory", "factory", Material.BRICK, _NATURAL),
)
