"""A game in play: its tick, players, timers, saves, sound and UI frames. It deals in ids, and not in handles."""
