"""What a caller can change about reading, and the defaults that come from the environment."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from glowtown.core.errors import BadContentError, issue_warning

GIB = 1 << 30
CACHE_LIMIT_BYTES = 2 * GIB
"""For each cache on disk."""


@dataclass(frozen=True)
class Settings:
    """`warn` and `progress` are called on the thread that reads."""

    warn: Callable[[str], None] = issue_warning
    # A download's name, its bytes so far, and its total if the server gives one.
    progress: Callable[[str, int, int | None], None] = lambda name, done, total: None
    # For zip entries whose names are not marked as UTF-8.
    name_encoding: str | None = field(default_factory=lambda: os.environ.get("GLOWTOWN_ZIP_ENCODING") or None)
    # The longest silence, not the longest download.
    timeout_seconds: float = 15
    retries: int = 3
    # Doubles with each failure in a row.
    retry_delay_seconds: float = 0.25
    # None stands for `cache_folder()`, which is not looked up until something is downloaded.
    cache_folder: Path | None = None
    cache_limit_bytes: int = CACHE_LIMIT_BYTES
    file_limit_bytes: int = 2 * GIB

    def check_size(self, size: int, name: str) -> None:
        limit = self.file_limit_bytes
        if size > limit:
            amount = f"{limit // GIB} GiB" if limit % GIB == 0 else f"{limit:,} bytes"
            raise BadContentError(f"{name}: this is larger than the limit of {amount} for one file. Use a smaller one.")
