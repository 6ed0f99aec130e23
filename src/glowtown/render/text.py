"""Draws the text of entities, all of it at once, from the glyph atlas."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.gpu.device import Device, Draw, Layout, upload
from glowtown.render.blending import Blended
from glowtown.render.glyphs import GlyphAtlas
from glowtown.render.instances import CORNER, UNIT_SQUARE
from glowtown.render.models.batches import instance_rows, unturned
from glowtown.render.passes import Pass
from glowtown.world.visuals import COLOUR, OPACITY, Group

INSTANCE: Layout = (("float", 4),) * 6 + (("float", 1),)
_NEARER = 0.01


class TextPainter:
    def __init__(self, device: Device, glyphs: GlyphAtlas) -> None:
        self._glyphs = glyphs
        self._card = upload(device, "vertices", UNIT_SQUARE)
        self._layouts: dict[tuple[str, str], Floats] = {}
        """By text and font, for those that were drawn last."""
        self._revision = glyphs.revision

    def blended(self, drawing: Pass) -> list[Blended]:
        if not (texts := next((group for group in drawing.snapshot.entities if group.model is None), None)):
            return []
        rows = self._glyph_rows(texts)
        middles = rows[:, 3:12:4]
        places = middles + (drawing.view.eye - middles) * _NEARER  # or it would tie with what it is written on
        pipeline = drawing.pipelines.get(
            "text", (), CORNER, INSTANCE, depth_write=False, cull_back_faces=False, blend=True
        )
        draw = Draw(pipeline, self._card, len(UNIT_SQUARE), textures=(self._glyphs.texture(),))
        return [Blended([draw], rows, places)] if len(rows) else []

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
