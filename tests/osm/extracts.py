"""Writes small OpenStreetMap files, from shapes in metres east and south of a centre."""

import math

from support import LETTERS

from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.osm.place import Region, import_place

CENTRE = 50.0, 10.0
# The lengths of a degree there, from published tables.
NORTH_METRES, EAST_METRES = 111_229, 71_696
HALF = 150
_LETTER_OF = {meaning: letter for letter, meaning in LETTERS.items()}


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


class Drawing:
    """A point that is None is a node that the file lacks. The shapes are turned clockwise by `degrees`."""

    def __init__(self, degrees=0, centre=CENTRE):
        self.nodes = {}
        self.ways = []
        self.relations = []
        self.turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
        self.centre = centre

    def degrees(self, east, south, turn=1):
        point = complex(east, south) * turn
        longitude = (self.centre[1] + point.real / EAST_METRES + 180) % 360 - 180
        return f"{self.centre[0] - point.imag / NORTH_METRES:.7f}", f"{longitude:.7f}"

    def way(self, points, **tags):
        nodes = [self.nodes.setdefault(point, len(self.nodes) + 1) if point else 999_999 for point in points]
        inside = "".join(f'<nd ref="{node}"/>' for node in nodes) + _tags(tags)
        self.ways.append(f'<way id="{len(self.ways) + 1}">{inside}</way>')
        return len(self.ways)

    def multipolygon(self, *ways, **tags):
        members = "".join(f'<member type="way" ref="{way}" role=""/>' for way in ways)
        inside = members + _tags(tags | {"type": "multipolygon"})
        self.relations.append(f'<relation id="{len(self.relations) + 1}">{inside}</relation>')

    def node_lines(self):
        places = ((node, *self.degrees(*point, self.turn)) for point, node in self.nodes.items())
        return [f'<node id="{node}" lat="{lat}" lon="{lon}"/>' for node, lat, lon in places]

    def text(self, half=HALF):
        (south, west), (north, east) = self.degrees(-half, half), self.degrees(half, -half)
        bounds = f'<bounds minlat="{south}" minlon="{west}" maxlat="{north}" maxlon="{east}"/>'
        return wrapped([bounds, *self.node_lines(), *self.ways, *self.relations])

    def save(self, folder, half=HALF):
        (folder / "map.osm").write_text(self.text(half))
        return folder / "map.osm"

    def place(self, folder):
        return import_place(str(self.save(folder)), Region(self.centre, 2 * HALF))


def _tags(tags):
    return "".join(f'<tag k="{key.replace("__", ":")}" v="{value}"/>' for key, value in tags.items())


def wrapped(lines):
    return "\n".join(["<?xml version='1.0' encoding='UTF-8'?>", '<osm version="0.6">', *lines, "</osm>\n"])


def with_street(**options):
    """One long street along the north edge keeps the map the right way up."""
    drawing = Drawing(**options)
    drawing.way([(-400, -138), (400, -138)], highway="primary")
    drawing.way(box(-140, -126, -128, -114), building="house")
    return drawing


def town(**options):
    drawing = Drawing(**options)
    for at in (-90, 0, 90):
        drawing.way([(-140, at), (140, at)], highway="residential")
        drawing.way([(at, -140), (at, 140)], highway="residential")
    for x in (-75, -45, 15, 45):
        drawing.way(box(x, -24, x + 15, -9), building="house")
        drawing.way(box(x, 9, x + 18, 27), building="retail", building__levels=3)
    drawing.multipolygon(drawing.way(box(12, -81, 78, -36)), drawing.way(box(30, -66, 60, -51)), building="office")
    drawing.way(box(-78, 45, -15, 78), natural="water")
    return drawing


def cell_of(east, south):
    """As [y, x], on the map of `Drawing.place`."""
    return int((south + HALF) // 3), int((east + HALF) // 3)


def letters(place, *points):
    """What is painted at each, with marks read as road."""
    found = "".join(_LETTER_OF[DEFAULT_LEGEND.meanings[place.paint[cell_of(*point)]]] for point in points)
    return found.replace("@", "#").replace("z", "#")
