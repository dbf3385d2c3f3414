"""MicroPython's prompt on a board's serial port, through mpremote."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport
from pydantic import ValidationError

from hearthwatch.cli.boards.firmware import SETTINGS_FILE, BoardFile
from hearthwatch.core.errors import HearthwatchError

PORT_WAIT_S = 15  # a board's own USB port goes away while it restarts
READ_TIMEOUT_S = 5
PROMPT_WAIT_S = 3
PROMPT_TRIES = 8  # the first start formats the flash, and ignores the port meanwhile
WATCHDOG_MS = 600_000


class Console:
    def __init__(self, transport: SerialTransport) -> None:
        self._transport = transport

    def can_measure(self) -> bool:
        self._transport.exec("import network")
        return bool(self._transport.eval("hasattr(network.WLAN, 'csi_enable')"))

    def read_settings(self) -> BoardFile:
        try:
            text = self._transport.fs_readfile(SETTINGS_FILE)
            return BoardFile.model_validate_json(text)
        except (FileNotFoundError, ValidationError):
            raise HearthwatchError(
                "this board has not been set up: use `hearthwatch board add`"
            ) from None

    def install(self, files: Mapping[str, bytes]) -> None:
        """Copy the files and restart. None is replaced until all have arrived."""
        for name, content in files.items():
            self._transport.fs_writefile(f"{name}.new", content)
        self._transport.exec("import os")
        for name in files:
            self._transport.exec(f"os.rename('{name}.new', '{name}')")
        self._transport.exec_raw_no_follow(
            "import time, machine; time.sleep_ms(100); machine.reset()"
        )


@contextmanager
def open_console(port: str) -> Iterator[Console]:
    try:
        transport = SerialTransport(port, wait=PORT_WAIT_S, timeout=READ_TIMEOUT_S)
        with transport.serial:
            _interrupt(transport)
            # The firmware's watchdog keeps running, and must not cut the copying short.
            # On an ESP32, making it again gives the same watchdog the new timeout.
            transport.exec(f"import machine; machine.WDT(timeout={WATCHDOG_MS}).feed()")
            yield Console(transport)
    except TransportError:
        # Its text may quote what was being written, and so the WiFi's password.
        raise HearthwatchError(
            f"MicroPython does not answer on {port}: press the board's reset button, "
            "and try again. `board add --no-flash` skips the flashing."
        ) from None


def _interrupt(transport: SerialTransport) -> None:
    for tries_left in reversed(range(PROMPT_TRIES)):
        try:
            transport.enter_raw_repl(soft_reset=False, timeout_overall=PROMPT_WAIT_S)
        except TransportError:
            if not tries_left:
                raise
        else:
            return
