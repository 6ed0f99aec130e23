"""Draws the text of entities, all of it at once, from the glyph atlas."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.gpu.device import Device, Draw, Layout
from glowtown.render.glyphs import GlyphAtlas
from glowtown.render.instances import CORNER, UNIT_SQUARE, Instances
from glowtown.render.models.batches import instance_rows, unturned
from glowtown.render.passes import Pass
from glowtown.world.visuals import COLOUR, OPACITY, Group

_INSTANCE: Layout = (("float", 4),) * 6 + (("float", 1),)


class TextPainter:
    def __init__(self, device: Device, glyphs: GlyphAtlas) -> None:
        self._glyphs = glyphs
        self._cards = Instances(device, UNIT_SQUARE)
        self._layouts: dict[tuple[str, str], Floats] = {}
        """By text and font, for those that were drawn last."""
        self._revision = glyphs.revision

    def draws(self, drawing: Pass) -> list[Draw]:
        if not (texts := next((group for group in drawing.snapshot.entities if group.model is None), None)):
            return []
        offsets = texts.poses[:, :3] - drawing.view.eye
        rows = self._glyph_rows(texts.part((-(offsets * offsets).sum(axis=1)).argsort(kind="stable")))
        state = {"depth_write": False, "cull_back_faces": False, "blend": True}
        pipeline = drawing.pipelines.get("text", (), CORNER, _INSTANCE, **state)
        return self._cards.draws(drawing.name, rows, pipeline, self._glyphs.texture())

    def _glyph_rows(self, texts: Group) -> Floats:
        known = self._layouts if self._revision == self._glyphs.revision else {}
        self._revision = self._glyphs.revision
        keys = [(look.text, look.font) for look in texts.looks]
        self._layouts = {key: known[key] if key in known else self._glyphs.layout(*key) for key in dict.fromkeys(keys)}
        layouts = [self._layouts[key] for key in keys]
        counts = [len(layout) for layout in layouts]
        billboards = np.array([look.billboard for look in texts.looks])
        rows = instance_rows(np.where(billboards[:, None], unturned(texts.poses), texts.poses), texts.shades[:, COLOUR])
        rows[:, -1] = texts.shades[:, OPACITY]
        return np.column_stack([rows.repeat(counts, axis=0), np.concatenate(layouts), billboards.repeat(counts)])
