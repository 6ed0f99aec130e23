"""Plays a published Last Light in Firefox and in WebKitGTK, and checks its pictures and its console."""

import contextlib
import io
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from threading import Thread

from PIL import Image, ImageChops, ImageStat
from platform_tools import GLOWTOWN, LAST_LIGHT, install_from_conda, shows_a_city, wait_until
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webdriver import WebDriver
from try_commands import expect, output_of

from glowtown.publish.preview import open_preview

# WebDriver has no common way to read the console.
_LISTENER = """<script>
window.complaints = [];
for (const level of ["warn", "error"]) {
  const write = console[level];
  console[level] = (...parts) => (complaints.push(parts.join(" ")), write(...parts));
}
addEventListener("error", (event) => complaints.push(event.message));
addEventListener("unhandledrejection", (event) => complaints.push(String(event.reason)));
</script>"""
_QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "services.settings.server": "data:,",
    "webgl.force-enabled": True,
}
_PLAYER = "return glowtown._pyodide.runPython('repr(game.player.position)')"


def try_firefox(work: Path) -> None:
    options = webdriver.FirefoxOptions()
    options.binary_location = str(Path(shutil.which("firefox-esr") or "").resolve())
    for name, value in _QUIET_FIREFOX.items():
        options.set_preference(name, value)
    driver = install_from_conda(work / "geckodriver", "geckodriver") / "bin" / "geckodriver"
    with webdriver.Firefox(options, webdriver.FirefoxService(str(driver))) as browser:
        _play(browser, work, "firefox")


def try_webkit(work: Path) -> None:
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    with webdriver.WebKitGTK(options, webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"))) as browser:
        _play(browser, work, "webkit")


@contextlib.contextmanager
def _site(folder: Path) -> Iterator[str]:
    output_of(*GLOWTOWN, "publish", LAST_LIGHT, "-o", folder)
    page = folder / "index.html"
    page.write_text(page.read_text("utf-8").replace("<title>", f"{_LISTENER}<title>", 1), "utf-8")
    with open_preview(folder, 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _play(browser: WebDriver, work: Path, name: str) -> None:
    def pass_ticks(count: int) -> None:
        goal = browser.execute_script("return window.glowtown?.ticks ?? 0") + count
        wait_until(lambda: browser.execute_script(f"return glowtown.ticks >= {goal} || glowtown.error"), "time passes")
        expect(not (error := browser.execute_script("return glowtown.error")), f"The game failed.\n{error}")

    def picture(file: str) -> Image.Image:
        shot = Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB")
        shot.save(work / file)
        expect(shows_a_city(shot), f"{file} is blank.")
        return shot

    with _site(work / "site") as address:
        browser.set_window_rect(0, 0, 960, 540)
        browser.get(address)
        pass_ticks(30)
        title = picture(f"{name}-title.png")
        webdriver.ActionChains(browser).key_down(Keys.RETURN).pause(0.5).key_up(Keys.RETURN).perform()
        pass_ticks(30)
        before = browser.execute_script(_PLAYER)
        webdriver.ActionChains(browser).key_down("w").perform()
        pass_ticks(30)
        webdriver.ActionChains(browser).key_up("w").perform()
        expect(browser.execute_script(_PLAYER) != before, "W did not walk.")
        change = ImageStat.Stat(ImageChops.difference(title, picture(f"{name}.png"))).mean
        expect(sum(change) > 20, "The title is still on show.")
        complaints = browser.execute_script("return complaints")
        expect(not complaints, f"The console has: {complaints}")
        expect(
            not browser.execute_script("return document.querySelector('canvas').getContext('webgl2').getError()"),
            "WebGL failed.",
        )


os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")  # Selenium would fetch drivers, and report on its use
