"""Decides what each pixel of a picture means.

A pixel is *sure* if it is close to a legend colour or lies in a solid patch. The others are settled from the
sure pixels around them, so the blend along an edge never becomes a third meaning. All of it is integer
arithmetic, so every platform reads a map alike.
"""

from dataclasses import dataclass

import numpy as np

from glowtown.core.arrays import Bools, Bytes, Ints, cells_of, differs_from_previous, runs
from glowtown.core.colour import pack_colours
from glowtown.level.legend import Legend, Paint

# Distances in RGB, squared.
_MATCH = 32**2  # colour profiles and good JPEGs move a colour less than this
_EXACT_MIX = 8**2
_CLOSE_MIX = 24**2
_LOOSE_MIX = 80**2  # JPEG blurs colour more than brightness, which pushes an edge off the true mix
_FAR = 1 << 20

_FLAT = 6  # how far a channel may vary inside a solid patch
_REACH = 3  # the widest blur that is followed, in pixels
_BATCH = 1 << 15
# Opposite directions are four apart.
_DIRECTIONS = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (0, -1), (-1, 0), (-1, -1), (-1, 1)])


@dataclass(frozen=True, eq=False)
class Classified:
    paint: Bytes
    unknown: Bools
    """Pixels that are neither a legend colour nor a blend. They took the nearest legend colour."""


def classify(rgba: Bytes, legend: Legend) -> Classified:
    palette = np.array(list(legend.colours), np.int32)
    values = np.array([legend.meanings.index(name) for name in legend.colours.values()], np.uint8)
    rgb = np.stack([rgba[..., channel] for channel in range(3)], axis=-1)  # quicker than copying rows of three
    clear = rgba[..., 3] < 128
    rgb[cells_of(clear)] = legend.colour_of("ground") or 255

    nearest, miss = _nearest_colours(rgb, palette)
    paint = values[nearest]
    paint[clear] = Paint.GROUND
    miss[clear] = 0
    sure = miss <= _MATCH
    # The default marks are exactly half-way between two other colours. Any colour may be in a soft picture.
    marks = (paint == Paint.START) | (paint == Paint.SPAWN)
    doubtful = sure & ~clear & _between_others(palette)[nearest] if miss.any() else marks
    sure[_on_a_ramp(rgb, doubtful, marks & (miss == 0))] = False
    if sure.all():
        return Classified(paint, ~sure)

    unknown = (miss > _MATCH) & _in_flat_square(rgb, 3)
    small_patch = _in_flat_square(rgb, 2)
    sure |= unknown
    settled = paint.copy()
    unsure_y, unsure_x = np.nonzero(~sure)
    batch = _BATCH // len(palette)
    for start in range(0, len(unsure_y), batch):
        at = unsure_y[start : start + batch], unsure_x[start : start + batch]
        ring = _Ring.around(*at, sure, rgb, paint)
        blend, blended = _settle(rgb[at].astype(np.int32), small_patch[at], ring, palette, values)
        settled[at] = np.where(blended, blend, paint[at])
        unknown[at] = ~blended & (miss[at] > _MATCH)
    return Classified(settled, unknown)


def _nearest_colours(rgb: Bytes, palette: Ints) -> tuple[Bytes, Ints]:
    """Each pixel's nearest palette entry, and its squared distance from it."""
    pixels = rgb.reshape(-1, 3)
    nearest = np.empty(len(pixels), np.uint8)
    miss = np.zeros(len(pixels), np.int32)
    for start in range(0, len(pixels), _BATCH):
        # A map has few colours, in long runs, so each is measured once.
        packed = pack_colours(pixels[(batch := np.s_[start : start + _BATCH])])
        first, last = runs(differs_from_previous(packed))
        _, examples, which = np.unique(packed[first], return_index=True, return_inverse=True)
        distances = _squared(pixels[start + first[examples], None] - palette)
        nearest[batch] = distances.argmin(axis=1).astype(np.uint8)[which].repeat(last - first + 1)
        if (least := distances.min(axis=1)).any():
            miss[batch] = least[which].repeat(last - first + 1)
    return nearest.reshape(rgb.shape[:2]), miss.reshape(rgb.shape[:2])


def _squared(difference: Ints) -> Ints:
    return _dot(difference, difference)


def _dot(a: Ints, b: Ints) -> Ints:
    product: Ints = a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]
    return product


def _off_mix(colour: Ints, a: Ints, b: Ints) -> Ints:
    """The squared distance from `colour` to the closest mix of `a` and `b`."""
    span = b - a
    share = np.clip(_dot(colour - a, span) * 256 // np.maximum(_squared(span), 1), 0, 256)
    return _squared(colour - a - (span * share[..., None] >> 8))


def _is_between(colour: Ints, a: Ints, b: Ints) -> Bools:
    apart = (_squared(colour - a) > _CLOSE_MIX) & (_squared(colour - b) > _CLOSE_MIX)
    return apart & (_off_mix(colour, a, b) <= _CLOSE_MIX)


def _between_others(palette: Ints) -> Bools:
    """Which palette entries could be mistaken for a mix of two others."""
    return np.array([_is_between(colour, palette[:, None], palette[None]).any() for colour in palette])


def _on_a_ramp(rgb: Bytes, candidates: Bools, exact_marks: Bools) -> tuple[Ints, Ints]:
    """The candidates whose colour lies between those on two opposite sides of them, as (y, x)."""
    y, x = cells_of(candidates)
    colour = rgb[y, x].astype(np.int32)
    is_mark = exact_marks[y, x]
    ramp = np.zeros(len(y), bool)
    for dy, dx in np.concatenate([_DIRECTIONS[:4], _DIRECTIONS[:4] * 2]):
        a, b = (_colours_at(rgb, y + way * dy, x + way * dx) for way in (1, -1))
        between = _is_between(colour, a, b) & ~ramp
        if (marks := between & is_mark).any():
            between[marks] = _blend_goes_on(rgb, y[marks], x[marks], a[marks], b[marks])
        ramp |= between
    return y[ramp], x[ramp]


def _blend_goes_on(rgb: Bytes, y: Ints, x: Ints, a: Ints, b: Ints) -> Bools:
    """An edge, unlike a painted mark, has other mixes of `a` and `b` beside it, or is three pixels long."""
    goes_on = np.zeros(len(y), bool)
    for dy, dx in _DIRECTIONS:
        beside = _colours_at(rgb, y + dy, x + dx)
        is_proof = (beside != rgb[y, x]).any(axis=1)
        for step in (-1, 2):
            row = y + step * dy
            column = x + step * dx
            is_proof |= _is_inside(rgb, row, column) & _is_between(_colours_at(rgb, row, column), a, b)
        goes_on |= is_proof & _is_inside(rgb, y + dy, x + dx) & _is_between(beside, a, b)
    return goes_on


def _colours_at(rgb: Bytes, y: Ints, x: Ints) -> Ints:
    """The border goes on outside the picture."""
    return rgb[np.clip(y, 0, rgb.shape[0] - 1), np.clip(x, 0, rgb.shape[1] - 1)].astype(np.int32)


def _is_inside(rgb: Bytes, y: Ints, x: Ints) -> Bools:
    inside: Bools = (y >= 0) & (y < rgb.shape[0]) & (x >= 0) & (x < rgb.shape[1])
    return inside


def _in_flat_square(rgb: Bytes, side: int) -> Bools:
    """Pixels that belong to a square of one colour."""
    height, width = max(rgb.shape[0] - side + 1, 0), max(rgb.shape[1] - side + 1, 0)
    windows = [np.s_[dy : dy + height, dx : dx + width] for dy in range(side) for dx in range(side)]
    low, high = rgb[windows[0]].copy(), rgb[windows[0]].copy()
    for window in windows[1:]:
        np.minimum(low, rgb[window], out=low)
        np.maximum(high, rgb[window], out=high)
    even = high - low <= _FLAT
    flat = even[..., 0] & even[..., 1] & even[..., 2]
    member = np.zeros(rgb.shape[:2], bool)
    for window in windows:
        member[window] |= flat
    return member


@dataclass(frozen=True, eq=False)
class _Ring:
    """For each of n pixels, the closest sure pixel in each of the eight directions."""

    found: Bools
    colour: Ints
    paint: Bytes

    @staticmethod
    def around(y: Ints, x: Ints, sure: Bools, rgb: Bytes, paint: Bytes) -> "_Ring":
        height, width = sure.shape
        found = np.zeros((len(y), 8), bool)
        index = np.zeros((len(y), 8), np.intp)
        for step in range(_REACH, 0, -1):
            row = np.clip(y[:, None] + _DIRECTIONS[:, 0] * step, 0, height - 1)
            flat = row * width + np.clip(x[:, None] + _DIRECTIONS[:, 1] * step, 0, width - 1)
            hit = sure.ravel()[flat]
            index[hit] = flat[hit]
            found |= hit
        return _Ring(found, rgb.reshape(-1, 3)[index].astype(np.int32), paint.ravel()[index])


def _settle(colour: Ints, small_patch: Bools, ring: _Ring, palette: Ints, values: Bytes) -> tuple[Bytes, Bools]:
    """The meaning of each unsure pixel if it is a blend, and whether it is one."""
    rows = np.arange(len(colour))
    pixel = colour[:, None]
    distance = np.where(ring.found, _squared(ring.colour - pixel), _FAR)

    # An edge: a mix of what lies on two opposite sides. It goes to the side that it resembles more.
    across = ring.found[:, :4] & ring.found[:, 4:]
    off_edge = np.where(across, _off_mix(pixel, ring.colour[:, :4], ring.colour[:, 4:]), _FAR)
    axis = off_edge.argmin(axis=1)
    side = np.where(distance[rows, axis] <= distance[rows, axis + 4], axis, axis + 4)
    edge = off_edge[rows, axis] <= _CLOSE_MIX

    # A corner: a mix of two neighbours that are not opposite.
    corner = np.zeros(len(colour), bool)
    for turn in (1, 2, 3):
        other = np.roll(ring.colour, turn, axis=1)
        pair = ring.found & np.roll(ring.found, turn, axis=1)
        corner |= (pair & (_off_mix(pixel, ring.colour, other) <= _EXACT_MIX)).any(axis=1)

    # A line or dot so thin that blurring left none of it pure: a mix of a neighbour and a legend colour.
    # Of several that fit, the most distant wins, or orange would be seen wherever yellow fades into red.
    neighbour = ring.colour[:, :, None]
    fits = ring.found[:, :, None] & (_off_mix(pixel[:, None], neighbour, palette) <= _EXACT_MIX)
    best = np.where(fits, _squared(neighbour - palette), -1).reshape(len(colour), -1).argmax(axis=1)
    beside, entry = np.divmod(best, len(palette))
    thin = fits.any(axis=(1, 2)) & ~corner & ~small_patch
    is_the_line = _squared(palette[entry] - colour) < distance[rows, beside]

    # Where three meanings meet, or in JPEG noise, the mix is only rough.
    meanings = np.sort(np.where(ring.found, ring.paint.astype(np.int16), -1), axis=1, kind="stable")
    three_meet = (meanings[:, 1:] != meanings[:, :-1]).sum(axis=1) + (meanings[:, 0] >= 0) >= 3
    rough = corner | (~small_patch & (three_meet | (off_edge[rows, axis] <= _LOOSE_MIX)))

    paint = np.select(
        [edge, thin & is_the_line, thin],
        [ring.paint[rows, side], values[entry], ring.paint[rows, beside]],
        ring.paint[rows, distance.argmin(axis=1)],
    )
    return paint, edge | thin | rough


# Undoes the colour bleeding of JPEG and lossy WebP. They keep every pixel's brightness, but one hue for each 2 x 2. So
# guess each pixel's legend colour, mostly from its brightness; smear the guess as the file would have; and correct the
# guess by how it then differs.

_ROUNDS = 4
_BRIGHTNESS_WEIGHT = 8
_GOOD_FIT = 90
_MARK_COST = 7000  # marks are rare, and the default ones are about as bright as a park or a house
_UNLIKE_COST = 3000  # for each neighbour that was guessed to be something else


def restore_colour(rgba: Bytes, legend: Legend) -> Bytes:
    """The picture, with each pixel that a smeared legend colour explains set to that colour."""
    colours = np.array(list(legend.colours), np.uint8)
    palette, seen = _brightness_and_hue(colours), _brightness_and_hue(rgba)
    estimate = seen.copy()
    marks = np.array([name in ("start", "spawn") for name in legend.colours.values()])
    guess = _best_match(seen, palette, marks * _MARK_COST, None)
    for _ in range(_ROUNDS):
        hue = palette[1:, guess]
        estimate[1:] = seen[1:] + hue - _smear(hue)
        guess = _best_match(estimate, palette, marks * _MARK_COST, guess)
    explained = (np.abs(estimate - palette[:, guess]) <= _GOOD_FIT).all(axis=0)
    restored = rgba.copy()
    restored[explained, :3] = colours[guess[explained]]
    return restored


def _brightness_and_hue(rgb: Bytes) -> Ints:
    """YCbCr, with the channel first."""
    red, green, blue = (rgb[..., channel].astype(np.int32) for channel in range(3))
    brightness = (77 * red + 150 * green + 29 * blue) >> 8
    return np.stack([brightness, (blue - brightness) * 144 >> 8, (red - brightness) * 183 >> 8])


def _best_match(pixels: Ints, palette: Ints, handicaps: Ints, previous: Bytes | None) -> Bytes:
    best = np.zeros(pixels.shape[1:], np.uint8)
    least = np.full(pixels.shape[1:], np.iinfo(np.int32).max, np.int32)
    for entry, (brightness, blue, red) in enumerate(palette.T):
        cost = _BRIGHTNESS_WEIGHT * (pixels[0] - brightness) ** 2
        cost += (pixels[1] - blue) ** 2 + (pixels[2] - red) ** 2 + int(handicaps[entry])
        if previous is not None:
            unlike = np.pad(previous != entry, 1, "edge") * np.int32(_UNLIKE_COST)
            cost += unlike[1:-1, :-2] + unlike[1:-1, 2:] + unlike[:-2, 1:-1] + unlike[2:, 1:-1]
        best[cost < least] = entry
        np.minimum(least, cost, out=least)
    return best


def _smear(hue: Ints) -> Ints:
    """Average each pair of pixels, then enlarge smoothly, along both axes."""
    for _ in range(2):
        size = hue.shape[1]
        padded = np.pad(hue, ((0, 0), (0, size % 2), (0, 0)), "edge")
        half = np.pad(padded[:, ::2] + padded[:, 1::2], ((0, 0), (1, 1), (0, 0)), "edge")
        padded[:, ::2] = (3 * half[:, 1:-1] + half[:, :-2]) >> 3
        padded[:, 1::2] = (3 * half[:, 1:-1] + half[:, 2:]) >> 3
        hue = padded[:, :size].swapaxes(1, 2)
    return hue
