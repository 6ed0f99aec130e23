"""Imaginary machines, whose frames wait for the screen's next refresh."""

import math
from collections import Counter

import pytest

from glowtown.hosts.adaptive_quality import AdaptiveQuality, Display

SIZE = 800, 1600
WORK = {"high": 1, "medium": 0.65, "low": 0.4}
BEST, WORST = ("high", 1), ("low", 0.5)


def run(adaptive, seconds, gpu=0.005, cpu=0.002, ticks=0.0, hertz=60):
    """How long it spends on each step. `gpu` is a frame's cost at the best one; `ticks` are part of `cpu`."""
    spent = Counter()
    while spent.total() < seconds:
        step = adaptive.quality, adaptive.scale(SIZE)
        frame = math.ceil(max(gpu * WORK[step[0]] * step[1] ** 2, cpu) * hertz) / hertz
        adaptive.note_frame(frame, ticks)
        spent[step] += frame
    return spent


def card(**display):
    return AdaptiveQuality(False, Display(**display))


@pytest.mark.parametrize(
    ("gpu", "expected"),
    [(0.015, BEST), (0.02, ("medium", 1)), (0.033, ("medium", 0.7)), (0.07, ("low", 0.7)), (0.15, WORST), (1, WORST)],
)
def test_it_stays_on_the_best_step_that_holds_sixty_frames_a_second(gpu, expected):
    spent = run(card(), 600, gpu)
    assert spent[expected] > 570


@pytest.mark.parametrize("machine", [{"hertz": 30}, {"hertz": 50}, {"cpu": 0.04}])
def test_steps_that_win_nothing_are_undone_and_not_tried_again(machine):
    adaptive = card()
    assert not any(quality == "low" for quality, _ in run(adaptive, 12, **machine))
    assert set(run(adaptive, 300, **machine)) == {BEST}
    assert run(adaptive, 60, gpu=0.1, **machine)[BEST] < 5, "until the card is the limit after all"


def test_a_known_slow_screen_a_heavy_game_and_a_stall_cost_no_trial():
    assert set(run(card(refresh_seconds=1 / 30), 30, hertz=30)) == {BEST}
    assert set(run(card(), 30, cpu=0.045, ticks=0.04)) == {BEST}
    run(adaptive := card(), 2)
    adaptive.note_frame(30, 0)
    assert set(run(adaptive, 10)) == {BEST}


def test_it_climbs_back_after_a_heavy_spell():
    run(adaptive := card(), 20, gpu=0.15)
    assert (adaptive.quality, adaptive.scale(SIZE)) == WORST
    run(adaptive, 100)
    assert (adaptive.quality, adaptive.scale(SIZE)) == BEST


def test_a_phone_starts_lower_never_reaches_high_and_has_its_pixels_capped():
    assert list(run(phone := card(is_phone=True), 200)) == [("medium", 0.7), ("medium", 1)]
    assert 2048 * 1536 * phone.scale((2048, 1536)) ** 2 == pytest.approx(1.4e6)


def test_a_software_renderer_stays_as_it_is():
    assert set(run(AdaptiveQuality(True, Display(is_phone=True)), 30, gpu=0.5)) == {("low", 1)}
