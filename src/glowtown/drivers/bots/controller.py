"""Puts a bot in the local player's seat."""

from collections.abc import Sequence

from glowtown.drivers.bots.api import Bot
from glowtown.drivers.bots.finding import find_bot
from glowtown.drivers.bots.input import BotInput
from glowtown.runtime.runtime import Runtime
from glowtown.runtime.storage_backends import MemoryStorage
from glowtown.world.actions import Actions
from glowtown.world.world import TICK_SECONDS, TICKS_PER_SECOND

_PAUSED_FRAME_TICKS = 5
_SEED_OFFSET = 1 << 40  # or it would draw the same numbers as the game's first script


class BotController:
    """Make it before the game begins, and before any recorder. Each tick then takes the bot's actions."""

    def __init__(self, runtime: Runtime, name: str) -> None:
        files, self._path = find_bot(runtime.source, name)
        self._runtime = runtime
        self._input = BotInput(runtime)
        self._ticks = 0
        self._levels = runtime.levels
        self.scripts = runtime.make_scripts({"bot": Bot(runtime, self._input)}, files, _SEED_OFFSET)
        runtime.storage.backend = MemoryStorage()  # a bot neither sees the user's saves and scores, nor spoils them
        runtime.input_source = self

    def actions(self, from_host: Sequence[Actions]) -> Sequence[Actions]:
        if not self._ticks:
            self._levels = self._runtime.levels
            self.scripts.attach(self._path, None).call("on_start")
        if self._levels != self._runtime.levels:
            self._levels = self._runtime.levels
            self.scripts.call_all("on_level", self._runtime.level_name)
        self._ticks += 1
        self.scripts.advance(self._ticks)
        self.scripts.call_all("on_tick", TICK_SECONDS)
        return [self._input.take_actions()]

    def close(self) -> None:
        self.scripts.close()

    @property
    def wants_frame(self) -> bool:
        """With no screen, `on_ui` runs just often enough to be clicked, and for its mistakes to show."""
        period = _PAUSED_FRAME_TICKS if self._runtime.paused else TICKS_PER_SECOND
        return self._runtime.ui.click is not None or self._ticks % period == 1
