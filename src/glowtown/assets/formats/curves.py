"""Samples the curves of FBX and DAE, which each move one number, into channels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.core.arrays import Bools, Floats, expand
from glowtown.mesh.glb import rising_keys
from glowtown.mesh.model import Animation, Channel, ChannelPath

_SAMPLES_A_SECOND = 60
_MOST_PIECES = 600
# Keys this close are baked frames. Their poses blend better than their angles, which may jump by whole turns.
_BAKED_SECONDS = 1 / 19
_STEP_SECONDS = 1e-3


@dataclass(frozen=True, eq=False)
class Curve:
    times: Floats
    """(k,): seconds that never fall."""
    values: Floats
    held: Bools
    """(k - 1,): whether each span keeps one value and then jumps."""
    handles: Floats | None = None
    """(k - 1, 2, 2): the time and value of each span's two inner Bezier points. Without them spans are straight."""

    def at(self, times: Floats) -> Floats:
        if len(self.times) == 1:
            return np.full(len(times), self.values[0])
        span = np.clip(np.searchsorted(self.times, times + 1e-7, "right") - 1, 0, len(self.times) - 2)
        start = self.times[span]
        seconds = np.maximum(self.times[span + 1] - start, 1e-12)
        share = np.clip((times - start) / seconds, 0, 1)
        first, last = self.values[span], self.values[span + 1]
        values = first + share * (last - first)
        if self.handles is not None and (between := (share > 1e-5) & (share < 1)).any():
            inner = self.handles[span[between]]
            along = _solved(share[between], *np.clip((inner[..., 0].T - start[between]) / seconds[between], 0, 1))
            values[between] = _bezier(along, first[between], inner[:, 0, 1], inner[:, 1, 1], last[between])
        return np.where(self.held[span] & (times + 1e-7 < self.times[span + 1]), first, values)


def _bezier(along: Floats, a: Floats | float, b: Floats, c: Floats, d: Floats | float) -> Floats:
    rest = 1 - along
    return np.asarray(rest**3 * a + 3 * rest * along * (rest * b + along * c) + along**3 * d)


def _solved(share: Floats, leaving: Floats, arriving: Floats) -> Floats:
    """How far along its Bezier each share of a span's time is reached, by bisection."""
    along = np.full(len(share), 0.5)
    for step in range(2, 20):
        along += np.where(_bezier(along, 0, leaving, arriving, 1) < share, 0.5**step, -(0.5**step))
    return along


def straight_handles(times: Floats, values: Floats) -> Floats:
    keys = np.stack([times, values], axis=1)
    return np.stack([(2 * keys[:-1] + keys[1:]) / 3, (keys[:-1] + 2 * keys[1:]) / 3], axis=1)


def sample_times(curves: Sequence[Curve], start: float, stop: float) -> Floats:
    """Times from `start` to `stop`, between which the curves are as good as straight."""
    keys = np.unique(np.clip(np.concatenate([[start, stop], *(curve.times for curve in curves)]), start, stop))
    gaps = np.diff(keys)
    pieces = np.where(gaps > _BAKED_SECONDS, np.minimum(np.ceil(gaps * _SAMPLES_A_SECOND), _MOST_PIECES), 1)
    key, piece = expand(pieces.astype(np.intp))
    jumps = (curve.times[1:][curve.held & (np.diff(curve.values) != 0)] - _STEP_SECONDS for curve in curves)
    return np.unique(
        np.clip(np.concatenate([keys[key] + gaps[key] * piece / pieces[key], [stop], *jumps]), start, stop)
    )


def channel_of(node: int, path: ChannelPath, times: Floats, values: Floats, context: ReadContext) -> Channel:
    """Without the keys in the middle of a stretch where nothing changes."""
    if not (np.abs(values).max() < 1e38 and np.abs(times).max() < 1e38):
        raise context.error("an animation has a key that is not a finite number. Export it again.")
    times, values = rising_keys(times, values)
    if path == "rotation":  # so that blending goes the short way round
        values[1:] *= np.cumprod(np.where((values[1:] * values[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    changes = (values[1:] != values[:-1]).any(axis=1)
    kept = np.ones(len(times), bool)
    kept[1:-1] = changes[1:] | changes[:-1]
    return Channel(node, path, times[kept], values[kept])


def named_apart(clips: Iterable[tuple[str, Sequence[Channel]]]) -> tuple[Animation, ...]:
    """Those that move something, each with a name of its own."""
    animations: dict[str, Animation] = {}
    for given, channels in clips:
        name = given or "animation"
        while name in animations:
            name += f" {len(animations) + 1}"
        if channels:
            animations[name] = Animation(name, tuple(channels))
    return tuple(animations.values())
