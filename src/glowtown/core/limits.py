"""Limits and defaults that several layers must agree on. It imports nothing, so the command line starts quickly."""

MAX_CELLS = 4096
"""Along each side of a map."""
MOST_PONDS = 256

MOST_PLAYERS = 32
USUAL_MOST_PLAYERS = 8
USUAL_SERVER_PORT = 7777
LONGEST_JOIN_CODE = 200
