"""Finds the files that a game's other files name, whether in full or in pieces that a script puts together."""

import contextlib
import posixpath
import re
from collections.abc import Collection

from glowtown.archive.paths import caseless, clean_path
from glowtown.assets.requests import MODEL_SUFFIXES
from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.level.legend import BUNDLED_KIT_PREFIX
from glowtown.level.legend_file import read_legend
from glowtown.level.project import SCRIPT_SUFFIXES, read_level_settings
from glowtown.project.content import named_from
from glowtown.project.models import GameModels
from glowtown.project.sources import Source
from glowtown.project.strings import strings_in
from glowtown.publish.kinds import is_playable, suffix_of

_PLACEHOLDER = re.compile(r"%[-\d.]*[a-z]|\{[^{}]*\}")
_START_OF_A_NAME = re.compile(r"[^\W\d].*(?:[_-]|\D(?=\d+\.))")
"""Up to its last part, as in "stage2.png" or "hero_sad.png"."""


class Naming:
    """What the files that it has followed so far name."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._models = GameModels(source)
        self.named: dict[str, str] = {}
        """Those that are named in full, as they were written, by their caseless paths."""
        self._pieces: set[str] = set()

    def note(self, paths: Collection[str]) -> None:
        for path in filter(None, map(clean_path, paths)):
            self.named.setdefault(caseless(path), path)

    def follow(self, paths: Collection[str]) -> None:
        """Models are imported, since only their readers know which side files they use."""
        with self._source.guessing():
            texts = [path for path in paths if path.lower().endswith((*SCRIPT_SUFFIXES, ".json"))]
            for path in texts:
                self.note([each for each in named_from(self._source, [path], deep=False) if each != path])
                with contextlib.suppress(GlowtownError):
                    self._read_text(path)
            manager = self._models.manager
            assets = [manager.load(self._models.in_game(path)) for path in paths if suffix_of(path) in MODEL_SUFFIXES]
            manager.wait(assets)
            self.note([path for asset in assets for path in asset.files.paths[1:]])

    def names(self, path: str) -> bool:
        """Whether it is named in full, or its folder and its own name both are."""
        folder, name = posixpath.split(caseless(path))
        stem, suffix = posixpath.splitext(name)
        is_quoted = name in self._pieces or (stem in self._pieces and suffix in self._pieces)
        return caseless(path) in self.named or (is_quoted and (not folder or self._is_begun(path)))

    def may_name(self, path: str) -> bool:
        """Whether a script could put its name together, as in `"sounds/" .. name` or `"level" .. number`."""
        return self._is_begun(path) and (is_playable(path) or suffix_of(path) in self._pieces - {""})

    def _is_begun(self, path: str) -> bool:
        """A word such as "docs" is too weak to stand for the folders within that folder."""
        folded = caseless(path)
        if "/" in folded:
            starts = [posixpath.dirname(folded), *(folded[:end] for end in range(folded.index("/") + 1, len(folded)))]
        else:
            starts = [found[0]] if (found := _START_OF_A_NAME.match(folded)) else []
        return not self._pieces.isdisjoint(starts)

    def _read_text(self, path: str) -> None:
        data = self._source.files.read(path)
        if path.lower().endswith(SCRIPT_SUFFIXES):
            for text in strings_in(decode_text(data), path):
                pieces = _PLACEHOLDER.split(caseless(text).replace("\\", "/").removeprefix("./"))
                self._pieces.update(pieces)
                # `require` takes dots for slashes.
                self._pieces.update(piece.replace(".", "/") for piece in pieces if piece.endswith("."))
        elif not path.lower().startswith("prefabs/"):
            level = read_level_settings(data, path, GENERATOR_VERSION)[0]
            self.note([level.map, level.legend])
            if level.legend:
                self._read_legend(level.legend)

    def _read_legend(self, path: str) -> None:
        legend = read_legend(self._source.files.read(path), path)[0]
        pieces = [piece for kind in legend.building_types for piece in kind.kit.values()]
        folder = posixpath.dirname(path.replace("\\", "/"))
        self.note([posixpath.join(folder, piece) for piece in pieces if not piece.startswith(BUNDLED_KIT_PREFIX)])
