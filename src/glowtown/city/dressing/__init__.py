"""Awnings, roof fittings, lamps, plants and parked cars. None of it is state, and none of it is solid."""
