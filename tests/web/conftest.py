import contextlib

import pytest
from support import VILLAGE, glowtown_cli
from web.browser import FEWER_FRAMES, SIZE, Game, chromium, close_context, launch, plain_server


@pytest.fixture(scope="package")
def web_root(tmp_path_factory):
    """A folder with the village published at games/village."""
    root = tmp_path_factory.mktemp("web")
    done = glowtown_cli("publish", VILLAGE, "-o", root / "games" / "village")
    assert done.returncode == 0, done.stderr
    return root


@pytest.fixture(scope="package")
def address(web_root):
    with plain_server(web_root) as served:
        yield served


@pytest.fixture(scope="package")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def open_game(browser, address):
    """Opens a page. Afterwards, checks that it asked no other origin for anything and drew no complaint from GL.

    The service worker copies the whole site, so it is blocked unless a test allows it. A locked pointer's
    movements and the clipboard need the `whole` browser.
    """
    contexts, requests, complaints = [], [], []
    own_browsers = contextlib.ExitStack()

    def open_page(path="games/village/", script="", full_speed=False, whole=False, **options):
        chosen = own_browsers.enter_context(launch(browser.browser_type, whole=True)) if whole else browser
        contexts.append(context := chosen.new_context(**{"viewport": SIZE, "service_workers": "block", **options}))
        context.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))
        context.add_init_script(FEWER_FRAMES * (not full_speed) + script)
        page = context.new_page()
        page.on("console", lambda message: "INVALID_" in message.text and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto(address + path)
        return Game(page)

    with own_browsers:
        yield open_page
        for context in contexts:
            close_context(context)
    assert [url for url in requests if not url.startswith(address)] == []
    assert complaints == []
