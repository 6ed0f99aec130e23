import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sound.desktop_rig import DesktopRig, finish
from sound.scenes import RATE, SCENES

from glowtown.core.jobs import drain
from glowtown.sound._desktop.decoding import decode
from glowtown.sound._desktop.mixer import CEILING, STEP_FRAMES, Limiter
from glowtown.sound._desktop.ogg import page_checksum
from glowtown.sound._desktop.output import Ring
from glowtown.sound.built_in import BUILT_IN, make_wav


@pytest.mark.parametrize("scene", SCENES)
def test_scene(scene, sounds):
    finish(scene(DesktopRig(sounds)))


@given(st.lists(st.tuples(st.integers(1, 5), st.sampled_from([0, 0.5, 0.96, 3, 500])), min_size=1, max_size=12))
def test_the_limiter_never_lets_a_peak_through(blocks):
    limiter, random = Limiter(), np.random.default_rng(1)
    for steps, level in [*blocks, (1, 0)]:
        spiky = random.uniform(-1, 1, (2, steps * STEP_FRAMES)) ** 31 * level
        assert np.abs(limiter.limit(spiky)).max() <= CEILING + 1e-5


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 9))))
def test_the_ring_gives_back_what_went_in_then_silence(steps):
    ring, queue, random = Ring(7), b"", np.random.default_rng(2)
    for written, read in steps:
        ring.write(data := random.bytes(8 * min(written, 7 - ring.frames)))
        queue += data
        assert ring.read(read) == queue[: 8 * read].ljust(8 * read, b"\0")
        queue = queue[8 * read :]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_sound_is_repeatable_audible_and_joins_its_ends_smoothly(name):
    data = drain(make_wav(name))
    assert data == drain(make_wav(name))
    (wave,) = drain(decode(data)).content.channels / 32768
    assert 0.3 < np.abs(wave).max() < 0.85
    assert abs(wave.mean()) < 0.02
    assert abs(wave[0] - wave[-1]) < 0.01
    assert len(wave) < 10 * RATE


@given(st.sampled_from(["24.wav", "tone.ogg", "tone.mp3", "tone.flac"]), st.integers(0, 2**32), st.booleans())
def test_a_damaged_file_decodes_or_is_refused_with_a_cause(sounds, name, seed, cut):
    data, random = bytearray((sounds / name).read_bytes()), np.random.default_rng(seed)
    for place in random.integers(0, random.choice([60, len(data)]), 3):
        data[place] = random.integers(256)
    try:
        assert drain(decode(bytes(data[: random.integers(len(data))] if cut else data))).seconds > 0
    except ValueError as error:
        assert str(error).startswith("it")


@pytest.mark.parametrize("mend_checksum", [False, True])
def test_an_ogg_file_that_claims_billions_of_comments_is_refused(sounds, mend_checksum):
    data = bytearray((sounds / "tone.ogg").read_bytes())
    vendor = data.index(b"\x03vorbis") + 7
    comment_count = vendor + 4 + data[vendor]
    data[comment_count + 3] = 0x7F
    if mend_checksum:
        start, end = data.rindex(b"OggS", 0, vendor), data.index(b"OggS", vendor)
        data[start + 22 : start + 26] = page_checksum(bytes(data[start:end])).to_bytes(4, "little")
    with pytest.raises(ValueError, match="no samples that can be read" if mend_checksum else "it is damaged"):
        drain(decode(bytes(data)))
