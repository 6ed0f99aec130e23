"""The figures as Markdown tables, and their places in the manual."""

import math
import re
import statistics

from targets import ENGINES, Samples, Verdict, judge

_UNITS = "ms", "s", "MB"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 30 else f"{value:.1f}" if value >= 3 else f"{value:.2f}"


def ratio(value: float) -> str:
    """Rounded down, so that a miss never reads as the target."""
    return f"{math.floor(value * 10) / 10:.1f}" if value >= 3 else f"{math.floor(value * 100) / 100:.2f}"


def figure(samples: Samples, name: str) -> str:
    """The median, and half the range as a share of it."""
    if name not in samples:
        return ""
    values, unit = samples[name], name.rsplit(" ", 1)[-1]
    median = statistics.median(values)
    spread = round(50 * (max(values) - min(values)) / median)
    return number(median) + f" {unit}" * (unit in _UNITS) + f" ±{spread}%" * (spread > 0)


def table(*rows: tuple[str, ...]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def targets_table(samples: Samples) -> str:
    def row(verdict: Verdict) -> tuple[str, ...]:
        target, result = verdict.target, "met" if verdict.met else "**missed**"
        ours = target.work, figure(samples, target.ours)
        if verdict.rival is None:
            return *ours, "", "", f"{target.limit:g} {target.ours.rsplit(' ', 1)[-1]}", result
        theirs = f"{figure(samples, verdict.rival)}, {verdict.rival_name}"
        return *ours, theirs, f"{ratio(verdict.times)} x", f"{target.times:g} x", result

    return table(("Work", "Glowtown", "Rival", "Ratio", "Target", "Result"), *map(row, judge(samples)))


def _grid(samples: Samples, corner: str, rows: dict[str, str], columns: dict[str, str]) -> str:
    """`rows` gives the label for each start of a figure's name, and `columns` the end of the name for each heading."""
    lines = [(label, *(figure(samples, f"{row} {end}") for end in columns.values())) for row, label in rows.items()]
    return table((corner, *columns), *lines)


def peers_table(samples: Samples) -> str:
    columns = {
        "Map to geometry": "build ms",
        "Of that, reading the map": "borrowed ms",
        "First frame": "first frame s",
        "Aerial": "aerial ms",
        "Street": "street ms",
        "Aerial, not rasterised": "unrasterised ms",
        "Peak memory": "peak MB",
        "Triangles": "triangles",
    }
    peers = {engine: label for engine, label in ENGINES.items() if engine != "glowtown"}
    return _grid(samples, "Peer", peers, columns)


def growth_table(samples: Samples) -> str:
    columns = {
        "To the first frame": "first frame s",
        "Peak memory by then": "first frame MB",
        "To the whole city": "whole city s",
        "Peak memory": "whole city MB",
    }
    maps = {"small": "256 x 256", "large": "1024 x 1024", "largest": "4096 x 4096"}
    return _grid(samples, "Cells", maps, columns)


def qualities_table(samples: Samples) -> str:
    views = {"aerial": "Aerial", "street": "Street", "follow": "Follow"}
    views |= {"night street": "Street at night", "night follow": "Follow at night"}
    qualities = "low", "medium", "high"

    def against(quality: str, other: str, view: str) -> str:
        first, second = (samples.get(f"{each} {view} ms") for each in (quality, other))
        return f"{statistics.median(first) / statistics.median(second):.2f}" if first and second else ""

    rows = [
        (
            label,
            *(figure(samples, f"{quality} {view} ms") for quality in qualities),
            against("low", "bare", view),
            against("high", "low", view),
        )
        for view, label in views.items()
    ]
    return table(("View", *(f"`{quality}`" for quality in qualities), "`low` / bare", "`high` / `low`"), *rows)


def details_table(samples: Samples) -> str:
    rows = {
        "Triangles in Glowtown's aerial view": "glowtown triangles",
        "Engine CPU a frame, in the street": "busy street ms",
        "Engine CPU a frame, following the player": "busy follow ms",
        "The worst of 100 blasts": "town worst blast ms",
        "The same on `metro-1024.png`": "metro worst blast ms",
        "Panda3D flattening again the floors that a blast hits, and no more": "floors blast ms",
        "After a stroke of paint, the jobs that make the new picture": "town repaint ms",
        "The same on `metro-1024.png`, near the player": "metro repaint ms",
        "A tick with 200,000 agents": "horde 200,000 ms",
        "Cores kept busy by meshing with 1 worker": "one meshing cores",
        "The same with 2": "two meshing cores",
        "The OBJ: peak memory of the game and its worker, added": "first import MB",
        "The OBJ: assimp-py's peak memory": "assimp import MB",
        "The OBJ from the cache, which still reads and hashes the file": "cached import s",
        "The OBJ during play: the longest turn of the loop, without drawing": "playing longest stall ms",
    }
    return table(("Work", "Figure"), *((label, figure(samples, name)) for label, name in rows.items()))


def rewrite(page: str, samples: Samples, machine: str) -> str:
    verdicts = list(judge(samples))
    score = f"Glowtown meets {sum(each.met for each in verdicts)} of its {len(verdicts)} targets."
    blocks = {
        "targets": f"{score}\n\n{targets_table(samples)}\n\n{machine}",
        "peers": peers_table(samples),
        "growth": growth_table(samples),
        "qualities": qualities_table(samples),
        "details": details_table(samples),
    }
    for name, text in blocks.items():
        page = put(page, name, text)
    return page


def put(page: str, name: str, text: str) -> str:
    """Replaces what lies between `<!-- NAME -->` and `<!-- end -->`."""
    if not (found := re.search(f"<!-- {name} -->(.*?)<!-- end -->", page, re.DOTALL)):
        raise SystemExit(f"error: the page has no place for a table. Add <!-- {name} --> and <!-- end -->.")
    return f"{page[: found.start(1)]}\n{text.strip()}\n\n{page[found.end(1) :]}"
