"""Reads all the numbers in a block of text at once, eight digits to a machine word."""

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bools, Floats, Ints

MARGIN = b" " * 8
"""Text must begin and end with this, so that eight bytes can be loaded on either side of a word's end."""

_MAX_DIGITS = 64
_LAST_BYTES = np.array([2**64 - 2 ** (64 - 8 * count) for count in range(9)], np.uint64)
_EACH_BYTE = 0x0101010101010101
_POWERS = 10.0 ** np.arange(_MAX_DIGITS + 1)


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
