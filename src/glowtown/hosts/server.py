"""The host with no screen that other machines play on."""

import os
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from glowtown.core import checks
from glowtown.core.errors import GlowtownError
from glowtown.core.limits import LONGEST_JOIN_CODE, MOST_PLAYERS, USUAL_MOST_PLAYERS, USUAL_SERVER_PORT
from glowtown.core.terminal import escape_controls
from glowtown.hosts.game import Game, checked_request, load_with_warnings, start_game
from glowtown.hosts.real_time import in_real_time
from glowtown.project.content import content_hash
from glowtown.runtime.backends import Backends
from glowtown.runtime.runtime import Runtime

if TYPE_CHECKING:
    from glowtown.net.interface import Transport


class Server:
    """A game that others join. It listens at once, and plays only when you call `step` or `run`."""

    def __init__(
        self,
        source: str | os.PathLike[str] | None = None,
        seed: int | None = None,
        *,
        host: str = "127.0.0.1",
        port: int = USUAL_SERVER_PORT,
        code: str = "",
        max_players: int = USUAL_MOST_PLAYERS,
        certificate: str | os.PathLike[str] | None = None,
        key: str | os.PathLike[str] | None = None,
        legend: str | os.PathLike[str] | None = None,
        pixel_size: int | None = None,
        mods: Iterable[str | os.PathLike[str]] = (),
        trust: bool = False,
        net: "Transport | bool" = True,
    ) -> None:
        """Port 0 is any free one. Players must give the `code`. `certificate` and `key` are PEM files, for TLS."""
        runtime = load_with_warnings(checked_request(source, seed, legend, pixel_size, mods), Backends(net=net), trust)
        self._open(runtime, host, port, code, max_players, certificate, key)
        try:
            self._begin(start_game(runtime))
        except BaseException:
            self.close()
            raise

    def _open(
        self,
        runtime: Runtime,
        host: str,
        port: int,
        code: str,
        max_players: int,
        certificate: str | os.PathLike[str] | None,
        key: str | os.PathLike[str] | None,
    ) -> None:
        host = checks.text(host, "host")
        port = checks.whole(port, "port", 0, 65535)
        max_players = checks.whole(max_players, "max_players", 1, MOST_PLAYERS)
        if len(checks.text(code, "code")) > LONGEST_JOIN_CODE or not host or (key and not certificate):
            raise ValueError(
                f"A server needs a host, a code of at most {LONGEST_JOIN_CODE} letters, and a key's certificate."
            )
        transport = runtime.backends.make_transport()
        content = content_hash(runtime.source, runtime.opened.level)
        from glowtown.drivers.coop.host import Host
        from glowtown.net.lobby import LobbySettings

        listener = transport.listen(host, port, *(os.fspath(file) if file else None for file in (certificate, key)))
        self._address = listener.address
        self._runtime = runtime
        self._host = Host(runtime, listener, LobbySettings(runtime.settings.title, content, code, max_players), _log)

    def _begin(self, game: Game) -> None:
        self._game = game
        self._runtime.raise_failures()
        self._runtime.scripts.contain_errors()

    @property
    def address(self) -> str:
        """What players join."""
        return self._address

    @property
    def game(self) -> Game:
        """The one true game. Change it between steps as a script would."""
        return self._game

    def step(self, ticks: int = 1) -> None:
        """Advance at once. While nobody is connected, the game waits. A script's error is logged."""
        try:
            for _ in range(checks.whole(ticks, "ticks", least=0)):
                self._host.step()
        except GlowtownError:
            self._host.close("The server stopped, because of an error in the game.", fault=True)
            raise

    def run(self, ticks: int | None = None) -> None:
        """Step 30 times a second, until a script quits or `ticks` have passed."""
        runtime = self._runtime
        last = None if ticks is None else runtime.steps + checks.whole(ticks, "ticks", least=0)
        in_real_time(self.step, lambda: runtime.has_quit or (last is not None and runtime.steps >= last))

    def close(self) -> None:
        """Tell the players that the game is over, and stop listening."""
        self._host.close("The server has ended the game.", fault=False)
        self._runtime.close()


def open_server(
    runtime: Runtime,
    host: str,
    port: int,
    code: str,
    max_players: int,
    certificate: os.PathLike[str] | None,
    key: os.PathLike[str] | None,
) -> Server:
    """For the command line, which loads in its own way. It listens, and `begin_serving` gives it its game."""
    server = Server.__new__(Server)
    server._open(runtime, host, port, code, max_players, certificate, key)
    return server


def begin_serving(server: Server, game: Game) -> None:
    server._begin(game)


def _log(line: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {escape_controls(line)}", file=sys.stderr, flush=True)
