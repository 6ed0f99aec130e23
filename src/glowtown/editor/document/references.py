"""Which of a project's files each thing names."""

from collections.abc import Callable

from glowtown.editor.document.catalogue import kind_by_suffix
from glowtown.level.components import SHAPES
from glowtown.level.objects import PlacedObject, prefab_path


def missing_files(placed: PlacedObject, exists: Callable[[str], bool]) -> list[str]:
    prefab = placed.prefab and prefab_path(placed.prefab)
    model = "" if placed.model in SHAPES else placed.model
    sound = placed.sound.file if placed.sound and kind_by_suffix(placed.sound.file) else ""
    font = placed.font.partition("#")[0]
    named = filter(None, (prefab, model, placed.script, sound, placed.texture, placed.shader, font))
    return [path for path in named if not exists(path)]
