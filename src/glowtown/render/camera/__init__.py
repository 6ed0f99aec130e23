"""Where a picture is taken from, and what can be seen from there."""
