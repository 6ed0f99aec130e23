"""A game being played on a screen. The host calls `frame`, which never blocks."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from glowtown.core.arrays import float3
from glowtown.core.buttons import BUTTONS
from glowtown.core.jobs import JobRunner
from glowtown.core.terminal import print_escaped
from glowtown.gpu.device import Device, TargetId, is_software
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.controls import Controls
from glowtown.hosts.events import Button, Event
from glowtown.hosts.frame_rate import FrameRateMonitor
from glowtown.hosts.profiler import Profiler
from glowtown.hosts.shake import faded, shaken
from glowtown.hosts.ui_overlay import UiOverlay
from glowtown.render.camera.cameras import fixed_view_rays
from glowtown.render.camera.view import View
from glowtown.render.materials import ArtSource
from glowtown.render.overlay import Figure, Hud
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.runtime.hud_context import HudContext
from glowtown.runtime.runtime import Runtime
from glowtown.scripting import ScriptFailure
from glowtown.world.falls import Fall
from glowtown.world.snapshot import Snapshot
from glowtown.world.world import TICK_SECONDS, Shot

# After a longer pause the game slows down, instead of spiralling into ever more ticks a frame.
_LONGEST_FRAME_SECONDS = 0.25
_NEXT_LOWER = {"high": "medium", "medium": "low"}


@dataclass(frozen=True)
class PlayOptions:
    quality: str | None = None
    """None is "low" on a software rasteriser. A graphics card starts at "high", and steps down while it is slow."""
    fixed_camera: bool = False
    colour_by_type: bool = False
    last_tick: int | None = None


class Session:
    def __init__(self, game: Runtime, device: Device, jobs: JobRunner, options: PlayOptions) -> None:
        self._game = game
        self._jobs = jobs
        self._options = options
        self._simulation = simulation = game.simulation
        aim = float3(simulation.world.players.aim[0])
        self.controls = Controls(simulation.city, aim, options.fixed_camera, game.input.bindings)
        self._usual_quality = options.quality or ("low" if is_software(device) else "high")
        self._quality = self._wanted_quality()
        self._ui = UiOverlay(game.shown_ui, device)
        self.use_device(device)
        self._colour_by_type = options.colour_by_type
        self.profiler = Profiler(game.stopwatch)
        self._show_hints = not game.driver.is_replay
        self._last_frame: float | None = None
        self._unspent_seconds = 0.0
        self._frame_rate = FrameRateMonitor()
        self._heard: set[Shot | Fall] = set()
        self._watched = simulation.snapshot().watched
        self.is_held = False
        """No tick runs meanwhile, unless it is a server's game."""
        self.on_failure: Callable[[ScriptFailure], None] | None = None
        """If it is set, it is told of scripts' errors, and they are not drawn."""
        game.sound.switch_on()

    def use_device(self, device: Device) -> None:
        """Build everything that is drawn, afresh."""
        self._device = device
        self._ui.use_device(device)
        self._make_renderer()

    @property
    def finished(self) -> bool:
        last_tick = self._options.last_tick
        return self._game.has_quit or (last_tick is not None and self._game.steps >= last_tick)

    def view(self) -> View:
        return self.controls.camera.view(self._watched)

    def frame(self, now: float, events: Iterable[Event], size: tuple[int, int], target: TargetId | None = None) -> None:
        """Take input, run the ticks that are due by `now` (in seconds), and draw a picture of `size` pixels.

        Until the renderer is ready, the game waits and nothing is drawn.
        """
        self._game.stopwatch.turn_to("Input")
        if self.profiler.is_on:
            triangles, draws = (f"{self.renderer.counts[name]:,}" for name in ("triangles", "draws"))
            self.profiler.end_frame((("Triangles", triangles), ("Draws", draws), ("Quality", self._quality)))
        for event in self._ui.take(self._noting_buttons(events), fingers_aim=self.controls.follows):
            self._handle(event)
        elapsed = 0.0 if self._last_frame is None else max(now - self._last_frame, 0.0)
        self._last_frame = now
        self._game.stopwatch.turn_to("Scripts")
        self._game.driver.reload_scripts()
        began = time.perf_counter()
        self._advance(min(elapsed, _LONGEST_FRAME_SECONDS), size)
        self._adapt_quality(elapsed, time.perf_counter() - began)
        self._show(now, elapsed, size, target)
        self._game.stopwatch.turn_to("Waiting")

    def show_notice(self, notice: str, size: tuple[int, int]) -> None:
        """In place of `frame`, once the game is over: the world as it was left, with no interface."""
        self.renderer.update(snapshot := self._simulation.snapshot(), wait=True)
        self.renderer.draw(Scene(snapshot, self.view(), Hud(notice=notice), self._colour_by_type), None, size)

    def close(self) -> None:
        self._game.sound.close()
        self._game.driver.disconnect()

    def _advance(self, seconds: float, size: tuple[int, int]) -> None:
        self.controls.advance(seconds)
        self._follow_level()
        if (self.renderer.ready and not self.is_held) or self._game.driver.is_remote:  # a server doesn't wait
            self._unspent_seconds += seconds
        while self._unspent_seconds >= TICK_SECONDS and not self.finished:
            self._game.stopwatch.turn_to("Input")
            self._unspent_seconds -= TICK_SECONDS
            feet = float3(self._simulation.world.players.position[self._simulation.world.viewer])
            camera = self._simulation.world.camera
            watched = self._watched if camera.subject or camera.player is not None else None
            self._game.tick([self.controls.take_actions(feet, size, self.renderer.meshes.cut, watched)])
            self._follow_level()

    def _show(self, now: float, elapsed: float, size: tuple[int, int], target: TargetId | None) -> None:
        turn_to = self._game.stopwatch.turn_to
        turn_to("Render")
        snapshot = self._simulation.snapshot(min(self._unspent_seconds / TICK_SECONDS, 1.0))
        self._watched = snapshot.watched
        view = self.controls.rig.obey(snapshot.camera).camera.view(snapshot.watched)
        turn_to("Jobs")
        self._game.models.manager.update()
        turn_to("Sound")
        self._listen(snapshot, view)
        turn_to("Render")
        self.renderer.update(snapshot)
        if not self.renderer.ready:
            return
        turn_to("UI")
        screen = self._game.client_script
        by_touch = self.controls.device == "touch"
        view = shaken(view, screen.shake, now)
        screen.shake = faded(screen.shake, elapsed)
        hud_context = HudContext(self._simulation.city, snapshot, view.fitted(size), by_touch, self.controls.touched)
        interface = self._ui.frame(now, size, self._game.driver.run_ui, hud_context)
        self.controls.wants_pointer_lock &= self.controls.first_person and not self._ui.wants_pointer
        for failure in self._game.take_failures():
            print_escaped(f"error: {failure}", file=sys.stderr)
            if self.on_failure:
                self.on_failure(failure)
        turn_to("Render")
        self.renderer.draw(Scene(snapshot, view, self._hud(), self._colour_by_type, interface), target, size)

    def _wanted_quality(self) -> str:
        """Whoever made a recording chose for another machine."""
        wanted = self._game.client_script.quality
        return self._usual_quality if wanted == "auto" or self._game.driver.is_replay else wanted

    def _adapt_quality(self, seconds: float, tick_seconds: float) -> None:
        is_open = self._options.quality is None and (
            self._game.client_script.quality == "auto" or self._game.driver.is_replay
        )
        may_drop = is_open and self._usual_quality in _NEXT_LOWER and self.renderer.ready
        if may_drop and self._frame_rate.is_too_slow(seconds, tick_seconds):
            self._usual_quality = _NEXT_LOWER[self._usual_quality]
        if self._quality != self._wanted_quality():
            self._quality = self._wanted_quality()
            self._resources.close()
            self._make_renderer()

    def _follow_level(self) -> None:
        if self._simulation is not self._game.simulation:
            self._simulation = self._game.simulation
            self._unspent_seconds = 0.0
            self.controls.use_city(self._simulation.city)
            self._resources.close()
            self._make_renderer()

    def _make_renderer(self) -> None:
        quality = QUALITIES[self._quality].on(self._device)
        view_rays = fixed_view_rays() if self._options.fixed_camera else None
        self._resources = ResourceScope(self._device)
        city = self._simulation.city
        game = self._game
        owned = game.models.kits, game.fonts, ArtSource(game.files, game.warn)
        self.renderer = Renderer(self._resources.device, city, self._jobs, quality, view_rays, *owned)
        self.renderer.stopwatch = self._game.stopwatch

    def _listen(self, snapshot: Snapshot, view: View) -> None:
        for shot in {shot for shot in snapshot.shots if not shot.only_seen} - self._heard:
            name, position = ("blast", shot.end) if shot.hit else ("shot", shot.origin)
            self._game.sound.play(name, position=position, reach=200)
        for fall in set(snapshot.falls) - self._heard:
            self._game.sound.play("collapse", position=fall.base, reach=400)
        self._heard = {*snapshot.shots, *snapshot.falls}
        # From far above, everything would be faint and in the middle.
        self._game.sound.update(view.subject or view.eye, float3(view.axes[0]))

    def _noting_buttons(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if isinstance(event, Button) and event.down and event.name in BUTTONS:
                self._game.input.newest_button = event.name
            self.controls.note_device(event)
            yield event

    def _handle(self, event: Event) -> None:
        match event:
            case Button("F1", down=True):
                self._show_hints = not self._show_hints
            case Button("F3", down=True):
                self.profiler.toggle()
            case Button("F4", down=True):
                self._colour_by_type = not self._colour_by_type
            case Button(name, down=True) if self._is_quit(name):
                self._game.has_quit = True
            case _:
                self.controls.handle(event)

    def _is_quit(self, button: str) -> bool:
        """Escape first frees the pointer. A page has no window to close."""
        may_quit = sys.platform != "emscripten" and not self.controls.wants_pointer_lock
        return may_quit and button in (
            ("Escape",) if self._game.driver.is_replay else self._game.input.bindings["quit"]
        )

    def _hud(self) -> Hud:
        figures = self.profiler.figures
        if status := self._game.driver.status:
            figures = (Figure("Co-op", status), *figures)
        playing = bool(self._simulation.world.players.enabled[self._simulation.world.viewer])
        hints = self.controls.hints() if self._show_hints and self._game.show_hints and playing else ()
        stick = self.controls.sticks["move"]
        on_screen = (*stick.anchor, stick.x, stick.y) if stick.anchor else None
        shown = () if self.on_failure else self._game.all_scripts
        errors = tuple(str(failure) for scripts in shown for failure in scripts.failures)
        errors += () if self.on_failure else tuple(self.renderer.materials.errors.values())
        return Hud(figures, hints, crosshair=self.controls.first_person, stick=on_screen, errors=errors)
