"""Bots: Lua files that play a game through the same `Actions` as a person, and can't otherwise touch it."""
