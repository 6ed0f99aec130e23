"""Every transport keeps the same promises."""

import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from support import wait_until
from websockets.sync.client import connect

from glowtown import GlowtownError
from glowtown.modules import MemoryTransport
from glowtown.net.desktop_sockets import SocketTransport


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return str(tmp_path / "server.pem")


@pytest.fixture(params=["memory", "ws", "wss"])
def network(request):
    transport = MemoryTransport() if request.param == "memory" else SocketTransport()
    certificate = request.getfixturevalue("certificate") if request.param == "wss" else None
    with contextlib.closing(transport.listen("127.0.0.1", 0, certificate, None)) as listener:
        assert listener.address.startswith(f"{request.param}://127.0.0.1:")
        yield transport, listener


class Pair:
    def __init__(self, transport, listener, address=None):
        self.near = transport.connect(address or listener.address)
        [self.far] = wait_until(listener.accept, "it is accepted")
        self.at_near, self.at_far = [], []

    def until(self, condition):
        def pump():
            for _ in range(20):
                self.at_near += self.near.receive()
                self.at_far += self.far.receive()
            return condition()

        wait_until(pump, "it arrives", 20)


@pytest.fixture
def pair(network):
    made = Pair(*network)
    yield made
    made.near.close()
    made.far.close()


def test_messages_arrive_whole_and_in_order_even_if_sent_while_opening(pair):
    up = [b"", b"a", bytes(range(256)) * 256, *(bytes([n]) * n for n in range(100))]
    down = [*up, b"big" * 1_000_000]
    for end, messages in ((pair.near, up), (pair.far, down)):
        for message in messages:
            end.send(message)
    pair.until(lambda: len(pair.at_far) == len(up) and len(pair.at_near) == len(down))
    assert (pair.at_far, pair.at_near, pair.near.ended, pair.far.ended) == (up, down, None, None)


def test_last_words_arrive_before_the_end(pair):
    pair.near.send(b"hello")
    pair.until(lambda: pair.at_far)
    pair.far.send(b"bye")
    pair.far.close()
    pair.far.close()
    pair.far.send(b"too late")
    pair.until(lambda: pair.near.ended)
    assert pair.at_near == [b"bye"]


def test_a_client_may_not_send_more_than_64_kib(pair):
    pair.near.send(bytes(65_537))
    pair.until(lambda: pair.far.ended)
    assert (pair.at_far, pair.far.ended) == ([], "it sent a message of over 64 KiB")


def test_an_end_that_stops_reading_is_given_up_on_without_blocking(pair):
    pair.near.send(b"hello")
    pair.until(lambda: pair.at_far)
    for _ in range(60):
        pair.far.send(bytes(1 << 20))
    assert pair.far.ended == "it stopped reading"


def test_a_port_in_use_is_an_error_and_a_closed_one_ends_the_connection(network):
    transport, listener = network
    with pytest.raises(GlowtownError, match="cannot listen here"):
        transport.listen("127.0.0.1", int(listener.address.rpartition(":")[2]), None, None)
    listener.close()
    connection = transport.connect(listener.address)
    wait_until(lambda: connection.receive() or connection.ended, "it ends")


def test_a_certificate_that_is_not_trusted_is_named(certificate, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with contextlib.closing((transport := SocketTransport()).listen("127.0.0.1", 0, certificate, None)) as listener:
        pair = Pair(transport, listener)
        pair.until(lambda: pair.near.ended and pair.far.ended)
    assert "certificate isn't trusted" in pair.near.ended


def test_missing_tls_files_are_named(tmp_path):
    with pytest.raises(GlowtownError, match=r"none\.pem: cannot be used for TLS"):
        SocketTransport().listen("127.0.0.1", 0, str(tmp_path / "none.pem"), None)


@pytest.mark.parametrize(
    "address", ["http://127.0.0.1:1", "ws://", "ws://127.0.0.1:99999", "ws://a b", "ws://[::1", ""]
)
def test_what_is_not_an_address_is_refused_before_anything_is_opened(address):
    with pytest.raises(GlowtownError, match="is not a server's address"):
        SocketTransport().connect(address)


@pytest.mark.parametrize(
    "junk", [b"GET / HTTP/1.1\r\nHost: x\r\n\r\n", bytes(range(256)) * 9, b"GET /" + b"a" * 20_000]
)
def test_what_is_not_a_websocket_is_dropped(junk):
    with contextlib.closing(SocketTransport().listen("127.0.0.1", 0, None, None)) as listener:
        with socket.create_connection(("127.0.0.1", int(listener.address.rpartition(":")[2]))) as plain:
            plain.sendall(junk)
            [far] = wait_until(listener.accept, "it is accepted")
            wait_until(lambda: far.receive() or far.ended, "it ends")
        assert far.ended == "it doesn't speak WebSocket"


def test_another_websocket_client_is_understood_and_its_fragments_are_limited():
    def talk(address):
        with connect(address, proxy=None, close_timeout=1) as other:
            other.send([b"in ", b"three ", b"parts"])
            other.recv()
            with contextlib.suppress(Exception):
                other.send([bytes(40_000)] * 2)
                other.recv()

    with (
        contextlib.closing(SocketTransport().listen("127.0.0.1", 0, None, None)) as listener,
        ThreadPoolExecutor() as run,
    ):
        talking = run.submit(talk, listener.address)
        [far] = wait_until(listener.accept, "it is accepted")
        assert wait_until(far.receive, "it speaks") == [b"in three parts"]
        far.send(b"go on")
        assert wait_until(lambda: far.receive() or far.ended, "it ends") == "it sent a message of over 64 KiB"
        talking.result()


def test_last_words_reach_a_peer_that_is_still_sending():
    """Closing with its bytes unread would reset the connection, and a browser then discards what it had been sent."""
    with contextlib.closing(SocketTransport().listen("127.0.0.1", 0, None, None)) as listener:
        peer = SocketTransport().connect(listener.address)
        peer.send(b"hello")
        [ours] = wait_until(listener.accept, "it connects")
        wait_until(lambda: peer.receive() or ours.receive(), "it says hello")
        ours.send(b"goodbye")
        ours.close()
        stream = peer._opening.result()
        stream.setblocking(True)
        stream.sendall(bytes(8 << 20))  # more than the buffers hold, so a reset would raise here
        assert wait_until(peer.receive, "it hears") == [b"goodbye"]
        peer.close()
