"""Co-op, as people come, fall and go."""

import pytest
from last_light.nights import at, click, street
from net.rig import Table

import glowtown
from glowtown.drivers.bots.controller import BotController
from glowtown.hosts.game import internals


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    table = Table(street(tmp_path_factory.mktemp("street")))
    return table, [table.join("Ada"), table.join("Bo")]


@pytest.fixture
def table(served):
    """At the title screen."""
    table, friends = served
    table.clients[:] = friends
    table.until(lambda: table.names() == ["Ada", "Bo"])
    table.game.load_level("level")
    table.step(4)
    table.game.hordes[0].clear()
    return table


def press(table, client, label):
    click(client, label)
    table.step(8)


def phase(table):
    return table.game.shared("night")["phase"]


def cut_off(table, client):
    """They dial again once they are put back among the table's clients."""
    table.clients.remove(client)
    internals(client).driver.connection._connection.close()
    table.step(2)


def fell_the_first(table):
    press(table, table.clients[0], "Play")
    first, second = table.game.players
    second.position = at(25, 9)
    table.game.hordes[0].spawn(40, at=first.position)
    table.until(lambda: not first.enabled)
    table.game.hordes[0].clear()
    return first, second


def test_a_friend_helps_you_up_and_shares_supplies_but_cannot_restart_the_night(table):
    first, second = fell_the_first(table)
    internals(table.clients[1]).client_script.outbox.append(("start", '"level"'))
    second.position = at(2, 8)
    table.step(8)
    second.position = first.position
    table.until(lambda: first.enabled and first.shared("me")["health"] == 0.4)
    assert first.shared("me")["ammo"] == second.shared("me")["ammo"] > 12


def test_the_night_waits_a_little_for_the_last_one_standing_to_come_back(table):
    fell_the_first(table)
    cut_off(table, bo := table.clients[1])
    table.step(30)
    table.clients.append(bo)
    table.until(lambda: table.names() == ["Ada", "Bo"])
    assert phase(table) == "search"
    cut_off(table, bo)
    table.until(lambda: phase(table) == "lost", 500)


def test_one_who_leaves_while_down_needs_no_help_until_they_are_back(table):
    first, _ = fell_the_first(table)
    cut_off(table, ada := table.clients[0])
    assert not table.game.tagged("fallen")
    table.clients.append(ada)
    table.until(lambda: table.game.tagged("fallen"))
    assert not first.enabled


def test_one_who_was_away_as_the_night_began_gets_its_camera(table):
    ada, bo = table.clients
    cut_off(table, bo)
    press(table, ada, "Play")
    table.clients.append(bo)
    table.until(lambda: table.names() == ["Ada", "Bo"])
    first, second = map(internals(table.game).simulation.cameras.settings, (0, 1))
    assert second.distance == first.distance is not None


def test_a_night_that_one_has_kept_can_be_resumed_by_two(table):
    ada, bo = table.clients
    cut_off(table, bo)
    press(table, ada, "Play")
    table.game.players[0].position = at(2, 8)
    table.step(8)
    internals(ada).client_script.outbox.append(("leave", "null"))
    table.until(lambda: phase(table) == "title")
    table.clients.append(bo)
    table.until(lambda: table.names() == ["Ada", "Bo"])
    table.step(8)
    press(table, bo, "Resume")
    assert [(each.enabled, each.shared("me")["ammo"]) for each in table.game.players] == [(True, 30), (True, 12)]
    table.game.hordes[0].spawn(80, at=at(2, 8))
    table.until(lambda: phase(table) == "lost", 600)
    assert not table.game.saves()


def test_the_title_shows_who_is_there(table, monkeypatch):
    labels = []
    frames = internals(table.clients[0]).ui
    send = frames._send
    monkeypatch.setattr(frames, "_send", lambda widget: labels.append(widget.label) or send(widget))
    table.step(2)
    assert "Here: Ada, Bo" in labels


def test_settings_stay_open_when_a_friend_starts_the_night(table):
    ada, bo = table.clients
    press(table, bo, "Settings")
    press(table, ada, "Play")
    press(table, bo, "Back")
    table.step(1, {bo: {"held": frozenset({"pause"})}})
    assert "Resume" in internals(bo).ui.buttons


def test_a_bot_can_join_in_the_middle_of_a_night_and_has_its_kit_at_once(table):
    press(table, table.clients[0], "Play")
    bot = glowtown.Game(table.source, net=table.net, join=table.server.address, name="Bot")
    BotController(internals(bot), "careless")
    bot.step(6)
    table.clients.append(bot)
    table.until(lambda: bot.shared("night"))
    assert bot.player.shared("me")["health"] == 1
    start = bot.player.position
    table.until(lambda: bot.player.position != start)
    cut_off(table, bot)
