"""Many rooms at once, through real sockets to mosquitto.

It also measures the delay from the packet that decides a fall to an MQTT subscriber.
"""

import json
import multiprocessing
import socket
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass

import numpy as np

from hearthwatch.core.findings import Fall
from hearthwatch.sensors.csi.formats import INTEL5300
from hearthwatch.sensors.csi.sensor import CSI
from parts import LOOPBACK, Daemon, Mosquitto, Subscriber, free_port, listening, until
from performance.processes import PLAIN_COMMAND, CpuMeter, resident_mb, sleep_until
from performance.streams import PACKETS_PER_S, Card
from scenes import CSI_RECORD_BYTES

RUN_S = 40
SETTLE_S = 2
DRAIN_S = 3  # for the last packets and messages to arrive
ROOM_COUNTS = (100, 300, 1000)
ROOM_COUNT_BESIDE_FLOODS = 10
DISTINCT_SCENES = 5
# Radios start up to this many packets apart, so that their decisions do not coincide.
MAX_STAGGER_PACKETS = 10
FALLING_SCENE = (("still", 6), ("fall", 8), ("walk", 6))
FALLING_SEED = 1  # the model catches this room's fall, so there is a delay to time


class Radio:
    """One room's radio: a TCP server, which notes when it sends each packet."""

    def __init__(self, room, card):
        self.room = room
        self.send_times = []
        self._log = card.packets(RUN_S * PACKETS_PER_S)
        self._server = socket.create_server((LOOPBACK, 0))
        self._connection = None

    def settings(self):
        _, port = self._server.getsockname()
        return f'[rooms.{self.room}.csi]\nsource = "tcp://{LOOPBACK}:{port}"\n'

    def accept(self):
        self._connection, _ = self._server.accept()
        self._connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send_packet(self):
        start = len(self.send_times) * CSI_RECORD_BYTES
        self.send_times.append(time.monotonic())
        self._connection.sendall(self._log[start : start + CSI_RECORD_BYTES])

    def fall_times(self):
        """When it sent each packet that makes the detector report a fall."""
        sent = self._log[: len(self.send_times) * CSI_RECORD_BYTES]
        packets = INTEL5300.decoder().feed(sent)
        findings = CSI.replay_detector(INTEL5300).feed(packets)
        falls = [finding for finding in findings if isinstance(finding, Fall)]
        return [self.send_times[np.searchsorted(packets.t, fall.t)] for fall in falls]

    def close(self):
        if self._connection:
            self._connection.close()
        self._server.close()


@dataclass(frozen=True)
class Flood:
    """A room whose sensor is sent one block again and again, as fast as it reads."""

    kind: str
    block: bytes
    port: int
    format: str | None = None

    def settings(self):
        text = f"[rooms.flood{self.port}.{self.kind}]\n"
        text += f'source = "tcp://{LOOPBACK}:{self.port}?listen"\n'
        if self.format:
            text += f'format = "{self.format}"\n'
        return text

    def start(self):
        """Send from a process of its own, so that the radios are not held up."""
        until(lambda: listening(self.port), what="the flooded sensor")
        process = multiprocessing.get_context("spawn").Process(target=self._send)
        process.start()
        return process

    def _send(self):
        deadline = time.monotonic() + RUN_S
        with socket.create_connection((LOOPBACK, self.port)) as connection:
            while time.monotonic() < deadline:
                connection.sendall(self.block)


def make_floods():
    good_packets = Card().packets(2000)
    empty_lines = b"CSI_DATA,[]\n" * 5000
    noise = np.random.default_rng(0).bytes(2**16)
    switch_changes = b"\1\1\0\2\3\0\0" * 9000
    return [
        Flood("csi", good_packets, free_port()),
        Flood("csi", empty_lines, free_port(), "esp32"),
        Flood("csi", noise, free_port(), "nexmon"),
        Flood("floor", switch_changes, free_port()),
    ]


def send_packets(radios):
    """The radios take turns, evenly spread in time as separate radios would be."""
    began = time.monotonic()
    for turn in range(RUN_S * PACKETS_PER_S):
        for index, radio in enumerate(radios):
            offset = index / len(radios)
            sleep_until(began + (turn + offset) / PACKETS_PER_S)
            first_turn = index % MAX_STAGGER_PACKETS
            if turn >= first_turn:
                radio.send_packet()


def count_unread_packets(radios, daemon):
    rooms = {room["name"]: room for room in daemon.get("api/state")["rooms"]}
    unread = 0
    for radio in radios:
        [sensor] = rooms[radio.room]["sensors"]
        unread += len(radio.send_times) - sensor["samples"]
    return unread


def fall_arrival_times(subscriber, room):
    times = []
    for message in subscriber.messages:
        in_room = message.topic == f"hearthwatch/{room}/event"
        if in_room and json.loads(message.text)["event_type"] == "fall":
            times.append(message.arrived)
    return times


def describe_delays(radios, subscriber):
    delays_ms = []
    for radio in radios:
        arrival_times = fall_arrival_times(subscriber, radio.room)
        for sent, arrived in zip(radio.fall_times(), arrival_times, strict=True):
            delays_ms.append(1000 * (arrived - sent))
    median, high, longest = np.percentile(delays_ms, [50, 99, 100])
    return (
        f"{len(delays_ms)} falls reach the subscriber in {median:.0f} ms (median), "
        f"{high:.0f} (99%), {longest:.0f} (most)"
    )


def run(folder, cards, floods=()):
    folder.mkdir()
    with ExitStack() as stack:
        # These come first, because paho cannot use a descriptor above 1,023.
        broker = stack.enter_context(closing(Mosquitto(folder)))
        subscriber = Subscriber(broker.port, "hearthwatch/+/event")
        stack.callback(subscriber.close)
        radios = []
        for number, card in enumerate(cards):
            radios.append(stack.enter_context(closing(Radio(f"r{number}", card))))
        settings = "".join(source.settings() for source in [*radios, *floods])
        daemon = Daemon(folder, settings, broker, program=PLAIN_COMMAND)
        stack.callback(daemon.close)
        for radio in radios:
            radio.accept()
        for flood in floods:
            process = flood.start()
            stack.callback(process.kill)
        time.sleep(SETTLE_S)

        meter = CpuMeter(daemon.process.pid)
        send_packets(radios)
        share = meter.share()
        time.sleep(DRAIN_S)
        unread = count_unread_packets(radios, daemon)
        memory_mb = resident_mb(daemon.process.pid)
        log_lines = len(daemon.log.splitlines())
    cost = f"{share:.0%} of a core, {memory_mb:.0f} MB, {log_lines} log lines"
    if unread:
        return f"{cost}; it does not keep up, and has {unread} packets unread"
    return f"{cost}, no packet lost; {describe_delays(radios, subscriber)}"


def busy_cards(count):
    """Each starts at its own place in the scene, so that the falls are spread out."""
    return [
        Card(seed=number % DISTINCT_SCENES, first_packet=37 * number)
        for number in range(count)
    ]


def measure(folder):
    for count in ROOM_COUNTS:
        yield f"{count} rooms: {run(folder / str(count), busy_cards(count))}"

    cards = [
        Card(FALLING_SCENE, seed=FALLING_SEED, first_packet=37 * number)
        for number in range(ROOM_COUNT_BESIDE_FLOODS)
    ]
    floods = make_floods()
    result = run(folder / "floods", cards, floods)
    yield f"{len(cards)} rooms beside {len(floods)} flooded ones: {result}"
