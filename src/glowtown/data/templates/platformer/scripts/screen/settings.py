"""The player's own settings, which are kept on their machine."""

from glowtown.script import client, ui

VOLUMES = {"music": "Music", "effects": "Sounds"}


def apply() -> None:
    for group in VOLUMES:
        client.sound.set_volume(group, client.stored(group, 1))


def draw() -> None:
    for group, label in VOLUMES.items():
        before = round(client.sound.volume(group) * 10)
        if (after := ui.slider(label, before, 0, 10, step=1)) != before:
            client.sound.set_volume(group, after / 10)
            client.store(group, after / 10)
