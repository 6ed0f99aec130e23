"""The desktop's real decoder and mixer, with the test in place of the device."""

import time

import numpy as np
from sound.scenes import FRAME, Rig

from glowtown.sound._desktop.decoding import decode
from glowtown.sound._desktop.mixer import Mixer


class Offline(Mixer):
    def __init__(self):
        super().__init__()
        self.loads = 0

    def load(self, data):
        self.loads += 1
        return decode(data)

    def update(self):
        return self.sounding()

    def close(self):
        pass


class DesktopRig(Rig):
    def __init__(self, folder):
        super().__init__(Offline(), folder)
        self._blocks = []

    async def advance(self):
        self._blocks.append(self.backend.render(FRAME))

    async def idle(self):
        time.sleep(0.002)

    async def samples(self):
        return np.concatenate(self._blocks)


def finish(coroutine):
    """Nothing on the desktop really waits, so no event loop is needed."""
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return finished.value
    raise AssertionError("it waited")
