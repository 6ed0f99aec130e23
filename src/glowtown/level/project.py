"""A project's two stored formats: game.toml, which people write, and level.json, which tools do too."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from glowtown.core.fields import setting, settings_of
from glowtown.level.json_file import JsonFile
from glowtown.level.objects import ModelSettings, PlacedObject, read_model_settings, read_objects
from glowtown.level.settings_file import Format, Values
from glowtown.level.toml_file import TomlFile

GAME_FILE = "game.toml"
GAME_FORMAT = Format()
LEVEL_FORMAT = Format()


@dataclass(frozen=True)
class GameSettings:
    title: str = setting("", "The name on the window and the web page.")
    description: str = setting("", "A sentence or two, shown while the web page loads.")
    level: str = setting("level.json", "The level that the game starts in.")
    fixed_camera: bool = setting(False, "Keep to the follow camera, and leave out the faces that it can't see.")
    models: Mapping[str, ModelSettings] = field(default_factory=dict)
    unknown: Values = field(default_factory=dict)


@dataclass(frozen=True)
class LevelSettings:
    """Paths are from the project's folder."""

    generator: int = setting(1, "The version of the city generator that the level was made with.", (1, 10**6))
    map: str = setting("map.png", "The painted map.")
    legend: str = setting("", "A legend file, or nothing for the default colours.")
    pixel_size: int = setting(1, "How many pixels wide a cell is painted.", (1, 16384))
    seed: int = setting(0, "Varies heights, facades and tints.")
    cell_metres: float = setting(3.0, "The side of a cell.", (2, 10))
    floor_metres: float = setting(3.0, "The height of a floor.", (2.5, 10))
    objects: tuple[PlacedObject, ...] = ()
    unknown: Values = field(default_factory=dict)


def read_game_settings(data: bytes, name: str) -> tuple[GameSettings, list[str]]:
    file = TomlFile(data, name)
    values = file.upgraded(GAME_FORMAT)
    models = read_model_settings(file, file.table(values).get("models", {}))
    settings = GameSettings(**file.arguments(values, GameSettings, also=("version", "models")), models=models)
    misplaced = [key for key in settings.unknown if key in settings_of(LevelSettings)]
    warnings = [warning for warning in file.warnings if not any(f'"{key}" is not' in warning for key in misplaced)]
    warnings += [f'{file.place(key)}: "{key}" has no effect here. Set it in {settings.level}.' for key in misplaced]
    return settings, warnings


def read_level_settings(data: bytes, name: str, newest_generator: int) -> tuple[LevelSettings, list[str]]:
    file = JsonFile(data, name)
    values = file.upgraded(LEVEL_FORMAT)
    objects = read_objects(file, file.table(values).get("objects", []))
    settings = LevelSettings(**file.arguments(values, LevelSettings, also=("version", "objects")), objects=objects)
    if settings.generator > newest_generator:
        raise file.error(
            ("generator",),
            f"this level is from a newer Glowtown: it needs city generator {settings.generator}, and this one has "
            f"{newest_generator}. Upgrade Glowtown to open it.",
        )
    return settings, file.warnings


def write_game_settings(settings: GameSettings) -> bytes:
    """With a comment on each setting."""
    import tomlkit

    document = tomlkit.document()
    document["version"] = GAME_FORMAT.version
    for name, described in settings_of(GameSettings).items():
        document.add(tomlkit.nl()).add(tomlkit.comment(described.metadata["doc"])).add(name, getattr(settings, name))
    if settings.models:
        document["models"] = {path: asdict(each) for path, each in settings.models.items()}
    document.update(settings.unknown)
    return tomlkit.dumps(document).encode(errors="replace")


def write_level_settings(settings: LevelSettings) -> bytes:
    """One value to a line, so that it diffs well."""
    values = {"version": LEVEL_FORMAT.version, **_values(settings), "objects": [*map(_values, settings.objects)]}
    text = json.dumps(values, indent=2, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def _values(settings: LevelSettings | PlacedObject) -> Values:
    return {name: getattr(settings, name) for name in settings_of(settings)} | settings.unknown
