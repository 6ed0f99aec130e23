"""Publishes the village, and measures its size and the CPU time from a first visit to the first frame."""

import argparse
import gzip
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from workload import print_table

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


def visit(address: str) -> dict[str, float]:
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
        page.goto(address)
        elapsed = page.evaluate("window.firstFrame") / 1000
        spent = cpu_seconds() - before
        [main] = [m["value"] for m in metrics.send("Performance.getMetrics")["metrics"] if m["name"] == "ThreadTime"]
    return {
        "main thread CPU s": main,
        "page process CPU s": spent["renderer"],
        "GPU process CPU s": spent["GPU"],
        "all CPU s": spent.total(),
        "wall s": elapsed,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds, samples = parser.parse_args().rounds, defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        village = TESTS / "data" / "maps" / "village-64.png"
        subprocess.run([sys.executable, "-m", "glowtown", "publish", village, "-o", folder], check=True)
        size = sum(len(gzip.compress(path.read_bytes())) for path in Path(folder).rglob("*") if path.is_file())
        with plain_server(folder) as address:
            for _ in range(rounds):
                for name, value in visit(address).items():
                    samples[name].append(value)
    print_table({"site, gzipped MB": [size / 1e6], **samples})


if __name__ == "__main__":
    main()
