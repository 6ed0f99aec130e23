"""What `publish` makes of sound files. tests/web/test_sound.py plays them."""

import numpy as np
import pytest
from sound.encoded import decoded, encode, glide, loops

from glowtown.project.sources import Request, open_source
from glowtown.publish import sounds
from glowtown.publish.sounds import SoundConverter
from glowtown.sound._desktop.decoding import open_sound


@pytest.fixture
def publish(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOWTOWN_CACHE_DIR", str(tmp_path / ".cache"))
    (tmp_path / "game.toml").write_text("")
    (tmp_path / "level.json").write_text("{}")

    def convert(name, data):
        (tmp_path / name).write_bytes(data)
        with open_source(Request(str(tmp_path))) as source:
            return SoundConverter(source).read(name), list(source.warnings)

    return convert


def test_only_plain_wav_flac_and_mp3_go_out_and_nothing_loses_quality_twice(publish):
    files = loops()
    shipped = {name: open_sound(publish(name, data)[0]) for name, data in files.items()}
    assert max(file.channels for file in shipped.values()) == 2
    assert shipped["own.mp3"].data == files["own.mp3"]
    for name, container in {"apple.aiff": "WAV", "surround.flac": "FLAC"}.items():
        file = shipped.pop(name)
        assert (file.format, file.encoding) == (container, "PCM_16")
        assert np.array_equal(decoded(file.data), decoded(files[name]))
    assert {file.format for file in shipped.values()} == {"MP3"}


def test_music_grows_little_and_is_converted_once(publish, monkeypatch):
    wave = glide(160_000, 32000) + np.random.default_rng(0).normal(0, 0.02, (160_000, 2))
    data = encode(wave, 32000, "OGG")
    shipped, _ = publish("music.ogg", data)
    assert len(shipped) < 1.45 * len(data)
    monkeypatch.delattr(sounds, "_converted")
    assert publish("renamed.dat", data) == (shipped, [])


def test_other_files_go_as_they_are_and_a_bad_sound_gets_a_warning(publish):
    plain = encode(glide(100, 8000), 8000, "WAV", "PCM_24")
    assert publish("plain.wav", plain) == (plain, [])
    assert publish("table.bin", b"OggS and more") == (b"OggS and more", [])
    (warning,) = publish("cut.ogg", loops()["vorbis.ogg"][:-9])[1]
    assert "cut.ogg: this sound can't be played, because it is cut off" in warning
