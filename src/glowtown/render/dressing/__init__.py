"""Draws the trees, cars and lamps that dress the city."""
