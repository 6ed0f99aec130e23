"""Finds the fenced blocks of the README and the manual."""

import re
from collections import Counter
from dataclasses import dataclass

from support import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
_HEADING_OR_BLOCK = re.compile(r"^#+ ([^\n]+)|^ *(```+|~~~+)([^\n]*)\n(.*?)^ *\2", re.M | re.S)


@dataclass(frozen=True)
class Snippet:
    name: str
    """Such as "light: Particles: lua", with a number after it if its section has had one in that language."""
    language: str
    text: str


def snippets_in(page):
    heading, counts = "", Counter()
    for title, fence, language, text in _HEADING_OR_BLOCK.findall(page.read_text("utf-8")):
        heading = title or heading
        if fence:
            counts[name := f"{page.stem}: {heading}: {language}"] += 1
            yield Snippet(name + f" {counts[name]}" * (counts[name] > 1), language, text)


SNIPPETS = {snippet.name: snippet for page in PAGES for snippet in snippets_in(page)}
