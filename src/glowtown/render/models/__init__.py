"""Draws entities' models, instanced and skinned."""
