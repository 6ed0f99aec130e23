"""index.html: a report as one page, which runs no script and fetches nothing."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from glowtown.playtest import charts
from glowtown.playtest.markup import Content, table, tag
from glowtown.playtest.page_maps import MOST_PINS, findings_maps, heat_maps, map_styles
from glowtown.playtest.report import Values
from glowtown.playtest.wording import CHANGES, OUTCOMES, cautions, clock, counted, endings, interval, place, verdict

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_REPLAY = re.compile(r"replays/[a-z0-9_-]+\.replay")
_MOST_ERRORS, _UNFOLDED_RUNS, _MOST_ENDINGS = 50, 12, 6


def page_bytes(report: Values) -> bytes:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name_="viewport", content="width=device-width, initial-scale=1"),
        tag("link", rel="icon", href="data:,"),
        tag("title", f"Play test of {report['title']}"),
        tag("style", Path(__file__).with_name("page.css").read_text("utf-8"), map_styles(report)),
    )
    footer = tag("footer", report["engine"], ". Every figure is in report.json.")
    page = tag("html", head, tag("body", _header(report), tag("main", *_sections(report)), footer), lang="en-GB")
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
        tag(f"a.{look if count else 'good'}", counted(count, thing), href=f"#{to}")
        for to, count, thing, look in figures
    ]
    if report["unchecked"]:
        links[1] = links[1] if faults else tag("a", "0 level errors found", href="#level")
        links.insert(2, tag("a.odd", f"{len(report['unchecked']):,} not checked", href="#level"))
    played = sum(run["seconds"] for run in report["runs"])
    length = f"{played / 3600:,.1f} hours" if played >= 7200 else counted(round(played / 60), "minute")
    facts = f"Level “{report['level']}” · {counted(len(report['runs']), 'run')} · {length} of play"
    return tag("header", tag("p.over", "Play test"), tag("h1", report["title"]), tag("p", facts), tag("nav", *links))


def _sections(report: Values) -> Iterator[Element]:
    ticks = charts.time_ticks(max(run["seconds"] for run in report["runs"]))
    cards = tag("div.cards", *(_card(index, bot) for index, bot in enumerate(report["bots"])))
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
        yield _section("maps", "Where it happened", hint, *heat_maps(report))
    yield _section("level", "Level checks", "", *_findings(report))
    yield _section("errors", "Script errors", "", *_errors(report))
    yield _section("odd", "Odd runs", "", *_odd_runs(report))


def _section(name: str, title: str, hint: str, *contents: Content) -> Element:
    return tag("section", tag("h2", title), tag("p.hint", hint) if hint else None, *contents, id=name)


def _card(index: int, bot: Values) -> Element:
    rows = [("median win", clock(bot["median_win_seconds"]))] * bool(bot["wins"])
    rows += [(why, f"{count:,}") for why, count in endings(bot)[:_MOST_ENDINGS]]
    return tag(
        "article",
        tag("h3", bot["name"]),
        tag("p.big", f"{bot['win_rate']:.0%}", tag("small", f"{bot['wins']:,} of {bot['runs']:,}")),
        charts.rate_bar(bot),
        tag("p.hint", interval(bot["interval"])),
        tag("dl", *(tag("div", tag("dt", name), tag("dd", value)) for name, value in rows)),
        style=charts.bot_colour(index),
    )


def _comparison(comparison: Values) -> Iterator[Content]:
    rows = [
        (
            tag("b", each["name"]),
            f"{each['before']['win_rate']:.0%} → {each['after']['win_rate']:.0%}",
            tag("span.odd" if each["is_clear"] else "span", verdict(each)),
            f"{clock(each['before']['median_seconds'])} → {clock(each['after']['median_seconds'])}",
        )
        for each in comparison["bots"]
    ]
    yield table(("Bot", "Win rate", "Change", "Median time"), rows)
    for look, (key, word) in zip(("bad", "good", "odd"), CHANGES.items(), strict=True):
        yield from (tag("p", tag(f"b.{look}", f"{word} "), problem) for problem in comparison[key][:_MOST_ERRORS])
        yield _rest(len(comparison[key]) - _MOST_ERRORS)
    yield from (tag("p.hint", caution) for caution in cautions(comparison))


def _times(report: Values, ticks: list[int]) -> Element:
    rows = list[Element]()
    for bot in report["bots"]:
        runs = [run for run in report["runs"] if run["bot"] == bot["name"]]
        median = f"median {clock(bot['median_seconds'])}" * (bot["median_seconds"] is not None)
        rows += [tag("p", tag("b", bot["name"]), tag("small", median)), charts.histogram(runs, ticks)]
    seen = {run["outcome"] for run in report["runs"]}
    key = tag("p.key", *(tag(f"span.{each}", words) for each, words in OUTCOMES.items() if each in seen))
    return tag("div.panel", key, tag("div.times", *rows, tag("p"), charts.time_axis(ticks)))


def _measures(report: Values, ticks: list[int]) -> Iterator[Element]:
    bots = list(enumerate(report["bots"]))

    def panel(name: str) -> Element:
        series = [(index, bot["name"], bot["measures"][name]) for index, bot in bots if bot["measures"].get(name)]
        key = tag("p.key", *(tag("span", bot, style=charts.bot_colour(index)) for index, bot, _ in series))
        return tag("div.panel", key if name == "pressure" else tag("h3", name), charts.line_chart(series, ticks))

    yield panel("pressure")
    if others := sorted({name for _, bot in bots for name in bot["measures"]} - {"pressure"}):
        yield tag("div.measures", *map(panel, others))


def _findings(report: Values) -> Iterator[Content]:
    findings, unchecked = report["findings"], report["unchecked"]

    def where(entry: Values) -> Element:
        return tag("small", f"{place(entry)} · in {entry['runs']:,} of {counted(len(report['runs']), 'run')}")

    if findings:
        items = [
            tag(
                "li",
                tag("span.pin.error" if each["severity"] == "error" else "span.pin.note", str(number)),
                tag("p", each["message"], where(each)),
            )
            for number, each in enumerate(findings[:MOST_PINS], 1)
        ]
        listed = tag("div", tag("ol", *items), _rest(len(findings) - MOST_PINS))
        yield tag("div.findings", listed, tag("div", *findings_maps(report)))
    elif not unchecked:
        levels = ", ".join(dict.fromkeys(f"“{level}”" for run in report["runs"] for level in run["checked"]))
        yield tag("p.good", f"Nothing is wrong with the start, the spawns, or the way to any goal seen in {levels}.")
    if unchecked:
        yield tag("h3.odd", "Not checked")
        yield tag("ol", *(tag("li", tag("p", each["message"], where(each))) for each in unchecked[:MOST_PINS]))
        yield _rest(len(unchecked) - MOST_PINS)


def _errors(report: Values) -> Iterator[Content]:
    if not report["errors"]:
        yield tag("p.good", "No script failed.")
    for look, word, key in (("bad", "Error", "errors"), ("odd", "Warning", "warnings")):
        for each in report[key][:_MOST_ERRORS]:
            met = f" in {counted(each['runs'], 'run')}, first in {each['first_run']}"
            yield tag("div.panel", tag("p", tag(f"b.{look}", word), met), tag("pre", each["message"]))
        yield _rest(len(report[key]) - _MOST_ERRORS)


def _odd_runs(report: Values) -> Iterator[Element]:
    rows = [
        (
            tag("span", tag("b", run["bot"]), f" seed {run['seed']}"),
            ", ".join(run["odd"]),
            f"{OUTCOMES[run['outcome']]} at {clock(run['seconds'])}" + f": {run['reason']}" * bool(run["reason"]),
            tag("a", replay, href=replay, download="") if (replay := replay_of(run)) else None,
        )
        for run in report["runs"]
        if run["odd"]
    ]
    if not rows:
        yield tag("p.good", "No run stood out.")
        return
    heads = "Run", "Why", "Ending", "Replay"
    yield tag("p.hint", "To watch one: ", tag("code", "glowtown replay FILE"))
    yield table(heads, rows[:_UNFOLDED_RUNS])
    if folded := rows[_UNFOLDED_RUNS:]:
        yield tag("details", tag("summary", f"{len(folded):,} more"), table(heads, folded))


def _rest(count: int) -> Content:
    return tag("p.hint", f"{count:,} more are in report.json.") if count > 0 else None
