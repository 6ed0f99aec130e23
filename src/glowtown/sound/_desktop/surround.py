"""Mixes more than two channels down to stereo, with the gains of ITU-R BS.775.

A layout is a letter for each channel, in the file's order. Capitals are the front speakers, small letters are those at
the sides, behind or above, and a dot is the low-frequency channel, which a mix-down leaves out.
"""

import re
import struct

import numpy as np

from glowtown.core.arrays import Floats

MOST_CHANNELS = 8
_HALF_POWER = 0.5**0.5
_GAINS = {
    "L": (1, 0),
    "R": (0, 1),
    "C": (_HALF_POWER, _HALF_POWER),
    "l": (_HALF_POWER, 0),
    "r": (0, _HALF_POWER),
    "c": (0.5, 0.5),
    ".": (0, 0),
}
_USUAL = {3: "LRC", 4: "LRlr", 5: "LRClr", 6: "LRC.lr", 7: "LRC.clr", 8: "LRC.lrlr"}
_OGG = {3: "LCR", 4: "LRlr", 5: "LCRlr", 6: "LCRlr.", 7: "LCRlrc.", 8: "LCRlrlr."}
_BY_MASK_BIT = "LRC.lrLRclrclcrlcr"
_BY_AIFF_TAG = {
    109: "LRlrC", 114: "CLR", 115: "LRCc", 116: "CLRc", 118: "LRlrC", 119: "LCRlr", 120: "CLRlr", 122: "LRlrC.",
    123: "LCRlr.", 124: "CLRlr.", 125: "LRC.lrc", 126: "LRC.lrLR", 131: "LRc", 133: "LR.",
}  # fmt: skip
"""Core Audio's layouts that differ from the usual ones."""

_WAV_MASK = re.compile(rb"fmt .\0\0\0\xfe\xff.{18}(.{4})", re.DOTALL)
_FLAC_MASK = re.compile(rb"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x([0-9a-f]{1,8})", re.IGNORECASE)
_AIFF_LAYOUT = re.compile(rb"CHAN\0\0..(.{8})", re.DOTALL)


def stereo_gains(data: bytes, channels: int) -> Floats:
    """(2, channels): how much of each of this file's channels goes to the left and to the right."""
    layout = _OGG[channels] if data.startswith(b"OggS") else _stated_layout(data)
    if len(layout) != channels:
        layout = _USUAL[channels]
    return np.array([_GAINS[speaker] for speaker in layout], np.float32).T


def _stated_layout(data: bytes) -> str:
    """Empty if the file states none."""
    mask = 0
    if data.startswith(b"RIFF") and (found := _WAV_MASK.search(data)):
        mask = int.from_bytes(found[1], "little")
    elif data.startswith(b"fLaC") and (found := _FLAC_MASK.search(data)):
        mask = int(found[1], 16)
    elif data.startswith(b"FORM") and (found := _AIFF_LAYOUT.search(data)):
        tag, mask = struct.unpack(">H2xI", found[1])
        if tag in _BY_AIFF_TAG:
            return _BY_AIFF_TAG[tag]
    return "".join(speaker for bit, speaker in enumerate(_BY_MASK_BIT) if mask >> bit & 1)
