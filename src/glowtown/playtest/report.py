"""report.json: what the runs add up to. The same runs give the same bytes, and the page is made from this alone."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.level.legend import Paint
from glowtown.level.project import GAME_FILE
from glowtown.level.settings_file import Format, JsonFile
from glowtown.playtest.folder import REPORT_FILE, replay_path
from glowtown.playtest.level_checks import NOT_CHECKED
from glowtown.playtest.run import Result, Run

Values: TypeAlias = dict[str, Any]
_KIND = "glowtown playtest"
_MOST_POINTS = 150
_MOST_SIGHTINGS = 20
_LONGEST_CODE = 200
ERROR_PLACE = re.compile(r"(?P<file>[^\n]+?):(?P<line>[0-9]{1,9}): ")
"""How a script's error begins."""
_LETTERS = {Paint.ROAD: "#", Paint.WATER: "~", Paint.PARK: ","}
_OF_EACH_RUN = ("name", "bot", "seed", "outcome", "reason", "seconds", "ticks", "state_hash", "walls_destroyed")


def _add_coverage(report: Values) -> Values:
    """Version 2 says what was checked, and when each problem was met. For version 1, that is by the run's end."""
    if report.get("kind") != _KIND:
        return report
    mapped = [level["name"] for level in report["levels"] if level["map"]]
    ticks = {run["name"]: run["ticks"] for run in report["runs"]}
    for run in report["runs"]:
        run["errors"] = int("a script failed" in run["odd"])
        # Only the first level is sure to have been entered.
        run["levels"] = [report["level"]]
        run["checked"] = [] if run["errors"] else mapped if len(mapped) == 1 else run["levels"]
    for entry in (*report["findings"], *report["errors"], *report["warnings"]):
        names = list(ticks)[:_MOST_SIGHTINGS] if entry["runs"] == len(ticks) else [entry["first_run"]]
        entry["met_by"] = {name: ticks[name] for name in names}
    message = "The height and reach of goals, since an older Glowtown made this report."
    unchecked = [{"message": message, "level": name, "runs": len(ticks)} for name in mapped]
    if "comparison" in report:
        report["comparison"]["unchecked_problems"] = []
    return report | {"files": "", "checks_reach": False, "unchecked": unchecked}


REPORT_FORMAT = Format((_add_coverage,))


def make_report(
    about: Values, results: Sequence[Result], files: Mapping[str, bytes], city_of: Callable[[str], CityModel]
) -> Values:
    """`about` has the game's title and first level, and whatever else heads the report. `files` are the game's."""
    runs = [run for result in results for run in result.runs]
    odd = odd_runs(runs)
    groups = defaultdict[str, list[Run]](list)
    for run in runs:
        groups[run.bot].append(run)
    levels = dict.fromkeys([about["level"], *(level for run in runs for level in run.heat)])
    findings = _findings(runs)
    errors = _gathered(runs, lambda run: [{"message": error} for error in run.errors])
    return {
        "kind": _KIND,
        "version": REPORT_FORMAT.version,
        **about,
        "checks_reach": True,
        "bots": [_bot(name, group) for name, group in groups.items()],
        "findings": sorted((each for each in findings if each["kind"] != NOT_CHECKED), key=lambda f: f["severity"]),
        "unchecked": [
            {key: value for key, value in each.items() if key not in ("kind", "severity")}
            for each in findings
            if each["kind"] == NOT_CHECKED
        ],
        "errors": [error | {"code": _code_of(error["message"], files)} for error in errors],
        "warnings": _gathered(runs, lambda run: [{"message": warning} for warning in run.warnings]),
        "runs": [
            {name: getattr(run, name) for name in (*_OF_EACH_RUN, "stuck_seconds", "levels", "checked")}
            | {"errors": len(run.errors)}
            | {"odd": odd.get(run.name, []), "replay": replay_path(result.job) if run.name in odd else None}
            for result in results
            for run in result.runs
        ],
        "levels": [_level(name, city_of(name), groups) for name in levels],
    }


def report_bytes(report: Values) -> bytes:
    """A line for each bot, run and level."""

    def written(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)

    return ("{\n" + ",\n".join(f'  "{key}": {written(value)}' for key, value in report.items()) + "\n}\n").encode()


def find_report(name: str) -> Path | None:
    """The file, if `name` seems to mean a report and not a game."""
    path = Path(name)
    try:
        if path.is_dir():
            return path / REPORT_FILE if (path / REPORT_FILE).is_file() and not (path / GAME_FILE).exists() else None
        return path if path.suffix.lower() == ".json" and path.is_file() else None
    except (OSError, ValueError):
        return None


def read_report(path: Path) -> Values:
    path = path / REPORT_FILE if path.is_dir() else path
    try:
        values = JsonFile(path.read_bytes(), str(path)).upgraded(REPORT_FORMAT)
    except OSError as error:
        raise GlowtownError(f"{path}: cannot be read ({error.strerror}). Give a play test's folder.") from None
    if values.get("kind") != _KIND:
        raise GlowtownError(f"{path}: this is not a report. Make one with: glowtown playtest GAME -o FOLDER")
    return {"kind": _KIND, "version": REPORT_FORMAT.version, **values}


def _bot(name: str, runs: list[Run]) -> Values:
    outcomes = Counter(run.outcome for run in runs)
    wins = outcomes["won"]
    counted = len(runs) - outcomes["diverged"]
    reasons = Counter(run.reason for run in runs if run.outcome == "lost")
    measures = dict.fromkeys(measure for run in runs for measure in run.measures)
    return {
        "name": name,
        "runs": counted,
        "wins": wins,
        "win_rate": round(wins / max(counted, 1), 4),
        "interval": [round(end, 4) for end in wilson(wins, counted)],
        "outcomes": dict(outcomes.most_common()),
        "reasons": dict(reasons.most_common()),
        "median_seconds": _median(run.seconds for run in runs if run.outcome in ("won", "lost")),
        "median_win_seconds": _median(run.seconds for run in runs if run.outcome == "won"),
        "measures": {each: _series([run.measures.get(each, []) for run in runs]) for each in measures},
    }


def _median(values: Iterable[float]) -> float | None:
    return round(float(np.median(listed)), 2) if (listed := list(values)) else None


def _series(runs: list[list[float | None]]) -> list[list[float]]:
    """Points of [seconds, tenth percentile, median, ninetieth], among the runs that were still going."""
    step = max(math.ceil(max(map(len, runs)) / _MOST_POINTS), 1)
    table = np.full((len(runs), math.ceil(max(map(len, runs)) / step) * step), np.nan)
    for row, values in zip(table, runs, strict=True):
        row[: len(values)] = np.array(values, float)
    points = []
    for start in range(0, table.shape[1], step):
        stretch = table[:, start : start + step]
        if len(known := stretch[~np.isnan(stretch)]):
            points.append([start, *(float(f"{value:.4g}") for value in np.percentile(known, [10, 50, 90]))])
    return points


def _findings(runs: Sequence[Run]) -> list[Values]:
    """Less what another run has settled, by getting to that goal or by checking that level."""
    reached = {json.dumps(place) for run in runs for place in run.reached}
    checked = {level for run in runs for level in run.checked}

    def stands(finding: Values) -> bool:
        if "position" not in finding:
            return finding["level"] not in checked
        place = json.dumps([finding["level"], finding["position"], finding.get("height")])
        return finding["kind"] == "goal_walled_in" or place not in reached

    return _gathered(runs, lambda run: filter(stands, run.findings))


def _code_of(error: str, files: Mapping[str, bytes]) -> str:
    """The line of script at which an error happened, by which it is known again after lines have moved."""
    if not (place := ERROR_PLACE.match(error)) or place["file"] not in files:
        return ""
    lines = decode_text(files[place["file"]]).split("\n")[int(place["line"]) - 1 :]
    return lines[0].strip()[:_LONGEST_CODE] if lines else ""


def _gathered(runs: Sequence[Run], entries: Callable[[Run], Iterable[Values]]) -> list[Values]:
    """Each distinct entry, with how many runs met it, and by which tick the first few did. The commonest come first."""
    found: dict[str, Values] = {}
    for run in runs:
        seen = set[str]()
        for entry in map(dict, entries(run)):
            tick = entry.pop("tick", run.ticks)
            if (key := json.dumps(entry, sort_keys=True)) not in seen:
                seen.add(key)
                total = found.setdefault(key, entry | {"runs": 0, "first_run": run.name, "met_by": {}})
                total["runs"] += 1
                if total["runs"] <= _MOST_SIGHTINGS:
                    total["met_by"][run.name] = tick
    return sorted(found.values(), key=lambda entry: -entry["runs"])


def _level(name: str, city: CityModel, groups: dict[str, list[Run]]) -> Values:
    heat = defaultdict[str, dict[str, Counter[tuple[int, int]]]](dict)
    for bot, runs in groups.items():
        for kind, cells in (each for run in runs for each in run.heat.get(name, {}).items()):
            heat[kind].setdefault(bot, Counter()).update({(x, y): count for x, y, count in cells})
    letters = np.full(city.surface.shape, ord("."), np.uint8)
    for paint, letter in _LETTERS.items():
        letters[city.surface == paint] = ord(letter)
    letters[city.building_at >= 0] = ord("B")
    metres = float(city.level.cell_metres)
    return {
        "name": name,
        "cell_metres": metres,
        "start": [(cell + 0.5) * metres for cell in city.start],
        "map": [row.tobytes().decode() for row in letters],
        "heat": {
            kind: {bot: [[*cell, count] for cell, count in sorted(cells.items())] for bot, cells in bots.items()}
            for kind, bots in heat.items()
        },
    }


# Which runs are worth watching.

_LONG_STUCK_SECONDS = 10
_FEWEST_TO_JUDGE = 5
_RARE_SHARE = 0.2
_FENCE_SPREADS = 3
_LEAST_FENCE_SHARE = 0.25
_RARE = {"won": "a rare win", "lost": "a rare loss", "quit": "quit early"}


def plain_faults(run: Run) -> list[str]:
    """Those that can be told from the run alone."""
    faults = {
        "a script failed": bool(run.errors),
        "the recording no longer fits the game": run.outcome == "diverged",
        f"stuck for {run.stuck_seconds:.0f} s": run.stuck_seconds >= _LONG_STUCK_SECONDS,
    }
    return [fault for fault, is_so in faults.items() if is_so]


def odd_runs(runs: Sequence[Run]) -> dict[str, list[str]]:
    """By name, with the reasons. Each is held against the other runs of its bot."""
    odd = {run.name: plain_faults(run) for run in runs}
    totals = Counter(run.bot for run in runs)
    alike = defaultdict[tuple[str, str], list[Run]](list)
    for run in runs:
        alike[run.bot, run.outcome].append(run)
    for (bot, outcome), group in alike.items():
        is_rare = totals[bot] >= _FEWEST_TO_JUDGE and len(group) <= totals[bot] * _RARE_SHARE
        others_end = (bot, "won") in alike or (bot, "lost") in alike
        low, middle, high = np.percentile([run.seconds for run in group], [25, 50, 75])
        fence = max((high - low) * _FENCE_SPREADS, middle * _LEAST_FENCE_SHARE)
        for run in group:
            if outcome == "timeout" and (others_end or run.reason):
                odd[run.name].append("never ended")
            elif is_rare and outcome in _RARE:
                odd[run.name].append(_RARE[outcome])
            if len(group) >= _FEWEST_TO_JUDGE and not low - fence <= run.seconds <= high + fence:
                odd[run.name].append("unusually short" if run.seconds < middle else "unusually long")
    return {name: reasons for name, reasons in odd.items() if reasons}


# Intervals, all at 95%.

_Z = 1.959964


def wilson(wins: int, runs: int) -> tuple[float, float]:
    """Where the true rate probably lies. Unlike the usual formula, it holds for few runs, and near 0 and 1."""
    if not runs:
        return 0.0, 1.0
    middle = (wins + _Z**2 / 2) / (runs + _Z**2)
    half = _Z * math.sqrt(wins * (runs - wins) / runs + _Z**2 / 4) / (runs + _Z**2)
    return (middle - half if wins else 0.0), (middle + half if wins < runs else 1.0)


def change_in_rate(before: tuple[int, int], after: tuple[int, int]) -> tuple[float, float]:
    """Newcombe's interval for the second rate less the first. Each is (wins, runs)."""
    old_low, old_high = wilson(*before)
    new_low, new_high = wilson(*after)
    old, new = (wins / max(runs, 1) for wins, runs in (before, after))
    return new - old - math.hypot(new - new_low, old_high - old), new - old + math.hypot(new_high - new, old - old_low)
