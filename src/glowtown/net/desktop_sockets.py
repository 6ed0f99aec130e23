"""WebSockets on the desktop, over sockets that never block. Only finding and reaching a server takes a thread.

A connection is moved along whenever it is used. `websockets` does the parsing, and never touches the socket.
"""

import contextlib
import socket
import ssl
import sys
import threading
import time
from concurrent.futures import Future

from websockets.client import ClientProtocol
from websockets.exceptions import PayloadTooBig
from websockets.frames import DATA_OPCODES, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import Protocol, State
from websockets.server import ServerProtocol
from websockets.uri import WebSocketURI, parse_uri

from glowtown.core.desktop_tls import client_context
from glowtown.core.errors import GlowtownError
from glowtown.net.addresses import websocket_address
from glowtown.net.interface import BACKLOG_BYTES, CLIENT_MESSAGE_BYTES, SERVER_MESSAGE_BYTES, Connection, Listener

_CONNECT_SECONDS = 10
_ACCEPTED_AT_ONCE = 16

_NOT_NOW = BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError
# One call reads only so much, so that no sender can hold up a tick.
_READ_BYTES = 4096
_MOST_READS = 256
_MOST_FRAMES = 256
_MOST_PINGS = 64
_WRITE_BYTES = 1 << 16
_LINGER_SECONDS = 3.0
_LINGERING = threading.Semaphore(128)


class SocketTransport:
    def listen(self, host: str, port: int, certificate: str | None, key: str | None) -> Listener:
        tls = _server_tls(certificate, key) if certificate else None
        try:
            listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, TypeError, UnicodeError) as error:
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise GlowtownError(f"{host}:{port}: cannot listen here ({cause}). Choose another host or port.") from None
        listening.setblocking(False)
        return _Listener(listening, host, tls)

    def connect(self, address: str) -> Connection:
        uri = parse_uri(websocket_address(address))
        opening = Future[socket.socket]()
        threading.Thread(target=_reach, args=(uri, opening), daemon=True).start()
        protocol = ClientProtocol(uri, max_size=SERVER_MESSAGE_BYTES)
        protocol.send_request(protocol.connect())
        return WebSocketStream(protocol, opening, SERVER_MESSAGE_BYTES)


class _Listener:
    def __init__(self, listening: socket.socket, host: str, tls: ssl.SSLContext | None) -> None:
        self._socket = listening
        self._tls = tls
        shown = f"[{host}]" if ":" in host else host
        self.address = f"{'wss' if tls else 'ws'}://{shown}:{listening.getsockname()[1]}"

    def accept(self) -> list[Connection]:
        accepted: list[Connection] = []
        for _ in range(_ACCEPTED_AT_ONCE):
            try:
                new = _tuned(self._socket.accept()[0])
                if self._tls:
                    new = self._tls.wrap_socket(new, server_side=True, do_handshake_on_connect=False)
            except OSError:  # nobody is waiting, or they have gone already
                break
            (opened := Future[socket.socket]()).set_result(new)
            protocol = ServerProtocol(max_size=CLIENT_MESSAGE_BYTES)
            accepted.append(WebSocketStream(protocol, opened, CLIENT_MESSAGE_BYTES))
        return accepted

    def close(self) -> None:
        self._socket.close()


def _reach(uri: WebSocketURI, opening: Future[socket.socket]) -> None:
    try:
        reached = socket.create_connection((uri.host, uri.port), _CONNECT_SECONDS)
        if uri.secure:
            reached = client_context().wrap_socket(reached, server_hostname=uri.host)
        opening.set_result(_tuned(reached))
    except OSError as error:
        opening.set_exception(error)


def _tuned(connected: socket.socket) -> socket.socket:
    connected.setblocking(False)
    connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connected


def _server_tls(certificate: str, key: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # With no terminal, OpenSSL's own prompt for a password would wait for ever.
        context.load_cert_chain(certificate, key, None if sys.stdin and sys.stdin.isatty() else "")
    except OSError as error:
        cause = "they aren't a matching pair" if isinstance(error, ssl.SSLError) else error.strerror
        files = " and ".join(filter(None, (certificate, key)))
        raise GlowtownError(f"{files}: cannot be used for TLS ({cause}). Give a PEM certificate and its key.") from None
    return context


class WebSocketStream:
    def __init__(self, protocol: Protocol, opening: Future[socket.socket], largest: int) -> None:
        self.ended: str | None = None
        self._protocol = protocol
        self._opening = opening
        self._largest = largest
        self._early: list[bytes] = []
        """Sent before the handshake was over."""
        self._unsent = bytearray()
        self._partial = bytearray()

    def send(self, message: bytes) -> None:
        if self.ended:
            return
        if len(self._unsent) + sum(map(len, self._early)) > BACKLOG_BYTES:
            self._end("it stopped reading")
            return
        self._early.append(message)
        self._exchange(None)

    def receive(self) -> list[bytes]:
        messages: list[bytes] = []
        self._exchange(messages)
        return messages

    def close(self) -> None:
        if not self.ended and self._protocol.state is State.OPEN:
            self._protocol.send_close(1000)
            self._exchange(None)
            if _LINGERING.acquire(blocking=False):
                self.ended = "the connection was closed"
                threading.Thread(target=_linger, args=(self._opening.result(), bytes(self._unsent))).start()
                return
        self._end("the connection was closed")

    def _exchange(self, messages: list[bytes] | None) -> None:
        if self.ended or not self._opening.done():
            return
        try:
            if messages is not None:
                self._read(self._opening.result(), messages)
            # A failed write is left for a read to find, so that the other end's last words aren't lost.
            with contextlib.suppress(OSError):
                self._write(self._opening.result())
        except OSError as error:
            self._end(_cause(error))
        if messages is not None and (why := self._why_over()):
            self._end(why)

    def _read(self, stream: socket.socket, messages: list[bytes]) -> None:
        protocol = self._protocol
        frames = pings = 0
        for _ in range(_MOST_READS):
            try:
                data = stream.recv(_READ_BYTES)
            except _NOT_NOW:
                return
            if not data:
                raise ConnectionError("the connection was closed")
            protocol.receive_data(data)
            for event in protocol.events_received():
                frames += 1
                if isinstance(event, Request) and isinstance(protocol, ServerProtocol):
                    protocol.send_response(protocol.accept(event))
                elif isinstance(event, Frame) and event.opcode in DATA_OPCODES:
                    self._partial += event.data
                    if event.fin:
                        messages.append(bytes(self._partial))
                        self._partial.clear()
                elif isinstance(event, Frame) and event.opcode is not Opcode.CLOSE:
                    pings += 1
            if pings > _MOST_PINGS:
                raise ConnectionError("it sent too many pings")
            if frames > _MOST_FRAMES or self._why_over():
                return

    def _write(self, stream: socket.socket) -> None:
        if self._protocol.state is State.OPEN:
            for message in self._early:
                self._protocol.send_binary(message)
            self._early.clear()
        self._unsent += b"".join(self._protocol.data_to_send())
        while self._unsent:
            del self._unsent[: stream.send(self._unsent[:_WRITE_BYTES])]

    def _why_over(self) -> str | None:
        protocol = self._protocol
        if isinstance(protocol.parser_exc, PayloadTooBig):
            return f"it sent a message of over {self._largest >> 10:,} KiB"
        if protocol.handshake_exc or protocol.parser_exc:
            return "it doesn't speak WebSocket"
        if len(self._unsent) > 2 * BACKLOG_BYTES:  # answers to pings, which `send` never sees
            return "it stopped reading"
        return "the connection was closed" if protocol.close_rcvd else None

    def _end(self, why: str) -> None:
        self.ended = self.ended or why
        self._early = []
        self._unsent = bytearray()
        self._partial = bytearray()
        self._opening.add_done_callback(_close)


def _linger(stream: socket.socket, unsent: bytes) -> None:
    """Closes once the other end has. Otherwise its next bytes would draw a reset, which wipes out our last words."""
    deadline = time.monotonic() + _LINGER_SECONDS
    with stream, contextlib.suppress(OSError):
        stream.settimeout(_LINGER_SECONDS)
        stream.sendall(unsent)
        stream.shutdown(socket.SHUT_WR)
        while (left := deadline - time.monotonic()) > 0:
            stream.settimeout(left)
            if not stream.recv(_WRITE_BYTES):
                break
    _LINGERING.release()


def _close(opening: Future[socket.socket]) -> None:
    if not opening.exception():
        opening.result().close()


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate isn't trusted: {error.verify_message}"
    if isinstance(error, ssl.SSLError):
        return "TLS failed; wss:// is for a server with a certificate, and ws:// for one without"
    return (error.strerror or str(error)).lower()
