"""The socket on which a reload is requested, and its outcome is told.

A signal has no answer, so `systemctl reload` uses the socket. It is in systemd's
runtime folder, because the state folder cannot be found when the settings are wrong.
"""

import asyncio
from contextlib import closing
from pathlib import Path

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.transports.link import reason_for

SOCKET_NAME = "reload.sock"
SUCCESS = "reloaded the settings"
FAILURE = "the settings were not reloaded"


async def ask_for_reload(folder: Path) -> None:
    """Have the daemon with this runtime folder reload, and raise unless it does."""
    try:
        reader, writer = await asyncio.open_unix_connection(folder / SOCKET_NAME)
    except OSError as error:
        reason = f"no daemon answers in {folder} ({reason_for(error)})"
        raise HearthwatchError(f"{FAILURE}: {reason}") from None
    with closing(writer):
        answer = (await reader.read()).decode()
    if answer != SUCCESS:
        raise HearthwatchError(answer or f"{FAILURE}: the daemon stopped")
