"""Models: reading their formats, repairing them, and loading them in the background."""
