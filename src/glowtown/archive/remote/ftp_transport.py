"""FTP over one connection, which threads take in turn because servers ration them. Retries belong to `client`."""

import contextlib
import ftplib
import socket
import threading
import time
from collections.abc import Generator, Iterator
from urllib.parse import unquote

from glowtown.archive.address import Address
from glowtown.archive.paths import clean_path, join
from glowtown.archive.remote.transport import CHUNK_BYTES, IsFolderError, NotFoundError, Reply, TransientError, Version
from glowtown.core.errors import GlowtownError

# Links on a server can form a loop.
_MAX_FOLDER_DEPTH = 32


class FtpTransport:
    can_list = True

    def __init__(self, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._lock = threading.RLock()
        self._session: _Session | None = None

    @contextlib.contextmanager
    def request(self, address: Address, start: int, stop: int | None, cached: Version | None) -> Iterator[Reply]:
        with self._lock:
            try:
                if self._session is None or self._session.sock is None:
                    self._session = _Session(address, self._timeout_seconds)
                with self._session.request(address, start, stop) as reply:
                    yield reply
            except (ftplib.Error, OSError, EOFError, ValueError) as error:
                self.close()
                # The server's own words may repeat the password.
                raise _explain(error, address) from None

    def close(self) -> None:
        with self._lock:
            if self._session:
                self._session.close()


class _Session(ftplib.FTP):
    def __init__(self, address: Address, timeout_seconds: float) -> None:
        super().__init__(timeout=timeout_seconds)
        try:
            self.connect(address.host, address.port)
            self.login(address.user, address.password)
            self._home = self.pwd() or "/"
        except BaseException:
            self.close()
            raise

    @contextlib.contextmanager
    def request(self, address: Address, start: int, stop: int | None) -> Iterator[Reply]:
        # A URL's path starts at the login folder, unless it begins with a second slash.
        path = unquote(address.path)[1:]
        path = path if path.startswith("/") else join(self._home, path)
        if address.path.endswith("/"):
            if not self._is_folder(path):
                raise NotFoundError("FTP 550")
            listing = "\n".join(self._walk(address, path, "")).encode()
            yield Reply(Version(len(listing)), is_range=False, chunks=[listing])
            return
        if start == 0 and self._is_folder(path):
            raise IsFolderError
        # Servers refuse SIZE in text mode, to which every listing switches.
        self.voidcmd("TYPE I")
        version = self._version(path)
        is_range = bool(start or stop is not None) and version.size is not None and self._ask("REST 0") is not None
        if is_range and stop == start:
            yield Reply(version, is_range=True, chunks=())
            return
        try:
            with contextlib.closing(self._retrieve(path, start if is_range else 0)) as chunks:
                yield Reply(version, is_range, chunks)
        except NotFoundError as error:
            if version.size is None:
                raise
            # FTP has one answer for both, but a file that has a size is there.
            raise GlowtownError(f"{address.name}: the server refused ({error}). Check the file's rights.") from None

    def _ask(self, command: str) -> str | None:
        """The text of the answer, or None if the server refuses. That says nothing of whether the file exists."""
        try:
            return self.sendcmd(command)[4:].strip()
        except ftplib.error_perm:
            return None

    def _is_folder(self, path: str) -> bool:
        return self._ask(f"CWD {path}") is not None

    def _version(self, path: str) -> Version:
        size = self._ask(f"SIZE {path}") or ""
        modified = self._ask(f"MDTM {path}") or ""
        is_settled = "" < modified < time.strftime("%Y%m%d%H%M%S", time.gmtime(time.time() - 1))
        return Version(int(size) if size.isdecimal() else None, modified=modified, is_proof=is_settled)

    def _retrieve(self, path: str, start: int) -> Generator[bytes, None, None]:
        try:
            connection = self.transfercmd(f"RETR {path}", rest=start or None)
        except ftplib.error_perm as error:
            if str(error).startswith("55"):
                raise NotFoundError(f"FTP {str(error)[:3]}") from None
            raise
        try:
            with connection:
                while chunk := connection.recv(CHUNK_BYTES):
                    yield chunk
        except GeneratorExit:
            self._finish_early()
            raise
        self.voidresp()

    def _finish_early(self) -> None:
        """FTP cannot ask for the end of a range, so the reader hangs up, and the server reports that."""
        try:
            self.voidresp()
        except ftplib.error_temp:
            pass
        except ftplib.all_errors:
            self.close()

    def _walk(self, address: Address, root: str, folder: str) -> Iterator[str]:
        if folder.count("/") >= _MAX_FOLDER_DEPTH:
            raise GlowtownError(
                f"{address.name}: its folders are nested more than {_MAX_FOLDER_DEPTH} deep. Remove any looping link."
            )
        for name, is_folder in self._entries(join(root, folder)):
            if name and clean_path(name) == name and "/" not in name:
                yield from self._walk(address, root, join(folder, name)) if is_folder else [join(folder, name)]

    def _entries(self, path: str) -> list[tuple[str, bool]]:
        """Each name in a folder, and whether it is a folder itself."""
        self.cwd(path)
        try:
            kinds = {name: facts.get("type", "").lower() for name, facts in self.mlsd()}
        except ftplib.error_perm:
            kinds = {}
            # Many servers lack MLSD, and some of them refuse to list an empty folder.
            with contextlib.suppress(ftplib.error_perm):
                kinds = dict.fromkeys(self.nlst(), "")
        return [
            (name, kind == "dir" or (kind != "file" and self._is_folder(join(path, name))))
            for name, kind in kinds.items()
            if kind not in ("cdir", "pdir")
        ]


def _explain(error: Exception, address: Address) -> Exception:
    if isinstance(error, ftplib.error_perm):
        code = str(error)[:3]
        fix = "Give the right user:password@ in the URL." if code == "530" else "Check the URL."
        return GlowtownError(f"{address.name}: the server refused (FTP {code}). {fix}")
    if isinstance(error, UnicodeError):
        return GlowtownError(f"{address.name}: the server's text is not UTF-8. Switch it to UTF-8, or use a zip.")
    causes = (
        (socket.gaierror, "the host's name is not known"),
        (ConnectionRefusedError, "the server cannot be reached"),
        (TimeoutError, "the server timed out"),
    )
    return TransientError(next((text for kind, text in causes if isinstance(error, kind)), "the reply was cut off"))
