"""Joins a game's scripts, sound and interface to the network. It is imported only to serve a game or to join one."""
