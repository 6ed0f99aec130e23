"""Real Chromium, and Python's own plain web server."""

import contextlib
import functools
import html
import io
import json
import re
import shutil
import subprocess
import sys

from PIL import Image
from playwright.sync_api import sync_playwright

FLAGS = [
    *("--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
]
NO_OPTIMISING = "--js-flags=--liftoff-only"
SIZE = {"width": 480, "height": 320}
# At 60 frames a second, a page that only waits takes more than a core from the other tests.
FEWER_FRAMES = """{
    const request = requestAnimationFrame;
    let waiting = [], last = 0;
    const run = (now) => { last = performance.now(); for (const each of waiting.splice(0)) each(now); };
    window.requestAnimationFrame = (each) => {
        if (waiting.push(each) === 1) setTimeout(() => request(run), last + 50 - performance.now());
    };
}"""
LOOK_IN_EVERY_FRAME = """function look(code) {
    window.wasSeen = glowtown._pyodide.runPython(code);
    if (!window.wasSeen) requestAnimationFrame(() => look(code));
}"""
_open = []


def browser_path():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert path, "Chromium is not installed"
    return path


def launch(browser_type, *flags, whole=False, optimises=False):
    """Unless the `whole` browser is needed, its headless shell will do: the same pages, for far less work.

    A test is over before optimising the WebAssembly would pay, so only benchmarks ask for that.
    """
    path = (not whole and shutil.which("chromium-headless-shell")) or browser_path()
    arguments = [*FLAGS, *flags, *[NO_OPTIMISING] * (not optimises)]
    return contextlib.closing(browser_type.launch(executable_path=path, args=arguments))


def close_context(context):
    """Chromium drops a request to close that comes while a navigation commits, and Playwright then waits for good."""
    for page in context.pages:
        page.wait_for_load_state()
    context.close()


@contextlib.contextmanager
def chromium(optimises=False):
    """Playwright can't start twice in a thread, so while another test's browser is open, that one is shared."""
    if _open:
        before = set(_open[0].contexts)
        try:
            yield _open[0]
        finally:
            for context in set(_open[0].contexts) - before:
                close_context(context)
        return
    with sync_playwright() as playwright, launch(playwright.chromium, whole=optimises, optimises=optimises) as browser:
        _open.append(browser)
        try:
            yield browser
        finally:
            _open.clear()


@contextlib.contextmanager
def plain_server(folder):
    command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield re.search(r"http://[\d.:]+/", server.stdout.readline())[0]
        finally:
            server.terminate()


def plan_of(site):
    return json.loads(html.unescape(re.search(r'data-plan="(.*)"', (site / "index.html").read_text("utf-8"))[1]))


def fetched_first(site):
    """The modules that a site's page waits for before its first frame."""
    return [module["name"] for module in plan_of(site)["modules"] if "files" not in module]


class Game:
    """A published game in a page, or in a frame of one."""

    def __init__(self, page, frame=None):
        self.page, self.frame = page, frame or page.main_frame

    def wait(self, condition):
        self.frame.wait_for_function(f"window.glowtown?.error || (window.glowtown && ({condition}))", timeout=90_000)
        error = self.frame.evaluate("glowtown.error")
        assert error is None, error

    def settle(self, ticks=10):
        self.wait(f"glowtown.ticks >= {self.frame.evaluate('window.glowtown?.ticks ?? 0') + ticks}")
        return self

    def frames(self, count):
        """For a game that is paused, and so has no ticks to count."""
        for _ in range(count):
            self.frame.evaluate("new Promise(requestAnimationFrame)")

    def python(self, expression):
        """The value of an expression in the page's Python, where `game` is the Game."""
        code = f"import json; json.dumps({expression})"
        return json.loads(self.frame.evaluate("code => glowtown._pyodide.runPython(code)", code))

    def until(self, expression):
        self.wait(f"glowtown.ticks && glowtown._pyodide.runPython({json.dumps(f'bool({expression})')})")

    @contextlib.contextmanager
    def expecting(self, expression):
        """For what soon passes, such as a jump. It is looked for in every frame, from before the block begins."""
        self.frame.evaluate(LOOK_IN_EVERY_FRAME, f"bool({expression})")
        yield
        self.wait("window.wasSeen")

    def hold(self, key, until):
        with self.expecting(until):
            self.page.keyboard.down(key)
        self.page.keyboard.up(key)
        self.settle(3)

    def press_first_button(self):
        """Of the game's own menu, once one is shown."""
        self.until("game._runtime.ui.output.areas")
        self.frames(5)  # a menu takes the focus in its first few
        self.page.keyboard.press("Enter", delay=200)

    def touch(self, kind, *points):
        """`points` are all the fingers that are down, the oldest first."""
        fingers = [{"id": number, "x": x, "y": y} for number, (x, y) in enumerate(points)]
        self._screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    @functools.cached_property
    def _screen(self):
        return self.page.context.new_cdp_session(self.page)

    def choose(self, name):
        """One of the page's own buttons."""
        self.page.get_by_role("button", name="More").click()
        self.page.get_by_role("button", name=name, exact=True).click()

    def picture(self):
        """The canvas, without the page's own buttons."""
        return Image.open(io.BytesIO(self.page.screenshot(style="nav { display: none }")))
