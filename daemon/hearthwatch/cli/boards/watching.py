"""Waiting for a board's first data."""

import asyncio
import time

from hearthwatch.api.client import connect
from hearthwatch.app.settings import Settings
from hearthwatch.app.status import BoardStatus, HomeStatus, SensorStatus
from hearthwatch.cli.boards import firmware
from hearthwatch.core.errors import HearthwatchError

POLL_S = 0.5


async def wait_for_data(settings: Settings, name: str, seconds: float) -> bool:
    """Wait until the board's samples arrive. Returns whether the daemon is running."""
    deadline = time.monotonic() + seconds
    checksum = firmware.checksum()
    earlier_samples = None
    async with connect(settings) as client:
        while True:
            status = await client.status()
            board = next((each for each in status.boards if each.name == name), None)
            sensor = _sensor_of(board, status)
            if board and sensor and not board.problem and board.firmware == checksum:
                if earlier_samples is not None and sensor.samples > earlier_samples:
                    return client.daemon_is_running
                earlier_samples = sensor.samples
            if time.monotonic() > deadline:
                raise HearthwatchError(
                    f"{name} is set up, but sends nothing: {_explain(sensor, status)}. "
                    "See docs/boards.md."
                )
            await asyncio.sleep(POLL_S)


def _sensor_of(board: BoardStatus | None, status: HomeStatus) -> SensorStatus | None:
    room = status.room(board.room) if board and board.room else None
    if board is None or room is None:
        return None
    return next(each for each in room.sensors if each.name == board.sensor)


def _explain(sensor: SensorStatus | None, status: HomeStatus) -> str:
    if sensor is None:
        return "; ".join(["the daemon has not taken the settings", *status.warnings])
    return sensor.problem or "; ".join(sensor.warnings) or "no samples arrive"
