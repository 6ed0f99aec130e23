"""Turns Markdown that is written for the repository into the site's pages.

The README becomes the front page, and the tour becomes slides. Any other file that a page links to gets a page of its
own under `source`, so that one link serves in both places.
"""

import json
import posixpath
import re
import shutil
import sys
from pathlib import Path

from games import GAMES

ROOT = Path(__file__).resolve().parents[2]
DOCS, README = ROOT / "docs", ROOT / "README.md"
GET = Path(__file__).resolve().with_name("get.md")
"""Only the site has this page, since whoever reads the repository has Glowtown already."""
_LINK = re.compile(r"^```.*?^```|(?<=\]\()(?![a-z]+:)([^)#\s]+)", re.S | re.M)
_SLIDE = re.compile(r"(?P<title>.+)\n\n(?P<picture>!\[.+)\n\n(?P<words>.+)\n\n(?P<rest>(?s:.+))")
_LANGUAGES = {".py": "python", ".lua": "lua", ".json": "json", ".toml": "toml"}
_PICTURES = {".png", ".jpg", ".webp", ".svg"}
_LAST_SLIDE = {
    "title": "Make your own",
    "picture": "![A painted map, beside the town that it makes](pictures/painted.webp)",
    "words": "In ten minutes you can paint a town, make a game of it, and publish it.",
    "rest": "[Start the tutorial](tutorial.md){.md-button .md-button--primary}",
}


def write_pages(folder: Path) -> None:
    shutil.copytree(DOCS, folder)
    texts = {path: path.read_text("utf-8") for path in (*DOCS.rglob("*.md"), GET)}
    for game in GAMES:
        title, rest = texts[page := DOCS / f"{game.page}.md"].split("\n", 1)
        button = f'<a class="md-button md-button--primary" href="{game.folder}/index.html">Play it now</a>'
        texts[page] = f"{title}\n\n{button}\n{rest}"
    slides = [_slide(text) for text in texts[DOCS / "tour.md"].split("\n## ")[1:]]
    texts[DOCS / "tour.md"], texts[README] = _tour([*slides, _LAST_SLIDE]), _front_page(slides)
    waiting, seen = list(texts), set(texts)
    while waiting:
        path = waiting.pop()
        destination = folder / _page_of(path)
        destination.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix in _PICTURES:
            shutil.copy(path, destination)
            continue
        text, targets = _relinked(texts.get(path) or _source_page(path), path)
        # GitHub needs a bar in a table's code to be escaped, but Zensical would show the backslash.
        destination.write_text(text.replace("\\|", "|") if path in texts else text, "utf-8")
        waiting += targets - seen
        seen |= targets


def _page_of(path: Path) -> str:
    if path == README:
        return "index.md"
    if path == GET:
        return path.name
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    name = f"source/{path.relative_to(ROOT).as_posix()}"
    return f"{name}/index.md" if path.is_dir() else name if path.suffix in {*_PICTURES, ".md"} else f"{name}.md"


def _relinked(text: str, path: Path) -> tuple[str, set[Path]]:
    """The text with links that suit the site, and the files that it links to."""
    targets = set()

    def relink(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        target = ((path if path.is_dir() else path.parent) / found[1]).resolve()
        if not (target.exists() and target.is_relative_to(ROOT)):
            sys.exit(f"{path.relative_to(ROOT)} links to {found[1]}, which isn't in the repository.")
        if not target.is_relative_to(DOCS):
            targets.add(target)
        return posixpath.relpath(_page_of(target), posixpath.dirname(_page_of(path)) or ".")

    return _LINK.sub(relink, text), targets


def _source_page(path: Path) -> str:
    name, settings = path.relative_to(ROOT).as_posix(), "---\nhide: [toc]\nsearch:\n  exclude: true\n---\n\n"
    if path.suffix == ".md":
        return settings + path.read_text("utf-8")
    if path.is_file():
        body = f"```{_LANGUAGES.get(path.suffix, 'text')}\n{path.read_text('utf-8').rstrip()}\n```"
    else:
        shown = (each for each in sorted(path.iterdir()) if each.name[0] not in "._")
        body = "\n".join(f"- [`{each.name}{'/' * each.is_dir()}`]({each.name})" for each in shown)
    return f"{settings}# `{name}`\n\n{body}\n"


def _slide(text: str) -> dict[str, str]:
    if not (found := _SLIDE.fullmatch(text.strip())):
        sys.exit(f"docs/tour.md: {text.splitlines()[0]} needs a picture, one line of words, and then its code.")
    return found.groupdict()


def _tour(slides: list[dict[str, str]]) -> str:
    section = "<section markdown>\n{picture}\n\n<div markdown>\n## {title}\n\n{words}\n\n{rest}\n</div>\n</section>\n\n"
    return "---\ntemplate: tour.html\ntitle: Tour\n---\n\n" + "".join(section.format(**slide) for slide in slides)


def _front_page(slides: list[dict[str, str]]) -> str:
    """A card for each slide, and the README from its first command on. The template has all that is above those."""
    cards = "".join(
        f"- {slide['picture'].replace('](', '](docs/')}{{loading=lazy}}\n"
        f"  [{slide['title']}](docs/tour.md#{slide['title'].lower().replace(' ', '-')})\n  {slide['words']}\n"
        for slide in slides
    )
    _, fence, rest = README.read_text("utf-8").partition("```")
    settings = f"---\ntemplate: home.html\ngames: {json.dumps([game.facts() for game in GAMES])}\n---\n\n"
    running = (
        f"## Run it\n\n[Download Glowtown]({GET.relative_to(ROOT).as_posix()}), and in its folder:\n\n{fence}{rest}"
    )
    return f'{settings}## What it does\n\n<div class="cards" markdown>\n{cards}</div>\n\n{running}'
