"""What readers are given. The helpers at the top serve the tests of each reader too."""

import json
import random
import re
import warnings

import numpy as np
import pytest
from support import OUTSIDE, encode

from glowtown.assets.formats.context import ReadContext
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import drain
from glowtown.mesh.pose import posed_parts

RED = encode(np.full((2, 2, 3), (255, 0, 0), np.uint8))
NASTY_WORDS = b'0 -1 2 3 99999 4294967295 1e38 -3e38 1e-45 1e999 nan 1.#QNAN { } ; , / // \\\n # " \n - . e'.split(b" ")


def load(reader, data, files=None, path="model"):
    """The result, checked to be sound, and the warnings. NumPy may not warn."""
    context = ReadContext(path, path, (files or {}).get)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        parsed = drain(reader.read(data.encode() if isinstance(data, str) else data, context))
    assert_sound(parsed.model)
    return parsed, context.warnings


def assert_sound(model):
    for part in model.parts:
        assert part.triangles.dtype == np.uint32 and (part.triangles < len(part.positions)).all()
        assert 0 <= part.material < len(model.materials)
        for column, width in ((part.positions, 3), (part.normals, 3), (part.uvs, 2), (part.weights, 4)):
            if column is not None:
                assert column.dtype == np.float32 and column.shape == (len(part.positions), width)
                assert np.isfinite(column).all()
    for material in model.materials:
        assert np.isfinite([*material.colour, *material.emissive, material.roughness]).all()
        assert {material.image, material.normal_image, material.emissive_image} <= {None, *range(len(model.images))}
    for index, node in enumerate(model.nodes):
        assert node.parent < index and np.isfinite([*node.translation, *node.rotation, *node.scale]).all()
        for part in node.parts if node.skin is not None else ():
            assert model.parts[part].joints.max() < len(model.skins[node.skin].joints)
    for channel in (channel for animation in model.animations for channel in animation.channels):
        assert (np.diff(channel.times) > 0).all() and np.isfinite(channel.values).all()
        assert np.isfinite(channel.times).all() and len(channel.times) == len(channel.values) > 0


def corners_of(model, pose=None):
    """(triangles, 3, 3), as drawn."""
    return np.concatenate([part.positions[part.triangles] for part in posed_parts(model, pose)]).astype(float)


def area_vectors(model):
    corners = corners_of(model)
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def outside_entries(*suffixes):
    listing = OUTSIDE / "meshes" / "expected.json"
    entries = json.loads(listing.read_text()) if listing.exists() else []
    return [pytest.param(entry, id=entry["file"]) for entry in entries if entry["file"].lower().endswith(suffixes)]


def load_as_expected(reader, folder, entry):
    path = folder / entry["file"]
    files = {
        file.relative_to(path.parent).as_posix(): file.read_bytes() for file in path.parent.rglob("*") if file.is_file()
    }
    parsed, _ = load(reader, files[path.name], files, path.name)
    extent, areas = np.ptp(corners_of(parsed.model), axis=(0, 1)), np.linalg.norm(area_vectors(parsed.model), axis=1)
    assert extent == pytest.approx(entry["extent"], rel=1e-4, abs=1e-6)
    assert areas.sum() == pytest.approx(entry["area"], rel=1e-4)
    assert entry["triangles"] in (None, (areas > 1e-12 * extent @ extent).sum())
    return parsed


def mutated(data, chance):
    for _ in range(chance.choice((1, 1, 2, 4))):
        at, way = chance.randrange(len(data) + 1), chance.randrange(8)
        numbers = list(re.finditer(rb"[-\d.]+", data)) if way >= 5 else []
        start, stop = chance.choice(numbers).span() if numbers else (at, at + chance.choice((0, 1, 1, 4, 30)))
        elsewhere = data[chance.randrange(len(data) + 1) :][: chance.randrange(80)]
        put = {0: b"", 1: chance.randbytes(stop - start), 2: elsewhere}.get(way, chance.choice(NASTY_WORDS))
        data = data[:start] + put + data[stop:]
    return data[: chance.randrange(len(data) + 1)] if chance.random() < 0.05 else data


def fuzz(attempt, data, runs, seed=0):
    """How many damaged copies were refused. The rest must load."""
    chance, refused = random.Random(seed), 0
    for _ in range(runs):
        try:
            attempt(mutated(data, chance))
        except GlowtownError:
            refused += 1
    return refused


@pytest.mark.parametrize(
    "reference", ["red brick.png", "red%20brick.png", r"C:\Users\me\red brick.png", '"/home/me/red brick.png"']
)
@pytest.mark.parametrize("stored", ["models/red brick.png", "models/textures/red brick.png", "textures/red brick.png"])
def test_a_side_file_is_found_near_its_model(reference, stored):
    assert ReadContext("models/a.obj", "a.obj", {stored: RED}.get).side_file(reference) == (stored, RED)


@pytest.mark.parametrize("reference", ["../../secret.png", "/etc/secret.png", r"..\..\secret.png", "%2e%2e/%2e%2e/a"])
def test_no_path_outside_the_mount_is_asked_for(reference):
    asked = []
    assert ReadContext("models/a.obj", "a.obj", asked.append).side_file(reference) is None
    assert asked and not any(path.startswith("/") or ".." in path for path in asked)


def test_a_missing_texture_gets_one_warning_and_one_stand_in():
    context = ReadContext("a.obj", "a.obj", {}.get)
    assert context.image_file("gone.png") == context.image_file("gone.png") == 0
    assert context.images[0].stand_in
    assert len(context.warnings) == 1 and "gone.png" in context.warnings[0]


def test_a_missing_optional_map_gets_a_warning_and_no_stand_in():
    context = ReadContext("a.obj", "a.obj", {}.get)
    assert context.optional_image("gone.png") is None
    assert not context.images and "gone.png" in context.warnings[0]


def test_a_picture_that_serves_twice_is_kept_once():
    context = ReadContext("a.obj", "a.obj", {"red.png": RED}.get)
    assert context.image_file("red.png") == context.add_image(context.optional_image("./red.png")) == 0


def test_a_dds_texture_is_read_and_a_damaged_one_is_stood_in_for():
    data = encode(np.full((4, 4, 4), (255, 0, 0, 128), np.uint8), "DDS")
    context = ReadContext("a.x", "a.x", {"a.dds": data, "cut.dds": data[:130]}.get)
    assert context.images[context.image_file("a.dds")].rgba[3, 3].tolist() == [255, 0, 0, 128]
    assert context.images[context.image_file("cut.dds")].stand_in
