"""A real server, a desktop client and a Chromium client share one city: directly, and over a bad network."""

import contextlib
import shutil
import threading
from urllib.parse import urlencode

import numpy as np
import pytest
import trustme
from archive.servers import HttpServer
from net.rig import Proxy, city_of, real_server
from support import ROOT, glowtown_cli, wait_until
from web.browser import Game

import glowtown
from glowtown.hosts.game import internals
from glowtown.hosts.real_time import in_real_time
from glowtown.world.actions import IDLE, Actions

NAME = "<img src=x onerror=alert(1)>"[:24]
PAGE_CITY = "__import__('glowtown.net.city_sync').net.city_sync.city_hash(game._runtime.simulation.city)"


@pytest.fixture(scope="module")
def game(web_root, tmp_path_factory):
    """The example with no horde to break walls, and a menu on the server. The site is made from a copy with CRLF."""
    folder = shutil.copytree(ROOT / "examples" / "together", tmp_path_factory.mktemp("coop") / "game")
    main = folder / "scripts" / "main.lua"
    menu = 'function on_ui() if game.fog == 0 and ui.button("Fog") then game.fog = 0.1 end end\n'
    main.write_text(
        main.read_text().replace("spawn_horde(300", 'define_kind("walker", {speed = 0}) or game.spawn_horde(9') + menu
    )
    other = shutil.copytree(folder, folder.with_name("other"))
    for script in other.rglob("*.lua"):
        script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    done = glowtown_cli("publish", other, "-o", web_root / "games" / "together")
    assert done.returncode == 0, done.stderr
    return folder


@contextlib.contextmanager
def desktop_client(source, address):
    """It plays on in a thread, doing `game.actions`."""
    game, over = glowtown.Game(source, join=address, name="Ada", code="sesame"), threading.Event()
    game.actions = IDLE
    thread = threading.Thread(
        target=in_real_time, args=(lambda: internals(game).tick_unseen([game.actions]), over.is_set)
    )
    thread.start()
    try:
        yield game
    finally:
        over.set()
        thread.join()
        game.close()


def shoot_a_wall(game):
    city, eye = internals(game).simulation.city, np.add(game.player.position, (0, 1.65, 0))
    hits = [game.raycast(eye, (np.sin(turn), 0, np.cos(turn))) for turn in range(44)]
    before, hit = city.walls_destroyed, min((hit for hit in hits if hit and hit.wall), key=lambda hit: hit.distance)
    game.actions = Actions(aim=tuple(hit.position - eye), fire=True)
    wait_until(lambda: city.walls_destroyed > before, "a wall breaks")
    game.actions = IDLE


def test_one_breaks_a_wall_and_all_three_agree_on_the_city_through_a_bad_network(game, open_game):
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(real_server(game, "--code", "sesame"))
        proxy = stack.enter_context(contextlib.closing(Proxy(server.address)))
        address = proxy.address
        ada = stack.enter_context(desktop_client(game, address))
        wait_until(lambda: not internals(ada).driver.status, "Ada is in")
        untouched = city_of(ada)
        page = open_game("games/together/?" + urlencode({"join": address, "name": NAME, "code": "sesame"}))
        page.until("len(game.players) == 2 and game._runtime.ui.output.areas")
        wait_until(lambda: ada.fog > 0 or page.page.keyboard.press("Enter"), "the page's button reaches the desktop")
        shoot_a_wall(ada)
        proxy.cut()
        page.until("game._runtime.driver.connection.visits == 2")
        wait_until(lambda: internals(ada).driver.connection.visits == 2 and len(ada.players) == 2, "both are back")
        shoot_a_wall(ada)
        start = ada.players[1].position
        page.hold("s", f"abs(game.player.position[2] - {start[2]}) > 1")
        wait_until(lambda: ada.players[1].position != start, "the page's walk reaches the desktop")
        assert page.python("[game.player.number, *(each.name for each in game.players)]") == [2, "Ada", NAME]
        assert page.python("len(game._runtime.simulation.snapshot().crowds[0])") > 0
        server.terminate()
        server.wait(30)  # a second signal, while it is ending, would kill it
        page.page.wait_for_function("glowtown.error")
        assert page.page.inner_text("#message") == "The server has ended the game."
        assert page.page.get_by_role("button", name="Play alone").last.is_visible()
        wait_until(lambda: internals(ada).has_quit, "the desktop hears of the end")
    assert server.report["city_hash"] == page.python(PAGE_CITY) == city_of(ada) != untouched
    assert server.log.count("came back") == 2


def test_a_page_that_is_closed_and_opened_again_gets_its_seat_and_can_go_back_to_playing_alone(game, open_game):
    with real_server(game) as server:
        page = open_game("games/together/?" + urlencode({"join": server.address, "name": "Bo", "v": 2}))
        page.until("game.players and not game._runtime.driver.status")
        context, url = page.page.context, page.page.url
        page.page.goto("about:blank")
        page = Game(context.new_page())
        page.page.goto(url)
        page.until("game.players and not game._runtime.driver.status")
        assert page.python("game.player.number") == 1
        with page.page.expect_navigation():
            page.choose("Play alone")
        assert page.page.url.endswith("/?v=2")
        assert page.settle(3).python("game.player.shared('health')") == 100
    assert server.log.count("came back") == 1


def test_alone_a_page_opens_no_socket_and_its_form_asks_to_join(game, open_game):
    spy = "window.sockets = 0; window.WebSocket = class { constructor() { window.sockets++; throw Error('no') } }"
    page = open_game("games/together/", spy).settle(5)
    assert (page.page.evaluate("sockets"), page.python("game.player.shared('health')")) == (0, 100)
    page.choose("Join")
    page.page.fill("[name=join]", "http://127.0.0.1:1")
    assert "is not a server's address" in page.page.evaluate("document.querySelector('[name=join]').validationMessage")
    page.page.fill("[name=join]", "127.0.0.1:1")
    page.page.type("[name=name]", "was d")
    with page.page.expect_navigation():
        page.page.click("[type=submit]")
    assert page.page.url.endswith("?join=127.0.0.1%3A1&name=was+d&code=")


def test_a_page_on_https_says_that_it_needs_wss(game, browser, web_root):
    """A real server answers: Playwright can hang for good if a context closes while it is fulfilling a request."""
    with (
        HttpServer(web_root, authority=trustme.CA()) as server,
        contextlib.closing(browser.new_context(ignore_https_errors=True)) as context,
    ):
        context.add_init_script("window.WebSocket = undefined")  # it may open no socket
        (page := context.new_page()).goto(server.url("games/together/index.html?join=ws://game.invalid:7777"))
        page.wait_for_function("glowtown.error")
        assert "only a wss:// address" in page.inner_text("#message")
