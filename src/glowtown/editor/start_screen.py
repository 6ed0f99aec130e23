"""What the editor shows while it has no project. The screen itself is lua/start.lua."""

from collections.abc import Iterable
from pathlib import Path

from glowtown.api.ui import Ui
from glowtown.archive import Overlay, locate
from glowtown.archive.overlay import FolderOverlay
from glowtown.core.errors import GlowtownError
from glowtown.editor.api.start import Choice, Start
from glowtown.editor.panels import LUA_FOLDER, widget_places
from glowtown.gpu.device import Device, TargetId
from glowtown.gpu.scoped import ResourceScope
from glowtown.hosts.events import Event, FileDrop
from glowtown.hosts.ui_overlay import UiOverlay
from glowtown.render.frame_block import BLOCK_BYTES, flat_block
from glowtown.runtime.ui_frames import UiFrames
from glowtown.scripting import ScriptFailure, Scripts

_PICTURES = Path(__file__).parent.parent / "data" / "template_pictures"


class StartScreen:
    def __init__(self, device: Device, problem: str = "") -> None:
        """`problem` is why the last project didn't open."""
        self._resources = ResourceScope(device)
        self._start = Start(problem)
        files = Overlay([locate(str(_PICTURES)).mount, FolderOverlay(locate(str(LUA_FOLDER)).mount, "glowtown")])
        self.frames = UiFrames(True, files, self._report)
        self._ui = UiOverlay(self.frames, self._resources.device)
        self._uniforms = self._resources.device.create_buffer("uniforms", BLOCK_BYTES)
        self._scripts = Scripts(
            files,
            {"ui": Ui(self.frames)},
            seed=0,
            trust_python=lambda path: False,
            on_failure=_fail,
            warn=self._report,
            output=self._report,
        )
        self._script = self._scripts.attach("glowtown/start.lua", self._start)

    @property
    def busy(self) -> bool:
        return self._start.work is not None

    def frame(
        self, now: float, events: Iterable[Event], size: tuple[int, int], target: TargetId | None = None
    ) -> Choice | None:
        """Returns the project to edit, once one has been chosen or made."""
        for event in events:
            if not isinstance(event, FileDrop):
                self._ui.take([event])
            elif not self.busy:
                for path in event.paths:
                    self._start.drop(Path(path))
        draws = self._ui.frame(now, size, self._run)
        device = self._resources.device
        device.write_buffer(self._uniforms, flat_block(size, self.frames.given.scale))
        device.begin_pass(target, size, self._uniforms, {})
        for draw in draws:
            device.draw(draw)
        return self._start.poll()

    def widget_places(self) -> dict[str, tuple[int, int]]:
        return widget_places(self.frames)

    def close(self) -> None:
        self._start.cancel()
        self._scripts.close()
        self._resources.close()

    def _run(self) -> None:
        with self.frames.script():
            self._script.call("on_ui")

    def _report(self, message: str) -> None:
        self._start.problem = message


def _fail(failure: ScriptFailure) -> None:
    """There is no work to lose yet, and nothing else to show."""
    raise GlowtownError(str(failure))
