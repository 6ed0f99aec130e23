"""HTTP and HTTPS: ranges, conditional requests, redirects and proxies. Retries belong to `client`."""

import base64
import contextlib
import email.utils
import ipaddress
import re
import ssl
import threading
import urllib.request
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote, urljoin

import urllib3

from glowtown.archive.address import Address, display_name
from glowtown.archive.remote import transport
from glowtown.archive.remote.transport import CHUNK_BYTES, Reply, Version
from glowtown.core.desktop_tls import client_context
from glowtown.core.errors import GlowtownError

_MAX_REDIRECTS = 10
_CONNECTIONS_PER_HOST = 8
_CONTENT_RANGE = re.compile(r"bytes[ =](\d{1,18})-\d+/(\d{1,18})")
# Some hosts answer 403 for every file that they lack. A mount finds out whether its own does.
_MISSING = (403, 404, 410)
_PASSING_TROUBLE = (408, 429, 500, 502, 503, 504)
_RANGE_REFUSED = (400, 416, 501)


class HttpTransport:
    can_list = False

    def __init__(self, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._pools_by_proxy: dict[Address | None, urllib3.PoolManager] = {}
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def request(self, address: Address, start: int, stop: int | None, cached: Version | None) -> Iterator[Reply]:
        # Sizes and offsets must be those of the file, not of a compressed copy.
        headers = {"Accept-Encoding": "identity", "User-Agent": "Glowtown"}
        if cached and cached.is_proof:
            headers |= {"If-None-Match": cached.etag} if cached.etag else {"If-Modified-Since": cached.modified}
        try:
            if start or stop is not None:
                last = "" if stop is None else max(start, stop - 1)
                with self._follow(address, headers | {"Range": f"bytes={start}-{last}"}) as response:
                    if reply := _reply_to_range(response, start, address):
                        yield reply
                        return
            with self._follow(address, headers) as response:
                yield _whole_reply(response, address)
        except urllib3.exceptions.HTTPError as error:
            # The library's own text may quote the query.
            raise _explain(error, address) from None

    def close(self) -> None:
        with self._lock:
            for pool in self._pools_by_proxy.values():
                pool.clear()

    @contextlib.contextmanager
    def _follow(self, address: Address, headers: dict[str, str]) -> Iterator[urllib3.BaseHTTPResponse]:
        current = address
        for _ in range(_MAX_REDIRECTS + 1):
            login = _basic_login("Authorization", address if current.origin == address.origin else current)
            response = self._pool_for(current).request(
                "GET", current.url, headers=headers | login, redirect=False, retries=False, preload_content=False
            )
            try:
                if not (location := response.get_redirect_location()):
                    yield response
                    return
            finally:
                _release(response)
            current = _redirect_target(address, current, location)
            if unquote(current.path) == unquote(address.path) + "/":
                raise transport.IsFolderError
        raise GlowtownError(f"{address.name}: the server redirects more than {_MAX_REDIRECTS} times. Check the URL.")

    def _pool_for(self, address: Address) -> urllib3.PoolManager:
        proxy = _proxy_for(address)
        with self._lock:
            if proxy not in self._pools_by_proxy:
                options: dict[str, Any] = {"timeout": self._timeout_seconds, "maxsize": _CONNECTIONS_PER_HOST}
                options["ssl_context"] = client_context()
                if proxy is None:
                    pool = urllib3.PoolManager(**options)
                else:
                    login = _basic_login("Proxy-Authorization", proxy)
                    pool = urllib3.ProxyManager(proxy.origin, proxy_headers=login, **options)
                self._pools_by_proxy[proxy] = pool
            return self._pools_by_proxy[proxy]


def _reply_to_range(response: urllib3.BaseHTTPResponse, start: int, address: Address) -> Reply | None:
    """None if the server's idea of a range is of no use, so that the whole file must be asked for."""
    if response.status != 206:
        return None if response.status in _RANGE_REFUSED else _whole_reply(response, address)
    given = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", "").strip())
    if not given or int(given[1]) != start or _content_encoding(response):
        return None
    return Reply(_version(response, int(given[2])), is_range=True, chunks=_chunks(response))


def _whole_reply(response: urllib3.BaseHTTPResponse, address: Address) -> Reply:
    status = response.status
    if status in (200, 203):
        version = _version(response, response.length_remaining)
        return Reply(version, is_range=False, chunks=_chunks(response), content_encoding=_content_encoding(response))
    if status == 304:
        raise transport.NotModifiedError
    if status in _MISSING:
        raise transport.NotFoundError(f"HTTP {status}")
    if status in _PASSING_TROUBLE:
        raise transport.TransientError(f"the server answered HTTP {status}")
    fix = "Give the right user:password@ in the URL." if status == 401 else "Check the URL."
    raise GlowtownError(f"{address.name}: the server refused (HTTP {status}). {fix}")


def _chunks(response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
    # read1 hands over whatever has come, so that nothing is lost when the connection then stalls.
    while chunk := response.read1(CHUNK_BYTES, decode_content=False):
        yield chunk


def _release(response: urllib3.BaseHTTPResponse) -> None:
    if response.status >= 300 and response.length_remaining is not None and response.length_remaining < CHUNK_BYTES:
        # Reading a short error page keeps the connection usable.
        with contextlib.suppress(urllib3.exceptions.HTTPError):
            response.read(decode_content=False)
    response.close()
    response.release_conn()


def _content_encoding(response: urllib3.BaseHTTPResponse) -> str:
    encoding = response.headers.get("Content-Encoding", "").strip().lower()
    # Misconfigured hosts put a character set here, and browsers ignore it.
    return "" if encoding in ("identity", "none", "utf-8", "binary") else encoding


def _version(response: urllib3.BaseHTTPResponse, size: int | None) -> Version:
    etag, modified, now = (response.headers.get(header, "") for header in ("ETag", "Last-Modified", "Date"))
    try:
        is_settled = email.utils.parsedate_to_datetime(modified) < email.utils.parsedate_to_datetime(now)
    except (ValueError, TypeError, OverflowError):
        is_settled = False
    return Version(size, etag, modified, is_proof=bool(etag) or is_settled)


def _redirect_target(asked: Address, current: Address, location: str) -> Address:
    # Headers are decoded as Latin-1, though servers send their paths in UTF-8.
    location = quote(location, "%/?#:@!$&'()*+,;=[]", encoding="latin-1")
    with contextlib.suppress(ValueError, GlowtownError):
        target = Address.parse(urljoin(current.url, location))
        if target.scheme != "ftp":
            return target
    raise GlowtownError(
        f"{asked.name}: the server redirects to {display_name(location)}, "
        "which is not an http or https URL. Use a direct link."
    )


def _basic_login(header: str, address: Address) -> dict[str, str]:
    if not (address.user or address.password):
        return {}
    login = f"{address.user}:{address.password}".encode(errors="surrogateescape")
    return {header: f"Basic {base64.b64encode(login).decode()}"}


def _proxy_for(address: Address) -> Address | None:
    if _is_loopback(address.host):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(f"{address.host}:{address.port}"):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):
        raise GlowtownError(
            f"{address.name}: the proxy {display_name(proxy)} cannot be used. "
            f"Set {address.scheme.upper()}_PROXY to an http or https proxy, or add the host to NO_PROXY."
        )
    return Address.parse(proxy)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _explain(error: urllib3.exceptions.HTTPError, address: Address) -> Exception:
    kinds = urllib3.exceptions
    if isinstance(error, kinds.SSLError) and isinstance(cause := error.args[0], ssl.SSLCertVerificationError):
        return GlowtownError(
            f"{address.name}: the server's certificate is not trusted ({cause.verify_message}). "
            "Check the URL and the clock, or name the authority's certificate in SSL_CERT_FILE."
        )
    causes = (
        (kinds.ProxyError, "the proxy cannot be reached, or refused"),
        (kinds.NameResolutionError, "the host's name is not known"),
        (kinds.NewConnectionError, "the server cannot be reached"),
        (kinds.TimeoutError, "the server timed out"),
        (kinds.SSLError, "the secure connection failed"),
    )
    known = (text for kind, text in causes if isinstance(error, kind))
    return transport.TransientError(next(known, "the reply was cut off"))
