"""Real servers on loopback, which can be told to misbehave. Each is a context manager that serves one folder.

with HttpServer(folder) as server:
    server.faults.append(Fault("drop", after=1000))
    read_file(server.url("pack.zip/town.png"))
"""

import email.utils
import gzip
import http.server
import logging
import mimetypes
import re
import socket
import ssl
import threading
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import DTPHandler, FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer


@dataclass
class Fault:
    """Spoils one transfer that is longer than `after` bytes: "drop" hangs up there, and "stall" goes silent."""

    kind: str
    after: int = 0


@dataclass
class Request:
    target: str
    headers: dict
    status: int


class _Server:
    def __init__(self, root, scheme):
        self.root = Path(root)
        self.scheme = scheme
        self.faults = []
        self.bytes_sent = 0
        self.stopping = threading.Event()

    def url(self, path="", login=None):
        return f"{self.scheme}://{f'{login}@' if login else ''}127.0.0.1:{self.port}/{path}"

    def take_fault(self, length):
        return self.faults.pop(0) if self.faults and length > self.faults[0].after else None

    def __enter__(self):
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.stopping.set()
        self._thread.join()


class HttpServer(_Server):
    """Every option is an attribute that a test may change while it runs.

    `validator` is "etag", "date" or None. `encode` is None, "offered" (gzip if the client accepts it) or "always".
    `authorization` is the header to insist on. `authority` is a `trustme.CA`, and turns on HTTPS.
    `replies` maps a path to a fixed (status, headers, body), and `statuses` are given to the next requests.
    """

    def __init__(self, root, *, ranges=True, validator="etag", missing=404, authority=None):
        super().__init__(root, "https" if authority else "http")
        self.ranges, self.validator, self.missing = ranges, validator, missing
        self.encode = self.authorization = None
        self.replies, self.statuses, self.requests = {}, [], []
        self._listener = _Listener(("127.0.0.1", 0), _HttpHandler)
        self._listener.owner = self
        self.port = self._listener.server_port
        if authority:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            self._listener.socket = context.wrap_socket(self._listener.socket, server_side=True)

    def _serve(self):
        with self._listener:
            while not self.stopping.is_set():
                self._listener.handle_request()


class _Listener(http.server.ThreadingHTTPServer):
    timeout = 0.01
    request_queue_size = 32

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _HttpHandler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        owner = self.server.owner
        if owner.stopping.is_set():
            self.close_connection = True
            return
        status, headers, body = self._answer(owner)
        owner.requests.append(Request(self.path, dict(self.headers), status))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if fault := owner.take_fault(len(body)):
            body = body[: fault.after]
        owner.bytes_sent += len(body)
        self.wfile.write(body)
        if fault and fault.kind == "stall":
            owner.stopping.wait()
        self.close_connection = bool(fault) or "Content-Length" in headers

    def _answer(self, owner):
        path = unquote(urlsplit(self.path).path)
        # Careless on purpose: it is the client that must stay within its mount.
        file = owner.root / path.lstrip("/")
        if owner.statuses:
            return owner.statuses.pop(0), {}, b""
        if path in owner.replies:
            return owner.replies[path]
        if owner.authorization not in (None, self.headers["Authorization"]):
            return 401, {}, b""
        if file.is_dir():
            return (200, {}, b"<html>") if path.endswith("/") else (301, {"Location": quote(path) + "/"}, b"")
        if not file.is_file():
            return owner.missing, {}, b"<html>"
        return self._file(owner, file)

    def _file(self, owner, file):
        status = file.stat()
        headers = {"Content-Type": mimetypes.guess_type(file)[0]}
        if owner.validator == "etag":
            headers["ETag"] = f'"{status.st_mtime_ns}-{status.st_size}"'
        elif owner.validator == "date":
            headers["Last-Modified"] = email.utils.formatdate(status.st_mtime, usegmt=True)
        if {self.headers["If-None-Match"], self.headers["If-Modified-Since"]} & set(filter(None, headers.values())):
            return 304, headers, b""
        body = file.read_bytes()
        if owner.encode == "always" or (owner.encode and "gzip" in self.headers.get("Accept-Encoding", "gzip")):
            body, headers["Content-Encoding"] = gzip.compress(body, mtime=0), "gzip"
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not (asked and owner.ranges):
            return 200, headers, body
        first, last = int(asked[1]), min(int(asked[2] or len(body)), len(body) - 1)
        if first > last:
            return 416, {"Content-Range": f"bytes */{len(body)}"}, b""
        return 206, headers | {"Content-Range": f"bytes {first}-{last}/{len(body)}"}, body[first : last + 1]


class FtpServer(_Server):
    """Anonymous, unless `login` is a (user, password). Commands in `refused` get a 550. `commands` logs them all."""

    def __init__(self, root, *, login=None, refused=()):
        super().__init__(root, "ftp")
        self.refused, self.commands = set(refused), []
        users = DummyAuthorizer()
        if login:
            users.add_user(*login, str(root))
        else:
            users.add_anonymous(str(root))
        # With a handler of its own, pyftpdlib does not set up printing.
        logging.getLogger("pyftpdlib").addHandler(logging.NullHandler())
        handler = type("Handler", (_FtpHandler,), {"authorizer": users, "owner": self})
        self._listener = FTPServer(("127.0.0.1", 0), handler, ioloop=IOLoop())
        self.port = self._listener.address[1]

    def _serve(self):
        while not self.stopping.is_set():
            self._listener.ioloop.loop(timeout=0.01, blocking=False)
        self._listener.close_all()


class _FtpData(DTPHandler):
    ac_out_buffer_size = 8192
    fault = None

    def __init__(self, sock, cmd_channel):
        # Loopback would swallow megabytes at once, which no real network does.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 16)
        super().__init__(sock, cmd_channel)

    def send(self, data):
        owner = self.cmd_channel.owner
        self.fault = self.fault or owner.take_fault(self.tot_bytes_sent + len(data))
        if self.fault:
            data = data[: self.fault.after - self.tot_bytes_sent]
        if self.fault and not data:
            if self.fault.kind == "drop":
                self.cmd_channel.close()
            else:
                self.del_channel()
                owner.stalled = self  # Keeps the socket open.
            return 0
        sent = super().send(data)
        owner.bytes_sent += sent
        return sent


class _FtpHandler(FTPHandler):
    dtp_handler = _FtpData
    use_sendfile = False
    auth_failed_timeout = 0.001

    def pre_process_command(self, line, cmd, arg):
        self.owner.commands.append(line)
        if cmd in self.owner.refused:
            self.respond("550 Refused.")
        else:
            super().pre_process_command(line, cmd, arg)

    def ftp_CWD(self, path):
        # The inherited one changes the working folder of this whole process for a moment.
        if Path(path).is_dir():
            self.fs.cwd = self.fs.fs2ftp(path)
            self.respond("250 Done.")
        else:
            self.respond("550 Not a folder.")
