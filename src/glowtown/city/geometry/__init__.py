"""The city as quads: buildings by the floor, and the ground by the chunk."""
