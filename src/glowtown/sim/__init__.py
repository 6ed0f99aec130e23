"""The fixed tick. It never imports presentation, reads no clock, and takes input only as `Actions`."""
