"""Limits and defaults that several layers must agree on. It imports nothing, so the command line starts quickly."""

LARGEST_NUMBER = 1e9
"""Far more than any game needs, and safe to square in float32."""
LONGEST_RAY_METRES = 1e5
MAX_CELLS = 4096
"""Along each side of a map."""
MOST_PONDS = 256
POND_RADIUS_LIMITS = 0.5, 200
POND_DEPTH_LIMITS = 0.2, 50
FARTHEST_POND_METRES = 90_000

MOST_PLAYERS = 32
USUAL_MOST_PLAYERS = 8
USUAL_SERVER_PORT = 7777
LONGEST_JOIN_CODE = 200
