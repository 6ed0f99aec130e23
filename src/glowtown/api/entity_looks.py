"""An entity's model, colour, animation and light."""

from glowtown.api.entity_base import EntityBase
from glowtown.api.model import Model, animation_names, asset_of
from glowtown.assets.manager import Asset
from glowtown.core import checks
from glowtown.core.api import Colour, Vec3
from glowtown.core.arrays import vec3
from glowtown.core.colour import parse_colour, to_linear
from glowtown.core.errors import suggest
from glowtown.world.entities import Light
from glowtown.world.playback import Playback
from glowtown.world.world import TICK_SECONDS


class EntityLooks(EntityBase):
    __slots__ = ()

    @property
    def model(self) -> Model | None:
        """What it shows. Set it to a model, a file or a shape's name, or to nothing."""
        asset = self._runtime.entities.visuals.model_of(self._row())
        return Model(self._runtime, asset) if isinstance(asset, Asset) else None

    @model.setter
    def model(self, value: Model | str | None) -> None:
        asset = asset_of(value) if isinstance(value, Model) else self._runtime.load_model(value) if value else None
        self._runtime.entities.visuals.show(self._row(), asset, hidden=not self.visible)
        self._runtime.simulation.bodies.reshape(self._id)

    @property
    def visible(self) -> bool:
        """Whether its model is drawn."""
        return not self._runtime.entities.visuals.is_hidden(self._row())

    @visible.setter
    def visible(self, value: bool) -> None:
        visuals, row = self._runtime.entities.visuals, self._row()
        if bool(value) == visuals.is_hidden(row):
            visuals.show(row, visuals.model_of(row), hidden=not value)

    @property
    def colour(self) -> Vec3:
        """Red, green and blue from 0 to 1, which multiply its model's."""
        return vec3(self._runtime.entities.visuals.colours[self._row()])

    @colour.setter
    def colour(self, value: Colour) -> None:
        visuals, row = self._runtime.entities.visuals, self._row()
        visuals.colours[row] = parse_colour(value)[:3]
        visuals.touch(row)

    def play(self, animation: str, *, loop: bool = True, fade: float = 0.2) -> None:
        """Start an animation, cross-fading over `fade` seconds. Asking again for the one that loops does nothing."""
        visuals, row = self._runtime.entities.visuals, self._row()
        asset, before = visuals.model_of(row), visuals.playbacks.get(row)
        if not isinstance(asset, Asset):
            raise ValueError("This entity has no model, so it has no animations.")
        checks.text(animation, "animation")
        if self._runtime.state_of(asset) == "ready" and animation not in (names := animation_names(asset)):
            raise ValueError(f"{asset.request.path} has no animation {animation!r}. {suggest(animation, names)}")
        if not (loop and before and before.loop and before.name == animation):
            now = self._runtime.simulation.world.tick * TICK_SECONDS
            before = before and before.without_finished_fades(now)
            visuals.playbacks[row] = Playback(animation, now, bool(loop), checks.amount(fade, "fade"), before)
            visuals.touch(row)

    def add_light(self, *, colour: Colour = "#ffd9a0", strength: float = 1, reach: float = 10) -> None:
        """Light what is within `reach` metres, in place of any light that it had. Strength 1 is a street lamp."""
        linear = to_linear(parse_colour(colour)[:3]) * checks.number(strength, "strength", 0, 1000)
        self._runtime.entities.lights[self._row()] = Light(vec3(linear), checks.number(reach, "reach", 0.01, 1000))

    def remove_light(self) -> None:
        """It needn't have one."""
        self._runtime.entities.lights.pop(self._row(), None)
