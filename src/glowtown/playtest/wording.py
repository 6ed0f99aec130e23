"""A report's figures in words, for both the terminal and the page."""

from collections.abc import Iterator, Mapping, Sequence

from glowtown.core.terminal import escape_controls
from glowtown.playtest.report import Values

OUTCOMES = {
    "won": "won",
    "lost": "lost",
    "timeout": "out of time",
    "quit": "quit",
    "error": "script error",
    "diverged": "recording doesn't fit",
}
CHANGES = {"new_problems": "New", "fixed_problems": "Fixed", "unchecked_problems": "Not checked this time"}
_SETTINGS = {"title": "game", "level": "level", "tick_limit": "limit on ticks"}
_MOST_LINES = 8


def clock(seconds: float | None) -> str:
    return "-" if seconds is None else "{}:{:02}".format(*divmod(round(seconds), 60))


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def interval(ends: Sequence[float]) -> str:
    return f"{ends[0] * 100:.0f}-{ends[1]:.0%}"


def endings(bot: Values) -> list[tuple[str, int]]:
    """Every way in which it failed to win, the commonest first."""
    found = [(reason or "lost", count) for reason, count in bot["reasons"].items()]
    found += [(OUTCOMES[each], count) for each, count in bot["outcomes"].items() if each not in ("won", "lost")]
    return sorted(found, key=lambda ending: -ending[1])


def place(finding: Values) -> str:
    if "position" not in finding:
        return str(finding["level"])
    x, z = finding["position"]
    height = f" y {finding['height']:g}," if "height" in finding else ""
    return f"{finding['level']}, x {x:g},{height} z {z:g}"


def verdict(change: Values) -> str:
    low, high = (f"{end * 100:+.0f}" for end in change["interval"])
    judgement = ("wins more" if change["change"] > 0 else "wins less") if change["is_clear"] else "could be chance"
    return f"{change['change'] * 100:+.0f} points ({low} to {high}): {judgement}"


def cautions(comparison: Values) -> Iterator[str]:
    for setting in comparison["unlike"]:
        yield f"The two reports differ in their {_SETTINGS[setting]}."
    if comparison["unmatched"]:
        yield f"Only one of the reports has {', '.join(comparison['unmatched'])}."


def summary(report: Values, speeds: Mapping[str, float]) -> str:
    """For a terminal. `speeds` are multiples of real time, by bot."""
    rows = [("bot", "wins", "rate", "95%", "to win", "to end", "speed", "otherwise")]
    for bot in report["bots"]:
        wins = f"{bot['wins']}/{bot['runs']}", f"{bot['win_rate']:.0%}", interval(bot["interval"])
        times = clock(bot["median_win_seconds"]), clock(bot["median_seconds"])
        speed = f"{speeds[bot['name']]:.0f}x" if bot["name"] in speeds else "-"
        rows.append((bot["name"], *wins, *times, speed, ", ".join(f"{n} {why}" for why, n in endings(bot)[:5])))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

    errors = [f"Script error in {counted(each['runs'], 'run')}: {each['message']}" for each in report["errors"]]
    findings = [f"Level {each['severity']} ({place(each)}): {each['message']}" for each in report["findings"]]
    warnings = [f"Warning in {counted(each['runs'], 'run')}: {each['message']}" for each in report["warnings"]]
    unchecked = [f"Not checked ({place(each)}): {each['message']}" for each in report["unchecked"]]
    for listed in (errors, findings, unchecked, warnings):
        lines += _first_few(listed)
    if comparison := report.get("comparison"):
        for each in comparison["bots"]:
            rates = f"{each['before']['win_rate']:.0%} to {each['after']['win_rate']:.0%}"
            lines.append(f"Compared, {each['name']}: {rates}, {verdict(each)}")
        for key, word in CHANGES.items():
            lines += _first_few([f"{word}: {problem}" for problem in comparison[key]])
        lines += cautions(comparison)
    if odd := sum(bool(run["odd"]) for run in report["runs"]):
        lines.append(counted(odd, "odd run") + ", kept in replays/" * any(run["replay"] for run in report["runs"]))
    return "\n".join(escape_controls(line).replace("\n", "\\n") for line in lines)  # a game's words forge no line


def _first_few(entries: Sequence[str]) -> list[str]:
    lines = [entry.partition("\n")[0] for entry in entries[:_MOST_LINES]]
    return lines + [f"... and {len(entries) - _MOST_LINES} more"] * (len(entries) > _MOST_LINES)
