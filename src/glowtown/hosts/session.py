"""A game being played on a screen. The host calls `frame`, which never blocks."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from glowtown.core.arrays import float3
from glowtown.core.buttons import BUTTONS, MOUSE_BUTTONS
from glowtown.core.jobs import JobRunner
from glowtown.core.terminal import print_escaped
from glowtown.gpu.device import Device, TargetId, is_software
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.adaptive_quality import AdaptiveQuality, Display
from glowtown.hosts.controls import Controls
from glowtown.hosts.events import Button, Event, Pointer, Wheel
from glowtown.hosts.first_view import lacks_art
from glowtown.hosts.profiler import Profiler
from glowtown.hosts.shake import faded, shaken
from glowtown.hosts.ui_overlay import UiOverlay
from glowtown.render.camera.cameras import fixed_view_rays, seen_through, view_of
from glowtown.render.camera.view import View
from glowtown.render.materials import ArtSource
from glowtown.render.overlay import Figure, Hud
from glowtown.render.pipelines import Pipelines
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene
from glowtown.render.shared_programs import WarmUp, pipelines_for
from glowtown.runtime.hud_context import HudContext
from glowtown.runtime.input import PointerLock
from glowtown.runtime.runtime import Runtime
from glowtown.scripting import ScriptFailure
from glowtown.world.camera import DISTANCE_LIMITS, CameraRig
from glowtown.world.falls import Fall
from glowtown.world.snapshot import Snapshot
from glowtown.world.world import TICK_SECONDS, Shot

# After a longer pause the game slows down, instead of spiralling into ever more ticks a frame.
_LONGEST_FRAME_SECONDS = 0.25
_RELOAD_SECONDS = 0.1
"""Between looks for scripts that have been saved, each of which asks the system about every file."""
_RETURN_SECONDS = 0.1
"""A camera that a wall has pushed in comes half of the way back in this time."""
_LONGEST_WAIT_SECONDS = 30.0
"""For the first view's models. After that, placeholders are better than no game."""


@dataclass(frozen=True)
class PlayOptions:
    quality: str | None = None
    """None leaves it, and the resolution, to `AdaptiveQuality`."""
    fixed_camera: bool = False
    colour_by_type: bool = False
    last_tick: int | None = None
    waits_for_art: bool = False
    """Whether each level stays hidden, and still, until the models and textures in its first view have loaded."""
    display: Display = field(default_factory=Display)


class Session:
    def __init__(
        self, game: Runtime, device: Device, jobs: JobRunner, options: PlayOptions, pipelines: Pipelines | None = None
    ) -> None:
        """A host that has compiled for this device already can lend its `pipelines`."""
        self._game = game
        self._jobs = jobs
        self._options = options
        self._simulation = simulation = game.simulation
        aim = float3(simulation.world.players.aim[0])
        self.controls = Controls(simulation.city, aim, options.fixed_camera, game.input.bindings)
        self._device = device
        self._waited_seconds = 0.0
        self._adaptive = AdaptiveQuality(is_software(device), options.display)
        self._ui = UiOverlay(game.shown_ui, device)
        self.renderer: Renderer
        self._resources: ResourceScope
        self.use_device(device, pipelines)
        self._colour_by_type = options.colour_by_type
        self.profiler = Profiler(game.stopwatch)
        self._show_hints = not game.driver.is_replay
        self._last_frame: float | None = None
        self._looked_for_edits = -math.inf
        self._unspent_seconds = 0.0
        self._heard: set[Shot | Fall] = set()
        self._rig = simulation.snapshot().rig
        """The camera as it was last drawn."""
        self._pushed_in_metres = 0.0
        self.is_held = False
        """No tick runs meanwhile, unless it is a server's game."""
        self.on_failure: Callable[[ScriptFailure], None] | None = None
        """If it is set, it is told of scripts' errors, and they are not drawn."""
        game.sound.switch_on()

    def use_device(self, device: Device, pipelines: Pipelines | None = None) -> None:
        """Build everything that is drawn, afresh."""
        self._device = device
        self._pipelines = pipelines or pipelines_for(device)
        self._warm_up = WarmUp(device, self._pipelines, QUALITIES[self._wanted_quality()])
        self._ui.use_device(device, self._pipelines)
        self._successor: tuple[Renderer, ResourceScope] | None = None
        """The renderer of the next adaptive step. The game goes on with the old one until it is ready."""
        self._start_renderer()

    def choose_quality(self, quality: str | None) -> None:
        """As `PlayOptions.quality`, from the next frame."""
        self._options = replace(self._options, quality=quality)

    @property
    def is_shown(self) -> bool:
        """Whether frames are being drawn."""
        return self.renderer.ready and self._warm_up.is_done and not self.awaits_art

    @property
    def is_changing_quality(self) -> bool:
        return self._successor is not None

    @property
    def finished(self) -> bool:
        last_tick = self._options.last_tick
        return self._game.has_quit or (last_tick is not None and self._game.steps >= last_tick)

    def view(self) -> View:
        """The player's, as it was last drawn, but turned as far as they have turned it since."""
        return self._view_of(self._rig)

    def frame(self, now: float, events: Iterable[Event], size: tuple[int, int], target: TargetId | None = None) -> None:
        """Take input, run the ticks that are due by `now` (in seconds), and draw a picture of `size` pixels.

        Until it `is_shown`, the game waits and nothing is drawn.
        """
        self._game.stopwatch.turn_to("Input")
        if self.profiler.is_on:
            triangles, draws = (f"{self.renderer.counts[name]:,}" for name in ("triangles", "draws"))
            quality = self.renderer.quality.name + f" at {self._scale(size):.0%}" * (self._scale(size) < 1)
            self.profiler.end_frame((("Triangles", triangles), ("Draws", draws), ("Quality", quality)))
        for event in self._noting_buttons(events):
            is_locked_mouse = self.controls.wants_pointer_lock and _is_mouse(event)
            for each in [event] if is_locked_mouse else self._ui.take([event], self.controls.follows, self._has_player):
                self._handle(each)
        elapsed = 0.0 if self._last_frame is None else max(now - self._last_frame, 0.0)
        self._last_frame = now
        self._game.stopwatch.turn_to("Scripts")
        if not 0 < now - self._looked_for_edits < _RELOAD_SECONDS:
            self._looked_for_edits = now
            self._game.driver.reload_scripts()
        began = time.perf_counter()
        self._advance(min(elapsed, _LONGEST_FRAME_SECONDS), size)
        self._adapt_quality(elapsed, time.perf_counter() - began)
        self._show(now, elapsed, size, target)
        self._game.stopwatch.turn_to("Waiting")

    def show_notice(self, notice: str, size: tuple[int, int]) -> None:
        """In place of `frame`, once the game is over: the world as it was left, with no interface."""
        self.renderer.update(snapshot := self._simulation.snapshot(), wait=True)
        view = self.view()
        scene = Scene(
            seen_through(snapshot, view),
            view,
            Hud(notice=notice, credit=self._game.settings.credit),
            self._colour_by_type,
        )
        self.renderer.draw(scene, None, size)

    def close(self) -> None:
        self._game.sound.close()
        self._game.driver.disconnect()

    def _advance(self, seconds: float, size: tuple[int, int]) -> None:
        self._follow_level()
        self._obey()
        self.controls.advance(seconds)
        if (self.is_shown and not self.is_held) or self._game.driver.is_remote:  # a server doesn't wait
            self._unspent_seconds += seconds
        elif self.renderer.ready and self._needs_first_tick:
            self._unspent_seconds = TICK_SECONDS
        while self._unspent_seconds >= TICK_SECONDS and not self.finished:
            self._game.stopwatch.turn_to("Input")
            self._unspent_seconds -= TICK_SECONDS
            world = self._simulation.world
            feet = float3(world.players.position[world.viewer])
            view = self._view_of(self._simulation.cameras.rig_on_subject(world.viewer)).fitted(size)
            self._act_on_presses()
            self._game.tick([self.controls.take_actions(feet, view, self.renderer.meshes.cut)])
            self._follow_level()
            self._obey()

    @property
    def _has_player(self) -> bool:
        return bool(self._simulation.world.players.enabled[self._simulation.world.viewer])

    @property
    def _needs_first_tick(self) -> bool:
        """Many games place their camera in `on_tick`, so until then nobody knows what the first view shows."""
        return not (self._game.steps or self.is_held or self._game.driver.is_remote)

    def _wait_for_art(self, snapshot: Snapshot, view: View, seconds: float) -> None:
        self._waited_seconds += min(seconds, _LONGEST_FRAME_SECONDS) * self.renderer.ready
        kits = self._game.models.kit_assets()
        is_lacking = lacks_art(self.renderer, snapshot, kits, None if self._needs_first_tick else view)
        self.awaits_art = is_lacking and self._waited_seconds < _LONGEST_WAIT_SECONDS

    def _obey(self) -> None:
        """Passes on what the game asks of the camera and the pointer. A replay leaves the viewer's pointer alone."""
        self.controls.camera.obey(self._simulation.cameras.rig(self._simulation.world.viewer))
        asked = PointerLock() if self._game.driver.is_replay else self._game.input.pointer_lock
        self.controls.obey_lock(asked, self._ui.wants_pointer)

    def _act_on_presses(self) -> None:
        """These two actions are the host's to carry out, even when a script presses them."""
        if not self._game.driver.is_replay:
            if "camera" in self._game.input.sent:
                self.controls.next_camera()
            self._game.has_quit |= "quit" in self._game.input.sent and sys.platform != "emscripten"

    def _view_of(self, rig: CameraRig, seconds: float | None = None) -> View:
        """With the player's latest turning. With `seconds`, an eye that a wall has pushed in eases back."""
        rig = replace(rig, given=self.controls.camera.rig.given)
        pushed_in = rig.distance - self._simulation.cameras.clear_metres(rig)
        if rig.distance:
            eased = self._pushed_in_metres * 0.5 ** ((seconds or 0) / _RETURN_SECONDS)
            pushed_in = max(pushed_in, min(eased, rig.distance - DISTANCE_LIMITS[0]))
        if seconds is not None:
            self._pushed_in_metres = pushed_in
        is_players = not (self._game.driver.is_replay and self.controls.camera.was_touched)
        return replace(view_of(rig, rig.distance - pushed_in), is_players=is_players)

    def _show(self, now: float, elapsed: float, size: tuple[int, int], target: TargetId | None) -> None:
        turn_to = self._game.stopwatch.turn_to
        turn_to("Render")
        snapshot = self._simulation.snapshot(min(self._unspent_seconds / TICK_SECONDS, 1.0))
        self._rig = snapshot.rig
        if self._game.driver.is_replay and self._game.input.actions.camera and not self.controls.camera.was_touched:
            self.controls.camera.adopt(snapshot.rig.given)
        view = self._view_of(snapshot.rig, elapsed)
        turn_to("Jobs")
        self._game.models.manager.update()
        turn_to("Sound")
        self._listen(snapshot, view)
        turn_to("Render")
        self._warm_up.advance()
        self._take_over_when_ready(snapshot, view.fitted(size))
        self.renderer.update(snapshot)
        if self.awaits_art:
            self._wait_for_art(snapshot, view.fitted(size), elapsed)
        if not self.is_shown:
            return
        turn_to("UI")
        screen = self._game.client_script
        by_touch = self.controls.device == "touch"
        view = shaken(view, screen.shake, now)
        snapshot = seen_through(snapshot, view)
        screen.shake = faded(screen.shake, elapsed)
        hud_context = HudContext(self._simulation.city, snapshot, view.fitted(size), by_touch, self.controls.touched)
        interface = self._ui.frame(now, size, self._game.driver.run_ui, hud_context)
        self._obey()
        for failure in self._game.take_failures():
            print_escaped(f"error: {failure}", file=sys.stderr)
            if self.on_failure:
                self.on_failure(failure)
        turn_to("Render")
        scene = Scene(snapshot, view, self._hud(), self._colour_by_type, interface)
        self.renderer.draw(scene, target, size, self._scale(size))

    def _chosen_quality(self) -> str | None:
        """Whoever made a recording chose for another machine."""
        wanted = self._game.client_script.quality
        return self._options.quality if wanted == "auto" or self._game.driver.is_replay else wanted

    def _wanted_quality(self) -> str:
        return self._chosen_quality() or self._adaptive.quality

    def _scale(self, size: tuple[int, int]) -> float:
        return 1 if self._chosen_quality() else self._adaptive.scale(size)

    def _adapt_quality(self, seconds: float, tick_seconds: float) -> None:
        may_adapt = self.is_shown and not self._chosen_quality()
        if may_adapt and not self._successor:
            self._adaptive.note_frame(seconds, tick_seconds)
        else:
            self._adaptive.start_afresh()
        if self.renderer.quality.name == self._wanted_quality():
            self._drop_successor()
        elif may_adapt:
            self._successor = self._successor or self._make_renderer()
        else:
            self._replace_renderer()

    def _take_over_when_ready(self, snapshot: Snapshot, view: View) -> None:
        if not self._successor:
            return
        renderer, _ = self._successor
        renderer.update(snapshot)
        if renderer.prepare_view(view) and not lacks_art(renderer, snapshot, [], view):
            self._resources.close()
            self.renderer, self._resources = self._successor
            self._successor = None

    def _follow_level(self) -> None:
        if self._simulation is not self._game.simulation:
            self._simulation = self._game.simulation
            self._unspent_seconds = 0.0
            self.controls.use_city(self._simulation.city)
            self._replace_renderer()

    def _drop_successor(self) -> None:
        if self._successor:
            self._successor[1].close()
            self._successor = None

    def _replace_renderer(self) -> None:
        self._drop_successor()
        self._resources.close()
        self._start_renderer()

    def _start_renderer(self) -> None:
        self.renderer, self._resources = self._make_renderer()
        self.awaits_art = self._options.waits_for_art
        self._waited_seconds = 0.0

    def _make_renderer(self) -> tuple[Renderer, ResourceScope]:
        quality = QUALITIES[self._wanted_quality()].on(self._device)
        view_rays = fixed_view_rays() if self._options.fixed_camera else None
        resources = ResourceScope(self._device)
        game = self._game
        owned = game.models.kits, game.fonts, ArtSource(game.files, game.warn), self._pipelines
        renderer = Renderer(resources.device, self._simulation.city, self._jobs, quality, view_rays, *owned)
        renderer.stopwatch = game.stopwatch
        return renderer, resources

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
        hints = self.controls.hints() if self._show_hints and self._game.show_hints and self._has_player else ()
        stick = self.controls.sticks["move"]
        on_screen = (*stick.anchor, stick.x, stick.y) if stick.anchor else None
        shown = () if self.on_failure else self._game.all_scripts
        errors = tuple(str(failure) for scripts in shown for failure in scripts.failures)
        errors += () if self.on_failure else tuple(self.renderer.materials.errors.values())
        jump_button = self._ui.offer_jump_button(bool(hints) and self.controls.device == "touch")
        credit = self._game.settings.credit
        return Hud(figures, hints, self.controls.first_person, on_screen, errors, "", jump_button, credit)


def _is_mouse(event: Event) -> bool:
    """A locked mouse has no place on the screen, so the interface doesn't hear of it, but for releases."""
    is_press = isinstance(event, Button) and event.down and event.name in MOUSE_BUTTONS
    return is_press or isinstance(event, Pointer | Wheel)
