"""Rigid bodies, behind one small interface."""
