"""Hordes as a player sees them, on real GL."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from gltf_samples import bending_bar, bending_bar_model, glb_of
from support import pixels_of, save_box, save_map

import glowtown
from glowtown.hosts.game import internals
from glowtown.render.camera.view import View
from glowtown.render.crowd.painter import level_ends
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.world.crowd import ATTACKING, DYING, DYING_SECONDS, Clips, CrowdView

SIZE = 320, 240
NEAR = View((15, 1, 19), (15, 1, 15))
EAST, SOUTH = (1, 0), (0, 1)


def crowd(position=((15, 15),), heading=SOUTH, model=None, animation=None, attack=None, death=None, **columns):
    count = len(position)
    floats = {
        "walked": 0,
        "speed": 1.7,
        "state_seconds": 0,
        "hurt_seconds": 99,
        "size": 1,
        "height": 0,
        "down_seconds": 99,
    }
    made = {name: np.full(count, columns.get(name, usual), np.float32) for name, usual in floats.items()}
    made |= {name: np.full(count, columns.get(name, 0), np.uint8) for name in ("state", "look", "variety")}
    headings = np.full((count, 2), heading, np.float32)
    return CrowdView(np.float32(position), headings, **made, model=model, clips=Clips(animation, attack, death))


def scattered(count, metres):
    return 15 + (np.random.default_rng(0).random((count, 2)) - 0.5) * metres


class Rig:
    """An empty road."""

    def __init__(self, device, jobs, folder, quality="low"):
        save_map(folder, "@#########" + " ##########" * 9)
        (folder / "legend.toml").write_text("[buildings]")
        (folder / "bar.glb").write_bytes(bending_bar())
        with warnings.catch_warnings(action="ignore"):
            self.game = glowtown.Game(folder / "map.png", legend=folder / "legend.toml")
        self.loaded, self.device = internals(self.game), device
        self.renderer = Renderer(
            device, self.loaded.simulation.city, jobs, replace(QUALITIES[quality].on(device), baked_shadow_side=0)
        )
        self.target = device.create_target(*SIZE, 1)

    def show(self, *crowds, view=NEAR):
        """Which pixels the crowds change. It also keeps the picture, and what they add to the counts."""
        empty, counts = self._frame((), view), self.renderer.counts
        self.pixels = self._frame(crowds, view)
        self.added = self.renderer.counts - counts
        return np.abs(self.pixels - empty).max(axis=2) > 30

    def asset(self, name):
        asset = self.loaded.load_model(name)
        self.loaded.models.manager.wait([asset])
        return asset

    def _frame(self, crowds, view):
        snapshot = replace(self.loaded.simulation.snapshot(), crowds=crowds)
        self.renderer.update(snapshot, True)
        self.renderer.draw(Scene(snapshot, view), self.target, SIZE)
        return self.device.read_pixels(self.target).astype(int)


@pytest.fixture
def rig(device, jobs, tmp_path):
    return Rig(device, jobs, tmp_path)


def extent(shown):
    """Left, right and top, in metres from the point that NEAR looks over."""
    rows, columns = np.nonzero(shown)
    metres = 4 * NEAR.fitted(SIZE).lens.up / (SIZE[1] / 2)
    left, right = (np.array([columns.min(), columns.max()]) - SIZE[0] / 2) * metres
    return left, right, 1 + (SIZE[1] / 2 - rows.min()) * metres


def test_a_walker_is_as_tall_as_a_person_and_reaches_the_way_that_it_faces(rig):
    for way in (1, -1):
        shown = rig.show(crowd(heading=(way, 0)))
        assert 1.5 < extent(shown)[2] < 1.95
        shown[SIZE[1] // 2 :] = False
        left, right, _ = extent(shown)
        assert (left + right) * way > 0.2


@pytest.mark.parametrize(
    "change",
    [{"walked": 0.4}, {"look": 1}, {"look": 2}, {"variety": 77}, {"state": ATTACKING, "state_seconds": 0.6}],
    ids=str,
)
def test_stride_look_variety_and_attack_each_change_the_outline(rig, change):
    usual, changed = rig.show(crowd(heading=EAST)), rig.show(crowd(heading=EAST, **change))
    assert (usual != changed).sum() > 0.2 * usual.sum()


def test_a_hit_flashes_briefly(rig):
    def brightness(seconds):
        shown = rig.show(crowd(hurt_seconds=seconds))
        return rig.pixels[shown].mean()

    assert brightness(0) - 50 > brightness(0.4) == brightness(99)


@pytest.mark.parametrize("model", [None, "bar.glb"])
def test_the_dying_topple_lie_and_sink_out_of_sight(rig, model):
    asset = model and rig.asset(model)
    start, lying, end = (
        rig.show(crowd(heading=EAST, model=asset, state=DYING, state_seconds=seconds))
        for seconds in (0, 1.5, DYING_SECONDS)
    )
    left, right, top = extent(lying)
    assert extent(start)[2] > 1.5 and top < 0.6 and right - left > 1.4
    assert not end.any()


def test_eyes_glow_at_night(rig):
    rig.game.time_of_day = 0
    brightest = [rig.pixels[shown].max() for way in (1, -1) if (shown := rig.show(crowd(heading=(0, way)))).any()]
    assert brightest[0] > 220 > 170 > brightest[1]


def test_detail_falls_with_distance_and_what_is_out_of_view_costs_nothing(rig):
    triangles = []
    for metres in (3, 9, 25, 60):
        assert rig.show(crowd(variety=2), view=View((15, 1, 15 + metres), (15, 1, 15))).any()
        triangles.append(rig.added["triangles"])
    assert triangles[0] > 4 * triangles[1] > 16 * triangles[2] and triangles[2] > triangles[3] == 2
    rig.show(crowd([(15, 30), (40, 15)]))
    assert not rig.added


def test_many_hordes_of_thousands_take_a_few_draws_and_keep_to_the_budget(rig):
    hordes = [crowd(part) for part in np.split(scattered(20_000, 20), 10)]
    assert rig.show(*hordes, view=View((15, 20, 30), (15, 0, 15))).mean() > 0.1
    assert rig.added["draws"] <= 4
    assert 0.99 < (rig.added["triangles"] - 2 * 20_000) / QUALITIES["low"].crowd_triangles <= 1


def test_detail_that_is_short_goes_to_those_round_the_cameras_subject(rig):
    horde, middle = crowd(scattered(20_000, 12), model=rig.asset("bar.glb")), np.s_[115:125, 155:165]
    rig.show(horde, view=View((15, 12, 27), (15, 0, 15)))
    tinted = rig.pixels[middle]
    rig.show(horde, view=View((15, 12, 27), (15, 0, 15), subject=(15, 0, 16.5)))
    assert np.ptp(rig.pixels[middle], axis=2).mean() > np.ptp(tinted, axis=2).mean() + 30


def test_levels_never_overspend_and_leave_nobody_out():
    random, triangles = np.random.default_rng(1), [433, 79, 9, 2]
    for _ in range(300):
        distances = random.random(random.integers(3000)) * 10 ** random.uniform(0, 3)
        budget = int(10 ** random.uniform(0, 6))
        counts = np.diff([0, *level_ends(distances, 600, triangles, budget)])
        assert counts.min() >= 0 and counts.sum() == len(distances)
        assert counts @ triangles - 2 * len(distances) <= budget


def test_a_figure_casts_its_shadow_with_a_few_triangles(device, jobs, tmp_path):
    rig, above = Rig(device, jobs, tmp_path, "medium"), View((15, 4, 15), (15, 0, 15))
    rig.game.time_of_day = 9
    rig.show(view=above)
    empty = rig.pixels
    rig.show(crowd(), view=above)
    rows, columns = np.nonzero((rig.pixels < empty - 10).all(axis=2))
    assert (np.hypot(rows - SIZE[1] / 2, columns - SIZE[0] / 2) > 55).sum() > 100
    assert 427 < rig.added["triangles"] < 440


def test_a_model_is_fitted_turned_and_animated_by_the_distance_walked(rig):
    bar = rig.asset("bar.glb")
    assert extent(rig.show(crowd(model=bar, animation="bend", size=0.5)))[2] == pytest.approx(0.9, abs=0.05)
    for way in (1, -1):
        left, right, _ = extent(rig.show(crowd(heading=(0, way), model=bar, animation="bend", walked=1.5)))
        assert (left + right) * way > 0.5


def test_two_hordes_with_models_keep_their_own_animations(rig):
    bar = rig.asset("bar.glb")
    both = [crowd([(x, 15)], model=bar, animation=name, walked=1.5) for x, name in ((14, "lean"), (16, "bend"))]
    left, right, _ = extent(rig.show(*both))
    assert left < -1.7 and right > 1.7


def test_a_model_plays_its_attack_and_its_death_once_instead_of_toppling(rig):
    def shown(state, seconds):
        clips = {"animation": "slide", "attack": "bend", "death": "lean"}
        return extent(rig.show(crowd(model=rig.asset("bar.glb"), state=state, state_seconds=seconds, **clips)))

    assert [shown(ATTACKING, seconds)[1] > 0.7 for seconds in (0.05, 0.95, 1.05)] == [False, True, False]
    assert [shown(DYING, seconds)[0] < -0.7 for seconds in (0.05, 1, 1.9)] == [False, True, True]
    assert shown(DYING, 1.9)[2] > 0.9


def test_a_hordes_clips_are_found_by_their_names(rig, tmp_path):
    names = {"bend": "Armature|ZombieAttack", "lean": "Death_A", "slide": "Soldier walking"}
    bar = bending_bar_model()
    renamed = tuple(replace(each, name=names[each.name]) for each in bar.animations)
    (tmp_path / "named.glb").write_bytes(glb_of(replace(bar, animations=renamed)))
    model = rig.asset("named.glb")
    assert extent(rig.show(crowd(model=model, state=ATTACKING, state_seconds=0.95)))[1] > 0.7
    assert extent(rig.show(crowd(model=model, state=DYING, state_seconds=1.5)))[0] < -0.7
    assert extent(rig.show(crowd(model=model, walked=0.8)))[0] > 0.5


def test_a_wrong_animation_warns_and_another_is_played(rig):
    with pytest.warns(glowtown.GlowtownWarning, match='Did you mean "bend"'):
        assert rig.show(crowd(model=rig.asset("bar.glb"), animation="bned")).any()


def test_a_far_model_becomes_a_speck_of_its_colour(rig, tmp_path):
    box = rig.asset(save_box(tmp_path, "crate", colour=(1, 0, 1)).name)
    shown = rig.show(crowd(scattered(50, 10), model=box), view=View((15, 40, 60), (15, 0, 15)))
    red, green, blue = rig.pixels[shown].mean(axis=0)
    assert rig.added["triangles"] == 2 * 50 and min(red, blue) > 3 * green


def test_the_built_in_figure_stands_in_for_a_model_that_has_not_loaded(rig, tmp_path):
    (tmp_path / "broken.obj").write_text("")
    with warnings.catch_warnings(action="ignore"):
        assert np.array_equal(rig.show(crowd(model=rig.asset("broken.obj"))), rig.show(crowd()))


def test_a_screenshot_waits_for_a_hordes_model(rig, tmp_path):
    rig.game.spawn_horde(1, at=(15, 0, 15), spread=0).model = save_box(tmp_path, "crate", colour=(1, 0, 1)).name
    glowtown.screenshot(rig.game, tmp_path / "shot.png", camera=(15, 1, 20, 15, 1, 15), size=SIZE, quality="low")
    red, green, blue = pixels_of(tmp_path / "shot.png")[SIZE[1] // 2, SIZE[0] // 2]
    assert min(red, blue) > 3 * green
