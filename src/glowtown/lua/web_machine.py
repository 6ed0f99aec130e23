"""Lua through the page's `lua.js`.

JavaScript has one kind of number, so values cross with a letter for each: i for an integer, f for a float, and a
dash for anything else.
"""

from typing import Any

import glowtown_page
from pyodide.ffi import create_proxy

from glowtown.core.errors import GlowtownError
from glowtown.lua.machine import Host, Scalar

_LETTERS = {int: "i", float: "f"}


class WebMachine:
    def __init__(self, program: str, host: Host, memory_bytes: int) -> None:
        if not hasattr(glowtown_page, "lua"):
            raise GlowtownError("This site was published without Lua. Put lua = true under [modules] in game.toml.")

        def receive(letters: str, *values: Any) -> None:
            if "f" in letters or "I" in letters:
                values = tuple(map(_restored, letters, values))
            results = host(*values)
            if results:
                reply(_letters(results), *results)

        self._receive = create_proxy(receive)
        self._state = glowtown_page.lua.open(program, self._receive, memory_bytes)
        self._enter = self._state.enter
        reply = self._state.reply

    def enter(self, *arguments: Scalar) -> str | None:
        problem: str | None = self._enter(_letters(arguments), *arguments)
        return problem

    def close(self) -> None:
        self._state.close()
        self._receive.destroy()


def _letters(values: tuple[Scalar, ...]) -> str:
    return "".join([_LETTERS.get(type(value), "-") for value in values])


def _restored(letter: str, value: Any) -> Any:
    """An integer too large for a JavaScript number comes as digits, under I. Minus zero comes as text too."""
    return float(value) if letter == "f" else int(value) if letter == "I" else value
