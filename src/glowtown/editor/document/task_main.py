"""The process behind a `Task`: NAME PROJECT MOD OUTPUT. It reports in lines of JSON."""

import json
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.editor.document.exporting import export_level
from glowtown.project.sources import Request, Source, open_source
from glowtown.publish.contents import Contents
from glowtown.publish.pack import pack_project
from glowtown.publish.site import make_site
from glowtown.publish.site_folder import published_files, write_site

Report = Callable[[str], None]


def _pack(source: Source, output: Path, report: Report) -> str:
    report("Packing the project's files")
    contents = pack_project(source, output)
    _tell_left_out(source, contents)
    return f"Wrote {output}: {len(contents):,} files"


def _publish(source: Source, output: Path, report: Report) -> str:
    published_files(output)  # to refuse the wrong folder before any slow work
    report("Building the site")
    site, contents = make_site(source, output, False, report)
    write_site(output, site)
    _tell_left_out(source, contents)
    return f"Wrote {output}: {sum(map(len, site.values())) / 1e6:.1f} MB. Upload the folder to any static web host."


def _tell_left_out(source: Source, contents: Contents) -> None:
    if lines := contents.summary():
        source.warn("\n".join(lines))


TASKS: dict[str, Callable[[Source, Path, Callable[[str], None]], str]] = {
    "Export": export_level,
    "Interiors": partial(export_level, interiors=True),
    "Pack": _pack,
    "Publish": _publish,
}


def _say(kind: str, text: str) -> None:
    print(json.dumps([kind, text]), flush=True)


def main(name: str, project: str, mod: str, output: str) -> int:

    # Leaving by an exception removes half-written drafts, and stops the importer's workers.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        with open_source(Request(project, [mod])) as source:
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
