"""Publishes a game for the web or for a system, and says what to do with the result."""

from collections.abc import Callable
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.files import is_one_of
from glowtown.project.sources import Source
from glowtown.publish.archives import write_zip
from glowtown.publish.contents import Contents
from glowtown.publish.site import make_site
from glowtown.publish.site_folder import published_files, write_site
from glowtown.publish.standalone.build import build_game

_UNSIGNED = {
    "windows": "It is unsigned, so Windows warns once. Players choose More info, and then Run anyway.",
    "linux": "Players unpack it, and run the .sh file.",
    "macos": "It is unsigned, so macOS blocks it once. Players choose Open Anyway, under Privacy & Security.",
}


def check_output(output: Path, platform: str) -> None:
    if output.suffix.lower() == ".zip" and not output.is_dir():
        return
    if platform != "web":
        raise GlowtownError(f"{output}: a stand-alone game is a zip. Name a file that ends in .zip.")
    published_files(output)


def publish_game(
    source: Source, platform: str, output: Path, trust: bool, report: Callable[[str], None]
) -> tuple[Contents, str]:
    """`platform` is "web", "windows", "linux" or "macos". It returns which files went, and a line for the user."""
    check_output(output, platform)
    if is_one_of(output, source.inputs):
        raise GlowtownError(f"{output}: the game is read from this file. Publish to another name.")
    if platform != "web":
        contents = build_game(source, platform, output, trust, report)
        return contents, _wrote(output, output.stat().st_size, _UNSIGNED[platform])
    site, contents = make_site(source, output, trust, report)
    if output.suffix.lower() == ".zip" and not output.is_dir():
        write_zip(output, site.items())
        return contents, _wrote(output, output.stat().st_size, "Upload it to itch.io as an HTML game.")
    write_site(output, site)
    size = sum(map(len, site.values()))
    return contents, _wrote(output, size, "Upload the folder to any static web host.")


def _wrote(output: Path, size: int, advice: str) -> str:
    return f"Wrote {output}: {size / 1e6:.1f} MB. {advice}"
