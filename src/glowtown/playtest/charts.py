"""The page's charts. Their words are HTML, and their shapes are placed by shares, so they suit any width."""

import math
from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from glowtown.playtest.markup import percent, tag
from glowtown.playtest.report import Values
from glowtown.playtest.wording import OUTCOMES, clock, counted, interval

_COLOURS = ("#9aa7b8", "#ffb454", "#5fd3a5", "#ff7a90", "#6cb6ff", "#c79bff", "#e6e06a", "#5fd8e0")
_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 180, 300, 600, 1800, 3600)
_BINS = 48


def bot_colour(index: int) -> str:
    return f"--own:{_COLOURS[index % len(_COLOURS)]}"


def rate_bar(bot: Values) -> Element:
    """The rate is a dot, on a bar that spans its interval."""
    low, high = bot["interval"]
    span = tag("i", style=f"left:{percent(low)};width:{percent(high - low)}")
    label = f"{bot['win_rate']:.0%}, probably {interval(bot['interval'])}"
    return tag("div.rate", span, tag("b", style=f"left:{percent(bot['win_rate'])}"), role="img", aria_label=label)


def time_ticks(seconds: float) -> list[int]:
    """Up to the first at or past `seconds`."""
    step = next((each for each in _TIME_STEPS if seconds <= each * 6), math.ceil(seconds / 21600) * 3600)
    return [step * count for count in range(max(math.ceil(seconds / step), 1) + 1)]


def time_axis(ticks: Sequence[int]) -> Element:
    return tag("div.axis", *(tag("span", clock(tick), style=f"left:{percent(tick / ticks[-1])}") for tick in ticks))


def histogram(runs: Sequence[Values], ticks: Sequence[int]) -> Element:
    """When runs ended, stacked by how."""
    counts = Counter((min(int(run["seconds"] / ticks[-1] * _BINS), _BINS - 1), run["outcome"]) for run in runs)
    tallest = max(3, *(sum(counts[place, outcome] for outcome in OUTCOMES) for place in range(_BINS)))

    def block(place: int, outcome: str) -> Element:
        title = f"{counted(counts[place, outcome], 'run')}: {OUTCOMES[outcome]}, {clock(place * ticks[-1] / _BINS)}"
        return tag(f"i.{outcome}", style=f"height:{percent(counts[place, outcome] / tallest)}", title=title)

    bins = (tag("span", *(block(at, each) for each in OUTCOMES if counts[at, each])) for at in range(_BINS))
    return tag("div.histogram", *bins)


def line_chart(series: Sequence[tuple[int, str, list[list[float]]]], ticks: Sequence[int]) -> Element:
    """Each is a bot's place and name, and its points. The line is the median, and the band holds 8 runs in 10."""
    values = [value for _, _, points in series for point in points for value in point[1:]]
    least, most = min([0, *values]), max([0, *values])
    step = _round_step((most - least or 1) / 4)
    levels = [step * count for count in range(math.floor(least / step), max(math.ceil(most / step), 1) + 1)]

    def height(value: float) -> float:
        return (value - levels[0]) / (levels[-1] - levels[0])

    def path(points: Sequence[Sequence[float]], column: int) -> str:
        return " ".join(f"{each[0] / ticks[-1] * 100:.2f},{100 - height(each[column]) * 100:.2f}" for each in points)

    bands, lines = list[Element](), list[Element]()
    for index, name, points in series:
        bands.append(tag("polygon", points=f"{path(points, 3)} {path(points[::-1], 1)}", style=bot_colour(index)))
        lines.append(tag("polyline", tag("title", name), points=path(points, 2), style=bot_colour(index)))
    rules = (tag("div.rule", tag("span", f"{level:,g}"), style=f"bottom:{percent(height(level))}") for level in levels)
    picture = tag("svg", *bands, *lines, viewBox="0 0 100 100", preserveAspectRatio="none", role="img")
    return tag("div.chart", tag("div.plot", *rules, picture), time_axis(ticks))


def _round_step(least: float) -> float:
    power: float = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)
