"""One rig's clips on another, which an exporter has written differently."""

from dataclasses import replace

import numpy as np
import pytest
from gltf_samples import growing_card_model

from glowtown import Quat
from glowtown.mesh.model import Animation, Channel, Model, Node
from glowtown.mesh.pose import world_matrices
from glowtown.mesh.retarget import retargeted
from glowtown.world.playback import Playback
from glowtown.world.skeleton import Skeleton

NAMES = "Hips", "Spine", "Arm", "Hand", "Leg", "Foot"
PARENTS = -1, 0, 1, 2, 0, 4
OFFSETS = np.array([(0, 1, 0), (0, 0.4, 0), (0.3, 0.1, 0), (0.5, 0, 0), (0.1, -0.1, 0), (0, -0.9, 0)])
SECOND = np.float32([0, 1])


def any_turn(random):
    return Quat(*random.normal(size=4))


def rig(axes=None, size=1.0, top=None, prefix=""):
    """`axes` turns each bone's own frame, and `top` is a node above them all. Neither moves a joint."""
    axes, top = axes or [Quat()] * len(NAMES), top or Node("Armature")
    nodes = [top]
    for name, parent, offset, own in zip(NAMES, PARENTS, OFFSETS, axes, strict=True):
        within = (axes[parent] if parent >= 0 else Quat(*top.rotation)).inverse()
        place = tuple(within * tuple(offset * size / top.scale[0]))
        nodes.append(Node(prefix + name, parent + 1, place, tuple(within * own)))
    return Model((), (), tuple(nodes))


def dance(random):
    turns = [
        Channel(node, "rotation", SECOND, np.float32([(0, 0, 0, 1), [*any_turn(random)]])) for node in (1, 2, 3, 5)
    ]
    hop = Channel(1, "translation", SECOND, np.float32([(0, 1, 0), (2, 0.5, 1)]))
    reach = Channel(4, "translation", SECOND, np.float32([(0.5, 0, 0), (0.9, 0.2, 0)]))
    return Animation("dance", (*turns, hop, reach))


def joints(model, animation, seconds):
    skeleton = Skeleton(replace(model, animations=(animation,)))
    state = skeleton.state(Playback(animation.name, 0, loop=False), seconds)
    return world_matrices(model, skeleton.poses_in(state))[1:, :3, 3]


@pytest.mark.parametrize("seed", range(6))
def test_joints_go_to_the_same_places_whatever_the_units_axes_prefixes_and_size(seed):
    random = np.random.default_rng(seed)
    source, clip = rig(prefix="mixamorig:"), dance(random)
    axes = [any_turn(random) for _ in NAMES] if seed % 2 else None
    size = random.uniform(0.5, 3)
    top = Node("Root", rotation=tuple(any_turn(random)), scale=(0.01, 0.01, 0.01))
    target = rig(axes, size, top, prefix=["", "mixamorig1_", "Armature|"][seed % 3])
    fitted = retargeted(clip, source, target)
    for seconds in (0, 0.5, 1):
        assert joints(target, fitted, seconds) == pytest.approx(joints(source, clip, seconds) * size, abs=2e-3)


def test_a_clips_file_may_be_saved_in_any_pose():
    random = np.random.default_rng(1)
    source, clip = rig(), dance(random)
    posed = [
        replace(node, rotation=tuple(any_turn(random))) if at in (1, 2, 3, 5) else node
        for at, node in enumerate(source.nodes)
    ]
    fitted = retargeted(clip, replace(source, nodes=tuple(posed)), source)
    assert joints(source, fitted, 1) == pytest.approx(joints(source, clip, 1), abs=2e-3)


def test_morphs_go_by_name_and_a_stranger_takes_nothing():
    card = growing_card_model()
    other = replace(
        card, nodes=(replace(card.nodes[0], name="face", morph_names=("smile", "tall"), morph_weights=(0.5, 0)),)
    )
    [channel] = retargeted(card.animations[0], card, other).channels
    assert channel.values[-1].tolist() == [0.5, 1]
    assert retargeted(dance(np.random.default_rng(0)), rig(), card) is None
