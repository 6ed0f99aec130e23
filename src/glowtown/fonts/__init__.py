"""A game's fonts: which of them has each character, and that character's pixels. It needs no UI module."""
