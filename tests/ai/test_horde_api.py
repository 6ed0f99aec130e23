"""What scripts can do with hordes."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from ai.scenes import HOUSE, indoors, play, record_attacks, seal, simulation
from support import glowtown_json, save_box, save_map

import glowtown
from glowtown.hosts.game import internals
from glowtown.world.actions import IDLE
from glowtown.world.crowd import Blows
from glowtown.world.events import Crush

ROW = [(10, 0, 0), (13, 0, 0), (16, 0, 0)]


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_DATA_DIR", str(tmp_path / "data"))


def test_agents_start_at_the_spawn_marks_on_dry_land(tmp_path):
    game = play(tmp_path, "z~~~~~.... .~~~~~.... .......... .........z", (15, 0, 8))
    x, y, z = game.spawn_horde(60).positions.T
    assert (x < 15).sum() == 30 and not y.any()
    assert not ((x > 3) & (x < 18) & (z < 6)).any() and min(x.min(), z.min()) >= 0 and x.max() < 30 and z.max() < 12
    assert game.spawn_horde(1, at=(10, 0, 4)).positions.tolist() == [[10.5, 0, 7.5]]


def test_a_spread_never_reaches_into_a_building(tmp_path):
    game = play(tmp_path)
    horde = game.spawn_horde(300, at=(24, 0, 10), spread=9)
    assert 8 < np.linalg.norm(horde.positions - (24, 0, 10), axis=1).max() <= 9.001
    assert indoors(game, horde) == indoors(game, game.spawn_horde(300)) == 0


def test_queries_and_damage():
    game = glowtown.Game()
    horde, other, deaths = game.spawn_horde(3, at=ROW), game.spawn_horde(1, at=(5, 0, 0)), []

    @game.hook
    def on_deaths(horde, positions):
        deaths.append((horde, positions))

    horde.positions[:] = 0
    assert horde.positions.tolist() == [*map(list, ROW)] and game.hordes == [horde, other]
    assert horde.nearest((0, 0, 0)).position == ROW[0] and horde.nearest((0, 0, 0), 9) is None
    assert horde.raycast((0, 1, 0), (1, 0, 0)).distance == pytest.approx(9.64)
    assert game.raycast((0, 1, 0), (1, 0, 0)).agent.horde == other
    assert game.raycast((13, 9, 0), (0, -1, 0)).position == pytest.approx((13, 1.8, 0))
    assert horde.raycast((0, 2, 0), (1, 0, 0)) is horde.raycast((0, 1, 0), (-1, 0, 0)) is None

    first, last = horde.nearest(ROW[0]), horde.nearest(ROW[2])
    assert horde.damage(ROW[0], 8, 80, knock=40) == 2
    assert (horde.count, other.count, first.alive, last.health) == (1, 1, False, 20)
    game.step(10)
    assert deaths == [(horde, ROW[:2])] and last.position[0] > 16.7
    assert horde.raycast((0, 1, last.position[2]), (1, 0, 0)).agent == last
    with pytest.raises(ValueError, match="has died"):
        first.damage(1)
    horde.clear()
    game.step()
    assert (horde.count, other.count, len(deaths)) == (0, 1, 1)


def test_the_blaster_hits_agents_and_falling_buildings_crush_them(tmp_path):
    game = play(tmp_path, player=(2, 0, 40))
    horde = game.spawn_horde(2, at=[(30, 0, 40), (40, 0, 4)], kind="walker")
    internals(game).tick([replace(IDLE, fire=True, aim=(1, -0.02, 0))])
    assert horde.count == 1
    assert simulation(game).horde.crush(Crush((0, 0, 38, 9), 3, 99)) == 0
    assert simulation(game).horde.crush(Crush((38, 0, 42, 9), 3, 99)) == 1


def test_kinds_are_data_and_attacks_come_once_for_each_target_and_tick():
    game = glowtown.Game()
    game.define_kind("biter", like="runner", damage=7, attack_seconds=0.5)
    attacks, crate = record_attacks(game), game.spawn("box")
    horde = game.spawn_horde(8, at=(0, 0, 0), spread=1, kind="biter")
    horde.chase(crate)
    game.step(120)
    assert len({tick for tick, *_ in attacks}) == len(attacks) and max(count for *_, count in attacks) > 1
    assert all((target, damage) == (crate, 7 * count) for _, target, damage, count in attacks)
    assert 48 <= sum(count for *_, count in attacks) <= 64
    assert horde.nearest((0, 0, 0)).health == 25


def test_a_model_with_no_animations_offers_none(tmp_path):
    game = glowtown.Game()
    horde = game.spawn_horde(1)
    horde.model = game.load_model(save_box(tmp_path, "zombie")).wait()
    with pytest.raises(ValueError, match=r'no animation "Walk"\. There are none at all\.$'):
        horde.animation = "Walk"


def test_the_snapshot_blends_ticks_and_shows_the_dead_for_three_seconds(tmp_path):
    game = glowtown.Game()
    horde = game.spawn_horde(3, at=ROW, kind="brute")
    horde.chase((0, 0, 0))
    horde.model, horde.animation = str(save_box(tmp_path, "zombie")), "Walk"
    game.step(20)
    before = horde.positions[:, ::2]
    game.step()
    newcomers = game.spawn_horde(2)
    view, _ = simulation(game).snapshot(0.25).crowds
    newcomers.clear()
    np.testing.assert_allclose(view.position, before * 0.75 + horde.positions[:, ::2] * 0.25, atol=1e-5)
    assert view.look.tolist() == [2] * 3 and view.model is not None and view.clips.walk == "Walk"
    horde.nearest((0, 0, 0)).damage(1000)
    game.step(75)
    [view] = simulation(game).snapshot().crowds
    assert view.state.tolist() == [2, 0, 0] and view.state_seconds[0] == view.hurt_seconds[0] == pytest.approx(2.5)
    game.step(16)
    assert len(simulation(game).snapshot().crowds[0]) == 2


@pytest.mark.parametrize("ticks", [0, 3, 152])
def test_a_saved_game_has_the_same_future(tmp_path, ticks):
    def future(game):
        for step in range(6):
            game.player.position = 18 + 2 * step, 0, 18
            game.step(20)
        game.hordes[0].spawn(3)
        return simulation(game).state_hash()

    game = play(tmp_path, HOUSE + ("\n" + "." * 16) * 60)
    seal(game)
    game.define_kind("ram", speed=4, wall_damage=2.5)
    game.spawn_horde(150, at=[(24, 0, 8), (24, 0, 220)], kind="ram").chase(game.player)
    game.spawn_horde(30, at=(40, 0, 40))
    game.step(ticks)
    game.blast((43, 0, 43), 4, 70)
    game.save()
    saved, expected = simulation(game).state_hash(), future(game)
    for loaded in (game, glowtown.Game(tmp_path / "map.png")):
        assert loaded.load() and simulation(loaded).state_hash() == saved
        assert future(loaded) == expected


def test_a_damaged_save_changes_nothing(tmp_path):
    game = play(tmp_path)
    horde = game.spawn_horde(5)
    game.save()
    [file] = [path for path in (tmp_path / "data").rglob("*") if path.is_file()]
    file.write_text(file.read_text().replace("<f4", "<i4", 1))
    with pytest.raises(glowtown.GlowtownError, match="damaged"):
        game.load()
    assert horde.count == 5


def test_a_new_level_ends_hordes_but_keeps_kinds(tmp_path):
    (tmp_path / "levels").mkdir()
    save_map(tmp_path, HOUSE), save_map(tmp_path / "levels", HOUSE, "two.png")
    (tmp_path / "level.json").write_text("{}")
    (tmp_path / "game.toml").write_text("")
    game = glowtown.Game(tmp_path)
    game.define_kind("crawler", speed=0.5)
    old = game.spawn_horde(5)
    game.load_level("two")
    assert game.spawn_horde(2, kind="crawler").count == 2 and old.count == 0
    with pytest.raises(ValueError, match="level has ended"):
        old.chase(game.player)


def test_lua_drives_a_horde_and_play_counts_it(tmp_path):
    (script := tmp_path / "siege.lua").write_text("""
        function on_start()
          game.define_kind("sprinter", {like = "runner", speed = 8})
          horde = game.spawn_horde(12, {at = {{3, 0, 3}, {6, 0, 3}}, spread = 2, kind = "sprinter"})
          game.player.position = {5, 0, 12}
          horde:chase({game.player, {40, 0, 40}})
          horde:chase({40, 0, 40})
          horde:chase(game.player)
          assert(#horde.positions == 12 and #game.find_path(game.player, {24, 0, 18}) > 1)
        end
        function on_attack(target, damage)
          if target == game.player and horde.count > 9 then horde:nearest(target.position):damage(100) end
        end
        function on_deaths(which, positions) assert(which == horde and positions[1].y == 0) end
    """)
    assert (
        glowtown_json("play", save_map(tmp_path, HOUSE), "--headless", "--ticks", 120, "--script", script)["agents"]
        == 9
    )


def test_nothing_of_the_module_is_imported_until_it_is_needed(tmp_path):
    code = """if True:
        import glowtown, json, sys
        game = glowtown.Game(sys.argv[1])
        game.blast((9, 1, 9), 5, 50), game.raycast((1, 1, 1), (1, 0, 0)), game.step(5), game.save(), game.load()
        print(json.dumps([name for name in sys.modules if name.startswith("glowtown.ai")]))"""
    assert json.loads(subprocess.check_output([sys.executable, "-c", code, save_map(tmp_path, HOUSE)])) == []


def test_the_back_end_can_be_left_out_or_replaced(tmp_path):
    with pytest.raises(glowtown.GlowtownError, match="ai = true"):
        glowtown.Game(ai=False).spawn_horde(1)

    class Drift:
        def begin(self, ground):
            self.cell = ground.cell_metres

        def step(self, agents, situation):
            agents.position[0] += self.cell
            return Blows(on_parties=[(-1, 5)])

    game = glowtown.Game(ai=Drift())
    attacks, horde = record_attacks(game), game.spawn_horde(1, at=(0, 0, 0))
    game.step(2)
    assert horde.positions.tolist() == [[6, 0, 0]] and len(attacks) == 2


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda game: game.spawn_horde(-1), "count must be 0 or more"),
        (lambda game: game.spawn_horde(10**7), "at most 500,000"),
        (lambda game: game.spawn_horde(1, kind="runer"), "runner"),
        (lambda game: game.spawn_horde(1, at=[]), "one or more points"),
        (lambda game: game.spawn_horde(1, at=(1, 2)), "three numbers"),
        (lambda game: game.spawn_horde(1, spread=float("nan")), "spread must be"),
        (lambda game: game.spawn_horde(0).chase("me"), "a player, an entity, a point"),
        (lambda game: game.define_kind("fast", speed=99), "speed must be from 0 to 15"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake(glowtown.Game())
