"""The public facade: `Game`, and handles onto the rows of its tables."""
