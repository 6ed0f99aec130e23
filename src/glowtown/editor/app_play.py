"""Plays the level in the 3D view's rectangle."""

from glowtown.core.jobs import JobRunner
from glowtown.editor.viewport.play_session import PlaySession
from glowtown.gpu.device import Device, TargetId
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.events import Event
from glowtown.hosts.session import PlayOptions, Session
from glowtown.render.post_process import Targets


class GameView:
    def __init__(self, run: PlaySession, device: Device, jobs: JobRunner, quality: str | None) -> None:
        self.run, self._resources = run, ResourceScope(device)
        self._targets = Targets(self._resources.device)
        options = PlayOptions(quality, run.runtime.settings.fixed_camera)
        self.session = Session(run.runtime, self._resources.device, jobs, options)
        self.events: list[Event] = []
        """For the next frame, with the pointer measured across the view."""

    def frame(self, now: float, size: tuple[int, int]) -> TargetId | None:
        """Its picture, once it has one."""
        (events, self.events), target = (self.events, []), self._targets.get("game", size, "scene")
        with self.run.listening():
            self.session.frame(now, events, size, target)
        return target if self.session.renderer.ready else None

    def close(self) -> None:
        self._resources.close()
