"""A project's stored formats: game.toml, which people write, and levels and prefabs, which tools do too."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from glowtown.core.fields import colour_setting, setting, settings_of, sky_setting, to_table, words_setting
from glowtown.core.limits import FARTHEST_POND_METRES, MOST_PONDS, POND_DEPTH_LIMITS, POND_RADIUS_LIMITS
from glowtown.level.image import MAX_SIDE
from glowtown.level.json_text import JsonText, json_bytes
from glowtown.level.level import DressingArea, Pin, dressing_area_values, pin_values, read_dressing_areas, read_pins
from glowtown.level.objects import (
    ModelSettings,
    PlacedObject,
    object_values,
    read_model_settings,
    read_object,
    read_objects,
)
from glowtown.level.python_settings import PythonSettings, read_python_settings
from glowtown.level.settings_file import Format, JsonFile, SettingsFile, TomlFile, Values
from glowtown.level.ui_settings import UiSettings, read_ui_settings, ui_values

GAME_FILE = "game.toml"
SCRIPT_SUFFIXES = (".lua", ".py")
USUAL_SCRIPTS = ("scripts/main.lua", "scripts/main.py")
CLIENT_SCRIPTS = ("scripts/client.lua", "scripts/client.py")
GAME_FORMAT = Format()
LEVEL_FORMAT = Format()
PREFAB_FORMAT = Format()
MODULES = ("physics", "sound", "ui", "ai", "net")


@dataclass(frozen=True)
class GameSettings:
    title: str = setting("", "The name on the window and the web page.")
    description: str = setting("", "A sentence or two, shown while the web page loads.")
    icon: str = setting("", "A square picture for its window, page and launcher. By default, one is made of the map.")
    credit: str = setting("", "A line that is always on show, for data whose licence asks for one.", (0, 200))
    level: str = setting("level.json", "The level that the game starts in.")
    fixed_camera: bool = setting(False, "Keep to the follow camera, and leave out the faces that it can't see.")
    script: str = setting("", "The game's script. By default, scripts/main.lua or scripts/main.py if it exists.")
    id: str = setting("", "Tells its saves from every other game's. Change it only in a copy that is a new game.")
    save_name: str = setting("", "If it was played with Glowtown 0.1, the title that its saves were kept under.")
    include: tuple[str, ...] = words_setting("More files to pack and publish, as patterns like those in .gitignore.")
    exclude: tuple[str, ...] = words_setting("Files never to pack or publish, as such patterns.")
    models: Mapping[str, ModelSettings] = field(default_factory=dict)
    modules: Mapping[str, bool] = field(default_factory=dict)
    """False leaves one out. True has a page fetch it before play, even if no script seems to use it."""
    ui: UiSettings = field(default_factory=UiSettings)
    python: PythonSettings = field(default_factory=PythonSettings)
    unknown: Values = field(default_factory=dict)

    def wants(self, module: str) -> bool:
        return self.modules.get(module, True)


@dataclass(frozen=True)
class PondSettings:
    position: tuple[float, ...] = setting((0.0, 0.0, 0.0), "The middle of its foot, in metres.")
    radius: float = setting(4.0, "Of the water, in metres.", POND_RADIUS_LIMITS)
    depth: float = setting(0.8, "In metres.", POND_DEPTH_LIMITS)
    unknown: Values = field(default_factory=dict)


def check_ponds(ponds: tuple[PondSettings, ...]) -> tuple[PondSettings, ...]:
    if len(ponds) > MOST_PONDS:
        raise ValueError(f"a level can have at most {MOST_PONDS} ponds. Remove some.")
    if any(abs(part) > FARTHEST_POND_METRES for pond in ponds for part in pond.position):
        raise ValueError(f"a pond must lie within {FARTHEST_POND_METRES:,} metres of the origin. Move it nearer.")
    return ponds


def read_ponds(file: SettingsFile, entries: Any) -> tuple[PondSettings, ...]:
    tables = enumerate(file.tables(entries, "ponds"))
    ponds = tuple(PondSettings(**file.arguments(entry, PondSettings, "ponds", str(at))) for at, entry in tables)
    try:
        return check_ponds(ponds)
    except ValueError as error:
        raise file.error(("ponds",), str(error)) from None


@dataclass(frozen=True)
class LevelSettings:
    """Paths are from the project's folder."""

    generator: int = setting(1, "The version of the city generator that the level was made with.", (1, 10**6))
    map: str = setting("map.png", "The painted map, or nothing for a level with no city.")
    legend: str = setting("", "A legend file, or nothing for the default colours.")
    pixel_size: int = setting(1, "How many pixels wide a cell is painted.", (1, MAX_SIDE))
    seed: int = setting(0, "Varies heights, facades and tints.")
    cell_metres: float = setting(3.0, "The side of a cell.", (2, 10))
    floor_metres: float = setting(3.0, "The height of a floor.", (2.5, 10))
    north: float = setting(0.0, "Where north is, in degrees clockwise from the top of the map.", (-360, 360))
    dressing: float = setting(1.0, "The share of trees, lamps, cars and fittings that is kept. 0 is none.", (0, 1))
    time_of_day: float = setting(15.5, "In hours. The sun rises at 5.5 and sets at 18.5.", (0, 24))
    fog: float = setting(0.0, "From clear air to a few metres of sight.", (0, 1))
    sky: str | tuple[float, ...] = sky_setting("A colour or a panorama's file, or nothing for the sky of the hour.")
    ambient: str | tuple[float, ...] = colour_setting("", "The light from all round, or nothing for that of the hour.")
    objects: tuple[PlacedObject, ...] = ()
    pins: tuple[Pin, ...] = ()
    ponds: tuple[PondSettings, ...] = ()
    dressing_areas: tuple[DressingArea, ...] = ()
    unknown: Values = field(default_factory=dict)

    @property
    def city_settings(self) -> tuple[int, float, float, tuple[Pin, ...], float, tuple[DressingArea, ...]]:
        """Those that a `Level` takes, after its paint and its legend."""
        return self.seed, self.cell_metres, self.floor_metres, self.pins, self.dressing, self.dressing_areas


def read_game_settings(data: bytes, name: str) -> tuple[GameSettings, list[str]]:
    file = TomlFile(data, name)
    values = file.upgraded(GAME_FORMAT)
    models = read_model_settings(file, file.table(values).get("models", {}))
    arguments = file.arguments(values, GameSettings, also=("version", "models", "modules", "ui", "python"))
    ui = read_ui_settings(file, file.table(values).get("ui", {}))
    python = read_python_settings(file, file.table(values).get("python", {}))
    modules = _read_modules(file, file.table(values))
    settings = GameSettings(**arguments, models=models, modules=modules, ui=ui, python=python)
    misplaced = [key for key in settings.unknown if key in settings_of(LevelSettings)]
    warnings = [warning for warning in file.warnings if not any(f'"{key}" is not' in warning for key in misplaced)]
    warnings += [f'{file.place(key)}: "{key}" has no effect here. Set it in {settings.level}.' for key in misplaced]
    return settings, warnings


def read_level_settings(data: bytes, name: str, newest_generator: int) -> tuple[LevelSettings, list[str]]:
    file = JsonFile(data, name)
    values = file.upgraded(LEVEL_FORMAT)
    table = file.table(values)
    settings = LevelSettings(
        objects=read_objects(file, table.get("objects", []), "objects"),
        pins=read_pins(file, table.get("pins", [])),
        ponds=read_ponds(file, table.get("ponds", [])),
        dressing_areas=read_dressing_areas(file, table.get("dressing_areas", [])),
        **file.arguments(values, LevelSettings, also=("version", "objects", "pins", "ponds", "dressing_areas")),
    )
    if settings.generator > newest_generator:
        raise file.error(
            ("generator",),
            f"this level is from a newer Glowtown: it needs city generator {settings.generator}, and this one has "
            f"{newest_generator}. Upgrade Glowtown to open it.",
        )
    return settings, file.warnings


def read_prefab(data: bytes, name: str) -> tuple[PlacedObject, list[str]]:
    file = JsonFile(data, name)
    return read_object(file, file.upgraded(PREFAB_FORMAT)), file.warnings


def _read_modules(file: TomlFile, values: Values) -> dict[str, bool]:
    modules = file.table(values.get("modules", {}), "modules")
    file.warn_of_unknown_keys(modules, MODULES, "modules")
    for name, wanted in modules.items():
        if not isinstance(wanted, bool):
            raise file.error(("modules", name), f"{name} is {wanted!r}, but must be true or false.")
    return modules


def write_game_settings(settings: GameSettings) -> bytes:
    """With a comment on each setting."""
    import tomlkit

    document = tomlkit.document()
    document["version"] = GAME_FORMAT.version
    for name, described in settings_of(GameSettings).items():
        document.add(tomlkit.nl()).add(tomlkit.comment(described.metadata["doc"])).add(name, getattr(settings, name))
    if settings.models:
        document["models"] = {path: asdict(each) for path, each in settings.models.items()}
    if settings.modules:
        document["modules"] = settings.modules
    if ui := ui_values(settings.ui):
        document["ui"] = ui
    if python := to_table(settings.python):
        document["python"] = python
    document.update(settings.unknown)
    return tomlkit.dumps(document).encode(errors="replace")


def write_level_settings(settings: LevelSettings, objects: Sequence[JsonText] | None = None) -> bytes:
    """`objects` that are already text take the place of its own."""
    values = {"version": LEVEL_FORMAT.version} | {name: getattr(settings, name) for name in settings_of(settings)}
    ponds = [{"position": pond.position} | to_table(pond) for pond in settings.ponds]
    areas = [*map(dressing_area_values, settings.dressing_areas)]
    lists = {"pins": [*map(pin_values, settings.pins)], "ponds": ponds, "dressing_areas": areas}
    values |= settings.unknown | {key: entries for key, entries in lists.items() if entries}
    return json_bytes(values | {"objects": [*map(object_values, settings.objects)] if objects is None else objects})
