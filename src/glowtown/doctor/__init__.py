"""Finds what this machine lacks. Its own process uses only the standard library, so it runs in a broken install."""
