"""Mends the faults that exporters leave. A step that finds nothing wrong changes nothing and says nothing.

`repair` works on parts in their own space. Size and hidden faces, which depend on the whole model, come after it.
"""

from collections.abc import Callable
from functools import partial

from glowtown.assets.repair.empty import drop_empty_parts, drop_zero_area
from glowtown.assets.repair.normals import give_normals
from glowtown.assets.repair.parts import Outcome
from glowtown.assets.repair.texture_coordinates import shift_negative_v
from glowtown.assets.repair.weld import weld
from glowtown.assets.repair.winding import face_outward
from glowtown.core.jobs import Job
from glowtown.mesh.model import Model


def repair(model: Model, *, guess: bool = False, v_flipped: bool = False) -> Job[tuple[Model, tuple[str, ...]]]:
    """The mended model, and a sentence for each step that mended something.

    `guess` adds the steps that could spoil an unusual model. `v_flipped` says that its reader gave 1 - V.
    """
    steps: list[Callable[[Model], Outcome]] = [
        drop_empty_parts,
        drop_zero_area,
        *([face_outward] if guess else []),  # before any normals are made up, since it trusts them
        partial(shift_negative_v, flipped=v_flipped),
        give_normals,  # before welding, so that corners on a hard edge are never joined
        weld,
    ]
    sentences = []
    for done, step in enumerate(steps, 1):
        model, sentence = step(model)
        if sentence:
            sentences.append(sentence)
        yield done / len(steps)
    return model, tuple(sentences)
