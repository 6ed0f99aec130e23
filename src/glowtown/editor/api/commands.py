"""The one table of named commands, which menus, the palette and shortcuts all go through."""

import string
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from glowtown.core.api import python_only
from glowtown.core.buttons import KEYS
from glowtown.core.errors import suggest
from glowtown.scripting import Script

_MODIFIERS = {"Control": "ctrl", "Meta": "ctrl", "Shift": "shift", "Alt": "alt"}
_KEYS = {key.removeprefix("Key").removeprefix("Digit").removeprefix("Arrow").lower(): key for key in KEYS}
_KEYS |= {"[": "BracketLeft", "]": "BracketRight", "`": "Backquote"}
_EDITING_KEYS = {*(f"Key{letter}" for letter in "ACVXYZ"), "Backspace", "Delete", "Home", "End", "Enter", "Escape"}
_Chord = tuple[frozenset[str], str]


@dataclass(frozen=True)
class CommandInfo:
    name: str
    shortcut: str
    menu: str
    available: bool


@dataclass(frozen=True)
class Command:
    name: str
    run: Callable[[], object]
    shortcuts: Sequence[str]
    menu: str
    when: Callable[[], object] | None
    in_play: bool
    owner: Script | None


class Commands:
    def __init__(self, is_playing: Callable[[], bool]) -> None:
        self._is_playing = is_playing
        self.runs = 0
        self._table: dict[str, tuple[Command, list[_Chord]]] = {}

    def about(self, name: str) -> CommandInfo:
        """One that doesn't exist is unavailable, so that a menu outlives a broken file."""
        if name not in self._table:
            return CommandInfo(name, "", "", False)
        command = self._table[name][0]
        return CommandInfo(name, next(iter(command.shortcuts), ""), command.menu, self._is_available(command))

    def matching(self, search: str) -> list[CommandInfo]:
        """Those with every word of the search in their name, the likeliest first."""
        words = search.lower().split()
        found = [self.about(name) for name in self._table if all(word in name.lower() for word in words)]
        start = search.strip().lower()
        return sorted(found, key=lambda one: (not one.available, not one.name.lower().startswith(start), one.name))

    def menus(self) -> list[str]:
        """Those that commands have asked to be in."""
        return list(dict.fromkeys(command.menu for command, _ in self._table.values() if command.menu))

    def in_menu(self, menu: str) -> list[str]:
        return [name for name, (command, _) in self._table.items() if command.menu == menu]

    @python_only
    def add(self, command: Command) -> None:
        known = self._table.get(command.name)
        if known and known[0].owner is not command.owner:
            raise ValueError(f'There is already a command called "{command.name}". Choose another name.')
        self._table[command.name] = command, [_chord(each) for each in command.shortcuts]

    @python_only
    def drop(self, owner: Script) -> bool:
        """Forgets a script's commands, and says whether it had any."""
        before = len(self._table)
        self._table = {name: entry for name, entry in self._table.items() if entry[0].owner is not owner}
        return len(self._table) < before

    @python_only
    def run(self, name: str) -> bool:
        if name not in self._table:
            raise ValueError(f'There is no command "{name}". {suggest(name, self._table)}')
        command = self._table[name][0]
        if is_available := self._is_available(command):
            self.runs += 1
            command.run()
        return is_available

    @python_only
    def for_keys(self, key: str, held: Collection[str]) -> str | None:
        """The newest wins, so that a project can take a shortcut over."""
        chord = _modifiers(held), key
        bound = (command for command, chords in reversed(self._table.values()) if chord in chords)
        return next((command.name for command in bound if self._is_available(command)), None)

    def _is_available(self, command: Command) -> bool:
        if (command.owner and not command.owner.is_running) or (self._is_playing() and not command.in_play):
            return False
        # As in Lua, only false and nil are false.
        return command.when is None or ((answer := command.when()) is not None and answer is not False)


def is_for_typing(key: str, held: Collection[str]) -> bool:
    """Whether a field that is being typed in keeps this press. AltGr, which types, may come as Ctrl and Alt."""
    if key[0] == "F" and key[1:].isdigit():
        return False
    return _modifiers(held) - {"shift"} != {"ctrl"} or key in _EDITING_KEYS or key.startswith("Arrow")


def _modifiers(held: Collection[str]) -> frozenset[str]:
    return frozenset(word for name, word in _MODIFIERS.items() if any(one.startswith(name) for one in held))


def _chord(shortcut: str) -> _Chord:
    *modifiers, key = (part.strip(string.whitespace) for part in shortcut.lower().split("+"))
    if key not in _KEYS or not set(modifiers) <= set(_MODIFIERS.values()):
        raise ValueError(f'"{shortcut}" is not a shortcut. Write one like "Ctrl+Shift+G", "Alt+1" or "F6".')
    return frozenset(modifiers), _KEYS[key]
