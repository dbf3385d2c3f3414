"""The command line's way to the daemon."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import aiohttp
from pydantic import TypeAdapter

from hearthwatch.api.socket import socket_path
from hearthwatch.app.status import HomeStatus, RoutineStatus
from hearthwatch.core.errors import HearthwatchError

if TYPE_CHECKING:
    from hearthwatch.app.settings import Settings

_STATUS = TypeAdapter(HomeStatus)


class NotRunningError(HearthwatchError):
    pass


class Client:
    def __init__(self, session: aiohttp.ClientSession, daemon_is_running: bool) -> None:
        self._session = session
        # False if the sensors were opened just for this command.
        self.daemon_is_running = daemon_is_running

    async def status(self) -> HomeStatus:
        async with self.request("GET", "state") as response:
            return _STATUS.validate_json(await response.read())

    async def routine(self) -> RoutineStatus:
        async with self.request("GET", "routine") as response:
            return TypeAdapter(RoutineStatus).validate_json(await response.read())

    async def act(self, action: str, /, **arguments: object) -> None:
        async with self.request("POST", action, json=arguments):
            pass

    @asynccontextmanager
    async def request(
        self, method: str, route: str, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        url = f"http://localhost/api/{route}"
        try:
            async with self._session.request(method, url, **options) as response:
                if response.status == 400:
                    answer = await response.json()
                    raise HearthwatchError(answer["error"])
                response.raise_for_status()
                yield response
        except aiohttp.ClientError as error:
            raise HearthwatchError(f"the daemon stopped answering: {error}") from None


@asynccontextmanager
async def connect_to_running(state_dir: Path) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        path = await _find_running_daemon(state_dir, stack)
        if path is None:
            raise NotRunningError("the daemon is not running")
        async with _open_session(path) as session:
            yield Client(session, daemon_is_running=True)


@asynccontextmanager
async def connect(settings: "Settings") -> AsyncIterator[Client]:
    """Connect to the running daemon, or else to one that lasts for this command."""
    async with AsyncExitStack() as stack:
        path = await _find_running_daemon(settings.state_dir, stack)
        is_running = path is not None
        if path is None:
            path = await _start_stand_in(settings, stack)
        async with _open_session(path) as session:
            yield Client(session, is_running)


async def request_reload(settings: "Settings") -> None:
    """Have the running daemon, if there is one, read its settings again."""
    with suppress(NotRunningError):
        async with connect_to_running(settings.state_dir) as client:
            await client.act("settings/reload")


def _open_session(path: str) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.UnixConnector(path), timeout=aiohttp.ClientTimeout()
    )


async def _find_running_daemon(state_dir: Path, stack: AsyncExitStack) -> str | None:
    try:
        path = stack.enter_context(socket_path(state_dir))
        _, writer = await asyncio.open_unix_connection(path)
    except PermissionError:
        message = f"{state_dir} belongs to the service: run this with sudo"
        raise HearthwatchError(message) from None
    except (FileNotFoundError, ConnectionRefusedError):
        return None
    writer.close()
    return path


async def _start_stand_in(settings: "Settings", stack: AsyncExitStack) -> str:
    from hearthwatch.api.service import stand_in  # most commands need none of this

    # A daemon whose socket is broken still holds its lock, and then this raises:
    # its sensors are not ours to take.
    with suppress(FileNotFoundError), socket_path(settings.state_dir, lock=True):
        pass
    return await stack.enter_async_context(stand_in(settings))
