"""The processor time and memory of the live daemon in a flat with five boards.

It also has ten MQTT devices and two carers, and its page is open.
"""

import json
import time
from collections import Counter
from contextlib import ExitStack, closing
from http import HTTPStatus
from http.client import HTTPConnection

import paho.mqtt.client as paho

from boards import KEY, board_settings
from parts import LOOPBACK, Daemon, Inbox, Mosquitto, free_port, until
from performance.board import PACKETS_PER_DATAGRAM, Board
from performance.processes import PLAIN_COMMAND, CpuMeter, resident_mb, sleep_until

ROOMS = ["bedroom", "bathroom", "lounge", "kitchen", "hall"]
DEVICES_PER_ROOM = 2
PACKETS_PER_S = 100
STEP_S = PACKETS_PER_DATAGRAM / PACKETS_PER_S
# What the Home view asks for, and at what intervals in seconds.
PAGE_POLLS = {
    "/page/overview": 1,
    "/page/diary": 15,
    "/page/timeline/1": 15,
    "/page/wellbeing/today": 60,
}
DEVICE_INTERVAL_S = 3  # from one of them to the next
SETTLE_S = 15
RUN_S = 60


def topics():
    return [
        f"zigbee2mqtt/{room} {n}" for room in ROOMS for n in range(DEVICES_PER_ROOM)
    ]


def flat_settings(port, inbox):
    text = board_settings(port, **dict.fromkeys(ROOMS, KEY))
    text += inbox.carer("first") + inbox.carer("second")
    for room in ROOMS:
        text += f'[rooms.{room}.csi]\nboard = "{room}"\n'
        for topic in topics():
            if f"/{room} " in topic:
                text += (
                    f'[[rooms.{room}.devices]]\nrole = "motion"\ntopic = "{topic}"\n'
                )
    return text


def fetch(page, path):
    page.request("GET", path)
    response = page.getresponse()
    body = response.read()
    assert response.status == HTTPStatus.OK, body


def live(seconds, page, boards, devices):
    began = time.monotonic()
    poll_counts = Counter()
    reports = 0
    for step in range(round(seconds / STEP_S)):
        t = step * STEP_S
        for number, board in enumerate(boards):
            sleep_until(began + t + STEP_S * number / len(boards))
            board.send()
        for path, interval_s in PAGE_POLLS.items():
            if t >= poll_counts[path] * interval_s:
                poll_counts[path] += 1
                fetch(page, path)
        if t >= reports * DEVICE_INTERVAL_S:
            turn, device = divmod(reports, len(topics()))
            reports += 1
            devices.publish(topics()[device], json.dumps({"occupancy": turn % 2 == 0}))


def measure(folder):
    port = free_port()
    with ExitStack() as stack:
        boards = []
        for number, room in enumerate(ROOMS):
            board = Board(room, port, PACKETS_PER_S, first_row=1777 * number)
            boards.append(stack.enter_context(closing(board)))
        broker = stack.enter_context(closing(Mosquitto(folder)))
        inbox = stack.enter_context(closing(Inbox()))
        settings = flat_settings(port, inbox)
        daemon = Daemon(folder, settings, broker, program=PLAIN_COMMAND)
        stack.callback(daemon.close)
        devices = paho.Client(paho.CallbackAPIVersion.VERSION2)
        devices.connect(LOOPBACK, broker.port, keepalive=10 * RUN_S)
        stack.callback(devices.disconnect)
        daemon.url()
        page = stack.enter_context(closing(HTTPConnection(LOOPBACK, daemon.web_port)))
        for board in boards:
            until(board.connect)

        live(SETTLE_S, page, boards, devices)
        meter = CpuMeter(daemon.process.pid)
        live(RUN_S, page, boards, devices)
        share = meter.share()

        for board in daemon.get("api/state")["boards"]:
            assert board["problem"] is None, board
            assert board["lost_batches"] == 0, board
        memory_mb = resident_mb(daemon.process.pid)
    yield f"{share:.2%} of a core, {memory_mb:.0f} MB"
