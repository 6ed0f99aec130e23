"""What has changed between two reports."""

from collections.abc import Iterable

from glowtown.playtest.report import Values
from glowtown.playtest.statistics import change_in_rate

_COMPARED = ("runs", "wins", "win_rate", "median_seconds", "median_win_seconds")


def compare(old: Values, new: Values) -> Values:
    before = {bot["name"]: bot for bot in old["bots"]}
    after = {bot["name"]: bot for bot in new["bots"]}
    was, now = _problems(old), _problems(new)
    settings = ("title", "level", "tick_limit")
    return {
        "bots": [_bot(before[name], bot) for name, bot in after.items() if name in before],
        "unmatched": sorted(before.keys() ^ after.keys()),
        "unlike": [name for name in settings if old[name] != new[name]],
        "new_problems": [problem for problem in now if problem not in was],
        "fixed_problems": [problem for problem in was if problem not in now],
    }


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


def _problems(report: Values) -> Iterable[str]:
    entries = [*report["errors"], *report["findings"]]
    return dict.fromkeys(entry["message"].partition("\n")[0] for entry in entries)
