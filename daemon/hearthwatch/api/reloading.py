"""Requests to reload the settings, and telling their outcome."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path

import structlog

from hearthwatch.api.reload_socket import FAILURE, SOCKET_NAME, SUCCESS
from hearthwatch.app.settings import Settings, load_settings
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.transports.link import reason_for

log = structlog.get_logger()

Apply = Callable[[Settings], Awaitable[None]]


class Reloader:
    def __init__(self, config: Path) -> None:
        self.config = config
        self._wanted = asyncio.Event()
        self._callers: list[asyncio.StreamWriter] = []
        self._waiters: list[asyncio.Future[str | None]] = []

    def request(self) -> None:
        self._wanted.set()

    async def reload_now(self) -> str | None:
        """Request a reload, and wait for it. If it fails, give the reason."""
        outcome: asyncio.Future[str | None] = asyncio.Future()
        self._waiters.append(outcome)
        self.request()
        return await asyncio.shield(outcome)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        """Under systemd, take each connection to the socket as a request."""
        folder = os.environ.get("RUNTIME_DIRECTORY")
        async with AsyncExitStack() as stack:
            if folder:
                path = Path(folder, SOCKET_NAME)
                try:
                    server = await asyncio.start_unix_server(self._on_connection, path)
                except OSError as error:  # no reason to stop watching
                    log.error("only SIGHUP can reload", reason=reason_for(error))
                else:
                    stack.enter_context(closing(server))
            yield

    async def next_reload(self, apply: Apply) -> str | None:
        """Wait for a request and reload. If that fails, give the reason."""
        await self._wanted.wait()
        self._wanted.clear()
        # Later callers wait for the next reload, as they may have edited the file.
        callers = self._callers
        self._callers = []
        waiters = self._waiters
        self._waiters = []
        problem = await self._reload(apply)
        for waiter in waiters:
            waiter.set_result(problem)
        answer = SUCCESS if problem is None else f"{FAILURE}: {problem}"
        for caller in callers:
            caller.write(answer.encode(errors="replace"))
            caller.close()
        return problem

    def _on_connection(
        self, _: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._callers.append(writer)
        self.request()

    async def _reload(self, apply: Apply) -> str | None:
        try:
            await apply(await asyncio.to_thread(load_settings, self.config))
        except (HearthwatchError, OSError) as error:
            log.error(FAILURE, reason=str(error))
            return str(error)
        except Exception as error:  # whatever is wrong, the home must stay watched
            log.exception(FAILURE)
            return f"reloading failed with {type(error).__name__}"
        log.info(SUCCESS)
        return None
