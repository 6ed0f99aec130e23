"""The projects that were last edited on this machine. The list is a convenience, so no trouble with it is reported."""

import contextlib
import json
import os
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.core.folders import cache_folder
from glowtown.editor.document.opening import is_project

_FILE = "recent-projects.json"
_MOST = 12


def recent_projects() -> list[Path]:
    """The newest first, less any that are gone."""
    found = []
    for folder in _listed():
        with contextlib.suppress(GlowtownError, ValueError):
            found += [Path(folder)] if is_project(Path(folder)) else []
    return found


def remember_project(folder: Path) -> None:
    folders = list(dict.fromkeys([os.fspath(folder.resolve()), *_listed()]))
    with contextlib.suppress(GlowtownError), atomic_file(cache_folder() / _FILE) as file:
        file.write(json.dumps(folders[:_MOST]).encode())


def _listed() -> list[str]:
    try:
        return [each for each in json.loads((cache_folder() / _FILE).read_bytes()) if isinstance(each, str)]
    except (OSError, ValueError, TypeError):
        return []
