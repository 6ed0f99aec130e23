"""How a run ended, for the command line."""

from typing import Any

from glowtown.runtime.runtime import Runtime


def game_report(game: Runtime) -> dict[str, Any]:
    """A client has only part of the world, so it is `city_hash` that it shares with its server."""
    simulation = game.simulation
    report = {
        "ticks": game.steps if game.party.online else simulation.world.tick,
        "state_hash": simulation.state_hash(),
        "players": len(game.party.present()),
        "agents": game.link.agents if game.link else len(simulation.horde.living()),
        "walls_destroyed": simulation.city.walls_destroyed,
    }
    if game.pilot and game.notes.outcome:
        report |= {"outcome": game.notes.outcome, "reason": game.notes.reason}
    if game.party.online:
        from glowtown.net.city_sync import city_hash

        report["city_hash"] = city_hash(simulation.city)
    return report
