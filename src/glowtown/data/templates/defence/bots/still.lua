-- Starts the game, and does nothing more. It should never win.

on_start = require("hands").start
