"""Draws hordes."""
