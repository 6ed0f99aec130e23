"""The project's own site, built as scripts/site does, and served from a sub-path."""

import re
import subprocess
import sys
import tomllib
import zipfile
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from manual.snippets import PAGES
from support import ROOT
from web.browser import FEWER_FRAMES, Game, chromium, plain_server

WEBSITE = ROOT / "scripts" / "website"
PHONE = {"width": 360, "height": 640}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.fetched = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.ids.add(found.get("id"))
        (self.links if tag == "a" else self.fetched).extend(filter(None, map(found.get, ("href", "src"))))


def build(output):
    return subprocess.run([sys.executable, WEBSITE / "build.py", "-o", output], capture_output=True, text=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    done = build(folder := tmp_path_factory.mktemp("host") / "some" / "where")
    assert done.returncode == 0, done.stderr
    return folder


def test_every_link_leads_somewhere_and_nothing_is_fetched_from_elsewhere(site):
    pages, broken = {path: Page(path) for path in site.rglob("*.html")}, []
    for path, page in pages.items():
        for link in page.fetched + [link for link in page.links if not urlsplit(link).scheme]:
            parts = urlsplit(link)
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            target = target / "index.html" if target.is_dir() else target
            is_there = not parts.netloc and target.is_file() and target.is_relative_to(site.resolve())
            if not is_there or (parts.fragment and parts.fragment not in pages[target].ids):
                broken.append(f"{path.relative_to(site)}: {link}")
    assert broken == []
    assert "Dictionary" in (site / "source" / "examples" / "own_module.py.html").read_text("utf-8")


def test_every_page_is_listed_and_every_picture_is_used(site):
    menu = str(tomllib.loads((WEBSITE / "zensical.toml").read_text("utf-8"))["project"]["nav"])
    names = {path.name for path in (ROOT / "docs").glob("*.md")}
    assert set(re.findall(r"[\w-]+\.md", menu)) == names | {"index.md", "get.md"}
    assert set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text("utf-8"))) == names
    texts = "".join(page.read_text("utf-8") for page in (*PAGES, site / "index.html"))
    assert [path.name for path in (ROOT / "docs" / "pictures").iterdir() if f"pictures/{path.name}" not in texts] == []


def test_the_download_is_the_source_and_its_scripts_can_be_run(site):
    with zipfile.ZipFile(site / "glowtown.zip") as source:
        assert source.read("glowtown/pyproject.toml") == (ROOT / "pyproject.toml").read_bytes()
        assert source.getinfo("glowtown/scripts/demo").external_attr >> 16 & 0o111
        assert not [name for name in source.namelist() if "__pycache__" in name or "/.git/" in name]


def test_the_three_games_have_all_their_files_and_one_python(site):
    assert len(list(site.rglob("python-*.bin"))) == 1
    for name in ("last-light", "defence", "platformer"):
        folder = site / "play" / name
        text = (folder / "index.html").read_text("utf-8") + (folder / "service-worker.js").read_text("utf-8")
        named = re.findall(r"(?:\.\./)?files/[\w/-]+\.\w+", text)
        assert len(named) > 20 and [path for path in named if not (folder / path).is_file()] == []


def test_a_folder_with_other_things_in_it_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "Choose a new or empty folder" in build(tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_search_finds_the_right_page_first_and_lands_on_a_members_entry(site):
    with plain_server(site) as origin, chromium() as browser:
        page = browser.new_page()
        page.goto(f"{origin}commands.html")
        page.locator(".md-search__button").click()
        for words, name in (("play a sound", "sound"), ("publish to itch.io", "publishing"), ("audio", "sound")):
            page.get_by_role("combobox").fill(words)
            assert f"/{name}.html" in page.locator(f'ol a[href*="?h={words[:4]}"]').first.get_attribute("href")
        page.get_by_role("combobox").fill("game.raycast")
        page.locator('ol a[href*="?h=game.raycast"]').first.click()
        page.wait_for_url("**/reference.html*#gameraycast")
        assert page.locator(":target").inner_text().startswith("game.raycast")


def test_on_a_phone_the_pages_fit_the_slides_turn_and_the_game_plays_while_in_view(site):
    requests, complaints = [], []
    with plain_server(site.parent.parent) as origin, chromium() as browser:
        context = browser.new_context(viewport=PHONE, is_mobile=True, has_touch=True, service_workers="block")
        context.on("request", lambda request: requests.append(request.url))
        context.on("response", lambda response: response.status >= 400 and complaints.append(response.url))
        page, address = context.new_page(), f"{origin}some/where/"
        page.on("pageerror", lambda error: complaints.append(str(error)))

        def visit(name):
            page.goto(address + name)
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
            assert page.locator('.md-header [for="__drawer"]').is_visible()
            assert page.locator('.md-nav--primary a[href$="get.html"]').count()

        def shows(title):
            page.wait_for_url(f"**#{title}")
            page.wait_for_function(f"Math.abs(document.getElementById('{title}').getBoundingClientRect().x) < 30")

        visit("source/examples/own_module.py.html")
        visit("commands.html")
        visit("tour.html#play-where-you-live")
        shows("play-where-you-live")
        page.keyboard.press("ArrowLeft")
        shows("get-a-whole-town")
        page.get_by_role("button", name="Previous slide").tap()
        shows("paint-a-map")
        fingers = context.new_cdp_session(page)
        for kind, x in (("Start", 330), *(("Move", x) for x in (280, 200, 120, 40)), ("End", None)):
            points = [{"x": x, "y": 200}] if x else []
            if kind == "End":  # let go from rest: a fling at these events' speed sometimes carries two slides
                page.wait_for_timeout(300)
            fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        shows("get-a-whole-town")
        page.keyboard.press("End")
        page.get_by_role("link", name="Start the tutorial").tap()
        page.wait_for_url("**/tutorial.html")

        context.add_init_script(FEWER_FRAMES)
        visit("")
        assert not any("/play/" in url for url in requests)
        page.get_by_text("Play Last Light", exact=True).tap()
        game = Game(page, page.wait_for_selector("iframe").content_frame())
        game.wait("glowtown.ticks > 5")
        assert game.python("game.shared('night')['phase']") == "title"

        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        game.frames(5)
        ticks = game.frame.evaluate("glowtown.ticks")
        game.frames(5)
        assert game.frame.evaluate("glowtown.ticks") == ticks
        page.locator("iframe").scroll_into_view_if_needed()
        game.settle(3)
    assert [url for url in requests if not url.startswith((address, "blob:"))] == complaints == []
