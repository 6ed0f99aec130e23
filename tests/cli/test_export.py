import io
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import MAPS, TOWN, VILLAGE, glowtown_json, make_project, save_map, validate_gltf


def read_glb(path):
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + length]), data[28 + length :]


@pytest.mark.parametrize(
    "arguments", [[TOWN], [VILLAGE, "--fixed-camera"], ["."], ["~#~"], ["HHH HHH HHH"]], ids=range(5)
)
def test_the_khronos_validator_finds_nothing_wrong(tmp_path, arguments):
    source = arguments[0] if isinstance(arguments[0], Path) else save_map(tmp_path, arguments[0])
    glowtown_json("build", source, *arguments[1:], "-o", tmp_path / "city.glb")
    issues = validate_gltf(tmp_path / "city.glb")
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"][:5]


def test_each_building_and_floor_is_a_named_textured_node_where_the_report_says(tmp_path):
    report = glowtown_json("build", VILLAGE, "-o", tmp_path / "city.glb")
    gltf, blob = read_glb(tmp_path / "city.glb")
    nodes = {node["name"]: node for node in gltf["nodes"]}
    assert len(nodes) == len(gltf["nodes"])
    triangles = 0
    for building in report["buildings"]:
        node = nodes["building_{type}_{x}_{y}".format(**building)]
        children = node["children"]
        middle = [3 * building["x"] + 1.5 * building["width"], 0, 3 * building["y"] + 1.5 * building["height"]]
        assert node["translation"] == middle
        for storey, (child, floor) in enumerate(zip(children, building["floors"], strict=True)):
            assert gltf["nodes"][child]["name"].startswith(f"floor_{storey}_")
            primitives = gltf["meshes"][gltf["nodes"][child]["mesh"]]["primitives"]
            box = gltf["accessors"][primitives[0]["attributes"]["POSITION"]]
            assert gltf["nodes"][child].get("translation", [0, 0, 0]) == [0, storey * 3, 0]
            assert np.add(box["min"], middle) == pytest.approx([floor["x"] * 3, 0, floor["y"] * 3])
            assert np.subtract(box["max"], box["min"])[::2] == pytest.approx([floor["width"] * 3, floor["height"] * 3])
            triangles += sum(gltf["accessors"][each["indices"]]["count"] // 3 for each in primitives)
    assert triangles == report["building_triangles"]

    assert len(gltf["images"]) == len([each for each in gltf["materials"] if each["name"] != "dressing"]) > 15
    for image in gltf["images"]:
        view = gltf["bufferViews"][image["bufferView"]]
        texels = np.asarray(Image.open(io.BytesIO(blob[view["byteOffset"] :][: view["byteLength"]])))
        assert texels.std(axis=(0, 1)).min() > 1


def test_a_resaved_map_exports_the_very_same_file(tmp_path):
    glowtown_json("build", VILLAGE, "-o", tmp_path / "clean.glb")
    glowtown_json("build", MAPS / "village-resaved" / "soft-edges.png", "-o", tmp_path / "soft.glb")
    assert (tmp_path / "clean.glb").read_bytes() == (tmp_path / "soft.glb").read_bytes()


def test_dressing_shares_meshes_and_hangs_under_the_floor_that_carries_it(tmp_path):
    glowtown_json("build", VILLAGE, "-o", tmp_path / "city.glb")
    gltf, _ = read_glb(tmp_path / "city.glb")
    kinds_under, placed = {"floor": set(), "dressing": set()}, []
    for parent in gltf["nodes"]:
        if (role := parent["name"].split("_")[0]) in kinds_under:
            children = [gltf["nodes"][child] for child in parent.get("children", [])]
            kinds_under[role] |= {child["name"].rsplit("_", 2)[0] for child in children}
            placed += children
            if role == "floor" and children:
                box = gltf["accessors"][gltf["meshes"][parent["mesh"]]["primitives"][0]["attributes"]["POSITION"]]
                places = np.array([child["translation"] for child in children])
                assert ((places > np.subtract(box["min"], 0.01)) & (places < np.add(box["max"], 0.01))).all()
    assert kinds_under["floor"] >= {"awning", "sign_florist", "chimney", "vent"}
    assert kinds_under["dressing"] >= {"lamp", "oak", "bush", "saloon"}
    assert not kinds_under["floor"] & kinds_under["dressing"]
    assert len(placed) > 4 * len({node["mesh"] for node in placed})


def test_an_export_can_have_its_interiors(tmp_path):
    source = save_map(tmp_path, "OOOOO " * 5)
    plain, whole = (
        glowtown_json("build", source, *flag, "-o", tmp_path / "city.glb") for flag in ([], ["--interiors"])
    )
    issues = validate_gltf(tmp_path / "city.glb")
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"][:5]
    assert whole["building_triangles"] > 3 * plain["building_triangles"]
    nodes = read_glb(tmp_path / "city.glb")[0]["nodes"]
    [floor] = [node for node in nodes if node["name"].startswith("floor_2_")]
    assert any(nodes[child]["name"].startswith("desk_") for child in floor["children"])
    assert len({node["name"] for node in nodes}) == len(nodes)


def test_a_projects_export_has_its_objects_and_its_credit(tmp_path):
    level = {"map": "", "objects": [{"name": "crate", "model": "box", "position": [1, 2, 3]}]}
    folder = make_project(tmp_path / "game", {"game.toml": 'credit = "© Mappers"', "level.json": level})
    glowtown_json("build", folder, "-o", tmp_path / "city.glb")
    gltf, _ = read_glb(tmp_path / "city.glb")
    [crate] = [node for node in gltf["nodes"] if node["name"] == "crate"]
    assert (crate["translation"], "mesh" in crate, gltf["asset"]["copyright"]) == ([1, 2, 3], True, "© Mappers")
