"""A game being played on a screen. The host calls `frame`, which never blocks."""

from collections.abc import Iterable
from dataclasses import dataclass

from glowtown.core.arrays import Floats, Vec3
from glowtown.core.jobs import JobRunner
from glowtown.game.loading import Loaded
from glowtown.gpu.device import Device, TargetId, is_software
from glowtown.hosts.controls import Controls
from glowtown.hosts.events import Button, Event
from glowtown.render.cameras import fixed_view_rays
from glowtown.render.overlay import Entry, Hud
from glowtown.render.renderer import QUALITIES, Renderer, Scene
from glowtown.render.view import View
from glowtown.world.world import TICK_SECONDS

# After a longer pause the game slows down, instead of spiralling into ever more ticks a frame.
_LONGEST_FRAME_SECONDS = 0.25
_FIGURES_EVERY_SECONDS = 0.5


@dataclass(frozen=True)
class PlayOptions:
    quality: str | None = None
    """None is "low" on a software rasteriser, and "high" on a graphics card."""
    fixed_camera: bool = False
    colour_by_type: bool = False
    last_tick: int | None = None


class Session:
    def __init__(self, game: Loaded, device: Device, jobs: JobRunner, options: PlayOptions) -> None:
        simulation, self._models = game.simulation, game.models
        self._simulation, self._jobs, self._options = simulation, jobs, options
        self.controls = Controls(simulation.city, _vec3(simulation.world.players.aim[0]), options.fixed_camera)
        self.use_device(device)
        self._colour_by_type = options.colour_by_type
        self._show_figures, self._show_hints = False, True
        self._last_frame: float | None = None
        self._unspent_seconds = 0.0
        self._frame_seconds: list[float] = []
        self._mean_frame_seconds = 0.0

    def use_device(self, device: Device) -> None:
        """Build everything that is drawn, afresh."""
        quality = QUALITIES[self._options.quality or ("low" if is_software(device) else "high")]
        view_rays = fixed_view_rays() if self._options.fixed_camera else None
        self._device = device
        self.renderer = Renderer(device, self._simulation.city, self._jobs, quality, view_rays, self._models.kits)
        self._target: tuple[TargetId, tuple[int, int]] | None = None

    @property
    def finished(self) -> bool:
        return self._options.last_tick is not None and self._simulation.world.tick >= self._options.last_tick

    def view(self) -> View:
        return self.controls.camera.view(_vec3(self._simulation.world.players.position[0]))

    def frame(self, now: float, events: Iterable[Event], size: tuple[int, int]) -> None:
        """Take input, run the ticks that are due by `now` (in seconds), and draw a picture of `size` pixels.

        Until the renderer is ready, the game waits and nothing is drawn.
        """
        for event in events:
            self._handle(event)
        elapsed = 0.0 if self._last_frame is None else max(now - self._last_frame, 0.0)
        self._last_frame = now
        self._note_frame(elapsed)

        self.controls.advance(min(elapsed, _LONGEST_FRAME_SECONDS))
        if self.renderer.ready:
            self._unspent_seconds += min(elapsed, _LONGEST_FRAME_SECONDS)
        while self._unspent_seconds >= TICK_SECONDS and not self.finished:
            self._unspent_seconds -= TICK_SECONDS
            feet = _vec3(self._simulation.world.players.position[0])
            self._simulation.tick([self.controls.take_actions(feet, size, self.renderer.meshes.cut)])

        snapshot = self._simulation.snapshot(min(self._unspent_seconds / TICK_SECONDS, 1.0))
        view = self.controls.camera.view(_vec3(snapshot.players.position[0]))
        self._models.manager.update()
        self.renderer.update(snapshot)
        if not self.renderer.ready:
            return
        target = self._target_for(size)
        self.renderer.draw(Scene(snapshot, view, self._hud(), self._colour_by_type), target, size)
        if target is not None:
            self._device.present(target)

    def _handle(self, event: Event) -> None:
        match event:
            case Button("F1", down=True):
                self._show_hints = not self._show_hints
            case Button("F3", down=True):
                self._show_figures = not self._show_figures
            case Button("F4", down=True):
                self._colour_by_type = not self._colour_by_type
            case _:
                self.controls.handle(event)

    def _note_frame(self, seconds: float) -> None:
        self._frame_seconds.append(seconds)
        if sum(self._frame_seconds) >= _FIGURES_EVERY_SECONDS:
            self._mean_frame_seconds = sum(self._frame_seconds) / len(self._frame_seconds)
            self._frame_seconds.clear()

    def _hud(self) -> Hud:
        figures: tuple[Entry, ...] = ()
        if self._show_figures:
            figures = (
                ("Frame    ", f"{self._mean_frame_seconds * 1000:.1f} ms"),
                ("Triangles", f"{self.renderer.counts['triangles']:,}"),
                ("Draws    ", f"{self.renderer.counts['draws']:,}"),
            )
        hints = self.controls.hints() if self._show_hints else ()
        stick = self.controls.sticks["move"]
        on_screen = (*stick.anchor, stick.x, stick.y) if stick.anchor else None
        return Hud(figures, hints, crosshair=self.controls.first_person, stick=on_screen)

    def _target_for(self, size: tuple[int, int]) -> TargetId | None:
        """Without anti-aliasing, drawing goes straight to the window."""
        if self.renderer.quality.samples == 1:
            return None
        if self._target is None or self._target[1] != size:
            if self._target is not None:
                self._device.destroy(self._target[0])
            self._target = self._device.create_target(*size, self.renderer.quality.samples), size
        return self._target[0]


def _vec3(row: Floats) -> Vec3:
    x, y, z = row.tolist()
    return x, y, z
