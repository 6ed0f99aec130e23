import json
import shutil
import struct

import numpy as np
import pytest
from support import (
    ONE_HOUSE,
    OUTSIDE,
    TOWN,
    box_obj,
    files_in,
    glowtown_cli,
    glowtown_json,
    needs_outside_data,
    pixels_of,
    save_box,
    save_map,
    share_differing,
    validate_gltf,
)

import glowtown
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.kits import faced_like, place_kit
from glowtown.hosts.game import internals
from glowtown.mesh.pose import bounds_of, flattened, matrices_of
from glowtown.render.camera.view import View
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene

HOUSE = np.array([[12, 0, 6], [27, 3.012, 21]])
FROM_THE_WEST = 6, 1.5, 13.5, 12, 1.5, 13.5


def game_with(folder, kit, source=None):
    (folder / "legend.toml").write_text(f"[buildings.house]\nfloors = 1\n{kit}")
    return glowtown.Game(source or save_map(folder, ONE_HOUSE), legend=folder / "legend.toml")


def placed(game):
    """The box round each instance, by the name of its model."""
    city = internals(game).simulation.city
    [kit] = internals(game).models.fitted_kits(city.level).values()
    return {
        name: np.array([bounds_of(flattened(kit.models[name], matrix)) for matrix in matrices_of(at.poses)])
        for name, at in place_kit(city, np.arange(len(city.floors)), kit).items()
    }


def is_solid(boxes, point):
    return any(((box[:, 0] <= point) & (point <= box[:, 1])).all(axis=1).any() for box in boxes.values())


@pytest.mark.parametrize(("low", "high"), [((0, 0, 0), (3, 3, 0.3)), ((40, -7, 100), (41, 1, 110))], ids=["x", "z"])
def test_one_straight_wall_of_any_size_or_origin_makes_a_whole_building_with_a_doorway(tmp_path, low, high):
    save_box(tmp_path / "kit", "wall", low=low, high=high)
    boxes = placed(game_with(tmp_path, 'kit = "kit/wall.obj"'))
    [every] = boxes.values()
    assert len(every) == 19 + 3
    assert np.array([every[:, 0].min(axis=0), every[:, 1].max(axis=0)]) == pytest.approx(HOUSE, abs=1e-4)
    for along in np.arange(0.1, 15, 0.3):
        for x, z in ((12.1, 6 + along), (26.9, 6 + along), (12 + along, 6.1), (12 + along, 20.9)):
            assert is_solid(boxes, (x, 2.6, z))
            assert is_solid(boxes, (x, 1, z)) == (not (z > 20.8 and abs(x - 19.5) < 0.75))
    assert not is_solid(boxes, (12.4, 1, 13))


def test_each_of_the_six_pieces_and_each_variant_goes_where_it_belongs(tmp_path):
    save_box(tmp_path, "wall", low=(0, 0, 0), high=(3, 3, 0.3))
    save_box(tmp_path, "pillar")
    corners = ["north_west", "north_east", "south_west", "south_east"]
    lines = [f'kit.{name} = "wall.obj"' for name in ("horizontal", "vertical", "door", "window", "damaged")]
    game = game_with(tmp_path, "\n".join(lines + [f'kit.{name} = "pillar.obj"' for name in corners]))
    walls = game.city.buildings[0].floors[0].walls
    game.city.blast(walls[1].position, 1, walls[1].max_health / 2)
    game.city.blast(walls[2].position, 1, 1000)
    middles = {name: boxes.mean(axis=1)[:, ::2].round(2).tolist() for name, boxes in placed(game).items()}
    assert [middles[name] for name in corners] == [[[13.5, 7.5]], [[25.5, 7.5]], [[13.5, 19.5]], [[25.5, 19.5]]]
    assert (middles["door"], middles["damaged"]) == ([[19.5, 20.85]], [[12.15, 10.5]])
    assert {z for _, z in middles["horizontal"]} <= {6.15, 20.85}
    assert {x for x, _ in middles["vertical"]} <= {12.15, 26.85}
    assert len(middles["window"]) == 2
    assert sum(map(len, middles.values())) == len(walls) - 1


@pytest.mark.parametrize(("x", "z"), [(0, 0), (0, 2.7), (2.7, 0), (2.7, 2.7)])
def test_one_corner_facing_any_way_is_turned_to_make_all_four(tmp_path, x, z):
    save_box(tmp_path, "wall", low=(0, 0, 0), high=(3, 3, 0.3))
    (tmp_path / "l.obj").write_text(box_obj((x, 0, 0), (x + 0.3, 3, 3)) + box_obj((0, 0, z), (3, 3, z + 0.3)))
    game = game_with(tmp_path, 'kit.horizontal = "wall.obj"\nkit.north_east = "l.obj"')
    city = internals(game).simulation.city
    [kit] = internals(game).models.fitted_kits(city.level).values()
    poses = place_kit(city, np.array([0]), kit)["north_east"].poses
    points = np.concatenate([flattened(kit.models["north_east"], m).parts[0].positions for m in matrices_of(poses)])
    assert len(poses) == 4
    assert (np.abs(points[:, ::2] - (19.5, 13.5)).max(axis=1) > 7.19).all()


WALL = (0, 0, 0), (4, 4, 0.4)
BALCONY = (0.5, 0, 0.4), (3.5, 1, 2)


def fitted(folder, **pieces):
    """The box round each piece, which is made of boxes. A cell's south wall lies from 1.2 to 1.5 along z."""
    for name, boxes in pieces.items():
        (folder / f"{name}.obj").write_text("".join(box_obj(*box) for box in boxes))
    loaded = internals(game_with(folder, "\n".join(f'kit.{name} = "{name}.obj"' for name in pieces)))
    [kit] = loaded.models.fitted_kits(loaded.simulation.city.level).values()
    return {name: bounds_of(model).round(1).tolist() for name, model in kit.models.items()}


@pytest.mark.parametrize("shift", [(0, 0, 0), (-2, -2, -1), (30, 0, 7)], ids=["shared", "centred", "side by side"])
@pytest.mark.parametrize("along_z", [False, True])
def test_a_balcony_and_a_canopy_stick_out_and_a_half_height_ruin_stays_so(tmp_path, shift, along_z):
    def made(*boxes, shift=shift):
        return [np.add(box, shift)[:, :: -1 if along_z else 1].tolist() for box in boxes]

    canopy = (-0.4, 3, 0.4), (4.4, 3.2, 6)
    ruin = (0, 0, 0), (4, 2, 0.4)
    pieces = {"window": made(WALL, BALCONY), "door": made(WALL, canopy), "damaged": made(ruin)}
    assert fitted(tmp_path, horizontal=made(WALL, shift=0), **pieces) == {
        "horizontal": [[-1.5, 0, 1.2], [1.5, 3, 1.5]],
        "window": [[-1.5, 0, 1.2], [1.5, 3, 2.7]],
        "door": [[-1.8, 0, 1.2], [1.8, 3, 5.7]],
        "damaged": [[-1.5, 0, 1.2], [1.5, 1.5, 1.5]],
    }


def test_the_plain_wall_may_have_a_balcony_and_a_piece_in_other_units_is_stretched_alone(tmp_path):
    boxes = fitted(tmp_path, horizontal=[WALL, BALCONY], window=[((5, 5, 5), (405, 305, 45))])
    assert boxes == {"horizontal": [[-1.5, 0, 1.2], [1.5, 3, 2.7]], "window": [[-1.5, 0, 1.2], [1.5, 3, 1.5]]}


def test_a_corners_short_arms_reach_the_next_walls_and_stay_as_thick(tmp_path):
    (tmp_path / "l.obj").write_text(box_obj((-0.2, 0, -2), (0.2, 4, 0.2)) + box_obj((-0.2, 0, -0.2), (2, 4, 0.2)))
    (tmp_path / "wall.obj").write_text(box_obj(*WALL))
    loaded = internals(game_with(tmp_path, 'kit.horizontal = "wall.obj"\nkit.south_west = "l.obj"'))
    [kit] = loaded.models.fitted_kits(loaded.simulation.city.level).values()
    x, _, z = kit.models["south_west"].parts[0].positions.astype(float).round(2).T
    assert (set(x), set(z)) == ({-1.5, -1.2, 1.5}, {-1.5, 1.2, 1.5})


def test_the_rim_of_a_hole_is_the_kits_colour_all_through(tmp_path):
    save_box(tmp_path, "wall", colour=(0, 0, 1), low=(0, 0, 0), high=(3, 3, 0.3))
    game = game_with(tmp_path, 'kit = "wall.obj"')
    game.city.buildings[0].floors[0].walls[2].damage(999)
    city = internals(game).simulation.city
    looks = faced_like(city, internals(game).models.fitted_kits(city.level))
    quads = mesh_floors(looks, np.array([0]), kit=np.array([True])).quads
    is_rim = (np.abs(quads["position"] - (12.15, 1.5, 13.5)) < (0.16, 1.51, 1.51)).all(axis=(1, 2))
    assert is_rim.sum() > 50 and np.allclose(quads["tint"][is_rim], (0, 0, 255), atol=1)


def test_kit_walls_are_drawn_darken_with_damage_and_leave_a_hole(tmp_path):
    save_box(tmp_path, "wall", colour=(0, 0, 1), low=(0, 0, 0), high=(3, 3, 0.3))
    game, middles = game_with(tmp_path, 'kit = "wall.obj"'), []
    wall = game.city.buildings[0].floors[0].walls[2]
    for _ in range(3):
        path = glowtown.screenshot(game, tmp_path / "a.png", camera=FROM_THE_WEST, size=(160, 160), quality="low")
        middles.append(pixels_of(path)[96, 80])
        game.city.blast(wall.position, 1, wall.max_health * 0.6)
    whole, damaged, hole = middles
    assert whole[2] > damaged[2] + 30 > 100 > whole[0]
    assert hole[0] > hole[2], "floorboards"


def test_near_buildings_are_instanced_within_a_budget_and_far_ones_are_merged(tmp_path, device, jobs):
    loaded = internals(game_with(tmp_path, 'kit = "timber"', TOWN))
    loaded.models.manager.require(loaded.models.kit_assets())
    snapshot, target = loaded.simulation.snapshot(), device.create_target(64, 64, 1)

    def counts(kits, height):
        renderer = Renderer(device, loaded.simulation.city, jobs, QUALITIES["low"], kits=kits)
        renderer.update(snapshot, wait=True)
        renderer.draw(Scene(snapshot, View((150, height, 150), (160, 0, 160))), target, (64, 64))
        return renderer.counts

    assert counts(loaded.models.kits, 400) == counts({}, 400)
    extra = counts(loaded.models.kits, 40) - counts({}, 40)
    assert 1000 < extra["triangles"] < 1.3 * QUALITIES["low"].kit_triangles
    assert extra["draws"] <= 5


def test_a_kit_is_exported_as_shared_meshes_under_each_floor(tmp_path):
    game_with(tmp_path, 'kit = "timber"')
    report = glowtown_json("build", "map.png", "--legend", "legend.toml", "-o", "city.glb", cwd=tmp_path)
    assert validate_gltf(tmp_path / "city.glb")["numErrors"] == 0
    data = (tmp_path / "city.glb").read_bytes()
    gltf = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    [floor] = [node for node in gltf["nodes"] if node["name"].startswith("floor_")]
    meshes = [node["mesh"] for child in floor["children"] if (node := gltf["nodes"][child])["name"][:7] != "chimney"]
    assert (len(meshes), len(set(meshes))) == (16, 4)
    primitives = [each for mesh in (floor["mesh"], *meshes) for each in gltf["meshes"][mesh]["primitives"]]
    assert sum(gltf["accessors"][each["indices"]]["count"] // 3 for each in primitives) == report["building_triangles"]


def test_a_missing_piece_stops_an_export_but_play_goes_on_with_the_usual_walls(tmp_path):
    game_with(tmp_path, 'kit = "wal.obj"')
    built = glowtown_cli("build", "map.png", "--legend", "legend.toml", "-o", "city.glb", cwd=tmp_path)
    played = glowtown_cli("play", "map.png", "--legend", "legend.toml", "--headless", cwd=tmp_path)
    assert (built.returncode, built.stderr.count("wal.obj: no such file")) == (1, 1)
    assert (played.returncode, played.stderr.count("wal.obj: no such file")) == (0, 1)


def test_a_new_project_takes_its_legends_kit_along(tmp_path):
    save_box(tmp_path / "kit", "wall")
    game_with(tmp_path, 'kit = "kit/wall.obj"')
    glowtown_cli("new", "game", "--map", "map.png", "--legend", "legend.toml", cwd=tmp_path)
    assert {"kit/wall.obj", "kit/wall.mtl"} < files_in(tmp_path / "game").keys()


@needs_outside_data
def test_a_wall_from_an_asset_pack_builds_a_textured_house(tmp_path):
    shutil.copytree(OUTSIDE / "meshes" / "obj" / "kaykit_dungeon", tmp_path / "kit")
    shots = [
        glowtown.screenshot(game_with(tmp_path, kit), tmp_path / f"{name}.png", camera=FROM_THE_WEST, size=(160, 90))
        for name, kit in (("usual", ""), ("kit", 'kit = "kit/wall.obj"'))
    ]
    assert share_differing(*shots) > 0.3
    assert np.ptp(pixels_of(shots[1])[30:60, 40:120].mean(axis=(0, 1))) < 30, "grey stone"
