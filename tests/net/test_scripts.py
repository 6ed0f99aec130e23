"""What scripts see of several players, and that they see the same of one."""

import subprocess
import sys

import pytest
from net.rig import Table, project
from support import ROOT, make_project

import glowtown
from glowtown.hosts.game import internals
from glowtown.ui.backend import UiInput, UiOutput

MAIN = """
    function on_start() game.share("goal", {1, 2}) end
    function on_player_joined(player, is_back)
      print("joined", player.number, is_back, #game.players)
      player:share("secret", player.number * 10)
      player:send("welcome", {to = player.number})
    end
    function on_player_left(player) print("left", player.name, player.connected, #game.players) end
    function on_message(name, data, player)
      print("server", name, data, player.number)
      game.send("all", data + 1)
    end
"""
CLIENT = """
    function on_message(name, data)
      if name == "welcome" then client.send("got", data.to + client.shared("secret") + client.shared("goal")[2])
      else print("client", client.player.number, name, data) end
    end
"""


class FakeUi:
    """A UI back end that shows labels, and gives each prepared answer once; or always, for a branch."""

    def __init__(self):
        self.answers, self.labels = {}, []

    def begin_frame(self, given):
        self.labels = []

    def widget(self, widget):
        self.labels += filter(None, [widget.label])
        return (self.answers.get if widget.kind == "tree" else self.answers.pop)(widget.label, widget.value)

    def end_frame(self):
        return UiOutput()


def use(table, client, **answers):
    """Returns the labels that are then on show."""
    runtime = internals(client)
    (hand := runtime.backends.ui).answers |= {label.replace("_", " "): answer for label, answer in answers.items()}
    for _ in range(3):
        runtime.ui.show(UiInput(size=(640, 480)), runtime.driver.run_ui)
        table.step(3)
    return hand.labels


def printed(capsys):
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_messages_and_values_go_both_ways_the_same_alone_and_served(tmp_path, capsys):
    project(tmp_path, MAIN, CLIENT)
    glowtown.Game(tmp_path).step(5)
    alone = printed(capsys)
    assert alone == ["joined 1 false 1", "server got 13 1", "client 1 all 14"]
    table = Table(tmp_path)
    table.join("Ada")
    table.step(5)
    assert printed(capsys) == alone
    bob = table.join("Bob")
    table.step(5)
    assert printed(capsys) == ["joined 2 false 2", "server got 24 2", "client 1 all 25", "client 2 all 25"]
    assert list(internals(bob).players.seats[0].values) == []
    internals(bob).driver.connection._connection.close()
    table.step(3)
    assert printed(capsys) == ["left Bob false 1"]
    table.step(30)
    assert printed(capsys)[0] == "joined 2 true 2"


def test_a_client_script_that_sends_a_lot_is_paced_and_not_dropped(tmp_path):
    main = 'function on_message() game.share("got", game.shared("got", 0) + 1) end'
    client = """function on_start() for n = 1, 200 do client.send("m", n > 9 or string.rep('"', 8000)) end end"""
    table = Table(project(tmp_path, main, client))
    table.join()
    table.until(lambda: table.game.shared("got") == 200)


def test_a_client_script_has_no_way_to_change_the_world(tmp_path):
    project(tmp_path, client="function on_tick() game.blast({0, 0, 0}, 9, 9) end")
    with pytest.raises(glowtown.GlowtownError, match=r"client\.lua.*game"):
        glowtown.Game(tmp_path).step()


def test_a_client_script_can_draw_a_map(tmp_path, capsys):
    main = """function on_start()
      game.spawn("box", {position = {1, 2, 3}, name = "boat", tags = "goal"})
      game.spawn_horde(30, {at = {6, 0, 25}})
    end"""
    client = """function on_start()
      local here = client.player.position
      local house = client.buildings_near(here, 50)[1]
      local all, some = client.agents_near(here, 99), client.agents_near(here, 99, 10)
      print(client.find("boat").y, #client.tagged("goal"), #all, #some)
      print(house.position.x, house.width, house.standing, #client.buildings_near(here, 1), client.online)
    end"""
    glowtown.Game(project(tmp_path, main, client))
    Table(tmp_path).join()
    assert printed(capsys) == ["2.0 1 30 10", "19.5 15.0 true 0 false", "2.0 1 30 10", "19.5 15.0 true 0 true"]


def test_each_player_has_their_own_input_and_each_press_counts_once(tmp_path, capsys):
    main = """
        function on_start() game.input.bind("wave", "Q") end
        function on_tick()
          for _, player in ipairs(game.players) do
            if player.input.pressed("wave") then print(player.name, game.input.held("wave")) end
          end
        end
    """
    table = Table(project(tmp_path, main))
    ada, bob = table.join("Ada"), table.join("Bob")
    assert bob.input.buttons("wave") == ["KeyQ"]
    table.step(4, {bob: {"held": frozenset({"wave", "unheard of"})}})
    table.server.step(5)  # a gap in their input isn't a release
    table.step(4, {bob: {"held": frozenset({"wave"})}})
    table.step(20)
    table.step(4, {ada: {"held": frozenset({"wave"})}})
    assert printed(capsys) == ["Bob false", "Ada true"]


def test_the_menus_example_is_worked_from_each_screen():
    table = Table(ROOT / "examples" / "menus.lua")
    ada, bob = table.join(ui=FakeUi()), table.join(ui=FakeUi())
    assert use(table, bob) == ["Holes", "Start game", "Continue", "Volume", "Quit"]
    use(table, bob, Volume=0.25)
    assert (ada.sound.volume("master"), bob.sound.volume("master")) == (1, 0.25)
    assert use(table, bob, Start_game=True) == [] and ada.level == "town"
    table.step(3, {bob: {"held": frozenset({"pause"})}})
    assert "Resume" in use(table, ada) and ada.paused
    use(table, bob, Quit=True)
    assert internals(bob).has_quit and [player.number for player in table.game.players] == [1]
    assert use(table, ada, Resume=True) == [] and not table.game.paused


def test_on_ui_is_personal_and_takes_only_answers_that_a_widget_could_give(tmp_path):
    main = """
        local pick, level = "a", 1
        function on_ui()
          ui.label(game.player.name .. " " .. ui.width)
          if ui.tree("more") then ui.label("inside") ui.end_tree() end
          pick, level = ui.dropdown("pick", pick, {"a", "b"}), ui.slider("level", level, 0, 5)
          if ui.button("locked", {enabled = false}) then level = -1 end
          ui.label(pick .. level)
        end
    """
    table = Table(project(tmp_path, main))
    ada, bob = table.join("Ada", ui=FakeUi()), table.join("Bob", ui=FakeUi())
    assert use(table, ada, more=True, pick=1) == ["Ada 640.0", "more", "inside", "pick", "level", "locked", "b1"]
    assert use(table, bob, locked=True, level=99.0) == ["Bob 640.0", "more", "pick", "level", "locked", "b5.0"]
    assert "inside" not in use(table, ada, more=False)
    use(table, bob)
    runtime = internals(bob)
    runtime.backends.ui.answers = {"pick": 0, "level": 2.0}
    runtime.ui.show(UiInput(), runtime.driver.run_ui)
    said = runtime.driver.interface.take_answers()
    assert len(said["once"]) == 2
    for wild in ("x", [1], {}, 10**400, 7, -1):
        table.server._host._peers[1].answers.take(said | {"once": dict.fromkeys(said["once"], wild)})
        table.step()
    assert use(table, bob)[-1] == "b0.0"


def test_the_game_waits_for_its_first_player_who_is_game_player(tmp_path):
    table = Table(project(tmp_path, "function on_start() game.player.armed, game.player.speed = false, 2 end"))
    table.step(10)
    assert (table.game.ticks, table.game.players, table.game.online) == (0, [], True)
    ada, _ = table.join("Ada"), table.join()
    assert [(each.name, each.armed, each.speed, each.enabled) for each in table.game.players] == [
        ("Ada", False, 2, True),
        ("Player 2", False, 2, True),
    ]
    table.clients.remove(ada)
    ada.close()
    table.step()
    assert table.game.player.name == "Player 2"


def test_wanderers_hunt_every_player(tmp_path, capsys):
    table = Table(project(tmp_path, "function on_attack(target) print(target.name) end"))
    table.join("Ada")
    table.game.player.enabled = False
    table.game.spawn_horde(5, at=(4, 0, 18), kind="runner")
    table.join("Bob")
    table.game.players[1].enabled = True
    table.step(120)
    assert set(printed(capsys)) == {"Bob"}


@pytest.mark.parametrize(
    ("value", "complaint"), [("x" * 20_000, "limit is 16,384"), (float("nan"), "finite"), (2**60, r"2\^53")]
)
def test_what_could_not_be_sent_is_refused_even_alone(value, complaint):
    with pytest.raises(ValueError, match=complaint):
        glowtown.Game().share("key", value)


def test_the_module_can_be_left_out_and_is_imported_only_on_need(tmp_path):
    make_project(tmp_path, {"game.toml": "[modules]\nnet = false"})
    for attempt in (lambda: glowtown.Server(tmp_path), lambda: glowtown.Game(net=False, join="memory://")):
        with pytest.raises(glowtown.GlowtownError, match="net module, which is left out"):
            attempt()
    program = f"""import glowtown, sys
glowtown.Game({str(ROOT / "examples" / "together")!r}).step(2)
print([name for name in sys.modules if name.startswith(("glowtown.net", "glowtown.drivers.coop", "websockets"))])"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
