"""Intervals, all at 95%."""

import math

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
    (old_low, old_high), (new_low, new_high) = wilson(*before), wilson(*after)
    old, new = (wins / max(runs, 1) for wins, runs in (before, after))
    return new - old - math.hypot(new - new_low, old_high - old), new - old + math.hypot(new_high - new, old - old_low)
