"""The `[python]` table of game.toml."""

from dataclasses import dataclass, field

from glowtown.core.fields import words_setting
from glowtown.level.settings_file import TomlFile, Values

_FILE_SUFFIXES = (".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".txt")


@dataclass(frozen=True)
class PythonSettings:
    packages: tuple[str, ...] = words_setting("The packages that its Python needs, as pip takes them.")
    unknown: Values = field(default_factory=dict)


def read_python_settings(file: TomlFile, table: object) -> PythonSettings:
    settings = PythonSettings(**file.arguments(table, PythonSettings, "python"))
    for text in settings.packages:
        if not is_plain_requirement(text):
            raise file.error(
                ("python", "packages"),
                f'{text[:100]!r} is not a package. Give its name and any version, such as "msgpack" or '
                '"msgpack==1.1.2", with no option, path or URL.',
            )
    return settings


def is_plain_requirement(text: str) -> bool:
    """Whether pip can take it only for a name in its index. After `===`, any text may follow, such as a path."""
    from packaging.requirements import Requirement

    try:
        requirement = Requirement(text)
        if requirement.marker:
            requirement.marker.evaluate()
    except (ValueError, KeyError):
        return False
    is_exact = any(each.operator == "===" for each in requirement.specifier)
    return not (requirement.url or is_exact or requirement.name.lower().endswith(_FILE_SUFFIXES))
