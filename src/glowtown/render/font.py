"""A 5 x 7 pixel font for hints, statistics and errors, which need no UI module."""

import numpy as np

from glowtown.core.arrays import Bytes

WIDTH, HEIGHT = 5, 7
SOLID = "\u2588"

# Seven rows, top first. Each is a base-32 digit whose highest bit is the leftmost pixel.
_ROWS = {
    " ": "0000000", SOLID: "vvvvvvv", "?": "eh12404", ".": "00000cc", ",": "0000c48", ":": "0cc0cc0",
    "-": "000e000", "/": "11248gg", "(": "2488842", ")": "8422248", "%": "pp248jj", "+": "044v440",
    "0": "ehjlphe", "1": "4c4444e", "2": "eh1248v", "3": "u11e11u", "4": "26aiv22", "5": "vgu11he",
    "6": "68guhhe", "7": "v124888", "8": "ehhehhe", "9": "ehhf12c", "A": "ehhvhhh", "B": "uhhuhhu",
    "C": "ehggghe", "D": "uhhhhhu", "E": "vgguggv", "F": "vgguggg", "G": "ehgnhhf", "H": "hhhvhhh",
    "I": "e44444e", "J": "1111hhe", "K": "hikokih", "L": "ggggggv", "M": "hrllhhh", "N": "hppljjh",
    "O": "ehhhhhe", "P": "uhhuggg", "Q": "ehhhlid", "R": "uhhukih", "S": "fgge11u", "T": "v444444",
    "U": "hhhhhhe", "V": "hhhhaa4", "W": "hhhllrh", "X": "hha4ahh", "Y": "hha4444", "Z": "v1248gv",
    "a": "00e1fhf", "b": "gguhhhu", "c": "00fgggf", "d": "11fhhhf", "e": "00ehvge", "f": "698s888",
    "g": "00fhf1e", "h": "gguhhhh", "i": "40c444e", "j": "20622ic", "k": "ggikoki", "l": "c44444e",
    "m": "00qllll", "n": "00uhhhh", "o": "00ehhhe", "p": "00uhugg", "q": "00fhf11", "r": "00mpggg",
    "s": "00fge1u", "t": "88s8896", "u": "00hhhjd", "v": "00hhha4", "w": "00hhlla", "x": "00ha4ah",
    "y": "00hhf1e", "z": "00v248v", "_": "000000v", "'": "4480000", '"': "aaa0000", "`": "8400000",
    "=": "00v0v00", "<": "248g842", ">": "8421248", "[": "e88888e", "]": "e22222e", "{": "2448442",
    "}": "8442448", "!": "4444404", ";": "0cc0c48", "*": "04lel40", "#": "aavavaa", "\\": "gg84211",
    "|": "4444444", "~": "008l200", "^": "4ah0000", "&": "cik8lid", "@": "ehnlnge", "$": "4fke5u4",
}  # fmt: skip
_GLYPHS = {character: index for index, character in enumerate(_ROWS)}


def glyph_of(character: str) -> int:
    return _GLYPHS.get(character, _GLYPHS["?"])


def glyph_pixels() -> Bytes:
    """(glyphs, HEIGHT, WIDTH, 4): white, with the shape in alpha."""
    rows = np.array([[int(digit, 32) for digit in digits] for digits in _ROWS.values()])
    pixels = np.full((*rows.shape, WIDTH, 4), 255, np.uint8)
    pixels[..., 3] = (rows[..., None] >> np.arange(WIDTH)[::-1] & 1) * 255
    return pixels
