"""Paints a document as the Paint tool does, with no view."""

from glowtown.editor.document.raster import draw_stroke, flood_fill


def paint_stroke(document, cells, paint, size=1):
    painted, value = document.canvas(paint)
    draw_stroke(painted, cells, value, size)
    document.repaint(f"Paint {paint}", painted)


def paint_fill(document, cell, paint):
    painted, value = document.canvas(paint)
    flood_fill(painted, cell, value)
    document.repaint(f"Fill with {paint}", painted)
