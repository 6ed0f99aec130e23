"""Turns an OpenStreetMap file into a map with pins. `place.import_place` is the way in."""
