import numpy as np
import pytest
from archive.samples import zip_of
from archive.servers import HttpServer
from gltf_samples import bending_bar
from support import ROOT, box_obj, encode, files_in, glowtown_cli, glowtown_json, save_box, validate_gltf

QUIRKS = ROOT / "tests" / "data" / "exporter-quirks"


def test_the_faulty_wall_is_repaired_and_what_is_written_needs_no_more(tmp_path):
    report = glowtown_json("import", QUIRKS / "faulty-wall.x", "--repair", "--scale", 10, "-o", tmp_path / "wall.glb")
    assert set(report) == {"triangles", "vertices", "area", "extent", "textures", "repairs", "warnings"}
    assert (report["triangles"], report["vertices"], len(report["repairs"])) == (12, 24, 5)
    assert report["extent"] == pytest.approx([3, 3, 0.5])
    assert validate_gltf(tmp_path / "wall.glb")["numErrors"] == 0
    again = glowtown_json("import", tmp_path / "wall.glb", "--repair")
    assert (again["repairs"], again["area"]) == ([], pytest.approx(report["area"]))


def test_options_turn_a_model_upright_and_strip_what_a_fixed_camera_cannot_see(tmp_path):
    (tmp_path / "post.obj").write_text(box_obj((0, 0, 0), (1, 2, 5)))
    assert glowtown_json("import", tmp_path / "post.obj", "--up", "z")["extent"] == pytest.approx([1, 5, 2])
    assert glowtown_json("import", tmp_path / "post.obj", "--fixed-camera")["triangles"] == 6


def test_a_texture_is_found_in_the_folder_beside_the_models_but_nowhere_else_outside(tmp_path):
    for name, reference in (("near", "../Textures/paint.png"), ("far", "../private/photo.png")):
        (tmp_path / reference[3:]).parent.mkdir()
        (tmp_path / reference[3:]).write_bytes(encode(np.zeros((2, 2, 3), np.uint8)))
        save_box(tmp_path / "models", name).with_suffix(".mtl").write_text(f"newmtl {name}\nmap_Kd {reference}")
    (tmp_path / "pack.zip").write_bytes(zip_of(files_in(tmp_path)))
    assert glowtown_json("import", "near.obj", cwd=tmp_path / "models")["textures"] == 1
    with HttpServer(tmp_path) as server:
        for source in ("models/near.obj", "pack.zip/models/near.obj"):
            assert glowtown_json("import", server.url(source), GLOWTOWN_CACHE_DIR=str(tmp_path / "c"))["textures"] == 1
    far = glowtown_json("import", tmp_path / "models" / "far.obj")
    assert far["textures"] == 0
    assert "far.obj: a texture is shown as pink squares" in far["warnings"][0]


@pytest.mark.parametrize("path", sorted((QUIRKS / "refused").iterdir()), ids=lambda path: path.name)
def test_a_bad_file_gets_one_message_with_its_name(path, tmp_path):
    done = glowtown_cli("import", path, "-o", tmp_path / "out.glb")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"error: {path}")
    assert not any(tmp_path.iterdir())


def test_a_model_is_never_overwritten_by_its_own_conversion(tmp_path):
    (tmp_path / "bar.glb").write_bytes(bending_bar())
    assert "read from this file" in glowtown_cli("import", "bar.glb", "-o", "./bar.glb", cwd=tmp_path).stderr
    assert (tmp_path / "bar.glb").read_bytes() == bending_bar()
