"""Entities' bodies, and the city and the water as they meet them. A physics back end does the solving."""
