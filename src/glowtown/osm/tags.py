"""What OpenStreetMap's tags mean for a map: which paint, how wide and how tall."""

import re
from typing import TypeAlias

from glowtown.level.legend import FLOOR_LIMITS

Tags: TypeAlias = dict[str, str]

KEYS = frozenset({
    "amenity", "area", "bridge", "building", "building:levels", "building:material", "building:min_level",
    "building:part", "covered", "height", "highway", "indoor", "intermittent", "junction", "landuse", "lanes", "layer",
    "leisure", "location", "man_made", "min_height", "natural", "office", "oneway", "place", "railway", "service",
    "shop", "tourism", "tunnel", "type", "waterway", "width",
})  # fmt: skip
"""All others are dropped as the file is read."""

_ROAD_METRES = {
    "motorway": 15, "trunk": 15, "primary": 12, "secondary": 12, "tertiary": 9, "unclassified": 6, "residential": 6,
    "living_street": 6, "pedestrian": 6, "road": 6, "busway": 6, "raceway": 9, "service": 5, "track": 3,
}  # fmt: skip
_MAIN_ROADS = ("motorway", "trunk", "primary", "secondary", "tertiary")
_PATHS = ("footway", "path", "cycleway", "bridleway", "steps")
_LANE_METRES = 3.0
_WIDEST_ROAD_METRES = 36
_WATERWAY_METRES = {"river": 18, "canal": 12, "tidal_channel": 9, "stream": 3}
_WIDEST_WATERWAY_METRES = 150
_WATER = {"natural": ("water",), "waterway": ("riverbank", "dock"), "landuse": ("reservoir", "basin", "pond")}
_GREEN = {
    "leisure": ("park", "garden", "common", "golf_course", "dog_park"),
    "landuse": ("forest", "grass", "village_green", "recreation_ground", "cemetery", "orchard", "allotments"),
    "natural": ("wood", "scrub"),
}
_PAVED: dict[str, tuple[str, ...]] = {
    "place": ("square",),
    "amenity": ("marketplace",),
    "man_made": ("pier",),
    "highway": ("pedestrian",),
}
_DISTRICTS = {"industrial": "factory", "port": "factory", "farmyard": "factory", "retail": "shop"}

_NOT_BUILDINGS = (
    "no", "roof", "canopy", "carport", "ship", "houseboat", "bridge", "ruins", "collapsed", "demolished", "proposed",
)  # fmt: skip
# Each value of `building` has a type, and its usual floors. With 0, they are those of its neighbours.
_BUILDING_WORDS = {
    ("house", 2): "house detached semidetached_house terrace farm villa",
    ("house", 1): "bungalow cabin hut shed static_caravan allotment_house barn stable cowshed farm_auxiliary chapel",
    ("house", 0): "residential",
    ("house", 4): "apartments dormitory church cathedral mosque synagogue temple",
    ("house", 3): "school college university townhall museum",
    ("shop", 1): "kiosk supermarket pavilion",
    ("shop", 0): "retail commercial hotel",
    ("office", 5): "office hospital",
    ("office", 3): "public civic government train_station transportation parking",
    ("factory", 2): "industrial warehouse factory manufacture hangar sports_hall sports_centre stadium",
    ("factory", 1): "garage garages service utility greenhouse glasshouse transformer_tower storage_tank silo",
}
_BUILDINGS = {word: meaning for meaning, words in _BUILDING_WORDS.items() for word in words.split()}
_MATERIALS = {
    "brick": "brick", "plaster": "plaster", "concrete": "concrete", "stone": "concrete", "glass": "glass",
    "mirror": "glass", "metal": "metal", "steel": "metal",
}  # fmt: skip
_STOREY_METRES = 3.2
_LENGTH = re.compile(r"""\s*[~]?(\d{1,4}(?:[.,]\d+)?)\s*(ft|feet|'|cm)?""", re.ASCII)
_UNITS = {None: 1.0, "cm": 0.01, "ft": 0.3048, "feet": 0.3048, "'": 0.3048}


def measure(tags: Tags, key: str) -> float:
    """The first number in a value such as "7,5 m", "24 ft" or "2;3", in metres if it has a unit. Otherwise 0."""
    found = _LENGTH.match(tags.get(key, ""))
    return float(found[1].replace(",", ".")) * _UNITS[found[2]] if found else 0.0


def is_hidden(tags: Tags) -> bool:
    """Whether it lies under the ground or inside a building."""
    return _is_set(tags, "tunnel") or tags.get("location") == "underground" or tags.get("indoor") == "yes"


def is_area(tags: Tags) -> bool:
    """For a closed way. A road that goes round in a ring is no area."""
    return tags.get("area") == "yes" if "highway" in tags else tags.get("area") != "no"


def road_metres(tags: Tags) -> float:
    """How wide it is, or 0 for what is not a road."""
    kind = tags.get("highway", "")
    usual = _ROAD_METRES.get(kind.removesuffix("_link"), 0)
    if not usual or tags.get("service") in ("driveway", "parking_aisle", "drive-through"):
        return 0
    if 2 <= (width := measure(tags, "width")) <= _WIDEST_ROAD_METRES:
        return width
    if lanes := measure(tags, "lanes"):
        return min(max(lanes * _LANE_METRES + (kind in _MAIN_ROADS) * 2, min(usual, 6)), _WIDEST_ROAD_METRES)
    is_half = kind.endswith("_link") or tags.get("oneway") in ("yes", "-1") or tags.get("junction") == "roundabout"
    return min(usual, max(usual * 0.6, 6)) if is_half else usual


def is_tramway(tags: Tags) -> bool:
    return tags.get("railway") == "tram"


def is_street(tags: Tags) -> bool:
    """Whether it is a road that the map may be lined up with."""
    return road_metres(tags) > 0 and tags["highway"] not in ("service", "track")


def is_walkway(tags: Tags) -> bool:
    """Whether it is a way for walkers that is worth painting where it crosses water."""
    return (tags.get("highway") in _PATHS and _is_set(tags, "bridge")) or tags.get("man_made") == "pier"


def waterway_metres(tags: Tags) -> float:
    usual = _WATERWAY_METRES.get(tags.get("waterway", ""), 0) * (tags.get("intermittent") != "yes")
    return min(measure(tags, "width") or usual, _WIDEST_WATERWAY_METRES) if usual else 0


def is_water(tags: Tags) -> bool:
    return _has_any(tags, _WATER) and tags.get("intermittent") != "yes"


def is_green(tags: Tags) -> bool:
    return _has_any(tags, _GREEN)


def is_wild(tags: Tags) -> bool:
    """Whether it may be vast, and is seldom built on."""
    return is_water(tags) or tags.get("natural") == "wood" or tags.get("landuse") == "forest"


def is_pitch(tags: Tags) -> bool:
    return tags.get("leisure") == "pitch"


def is_paved(tags: Tags) -> bool:
    return _has_any(tags, _PAVED) and not tags.get("layer", "").startswith("-")


def district_type(tags: Tags) -> str:
    """The type of the untagged buildings in a piece of land, if its use settles that."""
    return _DISTRICTS.get(tags.get("landuse", ""), "")


def is_building(tags: Tags) -> bool:
    if tags.get("building", "no") in _NOT_BUILDINGS or is_hidden(tags):
        return False
    is_buried = tags.get("layer", "").startswith("-") and not tagged_floors(tags)
    is_aloft = measure(tags, "building:min_level") >= 1 or measure(tags, "min_height") >= _STOREY_METRES
    return not is_buried and not is_aloft


def building_type(tags: Tags) -> tuple[str, int]:
    """Its type and its usual floors. Either may be left open, as "" or 0."""
    kind, floors = _BUILDINGS.get(tags["building"], ("", 0))
    if not kind and "office" in tags:
        return "office", 0
    sells = "shop" in tags or tags.get("amenity") in ("restaurant", "cafe", "pub", "bar", "fast_food", "bank")
    if not kind and (sells or tags.get("tourism") == "hotel"):
        return "shop", 0
    return (kind or "house", floors or 3) if tags.get("amenity") == "place_of_worship" else (kind, floors)


def tagged_floors(tags: Tags) -> int:
    """0 if its tags don't say."""
    floors = measure(tags, "building:levels") or measure(tags, "height") / _STOREY_METRES
    return min(max(int(floors + 0.4), 1), FLOOR_LIMITS[1]) if floors else 0


def material(tags: Tags) -> str:
    return _MATERIALS.get(tags.get("building:material", ""), "")


def _is_set(tags: Tags, key: str) -> bool:
    return tags.get(key, "no") != "no"


def _has_any(tags: Tags, values: dict[str, tuple[str, ...]]) -> bool:
    return any(tags.get(key) in listed for key, listed in values.items())
