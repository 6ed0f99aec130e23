"""Recordings: everything that steers a game from outside, kept so that it can be played again exactly."""
