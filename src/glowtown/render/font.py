"""A 5 x 7 pixel font of capitals, for hints and statistics."""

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
}  # fmt: skip
_GLYPHS = {character: index for index, character in enumerate(_ROWS)}


def glyph_of(character: str) -> int:
    return _GLYPHS.get(character.upper(), _GLYPHS["?"])


def glyph_pixels() -> Bytes:
    """(glyphs, HEIGHT, WIDTH, 4): white, with the shape in alpha."""
    rows = np.array([[int(digit, 32) for digit in digits] for digits in _ROWS.values()])
    pixels = np.full((*rows.shape, WIDTH, 4), 255, np.uint8)
    pixels[..., 3] = (rows[..., None] >> np.arange(WIDTH)[::-1] & 1) * 255
    return pixels
