"""Sends players the models that a server's scripts have made, in pieces, so that a large one holds nothing up."""

import weakref
from collections.abc import Mapping
from typing import Any

from glowtown.assets.manager import Asset
from glowtown.net.notes import merge
from glowtown.net.wire import typed
from glowtown.project.made_models import MOST_BYTES, MadeModels

_PIECE_LETTERS = 1 << 17
_LETTERS_A_FRAME = 1 << 19
_MOST_PIECES = 100_000
_MOST_AWAITED = 1000


class ModelSender:
    """One player's progress. Pieces go by "NAME INDEX COUNT", in a group of which only the changes are sent."""

    def __init__(self) -> None:
        self._pieces: dict[str, dict[str, str]] = {}
        self._unfinished: dict[str, str] = {}

    def pieces(self, texts: Mapping[str, str]) -> dict[str, str]:
        """`texts` are those of the models in use. Any that is begun is finished, or a changing one would never come."""
        texts = {**texts, **self._unfinished}
        self._pieces = {name: self._pieces.get(name, {}) for name in (*self._pieces, *texts) if name in texts}
        self._unfinished = {}
        room = _LETTERS_A_FRAME
        for name, pieces in self._pieces.items():
            count = -(-len(texts[name]) // _PIECE_LETTERS)
            while (index := len(pieces)) < count and room > 0:
                start = index * _PIECE_LETTERS
                piece = pieces[f"{name} {index} {count}"] = texts[name][start : start + _PIECE_LETTERS]
                room -= len(piece)
            if 0 < len(pieces) < count:
                self._unfinished[name] = texts[name]
        return {key: piece for pieces in self._pieces.values() for key, piece in pieces.items()}


class ModelReceiver:
    def __init__(self, made: MadeModels) -> None:
        self._made = made
        self._pieces: dict[str, Any] = {}
        self._held: dict[str, Asset] = {}
        """By the key of its last piece. A model stays for as long as the server says that it is in use."""
        self._awaited = weakref.WeakKeyDictionary[Asset, list[str]]()
        """Each model that is on its way, with the names of those before it that were still on theirs."""

    def replace(self, former: object, model: object) -> None:
        """Until a made model has come, it looks like the latest to have come of those whose place it takes."""
        if not (isinstance(former, Asset) and isinstance(model, Asset)) or model is former:
            return
        if self._made.is_awaited(model):
            earlier = self._awaited.get(former, [])[-_MOST_AWAITED:]
            self._awaited[model] = [*earlier, former.request.key] if self._made.is_awaited(former) else []
            _look_like(model, former)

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
                self._pass_on(self._held[key])

    def _pass_on(self, arrived: Asset) -> None:
        self._awaited.pop(arrived, None)
        for model, earlier in self._awaited.items():
            if arrived.request.key in earlier:
                del earlier[: earlier.index(arrived.request.key) + 1]
                _look_like(model, arrived)


def _look_like(model: Asset, other: Asset) -> None:
    if other.imported:
        model.imported = other.imported
        model.texture = other.texture
