"""Makes and destroys the entities of the level in play, and starts and stops their bodies, sounds and scripts."""

from collections.abc import Callable, Iterable

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Float3, float3
from glowtown.core.poses import POSITION
from glowtown.level.components import SoundSettings
from glowtown.level.objects import PlacedObject
from glowtown.project.models import GameModels
from glowtown.project.spawning import spawn
from glowtown.runtime.sound import SoundSystem
from glowtown.scripting.manager import Scripts
from glowtown.scripting.script import Script
from glowtown.sim.animations import Animations
from glowtown.sim.simulation import Simulation
from glowtown.world.world import TICK_SECONDS


class Spawner:
    def __init__(
        self,
        simulation: Simulation,
        models: GameModels,
        scripts: Scripts,
        sound: SoundSystem,
        handle_of: Callable[[int], object],
    ) -> None:
        """`handle_of` gives what an entity's scripts have as `self`."""
        self.scripts: dict[int, list[tuple[str, Script]]] = {}
        """By entity, each with its path."""
        self.animations = Animations(simulation.world.entities)
        self._simulation = simulation
        self._entities = simulation.world.entities
        self._models = models
        self._manager = scripts
        self._sound = sound
        self._handle_of = handle_of
        self._going: set[int] = set()

    def spawn(
        self,
        objects: Iterable[PlacedObject],
        parent: int | None = None,
        model: Asset | None = None,
        scripted: bool = True,
    ) -> tuple[list[int], list[Script]]:
        """From resolved objects: all of them, or none. Returns their ids, and their scripts for the caller to start.

        `model` is theirs, if the caller has it already.
        """
        entities = self._entities
        model_named = (lambda _: model) if model else self._models.named
        seconds = self._simulation.world.tick * TICK_SECONDS
        ids: list[int] = []
        paths = {}
        try:
            for placed in objects:
                rows = spawn(entities, placed, model_named, parent, seconds)
                ids += map(entities.ids.item, rows)
                if entities.bones:
                    self.animations.follow_bones(self._simulation.world.tick, rows)
                for row, entity_id in zip(rows, ids[-len(rows) :], strict=True):
                    if body := entities.get(row, "body"):
                        self._simulation.bodies.add(entity_id, body)
                    if sound := entities.get(row, "sound"):
                        self.play_sound(entity_id, sound)
                    paths[entity_id] = entities.get(row, "script").script
            return ids, [self.add_script(*each) for each in paths.items() if each[1] and scripted]
        except Exception:
            for entity_id in ids:
                self._remove(entity_id)
            raise

    def add_script(self, entity_id: int, path: str) -> Script:
        script = self._manager.attach(path, self._handle_of(entity_id))
        if self._entities.row_of(entity_id) is None:
            script.detach()  # its top level destroyed it
        else:
            self.scripts.setdefault(entity_id, []).append((path, script))
            self._simulation.bodies.listen(entity_id)
        return script

    def play_sound(self, entity_id: int, sound: SoundSettings) -> None:
        def follow() -> Float3 | None:
            row = self._entities.row_of(entity_id)
            return None if row is None else float3(self._entities.poses[row, POSITION])

        if not sound.file:
            raise ValueError("sound must be a name, not empty text.")
        self._sound.play(sound.file, sound.volume, loop=sound.loop, reach=sound.reach, position=follow(), follow=follow)

    def tell(self, entity_id: int, hook: str, *arguments: object) -> None:
        for _, script in list(self.scripts.get(entity_id, ())):
            script.call(hook, *arguments)

    def destroy(self, entity_id: int) -> None:
        entities = self._entities
        if entity_id in self._going or (row := entities.row_of(entity_id)) is None:
            return
        self._going.add(entity_id)
        try:
            self.tell(entity_id, "on_destroy")
            for child in entities.ids[list(entities.children.get(row, ()))].tolist():
                self.destroy(child)
        finally:
            self._going.remove(entity_id)
            self._remove(entity_id)

    def close(self) -> None:
        """The level is over. Scripts stop without a hook."""
        for scripts in self.scripts.values():
            for _, script in scripts:
                script.detach()
        self._simulation.world.tweens.close()
        self._simulation.bodies.close()

    def _remove(self, entity_id: int) -> None:
        if (row := self._entities.row_of(entity_id)) is None:
            return
        for _, script in self.scripts.pop(entity_id, ()):
            script.detach()
        self._simulation.bodies.remove(entity_id)
        self._entities.remove(row)
