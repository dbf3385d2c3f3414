"""Runs `hearthwatch board add` for the guide, since the add-on has no terminal.

It runs as a process of its own, so that flashing cannot hold up or crash the daemon.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from hearthwatch.api.guide.gate import EVERY_ADDRESS
from hearthwatch.app.board_ports import is_source
from hearthwatch.app.settings import Settings
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.transports.usb_ports import SerialPort, find_serial_ports

# -P keeps the current folder, which may be the settings' folder, out of the imports.
COMMAND = (sys.executable, "-P", "-m", "hearthwatch.cli", "board", "add")
OWN_IMAGE_NAME = "micropython.bin"  # beside the settings, in place of the download
MAX_RUN_S = 600

Line = Annotated[str, StringConstraints(pattern=r"^[^\x00\r\n]*$")]


class Order(BaseModel):
    port: str
    room: str
    board: Line | None = None  # the one that it replaces
    wifi: Line
    password: Line
    has_micropython: bool = False


class State(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class Attempt:
    room: str
    state: State
    problem: str | None = None


@dataclass(frozen=True)
class UsbStatus:
    ports: list[SerialPort]
    attempt: Attempt | None  # the latest


class Flasher:
    def __init__(self, config: Path) -> None:
        self._config = config
        self._attempt: Attempt | None = None
        self._task: asyncio.Task[None] | None = None

    async def status(self, settings: Settings) -> UsbStatus:
        return UsbStatus(await asyncio.to_thread(_free_ports, settings), self._attempt)

    async def start(
        self,
        order: Order,
        settings: Settings,
        afterwards: Callable[[], Awaitable[None]],
    ) -> None:
        """`afterwards` runs even if it fails, since the board may have been added."""
        ports = await asyncio.to_thread(_free_ports, settings)
        if self._task and not self._task.done():
            raise HearthwatchError("another board is being set up: wait for that one")
        if order.port not in [port.path for port in ports]:
            raise HearthwatchError("that board is not plugged in")
        self._attempt = Attempt(order.room, State.RUNNING)
        self._task = asyncio.create_task(self._flash(order, settings, afterwards))

    async def _flash(
        self,
        order: Order,
        settings: Settings,
        afterwards: Callable[[], Awaitable[None]],
    ) -> None:
        try:
            try:
                await _add_board(self._arguments(order, settings), order.password)
            finally:
                await afterwards()
        except (HearthwatchError, OSError) as error:
            self._attempt = Attempt(order.room, State.FAILED, str(error))
        else:
            self._attempt = Attempt(order.room, State.DONE)

    def _arguments(self, order: Order, settings: Settings) -> list[str]:
        options = [
            f"--config={self._config}",
            f"--port={order.port}",
            f"--wifi={order.wifi}",
        ]
        if order.board:
            options.append(f"--name={order.board}")
        if settings.boards.host != EVERY_ADDRESS:  # so the hub hears no broadcast
            options.append(f"--hub={settings.boards.host}")
        own_image = self._config.with_name(OWN_IMAGE_NAME)
        if order.has_micropython:
            options.append("--no-flash")
        elif own_image.exists():
            options.append(f"--micropython={own_image}")
        return [*options, "--", order.room]


def _free_ports(settings: Settings) -> list[SerialPort]:
    return [
        port
        for port in find_serial_ports()
        if port.may_be_esp32 and not is_source(port.path, settings)
    ]


async def _add_board(arguments: list[str], password: str) -> None:
    process = await asyncio.create_subprocess_exec(
        *COMMAND,
        *arguments,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
        start_new_session=True,  # or it would ask for the password on our terminal
    )
    try:
        async with asyncio.timeout(MAX_RUN_S):
            _, errors = await process.communicate(f"{password}\n".encode())
    except TimeoutError:
        raise HearthwatchError("it took too long: plug the board in again") from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode != 0:
        _, _, reason = errors.decode(errors="replace").rpartition("Error: ")
        raise HearthwatchError(reason.strip())
