"""Costly things that hundreds of tests would each make anew. The commands that tests start still make their own."""

import functools
import threading

from glowtown.city.textures import paint_tiles
from glowtown.gpu.opengl import OpenGLDevice

_new_device = OpenGLDevice.headless
_spare_contexts = []
_lent_contexts = []


class _LentDevice(OpenGLDevice):
    def close(self):
        for resource in list(self._owned):
            self.destroy(resource)
        _lent_contexts.remove(self._gl)
        _spare_contexts.append(self._gl)
        if _lent_contexts:
            _lent_contexts[-1].__enter__()


def headless_device():
    """A new device on a used context. Mesa compiles code for each context's first mipmaps, and never caches it."""
    if threading.current_thread() is not threading.main_thread():  # a context is current in only one thread
        return _new_device()
    context = _spare_contexts.pop() if _spare_contexts else _new_device()._gl
    context.__enter__()
    _lent_contexts.append(context)
    return _LentDevice(context)


@functools.cache
def _painting():
    job, steps = paint_tiles(), []
    try:
        while True:
            steps.append(next(job))
    except StopIteration as end:
        return steps, end.value


def painted_tiles():
    """As `paint_tiles`, and in as many steps."""
    steps, pixels = _painting()
    yield from steps
    return pixels.copy()
