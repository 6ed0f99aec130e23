"""Pathfinding and crowds. `interface` is what a back end must do, and everything else here is the built-in one."""
