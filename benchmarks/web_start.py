"""Publishes the village and Last Light, and measures a first visit's download and CPU time, to the first frame."""

import argparse
import gzip
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from workload import ROOT, print_table

TESTS = Path(__file__).parent.parent / "tests"
sys.path.insert(0, str(TESTS))

from web.browser import chromium, plain_server  # noqa: E402

# Holds back the frames after the first, so that they aren't counted while the figures are being read.
STOP_AT_FIRST_FRAME = """
const request = window.requestAnimationFrame;
window.firstFrame = new Promise((resolve) => {
  window.requestAnimationFrame = (callback) =>
    document.getElementById("cover")?.hidden ? request(() => resolve(performance.now())) : request(callback);
});
const realFetch = window.fetch;
window.fetch = (...request) => document.getElementById("cover").hidden ? new Promise(() => {}) : realFetch(...request);
"""


def megabytes(files: Iterable[Path]) -> float:
    """As a web host sends them."""
    return sum(len(gzip.compress(file.read_bytes())) for file in files if file.is_file()) / 1e6


def visit(folder: Path, address: str) -> dict[str, float]:
    with chromium(optimises=True) as browser:
        page, session = browser.new_page(viewport={"width": 1280, "height": 720}), browser.new_browser_cdp_session()

        def cpu_seconds() -> Counter[str]:
            totals: Counter[str] = Counter()
            for process in session.send("SystemInfo.getProcessInfo")["processInfo"]:
                totals[process["type"]] += process["cpuTime"]
            return totals

        page.add_init_script(STOP_AT_FIRST_FRAME)
        page.wait_for_timeout(1500)  # for the browser's own start-up to end
        before = cpu_seconds()
        (metrics := page.context.new_cdp_session(page)).send("Performance.enable")
        asked = set()
        page.on("request", lambda request: asked.add(request.url) if request.url.startswith(address) else None)
        page.goto(address)
        elapsed = page.evaluate("window.firstFrame") / 1000
        spent = cpu_seconds() - before
        [main] = [m["value"] for m in metrics.send("Performance.getMetrics")["metrics"] if m["name"] == "ThreadTime"]
    return {
        "download MB": megabytes(folder / (url.removeprefix(address) or "index.html") for url in asked),
        "main thread CPU s": main,
        "page process CPU s": spent["renderer"],
        "GPU process CPU s": spent["GPU"],
        "all CPU s": spent.total(),
        "wall s": elapsed,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    for game in (TESTS / "data" / "maps" / "village-64.png", ROOT / "src/glowtown/data/templates/survival"):
        samples = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([sys.executable, "-m", "glowtown", "publish", game, "-o", folder], check=True)
            with plain_server(folder) as address:
                for _ in range(rounds):
                    for name, value in visit(Path(folder), address).items():
                        samples[name].append(value)
            print_table({"whole site MB": [megabytes(Path(folder).rglob("*"))], **samples})


if __name__ == "__main__":
    main()
