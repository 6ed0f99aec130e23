"""Stand-alone games: a Python, the engine, the game and a launcher, in one zip."""
