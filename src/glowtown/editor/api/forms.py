"""The settings of whatever is selected, of the level and of its models, as lists of fields made from their schemas."""

import dataclasses
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from glowtown.core.api import Data, python_only
from glowtown.core.colour import colour_text
from glowtown.core.errors import GlowtownError
from glowtown.core.fields import settings_of
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.core.quat import Quat
from glowtown.core.text import decode_text
from glowtown.editor.api.edits import Edits
from glowtown.editor.viewport import Viewport
from glowtown.level.components import PARTS, SHAPES, Identity, ScriptSettings
from glowtown.level.legend import FLOOR_LIMITS
from glowtown.level.level import MATERIALS, OPENINGS
from glowtown.level.objects import PlacedObject
from glowtown.mesh.model import Model
from glowtown.project.script_settings import declared_settings, kind_of
from glowtown.render.surface_shader import read_surface_shader
from glowtown.sound.built_in import BUILT_IN

_SECTIONS = {
    "identity": [*settings_of(Identity)],
    "transform": ["position", "rotation", "scale"],
    "script": [*settings_of(ScriptSettings)],
    "visual": ["model", "colour", "visible", "animation"],
    "text": ["text", "font"],
    "shader": ["shader", "shader_values"],
    "parts": ["hidden_parts", "bone", "morphs"],
}
_SECTIONS["material"] = [
    name for name in settings_of(PlacedObject) if name not in chain(["prefab"], *_SECTIONS.values())
]
_ASSET_FIELDS = {"model": "model", "script": "script", "file": "sound", "legend": "legend"}
_ASSET_FIELDS |= {"texture": "image", "font": "font", "shader": "shader"}
_BUILT_IN = {"model": tuple(SHAPES), "sound": BUILT_IN}
_FIRST = ("time_of_day", "fog", "seed")
_NOT_FOR_FORMS = ("generator", "map", "pixel_size")
_FRAMES_TO_LET_GO = 3
_MOST_CHECKED = 20
_KINDS = {bool: "flag", int: "whole", float: "number", str: "text", tuple: "numbers"}
_AXES = (1, 0, 0), (0, 1, 0), (0, 0, 1)


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    """flag, whole, number, numbers, text, words, colour, optional_colour, sky or choice."""
    value: Data
    doc: str
    least: float = -LARGEST_NUMBER
    most: float = LARGEST_NUMBER
    choices: list[str] | None = None
    accepts: str | None = None
    """The kind of asset that can be dropped on it."""
    mixed: bool = False
    """Whether the selected objects differ in it. Its value is then that of the last."""


@dataclass(frozen=True)
class Clip:
    name: str
    seconds: float
    playing: bool


def described(schema: "dataclasses.Field[Any]", value: Any) -> Field:
    about = schema.metadata
    kind = {"size": "numbers"}.get(about.get("kind", ""), about.get("kind")) or _KINDS[type(schema.default)]
    least, most = about["limits"] or (-LARGEST_NUMBER, LARGEST_NUMBER)
    if about["choices"]:
        return Field(schema.name, "choice", value, about["doc"], choices=list(about["choices"]))
    value = colour_text(value) if kind in ("colour", "sky") else value
    kind = "optional_colour" if kind == "colour" and not schema.default else kind
    value = ", ".join(value) if kind == "words" else list(value) if kind == "numbers" else value
    return Field(schema.name, kind, value, about["doc"], least, most)


def _with_mixed(fields: list[Field], settings: Sequence[Any]) -> list[Field]:
    def is_mixed(name: str) -> bool:
        name, _, key = name.partition(".")
        values = [*map(operator.attrgetter(name), settings)]
        values = [table.get(key) for table in values] if key else values
        return values.count(values[-1]) < len(values)

    return [replace(field, mixed=is_mixed(field.name)) for field in fields] if len(settings) > 1 else fields


def angles_of(rotation: Sequence[float]) -> list[float]:
    """Degrees about x, y and z. Z applies first and y last, so that turning on the spot never locks."""
    x, y, z, w = (part / math.hypot(*rotation) for part in rotation)
    sine = 2 * (w * x - y * z)
    if abs(sine) > 0.9999999:
        turns = math.copysign(math.pi / 2, sine), math.atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z)), 0.0
    else:
        about_y = math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y))
        turns = math.asin(sine), about_y, math.atan2(2 * (x * y + w * z), 1 - 2 * (x * x + z * z))
    return [round(math.degrees(turn), 2) + 0.0 for turn in turns]


def rotation_of(angles: Sequence[float]) -> list[float]:
    x, y, z = (Quat.from_axis_angle(axis, turn) for axis, turn in zip(_AXES, angles, strict=True))
    return [float(part) for part in y * x * z]


class Forms:
    """A form is one of the `_SECTIONS`, body, light, sound, building, wall, level, "pond N" or "import PATH".

    "import" alone is for the selected objects' models.
    Those of objects show the one selected last, and change all that are selected.
    """

    version: int

    def __init__(self, viewport: Viewport, edits: Edits) -> None:
        self._document = viewport.document
        self._viewport = viewport
        self._edits = edits
        self._shown = viewport.selection
        self._waited = 0
        self.version = 0
        self._library_revision = -1
        self._is_box_selecting = False
        self._resolved: tuple[object, list[PlacedObject]] = None, []
        self._typed: tuple[list[float], list[float]] | None = None
        """A rotation, and the angles that it was given as: others mean the same, but would jump under a drag."""

    @property
    def subject(self) -> str | None:
        """Differs for each object, building and wall piece that is selected last."""
        shown = self._shown
        return str(subject) if (subject := shown.objects[-1:] or shown.wall or shown.building) else None

    def objects(self) -> list[int]:
        """The last two of those that the forms are about, which is enough to tell one from several."""
        return [each for each in self._shown.objects[-2:] if each in self._document]

    def missing(self) -> list[str]:
        ids = filter(self._document.__contains__, self._shown.objects[-_MOST_CHECKED:])
        return list(dict.fromkeys(path for each in ids for path in self._document.missing(each)))

    def clips(self) -> list[Clip]:
        """The animations in the model of the object that was selected last."""
        model = next((self._model_of(self._document.resolved(each)) for each in self.objects()[-1:]), None)
        previewed = self._viewport.context.scene.previewed
        playing = previewed and previewed[1]
        return [Clip(each.name, each.seconds, each.name == playing) for each in (model.animations if model else ())]

    def preview(self, name: str) -> None:
        """Play an animation in the view until the selection changes, or with "" stop. The level stays as it is."""
        ids = self.objects()
        self._viewport.context.scene.preview((ids[-1], name) if ids and name else None)
        self.version += 1

    def fields(self, form: str) -> list[Field]:
        """None at all if there is no such thing now, as for the body of an object that has none."""
        document = self._document
        kind, _, which = form.partition(" ")
        if kind in ("building", "wall"):
            return self._of_building() if kind == "building" else self._of_wall()
        if kind == "level":
            others = [name for name in settings_of(document.settings) if name not in (*_FIRST, *_NOT_FOR_FORMS)]
            return self._of(document.settings, [*_FIRST, *others])
        if kind == "pond":
            return [field for pond in document.settings.ponds[int(which) - 1 : int(which)] for field in self._of(pond)]
        if kind == "import":
            options = [*map(document.import_options, self._models(which))]
            return _with_mixed(self._of(options[-1]), options) if options else []
        if not (selected := self._selected()):
            return []
        if kind in PARTS:
            parts = [part for placed in selected if (part := getattr(placed, kind))]
            return _with_mixed(self._of(parts[-1]), parts) if parts else []
        fields = _with_mixed(self._of_object(kind, selected[-1]), selected)
        return [*fields, *self._of_script(selected)] if kind == "script" else fields

    def is_part_mixed(self, part: str) -> bool:
        return len({getattr(placed, part) is None for placed in self._selected()}) > 1

    def match(self, form: str, name: str) -> None:
        """Give all the selected objects the value that a mixed field shows."""
        for field in self.fields(form):
            if field.name == name and form == "transform":
                self._edits.edit(
                    f"Set {name}", self._document.set, self._ids(), name, getattr(self._selected()[-1], name)
                )
            elif field.name == name:
                self.set(form, name, field.value)

    def _of_object(self, kind: str, placed: PlacedObject) -> list[Field]:
        if kind == "shader":
            return [*self._of(placed, ["shader"]), *self._of_uniforms(placed)]
        if kind == "parts":
            return [*self._of(placed, ["hidden_parts", "bone"]), *self._of_morphs(placed)]
        fields = {field.name: field for field in self._of(placed, _SECTIONS[kind])}
        if rotation := fields.get("rotation"):
            angles = self._angles(rotation.value)
            fields["rotation"] = replace(rotation, value=angles, doc="In degrees about x, y and z.")
        if "animation" in fields and (model := self._model_of(placed)) and model.animations:
            choices = dict.fromkeys(["", *(each.name for each in model.animations), placed.animation])
            fields["animation"] = replace(fields["animation"], kind="choice", choices=list(choices))
        return list(fields.values())

    def set(self, form: str, name: str, value: Data) -> None:
        self._edits.edit(f"Set {name.replace('_', ' ')}", self._apply, form, name, value, held=True)
        if name == "animation" and (value == "" or any(clip.name == value for clip in self.clips())):
            self.preview(str(value))

    def set_part(self, part: str, present: bool) -> None:
        """Give a body, a light or a sound to those that have none, or take it from all."""
        ids = [each for each in self._ids() if bool(getattr(self._document.resolved(each), part)) != present]
        step = f"{'Add' if present else 'Remove'} {part}"
        self._edits.edit(step, self._document.set, ids, part, {} if present else None)

    def pin(self) -> int | None:
        """That of the selected building."""
        building = self._shown.building and self._document.building_at(self._shown.building)
        return building.pin if building else None

    @python_only
    def follow_selection(self, is_editing: bool) -> None:
        """A click that selects something also ends typing, and the last of the text must not go to the wrong thing."""
        if (loaded := self._viewport.context.library.revision) != self._library_revision:
            self._library_revision = loaded
            self.version += 1
        if self._viewport.selection != self._shown:
            self._waited += 1
            if not is_editing or self._waited > _FRAMES_TO_LET_GO:
                self._shown = self._viewport.selection
                self._waited = 0
                self._is_box_selecting = self._viewport.mouse.gesture is not None
                self.preview("")
        elif self._is_box_selecting and not self._viewport.mouse.gesture:
            self._is_box_selecting = False
            self.version += 1

    def _apply(self, form: str, name: str, value: Any) -> None:
        document = self._document
        kind, _, which = form.partition(" ")
        if kind == "building" and self._shown.building:
            document.set_building(self._shown.building, name, value)
        elif kind == "wall" and self._shown.wall:
            document.set_wall(self._shown.wall, name, value)
        elif kind == "level":
            document.set_setting(name, value)
        elif kind == "pond":
            document.set_pond(int(which) - 1, name, value)
        elif kind == "import":
            for model in self._models(which):
                document.set_import_option(model, name, value)
        elif name.startswith("data."):
            script = self._selected()[-1].script
            document.set([each for each in self._ids() if document.resolved(each).script == script], name, value)
        elif kind in PARTS:
            ids = [each for each in self._ids() if getattr(document.resolved(each), kind)]
            document.set(ids, f"{kind}.{name}", value)
        elif kind == "transform" and self.objects():
            self._transform(name, value)
        elif kind in _SECTIONS and "." in name:
            table, _, key = name.partition(".")
            for each in self._ids():
                document.set([each], table, getattr(document.resolved(each), table) | {key: value})
        elif name in ("tags", "hidden_parts"):
            document.set(self._ids(), name, [word.strip() for word in value.split(",") if word.strip()])
        else:
            document.set(self._ids(), name, value)

    def _transform(self, name: str, numbers: list[float]) -> None:
        """Only the axes that were changed, so that setting y levels a row of objects and doesn't heap them up."""

        def numbers_of(each: int) -> list[float]:
            value = getattr(self._document.resolved(each), name)
            return self._angles(value) if name == "rotation" else list(value)

        shown = self.objects()[-1]
        before = numbers_of(shown)
        for each in self._ids():
            new = [now if now != was else own for now, was, own in zip(numbers, before, numbers_of(each), strict=True)]
            self._document.set(each, name, rotation_of(new) if name == "rotation" else new)
        if name == "rotation":
            self._typed = list(self._document.resolved(shown).rotation), list(numbers)

    def _ids(self) -> list[int]:
        return [each for each in self._shown.objects if each in self._document]

    def _selected(self) -> list[PlacedObject]:
        """While a box is being dragged, only the last two: it may take in thousands in every frame."""
        if self._is_box_selecting:
            return [*map(self._document.resolved, self.objects())]
        if (key := (self._shown.objects, self._document.revision)) != self._resolved[0]:
            self._resolved = key, [*map(self._document.resolved, self._ids())]
        return self._resolved[1]

    def _models(self, path: str) -> list[str]:
        """That model file, or with "" those of the selected objects. The one to show is last."""
        paths = dict.fromkeys([path] if path else (placed.model for placed in reversed(self._selected())))
        return [each for each in reversed(paths) if each in self._document.assets()["model"]]

    def _model_of(self, placed: PlacedObject) -> Model | None:
        imported = self._viewport.context.library.named(placed.model).imported if placed.model else None
        return imported.model if imported else None

    def _of_script(self, selected: list[PlacedObject]) -> list[Field]:
        """The settings that the last one's script declares. They are kept in each object's data."""
        script = selected[-1].script
        try:
            text = decode_text(self._document.file(script) or b"") if script else ""
        except GlowtownError:
            return []
        fields = []
        for setting in declared_settings(text, script):
            values = [each.data.get(setting.name, setting.default) for each in selected if each.script == script]
            value = values[-1] if kind_of(values[-1]) else setting.default
            kind = kind_of(value) or "text"
            kind = "number" if kind == "whole" and isinstance(setting.default, float) else kind
            least, most = setting.limits or (-LARGEST_NUMBER, LARGEST_NUMBER)
            doc = setting.doc or f"A setting of {script}."
            value = list(value) if kind == "numbers" else value
            mixed = any(each != values[-1] for each in values)
            fields.append(Field(f"data.{setting.name}", kind, value, doc, least, most, mixed=mixed))
        return fields

    def _of(self, settings: Any, names: Any = None) -> list[Field]:
        schemas = settings_of(settings)
        return [self._with_files(described(schemas[name], getattr(settings, name))) for name in names or schemas]

    def _of_uniforms(self, placed: PlacedObject) -> list[Field]:
        """A shader that can't be read has none. The view says what is wrong with it."""
        try:
            text = decode_text(self._document.mount.read(placed.shader)) if placed.shader else None
            uniforms = read_surface_shader(text, placed.shader).uniforms if text else {}
        except GlowtownError:
            return []
        fields = []
        for name, uniform in uniforms.items():
            given = placed.shader_values.get(name, uniform.plain_initial)
            numbers = [*given, 1.0, 1.0][: uniform.size] if isinstance(given, tuple) else [given] * uniform.size
            kind, value = ("numbers", numbers) if uniform.size > 1 else ("number", numbers[0])
            fields.append(Field(f"shader_values.{name}", kind, value, f"The shader's {uniform.type} {name}."))
        return fields

    def _of_morphs(self, placed: PlacedObject) -> list[Field]:
        nodes = model.nodes if (model := self._model_of(placed)) else ()
        usual = {
            name: weight for node in nodes for name, weight in zip(node.morph_names, node.morph_weights, strict=True)
        }
        weights = (usual | placed.morphs).items()
        return [Field(f"morphs.{name}", "number", weight, "A morph target's weight.", 0, 1) for name, weight in weights]

    def _with_files(self, field: Field) -> Field:
        if field.kind == "sky":
            return replace(field, choices=list(self._document.assets()["image"]), accepts="image")
        if not (kind := _ASSET_FIELDS.get(field.name)):
            return field
        choices = dict.fromkeys(["", *_BUILT_IN.get(kind, ()), *self._document.assets().get(kind, ()), field.value])
        return replace(field, kind="choice", choices=list(choices), accepts=kind)

    def _angles(self, rotation: Any) -> list[float]:
        return self._typed[1] if self._typed and self._typed[0] == list(rotation) else angles_of(rotation)

    def _of_building(self) -> list[Field]:
        if not (building := self._shown.building and self._document.building_at(self._shown.building)):
            return []
        types = [kind.name for kind in self._document.legend.building_types]
        return [
            Field("type", "choice", building.type, "One of the legend's kinds of building.", choices=types),
            Field("floors", "whole", building.floors, "How many it has.", 1, FLOOR_LIMITS[1]),
            Field("material", "choice", building.material, "Of its walls.", choices=list(MATERIALS)),
            Field(
                "interior", "flag", building.interior, "Whether it has rooms, stairs and furniture, if its type does."
            ),
        ]

    def _of_wall(self) -> list[Field]:
        if not (wall := self._shown.wall and self._document.wall_at(self._shown.wall)):
            return []
        return [
            Field("opening", "choice", wall.opening, "What is in this piece of wall.", choices=list(OPENINGS)),
            Field("damage", "number", wall.damage, "At 1 it is gone.", 0, 1),
        ]
