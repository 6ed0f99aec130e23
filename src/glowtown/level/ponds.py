"""The ponds that a level starts with."""

from dataclasses import dataclass, field
from typing import Any

from glowtown.core.fields import setting
from glowtown.core.limits import FARTHEST_POND_METRES, MOST_PONDS, POND_DEPTH_LIMITS, POND_RADIUS_LIMITS
from glowtown.level.settings_file import SettingsFile, Values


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
