"""The soak's faults in which a dead sensor could pass for a working one.

Each is a script, which yields until its fault has shown. A script that needs another
sensor adds a room for it, and removes that again.
"""

import itertools
import socket
import time
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import wraps

from hearthwatch.core.clock import DAY_S, MINUTE_S
from hearthwatch.core.events import CarersCalled, Notice
from hearthwatch.core.notices import NoticeKind
from hearthwatch.sensors.floor.wire import encode
from parts import LOOPBACK, open_fifo, pour
from performance.soak.rig import CSI_ROOM, FLOOR_ROOM
from scenes import CSI_RECORD_BYTES, csi, esp32_lines, fall

EXTRA_ROOM = "spare"
ROUTER = b"02:00:00:00:00:01"
STRANGERS = [b"02:00:00:00:00:0a", b"02:00:00:00:00:0b"]
TRICKLE_INTERVAL_S = 70
STALL_S = 20
NOTHING_PRESSED = encode([])


def scripted(script):
    """Make a fault of a generator. It has shown once the generator has ended."""

    @contextmanager
    @wraps(script)
    def fault(rig):
        settings = rig.daemon.settings
        with closing(script(rig)) as steps:
            yield lambda: next(steps, True)
        rig.reload(settings)

    return fault


def wait_for(condition):
    while not condition():
        yield False


def pause(seconds):
    end = time.monotonic() + seconds
    yield from wait_for(lambda: time.monotonic() >= end)


@contextmanager
def notices_to_carers(rig, room):
    """The kinds of those notices about the room that carers are really sent."""
    kinds = []

    def keep(event):
        is_call = isinstance(event, CarersCalled) and not event.trial
        if is_call and isinstance(event.about, Notice) and event.room == room:
            kinds.append(event.about.kind)

    rig.daemon.bus.subscribe(keep)
    yield kinds
    rig.daemon.bus.unsubscribe(keep)


def add_sensor(rig, kind, **sensor_settings):
    """Returns the running sensor."""
    settings = rig.daemon.settings
    room = type(settings.rooms[CSI_ROOM]).model_validate({kind: sensor_settings})
    rooms = settings.rooms | {EXTRA_ROOM: room}
    reloading = rig.reload(settings.model_copy(update={"rooms": rooms}))
    yield from wait_for(reloading.done)
    reloading.result()
    return rig.daemon.sensors.find(EXTRA_ROOM)


def wait_for_problem(rig, sensor, words):
    yield from wait_for(lambda: words in (sensor.problem or ""))
    yield from wait_for(lambda: rig.is_offline(sensor.id.room))


class Esp32:
    """A board in the extra room, which sends over UDP."""

    def __init__(self):
        self._lines = itertools.cycle(esp32_lines(csi(("empty", 20))))
        self._line = b""
        self._port = None
        self.sensor = None

    def start(self, rig):
        """It hears the router for long enough to choose it."""
        self._port = rig.spare_port
        source = f"udp://{LOOPBACK}:{self._port}"
        self.sensor = yield from add_sensor(rig, "csi", source=source, format="esp32")
        end = time.monotonic() + 8
        yield from self.hear([ROUTER], 0, lambda: time.monotonic() > end)
        assert not rig.is_offline(EXTRA_ROOM)

    def hear(self, transmitters, interval_s, is_done, is_frozen=False):
        """With no interval, it sends two packets at every step of the soak."""
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for number, transmitter in enumerate(itertools.cycle(transmitters)):
                if is_done():
                    return
                if not is_frozen:
                    self._line = next(self._lines)
                fields = self._line.split(b",", 10)
                fields[2] = transmitter
                fields[9] = b"%d" % (time.monotonic() * 1e6 - 50_000 * (1 - number % 2))
                sender.sendto(b",".join(fields) + b"\n", (LOOPBACK, self._port))
                if interval_s:
                    yield from pause(interval_s)
                elif number % 2:
                    yield False

    def has_problem(self, words):
        return words in (self.sensor.problem or "")


@scripted
def packets_trickle(rig):
    fifo = rig.fifo
    rig.fifo = None
    with notices_to_carers(rig, CSI_ROOM) as kinds:
        while NoticeKind.UNWATCHED not in kinds:
            rig.journal.skipped_s += TRICKLE_INTERVAL_S
            pour(fifo, rig.card.packets(1))
            yield from pause(0.5)
    rig.fifo = fifo


@scripted
def only_slow_strangers_are_heard(rig):
    board = Esp32()
    yield from board.start(rig)
    yield from board.hear(STRANGERS, 1, lambda: board.has_problem("has gone quiet"))


@scripted
def a_stranger_takes_over(rig):
    board = Esp32()
    yield from board.start(rig)
    yield from board.hear(STRANGERS[:1], 0, lambda: board.sensor.doubt)


@scripted
def radio_repeats_one_packet(rig):
    board = Esp32()
    yield from board.start(rig)
    yield from board.hear([ROUTER], 0, lambda: board.has_problem("repeats"), True)


@scripted
def floor_writer_leaves(rig):
    path = rig.folder / EXTRA_ROOM
    floor = yield from add_sensor(rig, "floor", source=f"fifo://{path}")
    yield from wait_for_problem(rig, floor, "no writer")
    with open_fifo(path):
        yield from wait_for(lambda: not rig.is_offline(EXTRA_ROOM))
    yield from wait_for_problem(rig, floor, "its writer has left")


@scripted
def floor_sender_never_comes(rig):
    source = f"udp://{LOOPBACK}:{rig.spare_port}"
    floor = yield from add_sensor(rig, "floor", source=source)
    yield from wait_for_problem(rig, floor, "nothing has been sent")


@scripted
def floor_stops_repeating(rig):
    port = rig.spare_port
    floor = yield from add_sensor(rig, "floor", source=f"udp://{LOOPBACK}:{port}")
    with socket.socket(type=socket.SOCK_DGRAM) as board:
        for _ in range(6):
            board.sendto(NOTHING_PRESSED, (LOOPBACK, port))
            yield from pause(1)
    assert not rig.is_offline(EXTRA_ROOM)
    yield from wait_for_problem(rig, floor, "no floor data")


@scripted
def sensor_dies_in_a_trial(rig):
    """Carers must hear of it when the trial ends, and again a day later."""
    settings = rig.daemon.settings
    far_off = rig.journal.wall_time().date() + timedelta(days=30)
    alerts = settings.alerts.model_copy(update={"trial_until": far_off})
    yield from wait_for(rig.reload(settings.model_copy(update={"alerts": alerts})).done)
    with notices_to_carers(rig, FLOOR_ROOM) as kinds:
        rig.cable.close()
        yield from wait_for(lambda: rig.is_offline(FLOOR_ROOM))
        rig.journal.skipped_s += 6 * MINUTE_S
        yield from wait_for(rig.reload(settings).done)
        assert NoticeKind.UNWATCHED not in kinds
        rig.journal.skipped_s += MINUTE_S
        yield from wait_for(lambda: NoticeKind.UNWATCHED in kinds)
        rig.journal.skipped_s += DAY_S + MINUTE_S
        yield from wait_for(lambda: NoticeKind.STILL_UNWATCHED in kinds)
    rig.cable.plug()


@scripted
def tcp_stalls_during_a_fall(rig):
    port = rig.spare_port
    radio = yield from add_sensor(rig, "csi", source=f"tcp://{LOOPBACK}:{port}?listen")
    yield from wait_for_problem(rig, radio, "no sender")
    before_fall = 150 * CSI_RECORD_BYTES
    with socket.create_connection((LOOPBACK, port)) as sender:
        sender.sendall(fall()[:before_fall])
        yield from pause(STALL_S)
        sender.sendall(fall()[before_fall:])
        alerts = rig.daemon.home.alerts
        yield from wait_for(lambda: alerts.open_alerts(EXTRA_ROOM))
    for alert in alerts.open_alerts(EXTRA_ROOM):
        rig.resolve(alert.id)


SENSOR_FAULTS = [
    packets_trickle,
    only_slow_strangers_are_heard,
    a_stranger_takes_over,
    radio_repeats_one_packet,
    floor_writer_leaves,
    floor_sender_never_comes,
    floor_stops_repeating,
    sensor_dies_in_a_trial,
    tcp_stalls_during_a_fall,
]
