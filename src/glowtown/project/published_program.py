"""What a site tells its page about the program that it has to run."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath

from glowtown.core.errors import GlowtownError

SITE_FOLDER = "/game"
"""Where a page has the site's files."""
PROGRAM_FILE = ".level/program.json"


@dataclass(frozen=True)
class PublishedProgram:
    path: str
    """From the site's folder."""
    game_folder: str
    """Where the page has the project that `publish` made of whatever the program loads."""
    source_file: str
    """The name of the map or the script that it loads. It is empty for any other kind of source."""
    seed: int | None
    """One that wins over the program's own."""

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    def check_source(self, source: str | None) -> None:
        """A program that picks among maps mustn't get the wrong one in silence."""
        name = PurePosixPath((source or "").replace("\\", "/")).name
        if self.source_file and name.lower() != self.source_file.lower():
            raise GlowtownError(
                f"This game was published with {self.source_file}, and now asks for {name}. "
                "Always give Game the same source, and choose among maps with game.load_level."
            )


def read_published_program() -> PublishedProgram | None:
    """In a page. None if its game has no program."""
    file = Path(SITE_FOLDER, PROGRAM_FILE)
    return PublishedProgram(**json.loads(file.read_bytes())) if file.exists() else None
