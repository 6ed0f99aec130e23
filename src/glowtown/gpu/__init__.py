"""The seam between the renderer and the graphics API. `device` is the interface; the rest are its back ends."""
