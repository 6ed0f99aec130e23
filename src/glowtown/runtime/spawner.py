"""The entities of the level in play, with the parts that the world doesn't hold: scripts, sounds and data."""

from dataclasses import replace
from typing import TYPE_CHECKING

from glowtown.api.entity import Entity
from glowtown.assets.manager import Asset
from glowtown.core import checks
from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.plain_data import EntityData
from glowtown.core.poses import to_world
from glowtown.level.objects import PlacedObject, prefab_name, prefab_path
from glowtown.level.project import read_prefab
from glowtown.level.sound import SoundSettings
from glowtown.mesh.shapes import SHAPES
from glowtown.scripting import Script
from glowtown.world.playback import Playback
from glowtown.world.world import TICK_SECONDS

if TYPE_CHECKING:
    from glowtown.runtime.runtime import Runtime

MOST_ENTITIES = 1_000_000


class Cast:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self.data = EntityData()
        self.scripts: dict[int, list[tuple[str, Script]]] = {}
        self.sounds: dict[int, SoundSettings] = {}
        self._prefabs: dict[str, PlacedObject] = {}
        self._going: set[int] = set()

    def resolved(self, placed: PlacedObject, within: tuple[str, ...] = ()) -> PlacedObject:
        """With its prefab, and those of its children, filled in."""
        if placed.children:
            placed = replace(placed, children=tuple(self.resolved(child, within) for child in placed.children))
        return placed.over(self._prefab(placed.prefab, within)) if placed.prefab else placed

    def spawn(
        self, objects: list[PlacedObject], parent: int | None = None, asset: Asset | None = None
    ) -> tuple[list[Entity], list[Script]]:
        """From resolved objects: all of them, or none. Their scripts are returned for the caller to start."""
        made: list[tuple[Entity, PlacedObject]] = []
        try:
            roots = [self._place(placed, parent, asset, made) for placed in objects]
            scripted = [(entity._id, placed.script) for entity, placed in made if placed.script]
            scripts = [self.add_script(*each) for each in scripted if self._runtime.runs_scripts]
        except Exception:
            for entity, _ in made:
                self._remove(entity._id)
            raise
        return roots, scripts

    def add_script(self, entity_id: int, path: str) -> Script:
        script = self._runtime.scripts.attach(path, Entity(self._runtime, entity_id))
        if self._runtime.entities.row_of(entity_id) is None:
            self._runtime.scripts.detach(script)  # its top level destroyed it
        else:
            self.scripts.setdefault(entity_id, []).append((path, script))
            self._runtime.simulation.bodies.listen(entity_id)
        return script

    def add_sound(self, entity: Entity, sound: SoundSettings) -> None:
        if sound.loop:
            self.sounds[entity._id] = sound
        self._runtime.sound.play(sound.file, at=entity, volume=sound.volume, loop=sound.loop, reach=sound.reach)

    def tell(self, entity_id: int, hook: str, *arguments: object) -> None:
        for _, script in list(self.scripts.get(entity_id, ())):
            script.call(hook, *arguments)

    def destroy(self, entity_id: int) -> None:
        entities = self._runtime.entities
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

    def dismiss(self) -> None:
        """The level is over. Scripts stop without a hook."""
        for scripts in self.scripts.values():
            for _, script in scripts:
                self._runtime.scripts.detach(script)
        for table in (self.data, self.scripts, self.sounds, self._prefabs):
            table.clear()

    def _remove(self, entity_id: int) -> None:
        if (row := self._runtime.entities.row_of(entity_id)) is None:
            return
        for _, script in self.scripts.pop(entity_id, ()):
            self._runtime.scripts.detach(script)
        self.data.forget(entity_id)
        self.sounds.pop(entity_id, None)
        self._runtime.simulation.bodies.remove(entity_id)
        self._runtime.entities.remove(row)

    def _place(
        self, placed: PlacedObject, parent: int | None, asset: Asset | None, made: list[tuple[Entity, PlacedObject]]
    ) -> Entity:
        runtime, entities = self._runtime, self._runtime.entities
        if len(entities) >= MOST_ENTITIES:
            raise ValueError(f"There are already {MOST_ENTITIES:,} entities, which is the limit. Destroy some.")
        pose = *placed.position, *checks.rotation(placed.rotation), *placed.scale
        asset = asset or (runtime.models.named(placed.model) if placed.model else None)
        row = entities.add(asset, pose if parent is None else to_world(entities.poses[parent].tolist(), pose))
        made.append((entity := runtime.entity_at(row), placed))
        if parent is not None:
            entities.set_parent(row, parent)
            entities.children[parent][row] = pose
        if placed.name or placed.tags:
            entity.name, entity.tags = placed.name, placed.tags
        if placed.colour != "white":
            entity.colour = placed.colour
        if not placed.visible:
            entity.visible = False
        if placed.animation:
            entities.visuals.playbacks[row] = Playback(placed.animation, runtime.simulation.world.tick * TICK_SECONDS)
        if placed.data:
            self.data.update(entity._id, placed.data)
        if light := placed.light:
            entity.add_light(colour=light.colour, strength=light.strength, reach=light.reach)
        if placed.body:
            runtime.simulation.bodies.add(entity._id, placed.body)
        if placed.sound:
            self.add_sound(entity, placed.sound)
        for child in placed.children:
            self._place(child, row, None, made)
        return entity

    def _prefab(self, name: str, within: tuple[str, ...]) -> PlacedObject:
        source, path, name = self._runtime.source, prefab_path(name), prefab_name(name)
        if name in within:
            circle = " > ".join((*within, name))
            raise GlowtownError(f"{source.files.describe(path)}: this prefab contains itself ({circle}). Take it out.")
        if name not in self._prefabs:
            if source.files.read_optional(path) is None:
                files = [file for file in source.files.files() or [] if file.lower().startswith("prefabs/")]
                known = [*SHAPES, *map(prefab_name, files)]
                fix = suggest(name, known)
                raise GlowtownError(f'{source.files.describe(path)}: there is no shape or prefab "{name}". {fix}')
            prefab, notes = read_prefab(*source.read(path))
            source.warn_all(notes)
            self._prefabs[name] = self.resolved(prefab, (*within, name))
        return self._prefabs[name]
