"""The sensors that the settings describe, wired to their transports."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from hearthwatch.ble.beacons import BeaconWire
from hearthwatch.broker import Broker
from hearthwatch.config import BleSettings, CsiSettings, FloorSettings, Settings, choose_sensor
from hearthwatch.csi.esp32 import DatagramWire
from hearthwatch.csi.intel5300 import NetlinkWire
from hearthwatch.csi.nexmon import NexmonWire
from hearthwatch.detectors import make_detector
from hearthwatch.floor.switches import FloorWire
from hearthwatch.formats import FORMATS
from hearthwatch.pipeline import Wire
from hearthwatch.sensor import Inlet, Sensor
from hearthwatch.transports.link import Link
from hearthwatch.transports.sources import link_to, scanner_link

CSI_BAUD, FLOOR_BAUD = 921_600, 115_200
CSI_WIRES = {("intel5300", "netlink"): NetlinkWire, ("esp32", "udp"): DatagramWire, ("nexmon", "udp"): NexmonWire}


class Fanout(list[Inlet]):
    """One source that several rooms listen to."""

    def opened(self) -> None:
        for inlet in self:
            inlet.opened()

    def receive(self, data: bytes) -> None:
        for inlet in self:
            inlet.receive(data)

    def lost(self, reason: str) -> None:
        for inlet in self:
            inlet.lost(reason)


class Sensors(dict[tuple[str, str], Sensor]):
    """By room and kind."""

    def __init__(self, settings: Settings, broker: Broker | None, timer: Callable[[], float]) -> None:
        self.links: list[Link] = []
        self._timer = timer
        # BlueZ allows a process one scan on each adapter.
        self._scanners: dict[str | None, Fanout] = defaultdict(Fanout)
        self._beacons: dict[str | None, set[str]] = defaultdict(set)
        for name, room in settings.rooms.items():
            if room.csi:
                self._add_csi(name, room.csi)
            if room.ble:
                self._add_ble(name, room.ble)
            if room.floor:
                self._add_floor(name, room.floor)
        self.links += [scanner_link(adapter, self._beacons[adapter], sink) for adapter, sink in self._scanners.items()]

    def find(self, room: str | None, kind: str | None) -> Sensor:
        return self[choose_sensor(list(self), room, kind)]

    def _add_csi(self, room: str, settings: CsiSettings) -> None:
        form = FORMATS[settings.format]
        sensor = self[room, "csi"] = Sensor(room, form, partial(make_detector, form, settings.model), self._timer)
        inlet = sensor.add_inlet(settings.source.text, CSI_WIRES.get((form.name, settings.source.scheme), Wire)())
        self.links.append(link_to(settings.source, inlet, CSI_BAUD, chatty=True))

    def _add_ble(self, room: str, settings: BleSettings) -> None:
        form = FORMATS["rssi"]
        detector = partial(make_detector, form, settings.model, beacons=settings.beacons)
        sensor = self[room, "ble"] = Sensor(room, form, detector, self._timer)
        if settings.scan:
            wire = BeaconWire(settings.receiver, settings.beacons)
            self._scanners[settings.adapter].append(sensor.add_inlet("the Bluetooth adapter", wire))
            self._beacons[settings.adapter].update(settings.beacons)

    def _add_floor(self, room: str, settings: FloorSettings) -> None:
        form = FORMATS["floor"]
        detector = partial(make_detector, form, settings.model, layout=settings.layout)
        sensor = self[room, "floor"] = Sensor(room, form, detector, self._timer)
        inlet = sensor.add_inlet(settings.source.text, FloorWire())
        self.links.append(link_to(settings.source, inlet, FLOOR_BAUD, chatty=False))
