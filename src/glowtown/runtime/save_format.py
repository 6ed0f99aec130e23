"""The versions of the format of saved games, and the migrations between them."""

import hashlib
import json
from collections.abc import Mapping

import numpy as np

from glowtown.core.colour import to_srgb
from glowtown.level.settings_file import Format, Values
from glowtown.runtime.origins import checksum
from glowtown.sim.horde.hordes import MOST_AGENTS
from glowtown.sim.horde.saving import packed
from glowtown.world.crowd import GRAVITY, LONG_AGO, Column
from glowtown.world.world import JUMP_METRES, NO_LEDGE


def _from_version_1(saved: Values) -> Values:
    """It had no shared values, names, components or heights, and didn't say what the game had made as it started."""
    columns = saved["players"]
    states = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    unknown = {"name": None, "shared": None, "camera": None, "was_clear": True}
    labels = {
        each["id"]: checksum("".join(each["name"]) or (each["model"] and each["model"][0]))
        for each in saved["entities"]
    }
    hordes = saved["hordes"] or {"next": (1, 1)}
    labelled: dict[str, Mapping[int, int | None]] = {
        "entity": labels,
        "horde": dict.fromkeys(range(1, hordes["next"][0])),
        "agent": dict.fromkeys(range(1, min(hordes["next"][1], MOST_AGENTS))),
        "joint": dict.fromkeys(joint["id"] for joint in saved["bodies"]["joints"]),
    }
    origins: Values = {
        kind: {"older": {}, "start": [[*each, None, None] for each in known.items()], "start_count": None}
        for kind, known in labelled.items()
    }
    upright = {"climb": 0.0, "grounded": True, "ledge": NO_LEDGE, "jump_height": JUMP_METRES, "gravity": GRAVITY}
    players = [unknown | {"state": state | upright} for state in states]
    origins |= {"stamp": stamp_of(saved), "generation": "0"}
    bodies = {body["entity"]: body["settings"] for body in saved["bodies"]["bodies"]}
    entities = [_entity_from_version_1(each, bodies.get(each["id"])) for each in saved["entities"]]
    orders = [each for _, each in hordes.get("bands", ())]
    outside = [each["model"][0] for each in [*saved["entities"], *orders] if each["model"] and each["model"][1]]
    for each in orders:
        each["model"] = each["model"] and each["model"][0]
    return saved | {
        "players": players,
        "shared": None,
        "origins": origins,
        "entities": entities,
        "outside_models": outside,
        "made_models": [],
        "tweens": [],
        "strokes": [],
        "wrecks": [],
        "scorches": [],
        "damage": saved["damage"] | {"inner": []},
        "hordes": saved["hordes"] and _hordes_from_version_1(saved["hordes"]),
    }


def _hordes_from_version_1(old: Values) -> Values:
    """Everything was on the ground."""
    count = old["agents"]["id"][1]
    columns: dict[str, Column] = {"layer": np.zeros(count, np.int32)}
    columns |= dict.fromkeys(("down_tick", "bump_tick"), np.full(count, LONG_AGO, np.int32))
    columns |= dict.fromkeys(("height", "fall_speed"), np.zeros(count, np.float32))
    return old | {
        "agents": old["agents"] | packed(columns),
        "noises": [(x, 0, z, until) for x, z, until in old["noises"]],
        "deaths": [(horde, x, 0, z) for horde, x, z in old["deaths"]],
        "known": {"chunks": [], "entered": [], "layers": []},
    }


def _entity_from_version_1(old: Values, body: Values | None) -> Values:
    """Its light was linear, and multiplied by its strength."""
    light = None
    if old["light"]:
        strength = max(1.0, *old["light"]["colour"])
        colour = to_srgb([part / strength for part in old["light"]["colour"]]).tolist()
        light = {"colour": colour, "strength": strength, "reach": old["light"]["reach"]}
    components = {
        "name": "".join(old["name"]),
        "tags": old["tags"],
        "model": old["model"] and old["model"][0],
        "colour": old["colour"],
        "visible": not old["hidden"],
        "script": next((script["path"] for script in old["scripts"]), None),
        "body": body,
        "light": light,
        "sound": old["sound"] and {key: value for key, value in old["sound"].items() if key != "unknown"},
        "data": old["data"],
    }
    given = {key: value for key, value in components.items() if value is not None}
    return old | {"components": given, "playback": old["animation"]}


def stamp_of(saved: Values, state_hash: str = "") -> str:
    """It isn't random, so that a replay makes the same one."""
    text = json.dumps([state_hash, *(saved[key] for key in ("tick", "entities", "bodies", "scripts"))])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


SAVE_FORMAT = Format((_from_version_1,))
