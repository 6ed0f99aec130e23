"""How a run ended, for the command line."""

from typing import Any

from glowtown.drivers.bots.controller import BotController
from glowtown.hosts.game import link_of
from glowtown.runtime.runtime import Runtime


def game_report(game: Runtime) -> dict[str, Any]:
    """A client has only part of the world, so it is `city_hash` that it shares with its server."""
    simulation = game.simulation
    report = {
        "ticks": game.steps if game.players.online else simulation.world.tick,
        "state_hash": simulation.state_hash(),
        "players": len(game.players.present()),
        "agents": link.agents if (link := link_of(game)) else len(simulation.horde.living()),
        "walls_destroyed": simulation.city.walls_destroyed,
    }
    if isinstance(game.input_source, BotController) and game.notes.outcome:
        report |= {"outcome": game.notes.outcome, "reason": game.notes.reason}
    if game.players.online:
        from glowtown.net.city_sync import city_hash

        report["city_hash"] = city_hash(simulation.city)
    return report
