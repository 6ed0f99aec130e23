"""The interface that a Lua back end shows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

Scalar: TypeAlias = bool | int | float | str | None
"""Integers fit in 64 bits, and text is valid Unicode."""
Host: TypeAlias = Callable[..., tuple[Scalar, ...]]
"""What Lua calls, with scalars. It may enter the machine again, and it never raises."""


@dataclass(frozen=True)
class Limits:
    memory_bytes: int = 64 << 20
    """For all scripts together."""
    steps: int = 200_000_000
    """The work allowed in one call of a hook, or from one `wait` to the next. guard.lua says how it is counted."""


class Machine(Protocol):
    def enter(self, *arguments: Scalar) -> str | None:
        """Calls the program's one function. Returns its error, if it raised one."""

    def close(self) -> None: ...
