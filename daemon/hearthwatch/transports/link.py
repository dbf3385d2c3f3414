"""Opening, retrying and backing off, written once for every transport."""

import asyncio
import math
import os
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Protocol

MIN_RETRY_DELAY_S = 0.25
MAX_RETRY_DELAY_S = 8.0
SILENCE_CHECKS_PER_TIMEOUT = 5


class Sink(Protocol):
    """Receives a source's bytes, and is told when the source opens and closes."""

    def opened(self) -> None: ...
    def receive(self, data: bytes) -> None: ...
    def lost(self, reason: str) -> None: ...

    def slack_s(self) -> float:
        """For how long it has no use for more bytes, so that they can wait unread."""


# Opens a source and passes its bytes to a sink. Returns or raises when the source ends.
Transport = Callable[[Sink], Awaitable[None]]


def delays() -> Iterator[float]:
    """Yield the seconds to wait before each retry. They double, up to a limit."""
    delay_s = MIN_RETRY_DELAY_S
    while True:
        yield delay_s
        delay_s = min(2 * delay_s, MAX_RETRY_DELAY_S)


def reason_for(error: BaseException) -> str:
    """Describe an error in a few words for the user."""
    if isinstance(error, OSError) and isinstance(error.errno, int) and error.errno > 0:
        return os.strerror(error.errno)
    return str(error) or type(error).__name__


async def run_while(
    work: Awaitable[None], condition: Callable[[], bool], check_interval_s: float
) -> bool:
    """Await the work, but cancel it if a periodic check finds the condition false.

    Return whether the work finished. If it fails, its error is raised.
    """
    task = asyncio.ensure_future(work)
    try:
        while True:
            await asyncio.wait([task], timeout=check_interval_s)
            if task.done():
                task.result()
                return True
            if not condition():
                return False
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def run_cancellable(work: Awaitable[None]) -> None:
    """Await the work. If it fails while being cancelled, the cancellation wins.

    Otherwise a loop that retries after failures would never stop.
    """
    await run_while(work, lambda: True, check_interval_s=math.inf)


class OpenOnFirstData:
    """A sink for a source that can be opened although nothing sends to it."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._is_waiting = False

    def opened(self) -> None:
        self._is_waiting = True
        self._sink.lost("nothing has been sent to it yet")

    def receive(self, data: bytes) -> None:
        if self._is_waiting:
            self._is_waiting = False
            self._sink.opened()
        self._sink.receive(data)

    def slack_s(self) -> float:
        return self._sink.slack_s()

    def lost(self, reason: str) -> None:
        self._is_waiting = False
        self._sink.lost(reason)


class SilenceMeter:
    """Stands between a transport and its sink, and times the source's silence."""

    def __init__(self, sink: Sink) -> None:
        self.received_at = 0.0
        self._sink = sink
        self._opened_at: float | None = None  # None while the source is closed

    @property
    def silent_s(self) -> float:
        """For how long the source has been open and has sent nothing."""
        if self._opened_at is None:
            return 0
        return time.monotonic() - max(self._opened_at, self.received_at)

    def opened(self) -> None:
        self._opened_at = time.monotonic()
        self._sink.opened()

    def receive(self, data: bytes) -> None:
        self.received_at = time.monotonic()
        self._sink.receive(data)

    def slack_s(self) -> float:
        return self._sink.slack_s()

    def lost(self, reason: str) -> None:
        self._opened_at = None
        self._sink.lost(reason)


class Link:
    """Keeps a transport running, by starting it again whenever it ends or fails.

    With `silence_timeout_s`, it also restarts a transport that is open but has sent
    nothing for that long.
    """

    def __init__(
        self, transport: Transport, sink: Sink, silence_timeout_s: float = math.inf
    ) -> None:
        self._transport = transport
        self._meter = SilenceMeter(sink)
        self._silence_timeout_s = silence_timeout_s

    async def run(self) -> None:
        """Run the transport again and again, until cancelled."""
        retry_delays = delays()
        while True:
            started_at = time.monotonic()
            reason = await self._run_once()
            self._meter.lost(reason)

            received_data = self._meter.received_at > started_at
            ran_for_long = time.monotonic() - started_at > MAX_RETRY_DELAY_S
            if received_data or ran_for_long:
                retry_delays = delays()
            await asyncio.sleep(next(retry_delays))

    async def _run_once(self) -> str:
        """Run the transport until it ends, and return why it ended."""
        try:
            finished = await run_while(
                self._transport(self._meter),
                condition=lambda: self._meter.silent_s <= self._silence_timeout_s,
                check_interval_s=self._silence_timeout_s / SILENCE_CHECKS_PER_TIMEOUT,
            )
        except Exception as error:
            return reason_for(error)
        if finished:
            return "it was closed"
        return "nothing is arriving"
