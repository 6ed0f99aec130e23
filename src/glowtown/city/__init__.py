"""The generated city: its tables, damage and collision, and the geometry and textures made from them."""
