-- Starts the game, and does nothing more.

on_tick = require("habits").play({}, {})
