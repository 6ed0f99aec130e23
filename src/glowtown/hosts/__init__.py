"""Hosts own the loop and choose the back ends. Each feeds a `Session` with the time and with events."""
