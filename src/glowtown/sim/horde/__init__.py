"""The agents of a level: their orders, where they spawn, what hurts them, and how they are saved."""
