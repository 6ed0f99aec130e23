"""F3, in whole frames on real GL, with a clock that only the test moves."""

import contextlib

import pytest
from hosts.test_hud import Player
from net.rig import project

from glowtown.core.stopwatch import Stopwatch
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.events import Button
from glowtown.hosts.game import internals, start_game
from glowtown.project.sources import Request
from glowtown.runtime.runtime import load

F3 = Button("F3", True), Button("F3", False)
MAIN = """
    function on_start() game.spawn_horde(20, {at = {{20, 0, 30}}}) end
    function on_tick() print("3") end
    function on_ui() print("5") end
"""


class Clock:
    seconds, readings = 0.0, 0

    def __call__(self):
        self.readings += 1
        return self.seconds

    def spend(self, ms):
        self.seconds += float(ms) / 1000


@pytest.fixture
def play(device, tmp_path):
    with contextlib.ExitStack() as stack:
        folder = project(tmp_path, MAIN)

        def play():
            runtime, clock = load(Request(str(folder))), Clock()
            runtime.stopwatch, runtime.output = Stopwatch(clock), clock.spend
            stack.callback(internals(start_game(runtime)).close)
            return Player(stack.enter_context(contextlib.closing(ResourceScope(device))).device, runtime), clock

        yield play


def test_time_goes_to_the_module_that_spent_it(play):
    player, clock = play()
    player.between_frames = lambda: clock.spend(185)
    simulation = player.runtime.simulation
    simulation.horde.step, simulation.bodies.step = (lambda: clock.spend(6)), (lambda: clock.spend(1))
    player.run(*F3, frames=5)
    shown = {name: (value, share) for name, value, share in player.session.profiler.figures}
    spent = {"Scripts": 3, "UI": 5, "Hordes": 6, "Physics": 1, "Waiting": 185, "Render": 0, "Simulation": 0}
    for name, ms in spent.items():
        assert shown[name] == (f"{ms}.0 ms", pytest.approx(ms / 200)), name
    assert shown["Frame"] == shown["Slowest"] == ("200.0 ms", None)
    assert shown["Quality"] == ("low", None)
    assert len(player.find((102, 204, 255), within=2)) == pytest.approx(54 * 8, abs=24)  # the bars fill one track


def test_it_reads_no_clock_while_off_and_changes_nothing_while_on(play):
    (plain, plain_clock), (watched, clock) = play(), play()
    plain.run(frames=6)
    watched.run(*F3, frames=3).run(*F3, frames=1)
    readings = clock.readings
    watched.run(frames=2)
    assert clock.readings == readings > plain_clock.readings == 0
    assert watched.runtime.simulation.state_hash() == plain.runtime.simulation.state_hash()
    assert (watched.picture() == plain.picture()).all()
