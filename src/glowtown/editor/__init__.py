"""The level editor: a document, a viewport onto it, and panels written in Lua. It runs only on the desktop."""
