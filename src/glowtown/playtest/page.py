"""index.html: a report as one page, which runs no script and fetches nothing."""

import base64
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias
from xml.etree.ElementTree import Element, tostring

import numpy as np
from PIL import Image

from glowtown.core.arrays import Floats
from glowtown.playtest.report import Values
from glowtown.playtest.wording import CHANGES, OUTCOMES, cautions, clock, counted, endings, interval, place, verdict

Content: TypeAlias = Element | str | None


# Builds HTML and SVG as a tree, so that no text can ever be taken for markup.


def _tag(name: str, *contents: Content, **attributes: str) -> Element:
    """`name` may carry classes, as in "p.note". An underscore in an attribute's name stands for a hyphen."""
    name, *classes = name.split(".")
    values = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items()}
    element = Element(name, values | ({"class": " ".join(classes)} if classes else {}))
    for content in contents:
        if isinstance(content, Element):
            element.append(content)
        elif content and len(element):
            element[-1].tail = (element[-1].tail or "") + content
        elif content:
            element.text = (element.text or "") + content
    return element


def _table(heads: Sequence[str], rows: Iterable[Sequence[Content]]) -> Element:
    """On a phone each row becomes a card, whose cells carry their own heads."""
    cells = ([_tag("td", cell, data_head=head) for head, cell in zip(heads, row, strict=True)] for row in rows)
    head = _tag("thead", _tag("tr", *(_tag("th", each) for each in heads)))
    return _tag("table", head, _tag("tbody", *(_tag("tr", *row) for row in cells)))


# The sections.

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_REPLAY = re.compile(r"replays/[a-z0-9_-]+\.replay")
_MOST_ERRORS = 50
_UNFOLDED_RUNS = 12
_MOST_ENDINGS = 6


def page_bytes(report: Values) -> bytes:
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        _tag("meta", name_="viewport", content="width=device-width, initial-scale=1"),
        _tag("link", rel="icon", href="data:,"),
        _tag("title", f"Play test of {report['title']}"),
        _tag("style", Path(__file__).with_name("page.css").read_text("utf-8"), _map_styles(report)),
    )
    footer = _tag("footer", report["engine"], ". Every figure is in report.json.")
    page = _tag("html", head, _tag("body", _header(report), _tag("main", *_sections(report)), footer), lang="en-GB")
    return f"<!doctype html>\n{tostring(page, 'unicode', method='html')}\n".encode(errors="replace")


def replay_of(run: Values) -> str | None:
    """A report from elsewhere can't make this any other file, or a command."""
    return run["replay"] if run["replay"] and _REPLAY.fullmatch(run["replay"]) else None


def _header(report: Values) -> Element:
    faults = sum(finding["severity"] == "error" for finding in report["findings"])
    figures = (
        ("errors", len(report["errors"]), "script error", "bad"),
        ("level", faults, "level error", "bad"),
        ("odd", sum(bool(run["odd"]) for run in report["runs"]), "odd run", "odd"),
    )
    links = [
        _tag(f"a.{look if count else 'good'}", counted(count, thing), href=f"#{to}")
        for to, count, thing, look in figures
    ]
    if report["unchecked"]:
        links[1] = links[1] if faults else _tag("a", "0 level errors found", href="#level")
        links.insert(2, _tag("a.odd", f"{len(report['unchecked']):,} not checked", href="#level"))
    played = sum(run["seconds"] for run in report["runs"])
    length = f"{played / 3600:,.1f} hours" if played >= 7200 else counted(round(played / 60), "minute")
    facts = f"Level “{report['level']}” · {counted(len(report['runs']), 'run')} · {length} of play"
    titles = _tag("p.over", "Play test"), _tag("h1", report["title"])
    return _tag("header", *titles, _tag("p", facts), _tag("nav", *links))


def _sections(report: Values) -> Iterator[Element]:
    ticks = _time_ticks(max(run["seconds"] for run in report["runs"]))
    cards = _tag("div.cards", *(_card(index, bot) for index, bot in enumerate(report["bots"])))
    is_judged = any(run["outcome"] in ("won", "lost") for run in report["runs"])
    hint = "The bar is the 95% interval: more runs narrow it."
    unjudged = "No run was won or lost. A game says so with game.playtest.win() and game.playtest.lose(reason)."
    yield _section("wins", "Win rate", hint if is_judged else unjudged, cards)
    if comparison := report.get("comparison"):
        yield _section("compared", "Compared with the earlier report", "", *_comparison(comparison))
    yield _section("time", "Time to finish", "When each run ended, in the game's time.", _times(report, ticks))
    hint = "The line is the median of the runs still going, and the band holds eight in ten."
    yield _section("pressure", "Pressure over time", hint, *_measures(report, ticks))
    if any(level["map"] for level in report["levels"]):
        hint = "Brighter is more. The ring is the map's start, and north is up."
        yield _section("maps", "Where it happened", hint, *_heat_maps(report))
    yield _section("level", "Level checks", "", *_findings(report))
    yield _section("errors", "Script errors", "", *_errors(report))
    yield _section("odd", "Odd runs", "", *_odd_runs(report))


def _section(name: str, title: str, hint: str, *contents: Content) -> Element:
    return _tag("section", _tag("h2", title), _tag("p.hint", hint) if hint else None, *contents, id=name)


def _card(index: int, bot: Values) -> Element:
    rows = [("median win", clock(bot["median_win_seconds"]))] * bool(bot["wins"])
    rows += [(why, f"{count:,}") for why, count in endings(bot)[:_MOST_ENDINGS]]
    return _tag(
        "article",
        _tag("h3", bot["name"]),
        _tag("p.big", f"{bot['win_rate']:.0%}", _tag("small", f"{bot['wins']:,} of {bot['runs']:,}")),
        _rate_bar(bot),
        _tag("p.hint", interval(bot["interval"])),
        _tag("dl", *(_tag("div", _tag("dt", name), _tag("dd", value)) for name, value in rows)),
        style=_bot_colour(index),
    )


def _comparison(comparison: Values) -> Iterator[Content]:
    rows = [
        (
            _tag("b", each["name"]),
            f"{each['before']['win_rate']:.0%} → {each['after']['win_rate']:.0%}",
            _tag("span.odd" if each["is_clear"] else "span", verdict(each)),
            f"{clock(each['before']['median_seconds'])} → {clock(each['after']['median_seconds'])}",
        )
        for each in comparison["bots"]
    ]
    yield _table(("Bot", "Win rate", "Change", "Median time"), rows)
    for look, (key, word) in zip(("bad", "good", "odd"), CHANGES.items(), strict=True):
        yield from (_tag("p", _tag(f"b.{look}", f"{word} "), problem) for problem in comparison[key][:_MOST_ERRORS])
        yield _rest(len(comparison[key]) - _MOST_ERRORS)
    yield from (_tag("p.hint", caution) for caution in cautions(comparison))


def _times(report: Values, ticks: list[int]) -> Element:
    rows = list[Element]()
    for bot in report["bots"]:
        runs = [run for run in report["runs"] if run["bot"] == bot["name"]]
        median = f"median {clock(bot['median_seconds'])}" * (bot["median_seconds"] is not None)
        rows += [_tag("p", _tag("b", bot["name"]), _tag("small", median)), histogram(runs, ticks)]
    seen = {run["outcome"] for run in report["runs"]}
    key = _tag("p.key", *(_tag(f"span.{each}", words) for each, words in OUTCOMES.items() if each in seen))
    return _tag("div.panel", key, _tag("div.times", *rows, _tag("p"), _time_axis(ticks)))


def _measures(report: Values, ticks: list[int]) -> Iterator[Element]:
    bots = list(enumerate(report["bots"]))

    def panel(name: str) -> Element:
        series = [(index, bot["name"], bot["measures"][name]) for index, bot in bots if bot["measures"].get(name)]
        key = _tag("p.key", *(_tag("span", bot, style=_bot_colour(index)) for index, bot, _ in series))
        return _tag("div.panel", key if name == "pressure" else _tag("h3", name), _line_chart(series, ticks))

    yield panel("pressure")
    if others := sorted({name for _, bot in bots for name in bot["measures"]} - {"pressure"}):
        yield _tag("div.measures", *map(panel, others))


def _findings(report: Values) -> Iterator[Content]:
    findings, unchecked = report["findings"], report["unchecked"]

    def where(entry: Values) -> Element:
        return _tag("small", f"{place(entry)} · in {entry['runs']:,} of {counted(len(report['runs']), 'run')}")

    if findings:
        items = [
            _tag("li", _tag(f"span.pin.{_pin_kind(each)}", str(number)), _tag("p", each["message"], where(each)))
            for number, each in enumerate(findings[:MOST_PINS], 1)
        ]
        listed = _tag("div", _tag("ol", *items), _rest(len(findings) - MOST_PINS))
        yield _tag("div.findings", listed, _tag("div", *_findings_maps(report)))
    elif not unchecked:
        levels = ", ".join(dict.fromkeys(f"“{level}”" for run in report["runs"] for level in run["checked"]))
        yield _tag("p.good", f"Nothing is wrong with the start, the spawns, or the way to any goal seen in {levels}.")
    if unchecked:
        yield _tag("h3.odd", "Not checked")
        yield _tag("ol", *(_tag("li", _tag("p", each["message"], where(each))) for each in unchecked[:MOST_PINS]))
        yield _rest(len(unchecked) - MOST_PINS)


def _errors(report: Values) -> Iterator[Content]:
    if not report["errors"]:
        yield _tag("p.good", "No script failed.")
    for look, word, key in (("bad", "Error", "errors"), ("odd", "Warning", "warnings")):
        for each in report[key][:_MOST_ERRORS]:
            met = f" in {counted(each['runs'], 'run')}, first in {each['first_run']}"
            yield _tag("div.panel", _tag("p", _tag(f"b.{look}", word), met), _tag("pre", each["message"]))
        yield _rest(len(report[key]) - _MOST_ERRORS)


def _odd_runs(report: Values) -> Iterator[Element]:
    rows = [
        (
            _tag("span", _tag("b", run["bot"]), f" seed {run['seed']}"),
            ", ".join(run["odd"]),
            f"{OUTCOMES[run['outcome']]} at {clock(run['seconds'])}" + f": {run['reason']}" * bool(run["reason"]),
            _tag("a", replay, href=replay, download="") if (replay := replay_of(run)) else None,
        )
        for run in report["runs"]
        if run["odd"]
    ]
    if not rows:
        yield _tag("p.good", "No run stood out.")
        return
    heads = "Run", "Why", "Ending", "Replay"
    yield _tag("p.hint", "To watch one: ", _tag("code", "glowtown replay FILE"))
    yield _table(heads, rows[:_UNFOLDED_RUNS])
    if folded := rows[_UNFOLDED_RUNS:]:
        yield _tag("details", _tag("summary", f"{len(folded):,} more"), _table(heads, folded))


def _rest(count: int) -> Content:
    return _tag("p.hint", f"{count:,} more are in report.json.") if count > 0 else None


# The page's charts. Their words are HTML, and their shapes are placed by shares, so they suit any width.

_COLOURS = ("#9aa7b8", "#ffb454", "#5fd3a5", "#ff7a90", "#6cb6ff", "#c79bff", "#e6e06a", "#5fd8e0")
_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 180, 300, 600, 1800, 3600)
_BINS = 48


def _bot_colour(index: int) -> str:
    return f"--own:{_COLOURS[index % len(_COLOURS)]}"


def _rate_bar(bot: Values) -> Element:
    """The rate is a dot, on a bar that spans its interval."""
    low, high = bot["interval"]
    span = _tag("i", style=f"left:{low:.2%};width:{high - low:.2%}")
    label = f"{bot['win_rate']:.0%}, probably {interval(bot['interval'])}"
    return _tag("div.rate", span, _tag("b", style=f"left:{bot['win_rate']:.2%}"), role="img", aria_label=label)


def _time_ticks(seconds: float) -> list[int]:
    """Up to the first at or past `seconds`."""
    step = next((each for each in _TIME_STEPS if seconds <= each * 6), math.ceil(seconds / 21600) * 3600)
    return [step * count for count in range(max(math.ceil(seconds / step), 1) + 1)]


def _time_axis(ticks: Sequence[int]) -> Element:
    return _tag("div.axis", *(_tag("span", clock(tick), style=f"left:{tick / ticks[-1]:.2%}") for tick in ticks))


def histogram(runs: Sequence[Values], ticks: Sequence[int]) -> Element:
    """When runs ended, stacked by how."""
    counts = Counter((min(int(run["seconds"] / ticks[-1] * _BINS), _BINS - 1), run["outcome"]) for run in runs)
    tallest = max(3, *(sum(counts[place, outcome] for outcome in OUTCOMES) for place in range(_BINS)))

    def block(place: int, outcome: str) -> Element:
        title = f"{counted(counts[place, outcome], 'run')}: {OUTCOMES[outcome]}, {clock(place * ticks[-1] / _BINS)}"
        return _tag(f"i.{outcome}", style=f"height:{counts[place, outcome] / tallest:.2%}", title=title)

    bins = (_tag("span", *(block(at, each) for each in OUTCOMES if counts[at, each])) for at in range(_BINS))
    return _tag("div.histogram", *bins)


def _line_chart(series: Sequence[tuple[int, str, list[list[float]]]], ticks: Sequence[int]) -> Element:
    """Each is a bot's place and name, and its points. The line is the median, and the band holds 8 runs in 10."""
    values = [value for _, _, points in series for point in points for value in point[1:]]
    least, most = min([0, *values]), max([0, *values])
    quarter = (most - least or 1) / 4
    power: float = 10.0 ** math.floor(math.log10(quarter))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= quarter * 0.999)
    levels = [step * count for count in range(math.floor(least / step), max(math.ceil(most / step), 1) + 1)]

    def height(value: float) -> float:
        return (value - levels[0]) / (levels[-1] - levels[0])

    def path(points: Sequence[Sequence[float]], column: int) -> str:
        return " ".join(f"{each[0] / ticks[-1] * 100:.2f},{100 - height(each[column]) * 100:.2f}" for each in points)

    bands = list[Element]()
    lines = list[Element]()
    for index, name, points in series:
        bands.append(_tag("polygon", points=f"{path(points, 3)} {path(points[::-1], 1)}", style=_bot_colour(index)))
        lines.append(_tag("polyline", _tag("title", name), points=path(points, 2), style=_bot_colour(index)))
    rules = (_tag("div.rule", _tag("span", f"{each:,g}"), style=f"bottom:{height(each):.2%}") for each in levels)
    picture = _tag("svg", *bands, *lines, viewBox="0 0 100 100", preserveAspectRatio="none", role="img")
    return _tag("div.chart", _tag("div.plot", *rules, picture), _time_axis(ticks))


# The page's maps: a level's findings, and its heat maps, for all bots or for one.

_KINDS = {"route": "Routes", "death": "Deaths and losses", "breach": "Breaches", "stuck": "Stuck spots"}
MOST_PINS = 40


def _map_styles(report: Values) -> str:
    """Each map's picture is given once, however often it is shown. The choice of a bot needs no script."""
    levels = [(index, level) for index, level in enumerate(report["levels"]) if level["map"]]
    rules = [f".map-{index}{{background-image:url({_map_picture(level['map'])})}}" for index, level in levels]
    choices = range(len(report["bots"]) + 1)
    rules += [f"#maps:not(:has(#of-{each}:checked)) .of-{each}{{display:none}}" for each in choices]
    return "\n".join(rules)


def _heat_maps(report: Values) -> Iterator[Element]:
    names = [bot["name"] for bot in report["bots"]]
    choices = [names, *([name] for name in names)] if len(names) > 1 else [names]
    if len(names) > 1:
        yield _tag("div.choices", *(_choice(index, name) for index, name in enumerate(["everyone", *names])))
    else:
        yield _tag("input", type="radio", id="of-0", checked="", hidden="")
    levels = [(index, level) for index, level in enumerate(report["levels"]) if level["map"]]
    marked = {bot for _, level in levels for bot in level["heat"].get("death", {})}
    unmarked = {run["bot"] for run in report["runs"] if run["outcome"] == "lost"} - marked
    for index, level in levels:
        if len(levels) > 1:
            yield _tag("h3", level["name"])
        kinds = _KINDS | {kind: kind for kind in sorted(level["heat"]) if kind not in _KINDS}
        figures = (_figure(index, level, kind, title, choices, unmarked) for kind, title in kinds.items())
        yield _tag("div.maps", *figures)


def _findings_maps(report: Values) -> Iterator[Element]:
    for index, level in enumerate(report["levels"]):
        pins = [
            _pin(level, finding["position"], _pin_kind(finding), str(number))
            for number, finding in enumerate(report["findings"][:MOST_PINS], 1)
            if finding["level"] == level["name"] and level["map"]
        ]
        if pins:
            yield _map(index, level, *pins)


def _pin_kind(finding: Values) -> str:
    return "error" if finding["severity"] == "error" else "note"


def _choice(index: int, name: str) -> Element:
    chosen = {} if index else {"checked": ""}
    return _tag("label", _tag("input", type="radio", name_="of", id=f"of-{index}", **chosen), name)


def _figure(
    index: int, level: Values, kind: str, title: str, choices: Sequence[Sequence[str]], unmarked: set[str]
) -> Element:
    """`unmarked` are the bots whose runs were lost at no known place."""
    layers = list[Element]()
    totals = list[Element]()
    for choice, bots in enumerate(choices):
        cells = [cell for bot in bots for cell in level["heat"].get(kind, {}).get(bot, [])]
        total = f"{len({(x, y) for x, y, _ in cells}):,} cells" if kind == "route" else f"{sum(c[2] for c in cells):,}"
        nothing = "places not known" if kind == "death" and unmarked.intersection(bots) else "none"
        totals.append(_tag(f"span.of-{choice}", total if cells else nothing))
        if cells:
            picture = _heat_picture(cells, len(level["map"][0]), len(level["map"]), kind == "route")
            layers.append(_tag(f"img.of-{choice}", src=picture, alt=f"{title}: {', '.join(bots)}"))
    return _tag("figure", _tag("figcaption", _tag("b", title), *totals), _map(index, level, *layers))


def _map(index: int, level: Values, *layers: Element) -> Element:
    shape = f"--shape:{len(level['map'][0]) / len(level['map']):.4f}"
    return _tag(f"div.map.map-{index}", _pin(level, level["start"], "start", ""), *layers, style=shape)


def _pin(level: Values, position: Sequence[float], kind: str, text: str) -> Element:
    sides = len(level["map"][0]), len(level["map"])
    x, z = (min(max(at / level["cell_metres"] / side, 0), 1) for at, side in zip(position, sides, strict=True))
    return _tag(f"span.pin.{kind}", text, style=f"left:{x:.2%};top:{z:.2%}")


# A level's map, and the heat that is drawn over it, as pictures inside the page.

_GROUND = {".": (27, 33, 45), "#": (14, 17, 25), "~": (19, 48, 82), ",": (27, 54, 44), "B": (66, 76, 96)}
_RAMP = np.array(
    [(120, 60, 220, 0), (150, 70, 230, 190), (240, 80, 130, 230), (255, 165, 60, 245), (255, 250, 200, 255)]
)
_RAMP_STOPS = (0, 0.12, 0.42, 0.72, 1)
_HEAT_PIXELS = 448
_SPOT_PIXELS = 4.5
_ROUTE_PIXELS = 1.2


def _map_picture(rows: Sequence[str]) -> str:
    letters = np.array([np.frombuffer(row.encode("ascii"), np.uint8) for row in rows])
    palette = np.zeros((256, 3), np.uint8)
    palette[[*map(ord, _GROUND)]] = list(_GROUND.values())
    return _address(letters, palette)


def _heat_picture(cells: Iterable[Sequence[int]], width: int, height: int, is_route: bool) -> str:
    """`cells` are [x, y, count]. The scale is a square root, so that one event shows beside a hundred."""
    counts = np.zeros((height, width), np.float32)
    for x, y, count in cells:
        counts[y, x] += count
    scale = _HEAT_PIXELS / max(width, height)
    spread = max(_ROUTE_PIXELS if is_route else _SPOT_PIXELS, scale * 0.45)
    heat = _blur(height, scale, spread) @ counts @ _blur(width, scale, spread).T
    shades = np.sqrt(heat / (heat.max() or 1)) * 63
    palette = np.column_stack([np.interp(np.linspace(0, 1, 64), _RAMP_STOPS, part) for part in _RAMP.T])
    return _address(shades.astype(np.uint8), palette.astype(np.uint8))


def _blur(cells: int, scale: float, spread: float) -> Floats:
    """(pixels, cells): how much of each cell shows in each pixel along one side."""
    apart = (np.arange(math.ceil(cells * scale))[:, None] + 0.5) - (np.arange(cells) + 0.5) * scale
    weights: Floats = np.exp(-np.minimum((apart / spread) ** 2 / 2, 30))
    return weights


def _address(indices: np.ndarray, palette: np.ndarray) -> str:
    picture = Image.fromarray(indices)
    file = io.BytesIO()
    picture.putpalette(palette.tobytes(), "RGBA" if palette.shape[1] == 4 else "RGB")
    picture.save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
