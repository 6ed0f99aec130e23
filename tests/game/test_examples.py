"""Every example runs, and does what it says."""

import runpy

import pytest
from support import ROOT, glowtown_cli, pixels_of

import glowtown
from glowtown.drivers.bots.controller import BotController
from glowtown.hosts.game import internals, start_game
from glowtown.project.sources import Request
from glowtown.runtime.runtime import load
from glowtown.world.actions import Actions

EXAMPLES = ROOT / "examples"
NOT_GAMES = "art", "town.png", "__pycache__"
PUZZLE_PARS = {"Downhill": 2, "Drawbridge": 2, "Switch": 3, "Catapult": 2}


def hold(game, ticks, **actions):
    for _ in range(ticks):
        internals(game).tick_unseen([Actions(**actions)])


def orrery(game):
    game.step(90)
    assert game.find("earth").position == pytest.approx((0, 0, -6))


def crates(game):
    game.step(240)
    assert max(crate.position[1] for crate in game.tagged("crate")) < 5


def swing(game):
    game.step(120)
    assert sum(abs(block.position[0] - 1.5) > 1 for block in game.tagged("block")) >= 2


def demolition(game):
    game.step(89)
    assert all(wall.health for wall in game.city.buildings[0].floors[0].walls)
    game.step(300)
    assert not game.city.buildings[0].floors[0].standing


def paintball(game):
    hold(game, 5, held=frozenset({"paint"}), pointer=((0, 1, 9), (0, 0, -1)))
    assert [each.position for each in game.tagged("target") if each.colour != (1, 1, 1)] == [pytest.approx((0, 1, 0))]


def menus(game):
    game.load_level("town")
    hold(game, 3, held=frozenset({"pause"}))
    assert game.paused


def coins(game):
    hold(game, 200, move=game.player.aim[::2])
    assert game.tagged("coin") == []


def puzzle(game):
    """Left alone, each level comes to rest unsolved. A wrong move loses, and a retry sets the level up again."""

    def click(label):
        internals(game).ui.click = label
        game.step(3)
        return internals(game).ui.buttons

    def knock(name, miss=0):
        x, y, _ = game.find(name).position
        hold(game, 1, held=frozenset({"knock"}), pointer=((x + miss, y, 9), (0, 0, -1)), device="touch")
        game.step()

    for level in PUZZLE_PARS:
        click(level)
        game.step(100)
        assert (game.find("ball").sleeping, game.stored(level)) == (True, None)
        knock(game.tagged("wood")[-1].name)
        assert "Switch" in click("Levels")
    click("Switch")
    knock("chock", miss=-0.6)
    game.step(120)
    assert (game.find("ball").position[1] < 1, game.stored("Switch")) == (True, None)
    click("Retry")
    assert game.find("chock")


def siege(game):
    game.step(900)
    assert any(wall.health == 0 for wall in game.city.walls_near(game.player.position, 100))


def together(game):
    hold(game, 2, held=frozenset({"flare"}))
    game.step(2)
    assert (game.player.shared("health"), len(internals(game).simulation.world.bursts)) == (100, 1)
    game.step(600)
    assert game.player.shared("health") < 100


def scope(game):
    game.step(5)
    game.camera.direction = game.tagged("lantern")[0].position - game.camera.position
    game.input.press("fire")
    game.step(20)
    assert len(game.tagged("lantern")) == 39
    assert game.find("gun").forward == pytest.approx(game.camera.direction)


def blocks(game):
    def aimed_at():
        return game.raycast(game.camera.position, game.camera.direction).entity

    game.step(20)
    ground = aimed_at()
    hold(game, 1, wheel=1)
    hold(game, 1, held=frozenset({"fire"}))
    built = aimed_at()
    assert (built.position, built.region) == (ground.position + glowtown.Vec3(0, 1, 0), [32, 0, 16, 16])
    hold(game, 1, held=frozenset({"dig"}))
    assert (built.exists, aimed_at()) == (False, ground)


def terrain(game):
    def height():
        return game.raycast((5, 40, 5), (0, -1, 0), ignore=game.find("ball")).position.y

    before = height()
    hold(game, 15, held=frozenset({"fire"}), pointer=((5, 40, 5), (0, -1, 0)))
    assert height() == pytest.approx(before + 4, abs=0.1)
    game.step(60)
    assert game.find("ball").position.y > 0


def sprites(game):
    hold(game, 5)
    hold(game, 35, move=(1, 0), held=frozenset({"jump"}))
    assert len(game.tagged("coin")) < 12
    hold(game, 2, move=(-1, 0))
    [score] = game.find("fox").children
    assert (game.find("fox").tiling, score.text) == ([-1, 1], f"{len(game.tagged('coin'))} to go")


def dissolve(game):
    game.step(90)
    assert [game.find(name).shader_values["amount"] for name in ("box", "sphere")] == [0.5, 1]


def ten_thousand(game):
    game.step()
    assert [len(group.poses) for group in internals(game).simulation.snapshot().entities] == [10_000]


def own_module(game):
    game.step(60)
    assert game.find("cube").forward == pytest.approx((1, 0, 0))


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.iterdir() if path.name not in NOT_GAMES))
def test_an_example(name, tmp_path):
    path = EXAMPLES / name
    game = runpy.run_path(str(path))["game"] if path.suffix == ".py" else glowtown.Game(path)
    globals()[path.stem](game)
    assert pixels_of(glowtown.screenshot(game, tmp_path / "a.png", size=(160, 100), quality="low")).std() > 15


def test_the_puzzles_bot_points_and_clicks_its_way_through_each_level_in_par():
    BotController(runtime := load(Request(str(EXAMPLES / "puzzle"))), "solver")
    game = start_game(runtime)
    while not game.stored("Catapult") and game.time < 50:
        game.step(30)
    assert {level: game.stored(level) for level in PUZZLE_PARS} == PUZZLE_PARS


def test_the_empty_template_is_a_game_with_no_city(tmp_path):
    assert glowtown_cli("new", tmp_path, "--template", "empty").returncode == 0
    game = glowtown.Game(tmp_path)
    [hero] = [each for each in game.near((0, 0, 0), 50) if each.body_kind == "character"]
    hold(game, 30, move=(-1, 0))
    assert hero.position == pytest.approx((-6, 1, 2), abs=0.3)
    hold(game, 10, held=frozenset({"jump"}))
    assert (hero.position[1] > 2, game.city.width, game.player.enabled) == (True, 0, False)
