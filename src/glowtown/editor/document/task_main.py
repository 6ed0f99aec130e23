"""The process behind a `Task`: NAME PROJECT MOD OUTPUT. It reads a list of deleted files, and reports, in JSON."""

import json
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from glowtown.city.export import mesh_buildings
from glowtown.core.errors import GlowtownError
from glowtown.project.sources import Request, Source, open_source
from glowtown.publish.contents import Contents
from glowtown.publish.export import check_export_name, export_level
from glowtown.publish.pack import pack_project
from glowtown.publish.publishing import publish_game
from glowtown.runtime.backends import Backends
from glowtown.runtime.runtime import Runtime

Report = Callable[[str], None]


def _export(source: Source, output: Path, report: Report, interiors: bool = False) -> str:
    check_export_name(output)
    report("Building the city")
    runtime = Runtime(source, Backends(sound=False, ui=False))
    city = runtime.simulation.city
    buildings = mesh_buildings(city, None, runtime.models.fitted_kits(city.level), interiors)
    report("Writing the city and its objects")
    export_level(runtime, output, buildings)
    return f"Wrote {output}"


def _pack(source: Source, output: Path, report: Report) -> str:
    report("Packing the project's files")
    contents = pack_project(source, output)
    _tell_left_out(source, contents)
    return f"Wrote {output}: {len(contents):,} files"


def _publish(source: Source, output: Path, report: Report, platform: str = "web") -> str:
    report("Building the site" if platform == "web" else "Building the game")
    contents, summary = publish_game(source, platform, output, False, report)
    _tell_left_out(source, contents)
    return summary


def _tell_left_out(source: Source, contents: Contents) -> None:
    if lines := contents.summary():
        source.warn("\n".join(lines))


TASKS: dict[str, Callable[[Source, Path, Callable[[str], None]], str]] = {
    "Export": _export,
    "Interiors": partial(_export, interiors=True),
    "Pack": _pack,
    "Publish": _publish,
    **{system: partial(_publish, platform=system.lower()) for system in ("Windows", "Linux", "macOS")},
}


def _say(kind: str, text: str) -> None:
    print(json.dumps([kind, text]), flush=True)


def main(name: str, project: str, mod: str, output: str) -> int:
    # Leaving by an exception removes half-written drafts, and stops the importer's workers.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        with open_source(Request(project, [mod], deleted=json.load(sys.stdin))) as source:
            summary = TASKS[name](source, Path(output), lambda text: _say("status", text))
    except GlowtownError as error:
        _say("error", str(error).replace(mod, project))
        return 1
    for warning in source.warnings:
        _say("warning", warning.replace(mod, project))
    _say("status", summary)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
