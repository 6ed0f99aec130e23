"""A client sees and hears what the server's world holds."""

import shutil

import numpy as np
import pytest
from net.rig import Slow, Table, city_of, project
from support import ROOT, TOWN, VILLAGE, save_box, save_map

import glowtown
from glowtown.hosts.game import internals
from glowtown.world.actions import Actions


def snapshot(game):
    return internals(game).simulation.snapshot()


def looks(game):
    entities = internals(game).entities
    visuals, found = entities.visuals, {}
    for row in entities.rows():
        model = visuals.model_of(row) and visuals.model_of(row).request.path
        parts = visuals.playbacks.get(row), entities.lights.get(row), entities.names.of_row.get(row)
        found[entities.ids.item(row)] = model, entities.get(row, "look").visible, *parts, entities.tags.of_row.get(row)
    return found


def assert_same_entities(client, game):
    assert looks(client) == looks(game)
    mine, theirs = internals(client).entities, internals(game).entities
    rows = [mine.row_of(each) for each in theirs.ids[theirs.rows()].tolist()]
    assert mine.poses[rows] == pytest.approx(theirs.poses[theirs.rows()], abs=2e-3)
    assert mine.visuals.shades[rows] == pytest.approx(theirs.visuals.shades[theirs.rows()], abs=3e-3)


def test_damage_barricades_repairs_and_rubble_reach_early_and_late_players():
    table = Table(VILLAGE)
    early, untouched, buildings = table.join(), city_of(table.game), table.game.city.buildings
    for wall in buildings[0].floors[0].walls:
        wall.damage(1000)
    table.until(lambda: snapshot(early).falls)
    assert snapshot(early).falls[0].floor == snapshot(table.game).falls[0].floor
    first, second, third = buildings[-1].floors[0].walls[1:6:2]
    for wall, amount in ((first, 1000), (second, 5), (third, 1000)):
        wall.damage(amount)
    table.step(3)
    first.barricade(50)
    third.repair()
    table.step(120)
    late = table.join()
    assert internals(late).simulation.city.rubble.any() and snapshot(early).bursts
    assert city_of(early) == city_of(late) == city_of(table.game) != untouched
    assert snapshot(early).scorches == snapshot(late).scorches == snapshot(table.game).scorches != ()


@pytest.mark.parametrize("seed", range(3))
def test_entities_match_after_any_changes(tmp_path, seed):
    save_box(tmp_path, "crate")
    table, chance, alive = Table(project(tmp_path)), np.random.default_rng(seed), []
    game, early = table.game, table.join()
    changes = (
        lambda each: setattr(each, "position", chance.uniform(-50, 50, 3)),
        lambda each: setattr(each, "scale", float(chance.choice([0.001, 2, 30]))),
        lambda each: setattr(each, "colour", chance.random(3)),
        lambda each: setattr(each, "visible", not each.visible),
        lambda each: setattr(each, "model", [None, "sphere", "crate.obj"][chance.integers(3)]),
        lambda each: setattr(each, "name", f"n{chance.integers(5)}"),
        lambda each: setattr(each, "tags", ["a", "b"][: chance.integers(3)]),
        lambda each: each.turn(chance.uniform(0, 360)),
        lambda each: each.add_light(reach=chance.uniform(1, 9)),
        lambda each: each.remove_light(),
        lambda each: each.destroy(),
    )
    for _ in range(80):
        alive = [each for each in alive if each.exists] + [game.spawn("box") for _ in range(chance.integers(1, 3))]
        for index in chance.integers(len(alive), size=4):
            if alive[index].exists:
                changes[chance.integers(len(changes))](alive[index])
        table.step()
        assert_same_entities(early, game)
    assert_same_entities(table.join(), game)


def test_animation_weather_ponds_shots_particles_camera_and_pause_arrive(tmp_path):
    level = {"level.json": {"objects": [{"model": "box", "animation": "Walk"}]}}
    table = Table(project(tmp_path, **level))
    game, client = table.game, table.join()
    game.time_of_day, game.fog, game.show_hints = 21.25, 0.5, False
    game.add_pond((3, 0, 4), 2)
    game.camera.place((1, 9, 1), (5, 0, 5))
    game.particles((1, 2, 3), colour="red", count=7)
    game.blast((2, 1, 2), 1, 1)
    table.step(3)
    mine, theirs = snapshot(client), snapshot(game)
    assert (mine.weather, mine.camera, mine.shots) == (theirs.weather, theirs.camera, theirs.shots)
    assert [vars(pond) for pond in mine.ponds] == [vars(pond) for pond in theirs.ponds] != []
    assert sorted(burst.count for *_, burst in mine.bursts) == sorted(burst.count for *_, burst in theirs.bursts)
    assert looks(client) == looks(game) and looks(client)[1][2].name == "Walk"
    game.paused, place = True, client.player.position
    table.step(2)
    table.step(9, {client: {"move": (0, 1)}})
    assert (client.paused, client.show_hints, client.ticks, client.player.position) == (True, False, game.ticks, place)


def test_each_player_may_have_their_own_camera(tmp_path):
    table = Table(project(tmp_path))
    ada, bob = table.join(), table.join()
    table.game.players[1].camera.follow(table.game.spawn("box", position=(9, 0, 9)))
    table.step(2)
    assert (snapshot(ada).watched, snapshot(bob).watched) == (ada.player.position, (9, 0, 9))
    table.game.camera.mode = "orbit"
    table.step(2)
    assert (ada.camera.mode, bob.camera.mode, snapshot(bob).watched) == ("orbit", "orbit", (9, 0, 9))


def test_sounds_are_played_once_and_a_late_player_hears_only_loops_and_music(tmp_path):
    def playing(game):
        voices = internals(game).sound.voices
        return voices._music and voices._music.name, [(cue.name, cue.position) for cue in voices._effects]

    table = Table(project(tmp_path))
    game, early = table.game, table.join()
    game.sound.music("theme")
    game.sound.play("missing.wav")  # whoever tries to play it gives a warning
    source = game.spawn(None, position=(1, 2, 3))
    game.sound.play("hit", at=source, loop=True)
    with pytest.warns(glowtown.GlowtownWarning, match="missing.wav") as warned:
        table.step(2)
        source.position = 4, 5, 6
        late = table.join()
        table.step(2)
    assert len(warned) == 1
    assert playing(early) == playing(late) == ("theme", [("hit", (4, 5, 6))])
    source.destroy()
    table.step(3)
    assert playing(early) == playing(late) == ("theme", [])


def test_only_nearby_agents_are_sent_and_they_are_close_to_the_truth():
    table = Table(TOWN)
    game, client = table.game, table.join()
    x, _, z = game.player.position
    near = game.spawn_horde(300, at=(x, 0, z), spread=40, kind="runner")
    game.spawn_horde(200, at=(x + 300 if x < 384 else x - 300, 0, z)).wander([])
    near.chase(game.player)
    table.step(40)
    near.nearest((x, 0, z)).damage(1000)
    table.step(5)
    [mine], theirs = snapshot(client).crowds, snapshot(game).crowds[0]
    assert (len(mine), internals(client).driver.agents) == (300, 499)
    assert np.abs(mine.position - theirs.position).max() < 0.8
    for column in ("state", "look", "variety", "size"):
        assert getattr(mine, column).tolist() == getattr(theirs, column).tolist()
    assert mine.speed.mean() == pytest.approx(theirs.speed.mean(), rel=0.3)


def test_a_press_of_5000_stays_within_50_kb_a_second_and_the_nearest_are_the_truest():
    table = Table(TOWN)
    game, client = table.game, table.join()
    game.spawn_horde(5000, at=game.player.position, spread=50, kind="runner").chase(game.player)
    table.step(60)
    before = table.server._host.sent_bytes
    table.step(60)
    assert (table.server._host.sent_bytes - before) / 2 < 50_000
    [mine], [theirs] = snapshot(client).crowds, snapshot(game).crowds
    error = np.hypot(*(mine.position - theirs.position).T)
    metres = np.hypot(*(theirs.position - game.player.position[::2]).T)
    assert error[metres < 8].mean() < 0.3 and error.mean() < 2


def test_your_own_walk_is_shown_at_once_and_never_pulled_back(tmp_path):
    table = Table(project(tmp_path))
    client, path = table.join(net=Slow(table, 5)), []
    start = client.player.position
    for _ in range(50):  # into the house's wall, and along it
        table.step(1, {client: {"move": (1, 0.2)}})
        path.append(client.player.position)
    assert path[0][0] > start[0] + 0.17 and np.diff([x for x, _, _ in path[:35]]).min() > 0.17
    table.step(20)
    assert path[-1] == pytest.approx(table.game.player.position, abs=0.01)
    table.game.player.position = 3, 0, 27
    table.step(20)
    assert client.player.position == pytest.approx((3, 0, 27), abs=0.01)


def test_inputs_that_come_late_in_a_bunch_are_caught_up_on(tmp_path):
    table = Table(project(tmp_path))
    client = table.join()
    table.game.player.speed = 1
    table.step(3)
    start = client.player.position[2]
    table.server.step(40)
    for _ in range(40):
        internals(client).tick([Actions(move=(0, 1))])
    table.step(45, {client: {"move": (0, 1)}})
    assert client.player.position[2] - start == pytest.approx(85 / 30, abs=0.01)
    assert client.player.position[2] - table.game.player.position[2] < 4 / 30


def test_others_are_drawn_between_ticks(tmp_path):
    table = Table(project(tmp_path))
    ada, bob = table.join(), table.join()
    table.step(5, {bob: {"move": (0, -1)}})
    early, middle, late = (internals(ada).simulation.snapshot(blend).players.position[1, 2] for blend in (0, 0.5, 1))
    assert (early - middle, middle - late) == pytest.approx((5.5 / 60, 5.5 / 60), abs=2e-3)


def test_a_dropped_player_comes_back_as_themself_to_the_city_as_it_stands(tmp_path):
    table = Table(project(tmp_path))
    game, ada, bob = table.game, table.join("Ada"), table.join("Bob")
    mended, broken = game.city.buildings[0].floors[0].walls[1:4:2]
    mended.damage(1000)
    doomed = game.spawn("box")
    game.players[1].share("coins", 3)
    table.step(20, {bob: {"move": (0, -1)}})
    table.step(3)
    place, city = bob.player.position, internals(bob).simulation.city
    internals(bob).driver.connection._connection.close()
    table.step(3)
    assert (table.names(), internals(bob).driver.status) == (["Ada"], "Connection lost. Reconnecting...")
    assert snapshot(ada).players.enabled.tolist() == [True, False]
    mended.repair()
    broken.damage(1000)
    doomed.destroy()
    game.spawn("sphere")
    table.until(lambda: not internals(bob).driver.status)
    assert (table.names(), bob.player.number, bob.player.shared("coins")) == (["Ada", "Bob"], 2, 3)
    assert bob.player.position == pytest.approx(place, abs=0.01) and internals(bob).simulation.city is city
    assert city_of(bob) == city_of(game)
    assert_same_entities(bob, game)


def test_levels_and_saves_carry_every_player(tmp_path):
    shutil.copy(VILLAGE, project(tmp_path) / "village.png")
    table = Table(tmp_path, seed=5)
    game, ada = table.game, table.join()
    game.save("alone")
    bob = table.join()
    game.load_level("village")
    table.step(9, {bob: {"move": (0, 1)}})
    game.city.buildings[0].floors[0].walls[1].damage(1000)
    table.step(3)
    game.save()
    saved = city_of(game), bob.player.position
    game.load("alone")
    table.step(3)
    assert (ada.level, len(ada.players), city_of(ada)) == ("level", 2, city_of(game))
    assert 0 < np.linalg.norm(np.subtract(ada.player.position, bob.player.position)) < 3
    game.load()
    cat = table.join()
    assert (bob.level, city_of(bob), city_of(cat)) == ("village", saved[0], saved[0])
    assert bob.player.position == pytest.approx(saved[1], abs=0.01)
    alone = glowtown.Game(tmp_path)
    assert alone.load() and (len(alone.players), city_of(alone)) == (1, saved[0])
    alone.step()


def test_a_later_level_that_differs_is_named(tmp_path):
    mine, theirs = project(tmp_path / "mine"), project(tmp_path / "theirs")
    save_map(mine, "HHH HHH HHH", "next.png")
    save_map(theirs, "HHHH HHHH HHHH", "next.png")
    table = Table(theirs)
    table.join(source=mine)
    table.game.load_level("next")
    with pytest.raises(glowtown.GlowtownError, match='content differs: its level "next"'):
        table.step(2)


@pytest.mark.parametrize("name", ["coins", "crates.lua", "demolition.lua", "orrery.lua", "siege.lua", "swing.lua"])
def test_a_game_for_one_can_be_served(name):
    table = Table(ROOT / "examples" / name)
    clients = table.join(), table.join()
    table.step(100)
    table.game.paused = True
    table.step(3)
    for client in clients:
        assert city_of(client) == city_of(table.game)
        assert_same_entities(client, table.game)
