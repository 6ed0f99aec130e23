"""Draws rivers and ponds."""
