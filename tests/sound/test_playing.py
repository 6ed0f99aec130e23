import contextlib
import subprocess
import sys

import numpy as np
import pytest
from sound.desktop_rig import DesktopRig, Offline, finish
from sound.encoded import page as ogg_page
from sound.scenes import near, sine, strength, wav

from glowtown import Game, archive
from glowtown.api.sound import Sound
from glowtown.core.jobs import SlicedRunner
from glowtown.runtime.sound import SoundSystem
from glowtown.sound.library import KEPT_SECONDS, Platform
from glowtown.sound.voices import Cue, VoiceManager

HERE = (0, 0, 0), (1, 0, 0)
PRELUDE = """
import sys, time
from glowtown import archive
from glowtown.api.sound import Sound, SoundSystem
files = archive.locate(sys.argv[1]).mount
def frame(sound): sound._system.update()
"""


def mount(folder):
    return archive.locate(str(folder)).mount


def run_python(code, folder):
    done = subprocess.run([sys.executable, "-c", PRELUDE + code, folder], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr, done.stdout) == (0, "", "")


class Page:
    """A voice manager whose clock and downloads the test controls."""

    def __init__(self, folder):
        self.now, self.streaming, self.warnings, self.backend = 0.0, True, [], Offline()
        platform = Platform(
            Offline, SlicedRunner, lambda files, name: self.streaming and not files.local_path(name), lambda: self.now
        )
        self.voices = VoiceManager(self.backend, mount(folder), platform, {}, self.warnings.append)

    def frames(self, count=8):
        for _ in range(count):
            self.voices.update(*HERE)
        return len(self.backend.sounding())


def test_a_sound_follows_its_entity_and_only_a_loop_ends_with_it(sounds):
    rig = DesktopRig(sounds)
    with contextlib.closing(Game()) as game:
        finish(rig.load("400.wav", "1000.wav"))
        entity = game.spawn("box", position=(-3, 0, 0))
        rig.sound.play("400.wav", at=entity, loop=True)
        rig.sound.play("1000.wav", at=entity, pitch=0.25)
        spans = [finish(rig.steady())]
        entity.position = 3, 0, 0
        spans.append(finish(rig.steady()))
        entity.destroy()
        spans.append(finish(rig.steady()))
    samples = finish(rig.samples())
    near([strength(samples[span], 400) for span in spans], [[1, 0.08], [0.08, 1], [0, 0]])
    near(strength(samples[spans[2]], 250), [0.08, 1])


def test_a_file_that_is_still_arriving_starts_its_loop_but_not_its_stale_effects(tmp_path):
    page = Page(tmp_path)
    for name, loop in ("late.wav", True), ("late.wav", False), ("never.wav", True):
        page.voices.play(Cue(name, 1, "effects", loop=loop))
    assert (page.frames(), page.warnings) == (0, [])
    (tmp_path / "late.wav").write_bytes(wav(sine(400)))
    page.now = 5
    assert (page.frames(), page.warnings) == (1, [])
    page.streaming = False
    page.frames()
    assert len(page.warnings) == 1
    assert "never.wav: no such file" in page.warnings[0]


def test_a_sound_is_decoded_once_until_newer_ones_push_it_out(tmp_path):
    page, loads = Page(tmp_path), []
    for name in "abc":
        (tmp_path / f"{name}.wav").write_bytes(wav(sine(400, KEPT_SECONDS * 0.4, 3000), 3000))
    for name in "abacab":
        page.voices.play(Cue(f"{name}.wav", 1, "effects"))
        assert page.frames(40) == 1
        page.voices.stop_effects()
        loads.append(page.backend.loads)
    assert loads == [1, 2, 2, 3, 3, 4]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.wav", b"", "it is empty"),
        ("a.wav", wav(sine(400))[:30], "it is damaged or cut off"),
        ("a.wav", wav(sine(400))[:44], "it holds no samples"),
        ("a.wav", wav(np.zeros((9, 9))), "it has 9 channels, and the most is 8"),
        ("a.wav", wav(sine(400), 100), "its sample rate is 100 Hz"),
        ("a.mp3", b"<html>Not found</html>", "it isn't a WAV, AIFF, OGG, MP3 or FLAC file. Export it again"),
        ("a.ogg", ogg_page(b"Speex   "), "holds no Vorbis, Opus or FLAC sound"),
        ("a.ogg", ogg_page(b"OpusHead")[:-1] + b"?", "it is damaged"),
        ("b.wav", None, "no such file"),
        ("../b.wav", None, "is not allowed"),
        ("pikup", None, 'Did you mean "pickup"?'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_silent_run_warns_once_about_a_bad_file(tmp_path, name, data, cause):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    sound = Sound(SoundSystem(True, mount(tmp_path), (warnings := []).append))
    sound.play(name)
    sound.music(name)
    (warning,) = warnings
    assert name in warning
    assert cause in warning


@pytest.mark.parametrize("backend", [True, False])
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sound: sound.play(3), "sound must be text"),
        (lambda sound: sound.play(""), "sound must be a name"),
        (lambda sound: sound.play("hit", at=(1, 2)), "at must be three numbers"),
        (lambda sound: sound.play("hit", volume=float("nan")), "volume must be from 0 to 4"),
        (lambda sound: sound.play("hit", pitch=0), "pitch must be from"),
        (lambda sound: sound.play("hit", reach=0), "reach must be from"),
        (lambda sound: sound.play("hit", loop="no"), "loop must be true or false"),
        (lambda sound: sound.play("hit").stop(fade=-1), "fade must be from"),
        (lambda sound: setattr(sound.play("hit"), "volume", 50), "volume must be from"),
        (lambda sound: sound.music("theme", fade="slow"), "fade must be a number"),
        (lambda sound: sound.set_volume("music", -1), "volume must be from"),
    ],
)
def test_arguments_are_checked_even_when_sound_is_left_out(sounds, backend, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(Sound(SoundSystem(backend, mount(sounds), pytest.fail)))


def test_nothing_is_imported_until_it_is_needed(sounds):
    code = """
left_out = Sound(SoundSystem(False, files, print))
left_out.set_volume("music", 0.5)
assert (left_out.play("absent.wav", pitch=2).pitch, left_out.volume("music"), left_out.volume("new")) == (2, 0.5, 1)
left_out._system.switch_on()
frame(left_out)
assert "glowtown.sound.voices" not in sys.modules

sound = Sound(SoundSystem(True, files, print))
sound.play("tone.ogg")
frame(sound)
sound._system.close()
sound._system.switch_on()
frame(sound)
assert "miniaudio" not in sys.modules
sound.play("click")
frame(sound)
assert "miniaudio" in sys.modules
"""
    run_python(code, sounds)


def test_the_real_device_plays_on_between_frames_and_says_nothing(sounds):
    code = """
from glowtown.sound._desktop.output import Miniaudio
sound = Sound(SoundSystem(backend := Miniaudio(), files, print))
sound.play("tone.flac", volume=0)
while not backend.update():
    frame(sound)
    time.sleep(0.005)
while backend._mixer.sounding():
    time.sleep(0.005)
sound._system.close()
sound.play("click").stop()
"""
    run_python(code, sounds)
