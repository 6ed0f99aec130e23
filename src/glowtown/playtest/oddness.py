"""Which runs are worth watching."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from glowtown.playtest.run import Run

_LONG_STUCK_SECONDS = 10
_FEWEST_TO_JUDGE, _RARE_SHARE = 5, 0.2
_FENCE_SPREADS, _LEAST_FENCE_SHARE = 3, 0.25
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
    odd, totals = {run.name: plain_faults(run) for run in runs}, Counter(run.bot for run in runs)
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
