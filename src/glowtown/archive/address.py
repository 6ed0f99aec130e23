"""URLs: telling them from local paths, taking them apart, and keeping their secrets out of messages."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import quote, unquote, urlsplit

from glowtown.archive.paths import CONTROL_CHARACTER, join, printable
from glowtown.core.errors import GlowtownError

# A scheme has two letters or more, because one letter is a Windows drive.
_SCHEME = re.compile(r"\s*([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(:\d+)?")
_DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21}
_LEFT_AS_TYPED = "%/?:@!$&'()*+,;=[]"


def is_url(source: str) -> bool:
    return _SCHEME.match(source) is not None


def display_name(source: str) -> str:
    """`source` as it may be printed: a URL loses its user name, password and query, any of which can be a secret."""
    scheme = _SCHEME.match(source)
    if scheme is None:
        return printable(source)
    rest = source[scheme.end() :].strip()
    if _password_runs_on(rest):
        rest = rest.rpartition("@")[2]
    authority, slash, path = re.split(r"[?#]", rest)[0].partition("/")
    return printable(f"{scheme[1].lower()}://{authority.rpartition('@')[2]}{slash}{unquote(path)}")


def _password_runs_on(after_scheme: str) -> bool:
    """Whether a password seems to hold a bare / ? or #, so that part of it would pass for the host or the path."""
    authority = re.split(r"[/?#]", after_scheme)[0]
    rest = after_scheme[len(authority) :]
    if ":" not in authority or "@" not in rest:
        return False
    has_valid_port = _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2])
    return not has_valid_port or re.match(r"#|\?[^=]*@", rest) is not None


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    # Percent-encoded as it was typed, since a signed URL is void in any other spelling.
    path: str
    query: str = field(repr=False)
    user: str = field(repr=False)
    password: str = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> "Address":
        name = display_name(url)
        url = url.strip()
        if url.partition(":")[0].lower() not in _DEFAULT_PORTS:
            raise GlowtownError(f"{name}: this kind of URL cannot be read. Give a path, or an http, https or ftp URL.")
        try:
            parts = urlsplit(url)
            address = cls(
                parts.scheme,
                (parts.hostname or "").encode("idna").decode(),
                parts.port or _DEFAULT_PORTS[parts.scheme],
                quote(parts.path.replace("\\", "/") or "/", _LEFT_AS_TYPED, errors="surrogateescape"),
                quote(parts.query, _LEFT_AS_TYPED, errors="surrogateescape"),
                unquote(parts.username or ""),
                unquote(parts.password or ""),
            )
            decoded = url + unquote(address.path) + address.user + address.password
            well_formed = re.fullmatch(r"[\w.:%-]+", address.host) and not _password_runs_on(url.partition("://")[2])
            if well_formed and not CONTROL_CHARACTER.search(decoded):
                return address
        except ValueError:
            pass  # Its text may quote the password, so it must not become the cause of the error below.
        raise GlowtownError(
            f"{name}: this is not a valid URL. Check the host and the port, and percent-encode any / ? # in a password."
        )

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + ("" if self.port == _DEFAULT_PORTS[self.scheme] else f":{self.port}")

    @property
    def name(self) -> str:
        return printable(self.origin + unquote(self.path))

    @property
    def url(self) -> str:
        """For requests, not for messages: it has the query, though not the password."""
        return self.origin + self.path + (f"?{self.query}" if self.query else "")

    def with_path(self, path: str) -> "Address":
        return replace(self, path=path or "/")

    def child(self, path: str) -> "Address":
        return self.with_path(join(self.path, quote(path, errors="surrogateescape")))
