"""`glowtown playtest`: many runs of a game, by bots or from recordings, and the report that is made of them."""
