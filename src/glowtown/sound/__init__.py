"""Positional sound and music, behind one small interface."""
