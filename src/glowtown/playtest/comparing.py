"""What has changed between two reports."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from glowtown.playtest.report import ERROR_PLACE, Values, change_in_rate
from glowtown.playtest.wording import CHANGES, place

_COMPARED = ("runs", "wins", "win_rate", "median_seconds", "median_win_seconds")
_SETTINGS = ("title", "level", "tick_limit")
_OF_BASELINE = (*_SETTINGS, "bots", "findings", "errors", "runs")
_SAME_PLACE_METRES = 0.5
_LINE_NUMBER = re.compile(r"(?<=\.lua):\d+|(?<=\.py):\d+|(?<=\bline) \d+", re.IGNORECASE)
_NUMBER = re.compile(r"-?(0x[0-9a-f]+|\d+(\.\d+)?)", re.IGNORECASE)


def compare(old: Values, new: Values) -> Values:
    """A problem that is gone counts as fixed only if `new` has a run that would have met it."""
    before = {bot["name"]: bot for bot in old["bots"]}
    after = {bot["name"]: bot for bot in new["bots"]}
    reruns = _Reruns(old, new)
    changes = list(dict.fromkeys([*_errors(old, new, reruns), *_findings(old, new, reruns)]))
    return {
        "bots": [_bot(before[name], bot) for name, bot in after.items() if name in before],
        "unmatched": sorted(before.keys() ^ after.keys()),
        "unlike": [name for name in _SETTINGS if old[name] != new[name]],
        **{key: [problem for change, problem in changes if change == key] for key in CHANGES},
        "baseline": {name: old[name] for name in _OF_BASELINE},
    }


def baseline_for(new: Values, replaced: Values) -> Values:
    """What to compare `new` with, when that is asked of the report whose place it takes.

    If it is the same test again, perhaps with more runs, it is compared with whatever that one was.
    """

    def endings(report: Values) -> dict[str, tuple[int, str]]:
        return {run["name"]: (run["ticks"], run["state_hash"]) for run in report["runs"]}

    is_same_game = all(replaced[name] == new[name] for name in (*_SETTINGS, "files"))
    before, after = endings(replaced), endings(new)
    if is_same_game and all(after.get(run, ending) == ending for run, ending in before.items()):
        return dict(replaced.get("comparison", {}).get("baseline", replaced))
    return replaced


def _bot(old: Values, new: Values) -> Values:
    low, high = change_in_rate((old["wins"], old["runs"]), (new["wins"], new["runs"]))
    return {
        "name": new["name"],
        "before": {name: old[name] for name in _COMPARED},
        "after": {name: new[name] for name in _COMPARED},
        "change": round(new["win_rate"] - old["win_rate"], 4),
        "interval": [round(low, 4), round(high, 4)],
        "is_clear": low > 0 or high < 0,
    }


class _Reruns:
    """Finds the new runs that repeat the old ones in which a problem was met."""

    def __init__(self, old: Values, new: Values) -> None:
        self._old = {run["name"]: run for run in old["runs"]}
        self._has_many_seeds = len({run["seed"] for run in old["runs"]}) > 1
        self._new = [run for run in new["runs"] if run["outcome"] != "diverged"]

    def of(self, problem: Values, is_placed: bool = False) -> Iterator[tuple[Values, int, Values]]:
        """Each old run, the tick by which it met the problem, and a new run like it."""
        any_seed = self._has_many_seeds and problem["runs"] == len(self._old)
        for name, tick in problem["met_by"].items():
            old = self._old[name]
            any_bot = is_placed and tick <= 1  # it was there before a bot could do anything
            for new in self._new:
                if (any_seed or new["seed"] == old["seed"]) and (any_bot or new["bot"] == old["bot"]):
                    yield old, tick, new


def _findings(old: Values, new: Values, reruns: _Reruns) -> Iterator[tuple[str, str]]:
    """A finding is known by what it is about and where that is, so a goal may be renamed."""
    earlier = _Places(old["findings"])
    later = _Places(new["findings"])
    doubted = _Places([each for each in new["unchecked"] if "position" in each])
    for finding in new["findings"]:
        if not any(each["kind"] == finding["kind"] for each in earlier.at(finding)):
            yield "new_problems", _told(finding)
    for finding in old["findings"]:
        if not any(each["kind"].split("_")[0] == finding["kind"].split("_")[0] for each in later.at(finding)):
            was_rerun = any(
                finding["level"] in run["checked"] and (run["ticks"] >= tick or run["outcome"] == "won")
                for _, tick, run in reruns.of(finding, is_placed=True)
            )
            was_checked = was_rerun and not doubted.at(finding) and (new["checks_reach"] or "height" not in finding)
            yield "fixed_problems" if was_checked else "unchecked_problems", _told(finding)


class _Places:
    """Findings, indexed by the metre of ground that each is over."""

    def __init__(self, findings: list[Values]) -> None:
        self._squares = defaultdict[tuple[str, int, int], list[Values]](list)
        for finding in findings:
            x, z = map(math.floor, finding["position"])
            self._squares[finding["level"], x, z].append(finding)

    def at(self, finding: Values) -> list[Values]:
        """Those in the same place. Heights count where both have one."""
        x, z = map(math.floor, finding["position"])
        squares = itertools.product([finding["level"]], range(x - 1, x + 2), range(z - 1, z + 2))
        near = (each for square in squares for each in self._squares.get(square, ()))
        return [each for each in near if _metres_between(each, finding) < _SAME_PLACE_METRES]


def _metres_between(first: Values, second: Values) -> float:
    rise = first["height"] - second["height"] if "height" in first and "height" in second else 0
    return math.hypot(math.dist(first["position"], second["position"]), rise)


def _told(finding: Values) -> str:
    return f"{finding['message']} ({place(finding)})"


@dataclass(eq=False)
class _Fault:
    """The errors at one line of a script that differ only in their numbers."""

    errors: list[Values]
    text: str
    """The first one's file and message, without line numbers."""
    pattern: str
    """Their file and message, without any numbers."""
    function: str
    code: str

    @property
    def headline(self) -> str:
        return str(self.errors[0]["message"].partition("\n")[0])


def _faults(report: Values) -> list[_Fault]:
    faults: dict[tuple[str, str], _Fault] = {}
    for error in report["errors"]:
        start = ERROR_PLACE.match(error["message"])
        headline, *calls = _LINE_NUMBER.sub("", error["message"]).split("\n")
        pattern = _NUMBER.sub("", headline)
        function = next((call.strip() for call in calls if ": in " in call), "")
        fault = _Fault([], headline, pattern, function, error.get("code", ""))
        faults.setdefault((start[0] if start else "", pattern), fault).errors.append(error)
    return list(faults.values())


_SAME_FAULT: tuple[Callable[[_Fault, _Fault], object], ...] = (
    lambda a, b: a.code and (a.pattern, a.code, a.function) == (b.pattern, b.code, b.function),
    lambda a, b: a.code and (a.pattern, a.code) == (b.pattern, b.code),
    lambda a, b: (a.headline, a.function) == (b.headline, b.function),
    lambda a, b: (a.text, a.function) == (b.text, b.function),
    lambda a, b: a.text == b.text and not (a.code and b.code),
)
"""Ways to know an error again, from the surest. A line may have been edited, and version 1 kept no code."""


def _errors(old: Values, new: Values, reruns: _Reruns) -> Iterator[tuple[str, str]]:
    gone = _faults(old)
    come = _faults(new)
    for is_same in _SAME_FAULT:
        for fault in list(gone):
            if twin := next((each for each in come if is_same(fault, each)), None):
                gone.remove(fault)
                come.remove(twin)
    yield from (("new_problems", fault.headline) for fault in come)
    for fault in gone:
        was_rerun = any(_got_past(*rerun) for error in fault.errors for rerun in reruns.of(error))
        yield "fixed_problems" if was_rerun else "unchecked_problems", fault.headline


def _got_past(old: Values, tick: int, new: Values) -> bool:
    """Another error by the same tick may have come first."""
    if not set(old["levels"]) <= set(new["levels"]):
        return False
    return bool(new["ticks"] > tick and new["outcome"] == "error" if new["errors"] else new["ticks"] >= tick)
