"""The HTTP interface that the command line and the page share."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from aiohttp import web
from pydantic import ValidationError

from hearthwatch.daemon import Daemon
from hearthwatch.errors import HearthwatchError
from hearthwatch.sensor import Sensor, Tap

MOST_REQUEST_BYTES = 4096
MOST_WAITING_BYTES = 2**24

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


@web.middleware
async def explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except HearthwatchError as error:
        return web.json_response({"error": str(error)}, status=400)
    except ValidationError as error:
        fault = error.errors()[0]
        return web.json_response({"error": ": ".join([*map(str, fault["loc"]), fault["msg"]])}, status=400)


@contextmanager
def tapped(sensor: Sensor, tap: Tap) -> Iterator[None]:
    sensor.taps.append(tap)
    try:
        yield
    finally:
        sensor.taps.remove(tap)


class Api:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon

    def application(self) -> web.Application:
        application = web.Application(middlewares=[explain_errors], client_max_size=MOST_REQUEST_BYTES)
        application.add_routes([web.get("/api/recording", self._recording)])
        return application

    async def _recording(self, request: web.Request) -> web.StreamResponse:
        """A copy of a sensor's bytes, for as long as the client listens."""
        sensor = self._daemon.sensors.find(request.query.get("room"), request.query.get("sensor"))
        waiting = bytearray(sensor.inlets[0].wire.header)

        def keep(data: bytes, *_: Any) -> None:
            waiting.extend(data)

        response = web.StreamResponse()
        with tapped(sensor, keep):
            await response.prepare(request)
            while len(waiting) < MOST_WAITING_BYTES:
                block, waiting[:] = bytes(waiting), b""
                await asyncio.wait_for(response.write(block), 10)
                await asyncio.sleep(0.1)
        return response
