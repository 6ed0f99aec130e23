import pytest

from glowtown import GlowtownError
from glowtown.level.legend import DEFAULT_LEGEND, BuildingType, read_legend

CLEAN = """# Café quarter
[colours]
"#000000" = "house"
"#ffffff" = "road"
"#808080" = "tower"

[buildings.house]
floors = [2, 5]

[buildings.tower]
floors = [10, 20]
side = [4, 8]
"""


def read(text):
    return read_legend(text.encode(), "legend.toml")


def test_a_legend_replaces_the_colours_and_adds_or_changes_types():
    legend, warnings = read(CLEAN)
    assert legend.colours == {(0, 0, 0): "house", (255, 255, 255): "road", (128, 128, 128): "tower"}
    assert legend.building_types[0] == BuildingType("house", "house", (2, 5), (3, 12))
    assert legend.building_types[-1] == BuildingType("tower", "office", (10, 20), (4, 8))
    assert warnings == []


def test_a_legend_without_colours_keeps_the_default_ones():
    legend, _ = read("[buildings.shop]\nfloors = 4")
    assert legend.colours == DEFAULT_LEGEND.colours
    assert legend.building_types[1].floors == (4, 4)


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.upper().encode(),
        CLEAN.replace("colours", "colors").encode(),
        CLEAN.replace('"#ffffff"', '"#FFF"').replace('"#000000"', "000000").encode(),
        CLEAN.replace('"house"', "\u201chouse\u201d").replace(" = ", "\u00a0= ").encode(),
        ("version = 1\n" + CLEAN).encode(),
    ],
    ids=range(13),
)
def test_a_legend_as_people_save_it_reads_as_the_clean_one(data):
    assert read_legend(data, "legend.toml") == read(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"road"', '"raod"', 'line 4: "raod" .* Did you mean "road"'),
        ('"#ffffff"', '"#fffff"', "line 4: .*not a colour"),
        ('"#ffffff"', "#ffffff", "line 4: .*in quotes"),
        ('"#ffffff"', '"#000"', "line 4: .*already means"),
        ('"#ffffff"', '"#000000"', "line 4: .*each key once"),
        ('"road"', "road", "line 4: .*not valid TOML"),
        ("[2, 5]", "[5, 2]", r"line 8: floors .*\[smallest, largest\]"),
        ("[4, 8]", "[1, 8]", "line 12: side .*from 2 to 64"),
        ("[4, 8]", '"wide"', "line 12: side"),
        ("side = [4, 8]", 'style = "ofice"', 'line 12: .*Did you mean "office"'),
        ("side = [4, 8]", 'kit = "timbre"', 'line 12: .*Did you mean "timber"'),
        ("side = [4, 8]", 'kit.dor = "a.obj"', 'line 12: .*Did you mean "door"'),
        ("side = [4, 8]", 'kit.door = "a.obj"', "line 12: .*needs a straight wall"),
        ("buildings.tower", "buildings.water", "line 10: .*not a building"),
        ("# Café quarter", "version = 2", "line 1: .*Upgrade"),
    ],
)
def test_a_mistake_is_reported_with_its_line_and_a_fix(old, new, message):
    with pytest.raises(GlowtownError, match=f"^legend.toml, {message}"):
        read(CLEAN.replace(old, new))


def test_a_mistyped_key_is_reported_with_the_likely_one():
    _, [warning] = read(CLEAN.replace("side", "sides"))
    assert warning.startswith("legend.toml, line 12:")
    assert warning.endswith('Did you mean "side"?')


def test_colours_without_their_heading_are_refused():
    with pytest.raises(GlowtownError, match=r"no \[colours\] table"):
        read('"#000000" = "house"')
