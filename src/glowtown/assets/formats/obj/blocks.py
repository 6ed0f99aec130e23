"""Cuts an OBJ file into blocks that fit the processor's cache, and each block into lines and words."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from glowtown.assets.formats.obj.numbers import MARGIN, NumberReader
from glowtown.core.arrays import Ints
from glowtown.core.text import EIGHT_BIT, decode_text

BLOCK_BYTES = 1 << 19
_CAPITALS = np.uint64(0xDFDFDFDFDFDFDFDF)
_LINE_END = re.compile(rb"\n(?<!\\\n)(?<!\\\r\n)")
# A comment is matched so that a backslash at its end, as of a folder's name, joins nothing.
_COMMENT_OR_JOIN = re.compile(rb"#[^\n]*|\\\n")


def as_single_bytes(data: bytes) -> bytes:
    """The text in an encoding that keeps ASCII as it is. Most files need no copy."""
    if 0 in data[:2] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return decode_text(data).encode()
    return data if b"\n" in data[:BLOCK_BYTES] else _plain_line_ends(data)


def spans_of_blocks(data: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(data):
        line_end = _LINE_END.search(data, start + BLOCK_BYTES)
        stop = line_end.end() if line_end else len(data)
        yield start, stop
        start = stop


def _plain_line_ends(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


class Block:
    """Lines here are those that have words, with continued lines joined. Slashes part words as spaces do."""

    def __init__(self, data: bytes, span: tuple[int, int]) -> None:
        self.span, self._data = span, data
        text = _plain_line_ends(data[span[0] : span[1]])
        if not text.isascii():
            text = text.replace(codecs.BOM_UTF8, b"")
        self._unjoined = text = b"".join((MARGIN, text, b"\n", MARGIN))
        if b"\\" in text:
            text = _COMMENT_OR_JOIN.sub(lambda found: b"  " if found[0] == b"\\\n" else found[0], text)
        self._text = text
        self.numbers = NumberReader(text)
        self.bytes = characters = np.frombuffer(text, np.uint8)

        in_word = (characters > ord(" ")) & (characters != ord("/"))
        comments = np.flatnonzero(characters == ord("#")) if b"#" in text else np.zeros(0, np.intp)
        comments = comments[characters[comments - 1] != ord(".")]  # "1.#QNAN" is how Windows prints a NaN
        in_word[comments] = False
        is_edge = np.zeros(len(text), bool)
        np.not_equal(in_word[1:], in_word[:-1], out=is_edge[1:])
        edges = np.flatnonzero(is_edge)
        self.starts, self.ends = edges[::2].copy(), edges[1::2].copy()

        line_ends = np.flatnonzero(characters == ord("\n"))
        stop = np.searchsorted(self.starts, line_ends)
        first = np.concatenate(([0], stop[:-1]))
        np.minimum.at(stop, np.searchsorted(line_ends, comments), np.searchsorted(self.starts, comments))
        has_words = stop > first
        self.first_word, self.argument_counts = first[has_words], (stop - first - 1)[has_words]
        ends = self.ends.take(self.first_word)
        self._keywords = self.numbers.last_eight(ends, ends - self.starts.take(self.first_word)) & _CAPITALS

    def lines_of(self, keyword: bytes) -> Ints:
        """The lines that begin with it, in either case."""
        return np.flatnonzero(self._keywords == int.from_bytes(keyword.upper().rjust(8, b"\0"), "little"))

    def rest_of(self, line: int) -> str:
        """What follows the keyword, comment and all, since names may hold a "#"."""
        start = int(self.ends[self.first_word[line]])
        return decode_text(self._text[start : self._text.index(b"\n", start)], EIGHT_BIT).strip()

    def word(self, index: int) -> str:
        return self._text[self.starts[index] : self.ends[index]][:40].decode(errors="replace")

    def line_number(self, word: int) -> int:
        """In the file. It is slow, and only for messages."""
        before = _plain_line_ends(self._data[: self.span[0]]).count(b"\n")
        return before + self._unjoined.count(b"\n", 0, int(self.starts[word])) + 1
