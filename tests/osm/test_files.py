"""Files as people really save them, and what is said of those that can't be used."""

import bz2
import gzip
import re
import tracemalloc
import zipfile

import osmium
import pytest
from osm.extracts import CENTRE, Drawing, box, town, wrapped

from glowtown.core.errors import GlowtownError
from glowtown.osm import extract, reading
from glowtown.osm.place import Region, import_place, is_osm

TOWN = town()
TEXT = TOWN.text()
REGION = Region(CENTRE, 300)


def as_pbf(text, folder):
    path = folder / "converted.osm.pbf"
    with osmium.SimpleWriter(path, overwrite=True) as writer:
        osmium.apply(osmium.io.FileBuffer(text.encode(), "osm"), writer)
    return path.read_bytes()


def with_bounds(*sides):
    bounds = '<bounds minlat="{}" minlon="{}" maxlat="{}" maxlon="{}"/>'.format(*sides)
    return re.sub("<bounds.*", bounds, TEXT).encode()


def from_josm():
    deleted = '<way id="-900" action="delete"><nd ref="-1"/><nd ref="-8"/><tag k="highway" v="primary"/></way>'
    deleted += '<node id="-901" action="delete"/></osm>'
    return re.sub(r'(id|ref)="', r'\1="-', TEXT).replace("</osm>", deleted).replace('"', "'")


def with_shapes_in_place():
    """As Overpass answers `out geom`."""
    places = {str(node): 'lat="{}" lon="{}"'.format(*TOWN.degrees(*point)) for point, node in TOWN.nodes.items()}
    ways = [re.sub(r'<nd ref="(\d+)"', lambda found: f"<nd {places[found[1]]}", way) for way in TOWN.ways]
    members = "".join(
        f'<member type="way" ref="{number}">{way.partition(">")[2].removesuffix("</way>")}</member>'
        for number, way in enumerate(ways, 1)
        if "<tag" not in way
    )
    relation = re.sub("(<member [^>]*>)+", members, TOWN.relations[0])
    return wrapped([*(way for way in ways if "<tag" in way), relation])


FORMS = {
    "MAP.OSM.PBF": lambda folder: as_pbf(TEXT, folder),
    "map.osm.bz2": lambda folder: bz2.compress(TEXT[:500].encode()) + bz2.compress(TEXT[500:].encode()),
    "map.osm.gz": lambda folder: gzip.compress(TEXT.encode()),
    "unpacked by the browser.osm.gz": lambda folder: TEXT.encode(),
    "notepad \u00fc.osm.txt": lambda folder: f"\n{TEXT}\x1a".replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.osm": lambda folder: TEXT.encode("utf-16"),
    "planet.osm": lambda folder: with_bounds(-90, -180, 90, 180),
    "no real bounds.osm": lambda folder: with_bounds(0, 0, 0, 0),
    "josm.osm": lambda folder: from_josm().encode(),
    "interpreter": lambda folder: wrapped(
        ["<note>Hi</note>", *TOWN.relations, *TOWN.ways, *TOWN.node_lines()]
    ).encode(),
    "geom.xml": lambda folder: with_shapes_in_place().encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_file_gives_the_same_map(tmp_path, name):
    expected = TOWN.place(tmp_path)
    (path := tmp_path / name).write_bytes(FORMS[name](tmp_path))
    assert is_osm(str(path))
    place = import_place(str(path), REGION)
    assert (place.png(), place.pins) == (expected.png(), expected.pins)
    assert len({pin.group for pin in import_place(str(path), Region()).pins}) == 9


def test_a_file_is_read_from_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "maps.zip", "w") as archive:
        archive.writestr("town.osm", TEXT)
    assert import_place(f"{tmp_path}/maps.zip/town.osm", REGION).pins == TOWN.place(tmp_path).pins


BAD = {
    "is empty": lambda folder: b"",
    "cut off": lambda folder: TEXT[:2000].encode(),
    "ends too soon": lambda folder: as_pbf(TEXT, folder)[:-40],
    "too soon, as": lambda folder: bz2.compress(TEXT.encode())[:-40],
    "is damaged": lambda folder: as_pbf(TEXT, folder)[:-40] + bytes(40),
    'line 4: lat is "50,': lambda folder: TEXT.replace(' lat="50.', ' lat="50,').encode(),
    "line 4: 'lon' is missing": lambda folder: TEXT.replace(" lon=", " lng=").encode(),
    "line 3: this is not valid XML": lambda folder: TEXT.replace("<bounds", "<<").encode(),
    "begins with <html>": lambda folder: b"<html><body>Too many requests</body></html>",
    "this is JSON": lambda folder: b'{"osm3s": {}, "elements": []}',
    "not OpenStreetMap data": lambda folder: b"You requested too many nodes (limit is 50000).",
    "Query timed out": lambda folder: wrapped(["<remark> runtime error: Query timed out </remark>"]).encode(),
    "no buildings or roads": lambda folder: wrapped([]).encode(),
    "the ways' nodes too": lambda folder: wrapped(TOWN.ways).encode(),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_named_with_its_cause(tmp_path, message):
    (tmp_path / "map.osm").write_bytes(BAD[message](tmp_path))
    with pytest.raises(GlowtownError, match=rf"map\.osm.*{message}"):
        import_place(str(tmp_path / "map.osm"), Region())


@pytest.mark.parametrize(
    ("region", "message"),
    [
        (Region(metres=50_000), "too large an area"),
        (Region(metres=0), "too small an area"),
        (Region((120, 10)), "latitude first, from -85"),
        (Region((10, 50)), "outside this file.*latitude first"),
        (Region((51, 10)), "outside this file, which covers latitudes 49.9"),
        (Region((50.03, 10)), r"no buildings or roads within 384 m.*middle is at 49\.9999\d,9\.999"),
    ],
)
def test_a_region_that_cant_be_had_is_refused(tmp_path, region, message):
    with pytest.raises(GlowtownError, match=message):
        import_place(str(TOWN.save(tmp_path, 5000)), region)


def test_a_larger_file_takes_no_more_memory_and_reports_its_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(extract, "_IN_MEMORY_BYTES", 1000)
    monkeypatch.setattr(extract, "_MOST_SAMPLES", 1000)
    monkeypatch.setattr(reading, "_STEP_BYTES", 20_000)

    def peak_with(houses):
        drawing = town()
        for number in range(houses):
            drawing.way(box(x := 2000 + number % 100 * 20, y := number // 100 * 20, x + 9, y + 9), building="yes")
        path = drawing.save(tmp_path, 5000)
        shares, held = [], []

        def note(name, done, total):
            shares.append(done / total)
            held.append(tracemalloc.get_traced_memory()[0])

        tracemalloc.start()
        import_place(str(path), Region(CENTRE, 96), note)
        tracemalloc.stop()
        assert len(set(shares)) > 3 and shares == sorted(shares) and shares[-1] == 1
        return max(held)

    assert peak_with(1000) * 1.2 > peak_with(4000)


def test_a_place_with_no_roads_gets_a_warning(tmp_path):
    drawing = Drawing()
    drawing.way(box(0, 0, 9, 9), building="yes")
    assert "no roads here" in drawing.place(tmp_path).warnings[0]
