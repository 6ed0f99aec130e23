"""The page's maps: a level's findings, and its heat maps, for all bots or for one."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from glowtown.playtest.heat_maps import heat_picture, map_picture
from glowtown.playtest.markup import percent, tag
from glowtown.playtest.report import Values

_KINDS = {"route": "Routes", "death": "Deaths and losses", "breach": "Breaches", "stuck": "Stuck spots"}
MOST_PINS = 40


def map_styles(report: Values) -> str:
    """Each map's picture is given once, however often it is shown. The choice of a bot needs no script."""
    levels = [(index, level) for index, level in enumerate(report["levels"]) if level["map"]]
    rules = [f".map-{index}{{background-image:url({map_picture(level['map'])})}}" for index, level in levels]
    choices = range(len(report["bots"]) + 1)
    rules += [f"#maps:not(:has(#of-{each}:checked)) .of-{each}{{display:none}}" for each in choices]
    return "\n".join(rules)


def heat_maps(report: Values) -> Iterator[Element]:
    names = [bot["name"] for bot in report["bots"]]
    choices = [names, *([name] for name in names)] if len(names) > 1 else [names]
    if len(names) > 1:
        yield tag("div.choices", *(_choice(index, name) for index, name in enumerate(["everyone", *names])))
    else:
        yield tag("input", type="radio", id="of-0", checked="", hidden="")
    levels = [(index, level) for index, level in enumerate(report["levels"]) if level["map"]]
    marked = {bot for _, level in levels for bot in level["heat"].get("death", {})}
    unmarked = {run["bot"] for run in report["runs"] if run["outcome"] == "lost"} - marked
    for index, level in levels:
        if len(levels) > 1:
            yield tag("h3", level["name"])
        kinds = _KINDS | {kind: kind for kind in sorted(level["heat"]) if kind not in _KINDS}
        figures = (_figure(index, level, kind, title, choices, unmarked) for kind, title in kinds.items())
        yield tag("div.maps", *figures)


def findings_maps(report: Values) -> Iterator[Element]:
    for index, level in enumerate(report["levels"]):
        pins = [
            _pin(level, finding["position"], "error" if finding["severity"] == "error" else "note", str(number))
            for number, finding in enumerate(report["findings"][:MOST_PINS], 1)
            if finding["level"] == level["name"] and level["map"]
        ]
        if pins:
            yield _map(index, level, *pins)


def _choice(index: int, name: str) -> Element:
    chosen = {} if index else {"checked": ""}
    return tag("label", tag("input", type="radio", name_="of", id=f"of-{index}", **chosen), name)


def _figure(
    index: int, level: Values, kind: str, title: str, choices: Sequence[Sequence[str]], unmarked: set[str]
) -> Element:
    """`unmarked` are the bots whose runs were lost at no known place."""
    layers, totals = list[Element](), list[Element]()
    for choice, bots in enumerate(choices):
        cells = [cell for bot in bots for cell in level["heat"].get(kind, {}).get(bot, [])]
        total = f"{len({(x, y) for x, y, _ in cells}):,} cells" if kind == "route" else f"{sum(c[2] for c in cells):,}"
        nothing = "places not known" if kind == "death" and unmarked.intersection(bots) else "none"
        totals.append(tag(f"span.of-{choice}", total if cells else nothing))
        if cells:
            picture = heat_picture(cells, len(level["map"][0]), len(level["map"]), kind == "route")
            layers.append(tag(f"img.of-{choice}", src=picture, alt=f"{title}: {', '.join(bots)}"))
    return tag("figure", tag("figcaption", tag("b", title), *totals), _map(index, level, *layers))


def _map(index: int, level: Values, *layers: Element) -> Element:
    shape = f"--shape:{len(level['map'][0]) / len(level['map']):.4f}"
    return tag(f"div.map.map-{index}", _pin(level, level["start"], "start", ""), *layers, style=shape)


def _pin(level: Values, position: Sequence[float], kind: str, text: str) -> Element:
    sides = len(level["map"][0]), len(level["map"])
    x, z = (min(max(at / level["cell_metres"] / side, 0), 1) for at, side in zip(position, sides, strict=True))
    return tag(f"span.pin.{kind}", text, style=f"left:{percent(x)};top:{percent(z)}")
