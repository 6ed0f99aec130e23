"""Play state that isn't the city, the actions that drive it, and the snapshot that is drawn."""
