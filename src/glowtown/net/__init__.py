"""Carries a world from a server to its players. It knows nothing of scripts, and runs nothing that it is sent."""
