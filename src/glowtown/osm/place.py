"""From an OpenStreetMap file to a map with pins. It writes nothing, and knows nothing of projects."""

import contextlib
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from glowtown import archive
from glowtown.archive.address import is_url
from glowtown.archive.blob import unreadable
from glowtown.archive.folder import FolderMount
from glowtown.core.arrays import Bools, Bytes, Floats
from glowtown.core.errors import GlowtownError
from glowtown.level.legend import DEFAULT_LEGEND, Legend, Paint
from glowtown.level.level import Pin
from glowtown.osm import tags
from glowtown.osm.extract import Extract, Feature
from glowtown.osm.frame import CELL_METRES, Frame, built_up_middle, choose_frame, corners_of
from glowtown.osm.painting import paint_features
from glowtown.osm.raster import fill
from glowtown.osm.reading import Bounds, has_osm_content, has_osm_name, read_blocks

CREDIT = "Map data \u00a9 OpenStreetMap contributors, openstreetmap.org/copyright"
USUAL_METRES = 768
METRES_LIMITS = (96, 3072)
_MOST_LATITUDE = 85
_LEAST_COVER = 0.6
_MARGIN_METRES = 600
"""A way is found by its nodes, and those of a long straight one may all lie this far off the map."""

Progress = Callable[[str, int, int | None], None]


@dataclass(frozen=True)
class Region:
    """The part of a file that is wanted."""

    centre: tuple[float, float] | None = None
    """Latitude and longitude. None is the built-up middle."""
    metres: float | None = None
    """The side of the map. None is `USUAL_METRES`, or less if the file covers less."""


@dataclass(frozen=True, eq=False)
class Place:
    paint: Bytes
    """[y, x], as a level has it."""
    pins: tuple[Pin, ...]
    north: float
    """In degrees clockwise from the top of the map."""
    centre: tuple[float, float]
    """The latitude and longitude of the map's middle."""
    warnings: tuple[str, ...]

    @property
    def summary(self) -> str:
        height, width = (f"{cells * CELL_METRES:g}" for cells in self.paint.shape)
        buildings = len({pin.group for pin in self.pins})
        return (
            f"Took {width} x {height} m round {_written(self.centre)}: {buildings:,} building{'s' * (buildings != 1)}, "
            f"with north {abs(self.north):g} degrees to the {'left' if self.north < 0 else 'right'} of the top."
        )

    def png(self, legend: Legend = DEFAULT_LEGEND) -> bytes:
        from PIL import Image

        palette = np.zeros((len(legend.meanings), 3), np.uint8)
        for value in np.unique(self.paint).tolist():
            meaning = legend.meanings[value]
            if (colour := legend.colour_of(meaning)) is None:
                raise GlowtownError(f'The legend has no colour for "{meaning}", which this place needs. Add one.')
            palette[value] = colour
        Image.fromarray(palette[self.paint]).save(file := io.BytesIO(), "PNG")
        return file.getvalue()


def is_osm(source: str) -> bool:
    """By its name or, for a file on this machine, by its content."""
    if has_osm_name(archive.display_name(source)):
        return True
    with contextlib.suppress(OSError, ValueError):
        if not is_url(source) and Path(source).is_file():
            with Path(source).open("rb") as file:
                return has_osm_content(file)
    return False


def import_place(source: str, region: Region, progress: Progress = lambda name, done, total: None) -> Place:
    """`source` is a path or a URL. `progress` is told the file's name, how many bytes are read, and of how many."""
    _check(region)
    metres = region.metres or USUAL_METRES
    with _opened(source, progress) as (file, name), contextlib.closing(Extract()) as extract:
        for block in read_blocks(file, name, lambda done, total: progress(name, done, total)):
            extract.add(block)
            if region.centre and extract.bounds and not block.bounds:
                _check_within(extract.bounds, region.centre, metres, name)
        built = extract.built_points()
        if not len(built):
            raise GlowtownError(
                f"{name}: it has no buildings or roads. Export an area that has some. "
                "An Overpass query must give the ways' nodes too: end it with (._;>;); out;"
            )
        middle = built_up_middle(built, metres)
        centre = region.centre or middle
        features = extract.features(lambda points: _is_within(points, centre, metres + _MARGIN_METRES))
        # Some tools write bounds that have nothing to do with the data.
        bounds = extract.bounds if extract.bounds and _is_near(extract.bounds, middle, metres / 2) else None

    covered = corners_of(_cut_down(bounds, centre) if bounds else _bounds_of(features, centre))
    frame = choose_frame(features, centre, metres, covered, fit=not region.metres, move=not region.centre)
    paint, pins = paint_features(features, frame, frame.cells(covered))
    has_roads = bool((paint == Paint.START).any())
    if not pins and not has_roads:
        fix = f"Its built-up middle is at {_written(middle)}." if region.centre else "Export an area that has some."
        raise GlowtownError(
            f"{name}: it has no buildings or roads within {metres / 2:g} m of {_written(centre)}. {fix}"
        )
    warnings = []
    if not pins or not has_roads:
        lacking = "roads" if pins else "buildings"
        warnings.append(f"{name}: it has no {lacking} here. Paint some on the map, or choose another centre.")
    if region.metres and bounds and fill([frame.cells(covered)], frame.width, frame.height).mean() < _LEAST_COVER:
        warnings.append(f"{name}: much of the map is outside this file, and so is empty. Give fewer --metres.")
    return Place(paint, pins, frame.north, frame.middle, tuple(warnings))


def _check(region: Region) -> None:
    fewest, most = METRES_LIMITS
    if region.metres is not None and not fewest <= region.metres <= most:
        problem = "large" if region.metres > most else "small"
        raise GlowtownError(f"{region.metres:g} m is too {problem} an area. Give --metres from {fewest} to {most}.")
    if region.centre and not (abs(region.centre[0]) <= _MOST_LATITUDE and abs(region.centre[1]) <= 180):
        raise GlowtownError(
            f"{_written(region.centre)} can't be the centre. Give the latitude first, from -{_MOST_LATITUDE} to "
            f"{_MOST_LATITUDE}, and then the longitude, from -180 to 180."
        )


def _check_within(bounds: Bounds, centre: tuple[float, float], metres: float, name: str) -> None:
    """So that a mistake is known before a large file is read."""
    if bounds.west < bounds.east and not _is_near(bounds, centre, metres / 2):
        is_swapped = _is_near(bounds, (centre[1], centre[0]), metres / 2)
        fix = "Give the latitude first." if is_swapped else "Choose a centre in it, or leave --centre out."
        raise GlowtownError(
            f"{name}: {_written(centre)} is outside this file, which covers latitudes {bounds.south:g} to "
            f"{bounds.north:g} and longitudes {bounds.west:g} to {bounds.east:g}. {fix}"
        )


@contextlib.contextmanager
def _opened(source: str, progress: Progress) -> Iterator[tuple[BinaryIO, str]]:
    """A plain file is read bit by bit. One from a URL or a zip is held in memory."""
    location = archive.locate(source, archive.Settings(progress=progress))
    with contextlib.closing(location.mount) as mount:
        if location.file is None:
            raise GlowtownError(f"{mount.name}: this is a folder or a zip. Name the OpenStreetMap file in it.")
        name = mount.describe(location.file)
        path = mount.local_path(location.file) if isinstance(mount, FolderMount) else None
        try:
            file: BinaryIO = path.open("rb") if path and path.is_file() else io.BytesIO(mount.read(location.file))
        except OSError as error:
            raise unreadable(name, error) from None
        with file:
            yield file, name


def _is_within(points: Floats, centre: tuple[float, float], metres: float) -> Bools:
    return np.asarray(np.hypot(*Frame(centre).metres(points).T) <= metres)


def _is_near(bounds: Bounds, point: tuple[float, float], metres: float) -> bool:
    return bool(_is_within(np.clip([point], bounds[:2], bounds[2:]), point, metres)[0])


def _cut_down(bounds: Bounds, centre: tuple[float, float]) -> Bounds:
    """To what a flat projection can hold."""
    lowest, highest = np.tile(np.subtract(centre, 1), 2), np.tile(np.add(centre, 1), 2)
    return Bounds(*np.clip(bounds, lowest, highest))


def _bounds_of(features: list[Feature], centre: tuple[float, float]) -> Bounds:
    """For a file that doesn't give its own. Roads run far past the area that was asked for, so buildings decide."""
    built = [each for each in features if tags.is_building(each.tags)] or features
    points = np.concatenate([[centre], *(way.points for each in built for way in each.ways)])
    offsets = (points - centre + 180) % 360 - 180
    return Bounds(*(np.nanmin(offsets, axis=0) + centre), *(np.nanmax(offsets, axis=0) + centre))


def _written(point: tuple[float, float]) -> str:
    return f"{point[0]:.5f},{point[1]:.5f}"
