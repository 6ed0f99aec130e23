"""What a long game leaves behind, by counts."""

import gc
import shutil
import weakref

from ai.scenes import HOUSE, simulation
from support import save_map

import glowtown
from glowtown.hosts.game import internals


def test_levels_that_have_ended_are_freed_even_though_lua_once_held_them(tmp_path):
    (tmp_path / "levels").mkdir()
    (tmp_path / "scripts").mkdir()
    shutil.copy(save_map(tmp_path, HOUSE), tmp_path / "levels" / "house.png")
    (tmp_path / "game.toml").write_text("version = 1")
    (tmp_path / "level.json").write_text('{"version": 1}')
    (tmp_path / "scripts" / "main.lua").write_text("""
        local ballast = string.rep("-", 1 << 23)  -- with a large heap, Lua is in no hurry to collect
        function on_level()
          game.spawn_horde(#ballast // (1 << 20)):chase(game.city.buildings[1].floors[1].walls[1].position)
        end
    """)
    game, cities = glowtown.Game(tmp_path), []
    gc.disable()
    try:
        for _ in range(5):
            game.load_level("house")
            game.step(5)
            cities.append(weakref.ref(simulation(game).city))
        assert game.hordes[0].count == 8
        assert [city() is not None for city in cities] == [False] * 4 + [True]
    finally:
        gc.enable()


def test_a_battle_keeps_nothing_of_its_dead_its_charges_or_its_searches(tmp_path):
    game = glowtown.Game(save_map(tmp_path, HOUSE))
    horde = game.spawn_horde(0)

    def objects_after_rounds(rounds):
        for _ in range(rounds):
            place = 3 + game.ticks // 10 % 14 * 3, 0, 36 + game.ticks // 140 % 4 * 3
            charge = game.spawn("sphere", position=place, tags=[f"charge {game.ticks}"], data={"fuse": 1})
            horde.spawn(20, at=place)
            horde.chase(charge)
            game.after(0.2, charge.destroy)
            assert game.find_path((3, 0, 3), place)
            game.step(10)
            horde.damage(place, 100, 1000)
        gc.collect()
        return len(gc.get_objects())

    settled = objects_after_rounds(30)
    assert objects_after_rounds(60) - settled < 30
    game.step(300)
    assert not len(simulation(game).horde.agents) and not len(internals(game).entities)
