"""Sound on the desktop: NumPy mixes, and miniaudio decodes and drives the device."""
