"""The built-in players as a table."""

import numpy as np

from glowtown.net.tables import Numbers, Table, fixed
from glowtown.world.world import Players

_STEPS = np.array([1024, 1024, 1024, 128, 128, 128, 64, 4096, 1, 1])
PLAYER_COLUMNS = len(_STEPS)


def player_table(players: Players) -> Table:
    columns = players.position, players.aim, players.walked, players.speed, players.enabled, players.armed
    return Table(np.arange(len(players), dtype=np.int32), fixed(np.column_stack(columns), _STEPS))


def players_from(rows: Numbers) -> Players:
    values = rows / _STEPS
    lengths = np.sqrt((values[:, 3:6] ** 2).sum(axis=1, keepdims=True))
    aim = np.where(lengths > 0, values[:, 3:6] / np.maximum(lengths, 1e-9), (0, 0, -1))
    walked, speed, enabled, armed = values[:, 6:].T.copy()
    ready = np.zeros(len(rows), np.int64)
    return Players(values[:, :3].copy(), aim, walked, ready, speed.clip(0, 100), enabled != 0, armed != 0)
