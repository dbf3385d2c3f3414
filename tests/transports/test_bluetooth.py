import asyncio
import threading
import time

import pytest

from hearthwatch.transports import adapters, bluetooth
from parts import MAX_WAIT_S

FIRST = "AA:BB:CC:00:00:01"
SECOND = "AA:BB:CC:00:00:02"
STRANGER = "AA:BB:CC:00:00:03"


class Sink:
    def __init__(self):
        self.is_open = asyncio.Event()
        self.batches = asyncio.Queue()

    def opened(self):
        self.is_open.set()

    def receive(self, data):
        assert threading.current_thread() is threading.main_thread()
        self.batches.put_nowait(data.decode().split())


@pytest.fixture
def sink(monkeypatch, bluez):
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", bluez.address)
    return Sink()


async def begin_scan(sink):
    scan = asyncio.create_task(bluetooth.read_beacons(None, {FIRST, SECOND}, sink))
    await asyncio.wait_for(sink.is_open.wait(), MAX_WAIT_S)
    return scan


async def test_a_crowd_of_readings_comes_whole_and_in_few_batches(sink, bluez):
    scan = await begin_scan(sink)
    began = time.monotonic()
    expected = []
    for number in range(30):
        rssi = -40 - number // 2
        for address in FIRST, STRANGER, SECOND:
            bluez.advertise(address, rssi)
        expected += [f"{FIRST},{rssi}", f"{SECOND},{rssi}"]

    lines = []
    batch_count = 0
    while len(lines) < len(expected):
        lines += await asyncio.wait_for(sink.batches.get(), MAX_WAIT_S)
        batch_count += 1
    assert lines == expected
    assert batch_count <= 1 + (time.monotonic() - began) / bluetooth.BATCH_S

    scan.cancel()
    await asyncio.wait([scan])
    assert scan.cancelled()
    assert not bluez.adapter.discovering


async def test_a_scan_that_cannot_start_raises(sink):
    with pytest.raises(Exception, match="hci7"):
        await bluetooth.read_beacons("hci7", {FIRST}, sink)


def test_an_advertisement_that_is_signalled_twice_counts_once():
    batch = bluetooth._Batch({FIRST, SECOND})
    for address in FIRST, FIRST, STRANGER, FIRST, SECOND, FIRST:
        batch.add([address], -60)
    expected = [f"{FIRST},-60", f"{SECOND},-60", f"{FIRST},-60"]
    assert batch.take().decode().split() == expected


async def test_adapters_are_tried_in_order_until_one_starts(
    tmp_path, monkeypatch, bluez
):
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", bluez.address)
    monkeypatch.setattr(adapters, "ADAPTERS_FOLDER", tmp_path)
    for name in "hci1", "hci0", "hci":  # BlueZ has only hci0
        (tmp_path / name).mkdir()
    tried = []
    real_scanner = bluetooth.BleakScanner

    def scanner(callback, bluez):
        tried.append(bluez.get("adapter"))
        return real_scanner(callback, bluez=bluez)

    monkeypatch.setattr(bluetooth, "BleakScanner", scanner)
    async with bluetooth.scanning(None, lambda *_: None):
        assert bluez.adapter.discovering
    assert tried == ["hci", "hci0"]
