"""Sound needs no library in a site: the browser decodes and mixes."""

from collections.abc import Callable
from pathlib import Path


def prepare(cache: Path, report: Callable[[str], None]) -> dict[str, bytes]:
    return {}
