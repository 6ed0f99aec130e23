"""Draws a city and a snapshot through the GPU seam. It changes neither."""
