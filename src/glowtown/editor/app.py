"""One frame of the editor: it shares out the input, runs the panels, and draws. The window is `app_window`'s."""

import sys
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import JobRunner
from glowtown.editor.document import Document
from glowtown.editor.panels import Panels
from glowtown.editor.viewport import Viewport
from glowtown.editor.viewport.camera import Size
from glowtown.editor.viewport.drawing.overlays import Rectangle
from glowtown.editor.viewport.drawing.painter import ViewPainter
from glowtown.editor.viewport.gestures import is_held
from glowtown.editor.viewport.play_session import PlaySession
from glowtown.gpu.device import Device, Draw, TargetId, is_software
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.adaptive_quality import AdaptiveQuality, Display
from glowtown.hosts.events import Button, Clipboard, DisplayScale, Event, FileDrop, FocusLost, Pointer, Typed, Wheel
from glowtown.hosts.session import PlayOptions, Session
from glowtown.hosts.ui_overlay import UiOverlay
from glowtown.render.pipelines import Pipelines
from glowtown.render.post_process import Targets
from glowtown.render.quality import QUALITIES
from glowtown.render.shared_programs import pipelines_for

_LONGEST_FRAME_SECONDS = 0.1
_PANELS_SECONDS = 0.15
_STOP_KEY = "F5"


class GameView:
    """Plays the level in the 3D view's rectangle."""

    def __init__(
        self, run: PlaySession, device: Device, jobs: JobRunner, quality: str | None, pipelines: Pipelines
    ) -> None:
        self.run = run
        self.resources = ResourceScope(device)
        self._targets = Targets(self.resources.device)
        options = PlayOptions(quality, run.runtime.settings.fixed_camera, waits_for_art=True)
        self.session = Session(run.runtime, self.resources.device, jobs, options, pipelines)
        self.events: list[Event] = []
        """For the next frame, with the pointer measured across the view."""

    def frame(self, now: float, size: Size) -> TargetId | None:
        """Its picture, once it has one."""
        events = self.events
        self.events = []
        target = self._targets.get("game", size, "scene")
        with self.run.listening():
            self.session.frame(now, events, size, target)
        return target if self.session.is_shown else None


class App:
    def __init__(self, document: Document, device: Device, jobs: JobRunner, quality: str | None = None) -> None:
        self.document = document
        self._device = device
        self._jobs = jobs
        self.viewport = Viewport(document)
        self.viewport.settings.quality = quality
        self.panels = Panels(self.viewport)
        self._pipelines = pipelines_for(device)
        self._adaptive = AdaptiveQuality(is_software(device), Display())
        self._quality = quality
        self._view_drawn_at: float | None = None
        """When the last frame began, if it drew the view afresh."""
        self._make_painter()
        self.game: GameView | None = None
        self._ui = UiOverlay(self.panels.frames, device)
        self._interface: list[Draw] = []
        self._panels_due = 0.0
        self._panels_size = (0, 0)
        self._game_picture: TargetId | None = None
        self._size = (1, 1)
        self._where = (0, 0, 1, 1)
        self._pointer = Pointer(0, 0, 0, 0)
        self._last_frame: float | None = None
        self._shown: object = None
        self._is_stale = True
        self._reported: set[str] = set()

    @property
    def title(self) -> str:
        name = self.document.game.title or self.document.folder.resolve().name
        return f"{'*' * self.document.dirty}{name} - {self.document.level_path} - Glowtown editor"

    @property
    def busy(self) -> bool:
        """Whether frames should follow each other, and not wait for input."""
        return self.viewport.busy or self.painter.busy

    @property
    def wants_pointer_lock(self) -> bool:
        return self.game is not None and self.game.session.controls.wants_pointer_lock

    def frame(
        self, now: float, events: Iterable[Event], size: Size, target: TargetId | None = None, redraw: bool = False
    ) -> bool:
        """Returns whether it drew. Unless `redraw`, it doesn't when nothing would look different."""
        seconds = min(now - (now if self._last_frame is None else self._last_frame), _LONGEST_FRAME_SECONDS)
        self._last_frame = now
        self._size = size
        began = time.perf_counter()
        for event in events:
            self._guarded(self._take, event)
        self._guarded(self._poll)
        self._guarded(self.viewport.update, seconds)
        self._guarded(self._run_panels, now)
        self._guarded(self._follow_quality)
        busy_seconds = time.perf_counter() - began
        self._guarded(self._draw_view, now)
        self._adapt_quality(now, busy_seconds)
        output = self.panels.frames.output
        shown = size, self._where, self._game_picture, output.vertices, [batch.image for batch in output.batches]
        if not (redraw or self._is_stale or shown != self._shown):
            return False
        self._shown = shown
        self._is_stale = False
        self._guarded(self.painter.show, target, size, self._where, self._interface, self._game_picture)
        return True

    def close(self) -> None:
        self.viewport.close()
        self.panels.close()
        if self.game:
            self.game.resources.close()
        self.painter.close()

    def _make_painter(self) -> None:
        chosen = QUALITIES[self._quality or self._adaptive.quality].on(self._device)
        self.painter = ViewPainter(self.viewport, self._device, self._jobs, chosen, self._pipelines)

    def _follow_quality(self) -> None:
        if is_new := self._quality != self.viewport.settings.quality:
            self._quality = self.viewport.settings.quality
            if self.game:
                self.game.session.choose_quality(self._quality)
        # A new painter starts with no city, which must not happen in the middle of a drag.
        may_change = is_new or not self.viewport.mouse.gesture
        if may_change and self.painter.quality.name != (self._quality or self._adaptive.quality):
            self.painter.close()
            self._make_painter()
            self._is_stale = True

    def _adapt_quality(self, now: float, busy_seconds: float) -> None:
        """The view is drawn only when it changes, so only frames that follow each other say how quickly it can be."""
        painter = self.painter
        drawn_at = self._view_drawn_at
        self._view_drawn_at = now if painter.has_just_drawn and not self.game else None
        if self._quality or painter.city.busy or painter.quality.name != self._adaptive.quality:
            self._adaptive.start_afresh()
        elif drawn_at is not None and self._view_drawn_at is not None:
            self._adaptive.note_frame(now - drawn_at, busy_seconds)

    def _guarded(self, step: Callable[..., None], *arguments: object) -> None:
        """Whatever goes wrong, the editor goes on, so that the work in it can still be saved."""
        try:
            step(*arguments)
        except Exception as error:
            self.viewport.mouse.cancel()
            self.viewport.stop()
            if isinstance(error, GlowtownError):
                self.viewport.notify(str(error), "error")
            elif (trace := traceback.format_exc()) not in self._reported:
                self._reported.add(trace)
                print(trace, file=sys.stderr)
                self.viewport.notify(f"Something went wrong in the editor: {error!r}. Your work is intact.", "error")

    def _take(self, event: Event) -> None:
        mouse = self.viewport.mouse
        match event:
            case Pointer():
                self._pointer = event
                self._place_cursor()
            case Button(name, down):
                mouse.note(name, down)
            case FocusLost():
                for name in sorted(mouse.held):
                    mouse.note(name, False)
            case DisplayScale(factor):
                self.viewport.context.scale = factor
            case FileDrop(paths):
                self.viewport.drop(self.panels.take_legends([*map(Path, paths)]))
                return
        # A drag keeps the keyboard, even from a text box, and a game that has caught the pointer keeps everything.
        is_press = isinstance(event, Button) and event.down
        is_for_drag = mouse.gesture and (is_press or isinstance(event, Typed))
        is_for_game = self.wants_pointer_lock and (is_press or isinstance(event, Pointer | Wheel))
        left = [event] if is_for_drag or is_for_game else self._ui.take([event])
        if isinstance(event, Button) and event.down and not left and self.panels.is_typing:
            self.panels.handle_shortcut(event.name, frozenset(mouse.held))
        if self.game:
            is_text = isinstance(event, Typed | Clipboard) and not self.panels.is_typing
            for each in [event] if is_text or isinstance(event, DisplayScale) else left:
                self._give_to_game(self.game, each)
            return
        for each in left:
            match each:
                case Button(name, down=True) if not mouse.press(name):
                    self.panels.handle_shortcut(name, frozenset(mouse.held))
                case Wheel(notches, across):
                    mouse.scroll(notches, across)

    def _give_to_game(self, game: GameView, event: Event) -> None:
        if event == Button(_STOP_KEY, True):
            self.viewport.stop()
        elif isinstance(event, Pointer):
            x, y = self.viewport.mouse.pixel
            game.events.append(replace(event, x=2 * x / self._where[2] - 1, y=1 - 2 * y / self._where[3]))
        elif not (isinstance(event, Button) and event.down and self._is_command(event.name)):
            game.events.append(event)

    def _is_command(self, key: str) -> bool:
        """In play, only those with Ctrl, such as Save, are the editor's."""
        held = frozenset(self.viewport.mouse.held)
        return is_held(held, "Control", "Meta") and self.panels.handle_shortcut(key, held)

    def _place_cursor(self) -> None:
        x, y = (self._pointer.x + 1) / 2 * self._size[0], (1 - self._pointer.y) / 2 * self._size[1]
        self.viewport.mouse.point_at((x - self._where[0], y - self._where[1]))

    def _poll(self) -> None:
        for notice in self.document.poll():
            self.viewport.notify(notice.message, notice.level)

    def _run_panels(self, now: float) -> None:
        # While the user is busy in the view, the time is better spent on that.
        if not (self.viewport.mouse.gesture or (self.game and self.viewport.mouse.is_inside)):
            self._panels_due = now
        if now < self._panels_due and self._size == self._panels_size:
            return
        self._panels_due = now + _PANELS_SECONDS
        self._panels_size = self._size
        self._interface = []
        self._interface = self._ui.frame(now, self._size, self.panels.run)
        if (where := _within(self.panels.view_rect, self._size)) != self._where:
            self._where = where
            self.viewport.context.size = where[2:]
            self._place_cursor()

    def _draw_view(self, now: float) -> None:
        if self.game and self.game.session.finished and self.game.run is self.viewport.run:
            self.viewport.stop()
        if self.game and self.game.run is not self.viewport.run:
            self.game.resources.close()
            self.game = self._game_picture = None
        if self.viewport.run and not self.game:
            self.game = GameView(self.viewport.run, self._device, self._jobs, self._quality, self._pipelines)
            self.game.events += [DisplayScale(self.viewport.context.scale), self.panels.frames.keyboard]
            self._give_to_game(self.game, replace(self._pointer, dx=0, dy=0))
        if self.game:
            self._game_picture = self.game.frame(now, self._where[2:])
            self._is_stale = True
        else:
            self._is_stale |= self.painter.update(1 if self._quality else self._adaptive.scale(self._where[2:]))


def _within(edges: tuple[int, int, int, int], size: Size) -> Rectangle:
    left, top, right, bottom = (min(max(round(edge), 0), side) for edge, side in zip(edges, size * 2, strict=True))
    return left, top, max(right - left, 1), max(bottom - top, 1)
