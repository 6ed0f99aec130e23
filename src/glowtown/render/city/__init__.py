"""Draws the city's buildings and ground, chunk by chunk."""
