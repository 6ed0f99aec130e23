"""Geometry as arrays, and the file formats that carry it. It knows nothing of cities or GPUs."""
