"""Measures Glowtown beside Panda3D and Ursina, and says which targets it meets. Run it on an idle machine."""

import argparse
import compileall
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import report
from chart import draw_chart
from contact_sheet import save_pictures, share_unlike
from parts import HEADLINE, HERE, OTHERS, Run
from targets import ENGINES, judge
from workload import ROOT, print_table

DOCS = ROOT / "docs"
PAGE = DOCS / "performance.md"
_MOST_UNLIKE = 0.02


def parse() -> argparse.Namespace:
    listed = [f"  {name:10} {part.__doc__}" for name, (part, _) in HEADLINE.items()]
    epilog = "\n".join(["parts that run by default:", *listed, "", "other parts:", f"  {', '.join(OTHERS)}, all"])
    parser = argparse.ArgumentParser(
        "scripts/benchmark", description=__doc__, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--rounds", type=int, default=7, help="how often each is measured; slow parts stop sooner")
    parser.add_argument("--quick", action="store_true", help="one round, few frames, and only parts with targets")
    parser.add_argument("--cpu", action="store_true", help="CPU time where that will do: for a busy machine")
    parser.add_argument("--out", type=Path, default=ROOT / "out" / "benchmark", help="for results and pictures")
    parser.add_argument("--keep", action="store_true", help="keep the last run's figures for the other parts")
    parser.add_argument("--write-docs", action="store_true", help="put the figures into docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*HEADLINE, *OTHERS, "all"}:
        parser.error(f"there is no part {min(unknown)!r}. Choose from: {', '.join([*HEADLINE, *OTHERS])}, all")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    usual = [name for name in HEADLINE if not (options.quick and name in ("growth", "qualities"))]
    options.parts = [*HEADLINE, *OTHERS] if "all" in options.parts else options.parts or usual
    options.rounds = 1 if options.quick else options.rounds
    options.earlier = {}
    if options.keep and (last := options.out / "results.json").exists():
        options.earlier = json.loads(last.read_text())["parts"]
    missing = [name for name in HEADLINE if name not in [*options.parts, *options.earlier]]
    if options.write_docs and missing and HEADLINE.keys() & options.parts:
        parser.error(f"--write-docs also needs {', '.join(missing)}. Name them, or --keep them from the last run")
    return options


def describe_machine() -> str:
    from glowtown.gpu.opengl import OpenGLDevice

    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    peers = ", ".join(f"{name} {version(name)}" for name in ("Panda3D", "Ursina", "assimp-py"))
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model}, drawing with {OpenGLDevice.headless().name}. "
        f"Python {platform.python_version()}, {peers}."
    )


def is_busy() -> bool:
    """Whether other programs are using more than half a core."""

    def busy_seconds() -> float:
        user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
        return (user + nice + system) / os.sysconf("SC_CLK_TCK")

    before = busy_seconds()
    time.sleep(1)
    return busy_seconds() - before > 0.5


def measure(names: list[str], options: argparse.Namespace) -> dict[str, dict]:
    parts = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        Run(folder, 0, False).take("", "stage.py", folder)
        for name in names:
            (part, most), began = HEADLINE[name], time.perf_counter()
            run = Run(folder, 4 if options.quick else 10, options.cpu)
            was_busy = is_busy()
            print(f"{name} " + "(the machine is busy) " * was_busy, end="", file=sys.stderr, flush=True)
            for _ in range(min(options.rounds, most)):
                part(run)
                print(".", end="", file=sys.stderr, flush=True)
            print(f" {time.perf_counter() - began:.0f} s", file=sys.stderr)
            parts[name] = {"in_cpu_time": options.cpu, "busy": was_busy, "samples": run.samples}
        if "engines" in names:
            save_pictures(folder, options.out)
            for engine, label in ENGINES.items():
                if (unlike := share_unlike(folder, engine)) > _MOST_UNLIKE:
                    sys.exit(f"error: {label} differs from Glowtown in {unlike:.0%} of pixels. See {options.out}.")
    return parts


def headline(names: list[str], options: argparse.Namespace) -> None:
    if sys.platform != "linux":
        sys.exit("error: the peers draw with no window only on Linux. The parts that don't run by default need none.")
    options.out.mkdir(parents=True, exist_ok=True)
    parts = options.earlier | measure(names, options)
    samples = {name: values for part in parts.values() for name, values in part["samples"].items()}
    verdicts, machine = list(judge(samples)), describe_machine()
    if any(part["in_cpu_time"] for part in parts.values()):
        machine += " Times are CPU time, over all threads, except for importing and the job pool."
    if any(part.get("busy") for part in parts.values()):
        machine += " The machine was busy, which inflates elapsed times and leaves a second worker no core."
    targets = [
        {"work": each.target.work, "times": each.times, "share": each.share, "met": each.met} for each in verdicts
    ]
    results = {"machine": machine, "targets": targets, "parts": parts}
    (options.out / "results.json").write_text(json.dumps(results, indent=1))
    (options.out / "targets.svg").write_text(draw_chart(verdicts))

    print_table(samples)
    print(f"\n{report.targets_table(samples)}\n\n{machine}\nResults and pictures are in {options.out}.")
    if options.write_docs:
        PAGE.write_text(report.rewrite(PAGE.read_text(), samples, machine))
        for picture in ("targets.svg", "engines.jpg"):
            shutil.copy(options.out / picture, DOCS / "pictures" / picture)
        print(f"Rewrote the tables and pictures of {PAGE}.")


def other(name: str, write_docs: bool) -> None:
    """Those that the page has a place for print Markdown."""
    script, *arguments = OTHERS[name]
    is_written = write_docs and f"<!-- {name} -->" in PAGE.read_text()
    print(f"\n{name}", flush=True)
    output = subprocess.PIPE if is_written else None
    done = subprocess.run([sys.executable, HERE / script, *arguments], stdout=output, text=True)
    if done.returncode:
        sys.exit(done.returncode)
    if is_written:
        print(done.stdout)
        PAGE.write_text(report.put(PAGE.read_text(), name, done.stdout))


def main() -> None:
    options = parse()
    # As installing does, and has done for the peers. Python may be set not to do it on first use.
    for folder in (ROOT / "src", HERE):
        compileall.compile_dir(folder, quiet=1)
    if names := [name for name in HEADLINE if name in options.parts]:
        headline(names, options)
    for name in OTHERS:
        if name in options.parts:
            other(name, options.write_docs)


if __name__ == "__main__":
    main()
