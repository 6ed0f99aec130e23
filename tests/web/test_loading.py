"""How a published game arrives: in order, again offline, anew when republished, or not at all."""

import re
import shutil

import pytest
from support import ONE_HOUSE, VILLAGE, glowtown_cli, save_map, wait_until
from web.browser import FEWER_FRAMES, SIZE, Game, launch, plain_server

AWKWARD = '</title><script>window.broken = 1</script> "Tom\'s" & $title ${x} \u00fc'
NOTE_EARLY_FETCHES = """{
    const usual = fetch;
    window.early = [];
    window.fetch = (url, options) => (document.getElementById("cover").hidden || early.push(url), usual(url, options));
}"""


def publish(source, site):
    done = glowtown_cli("publish", source, "-o", site)
    assert done.returncode == 0, done.stderr


def failure_shown(page):
    page.wait_for_function("glowtown.error", timeout=90_000)
    assert page.locator("#message").is_visible()
    assert page.locator("#message").inner_text() == page.evaluate("glowtown.error")
    return page.evaluate("glowtown.error")


def test_a_project_keeps_its_settings_and_its_text_stays_text_and_its_assets_come_later(open_game, web_root, tmp_path):
    (tmp_path / "legend.toml").write_text("[buildings.house]\nfloors = 7")
    project = tmp_path / "project"
    glowtown_cli("new", project, "--map", save_map(tmp_path, ONE_HOUSE), "--legend", tmp_path / "legend.toml")
    (project / "game.toml").write_text(f"title = '''{AWKWARD}'''\ndescription = '''{AWKWARD}'''", "utf-8")
    (project / "assets" / "r\u00e9cit.ogg").write_text("late")
    publish(project, web_root / "my game")

    game, held = open_game("portal-that-is-absent", service_workers="allow"), []
    game.page.route("**/assets-*.bin", lambda route: held.append(route))
    game.page.goto(game.page.url.replace("portal-that-is-absent", "my game/"))
    game.settle()
    assert game.page.title() == game.page.text_content("h1") == game.page.text_content("#cover p") == AWKWARD
    assert game.page.evaluate("window.broken") is None
    assert game.python("len(game.city.buildings[0].floors)") == 7

    on_its_way = "__import__('glowtown_page').isOnItsWay('/game/assets/r\u00e9cit.ogg')"
    assert game.python(on_its_way)
    held[0].continue_()
    game.until(f"not {on_its_way}")
    assert game.python("open('/game/assets/r\u00e9cit.ogg').read()") == "late"
    game.wait("navigator.serviceWorker.controller")
    assert game.python("int(__import__('numpy').random.default_rng(1).integers(100))") == 47


@pytest.fixture
def whole_browser(browser):
    """The headless shell installs nothing, and so finds no obstacle to it."""
    with launch(browser.browser_type, whole=True) as started:
        yield started


def test_it_installs_plays_offline_and_is_replaced_when_republished(whole_browser, tmp_path):
    site = tmp_path / "site"
    publish(VILLAGE, site / "game")
    context = whole_browser.new_context(viewport=SIZE)
    context.add_init_script(FEWER_FRAMES)
    game = Game(page := context.new_page())
    try:
        with plain_server(site) as address:
            page.goto(f"{address}game/")
            game.wait("navigator.serviceWorker.controller")
            devtools = context.new_cdp_session(page)
            assert devtools.send("Page.getAppManifest")["errors"] == []
            obstacles = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
            assert {obstacle["errorId"] for obstacle in obstacles} <= {"in-incognito"}
            first = page.evaluate("caches.keys()")

            publish(save_map(tmp_path, ONE_HOUSE), site / "game")
            page.reload()
            assert game.settle().python("game.city.width") == 10
            page.goto(address)  # until the game is left, Chromium waits a minute to look for a new worker
            wait_until(lambda: first[0] not in page.evaluate("caches.keys()"), "the old version is dropped", 150)
            assert len(page.evaluate("caches.keys()")) == 1

        devtools.send("Network.clearBrowserCache")
        context.add_init_script(NOTE_EARLY_FETCHES)
        page.goto(f"{address}game/")
        assert game.settle().python("game.city.width") == 10
        assert "library-later" in page.evaluate("early.join()")  # offline, a game that had to wait for it would fail
    finally:
        context.close()


@pytest.mark.parametrize("pattern", ["python-*", "level-*", "pyodide-core-*", "player-*/input.js"])
def test_a_missing_file_is_named(open_game, web_root, pattern):
    site = shutil.copytree(web_root / "games" / "village", web_root / "broken", dirs_exist_ok=True)
    [missing] = (site / "files").glob(pattern)
    missing.unlink()
    message = failure_shown(open_game("broken/").page)
    assert f"files/{pattern.partition('*')[0]}" in message
    assert "missing" in message


def test_a_file_cut_short_is_named(open_game, web_root):
    site = shutil.copytree(web_root / "games" / "village", web_root / "cut")
    [engine] = (site / "files").glob("engine-*")
    engine.write_bytes(engine.read_bytes()[:5000])
    assert f"{engine.name} is damaged" in failure_shown(open_game("cut/").page)


def test_a_dropped_download_is_tried_again_and_the_bar_shows_progress(open_game):
    game, held = open_game("absent"), []
    game.page.route(re.compile(r"numpy-\w+\.bin"), lambda route: held.append(route))
    game.page.goto(game.page.url.replace("absent", "games/village/"))
    game.page.wait_for_function("document.querySelector('progress').value > 0.5")
    assert game.page.locator("progress").is_visible()
    wait_until(lambda: game.page.wait_for_timeout(50) or held, "it asks")
    held[0].abort("connectionreset")
    wait_until(lambda: game.page.wait_for_timeout(50) or len(held) == 2, "it asks again")
    held[1].continue_()
    game.settle()


def test_without_webgl2_the_page_says_so(browser, address):
    with launch(browser.browser_type, "--disable-webgl2") as without:
        (page := without.new_page()).goto(f"{address}games/village/")
        assert "needs WebGL2" in failure_shown(page)


@pytest.mark.parametrize("call", ["getExtension", "linkProgram"])
def test_a_crash_of_the_graphics_process_while_the_game_starts_is_survived(browser, address, call):
    """An alert holds the page in the middle of a frame, so calls fail before it hears of the loss."""
    halt_once = f"""{{
        const [methods, usual] = [WebGL2RenderingContext.prototype, WebGL2RenderingContext.prototype.{call}];
        methods.{call} = function (...given) {{ methods.{call} = usual; alert(); return usual.apply(this, given) }};
        addEventListener("webglcontextrestored", () => (window.restored = true), true);
    }}"""
    with launch(browser.browser_type) as own:
        game = Game(page := own.new_page(viewport=SIZE, service_workers="block"))
        page.add_init_script(FEWER_FRAMES + halt_once)
        with page.expect_event("dialog", timeout=90_000) as halted:
            page.goto(f"{address}games/village/")
        own.new_browser_cdp_session().send("Browser.crashGpuProcess")
        halted.value.accept()
        game.wait("window.restored && document.querySelector('#cover').hidden")
        assert len(game.settle().picture().getcolors(1 << 20)) > 500


def test_a_browser_that_refuses_the_webassembly_says_so(open_game):
    old_browser = "WebAssembly.validate = () => false; WebAssembly.instantiateStreaming = () => Promise.reject()"
    assert "too old" in failure_shown(open_game(script=old_browser).page)


def test_opened_from_a_folder_the_page_says_how_to_serve_it(browser, web_root):
    with browser.new_page() as page:
        page.goto((web_root / "games" / "village" / "index.html").as_uri())
        assert "--serve" in failure_shown(page)
