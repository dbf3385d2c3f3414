"""This machine's USB serial ports, and a guess at what is on each."""

import re
from dataclasses import dataclass
from pathlib import Path

from serial.tools.list_ports import comports

# The USB vendors of ESP32 boards, surest first: Espressif itself, then the makers of
# the bridge chips CP210x and CH34x.
ESP32_VENDOR_IDS = (0x303A, 0x10C4, 0x1A86)
RADIO_STICK_NAMES = re.compile(
    r"zigbee|z.?wave|sonoff|itead|nabu.?casa|skyconnect|smlight|slzb|conbee|zooz|hubz",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SerialPort:
    """A USB serial port on this machine."""

    path: str
    description: str
    vendor_id: int

    @property
    def is_radio_stick(self) -> bool:
        """Whether it is for Zigbee or the like. These use the same chips as boards."""
        return bool(RADIO_STICK_NAMES.search(f"{self.path} {self.description}"))

    @property
    def may_be_esp32(self) -> bool:
        return self.vendor_id in ESP32_VENDOR_IDS and not self.is_radio_stick

    @property
    def may_be_floor(self) -> bool:
        return not self.may_be_esp32 and not self.is_radio_stick


def find_serial_ports() -> list[SerialPort]:
    """List the USB serial ports without opening them, as they may be in use."""
    # Unlike /dev/ttyUSB0, these links keep their names when a device is replugged.
    stable_paths = {}
    for link in Path("/dev/serial/by-id").glob("*"):
        stable_paths[str(link.resolve())] = str(link)

    ports = []
    for port in comports():
        if port.vid:  # only USB ports have a vendor
            path = stable_paths.get(port.device, port.device)
            ports.append(SerialPort(path, port.description, port.vid))
    return ports
