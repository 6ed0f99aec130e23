"""A server and its players in one process, on a clock that only the test moves; and real ones, with a bad network."""

import contextlib
import json
import queue
import random
import re
import socket
import subprocess
import sys
import threading
import time

from support import ONE_HOUSE, environment, make_project

import glowtown
from glowtown.hosts.game import internals
from glowtown.modules import MemoryTransport
from glowtown.net import wire
from glowtown.net.city_sync import city_hash
from glowtown.project.content import content_hash
from glowtown.world.actions import IDLE, Actions


def project(folder, main="", client=None, drawing=ONE_HOUSE, **files):
    scripts = {"scripts/main.lua": main} | ({"scripts/client.lua": client} if client else {})
    return make_project(folder, scripts | files, drawing)


class Table:
    def __init__(self, source, net=None, **options):
        self.source, self.net, self.now, self.clients = source, net or MemoryTransport(), 0.0, []
        self.server = glowtown.Server(source, port=0, net=self.net, **options)
        self.server._host._lobby._clock = lambda: self.now
        self.game = self.server.game

    def join(self, name="", source=None, net=None, **options):
        game = glowtown.Game(source or self.source, net=net or self.net, join=self.server.address, name=name, **options)
        internals(game).driver.connection._clock = lambda: self.now
        self.clients.append(game)
        try:
            self.until(lambda: not internals(game).driver.status)
        except glowtown.GlowtownError:
            self.clients.remove(game)
            raise
        return game

    def step(self, ticks=1, actions=None):
        """`actions` is by client."""
        for _ in range(ticks):
            self.now += 1 / 30
            self.server.step()
            for game in self.clients:
                internals(game).tick_unseen([Actions(**actions[game]) if game in (actions or {}) else IDLE])

    def until(self, condition, ticks=300):
        for _ in range(ticks):
            if condition():
                return
            self.step()
        raise AssertionError("it never happened")

    def stranger(self, **changes):
        """A bare connection that has said hello."""
        connection = self.net.connect(self.server.address)
        content = self.server._host._lobby._settings.content
        hello = {"version": wire.VERSION, "content": content, "name": "Eve", "code": "", "token": ""} | changes
        connection.send(wire.HELLO + json.dumps(hello).encode())
        self.step()
        return connection

    def names(self):
        return [player.name for player in self.game.players]


class Slow:
    """Delays both ways by a number of the table's ticks."""

    def __init__(self, table, ticks):
        self._table, self._seconds = table, (ticks - 0.5) / 30

    def connect(self, address):
        self._inner, self._up, self._down = self._table.net.connect(address), [], []
        return self

    @property
    def ended(self):
        return self._inner.ended

    def send(self, message):
        self._up.append((self._table.now + self._seconds, message))

    def receive(self):
        now = self._table.now
        self._down += [(now + self._seconds, message) for message in self._inner.receive()]
        while self._up and self._up[0][0] <= now:
            self._inner.send(self._up.pop(0)[1])
        return [self._down.pop(0)[1] for _ in range(sum(due <= now for due, _ in self._down))]

    def close(self):
        self._inner.close()


def mutated(chance, data):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        data[at : at + chance.choice([0, 1, 1, 1, 4, 50])] = chance.randbytes(chance.choice([0, 1, 1, 1, 4]))
    return bytes(data)


def last_words(connection):
    [goodbye] = [message for message in connection.receive() if message[:1] == wire.GOODBYE]
    return json.loads(goodbye[1:])["reason"]


def city_of(game):
    return city_hash(internals(game).simulation.city)


def content_of(source):
    return content_hash((runtime := internals(glowtown.Game(source))).source, runtime.opened.level)


@contextlib.contextmanager
def real_server(source, *options):
    """Gives the process, which has its `address`, and afterwards its `report` and its `log`."""
    command = [sys.executable, "-m", "glowtown", "serve", source, "--port", "0", "--json", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment()) as run:
        try:
            first = run.stderr.readline()
            assert "Serving" in first, first
            run.address = re.search(r"wss?://\S+", first)[0]
            yield run
        finally:
            run.terminate()
            output, run.log = run.communicate(timeout=30)
    assert run.returncode == 0, run.log
    run.report = json.loads(output)


class Proxy:
    """Passes TCP on to a loopback server, late and unevenly, until it is cut."""

    def __init__(self, address, delay=0.15, jitter=0.05):
        self._port, self._delay, self._jitter = int(address.rpartition(":")[2]), delay, jitter
        self._listener, self._sockets, self._random = socket.create_server(("127.0.0.1", 0)), [], random.Random(0)
        self.address = f"ws://127.0.0.1:{self._listener.getsockname()[1]}"
        self._start(self._accept)

    def cut(self):
        for each in (sockets := self._sockets.copy()):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
        del self._sockets[: len(sockets)]

    def close(self):
        self._sockets.append(self._listener)
        self.cut()

    def _start(self, job, *arguments):
        def run():
            with contextlib.suppress(OSError):
                job(*arguments)

        threading.Thread(target=run, daemon=True).start()

    def _accept(self):
        while True:
            ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._port))
            self._sockets += ends
            for source, sink in (ends, ends[::-1]):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._start(self._read, source, pipe := queue.SimpleQueue())
                self._start(self._write, sink, pipe)

    def _read(self, source, pipe):
        try:
            while data := source.recv(1 << 16):
                pipe.put((time.monotonic() + self._delay + self._random.uniform(-1, 1) * self._jitter, data))
        finally:
            pipe.put(None)

    def _write(self, sink, pipe):
        for due, data in iter(pipe.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
