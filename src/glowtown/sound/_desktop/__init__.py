"""Sound on the desktop: libsndfile decodes, NumPy mixes, and miniaudio drives the device."""
