import shutil

import numpy as np
import pytest
from support import box_obj, encode, files_in, make_project, save_box, wait_until

from glowtown.assets.desktop_converter import DesktopConverter
from glowtown.assets.requests import ImportOptions, ModelRequest
from glowtown.core.jobs import drain
from glowtown.editor.document import Document

PICTURE = encode(np.full((4, 4, 3), 90, np.uint8))


@pytest.fixture(scope="module")
def shared_document(tmp_path_factory):
    """One for all, so that its worker processes start once."""
    opened = Document(make_project(tmp_path_factory.mktemp("game"), {}))
    yield opened
    opened.close()


@pytest.fixture
def document(shared_document):
    for folder in ("assets", "scripts"):
        shutil.rmtree(shared_document.folder / folder, ignore_errors=True)
    shared_document.poll()
    return shared_document


def drop(document, *paths):
    imports = document.importer.start(paths)
    wait_until(lambda: not document.importer.active, "the imports end", 60)
    return imports


def textured_box(folder, texture):
    model = save_box(folder, "box")
    model.write_text("vt 0 0\n" + model.read_text())
    with (folder / "box.mtl").open("a") as file:
        file.write(f"map_Kd {texture}\n")
    (folder / texture).parent.mkdir(exist_ok=True)
    (folder / texture).write_bytes(PICTURE)
    return model


def test_a_model_comes_with_its_side_files_and_overwrites_nothing(document, tmp_path):
    red, blue = save_box(tmp_path / "red", "box"), save_box(tmp_path / "blue", "box", (0, 0, 1))
    placed = [drop(document, path, path.with_suffix(".mtl"))[0].models for path in (red, blue, red, blue)]
    assert placed == [["assets/box.obj"], ["assets/box/box.obj"]] * 2
    copies = files_in(document.folder / "assets")
    assert copies == files_in(red.parent) | {f"box/{name}": data for name, data in files_in(blue.parent).items()}
    assert [notice.message for notice in document.poll()] == [f"Imported {path}" for [path] in placed]
    assert document.assets()["model"] == ("assets/box.obj", "assets/box/box.obj")
    assert drop(document, document.folder / "assets/box/box.obj")[0].models == ["assets/box/box.obj"]
    assert files_in(document.folder / "assets") == copies


def test_a_texture_beside_the_models_folder_is_still_found(document, tmp_path):
    [path] = drop(document, textured_box(tmp_path / "meshes", "../textures/wood.png"))[0].models
    converter, request = DesktopConverter(), ModelRequest("", ImportOptions(), document.mount, path)
    try:
        imported = drain(converter.convert(request, document.mount.read_optional))
    finally:
        converter.close()
    assert [image.stand_in for image in imported.model.images] == [False]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_or_a_zip_brings_what_loads_and_names_what_does_not(document, tmp_path, zipped):
    textured_box(pack := tmp_path / "pack", "wood.png")
    for name, text in {"bad.glb": "glTF?", "read me.txt": "", "spin.lua": "", "sign.png": PICTURE}.items():
        (pack / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    [done] = drop(document, shutil.make_archive(str(pack), "zip", tmp_path, "pack") if zipped else pack)
    assert (done.models, done.images) == (["assets/pack/box.obj"], ["assets/pack/sign.png"])
    assert (done.scripts, done.error, done.progress) == (["scripts/pack/spin.lua"], None, 1)
    assert ["bad.glb" in warning for warning in done.warnings] == [True]
    assert sorted(files_in(document.folder / "assets" / "pack")) == ["box.mtl", "box.obj", "sign.png", "wood.png"]


def test_bad_files_give_messages_and_change_nothing(document, tmp_path):
    names = "a.obj", "b.png", "c.wav", "d.lua", "e.zip", "f.docx"
    for name in names:
        (tmp_path / name).write_bytes(b"\0\1nonsense")
    (tmp_path / "empty").mkdir()
    before = files_in(document.folder)
    for done in drop(document, *(tmp_path / name for name in (*names, "empty", "gone.obj"))):
        assert done.name in done.error
        assert "could not be imported" not in done.error
    assert files_in(document.folder) == before
    assert [notice.level for notice in document.poll()] == ["error"] * 8


def test_files_of_one_name_dropped_together_each_get_their_own(document, tmp_path):
    for folder, name in (("a", "spin.lua"), ("b", "spin.lua"), ("c", "Spin.lua")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(f"-- {folder}")
    imports = drop(document, *sorted(tmp_path.glob("*/*.lua")))
    assert [(document.folder / each.scripts[0]).read_text() for each in imports] == ["-- a", "-- b", "-- c"]
    assert len({each.scripts[0].lower() for each in imports}) == 3


def test_the_projects_own_spelling_of_a_folder_is_used_and_a_file_in_its_place_is_named(tmp_path):
    document = Document(make_project(tmp_path / "game", {"Scripts/main.lua": "", "assets": "a file"}))
    (tmp_path / "a.lua").write_text("")
    (tmp_path / "a.png").write_bytes(PICTURE)
    script, image = drop(document, tmp_path / "a.lua", tmp_path / "a.png")
    assert (script.scripts, "it is a file" in image.error) == (["Scripts/a.lua"], True)


def test_a_cancelled_import_leaves_nothing(document, tmp_path):
    (tmp_path / "big.obj").write_text(f"# {tmp_path}\n" + box_obj((0, 0, 0), (1, 1, 1)) * 2000)
    [started] = document.importer.start([tmp_path / "big.obj"])
    started.cancel()
    wait_until(lambda: started.done, "the import stops")
    assert ("cancelled" in started.error, (document.folder / "assets").exists()) == (True, False)
