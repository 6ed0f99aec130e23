import pytest
from editor.panels_rig import Rig
from PIL import Image
from support import make_project

OBJECTS = [
    {"name": "crate", "model": "box", "position": [3, 0.5, 3]},
    {"name": "ball", "model": "sphere", "position": [6, 2, 3], "tags": ["toy"]},
    {"name": "post", "model": "cylinder", "position": [9, 0.5, 3]},
]


@pytest.fixture
def open_editor(device, tmp_path):
    rigs = []

    def make(files=None, objects=OBJECTS):
        folder = tmp_path / "game"
        if not folder.exists():
            make_project(folder, {"level.json": {"map": "map.png", "objects": objects}, **(files or {})})
            picture = Image.new("RGB", (24, 24), "white")
            picture.paste("red", (10, 10, 15, 15))
            picture.save(folder / "map.png")
        rigs.append(Rig(device, folder))
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.close()
