import contextlib
import socket

import pytest
from archive.servers import FtpServer, HttpServer

from glowtown.archive import Settings, locate


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """A URL that is misread must fail its test, and not reach for another host."""
    look_up = socket.getaddrinfo

    def checked(host, *arguments, **options):
        assert host == "127.0.0.1"
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", checked)


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def settings(tmp_path, warnings):
    return Settings(warn=warnings.append, name_encoding=None, retry_delay_seconds=0, cache_folder=tmp_path / "cache")


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


@pytest.fixture
def http(site):
    with HttpServer(site) as server:
        yield server


@pytest.fixture
def ftp(site):
    with FtpServer(site) as server:
        yield server


@pytest.fixture(params=["http", "ftp"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def mount_at(settings):
    with contextlib.ExitStack() as stack:
        yield lambda source, chosen=settings: stack.enter_context(contextlib.closing(locate(str(source), chosen).mount))
