"""The chart of the targets, as SVG: a bar from level with the rival to the ratio, and a mark at the target."""

import math
from html import escape

from report import ratio
from targets import Verdict

_WIDTH, _LEFT, _RIGHT, _TOP, _ROW = 900, 300, 730, 66, 30
_MET, _MISSED, _INK, _FAINT = "#2a78b5", "#dd7a1f", "#222", "#666"


def draw_chart(verdicts: list[Verdict]) -> str:
    doublings = [math.log2(times) for each in verdicts for times in (each.times, each.target.times)]
    least, most = math.floor(min([-1, *doublings])), math.ceil(max([1, *doublings]))
    bottom = _TOP + _ROW * len(verdicts)

    def x_of(times: float) -> float:
        return round(_LEFT + (math.log2(times) - least) / (most - least) * (_RIGHT - _LEFT), 1)

    def text(x: float, y: float, words: str, anchor: str = "start", colour: str = _INK, size: int = 13) -> str:
        words = escape(words.replace("`", ""))
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}" font-size="{size}">{words}</text>'

    def box(x: float, y: float, width: float, height: float, colour: str) -> str:
        return f'<rect x="{x:g}" y="{y}" width="{width:g}" height="{height}" fill="{colour}"/>'

    shapes = [
        box(0, 0, _WIDTH, bottom + 34, "white"),
        text(12, 24, "How many times better Glowtown is than its rival, or than a fixed limit", size=16),
        text(12, 46, "Each line is a doubling. Left of 1 x is worse. The black mark is the target.", colour=_FAINT),
    ]
    for power in range(least, most + 1):
        shapes.append(box(x_of(2**power) - 0.5, _TOP, 1, bottom - _TOP, "#ddd" if power else _FAINT))
        shapes.append(text(x_of(2**power), bottom + 18, f"{2**power:g} x", "middle", _FAINT, 12))
    for row, verdict in enumerate(verdicts):
        y, colour = _TOP + _ROW * row, _MET if verdict.met else _MISSED
        start, end = sorted((x_of(1), x_of(verdict.times)))
        result = f"{ratio(verdict.times)} x, {'met' if verdict.met else 'missed'}"
        shapes += [
            text(_LEFT - 12, y + 19, verdict.target.work, "end"),
            box(start, y + 7, end - start, 16, colour),
            box(x_of(verdict.target.times) - 1.5, y + 3, 3, 24, _INK),
            text(_RIGHT + 20, y + 19, result + " (limit)" * (verdict.rival is None)),
        ]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {bottom + 34}" font-family="sans-serif">'
    return "\n".join([head, *shapes, "</svg>\n"])
