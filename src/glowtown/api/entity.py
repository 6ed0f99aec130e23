"""The public handle onto an entity."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

from glowtown.api.handle import Handle
from glowtown.api.model import Model, asset_of, check_names
from glowtown.api.physics import Joint
from glowtown.api.tween import Tween
from glowtown.assets.manager import Asset, NameKind
from glowtown.core import checks, fields
from glowtown.core.api import Colour, Data, Point, Rotation, Vec3, to_vec3
from glowtown.core.arrays import Float3
from glowtown.core.colour import has_alpha, parse_colour
from glowtown.core.fields import from_table
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.core.plain_data import plain_copy
from glowtown.core.poses import POSITION, ROTATION, SCALE, Pose, product, turned
from glowtown.core.quat import Quat
from glowtown.level.components import HEAVIEST, BodySettings, LightSettings, Look
from glowtown.physics.interface import FASTEST
from glowtown.project.models import model_name
from glowtown.render.surface_shader import initial_values
from glowtown.runtime.runtime import Runtime
from glowtown.scripting.lua_poses import Posed
from glowtown.sim.bodies.bodies import Bodies
from glowtown.sim.bodies.characters import capped
from glowtown.sim.bodies.joints import EntityJoint, joint_between
from glowtown.sim.bodies.table import CharacterState, EntityBody
from glowtown.world.entities import POSE_BYTES, Entities, read_position
from glowtown.world.playback import FASTEST_PLAYBACK, Playback
from glowtown.world.tweens import EASES, TABLES, Ease
from glowtown.world.visuals import COLOUR
from glowtown.world.world import TICK_SECONDS, TICKS_PER_SECOND

_LOOK = fields.settings_of(Look)
_JOINABLE = "dynamic", "static", "kinematic"
_SURELY_NEAR = LARGEST_NUMBER**2 / 4
"""The square of a distance within which a position needs no closer check."""
_new_tuple = tuple.__new__


class Carrier(ABC):
    """Stands in for `Camera`, which can be a parent, and whose module imports this one."""

    __slots__ = ()

    @property
    @abstractmethod
    def entity(self) -> "Entity":
        """The entity that stands for it, and is the parent of all that it carries."""


class Entity(Handle, Posed):
    """A thing in the world: a pose, with any of a model, a body, a light, a sound and scripts."""

    __slots__ = ("_rows",)
    _KIND = "entity"

    def __init__(self, runtime: Runtime, number: int) -> None:
        Handle.__init__(self, runtime, number)
        self._rows = runtime.entities.rows_by_id
        """Those of the last level in which its id was known to be its own. They are emptied when that level ends."""

    @property
    def exists(self) -> bool:
        """False once the entity is destroyed, or its level has ended. Any other use of it is then an error."""
        return self._runtime.entities.row_of(self._id) is not None

    @property
    def name(self) -> str:
        """The entity's name, which `game.find` looks for. It needn't be unique."""
        return str(self._get("identity").name)

    @name.setter
    def name(self, value: str) -> None:
        self._change("identity", name=value)

    @property
    def tags(self) -> list[str]:
        """A copy of the entity's tags, which `game.tagged` looks for. Assign a list to replace them all."""
        return list(self._get("identity").tags)

    @tags.setter
    def tags(self, value: Sequence[str]) -> None:
        self._change("identity", tags=value)

    def has_tag(self, tag: str) -> bool:
        """Whether `tag` is among the entity's tags."""
        return tag in self._get("identity").tags

    @property
    def parent(self) -> "Entity | None":
        """The entity that this one moves with and is destroyed with, if any. Setting it doesn't move this one.

        It can be set to a camera, and is then that camera's `entity`.
        """
        row = self._runtime.entities.parents.get(self._row())
        return None if row is None else entity_at(self._runtime, row)

    @parent.setter
    def parent(self, value: "Entity | Carrier | None") -> None:
        entities = self._runtime.entities
        row = self._row()
        if (parent := row_of_parent(value)) != entities.parents.get(row):
            entities.set_parent(row, parent)
            self._runtime.simulation.world.tweens.release(self._id)  # their poses were within the former parent

    @property
    def bone(self) -> str | None:
        """The bone of the parent's model that the entity moves with. Its local pose is then within that bone."""
        return self._get("attachment").bone or None

    @bone.setter
    def bone(self, value: str | None) -> None:
        entities = self._runtime.entities
        row = self._row()
        if value:
            check_bone(self._runtime, entities.parents.get(row), value)
        self._change("attachment", bone=value or "")
        entities.place_locally(row, slice(None), entities.local_pose(row))
        self._runtime.spawner.animations.follow_bones(self._runtime.simulation.world.tick, [row])

    @property
    def children(self) -> "list[Entity]":
        """The entities whose parent is this one."""
        return [entity_at(self._runtime, row) for row in self._runtime.entities.children.get(self._row(), ())]

    def get(self, key: str, default: Data = None) -> Data:
        """A copy of the entity's own value under `key`, from its `data` or `entity.set`, or else `default`."""
        value = self._runtime.entities.data.get(self._row(), checks.text(key, "key"))
        return default if value is None else value

    def set(self, key: str, value: Data = None) -> None:
        """Keep a value of your own on the entity, under `key`. Any script can read it, and it is in saved games."""
        self._runtime.entities.data.update(self._row(), {checks.text(key, "key"): value})

    def add_script(self, path: str) -> None:
        """Run a Lua or Python file in which `self` is this entity, beside any scripts that it has."""
        self._row()
        self._runtime.spawner.add_script(self._id, checks.text(path, "path")).call("on_start")

    def damage(self, amount: float) -> None:
        """Call `on_damage` in the entity's scripts at once. What damage means is up to them."""
        self._row()
        self._runtime.spawner.tell(self._id, "on_damage", checks.amount(amount, "amount"))

    def destroy(self) -> None:
        """Remove the entity and its children from the world. Doing it twice is harmless."""
        self._runtime.spawner.destroy(self._id)

    # Pose

    @property
    def position(self) -> Vec3:
        """The entity's position in the world, in metres. Y is up."""
        if (row := self._rows.get(self._number)) is None:
            row = self._row()
        return _new_tuple(Vec3, read_position(self._runtime.entities.pose_bytes, row * POSE_BYTES))

    @position.setter
    def position(self, value: Point) -> None:
        if (row := self._rows.get(self._number)) is None:
            row = self._row()
        x, y, z = value if type(value) is Vec3 else checks.point(value, "position")
        if not x * x + y * y + z * z < _SURELY_NEAR:
            checks.point(value, "position")
        self._runtime.entities.place_at(row, x, y, z)

    @property
    def local_position(self) -> Vec3:
        """The entity's position in its parent's own axes and scale, or in the world if it has no parent."""
        return to_vec3(self._read_local(POSITION))

    @local_position.setter
    def local_position(self, value: Point) -> None:
        self._runtime.entities.place_locally(self._row(), POSITION, checks.point(value, "local_position"))

    @property
    def rotation(self) -> Quat:
        """The entity's rotation in the world, as a quaternion."""
        return Quat(*self._read(ROTATION))

    @rotation.setter
    def rotation(self, value: Rotation) -> None:
        self._runtime.entities.place(self._row(), ROTATION, checks.rotation(value))

    @property
    def local_rotation(self) -> Quat:
        """The entity's rotation within its parent, or in the world if it has no parent."""
        return Quat(*self._read_local(ROTATION))

    @local_rotation.setter
    def local_rotation(self, value: Rotation) -> None:
        self._runtime.entities.place_locally(self._row(), ROTATION, checks.rotation(value))

    @property
    def scale(self) -> Vec3:
        """The entity's scale in the world along its own axes, where 1 is natural size. Set one number, or three.

        A negative number mirrors it.
        """
        return to_vec3(self._read(SCALE))

    @scale.setter
    def scale(self, value: float | Point) -> None:
        self._runtime.entities.place(self._row(), SCALE, fields.size(value, "scale"))

    @property
    def local_scale(self) -> Vec3:
        """The entity's scale before its parent's multiplies it. Set one number, or three."""
        return to_vec3(self._read_local(SCALE))

    @local_scale.setter
    def local_scale(self, value: float | Point) -> None:
        self._runtime.entities.place_locally(self._row(), SCALE, fields.size(value, "local_scale"))

    @property
    def forward(self) -> Vec3:
        """The direction in the world that the entity's +Z axis points, of unit length."""
        return to_vec3(turned(self._read(ROTATION), (0.0, 0.0, 1.0)))

    def move(self, offset: Point) -> None:
        """Add `offset` to the entity's position, in metres along the world's axes."""
        entities = self._runtime.entities
        row = self._row()
        x, y, z = read_position(entities.pose_bytes, row * POSE_BYTES)
        dx, dy, dz = checks.point(offset, "offset")
        entities.place_at(row, x + dx, y + dy, z + dz)

    def turn(self, degrees: float, axis: Point = (0, 1, 0)) -> None:
        """Rotate the entity by `degrees` about an axis in the world, anticlockwise as seen from the axis' tip."""
        half = math.radians(checks.number(degrees, "degrees")) / 2
        x, y, z = checks.direction(axis, "axis")
        sine = math.sin(half)
        turn = x * sine, y * sine, z * sine, math.cos(half)
        self.rotation = product(turn, self._read(ROTATION))

    def look_at(self, target: Point) -> None:
        """Turn the entity so that its +Z axis points at a place in the world, without rolling it."""
        x, y, z = (to - at for to, at in zip(checks.point(target, "target"), self._read(POSITION), strict=True))
        if x or y or z:
            yaw = math.atan2(x, z) / 2
            pitch = math.atan2(-y, math.hypot(x, z)) / 2
            self.rotation = product((0, math.sin(yaw), 0, math.cos(yaw)), (math.sin(pitch), 0, 0, math.cos(pitch)))

    # Looks

    @property
    def model(self) -> Model | None:
        """The model that the entity shows. Set it to a model, a file or a shape's name, or to nothing."""
        asset = self._runtime.entities.visuals.model_of(self._row())
        return Model(self._runtime, asset) if isinstance(asset, Asset) else None

    @model.setter
    def model(self, value: Model | str | None) -> None:
        entities = self._runtime.entities
        row = self._row()
        asset = asset_of(value) if isinstance(value, Model) else self._runtime.load_model(value) if value else None
        if asset is not entities.visuals.model_of(row):
            entities.play(row, None)
        entities.show(row, asset)
        self._change("look", model=model_name(asset) if asset else "")
        self._bodies.reshape(self._id)

    @property
    def visible(self) -> bool:
        """Whether the entity's model and text are drawn."""
        return bool(self._get("look").visible)

    @visible.setter
    def visible(self, value: bool) -> None:
        self._change("look", visible=bool(value))

    @property
    def colour(self) -> Vec3:
        """The entity's tint: red, green and blue from 0 to 1, which multiply its model's colours."""
        return to_vec3(self._runtime.entities.visuals.shades[self._row(), COLOUR].tolist())

    @colour.setter
    def colour(self, value: Colour) -> None:
        self._change("look", colour=value)

    @property
    def opacity(self) -> float:
        """How solid the entity looks, from 0 to 1. Setting a colour that has an alpha sets this too."""
        return float(self._get("look").opacity)

    @opacity.setter
    def opacity(self, value: float) -> None:
        self._change("look", opacity=value)

    @property
    def glow(self) -> float:
        """How little the entity needs light, from 0 to 1. At 1 it shows its own colour, even in the dark."""
        return float(self._get("look").glow)

    @glow.setter
    def glow(self, value: float) -> None:
        self._change("look", glow=value)

    @property
    def shadow(self) -> bool:
        """Whether the entity casts a shadow."""
        return bool(self._get("look").shadow)

    @shadow.setter
    def shadow(self, value: bool) -> None:
        self._change("look", shadow=bool(value))

    @property
    def billboard(self) -> bool:
        """Whether the entity is drawn with its +Z side facing the camera, whatever its rotation."""
        return bool(self._get("look").billboard)

    @billboard.setter
    def billboard(self, value: bool) -> None:
        self._change("look", billboard=bool(value))

    @property
    def texture(self) -> str | None:
        """The picture that the entity wears, as a path in the game, in place of any that its model has."""
        return self._get("look").texture or None

    @texture.setter
    def texture(self, value: str | os.PathLike[str] | None) -> None:
        self._change("look", texture=self._runtime.file_name(value or ""))

    @property
    def crisp(self) -> bool:
        """Whether the texture's pixels are shown as sharp squares, as pixel art needs."""
        return bool(self._get("look").crisp)

    @crisp.setter
    def crisp(self, value: bool) -> None:
        self._change("look", crisp=bool(value))

    @property
    def region(self) -> list[float] | None:
        """The part of the texture that is shown, in pixels: left, top, width and height. Nothing is all of it."""
        return list(region) if any(region := self._get("look").region) else None

    @region.setter
    def region(self, value: Sequence[float] | None) -> None:
        self._change("look", region=(0, 0, 0, 0) if value is None else value)

    @property
    def tiling(self) -> list[float]:
        """How many times the texture or its region repeats, across and down. A negative number flips it."""
        return list(self._get("look").tiling)

    @tiling.setter
    def tiling(self, value: Sequence[float]) -> None:
        self._change("look", tiling=value)

    @property
    def text(self) -> str:
        """Words that stand in the world, centred on the entity and facing +Z, in letters 1 m high before scale."""
        return str(self._get("look").text)

    @text.setter
    def text(self, value: str | None) -> None:
        self._change("look", text="" if value is None else value)
        self._runtime.fonts.check(self.text, self.font or "")

    @property
    def font(self) -> str | None:
        """The font file for the entity's text, or nothing for the game's own font."""
        return self._get("look").font or None

    @font.setter
    def font(self, value: str | os.PathLike[str] | None) -> None:
        self._change("look", font=self._runtime.file_name(value or ""))

    @property
    def shader(self) -> str | None:
        """The GLSL file whose `surface()` function colours the entity, or nothing."""
        return self._get("look").shader or None

    @shader.setter
    def shader(self, value: str | os.PathLike[str] | None) -> None:
        self._change("look", shader=self._runtime.file_name(value or ""))

    @property
    def shader_values(self) -> Data:
        """A copy of the entity's values for its shader's uniforms, by name. Assign a table to replace them all."""
        return plain_copy(dict(self._get("look").shader_values))

    @shader_values.setter
    def shader_values(self, value: Data) -> None:
        self._change("look", shader_values=value or {})

    def set_shader_value(self, name: str, value: Data) -> None:
        """Give one of the shader's uniforms a number, two to four numbers or a colour, for this entity alone."""
        self._change("look", shader_values=self._get("look").shader_values | {name: value})

    @property
    def hidden_parts(self) -> list[str]:
        """The names of the model's parts that aren't drawn, with all below them. Assign a list to change it."""
        return list(self._get("look").hidden_parts)

    @hidden_parts.setter
    def hidden_parts(self, value: Sequence[str] | str) -> None:
        names = fields.checked(_LOOK["hidden_parts"], value)
        self._check_names("part", names)
        self._change("look", hidden_parts=names)

    @property
    def morphs(self) -> Data:
        """A copy of the weights given to the model's morph targets, by name. Assign a table to replace them all."""
        return dict(self._get("look").morphs)

    @morphs.setter
    def morphs(self, value: Data) -> None:
        weights = fields.checked(_LOOK["morphs"], value or {})
        self._check_names("morph", weights)
        self._change("look", morphs=weights)

    def set_morph(self, name: str, weight: float | None = None) -> None:
        """Set a morph target's weight, where 1 is its whole shape. With nothing, the model's animation has it back."""
        others = {key: each for key, each in self.morphs.items() if key != name}
        self.morphs = others if weight is None else others | {name: weight}

    def tween(
        self,
        seconds: float,
        *,
        position: Point | None = None,
        rotation: Rotation | None = None,
        scale: float | Point | None = None,
        colour: Colour | None = None,
        opacity: float | None = None,
        glow: float | None = None,
        shader_values: Data = None,
        morphs: Data = None,
        ease: Ease = "in_out",
    ) -> Tween:
        """Change the entity smoothly over `seconds`. With a parent, the pose is within it.

        A later tween takes over whatever it shares with an earlier one.
        """
        self._row()
        targets: dict[str, tuple[float, ...]] = {}
        if position is not None:
            targets["position"] = checks.point(position, "position")
        if rotation is not None:
            targets["rotation"] = checks.rotation(rotation)
        if scale is not None:
            targets["scale"] = fields.size(scale, "scale")
        if colour is not None:
            given = fields.checked(_LOOK["colour"], colour)
            targets["colour"] = parse_colour(given)[:3]
            opacity = parse_colour(given)[3] if opacity is None and has_alpha(given) else opacity
        for name, share in (("opacity", opacity), ("glow", glow)):
            if share is not None:
                targets[name] = (checks.number(share, name, 0, 1),)
        for table, given in (("shader_values", shader_values), ("morphs", morphs)):
            values = fields.checked(_LOOK[table], given or {})
            fields.checked(_LOOK[table], getattr(self._get("look"), table) | values)  # there is a limit to them all
            targets |= {
                f"{table}.{name}": each if isinstance(each, tuple) else (each,) for name, each in values.items()
            }
        self._check_names("morph", morphs or ())
        if not targets:
            raise ValueError("tween needs something to change, such as position or opacity.")
        ticks = max(round(checks.number(seconds, "seconds", 0) * TICKS_PER_SECOND), 1)
        easing = checks.choice(ease, "ease", EASES)
        self._pin_shown_values(targets)
        return Tween(self._runtime.simulation.world.tweens.start(self._id, targets, ticks, easing))

    def play(self, animation: str, *, loop: bool = True, fade: float = 0.2, speed: float = 1) -> None:
        """Start a model's animation, cross-fading for `fade` seconds. Asking again for a loop only sets its speed.

        It may be another file's, for the same bones: "run.fbx", or "moves.glb#Run" for one of several.
        """
        visuals = self._runtime.entities.visuals
        row = self._row()
        if not (asset := visuals.model_of(row)):
            raise ValueError("This entity has no model, so it has no animations.")
        check_names(self._runtime, asset, "animation", [checks.text(animation, "animation")])
        speed = checks.number(speed, "speed", 0, FASTEST_PLAYBACK)
        now = self._runtime.simulation.world.tick * TICK_SECONDS
        before = visuals.playbacks.get(row)
        if not (loop and before and before.loop and before.name == animation):
            before = before and before.without_finished_fades(now)
            playback = Playback(animation, now, bool(loop), speed, 0.0, checks.amount(fade, "fade"), before)
            self._runtime.entities.play(row, playback)
        elif speed != before.speed:
            self._runtime.entities.play(row, before.at_speed(speed, now))

    def add_light(self, *, colour: Colour = "#ffd9a0", strength: float = 1, reach: float = 10) -> None:
        """Give the entity a light that shines `reach` metres, in place of any it had. Strength 1 is a street lamp."""
        table = {
            "colour": colour,
            "strength": checks.number(strength, "strength"),
            "reach": checks.number(reach, "reach"),
        }
        self._runtime.entities.set(self._row(), "light", from_table(LightSettings, table, "A light"))

    def remove_light(self) -> None:
        """Remove the entity's light, if it has one."""
        self._runtime.entities.set(self._row(), "light", None)

    # Physics

    def add_body(
        self,
        kind: Literal["dynamic", "static", "kinematic", "character", "trigger"] = "dynamic",
        *,
        shape: Literal["auto", "box", "sphere", "capsule", "cylinder", "convex", "mesh"] = "auto",
        size: Point = (0, 0, 0),
        offset: Point = (0, 0, 0),
        mass: float = 0,
        friction: float = 0.5,
        bounce: float = 0,
        drag: float = 0,
        upright: bool = False,
        bullet: bool = False,
        obstacle: bool = True,
    ) -> None:
        """Give the entity a physics body, in place of any it had. A `size` (m) or `mass` (kg) of 0 is automatic."""
        self._row()
        table: dict[str, object] = {"kind": kind, "shape": shape, "upright": upright, "bullet": bullet}
        table |= {"obstacle": obstacle}
        table |= {"size": checks.point(size, "size"), "offset": checks.point(offset, "offset")}
        numbers = {"mass": mass, "friction": friction, "bounce": bounce, "drag": drag}
        table |= {name: checks.number(value, name) for name, value in numbers.items()}
        self._bodies.add(self._id, from_table(BodySettings, table, "A body"))

    def remove_body(self) -> None:
        """Remove the entity's physics body and its joints, if it has any."""
        self._row()
        self._bodies.remove_body(self._id)

    @property
    def body_kind(self) -> str | None:
        """The kind of the entity's body: "dynamic", "static", "kinematic", "character", "trigger", or nothing."""
        self._row()
        return body.settings.kind if (body := self._bodies.get(self._id)) else None

    @property
    def mass(self) -> float:
        """The mass of the entity's body, in kilograms, from 0.001 to a million."""
        return self._body("mass").settings.kilograms

    @mass.setter
    def mass(self, value: float) -> None:
        settings = self._body("mass").settings
        if (mass := checks.number(value, "mass", 0.001, HEAVIEST)) != settings.kilograms:
            self._bodies.add(self._id, replace(settings, mass=mass))

    @property
    def velocity(self) -> Vec3:
        """The velocity of the entity's body, in m/s. It can be set for a dynamic body, or to throw a character."""
        return to_vec3(self._bodies.motion(self._body("velocity")).velocity)

    @velocity.setter
    def velocity(self, value: Point) -> None:
        body = self._body("Setting velocity", "dynamic", "character")
        self._bodies.set_motion(body, checks.point(value, "velocity"), self._bodies.motion(body).spin)

    @property
    def spin(self) -> Vec3:
        """How fast the entity's body turns about each world axis, in degrees a second. Set it only if dynamic."""
        return to_vec3(map(math.degrees, self._bodies.motion(self._body("spin")).spin))

    @spin.setter
    def spin(self, value: Point) -> None:
        body = self._body("Setting spin", "dynamic")
        x, y, z = map(math.radians, checks.point(value, "spin"))
        self._bodies.set_motion(body, self._bodies.motion(body).velocity, (x, y, z))

    @property
    def sleeping(self) -> bool:
        """Whether the entity's body has come to rest, and so costs nothing to simulate."""
        return self._bodies.motion(self._body("sleeping")).sleeping

    def push(self, impulse: Point, *, at: Point | None = None) -> None:
        """Add `impulse` over its mass to a dynamic or character body's velocity. `at` a world point, it spins too."""
        body = self._body("push", "dynamic", "character")
        self._bodies.push(body, checks.point(impulse, "impulse"), None if at is None else checks.point(at, "at"))

    def walk(self, velocity: Point) -> None:
        """Make an entity with a character body walk at `velocity`, in m/s, until it is told otherwise."""
        character = self._character("walk")
        if (walk := capped(checks.point(velocity, "velocity"))) != character.walk:
            character.walk = walk
            character.rests_since = None

    def jump(self, speed: float = 5, *, in_air: bool = False) -> bool:
        """Launch a character body upward at `speed` m/s (0 to 400), if it is on the ground. Returns whether it jumped.

        With `in_air`, it needn't be on the ground, and `speed` replaces that of its rise or fall.
        """
        body = self._body("jump", "character")
        speed = checks.number(speed, "speed", 0, FASTEST)
        if jumps := self.grounded or bool(in_air):
            self._bodies.launch(body, speed)
        return jumps

    @property
    def grounded(self) -> bool:
        """Whether the entity, which must have a character body, is standing on something."""
        return self._character("grounded").grounded

    @property
    def ground_below(self) -> Vec3 | None:
        """Where a character body would land if it fell straight down, or nothing. Only solid things count."""
        point = self._bodies.ground_below(self._body("ground_below", "character"))
        return None if point is None else to_vec3(point)

    def hinge(
        self,
        other: "Entity | None" = None,
        *,
        at: Point | None = None,
        axis: Point = (0, 1, 0),
        least: float = -180,
        most: float = 180,
    ) -> Joint:
        """Hinge the entity's body to `other`, or to the world: about `axis`, through `at` or else its position.

        It stops at `least` and `most` degrees from where it is now, if either is given.
        """
        low = checks.number(least, "least", -180, 180)
        high = checks.number(most, "most", low, 180)
        limits = None if (low, high) == (-180, 180) else (math.radians(low), math.radians(high))
        return self._join("hinge", other, at, checks.direction(axis, "axis"), limits)

    def weld(self, other: "Entity | None" = None) -> Joint:
        """Fix the entity's body rigidly to `other`, or to the world, just as they are now."""
        return self._join("weld", other, None, (1.0, 0.0, 0.0), None)

    @property
    def joints(self) -> list[Joint]:
        """The joints that hold the entity's body, oldest first."""
        table = self._bodies.table if self.body_kind else None
        ids = table.joints.of_entity.get(self._id, []) if table else []
        return [Joint(self._runtime, each) for each in ids]

    def _row(self) -> int:
        if (row := self._rows.get(self._number)) is None:
            entities, row = self._whereabouts()
            if row is None:
                raise ValueError("This entity has been destroyed, or its level has ended. Check `exists` first.")
            self._rows = entities.rows_by_id
        return row

    def _whereabouts(self) -> tuple[Entities, int | None]:
        entities = self._runtime.entities
        row = self._rows.get(self._number)
        return entities, entities.row_of(self._id) if row is None else row

    def _pin_shown_values(self, keys: Collection[str]) -> None:
        """A weight or a uniform that was never set is tweened from what the model or the shader gives it."""
        runtime = self._runtime
        look = self._get("look")
        for table in TABLES:
            own = getattr(look, table)
            if unset := {key.partition(".")[2] for key in keys if key.startswith(table)} - own.keys():
                if table == "morphs":
                    shown: Data = runtime.spawner.animations.morph_weights(self._row(), runtime.simulation.world.tick)
                else:
                    shown = initial_values(runtime.files, look.shader)
                self._change("look", **{table: own | {name: shown[name] for name in shown if name in unset}})

    def _check_names(self, kind: NameKind, names: Iterable[str]) -> None:
        check_names(self._runtime, self._runtime.entities.visuals.model_of(self._row()), kind, names)

    def _get(self, component: str) -> Any:
        return self._runtime.entities.get(self._row(), component)

    def _change(self, component: str, **values: Any) -> None:
        self._runtime.entities.change(self._row(), component, **values)

    def __repr__(self) -> str:
        return f"<Entity {self.name or self._id}>" if self.exists else "<Entity, destroyed>"

    def _read(self, part: slice) -> list[float]:
        values: list[float] = self._runtime.entities.poses[self._row(), part].tolist()
        return values

    def _read_local(self, part: slice) -> Pose:
        return self._runtime.entities.local_pose(self._row())[part]

    @property
    def _bodies(self) -> Bodies:
        return self._runtime.simulation.bodies

    def _body(self, purpose: str, *kinds: str) -> EntityBody:
        self._row()
        if not (body := self._bodies.get(self._id)):
            raise ValueError(f"{purpose} needs a body, and this entity has none. Call add_body first.")
        if kinds and body.settings.kind not in kinds:
            raise ValueError(f"{purpose} needs a {' or '.join(kinds)} body, and this one is {body.settings.kind}.")
        return body

    def _character(self, purpose: str) -> CharacterState:
        character = self._body(purpose, "character").character
        assert character is not None
        return character

    def _join(
        self,
        kind: Literal["hinge", "weld"],
        other: "Entity | None",
        at: Point | None,
        axis: Float3,
        limits: tuple[float, float] | None,
    ) -> Joint:
        if other is not None and (not isinstance(other, Entity) or other._runtime is not self._runtime):
            raise TypeError(f"other must be an entity of this game, not {other!r}.")
        if other == self:
            raise ValueError("An entity can't be joined to itself.")
        poses = self._runtime.entities.poses
        own = poses[self._body("A joint", *_JOINABLE).row].tolist()
        others = poses[other._body("A joint", *_JOINABLE).row].tolist() if other else None
        settings = joint_between(kind, others, own, own[:3] if at is None else checks.point(at, "at"), axis)
        table = self._bodies.table
        table.wake()
        joint = EntityJoint(self._id, other._id if other else None, replace(settings, limits=limits))
        self._runtime.last_joint_id += 1
        table.joints.add(joint, self._runtime.last_joint_id)
        return Joint(self._runtime, self._runtime.last_joint_id)


def entity_at(runtime: Runtime, row: int) -> Entity:
    return Entity(runtime, runtime.entities.ids.item(row))


def check_bone(runtime: Runtime, parent: int | None, bone: str) -> None:
    """It waits for the parent's model, as the child's place would."""
    asset = None if parent is None else runtime.entities.visuals.model_of(parent)
    if not isinstance(asset, Asset):
        raise ValueError("bone needs a parent that has a model.")
    if asset.loaded() and (lack := asset.lack_of("bone", checks.text(bone, "bone"))):
        raise ValueError(lack)


def row_of_parent(parent: Entity | Carrier | None) -> int | None:
    return None if parent is None else row_of(parent.entity if isinstance(parent, Carrier) else parent, "parent")


def row_of(entity: Entity, name: str) -> int:
    if not isinstance(entity, Entity):
        raise TypeError(f"{name} must be an entity, not {entity!r}.")
    return entity._row()
