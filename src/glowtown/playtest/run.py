"""One piece of work, and what comes of it."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Outcome: TypeAlias = Literal["won", "lost", "timeout", "quit", "error", "diverged"]
PEOPLE = "people"
"""Where recordings stand among the bots."""


@dataclass(frozen=True)
class Job:
    name: str
    """Unique in a play test, and safe as a file's name."""
    bot: str
    """As it was asked for; empty for a recording."""
    group: str
    """As the report shows it."""
    seed: int = 0
    level: str | None = None
    ticks: int = 0
    recording: bytes = b""


@dataclass
class Run:
    """Plain data. None of it depends on where or when it was played."""

    name: str
    bot: str
    seed: int
    outcome: Outcome = "timeout"
    reason: str = ""
    seconds: float = 0
    """Of the game's time, so without pauses."""
    ticks: int = 0
    state_hash: str = ""
    walls_destroyed: int = 0
    stuck_seconds: float = 0
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    findings: list[dict[str, Any]] = field(default_factory=list)
    """Each also has its `level`, and the `tick` of the run in which it was made."""
    reached: list[list[Any]] = field(default_factory=list)
    """[level, position, height] of each goal that the check doubted, and that the player got to all the same."""
    levels: list[str] = field(default_factory=list)
    """Those that it entered."""
    checked: list[str] = field(default_factory=list)
    """The levels whose start, spawns and goals were all checked."""
    measures: dict[str, list[float | None]] = field(default_factory=dict)
    """A value for each second."""
    heat: dict[str, dict[str, list[list[int]]]] = field(default_factory=dict)
    """By level and by kind: [x, y, count] of each cell."""


@dataclass
class Result:
    job: str
    runs: list[Run]
    """A person may have had several attempts."""
    cpu_seconds: float
    replay: bytes = b""
