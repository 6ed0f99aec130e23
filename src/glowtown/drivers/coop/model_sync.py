"""Sends players the models that a server's scripts have made, in pieces, so that a large one holds nothing up."""

from collections.abc import Mapping
from typing import Any

from glowtown.assets.manager import Asset
from glowtown.net.notes import merge
from glowtown.net.wire import typed
from glowtown.project.made_models import MOST_BYTES, MadeModels

_PIECE_LETTERS = 1 << 17
_LETTERS_A_FRAME = 1 << 19
_MOST_PIECES = 100_000


class ModelSender:
    """One player's progress. Pieces go by "NAME INDEX COUNT", in a group of which only the changes are sent."""

    def __init__(self) -> None:
        self._pieces: dict[str, dict[str, str]] = {}

    def pieces(self, texts: Mapping[str, str]) -> dict[str, str]:
        """`texts` are those of the models in use."""
        self._pieces = {name: self._pieces.get(name, {}) for name in texts}
        room = _LETTERS_A_FRAME
        for name, pieces in self._pieces.items():
            count = -(-len(texts[name]) // _PIECE_LETTERS)
            while (index := len(pieces)) < count and room > 0:
                start = index * _PIECE_LETTERS
                piece = pieces[f"{name} {index} {count}"] = texts[name][start : start + _PIECE_LETTERS]
                room -= len(piece)
        return {key: piece for pieces in self._pieces.values() for key, piece in pieces.items()}


class ModelReceiver:
    def __init__(self, made: MadeModels) -> None:
        self._made = made
        self._pieces: dict[str, Any] = {}
        self._held: dict[str, Asset] = {}
        """By the key of its last piece. A model stays for as long as the server says that it is in use."""

    def read(self, changes: Mapping[str, Any]) -> None:
        if not changes:
            return
        merge(self._pieces, changes, _MOST_PIECES)
        if sum(map(len, self._pieces.values())) > 2 * MOST_BYTES:
            raise ValueError("its models are too large")
        self._held = {key: asset for key, asset in self._held.items() if key in self._pieces}
        for key in changes.keys() & self._pieces.keys():
            name, index, count = key.split()
            if int(index) + 1 == int(count):
                keys = (f"{name} {each} {count}" for each in range(int(count)))
                self._held[key] = self._made.add_text("".join([typed(self._pieces[each], str) for each in keys]))
