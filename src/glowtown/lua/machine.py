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
    instructions: int = 200_000_000
    """For one call of a hook, or from one `wait` to the next."""
    seconds: int = 8
    """Likewise. It catches loops that spend their time in the engine, where no instructions are counted."""


class Machine(Protocol):
    def enter(self, *arguments: Scalar) -> str | None:
        """Calls the program's one function. Returns its error, if it raised one."""

    def close(self) -> None: ...
