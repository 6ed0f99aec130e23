"""The built-in players as a table."""

import numpy as np

from glowtown.net.tables import Numbers, Table, fixed
from glowtown.world.world import Players

_STEPS = np.array([1024, 1024, 1024, 128, 128, 128, 64, 4096, 1, 1, 1024, 1, 1024, 1024, 1024])
PLAYER_COLUMNS = len(_STEPS)


def player_table(players: Players) -> Table:
    columns = players.position, players.aim, players.walked, players.speed, players.enabled, players.armed
    upright = players.climb, players.grounded, players.ledge, players.jump_height, players.gravity
    return Table(np.arange(len(players), dtype=np.int32), fixed(np.column_stack([*columns, *upright]), _STEPS))


def players_from(rows: Numbers) -> Players:
    values = rows / _STEPS
    lengths = np.sqrt((values[:, 3:6] ** 2).sum(axis=1, keepdims=True))
    aim = np.where(lengths > 0, values[:, 3:6] / np.maximum(lengths, 1e-9), (0, 0, -1))
    walked, speed, enabled, armed, climb, grounded, ledge, jump_height, gravity = values[:, 6:].T.copy()
    ready = np.zeros(len(rows), np.int64)
    upright = climb.clip(-200, 200), grounded != 0, ledge, jump_height.clip(0, 100), gravity.clip(0, 100)
    return Players(values[:, :3].copy(), aim, walked, ready, speed.clip(0, 100), enabled != 0, armed != 0, *upright)
