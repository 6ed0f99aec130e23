"""Cuts an OBJ file into blocks that fit the processor's cache, and each block into lines, words and numbers.

All the numbers in a block are read at once, eight digits to a machine word.
"""

import codecs
import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.core.text import EIGHT_BIT, decode_text

MARGIN = b" " * 8
"""Text must begin and end with this, so that eight bytes can be loaded on either side of a word's end."""

_MAX_DIGITS = 64
_LAST_BYTES = np.array([2**64 - 2 ** (64 - 8 * count) for count in range(9)], np.uint64)
_EACH_BYTE = 0x0101010101010101
_POWERS = 10.0 ** np.arange(_MAX_DIGITS + 1)
BLOCK_BYTES = 1 << 19
_CAPITALS = np.uint64(0xDFDFDFDFDFDFDFDF)
_LINE_END = re.compile(rb"\n(?<!\\\n)(?<!\\\r\n)")
# A comment is matched so that a backslash at its end, as of a folder's name, joins nothing.
_COMMENT_OR_JOIN = re.compile(rb"#[^\n]*|\\\n")


class NumberReader:
    """Words are given by the offsets at which they start and end, in rising order."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._bytes = np.frombuffer(text, np.uint8)
        self._aligned = np.frombuffer(text, "<u8", len(text) // 8)

    def last_eight(self, ends: Ints, lengths: Ints, flip: int = 0) -> NDArray[np.uint64]:
        """Each word's last bytes, XORed with `flip`, as a little-endian number that has zeros before a short word."""
        # Two aligned loads are faster than an unaligned one.
        slots = ends >> 3
        bits = ((ends & 7) << 3).astype(np.uint64)
        eights = self._aligned.take(slots)
        eights <<= np.uint64(64) - bits
        slots -= 1
        eights |= self._aligned.take(slots) >> bits
        eights ^= np.uint64(flip * _EACH_BYTE)
        eights &= _LAST_BYTES.take(lengths, mode="clip")
        return eights

    def integers(self, starts: Ints, ends: Ints) -> tuple[Ints, Bools]:
        """The values, and which words really are integers."""
        signed = b"-" in self._text or b"+" in self._text
        if signed:
            starts, negative = self._past_sign(starts)
        lengths = ends - starts
        values, valid = self._eight_digits(ends, lengths)
        if lengths.max(initial=0) > 8:
            long_values, valid = self._digits(ends, lengths)
            values = np.minimum(long_values, 2**31 - 1).astype(np.int64)
        if signed:
            return np.where(negative, -values, values), valid & (lengths > 0)
        return values, valid

    def floats(self, starts: Ints, ends: Ints) -> Floats:
        """As float32, with NaN for a word that is no number or is too large. A comma may be the decimal point."""
        starts, negative = self._past_sign(starts)
        is_point = self._bytes == ord(".")
        if b"," in self._text:
            is_point |= self._bytes == ord(",")
            ends = np.maximum(ends - (self._bytes[ends - 1] == ord(",")), starts)
        marks = ends
        if b"e" in self._text or b"E" in self._text:
            marks = _first_in_words((self._bytes | 32) == ord("e"), starts, ends)
        points = _first_in_words(is_point, starts, marks)
        places = np.maximum(marks - points - 1, 0)
        whole, whole_valid = self._digits(points, points - starts)
        fraction, fraction_valid = self._digits(marks, places)
        values = whole + fraction / _POWERS.take(places, mode="clip")
        valid = whole_valid & fraction_valid & ((points > starts) | (places > 0))
        with np.errstate(over="ignore"):
            if len(scaled := np.flatnonzero(marks < ends)):
                exponents, exponent_valid = self.integers(marks[scaled] + 1, ends[scaled])
                values[scaled] *= 10.0 ** np.clip(exponents, -300, 300)
                valid[scaled] &= exponent_valid & (marks[scaled] + 1 < ends[scaled])
            singles = (values * (1 - 2 * negative.view(np.int8))).astype(np.float32)
        singles[~valid | np.isinf(singles)] = np.nan
        return singles

    def _past_sign(self, starts: Ints) -> tuple[Ints, Bools]:
        first = self._bytes.take(starts)
        negative = first == ord("-")
        return starts + (negative | (first == ord("+"))), negative

    def _digits(self, ends: Ints, lengths: Ints) -> tuple[Floats, Bools]:
        longest = int(lengths.max(initial=0))
        if longest <= 1:  # as before the point of nearly every normal and UV
            digit = (self._bytes.take(ends - 1) ^ ord("0")) * (lengths > 0)
            return digit.astype(np.float64), digit < 10
        low, valid = self._eight_digits(ends, lengths)
        values = low.astype(np.float64)
        for done in range(8, min(longest, _MAX_DIGITS), 8):
            longer = np.flatnonzero(lengths > done)
            high, high_valid = self._eight_digits(ends[longer] - done, lengths[longer] - done)
            values[longer] += high * _POWERS[done]
            valid[longer] &= high_valid & (lengths[longer] <= _MAX_DIGITS)
        return values, valid

    def _eight_digits(self, ends: Ints, lengths: Ints) -> tuple[Ints, Bools]:
        """The value of the last eight characters of each word, and whether they are all digits."""
        digits = self.last_eight(ends, lengths, flip=ord("0"))
        # Adding 118 sets the top bit of any byte that is over 9.
        excess = digits + np.uint64(118 * _EACH_BYTE)
        excess |= digits
        excess &= np.uint64(128 * _EACH_BYTE)
        # Each round joins neighbours: digits into pairs, pairs into fours, and fours into one number.
        for width, power, keep in ((8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF), (32, 10000, 0)):
            digits *= np.uint64((power << width) + 1)
            digits >>= np.uint64(width)
            if keep:
                digits &= np.uint64(keep)
        return digits.view(np.int64), excess == 0


def _first_in_words(wanted: Bools, starts: Ints, ends: Ints) -> Ints:
    """Where each word first has a wanted character, or else its end."""
    found = np.flatnonzero(wanted)
    if len(found) == len(starts) and ((found >= starts) & (found < ends)).all():
        return found
    first: Ints = np.minimum(np.append(found, len(wanted))[np.searchsorted(found, starts)], ends)
    return first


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
        self.span = span
        self._data = data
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
        self.first_word = first[has_words]
        self.argument_counts = (stop - first - 1)[has_words]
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
