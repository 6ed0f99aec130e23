"""A bad client harms only itself, and a bad server gives a clear error."""

import copy
import json
import random
import shutil
import struct
from dataclasses import replace

import pytest
from net.rig import Slow, Table, city_of, content_of, last_words, mutated, project, real_server
from support import ROOT, VILLAGE, glowtown_cli, glowtown_json, save_box, save_map

import glowtown
from glowtown import GlowtownError
from glowtown.hosts.game import internals
from glowtown.net import wire
from glowtown.world.actions import IDLE, Actions

QUIET = wire.write_input(wire.Input(0, 1, IDLE))


def saying(**extras):
    return QUIET + json.dumps(extras).encode()


def with_number(place, number):
    return QUIET[: 11 + 4 * place] + struct.pack("<f", number) + QUIET[15 + 4 * place :]


@pytest.fixture
def table(tmp_path):
    table = Table(project(tmp_path, "function on_message(name, data) if name == 'add' then x = 1 + data end end"))
    table.join("Ada")
    return table


def test_a_refusal_says_what_differs(tmp_path):
    table = Table(project(tmp_path / "a"), code="sesame", max_players=1)
    assert "protocol version differs: the server has 2, and this player has 1" in last_words(table.stranger(version=1))
    for options, reason in (
        ({}, "needs a join code"),
        ({"code": "Sesame"}, "join code is wrong"),
        ({"code": "sesame", "source": project(tmp_path / "b", "-- another")}, 'content differs: the server has "Test"'),
    ):
        with pytest.raises(GlowtownError, match=reason):
            table.join(**options)
    table.join(code="sesame")
    with pytest.raises(GlowtownError, match="full: its limit is 1"):
        table.join(code="sesame")


def test_codes_can_be_guessed_only_slowly(tmp_path):
    table = Table(project(tmp_path), code="sesame")
    guesses = [table.stranger(code=str(number)) for number in range(30)]
    assert sum(bool(guess.receive()) for guess in guesses) <= 5


def test_a_dropped_players_seat_is_held_for_a_minute(tmp_path):
    table = Table(project(tmp_path), max_players=1)
    table.stranger().close()
    table.step()
    table.game.player.share("coins", 5)
    assert "full" in last_words(table.stranger(name="Bob"))
    table.now += 61
    table.join("Bob")
    assert (table.names(), table.game.player.shared("coins")) == (["Bob"], None)


def test_a_token_takes_over_from_a_connection_that_still_looks_alive(table):
    first = table.stranger()
    table.stranger(token=json.loads(first.receive()[0][1:])["token"], name="Other")
    assert "from somewhere else" in last_words(first) and table.names() == ["Ada", "Eve"]


@pytest.mark.parametrize(
    "message",
    [
        b"",
        b"\x80\x04K\x01.",  # a pickle
        QUIET[:-1],
        QUIET + b"[]",
        QUIET + b"[" * 60_000,
        QUIET + b'{"x":NaN}',
        with_number(0, float("nan")),
        with_number(3, float("inf")),
        with_number(6, 1e30),
        wire.write_input(wire.Input(999, 1, IDLE)),
        saying(held=[[]]),
        saying(held=["a"] * 65),
        saying(button={}, ui=1),
        saying(ui={"size": [0, 1e99], "once": {}, "lasting": {}}),
        saying(ui={"size": [9, 9], "once": dict.fromkeys(map(str, range(999)), 1), "lasting": {}}),
        saying(messages=[["a"]]),
        saying(messages=[["\x1b[2J", "1"]]),
        saying(messages=[["a", "1e999"]]),
        saying(messages=[["a", "9" * 400]]),
        saying(messages=[["a", "[" * 99 + "]" * 99]]),
        saying(messages=[["a", "[" * 9999]]),
    ],
    ids=lambda message: str(len(message)),
)
def test_a_malformed_message_drops_that_client_alone(table, message):
    (eve := table.stranger()).send(message)
    table.step(2)
    assert "malformed" in last_words(eve) and table.names() == ["Ada"]


def test_an_oversized_message_drops_that_client_alone(table):
    table.stranger().send(saying(padding="x" * 65_536))
    table.step(2)
    assert table.names() == ["Ada"]


@pytest.mark.parametrize(("each_tick", "stays"), [(4, True), (6, False)])
def test_120_messages_a_second_is_the_limit_and_buys_no_speed(table, each_tick, stays):
    eve = table.stranger()
    start = table.game.players[1].position
    table.game.players[1].speed = 1
    for number in range(90):
        for _ in range(each_tick):
            eve.send(wire.write_input(wire.Input(0, number, Actions(move=(0, 1e6)))))
        table.step()
    if stays:
        assert table.game.players[1].position[2] - start[2] == pytest.approx(3, abs=0.15)
    else:
        assert table.names() == ["Ada"]


def test_named_messages_count_toward_that_limit(table):
    (eve := table.stranger()).send(saying(messages=[["a", "1"]] * 121))
    table.step()
    assert "more than 120 messages a second" in last_words(eve)


def test_a_message_that_breaks_a_script_drops_its_sender_and_the_game_goes_on(table, capsys):
    (eve := table.stranger()).send(saying(messages=[["add", "{}"]]))
    table.step(2)
    assert "a script failed on" in last_words(eve) and "main.lua" in capsys.readouterr().err
    assert table.names() == ["Ada"] and internals(table.game).game_scripts[0].is_running


@pytest.mark.parametrize(
    "script",
    [
        "function on_message(name, data) wait(0.1) print(data.count + 1) end",
        "function on_message(name, data) game.after(0, function() print(data.count + 1) end) end",
        "function on_message(_, data) order = data end function on_ui() if order then ui.text(order.count + 1) end end",
        "function on_message(name, data) game.spawn('box', {data = data, script = 'scripts/thing.lua'}) end",
        "function on_player_joined(player) assert(player.name ~= 'Eve') end",
        "function on_player_left(player) assert(player.name ~= 'Eve') end",
    ],
)
def test_an_error_that_one_player_causes_is_logged_once_and_the_rules_go_on_for_the_rest(tmp_path, capsys, script):
    rules = f"{script} function on_tick() game.share('ticks', game.ticks) end"
    thing = {"scripts/thing.lua": "function on_tick() print(self:get('count') + 1) end"}
    ada = (table := Table(project(tmp_path, rules, **thing))).join("Ada")
    (eve := table.stranger()).send(saying(messages=[["buy", '{"price": 1}']]))
    table.step(10)
    eve.close()
    table.step(10)
    assert table.names() == ["Ada"] and ada.shared("ticks") >= table.game.ticks - 3
    assert capsys.readouterr().err.count("error: ") == 1


def test_nor_does_an_error_in_the_programs_own_hook_end_the_game(table, capsys):
    @table.game.hook
    def on_message(name, data, player):
        data["count"]

    table.stranger().send(saying(messages=[["other", "{}"]]))
    table.step(2)
    assert table.names() == ["Ada"] and "test_guards.py" in capsys.readouterr().err


ODD_VALUES = [
    *("", " ", "\0", "\ud800", "\x1b[2J", "%s%n", "a##b", "東" * 190, "x" * 9000, "../a.obj", "a\nb"),
    *(0, -1, 0.5, 1e38, 1e300, -1e300, 2**53, True, [1e9] * 3, [1e300] * 3, [0] * 3, [[]], {"": {"\ud800": 1}}),
]
USES = [
    *("game.spawn('box', {name = data})", "game.spawn('box', {tags = {data}})", "game.spawn(data)"),
    *(f"game.spawn('box', {{{key} = data}})" for key in ("position", "scale", "colour")),
    *("game.spawn('box'):play(data)", "game.spawn('box'):add_light({reach = data, strength = data})"),
    *("player.position = data", "player.speed = data", "game.camera.place(data, {1, 2, 3})", "game.fog = data"),
    *("game.share('a', data)", "game.share(data, 1)", "game.send(data, data)", "game.store(data, data)"),
    *("game.sound.play(data)", "game.sound.play('shot', {at = data, volume = 1})", "game.sound.music(data)"),
    *("game.sound.set_volume(data, 1)", "game.input.bind(data, {'A'})", "game.blast(data, 4, 1)"),
    *("game.add_pond(data)", "shown = data", "game.load_level(data)", "game.save(data)"),
    *("game.blast({1, 1, 1}, data, data)", "game.tracer(data, {0, 0, 0})", "game.spawn_horde(1, {at = data})"),
    "game.define_kind(data) game.spawn_horde(1, {kind = data})",
]  # fmt: skip


@pytest.mark.filterwarnings("ignore::glowtown.GlowtownWarning")
@pytest.mark.parametrize("use", USES)
def test_whatever_a_trusting_script_does_with_a_message_the_other_players_stay(tmp_path, use):
    menu = "function on_ui() if shown then ui.text(shown) ui.button(shown) end end"
    table = Table(project(tmp_path, f"function on_message(name, data, player) {use} end {menu}"), max_players=32)
    ada = table.join("Ada")
    for value in ODD_VALUES:
        (eve := table.stranger()).send(saying(messages=[["use", json.dumps(value)]]))
        table.step(3)
        eve.send(wire.goodbye(""))
    table.step(3)
    assert table.names() == ["Ada"] and not internals(ada).driver.status


def test_a_client_that_stops_reading_is_sent_little_and_then_dropped(table):
    eve = table.stranger()
    for _ in range(610):
        eve.send(QUIET)
        table.step()
    assert table.names() == ["Ada"] and len(eve._inbox) < 100 and "stopped reading" in last_words(eve)


def test_messages_do_not_pile_up_for_a_client_that_stops_reading(table):
    eve = table.stranger()
    table.step(95)
    for _ in range(300):
        table.game.players[1].send("big", "x" * 16_000)
    table.step()
    assert "too far behind" in last_words(eve)


def test_strangers_are_few_and_must_say_hello_in_time(table):
    silent = [table.net.connect(table.server.address) for _ in range(200)]
    table.join("Bob")
    assert 0 < sum(not (each.receive() or each.ended) for each in silent) <= 64
    table.step(305)
    assert all(each.receive() or each.ended for each in silent) and table.names() == ["Ada", "Bob"]


def test_fuzzed_clients_never_disturb_the_server(table):
    chance, eve = random.Random(4), table.stranger()
    good = wire.write_input(
        wire.Input(
            0,
            1,
            Actions((1, 0), (0, 1, 1), True, True, frozenset({"fire"}), ((0, 1, 0), (1, 0, 0))),
            {"messages": [["hi", '{"a":[1,"\\u0000"]}']], "ui": {"size": [9, 9], "once": {"1": 1}, "lasting": {}}},
        )
    )
    for _ in range(500):
        if "Eve" not in table.names():
            table.net.connect(table.server.address).send(mutated(chance, b'H{"version":1,"content":"a","name":"b"}'))
            eve = table.stranger()
        eve.send(mutated(chance, good))
        table.step()
    assert table.names()[0] == "Ada" and city_of(table.clients[0]) == city_of(table.game)


def test_names_stay_short_plain_and_distinct(table, capsys):
    for name in ("\x1b[31mEve\n12:00 admin\u202e", "Ada", "x" * 9999, " \t", "<b>%s</b>##a"):
        table.stranger(name=name)
    assert table.names()[1:] == ["[31mEve 12:00 admin", "Ada (3)", "x" * 24, "Player 5", "<b>%s</b>##a"]
    log = capsys.readouterr().err.splitlines()[-5:]
    assert all(line.isprintable() and line.endswith("joined") for line in log)


def recorded_frames(folder):
    """Frames with something of everything."""
    main = """
        function on_start()
          game.spawn("box", {light = {reach = 3}, name = "a", tags = "b", sound = {file = "hit", loop = true}})
          game.spawn_horde(9).model = "box"
          game.add_pond({1, 0, 1}) game.share("k", 1) game.sound.music("theme") game.sound.set_volume("music", 0.5)
          for _, wall in ipairs(game.city.buildings[1].floors[1].walls) do wall:damage(999) end
        end
        function on_tick() game.blast({1, 1, 1}, 1, 1) game.particles({1, 1, 1}) game.send("m", {1}) end
        function on_ui() ui.panel() ui.slider("s", 1, 0, 2) ui.end_panel() ui.hud_text("t", "top", {size = 9}) end
    """
    table, reader = Table(project(folder, main)), wire.FrameReader()
    table.join()
    table.step(8)
    eve = table.stranger()
    table.step(2)
    return [reader.read(message) for message in eve.receive()[1:]]


def told(source, frames, seat=1):
    """A game that has joined a server which says these things."""
    listener = (net := glowtown.modules.MemoryTransport()).listen("mock", 0, None, None)
    (game := glowtown.Game(source, net=net, join=listener.address)).step()
    [far], writer = listener.accept(), wire.FrameWriter()
    far.send(wire.WELCOME + wire.to_json({"seat": seat, "token": "t"}))
    for frame in frames:
        far.send(frame if isinstance(frame, bytes) else writer.write(frame))
    game.step(len(frames) + 1)
    internals(game).simulation.snapshot(0.5)
    return game


def places_in(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*path, key)
        yield from places_in(item, (*path, key))


@pytest.mark.filterwarnings("ignore::glowtown.GlowtownWarning")
def test_a_fuzzed_server_causes_a_clear_error_or_none(tmp_path):
    frames, chance, errors = recorded_frames(tmp_path), random.Random(5), 0
    assert {"world", "looks", "game", "sounds", "shots", "bursts", "messages"} <= frames[0].notes.keys()
    assert told(tmp_path, frames).player.number == 2
    places = list(places_in(frames[0].notes))
    wild = [None, True, -1, 0, 3, 1e300, 10**30, "", "x", "../x", [], [[]], {}, {"a": 1}, [1, 2, 3]]
    for _ in range(200):
        notes, tables = copy.deepcopy(frames[0].notes), list(frames[0].tables)
        if chance.random() < 0.3:
            tables[index] = mutated(chance, tables[index := chance.randrange(5)])
        else:
            holder, (*path, last) = notes, chance.choice(places)
            for key in path:
                holder = holder[key]
            holder[last] = chance.choice(wild)
        try:
            told(tmp_path, [replace(frames[0], notes=notes, tables=tables), *frames[1:]])
        except GlowtownError as error:
            errors += 1
            assert str(error).isprintable()
    assert 40 < errors < 190


@pytest.mark.parametrize("message", [b"", b"Fjunk", b"W{}", b"B[]", b'B{"reason":"\\u001b[2J","fault":true}'])
def test_nonsense_from_a_server_is_a_clear_error(tmp_path, message):
    with pytest.raises(GlowtownError, match=r"^memory://mock:1: (the server sent something|\\x1b)"):
        told(project(tmp_path), [message])


def test_a_server_can_name_no_file_outside_the_game_and_call_nothing_but_widgets(tmp_path):
    [frame, *_], secret = recorded_frames(game := tmp_path / "game"), save_box(tmp_path, "secret")
    shutil.copy(VILLAGE, tmp_path / "secret.png")

    def tell(group, changes):
        notes = frame.notes | {group: changes if isinstance(changes, list) else frame.notes[group] | changes}
        return told(game, [replace(frame, notes=notes)])

    for name in (str(secret), "../secret.obj", secret.as_uri()):
        with pytest.warns(glowtown.GlowtownWarning, match="not allowed"):
            client = tell("looks", {"1": [{"model": name, "name": "it"}, None]})
            internals(client).models.manager.wait(internals(client).models.on_show(internals(client).simulation.world))
        assert client.find("it").model.state == "failed"
    with pytest.warns(glowtown.GlowtownWarning, match="not allowed"):
        tell("game", {"music": ["../secret.obj", 1, 0], "ui": [["image", 0, ["../secret.png"], {}]]})
    with pytest.raises(GlowtownError, match='no level "secret"'):
        tell("level", ["play", "../secret.png", False, 0, ""])
    for call in ("__init__", "_frames", "__class__"):
        with pytest.raises(GlowtownError, match="unknown ui calls"):
            tell("game", {"ui": [[call, 0, [], {}]]})


def test_a_client_gives_up_on_a_server_that_stays_away(table):
    table.server._host._lobby._listener.close()
    with pytest.raises(GlowtownError, match="the connection is lost"):
        for _ in range(75):
            table.now += 1
            table.clients[0].step()


def test_a_client_that_was_too_busy_to_say_hello_in_time_dials_again(table):
    game = glowtown.Game(table.source, net=Slow(table, 2), join=table.server.address, name="Bob")
    internals(game).driver.connection._clock = lambda: table.now
    game.step()
    table.step(330)
    table.clients.append(game)
    table.until(lambda: table.names() == ["Ada", "Bob"])


def test_content_is_the_same_in_a_pack_and_with_other_line_endings_or_stray_files(tmp_path):
    game = project(
        tmp_path / "game", 'require("rules")\nlocal model = "crate.obj"\n', **{"scripts/rules.lua": "-- a\n"}
    )
    save_box(game, "crate")
    original = content_of(game)
    assert glowtown_cli("pack", game, "-o", tmp_path / "game.zip").returncode == 0
    for path in [*game.rglob("*.lua"), game / "crate.obj", game / "level.json"]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (game / "notes.txt").write_text("mine")
    assert content_of(game) == content_of(tmp_path / "game.zip") == original
    seen = {original}
    for change in (
        lambda: (game / "scripts" / "rules.lua").write_text("-- b"),
        lambda: (game / "scripts" / "client.lua").write_text("-- c"),
        lambda: save_box(game, "crate", high=(2, 2, 2)),
        lambda: save_map(game, "HHH HHH HHH"),
    ):
        change()
        seen.add(content_of(game))
    assert len(seen) == 5


def test_the_commands_serve_join_and_refuse(tmp_path):
    game = ROOT / "examples" / "together"
    with real_server(game, "--code", "sesame") as server:
        assert server.address.startswith("ws://127.0.0.1:")
        joining = "play", game, "--join", server.address, "--headless", "--ticks", 10
        refused = glowtown_cli(*joining)
        assert refused.returncode == 1 and "needs a join code" in refused.stderr
        report = glowtown_json(
            *joining, "--code", "sesame", "--name", "Ada", "--shot", tmp_path / "a.png", "--size", "64x64"
        )
    assert (report["players"], report["agents"], report["ticks"]) == (1, 300, 10) and (tmp_path / "a.png").exists()
    assert report["city_hash"] == server.report["city_hash"] and '"Ada" (player 1) left' in server.log
    assert glowtown_json("serve", game, "--port", 0, "--ticks", 2)["ticks"] == 2
