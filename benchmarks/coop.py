"""A server's tick with 8 players and 5,000 zombies, over real WebSockets on loopback.

    python benchmarks/coop.py

Times are the processor's, for the server alone. Its players are whole clients, which take turns with it in one process.
"""

import contextlib
import io
import math
import tempfile
import time
from pathlib import Path

import numpy as np

import glowtown
from glowtown.hosts.game import internals
from glowtown.world.actions import Actions

TOWN = Path(__file__).parent.parent / "tests" / "data" / "maps" / "town-256.png"
PLAYERS, AGENTS, WARM_TICKS, TICKS = 8, 5000, 150, 450
_HEADER_BYTES = 4  # WebSocket's, for each frame
_SCRIPT = """
function on_attack(player, damage) player:share("hurt", player:shared("hurt", 0) + damage) end
function on_ui()
  ui.hud_bar(game.player:shared("hurt", 0) % 1000 / 1000, "top")
  ui.hud_text(#game.players .. " players, " .. game.hordes[1].count .. " zombies")
end
"""


def measure(project: Path, pressing: bool, firing: bool) -> str:
    """The dead are replaced, so that there are always 5,000."""
    server = glowtown.Server(project, port=0)
    game = server.game
    place = {"at": game.player.position, "spread": 45 if pressing else 150, "kind": "runner" if pressing else "walker"}
    horde = game.spawn_horde(AGENTS, **place)
    clients = [internals(glowtown.Game(project, join=server.address)) for _ in range(PLAYERS)]
    while any(client.driver.status for client in clients):
        server.step()
        for client in clients:
            client.tick_unseen([Actions()])
    horde.chase(game.players)
    times, client_times, sent = [], [], []
    for tick in range(WARM_TICKS + TICKS):
        if horde.count < AGENTS:
            horde.spawn(AGENTS - horde.count, **place)
        start, before = time.thread_time(), server._host.sent_bytes
        server.step()
        times.append(time.thread_time() - start)
        sent.append((server._host.sent_bytes - before) / PLAYERS + _HEADER_BYTES)
        start = time.thread_time()
        for seat, client in enumerate(clients):
            angle = tick / 20 + seat
            client.tick([Actions((math.sin(angle), math.cos(angle)), fire=firing and (tick + 4 * seat) % 30 == 0)])
        client_times.append((time.thread_time() - start) / PLAYERS)
    assert len(game.players) == PLAYERS
    seen = np.mean([sum(map(len, client.simulation.snapshot().crowds)) for client in clients])
    for each in (*clients, server):
        each.close()
    ms, seconds = np.array(times[WARM_TICKS:]) * 1000, np.reshape(sent[WARM_TICKS:], (-1, 30)).sum(axis=1) / 1000
    figures = ms.mean(), np.percentile(ms, 99), seconds.mean(), seconds.max(), np.mean(client_times) * 1000
    return f"{seen:,.0f} | " + " | ".join(f"{figure:.1f}" for figure in figures)


def main() -> None:
    print("| Run | In sight | Tick, ms | 99th percentile, ms | KB/s to each | Busiest second, KB | Client's tick, ms |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
        (project := Path(folder)).joinpath("scripts").mkdir()
        files = {
            "game.toml": b"",
            "level.json": b"{}",
            "map.png": TOWN.read_bytes(),
            "scripts/main.lua": _SCRIPT.encode(),
        }
        for name, data in files.items():
            (project / name).write_bytes(data)
        for name, pressing, firing in (
            ("Closing in from 150 m, each player blasting once a second", False, True),
            ("All pressing round the players", True, False),
            ("Pressing, and blasting", True, True),
        ):
            print(f"| {name} | {measure(project, pressing, firing)} |", flush=True)


if __name__ == "__main__":
    main()
