import pytest
from playtest.games import make_game, report_of
from support import ONE_HOUSE

RIVER = """
    @...~~~~~~..
    ....~~~~~~.z
    HHH.~~~~~~.z
    HHH.~~~~~~..
    HHHz~~~~~~..
"""
BRIDGED = RIVER.replace("@...~~~~~~", "@...######")
BOARD_UP = """
    for _, wall in ipairs(game.city.buildings[1].floors[1].walls) do
      wall:barricade()
    end
"""


def goal_at(x, z):
    return f'goal = game.spawn("box", {{position = vec3({x}, 0, {z}), tags = {{"goal"}}}})\n'


@pytest.mark.parametrize(
    ("drawing", "main", "found"),
    [
        (BRIDGED, goal_at(34, 13), []),
        (RIVER, goal_at(34, 13), [("spawn_cut_off", "error", 34.5, 4.5), ("goal_unreachable", "error", 34, 13)]),
        (BRIDGED, goal_at(14, 13), []),
        (BRIDGED, goal_at(-5, 13), [("goal_unreachable", "error", -5, 13)]),
        (BRIDGED, goal_at(-5, 13) + "game.after(1.1, function() goal.position = vec3(13, 0, 9) end)", []),
        (BRIDGED, f"game.after(1.1, function() {goal_at(-5, 1)} end)", [("goal_unreachable", "error", -5, 1)]),
        (ONE_HOUSE, goal_at(19, 13), []),
        (ONE_HOUSE, goal_at(19, 13) + BOARD_UP, [("goal_walled_in", "note", 19, 13)]),
        (ONE_HOUSE.replace(".@..HHHHH", ".@..HHzHH"), BOARD_UP, [("spawn_walled_in", "note", 19.5, 13.5)]),
        (ONE_HOUSE, BOARD_UP + "game.player.position = vec3(19, 0, 13)", [("start_walled_in", "note", 19, 13)]),
        ("~~~HHH ~@~HHH ~~~HHH", goal_at(13, 4), [("start_in_water", "error", 4.5, 4.5)]),
        (RIVER, "game.player.position = vec3(20, 0, 5)", [("start_in_water", "error", 20, 5)]),
    ],
    ids=[
        *("bridged", "across a river", "moored", "off the map", "sailing in", "appearing late", "through a door"),
        *("goal boarded up", "spawn boarded up", "start boarded up", "start painted on water", "start moved to water"),
    ],
)
def test_what_is_found(tmp_path, drawing, main, found):
    report = report_of(make_game(tmp_path, main, drawing, idle=""), tmp_path / "out", "--runs", 1, "--ticks", 70)
    assert report["errors"] == []
    assert [(each["kind"], each["severity"], *each["position"]) for each in report["findings"]] == found
