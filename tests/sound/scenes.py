"""Checks on rendered samples that every back end must pass. The browser runs this same file."""

import struct
from pathlib import Path

import numpy as np

from glowtown import archive
from glowtown.api.sound import Sound
from glowtown.runtime.sound import SoundSystem

RATE, FRAME = 48000, 1024
LEVEL = 0.25
"""Of every test tone."""
PLAIN_WAVS = ["8.wav", "16.wav", "24.wav", "32.wav", "float.wav"]
ENCODED = ["tone.ogg", "tone.mp3", "tone.flac"]
SCENES = []


def sine(hertz, seconds=0.25, rate=RATE):
    return LEVEL * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def wav(samples, rate=RATE, bits=16, floats=False):
    """`samples` is (frames,) or (frames, channels)."""
    if floats:
        data = samples.astype("<f4").tobytes()
    elif bits == 8:
        data = np.round(samples * 127 + 128).astype(np.uint8).tobytes()
    else:
        data = (samples * 2**31).astype("<i4").reshape(-1, 1).view(np.uint8)[:, 4 - bits // 8 :].tobytes()
    channels = samples.size // len(samples)
    block = channels * bits // 8
    layout = struct.pack("<4sIHHIIHH", b"fmt ", 16, 3 if floats else 1, channels, rate, rate * block, block, bits)
    return (
        b"RIFF" + struct.pack("<I", 36 + len(data)) + b"WAVE" + layout + b"data" + struct.pack("<I", len(data)) + data
    )


def duet(rate):
    """400 Hz on the left and 1000 Hz on the right. The files in data/ are duet(22050), encoded."""
    return np.stack([sine(400, 0.3, rate), sine(1000, 0.3, rate)], axis=1)


def write_files(folder):
    files = {f"{hertz}.wav": wav(sine(hertz)) for hertz in (400, 1000, 2000)}
    files |= {
        f"{bits}.wav": wav(duet(rate), rate, bits) for bits, rate in {8: 11025, 16: 44100, 24: 96000, 32: RATE}.items()
    }
    files |= {name: (Path(__file__).parent / "data" / name).read_bytes() for name in ENCODED}
    files |= {"float.wav": wav(duet(32000), 32000, 32, floats=True), "mislabelled.wav": files["tone.ogg"]}
    # It ends on a crest, where a lost or silent sample would show most.
    files["crest.wav"] = wav(np.roll(sine(420, 0.1, 16800), 10), 16800)
    files["damaged.flac"] = files["tone.flac"][:42] + bytes(500)
    for name, data in files.items():
        (folder / name).write_bytes(data)


class Rig:
    """A subclass gives `advance` (render a frame), `idle` (let loads run) and `samples` (all so far; called last)."""

    def __init__(self, backend, folder):
        self.backend, self.warnings, self.frames = backend, [], 0
        self.sound = Sound(SoundSystem(backend, archive.locate(str(folder)).mount, self.warnings.append))
        self.position, self.right = (0, 0, 0), (1, 0, 0)

    async def until(self, condition):
        for _ in range(10_000):
            self.sound._system.update(self.position, self.right)
            if condition():
                return
            await self.idle()
        raise AssertionError(f"waited in vain: {self.warnings}")

    async def load(self, *names):
        for name in names:
            before, voice = set(self.backend.update()), self.sound.play(name, volume=0, loop=True)
            await self.until(lambda before=before: set(self.backend.update()) - before)
            voice.stop()
        await self.run(0.3)

    async def run(self, seconds):
        """Returns the stretch of samples that it made."""
        first = self.frames
        for _ in range(round(seconds * RATE / FRAME)):
            self.sound._system.update(self.position, self.right)
            self.frames += FRAME
            await self.advance()
        return slice(first, self.frames)

    async def steady(self):
        await self.run(0.1)
        return await self.run(0.1)


def strength(samples, hertz):
    """Of one frequency in each channel, where a test tone at full volume is 1."""
    window = np.hanning(len(samples))
    probe = window * np.exp(2j * np.pi * hertz * np.arange(len(samples)) / RATE)
    return np.abs((samples * probe[:, None]).sum(axis=0)) * 2 / window.sum() / LEVEL


def near(value, wanted, tolerance=0.02):
    assert np.abs(np.asarray(value) - wanted).max() < tolerance, f"{value} should be {wanted}"


def has_no_click(samples):
    """A 400 Hz tone bends by under 0.001 a sample. A jump in gain, or a lost sample, bends it far more."""
    near(np.abs(np.diff(samples, 2, axis=0)).max(), 0, 0.004)


def scene(function):
    SCENES.append(function)
    return function


@scene
async def a_sound_pans_with_equal_power_as_the_listener_turns(rig):
    await rig.load("400.wav")
    rig.sound.play("400.wav", at=(3, 0, 0), loop=True)
    spans = []
    for rig.right in (1, 0, 0), (0.6, 0, 0.8), (0, 0, 1), (-1, 0, 0):
        spans.append(await rig.steady())
    samples = await rig.samples()
    right, aside, ahead, left = gains = np.array([strength(samples[span], 400) for span in spans])
    near((gains**2).sum(axis=1), 1, 0.04)
    assert right[0] < 0.1 < aside[0] < ahead[0]
    near(ahead[0], ahead[1])
    near(left, right[::-1])
    has_no_click(samples[spans[0].start :])


@scene
async def a_sound_halves_as_its_distance_doubles_and_ends_at_its_reach(rig):
    await rig.load("400.wav")
    rig.sound.play("400.wav", at=(0, 0, 0), loop=True, reach=100)
    spans = []
    for distance in 0, 10, 20, 40, 101, 20:
        rig.position = 0, 0, distance
        spans.append(await rig.steady())
    samples = await rig.samples()
    near([np.hypot(*strength(samples[span], 400)) for span in spans], [1, 1, 0.5, 0.245, 0, 0.5])
    has_no_click(samples[spans[0].start :])


@scene
async def a_stereo_file_at_a_place_is_heard_whole_from_that_side(rig):
    await rig.load("16.wav")
    rig.sound.play("16.wav", at=(-2, 0, 0), loop=True)
    span = await rig.steady()
    near(strength((await rig.samples())[span], 1000), [0.5, 0.04])


@scene
async def a_hundred_loud_voices_do_not_clip_and_the_level_recovers(rig):
    await rig.load("400.wav", "1000.wav")
    rig.sound.play("1000.wav", loop=True)
    await rig.run(0.1)
    loud = [rig.sound.play("400.wav", volume=4, loop=True) for _ in range(100)]
    during = await rig.steady()
    for voice in loud:
        voice.stop()
    await rig.run(1.8)
    after = await rig.steady()
    samples = await rig.samples()
    assert 0.6 < np.abs(samples).max() < 0.96
    # A clipped sine has a third harmonic a third as strong.
    assert strength(samples[during], 1200)[0] < 0.02 * strength(samples[during], 400)[0]
    near(strength(samples[after], 1000), 1, 0.05)


@scene
async def a_loop_has_no_seam(rig):
    await rig.load("crest.wav")
    rig.sound.music("crest.wav", fade=0)
    await rig.run(0.05)
    span = await rig.run(0.5)
    samples = (await rig.samples())[span]
    near(strength(samples, 420), 1)
    near(np.abs(np.diff(samples, 2, axis=0)).max(), 0, 0.01)


@scene
async def music_cross_fades_and_carries_on_when_asked_for_again(rig):
    await rig.load("400.wav", "1000.wav")
    rig.sound.music("400.wav", fade=0)
    first = await rig.steady()
    rig.sound.music("1000.wav", fade=0.64)
    fading = await rig.run(0.64)
    rig.sound.music("1000.wav")
    rig.sound._system.stop_effects()
    second = await rig.steady()
    rig.sound.music(None, fade=0.05)
    last = await rig.steady()
    samples = await rig.samples()
    heard = [[strength(samples[span], hertz)[0] for hertz in (400, 1000)] for span in (first, fading, second, last)]
    near(heard, [[1, 0], [0.5, 0.5], [0, 1], [0, 0]], 0.03)


@scene
async def each_group_scales_its_own_sounds_and_master_scales_all(rig):
    await rig.load("400.wav", "1000.wav", "2000.wav")
    rig.sound.music("400.wav", fade=0)
    rig.sound.play("1000.wav", loop=True)
    rig.sound.play("2000.wav", loop=True, group="speech", volume=0.4)
    spans = []
    for group in "music", "effects", "speech", "master":
        rig.sound.set_volume(group, 0.5)
        spans.append(await rig.steady())
    samples = await rig.samples()
    heard = [[strength(samples[span], hertz)[0] for hertz in (400, 1000, 2000)] for span in spans]
    near(heard, [[0.5, 1, 0.4], [0.5, 0.5, 0.4], [0.5, 0.5, 0.2], [0.25, 0.25, 0.1]])


@scene
async def a_voice_changes_pitch_and_volume_and_stops_without_a_click(rig):
    await rig.load("400.wav")
    voice = rig.sound.play("400.wav", loop=True, pitch=0.5)
    low = await rig.steady()
    voice.pitch, voice.volume = 0.8, 0.5
    high = await rig.steady()
    voice.stop()
    stopped = await rig.steady()
    samples = await rig.samples()
    near([strength(samples[low], 200), strength(samples[high], 320)], [[1, 1], [0.5, 0.5]])
    near(samples[stopped], 0, 1e-4)
    near(np.abs(np.diff(samples[low.start :], axis=0)).max(), 0, 0.012)


@scene
async def the_voice_limit_drops_the_quietest_then_the_oldest_and_never_the_music(rig):
    await rig.load("400.wav", "1000.wav", "2000.wav")
    rig.sound.music("400.wav", volume=0.01, fade=0)
    rig.sound.play("2000.wav", volume=0.02, loop=True)
    rig.sound.play("400.wav", volume=0.05, pitch=0.5)
    await rig.run(0.05)
    for _ in range(32):
        rig.sound.play("1000.wav", volume=0.05)
    crowded = await rig.steady()
    await rig.run(0.15)
    await rig.until(lambda: len(rig.backend.update()) <= 2)
    after = await rig.steady()
    samples = await rig.samples()
    near([strength(samples[crowded], hertz)[0] for hertz in (400, 2000, 200)], [0.01, 0, 0], 0.002)
    near(strength(samples[crowded], 1000), 32 * 0.05, 0.04)
    near([strength(samples[after], hertz)[0] for hertz in (400, 2000, 200, 1000)], [0.01, 0.02, 0, 0], 0.002)


@scene
async def every_format_plays_once_at_its_own_pitch_and_is_known_by_its_content(rig):
    names, spans = [*PLAIN_WAVS, *ENCODED, "mislabelled.wav"], []
    await rig.load(*names)
    for name in names:
        rig.sound.play(name)
        spans.append((await rig.steady(), await rig.run(0.15), await rig.run(0.03)))
    samples = await rig.samples()
    for playing, _, over in spans:
        near([strength(samples[playing], 400), strength(samples[playing], 1000)], [[1, 0], [0, 1]], 0.08)
        near(samples[over], 0, 1e-3)
    assert rig.warnings == []


@scene
async def a_bad_file_gets_one_warning_and_the_rest_plays_on(rig):
    await rig.load("theme")
    rig.sound.music("theme", fade=0)
    for _ in range(2):
        rig.sound.play("damaged.flac")
        rig.sound.play("absent.wav", loop=True)
        await rig.until(lambda: len(rig.warnings) >= 2)
        span = await rig.steady()
    assert np.abs((await rig.samples())[span]).max() > 0.05
    absent, damaged = sorted(rig.warnings)
    assert "absent.wav: no such file" in absent
    assert "damaged.flac: this sound can't be played, because it is damaged" in damaged
