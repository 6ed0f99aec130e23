"""A document's unsaved state as a mod, which the game and the tools run without touching the project's files."""

import weakref
from collections.abc import Mapping
from pathlib import Path

from glowtown.core.claims import temporary_folder
from glowtown.core.errors import GlowtownError
from glowtown.editor.document.state import Contents, as_bytes
from glowtown.project.sources import Request


class Snapshot:
    """Scripts and assets are still read from the project, and so reload. It lasts until it is closed or dropped."""

    def __init__(self, folder: Path, files: Mapping[str, Contents]) -> None:
        try:
            scratch = temporary_folder()
            self.close = weakref.finalize(self, scratch.close)
            for path, contents in files.items():
                if (data := as_bytes(contents)) is not None:
                    (copy := scratch.path / path).parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(data)
        except OSError as error:
            message = f"The unsaved edits can't be put in a temporary folder ({error.strerror}). Free some space."
            raise GlowtownError(message) from error
        deleted = [path for path, contents in files.items() if contents is None]
        self.request = Request(str(folder), [str(scratch.path)], deleted=deleted)
