"""Draws a viewport, and is the only part of it that needs a GPU."""
