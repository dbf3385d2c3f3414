"""The real daemon in this process, with the real parts that feed it."""

import asyncio
import fcntl
import itertools
import json
import math
import os
import termios
import time
from contextlib import ExitStack, asynccontextmanager, closing
from datetime import timedelta
from unittest.mock import patch

from bluez import BlueZ
from boards import KEY, board_settings
from hearthwatch.app.daemon import Daemon
from hearthwatch.app.live_clock import utc_now
from hearthwatch.app.settings import load_settings
from hearthwatch.core.alerts import AlertKind
from hearthwatch.core.commands import Command, Request
from hearthwatch.core.store import Stores
from hearthwatch.simulation.floor import Walker
from hearthwatch.storage.journal import Journal
from hearthwatch.transports import bluetooth, pump
from hearthwatch.transports.boards import port
from hearthwatch.transports.mqtt import Message, MqttConnection
from hearthwatch.transports.satellites import readings_topic
from parts import Cable, Mosquitto, free_port, open_fifo, pour
from performance.board import Board
from performance.soak.observer import Observer
from performance.streams import BUSY_SCENE, PACKETS_PER_S, Card
from scenes import BEACONS, csi_room, floor_room

CSI_ROOM = "bedroom"
FLOOR_ROOM = "hall"
SCANNER_ROOM = "lounge"
SATELLITE_ROOM = "attic"
BOARD_ROOM = "study"
BUTTON_ROOM = "kitchen"
ROOMS = {CSI_ROOM, FLOOR_ROOM, SCANNER_ROOM, SATELLITE_ROOM, BOARD_ROOM, BUTTON_ROOM}
BOARD = "board"
BUTTON_TOPIC = "zigbee2mqtt/help button"
SATELLITE = "far"
FORBIDDEN_TOPIC = "forbidden"
USED_BEACONS = BEACONS[:3]
SCANNER_LEVELS_DBM = (-60, -61, -62)
SATELLITE_LEVEL_DBM = -70

# It lasts 20 minutes, and has one fall.
SCENE = (*BUSY_SCENE, ("empty", 400), ("walk", 10), ("sit_down", 690))

FAST_STEP_S = 6  # well under the 10 s after which a silent WiFi sensor is offline
ADVERT_INTERVAL_S = 3  # while it goes fast
FAST_STEPS_PER_WALK = 300
FAST_STEPS_PER_REPORT = 600  # of the help button
FAST_STEPS_PER_PRESS = 2400
REAL_STEP_S = 0.1
POLL_S = 0.001
SETTLE_S = 1.5
FIFO_BYTES = 65_536
MAX_SAMPLE_WAIT_S = 1
MAX_CONDITION_WAIT_S = 120


async def _yield_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        await asyncio.sleep(POLL_S)
        if time.monotonic() > deadline:
            return


class SkippingJournal(Journal):
    """The journal keeps the daemon's steady time. This one's can be pushed forward."""

    skipped_s = 0.0
    calendar_error_s = 0.0

    def now(self):
        return super().now() + self.skipped_s

    def wall_time(self):
        return utc_now() + timedelta(seconds=self.skipped_s + self.calendar_error_s)


class Rig(ExitStack):
    """A home of six rooms, each with one sensor on a different transport."""

    def __init__(self, folder):
        super().__init__()
        self.card = Card(SCENE)
        self.fifo = None
        self.satellite_is_on = True
        self.board_is_on = True
        self.presses = 0
        # Each port keeps a descriptor open for good, so the faults share this one.
        self.spare_port = free_port()
        self._board_port = free_port()
        self._folder = folder
        self._walker = Walker(1)
        self._scanner_levels = itertools.cycle(SCANNER_LEVELS_DBM)

        access_list = folder / "acl"
        access_list.write_text(f"topic deny {FORBIDDEN_TOPIC}\ntopic readwrite #\n")
        access = f"allow_anonymous true\nacl_file {access_list}"
        self.broker = self.enter_context(closing(Mosquitto(folder, access)))
        self.bluez = self.enter_context(closing(BlueZ()))
        self.cable = self.enter_context(closing(Cable(folder / "serial")))
        self.observer = self.enter_context(closing(Observer(self.broker)))
        board = Board(BOARD, self._board_port, PACKETS_PER_S)
        self.board = self.enter_context(closing(board))
        self.enter_context(patch.dict(os.environ, self.bluez.environment))

        settings = self._make_settings()
        self.journal = SkippingJournal(folder)
        self._daemon = Daemon(settings, self.journal, self.journal.wall_time)
        self._daemon.bus.subscribe(self.observer.handle_event)
        self._satellite = MqttConnection(settings.mqtt, None, Stores())

    @asynccontextmanager
    async def running(self):
        tasks = [
            asyncio.create_task(self._daemon.run()),
            asyncio.create_task(self._satellite.run()),
        ]
        try:
            await asyncio.to_thread(self.open_fifo)  # it waits for the daemon to read
            yield
            assert not any(task.done() for task in tasks)
        finally:
            self.close_fifo()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    @property
    def daemon(self):
        return self._daemon

    @property
    def folder(self):
        return self._folder

    def send_over_mqtt(self, room, command):
        self._satellite.publish(f"hearthwatch/{room}/command", command)

    def send_from_button(self, payload, subtopic=""):
        self._satellite.publish(BUTTON_TOPIC + subtopic, payload)

    def report_button(self, is_on):
        self.send_from_button(json.dumps({"sos": is_on, "battery": 90}))

    def press_button(self, sticks=False):
        self.presses += 1
        self.report_button(is_on=True)
        if not sticks:
            self.report_button(is_on=False)

    def send_measurements(self, seconds):
        """What each sensor but the floor sends in that time."""
        packets = round(seconds * PACKETS_PER_S)
        if self.fifo:
            pour(self.fifo, self.card.packets(packets))
        if self.board_is_on and self.board.connect():
            self.board.send(packets)
        self._send_adverts(math.ceil(seconds / ADVERT_INTERVAL_S))

    def open_fifo(self):
        self.fifo = open_fifo(self._folder / CSI_ROOM)

    def fifo_is_read(self):
        unread = fcntl.ioctl(self.fifo, termios.FIONREAD, bytes(4))
        return not any(unread)

    def close_fifo(self):
        if self.fifo:
            self.fifo.close()
            self.fifo = None

    def raise_test_alarm(self):
        self._daemon.commands.handle_request(Request(CSI_ROOM, Command.TEST))
        alerts = self._daemon.home.alerts.open_alerts()
        return next(alert.id for alert in alerts if alert.kind is AlertKind.TEST)

    def resolve(self, alert_id):
        room = self._daemon.home.alerts.get(alert_id).room
        self._daemon.commands.handle_request(Request(room, Command.RESOLVE, alert_id))

    def rename_carer(self):
        settings = self._daemon.settings
        carers = [settings.carers[0].model_copy(update={"name": "renamed"})]
        self.reload(settings.model_copy(update={"carers": carers}))

    def reload(self, settings):
        """Returns the task that does it."""
        self._reloading = asyncio.create_task(self._daemon.reload(settings))
        return self._reloading

    def publish_to_forbidden_topic(self):
        message = Message(FORBIDDEN_TOPIC, "refused")
        self._daemon.mqtt.publish_durably(FORBIDDEN_TOPIC, message)

    def forget_forbidden_message(self):
        del self.journal.open("mqtt_owed", Message)[FORBIDDEN_TOPIC]

    def warnings(self):
        return self._daemon.status.read().warnings

    def is_offline(self, room):
        return room not in self.observer.online_rooms

    def all_is_well(self):
        return (
            self.observer.online_rooms == ROOMS
            and not self.observer.undelivered_alarms()
            and not self.warnings()
        )

    async def run_until(self, condition):
        """Feed the sensors at the true pace. Return the seconds that it took."""
        began = time.monotonic()
        while not condition():
            if time.monotonic() - began > MAX_CONDITION_WAIT_S:
                raise TimeoutError(f"waiting for {condition}: {self._describe()}")
            self.send_measurements(REAL_STEP_S)
            await asyncio.sleep(REAL_STEP_S)
            self._answer_alarms()
        return time.monotonic() - began

    async def fast_forward(self, seconds):
        """Feed the sensors as fast as they read, and push the clock on to match."""
        # These limits are in real time, and would take the pace for a flood.
        with (
            patch.object(port, "READ_INTERVAL_S", POLL_S),
            patch.object(bluetooth, "BATCH_S", POLL_S),
            patch.object(pump, "MAX_BLOCK_BYTES", FIFO_BYTES),
            patch.object(pump, "MAX_WORK_PER_BLOCK_S", math.inf),
        ):
            for step in range(0, round(seconds / FAST_STEP_S), 2):
                # A beacon sensor may hold its readings until the clock has moved on.
                async with self._waiting_for_samples(SCANNER_ROOM, SATELLITE_ROOM):
                    await self._fast_step(step)
                    await self._fast_step(step + 1)
        # Or the last skip would count as silence before the next fault.
        settled_at = time.monotonic() + SETTLE_S
        await self.run_until(lambda: time.monotonic() > settled_at)

    async def _fast_step(self, step):
        # A full FIFO would block this whole process, and so the daemon too.
        await _yield_until(self.fifo_is_read, MAX_CONDITION_WAIT_S)
        async with self._waiting_for_samples(CSI_ROOM, BOARD_ROOM):
            self.send_measurements(FAST_STEP_S)
        step_ends_s = self.journal.skipped_s + FAST_STEP_S
        if step % FAST_STEPS_PER_WALK == 0:
            await self._walk_on_floor()
        if step % FAST_STEPS_PER_REPORT == 0:
            self.report_button(is_on=False)
        if step % FAST_STEPS_PER_PRESS == 0:
            self.press_button()
        self.journal.skipped_s = max(self.journal.skipped_s, step_ends_s)
        self._daemon.tick()
        self._answer_alarms()

    def _make_settings(self):
        beacons = json.dumps(USED_BEACONS)
        text = f"""
            state_dir = "."

            [mqtt]
            port = {self.broker.port}

            [rooms.{SCANNER_ROOM}.ble]
            beacons = {beacons}

            [rooms.{SATELLITE_ROOM}.ble]
            beacons = {beacons}
            scan = false
            satellites = ["{SATELLITE}"]

            [rooms.{BOARD_ROOM}.csi]
            board = "{BOARD}"

            [[rooms.{BUTTON_ROOM}.devices]]
            role = "help_button"
            topic = "{BUTTON_TOPIC}"
        """
        text += board_settings(self._board_port, **{BOARD: KEY})
        text += csi_room(self._folder, CSI_ROOM)
        text += floor_room(self.cable, FLOOR_ROOM)
        text += self.observer.inbox.carer("carer")
        path = self._folder / "soak.toml"
        path.write_text(text)
        return load_settings(path)

    def _describe(self):
        return (
            f"offline rooms {ROOMS - self.observer.online_rooms}, "
            f"undelivered alarms {self.observer.undelivered_alarms()}, "
            f"warnings {self.warnings()}"
        )

    def _send_adverts(self, count):
        for level_dbm in itertools.islice(self._scanner_levels, count):
            for beacon in USED_BEACONS:
                self.bluez.advertise(beacon, level_dbm)
        if self.satellite_is_on:
            topic = readings_topic(self._satellite.settings, SATELLITE)
            lines = [f"{beacon},{SATELLITE_LEVEL_DBM}\n" for beacon in USED_BEACONS]
            self._satellite.publish(topic, "".join(lines * count))

    async def _walk_on_floor(self):
        previous_t = 0
        for t, data in self._walker.walk():
            self.journal.skipped_s += t - previous_t
            previous_t = t
            async with self._waiting_for_samples(FLOOR_ROOM):
                self.cable.write(data)

    @asynccontextmanager
    async def _waiting_for_samples(self, *rooms):
        """After the block, let the daemon run until each room has had a new sample."""
        sensors = [self._daemon.sensors.find(room) for room in rooms]
        counts_before = {sensor: sensor.sample_count for sensor in sensors}
        yield
        await _yield_until(
            lambda: all(each.sample_count > counts_before[each] for each in sensors),
            MAX_SAMPLE_WAIT_S,
        )

    def _answer_alarms(self):
        """Resolve each alarm once it has reached both the subscriber and the carer."""
        self.observer.read_messages()
        for alert in self._daemon.home.alerts.open_alerts():
            if self.observer.is_delivered(alert.id):
                self.resolve(alert.id)
