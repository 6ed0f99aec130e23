"""What real web hosts do."""

import base64
import functools
import gzip
import threading
import zlib
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
from archive.samples import error_of, noise, read_file, write_files, zip_of
from archive.servers import Fault, HttpServer

from glowtown.archive.remote import http_transport

DATA = noise(200_000)
LOGIN = "Basic " + base64.b64encode(b"me:p@ss").decode()


@pytest.fixture(autouse=True)
def files(site):
    write_files(site, {"a.bin": DATA, "a.zip": zip_of({"a": DATA, "b": DATA}), "game/a": b"a"})


def test_pythons_own_server_works(site, settings, mount_at):
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            for _ in ("fresh", "revalidated"):
                assert (read_file(f"{url}/a.zip/a", settings), mount_at(f"{url}/game").read("a")) == (DATA, b"a")
        finally:
            server.shutdown()


def test_a_host_that_offers_compression_is_still_read_by_ranges(http, settings):
    http.encode = "offered"
    assert read_file(http.url("a.zip/a"), settings) == DATA
    assert {(request.headers["Accept-Encoding"], request.status) for request in http.requests} == {("identity", 206)}


def test_content_encoding_is_undone_once_even_if_it_was_not_asked_for(site, http, settings):
    http.encode = "always"
    write_files(site, {"twice.gz": gzip.compress(b"town")})
    http.replies["/once.gz"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(b"town"))
    http.replies["/deflated"] = (200, {"Content-Encoding": "deflate"}, zlib.compress(b"town"))
    assert [read_file(http.url(name), settings) for name in ("twice.gz", "once.gz", "deflated")] == [b"town"] * 3
    http.faults.append(Fault("drop", after=20_000))
    assert read_file(http.url("a.zip/a"), settings) == DATA


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(5000))), "limit of 1,000 bytes"),
        ((200, {"Content-Encoding": "deflate"}, zlib.compress(bytes(5000))), "limit of 1,000 bytes"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(noise(99))[:50]), "damaged or cut off"),
        ((200, {"Content-Encoding": "br"}, b"x"), "compressed it as 'br'"),
        ((200, {"Content-Length": 10**15}, b"x"), "limit of 1,000 bytes"),
        ((200, {"Content-Length": 99}, b"x"), "cut off"),
        ((304, {}, b""), "HTTP 304"),
        ((401, {}, b""), "HTTP 401"),
        ((302, {"Location": "/odd"}, b""), "redirects more than 10 times"),
        ((302, {"Location": "http://[bad"}, b""), "not an http or https URL"),
    ],
)
def test_a_bad_reply_gets_a_clear_error(http, settings, reply, message):
    http.replies["/odd"] = reply
    assert message in error_of(read_file, http.url("odd"), replace(settings, file_limit_bytes=1000))


@pytest.mark.parametrize("status", [403, 404])
def test_a_hosts_own_answer_for_a_missing_file_is_known_and_a_required_file_shows_its_url_and_status(
    http, mount_at, status
):
    http.missing = status
    mount = mount_at(http.url("game/"))
    assert mount.read_optional("wall.mtl") is None
    assert f"{http.url('game/wall.mtl')}: no such file (HTTP {status})" in error_of(mount.read, "wall.mtl")


def test_a_busy_server_is_asked_again_but_not_for_ever(http, settings):
    http.statuses += [503, 429]
    assert read_file(http.url("a.bin"), settings) == DATA
    http.statuses += [503] * 9
    assert "HTTP 503" in error_of(read_file, http.url("game/a"), settings)
    assert len(http.statuses) == 9 - 1 - settings.retries


@pytest.mark.parametrize("lack", [{"ranges": False}, {"validator": None}])
def test_a_download_starts_again_where_it_cannot_safely_resume(http, settings, lack):
    vars(http).update(lack)
    http.faults.append(Fault("drop", after=20_000))
    assert (read_file(http.url("a.bin"), settings), http.bytes_sent) == (DATA, len(DATA) + 20_000)


def test_a_host_that_stops_serving_ranges_is_downloaded_once(http, mount_at):
    mount = mount_at(http.url("a.zip"))
    http.ranges = False
    assert mount.read("a") == mount.read("b") == DATA
    assert [request.status for request in http.requests] == [206, 206, 200]


def test_a_url_is_sent_as_typed_and_its_query_goes_with_every_request(http, settings, mount_at):
    assert mount_at(http.url("game%2Fa?key=a%2Bb+c")).read("game/a") == b"a"
    assert [request.target for request in http.requests] == ["/game%2Fa?key=a%2Bb+c"]
    assert (read_file(http.url("a.zip/a?key=1"), settings), mount_at(http.url("game/?key=1")).read("a")) == (DATA, b"a")
    assert {request.target for request in http.requests[1:]} == {"/a.zip?key=1", "/game/a?key=1"}


def test_a_login_follows_redirects_only_within_its_origin(site, http, settings):
    http.authorization = LOGIN
    with HttpServer(site) as other:
        http.replies["/near.zip"] = (301, {"Location": "a.zip"}, b"")
        http.replies["/far.zip"] = (307, {"Location": other.url("a.zip")}, b"")
        for name in ("near.zip", "far.zip"):
            assert read_file(http.url(f"{name}/a", "me:p%40ss"), settings) == DATA
    assert {(request.status, request.headers.get("Authorization")) for request in other.requests} == {(206, None)}


def test_a_remote_game_cannot_reach_local_files_or_ftp_by_a_redirect(site, http, ftp, mount_at):
    for target in ((site / "a.bin").as_uri(), ftp.url("a.bin")):
        http.replies["/game/leak"] = (302, {"Location": target}, b"")
        assert "not an http or https URL" in error_of(mount_at(http.url("game/")).read, "leak")
    assert ftp.commands == []


def test_https_needs_a_trusted_certificate_even_for_a_cached_file(site, settings, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(site / "authority.pem")
    with HttpServer(site, authority=authority) as server:
        with monkeypatch.context() as trusting:
            trusting.setenv("SSL_CERT_FILE", str(site / "authority.pem"))
            assert read_file(server.url("a.zip/a"), settings) == DATA
        assert "certificate is not trusted" in error_of(read_file, server.url("a.zip/a"), settings)


def test_a_proxy_is_used_except_for_loopback_and_exempt_hosts(site, http, settings, monkeypatch):
    with HttpServer(site) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url(login="me:p%40ss"))
        monkeypatch.setenv("no_proxy", "")
        assert read_file(http.url("game/a"), settings) == b"a"
        # Tests have no other kind of host to ask.
        monkeypatch.setattr(http_transport, "_is_loopback", lambda _: False)
        assert read_file(http.url("a.bin"), settings) == DATA
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert read_file(http.url("a.zip/a"), settings) == DATA
    asked = [(request.target, request.headers["Proxy-Authorization"]) for request in proxy.requests]
    assert asked == [(http.url("a.bin"), LOGIN)]
