"""Bodies and joints as JSON data, for saved games. Poses and settings are saved with the entities."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from glowtown.core import checks
from glowtown.core.arrays import Float3
from glowtown.physics.interface import Joint, Motion, Pose
from glowtown.sim.bodies.characters import capped
from glowtown.sim.bodies.joints import EntityJoint
from glowtown.sim.bodies.table import BodyTable, EntityBody


def save_bodies(table: BodyTable | None, motion_of: Callable[[EntityBody], Motion]) -> dict[str, Any]:
    if not table:
        return {"bodies": [], "joints": []}
    bodies = []
    for body in table.bodies.values():
        motion = motion_of(body)
        entry = {"entity": body.entity, "velocity": motion.velocity, "spin": motion.spin}
        if body.character:
            entry |= {"walk": body.character.walk, "flight": body.character.flight, "grounded": body.character.grounded}
            entry |= {"support": body.character.support, "settled": _is_settled(table, body)}
        if body.settings.kind == "kinematic" and body.pose:
            entry["glides_from"] = table.glide_starts.get(body.entity, body.pose)[:7]
        bodies.append(_plain(entry))
    joints = [
        _plain({"id": joint_id, "entity": joint.entity, "other": joint.other, **asdict(joint.settings)})
        for joint_id, joint in table.joints.by_id.items()
    ]
    return {"bodies": bodies, "joints": joints}


def restore_bodies(data: Any, get_table: Callable[[], BodyTable]) -> Float3:
    """Returns the gravity. With no bodies, the back end isn't started."""
    try:
        for entry in data["bodies"]:
            _restore_body(get_table(), entry)
        for entry in data["joints"]:
            _restore_joint(get_table(), entry)
        return checks.point(data["gravity"], "gravity")
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"its bodies are damaged ({type(error).__name__}: {error})") from None


def _is_settled(table: BodyTable, body: EntityBody) -> bool:
    """Whether a character stands where it last walked to, and not where a script has put it since."""
    is_new = not body.character or body.character.just_placed
    return not is_new and list(body.pose[:3]) == table.entities.poses[body.row, :3].tolist()


def _pose(numbers: Any, name: str) -> Pose:
    return checks.point(numbers[:3], name) + checks.rotation(numbers[3:])


def _plain(values: dict[str, Any]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def _restore_body(table: BodyTable, entry: Any) -> None:
    entity = checks.whole(entry["entity"], "entity")
    if (row := table.entities.row_of(entity)) is None or not (settings := table.entities.get(row, "body")):
        raise ValueError(f"there is no entity {entity} with a body.")
    table.add(entity, row, settings)
    body = table.bodies[entity]
    velocity, spin = (capped(checks.point(entry[name], name)) for name in ("velocity", "spin"))
    body.motion = Motion(velocity, spin)
    if body.character:
        body.character.walk, body.character.flight = (checks.point(entry[name], name) for name in ("walk", "flight"))
        body.character.grounded = bool(entry["grounded"])
        if (support := entry.get("support")) is not None:
            body.character.support = checks.whole(support, "support", -1 << 31)
        if entry.get("settled"):
            body.pose = tuple(table.entities.poses[row].tolist())
    if "glides_from" in entry:
        body.pose = _pose(entry["glides_from"], "glides_from")


def _restore_joint(table: BodyTable, entry: Any) -> None:
    entity = table.bodies[entry["entity"]].entity
    other = None if entry["other"] is None else table.bodies[entry["other"]].entity
    if entity == other or (joint_id := checks.whole(entry["id"], "id", 1)) in table.joints.by_id:
        raise ValueError("a joint is repeated, or holds an entity to itself.")
    limits = None
    if entry["limits"] is not None:
        low, high = sorted(checks.number(limit, "limit", -4, 4) for limit in entry["limits"])
        limits = low, high
    settings = Joint(
        "hinge" if entry["kind"] == "hinge" else "weld",
        _pose(entry["first_frame"], "frame"),
        _pose(entry["second_frame"], "frame"),
        limits,
        checks.number(entry["motor_speed"], "motor_speed"),
        checks.number(entry["motor_torque"], "motor_torque", 0),
    )
    table.joints.add(EntityJoint(entity, other, settings), joint_id)
