"""A script for each kind of thing on the course. The lines that call `self.get` are settings in the editor."""
