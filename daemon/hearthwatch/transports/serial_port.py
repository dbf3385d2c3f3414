"""Serial ports."""

import serial

from hearthwatch.transports.link import Sink, pump


async def read_serial(path: str, baud: int, sink: Sink) -> None:
    with serial.Serial(path, baud, timeout=0, exclusive=True) as port:
        sink.opened()
        await pump(port.fileno(), sink)
    raise OSError("it was unplugged")
