"""A game's files, as both play and the editor read them: sources, levels, models and prefabs."""
