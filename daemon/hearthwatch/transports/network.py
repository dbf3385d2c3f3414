"""Transports that read sockets: TCP, UDP, and the Intel 5300's netlink connector."""

import asyncio
import select
import socket
from collections.abc import Callable
from typing import Any

from hearthwatch.transports.link import (
    SILENCE_CHECKS_PER_TIMEOUT,
    SilenceMeter,
    Sink,
    run_while,
)
from hearthwatch.transports.pump import MAX_BLOCK_BYTES, Channel, pump

CONNECT_TIMEOUT_S = 10
MAX_WAITING_SENDERS = 4
# A stalled connection is kept for this long, because its sender still holds the data of
# that time, which may show a fall. A sender that has restarted refuses the next
# keepalive, and so ends its old connection at once.
MAX_STALL_S = 120
KEEPALIVE_IDLE_S = 10
KEEPALIVE_INTERVAL_S = 5
MAX_UNANSWERED_KEEPALIVES = (MAX_STALL_S - KEEPALIVE_IDLE_S) // KEEPALIVE_INTERVAL_S
DATAGRAM_BUFFER_BYTES = 2**20
MAX_BATCH_DATAGRAMS = 64
MIN_BATCH_INTERVAL_S = 0.005
MAX_BATCH_INTERVAL_S = 0.25

# From Linux's headers. The socket module does not define them.
NETLINK_CONNECTOR = 11
SOL_NETLINK = 270
NETLINK_ADD_MEMBERSHIP = 1
# The multicast group to which the Intel 5300 CSI Tool's driver sends.
CSI_TOOL_GROUP = 26

# Its length depends on the address family.
SocketAddress = tuple[Any, ...]
JoinDatagrams = Callable[[list[bytes]], bytes]


async def connect_tcp(host: str, port: int, sink: Sink) -> None:
    """Connect to a sender, and read until it closes the connection."""
    loop = asyncio.get_running_loop()
    connection, address = await _create_socket(host, port, socket.SOCK_STREAM)
    with connection:
        async with asyncio.timeout(CONNECT_TIMEOUT_S):
            await loop.sock_connect(connection, address)
        await _read_stream(connection, sink)


async def listen_tcp(host: str, port: int, patience_s: float, sink: Sink) -> None:
    """Accept senders, and read from one at a time.

    The next one waits, so that a stray connection cannot cut off a working one. It
    takes over if the first has been silent for `patience_s`.
    """
    loop = asyncio.get_running_loop()
    server, address = await _create_socket(host, port, socket.SOCK_STREAM)
    with server:
        server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        server.bind(address)
        server.listen(MAX_WAITING_SENDERS)
        sink.lost("no sender has connected")
        while True:
            connection, _ = await loop.sock_accept(server)
            with connection:
                await _read_until_replaced(connection, server, patience_s, sink)
            sink.lost("its sender has left")


async def _read_until_replaced(
    connection: socket.socket, server: socket.socket, patience_s: float, sink: Sink
) -> None:
    meter = SilenceMeter(sink)
    waiting_senders = select.poll()
    waiting_senders.register(server, select.POLLIN)
    await run_while(
        _read_stream(connection, meter),
        condition=lambda: meter.silent_s <= patience_s or not waiting_senders.poll(0),
        check_interval_s=patience_s / SILENCE_CHECKS_PER_TIMEOUT,
    )


async def listen_udp(host: str, port: int, sink: Sink) -> None:
    """Read the datagrams that are sent to a port."""
    receiver, address = await _create_socket(host, port, socket.SOCK_DGRAM)
    with receiver:
        receiver.bind(address)
        await _read_datagrams(receiver, sink)


async def collect_udp(host: str, port: int, join: JoinDatagrams, sink: Sink) -> None:
    """Read a port's datagrams in batches, as waking for each costs more than its use.

    A quick sender is read more often, so that the kernel's buffer does not fill up.
    """
    receiver, address = await _create_socket(host, port, socket.SOCK_DGRAM)
    with receiver:
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, DATAGRAM_BUFFER_BYTES)
        receiver.bind(address)
        sink.opened()
        interval_s = MIN_BATCH_INTERVAL_S
        while True:
            await asyncio.sleep(interval_s)
            datagrams, has_backlog = _read_batch(receiver)
            if datagrams:
                sink.receive(join(datagrams))
            if has_backlog:
                interval_s = MIN_BATCH_INTERVAL_S
            else:
                interval_s = min(2 * interval_s, MAX_BATCH_INTERVAL_S)


def _read_batch(receiver: socket.socket) -> tuple[list[bytes], bool]:
    """Return some of the waiting datagrams, and whether more may wait."""
    datagrams: list[bytes] = []
    size = 0
    while size < MAX_BLOCK_BYTES and len(datagrams) < MAX_BATCH_DATAGRAMS:
        try:
            datagram = receiver.recv(MAX_BLOCK_BYTES)
        except BlockingIOError:
            return datagrams, False
        datagrams.append(datagram)
        size += len(datagram)
    return datagrams, True


async def read_netlink(sink: Sink) -> None:
    """Read the messages of the Intel 5300 CSI Tool's driver."""
    with socket.socket(
        socket.AF_NETLINK, socket.SOCK_DGRAM, NETLINK_CONNECTOR
    ) as receiver:
        receiver.setblocking(False)
        receiver.bind((0, 0))
        receiver.setsockopt(SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, CSI_TOOL_GROUP)
        await _read_datagrams(receiver, sink)


async def _create_socket(
    host: str, port: int, kind: socket.SocketKind
) -> tuple[socket.socket, SocketAddress]:
    """Resolve a host, and return a non-blocking socket for it with its address."""
    candidates = await asyncio.get_running_loop().getaddrinfo(host, port, type=kind)
    ipv4_candidates = [entry for entry in candidates if entry[0] == socket.AF_INET]
    preferred = ipv4_candidates or candidates
    family, _, _, _, address = preferred[0]
    new_socket = socket.socket(family, kind)
    new_socket.setblocking(False)
    return new_socket, address


async def _read_stream(connection: socket.socket, sink: Sink) -> None:
    # An idle floor sends nothing, so only keepalives can show that it has lost power.
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    tcp = socket.IPPROTO_TCP
    connection.setsockopt(tcp, socket.TCP_KEEPIDLE, KEEPALIVE_IDLE_S)
    connection.setsockopt(tcp, socket.TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S)
    connection.setsockopt(tcp, socket.TCP_KEEPCNT, MAX_UNANSWERED_KEEPALIVES)
    sink.opened()
    await pump(connection.fileno(), sink)


async def _read_datagrams(receiver: socket.socket, sink: Sink) -> None:
    receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, DATAGRAM_BUFFER_BYTES)
    sink.opened()
    await pump(receiver.fileno(), sink, Channel.DATAGRAMS)
