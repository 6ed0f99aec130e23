"""Draws entities: their models once those are on the GPU, and placeholders until then."""

import math
import weakref
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Float3, Floats, Ints
from glowtown.mesh.model import Animation, Model
from glowtown.render.camera.view import visible_spheres
from glowtown.render.materials import Alpha, GpuTexture, Materials
from glowtown.render.models.animation import Animator
from glowtown.render.models.batches import ModelBatches, Style, instance_rows, unturned
from glowtown.render.models.store import GpuModel, ModelStore
from glowtown.render.passes import Pass
from glowtown.render.props import props
from glowtown.render.surface_shader import SurfaceShader
from glowtown.world.playback import Playback
from glowtown.world.snapshot import Snapshot
from glowtown.world.visuals import COLOUR, OPACITY, PLAIN_SHADE, REGION, TILING, Group

_FAILED = (1.0, 0.1, 0.8)
_LOADING = np.array([0.75, 0.8, 0.88])
_UNKNOWN_RADIUS = 4.0  # of text, and of a placeholder
_REGION_KEY = np.sqrt([2, 3, 5, 7])
_MIRRORED = 1
_BLENDED = 2
_NO_SPHERES = np.empty((5, 0), np.float32)


@dataclass
class _LaidOut:
    model: GpuModel
    casts_shadow: bool
    playbacks: dict[int, Playback]
    spheres: Floats
    rows: Floats
    style: Style
    values: Floats | None
    morphs: Floats | None
    """(members, the model's morph targets): NaN where a script has set no weight."""
    shown: dict[str, tuple[bytes, Ints, Floats]] = field(default_factory=dict)
    """By pass: whether each member is in view, and the places and instances of those that are."""
    posed: dict[Playback | None, Floats] = field(default_factory=dict)
    """The texels of each pose that this frame has needed."""


class _Frame(NamedTuple):
    """What all of a frame's passes share."""

    snapshot: Snapshot
    batches: list[_LaidOut]
    spheres: Floats
    """Those of all the batches, end to end."""
    waiting: list[tuple[Group, Asset]]
    """The groups whose models aren't on the GPU."""


class EntityPainter:
    def __init__(self, store: ModelStore, materials: Materials) -> None:
        self._store = store
        self._materials = materials
        self._laid_out = weakref.WeakKeyDictionary[Group, tuple[object, list[_LaidOut]]]()
        self._high = weakref.WeakKeyDictionary[Group, tuple[object, Floats]]()
        # Holding a model keeps it on the GPU, and so on show while its replacement is sent.
        self._shown = weakref.WeakKeyDictionary[Asset, Model]()
        self._frame: _Frame | None = None

    def request(self, snapshot: Snapshot) -> None:
        """Start sending the models that have loaded."""
        self._frame = None
        for group in snapshot.entities:
            if isinstance(asset := group.model, Asset):
                if group.playbacks and asset.imported and not asset.imported.model.deforms:
                    for name in group.animation_names():
                        asset.borrowed(name)  # which may give it joints
                self._gpu_model(asset)

    def clearance(self, snapshot: Snapshot, eye: Float3, above: float) -> float:
        """How far the eye is from the nearest entity that reaches above a height."""
        high = []
        for group in snapshot.entities:
            model = self._gpu_model(group.model) if isinstance(group.model, Asset) else None
            if not (kept := self._high.get(group)) or kept[0] != (model, above):
                spheres = _spheres(group, model)
                kept = self._high[group] = (model, above), spheres[:, spheres[1] + spheres[4] > above]
            if kept[1].size:
                high.append(kept[1])
        if not high:
            return math.inf
        x, y, z, _, reach = np.concatenate(high, axis=1)
        return float((np.sqrt((x - eye[0]) ** 2 + (y - eye[1]) ** 2 + (z - eye[2]) ** 2) - reach).min())

    def paint(self, drawing: Pass, batches: ModelBatches) -> list[Floats]:
        """Adds the models in view to `batches`, and returns the placeholders' boxes."""
        if not self._frame or self._frame.snapshot is not drawing.snapshot:
            self._frame = self._gather(drawing.snapshot)
        seconds = drawing.snapshot.seconds
        shows_all = not drawing.is_shadow
        visible = visible_spheres(drawing.matrix, self._frame.spheres).tobytes() if self._frame.batches else b""
        end = 0
        for laid in self._frame.batches:
            flags = visible[end : (end := end + len(laid.rows))]
            if True in flags and (shows_all or laid.casts_shadow):
                seen, rows = _in_view(laid, drawing.name, flags)
                animator = laid.model.animator
                joints, poses = _posed(laid, seen, animator, seconds) if animator else (None, None)
                values = None if laid.values is None else laid.values[seen]
                batches.add(laid.model, rows, joints, poses, laid.style, values)
        waiting = self._frame.waiting
        return [_placeholders(group, asset, seconds) for group, asset in waiting if shows_all or group.material.shadow]

    def _gather(self, snapshot: Snapshot) -> _Frame:
        batches = []
        waiting = []
        for group in snapshot.entities:
            if not isinstance(asset := group.model, Asset):
                continue
            if (model := self._gpu_model(asset)) is None:
                waiting.append((group, asset))
                continue
            clips = self._clips(group, asset, model.animator) if model.animator else ()
            made_for = model, self._materials.revision, clips
            if not (kept := self._laid_out.get(group)) or kept[0] != made_for:
                kept = self._laid_out[group] = made_for, self._lay_out(group, asset, model)
            batches += kept[1]
        for laid in batches:
            laid.posed.clear()
        spheres = np.concatenate([_NO_SPHERES, *(laid.spheres for laid in batches)], axis=1)
        return _Frame(snapshot, batches, spheres, waiting)

    def _clips(self, group: Group, asset: Asset, animator: Animator) -> set[Animation | None]:
        """Those that it plays, which change as other files' arrive."""
        names = group.animation_names()
        animator.skeleton.learn(names, asset.borrowed)
        return set(map(animator.skeleton.animations.get, names))

    def _lay_out(self, group: Group, asset: Asset, model: GpuModel) -> list[_LaidOut]:
        """Mirrored members are set apart, and so are those that show a see-through part of their texture."""
        asset.warn_of_missing("animation", group.animation_names())
        asset.warn_of_missing("part", group.material.hidden_parts)
        asset.warn_of_missing("morph", {name for look in group.looks for name in look.morphs})
        texture = None
        kinds = (group.poses[:, 7] * group.poses[:, 8] * group.poses[:, 9] < 0) * _MIRRORED
        solid: Alpha = "opaque"
        if path := group.material.texture or asset.texture:
            texture = self._materials.texture(path, group.material.crisp)
            regions = _regions(group, texture)
            # Far quicker than finding unique rows, and two regions that share a key are as good as impossible.
            _, firsts, shown = np.unique(regions @ _REGION_KEY, return_index=True, return_inverse=True)
            alphas = [texture.alpha_within(tuple(region)) for region in regions[firsts].tolist()]
            kinds += np.array([alpha == "blend" for alpha in alphas])[shown] * _BLENDED
            solid = "mask" if "mask" in alphas else "opaque"
        laid = []
        for kind in np.flatnonzero(np.bincount(kinds)).tolist():
            members = group if (among := kinds == kind).all() else group.part(np.flatnonzero(among))
            style = Style(texture, "blend" if kind & _BLENDED else solid, is_mirrored=bool(kind & _MIRRORED))
            laid.append(self._batch(members, asset, model, style))
        return laid

    def _batch(self, group: Group, asset: Asset, model: GpuModel, style: Style) -> _LaidOut:
        material = group.material
        texture = style.texture
        shader = self._materials.shader(material.shader) if material.shader else None
        is_styled = bool(texture or shader) or (group.shades[:, OPACITY:] != PLAIN_SHADE[OPACITY:]).any()
        rows = instance_rows(unturned(group.poses) if material.billboard else group.poses, group.shades[:, COLOUR])
        if is_styled:
            styled = group.shades[:, OPACITY : TILING.stop], _regions(group, texture), np.zeros(len(rows))
            rows = np.column_stack([rows, *styled]).astype(np.float32)
        # A card that shows its picture once would otherwise have each edge blurred with the opposite one.
        is_card = asset.request.key == "shape:quad" and (np.abs(group.shades[:, TILING]) == 1).all()
        has_regions = bool(texture and (is_card or group.shades[:, REGION].any()))
        hidden = self._shown[asset].nodes_under(material.hidden_parts)
        style = style._replace(shader=shader, is_see_through=material.is_see_through, billboard=material.billboard)
        style = style._replace(has_regions=has_regions, hidden_nodes=hidden, hides_insides=not asset.is_generated)
        morphs = _own_weights(group, model.animator) if model.animator and material.has_morphs else None
        values = self._shader_values(group, shader) if shader else None
        return _LaidOut(model, material.shadow, group.playbacks, _spheres(group, model), rows, style, values, morphs)

    def _shader_values(self, group: Group, shader: SurfaceShader) -> Floats | None:
        texels = {values: shader.texels(values) for values in {look.shader_values for look in group.looks}}
        for mistake in (each for values in texels for each in shader.mistakes_in(values)):
            self._materials.warn_once(mistake)
        return np.array([texels[look.shader_values] for look in group.looks]) if shader.uniforms else None

    def _gpu_model(self, asset: Asset) -> GpuModel | None:
        if asset.imported:
            # One that a script has just made must not flicker in, since it often takes another's place.
            send = self._store.get_at_once if asset.is_generated else self._store.get
            if sent := send(model := asset.drawn(asset.imported.model)):
                self._shown[asset] = model
                return sent
        return self._store.get(self._shown[asset]) if asset in self._shown else None


def _spheres(group: Group, model: GpuModel | None) -> Floats:
    """(5, n): x, y, z, 1 and a radius."""
    x, y, z = np.abs(group.poses[:, 7:].T)
    radius = (
        _UNKNOWN_RADIUS
        if not model
        else model.animator.radius(group.animation_names())
        if model.animator
        else model.radius
    )
    reach = np.maximum(np.maximum(x, y), z) * radius
    if model and group.material.has_morphs:  # the radius allows for weights of up to 1
        reach *= [max(1.0, *np.abs([0, *look.morphs.values()])) for look in group.looks]
    return np.stack([*group.poses[:, :3].T, np.ones(len(reach)), reach]).astype(np.float32)


def _own_weights(group: Group, animator: Animator) -> Floats:
    return np.array([[look.morphs.get(name, np.nan) for name in animator.skeleton.morph_names] for look in group.looks])


def _posed(laid: _LaidOut, seen: Ints, animator: Animator, seconds: float) -> tuple[Floats, Ints | None]:
    """The texels of each pose, and which each member has. Those that play alike share one."""
    numbers: dict[Playback | None, int] = {}
    poses = np.array([numbers.setdefault(laid.playbacks.get(each), len(numbers)) for each in seen.tolist()])
    if new := [playback for playback in numbers if playback not in laid.posed]:
        laid.posed.update(zip(new, animator.texels(new, seconds), strict=True))
    texels = np.array([laid.posed[playback] for playback in numbers])
    if laid.morphs is None:
        return texels, poses
    texels = texels[poses]
    own = laid.morphs[seen]
    np.copyto(texels[:, animator.joint_texels :, 0], own, where=~np.isnan(own))
    return texels, None


def _in_view(laid: _LaidOut, pass_name: str, flags: bytes) -> tuple[Ints, Floats]:
    """The members that may be seen, and their instances. The same array comes back while they stay the same."""
    if not (kept := laid.shown.get(pass_name)) or kept[0] != flags:
        (seen,) = np.frombuffer(flags, bool).nonzero()
        kept = laid.shown[pass_name] = flags, seen, laid.rows if len(seen) == len(flags) else laid.rows[seen]
    return kept[1:]


def _regions(group: Group, texture: GpuTexture | None) -> Floats:
    """From pixels to shares of the picture."""
    regions = group.shades[:, REGION] / np.tile(texture.picture.size if texture else (1, 1), 2)
    return np.where(regions[:, 2:].all(axis=1, keepdims=True), regions, (0, 0, 1, 1))


def _placeholders(group: Group, asset: Asset, seconds: float) -> Floats:
    """A pulsing box for a model that is on its way, and a pink one for a model that failed."""
    colour = _FAILED if asset.state == "failed" else _LOADING * (0.9 + 0.1 * math.sin(5 * seconds))
    return props(group.poses[:, :3] + (0, 0.5, 0), 1, colour, rotation=group.poses[:, 3:7])
