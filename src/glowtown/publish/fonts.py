"""Cuts a game's fonts into parts for its site.

The first part of a font has the characters of the game's own text, and comes with the first download. The others are
fetched only when some text needs them, and are left out if nothing in the game could make such text.
"""

import contextlib
import hashlib
import itertools
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import uharfbuzz

from glowtown.core.errors import GlowtownError
from glowtown.fonts.desktop_faces import FileFace, built_in_file, open_font
from glowtown.fonts.face import BUILT_IN, BUILT_IN_BOLD, FONT_SUFFIXES, PUBLISHED_FONTS, published_name, split_name
from glowtown.fonts.library import REPLACEMENT
from glowtown.level.project import SCRIPT_SUFFIXES
from glowtown.project.script_files import strings_in
from glowtown.project.sources import Source
from glowtown.publish.archives import make_bundle
from glowtown.publish.kinds import is_playable, licensed_folder, suffix_of
from glowtown.publish.runtime import Files

_ENGINE_TEXT = "".join(map(chr, range(32, 127))) + REPLACEMENT + "\u2026\u200b"
_CHARACTERS_IN_A_PART = 512
_SMALL_FONT_CHARACTERS = 1024
_LICENCE_NAME_IDS = 13, 14
# Typing, a player's name, characters made from numbers, and whatever another library or a file may hold.
_OTHER_TEXT = re.compile(
    r"""text_field|\.name\b|\[["']name["']\]|\bchar\b|\bchr\b|decode|%c|:c\}|\\N\{|\\x[89a-f]|\\[12]\d\d"""
    r"|^\s*(import|from)\s+(?!(glowtown|math|random|numpy|typing|dataclasses|collections|itertools|enum)\b)",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class PublishedFonts:
    first: Files
    """By their paths in the page's file system."""
    on_demand: Files
    """Bundles, by their paths in the site."""
    licences: Files


def is_font(path: str) -> bool:
    return suffix_of(path) in FONT_SUFFIXES


def publish_fonts(source: Source, paths: Collection[str], first_files: Mapping[str, bytes]) -> PublishedFonts:
    """`paths` are the game's files that go out, and `first_files` has its settings, levels and scripts."""
    texts = _texts_of(source, paths, first_files)
    strings = _strings_of(texts)
    used = _characters_in(strings)
    wanted = source.game.ui.publish_glyphs
    scripts = (text for path, text in texts.items() if path.lower().endswith(SCRIPT_SUFFIXES))
    needs_all = wanted == "all" or (wanted == "auto" and any(map(_OTHER_TEXT.search, scripts)))
    first: Files = {}
    on_demand: Files = {}
    index: dict[str, list[dict[str, object]]] = {}
    for name, face in _faces_in_use(source, paths, strings).items():
        is_small = wanted == "auto" and len(face.characters) <= _SMALL_FONT_CHARACTERS
        rest = sorted(face.characters - used) if needs_all or is_small else []
        groups = [rest[start : start + _CHARACTERS_IN_A_PART] for start in range(0, len(rest), _CHARACTERS_IN_A_PART)]
        tables = uharfbuzz.subset_preprocess(face.tables) if len(groups) > 2 else face.tables
        metrics = {"line_height": face.line_height, "ascender": face.ascender}
        index[name] = []
        for codes in filter(None, [sorted(face.characters & used), *groups]):
            data = _cut(tables, codes, name)
            stem = hashlib.sha256(data).hexdigest()[:12]
            part = {"path": (path := f"/fonts/{stem}"), "ranges": _ranges(codes), **metrics}
            if codes[0] in used:
                first[path] = data
            else:
                bundle = on_demand[url := f"files/glyphs-{stem}.bin"] = make_bundle({path: data})
                part |= {"url": url, "size": len(bundle)}
            index[name].append(part)
    first[PUBLISHED_FONTS] = json.dumps(index, separators=(",", ":")).encode()
    return PublishedFonts(first, on_demand, {"licences/roboto.txt": built_in_file("LICENSE.txt")})


def _texts_of(source: Source, paths: Collection[str], first_files: Mapping[str, bytes]) -> dict[str, str]:
    """Any file that isn't media may hold text for a script to show."""
    others = [path for path in paths if not (is_playable(path) or is_font(path) or licensed_folder(path) is not None)]
    files = {path: source.files.read(path) for path in others} | dict(first_files)
    return {path: data.decode(errors="ignore") for path, data in files.items() if b"\0" not in data}


def _strings_of(texts: Mapping[str, str]) -> set[str]:
    """Comments are never shown."""
    quoted = (*SCRIPT_SUFFIXES, ".json")
    lists = (strings_in(text, path) if path.lower().endswith(quoted) else [text] for path, text in texts.items())
    return {string for strings in lists for string in strings}


def _characters_in(strings: Iterable[str]) -> set[int]:
    """With those that a script would get by changing their case."""
    text = _ENGINE_TEXT + "\n".join(strings)
    characters = set(text + unicodedata.normalize("NFC", text))
    return {ord(form) for each in characters for form in each + each.upper() + each.lower()}


def _faces_in_use(source: Source, paths: Collection[str], strings: Collection[str]) -> dict[str, FileFace]:
    """By published name. Of a collection, only the fonts that are named go, or else the first."""
    in_settings = {*map(_file_of, source.game.ui.fonts)}
    shipped = {_file_of(path): path for path in paths if is_font(path) or _file_of(path) in in_settings}
    named = [name for name in sorted(strings) if is_font(split_name(name)[0]) and _file_of(name) in shipped]
    # A font that is kept home stays there, but one that is missing gets its warning.
    named += [name for name in source.game.ui.fonts if _file_of(name) in shipped or not _exists(source, name)]
    unnamed = [shipped[file] for file in sorted(shipped.keys() - map(_file_of, named))]
    built_in = [BUILT_IN, BUILT_IN_BOLD] if source.game.wants("ui") else [BUILT_IN]
    faces = {}
    for key, name in {published_name(name): name for name in built_in + named + unnamed}.items():
        try:
            faces[key] = open_font(name, source.files)[0]
        except GlowtownError as error:
            source.warn(f"{error} Another font is used.")
    return faces


def _file_of(name: str) -> str:
    return published_name(split_name(name)[0])


def _exists(source: Source, name: str) -> bool:
    with contextlib.suppress(GlowtownError):
        return source.files.read_optional(split_name(name)[0]) is not None
    return False


def _cut(tables: uharfbuzz.Face, codes: list[int], name: str) -> bytes:
    """One font with only these characters. Text is drawn a character at a time, so ligatures and kerning go too."""
    plan = uharfbuzz.SubsetInput()
    plan.unicode_set.update(codes)
    plan.layout_feature_tag_set.clear()
    plan.name_id_set.update(_LICENCE_NAME_IDS)
    plan.pin_all_axes_to_default(tables)
    try:
        return bytes(uharfbuzz.subset(tables, plan).blob.data)
    except RuntimeError:
        raise GlowtownError(f"{split_name(name)[0]}: this font is damaged. Replace it, or remove it.") from None


def _ranges(codes: list[int]) -> list[int]:
    """The steps between the edges of runs of code points, which are small and so compress well."""
    edges = sorted(set(codes) ^ {code + 1 for code in codes})
    return [after - before for before, after in itertools.pairwise([0, *edges])]
