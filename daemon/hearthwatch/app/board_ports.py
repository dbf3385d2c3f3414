"""Which serial ports may hold a board that is free to be erased."""

from pathlib import Path

from hearthwatch.app.settings import Settings
from hearthwatch.sensors.sources import StreamSource


def is_source(port: str, settings: Settings) -> bool:
    """Whether a sensor reads this port, under any of its names."""
    return any(
        Path(source.address.path).resolve() == Path(port).resolve()
        for sensor in settings.sensors().values()
        for source in sensor.settings.sources()
        if isinstance(source, StreamSource)
    )
