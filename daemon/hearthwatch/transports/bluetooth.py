"""Scans for Bluetooth advertisements, and passes them on as `beacon,rssi` lines."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress

from bleak import BleakScanner
from bleak.args.bluez import BlueZScannerArgs
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData, AdvertisementDataCallback
from bleak.exc import BleakError

from hearthwatch.transports.adapters import adapter_names
from hearthwatch.transports.beacon_names import (
    RSSI_FLOOR_DBM,
    advertised_names,
    is_known_strength,
)
from hearthwatch.transports.dozing_loop import run_dozing
from hearthwatch.transports.link import Sink

START_TIMEOUT_S = 15
STOP_TIMEOUT_S = 2
BATCH_S = 0.2  # the detectors judge once a second
MAX_BATCH_BYTES = 16_000


class _Batch:
    """The listed beacons' readings that have not been passed on yet."""

    def __init__(self, beacons: Collection[str]) -> None:
        self._beacons = beacons
        self._data = bytearray()

    def add(self, names: list[str], rssi: int) -> None:
        listed = [name for name in names if name in self._beacons]
        lines = "".join(f"{name},{rssi}\n" for name in listed).encode()
        # BlueZ may signal one advertisement several times in a row.
        is_repeat = self._data.endswith(lines)
        if not is_repeat and len(self._data) < MAX_BATCH_BYTES:
            self._data += lines

    def take(self) -> bytes:
        data = bytes(self._data)
        self._data.clear()
        return data


@asynccontextmanager
async def scanning(
    adapter: str | None, on_advertisement: Callable[[list[str], int], None]
) -> AsyncIterator[None]:
    """Scan while the context is open, reporting each advertisement's names and RSSI."""

    def on_detection(device: BLEDevice, data: AdvertisementData) -> None:
        if not is_known_strength(data.rssi):
            return
        names = advertised_names(
            device.address, data.manufacturer_data, data.service_data
        )
        on_advertisement(names, data.rssi)

    scanner = await _start_scanner(adapter, on_detection)
    try:
        yield
    finally:
        # If BlueZ has restarted, there is no scan to stop.
        with suppress(Exception):
            await asyncio.wait_for(scanner.stop(), STOP_TIMEOUT_S)


async def _start_scanner(
    adapter: str | None, on_detection: AdvertisementDataCallback
) -> BleakScanner:
    """Start on this adapter, or else on the first one that is switched on."""
    if adapter is None:
        # Among several, bleak would choose at random, and a calibration fits only one.
        for name in adapter_names():
            with suppress(BleakError):
                return await _start_scanner(name, on_detection)

    # DuplicateData makes BlueZ report repeated payloads. Any RSSI filter makes it
    # report changes of less than 8 dB, which it would otherwise hide.
    options: BlueZScannerArgs = {
        "filters": {"DuplicateData": True, "RSSI": RSSI_FLOOR_DBM}
    }
    if adapter:
        options["adapter"] = adapter
    scanner = BleakScanner(on_detection, bluez=options)
    await asyncio.wait_for(scanner.start(), START_TIMEOUT_S)
    return scanner


async def read_beacons(
    adapter: str | None, beacons: Collection[str], sink: Sink
) -> None:
    """Send the readings of the listed beacons alone to the sink, in batches."""
    sink_loop = asyncio.get_running_loop()
    batch = _Batch(beacons)

    async def scan() -> None:
        async with scanning(adapter, batch.add):
            sink_loop.call_soon_threadsafe(sink.opened)
            while True:
                await asyncio.sleep(BATCH_S)
                data = batch.take()
                if data:
                    sink_loop.call_soon_threadsafe(sink.receive, data)

    await run_dozing(scan())
