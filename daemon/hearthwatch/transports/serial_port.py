"""The transport that reads a serial port."""

import serial

from hearthwatch.transports.link import Sink
from hearthwatch.transports.pump import Channel, pump


async def read_serial(path: str, baud: int, sink: Sink) -> None:
    """Lock a serial port, and read it until it is unplugged."""
    with serial.Serial(path, baud, timeout=0, exclusive=True) as port:
        sink.opened()
        await pump(port.fileno(), sink, Channel.SERIAL)
    raise OSError("it was unplugged")
