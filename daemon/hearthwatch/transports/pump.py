"""Reading from a file descriptor without holding up the event loop."""

import asyncio
import os
import time
from enum import Enum, auto

from hearthwatch.transports.link import Sink

MIN_BLOCK_BYTES = 256
MAX_BLOCK_BYTES = 16_384
MAX_BYTES_PER_S = 4_000_000
# Blocks that take longer are made smaller, so that a flood cannot delay other sources.
MAX_WORK_PER_BLOCK_S = 0.002

# Waking for each small read would cost more than its use. So after one, the kernel
# keeps what comes until just before the sink needs it.
MAX_SMALL_READ_BYTES = 2048
EARLY_WAKE_S = 0.02
MIN_REST_S = 0.1


class Channel(Enum):
    """What a descriptor reads from."""

    STREAM = auto()  # a FIFO or TCP, whose bytes can wait unread
    SERIAL = auto()  # its small buffer would overflow
    DATAGRAMS = auto()  # each read is one message, and an empty one is not the end


async def pump(descriptor: int, sink: Sink, channel: Channel = Channel.STREAM) -> None:
    """Pass what a non-blocking descriptor gives to a sink, until the stream ends."""
    await _Pump(descriptor, sink, channel).run()


class _Pump:
    def __init__(self, descriptor: int, sink: Sink, channel: Channel) -> None:
        self._descriptor = descriptor
        self._sink = sink
        self._is_stream = channel is not Channel.DATAGRAMS
        self._can_rest = channel is Channel.STREAM
        self._block_bytes = MAX_BLOCK_BYTES
        self._loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = self._loop.create_future()
        self._resume_timer: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        self._start_reading()
        try:
            await self._ended
        finally:
            self._stop_reading()
            if self._resume_timer is not None:
                self._resume_timer.cancel()

    def _start_reading(self) -> None:
        self._loop.add_reader(self._descriptor, self._on_readable)

    def _stop_reading(self) -> None:
        self._loop.remove_reader(self._descriptor)

    def _on_readable(self) -> None:
        if self._ended.done():
            return
        try:
            self._read_block()
        except BlockingIOError:
            pass  # There was nothing to read after all.
        except Exception as error:
            self._ended.set_exception(error)

    def _read_block(self) -> None:
        started_at = time.perf_counter()
        data = os.read(self._descriptor, self._block_bytes)
        if self._is_stream and not data:
            self._ended.set_result(None)
            return
        self._sink.receive(data)

        has_backlog = self._is_stream and len(data) == self._block_bytes
        if has_backlog:
            work_s = time.perf_counter() - started_at
            self._adjust_block_size(work_s)
            # Pausing for as long as the work took leaves time for the other rooms.
            self._pause(max(work_s, len(data) / MAX_BYTES_PER_S))
        elif self._can_rest and len(data) <= MAX_SMALL_READ_BYTES:
            rest_s = self._sink.slack_s() - EARLY_WAKE_S
            if rest_s >= MIN_REST_S:
                self._pause(rest_s)

    def _adjust_block_size(self, work_s: float) -> None:
        if work_s > MAX_WORK_PER_BLOCK_S:
            self._block_bytes = max(self._block_bytes // 2, MIN_BLOCK_BYTES)
        else:
            self._block_bytes = min(self._block_bytes * 2, MAX_BLOCK_BYTES)

    def _pause(self, seconds: float) -> None:
        self._stop_reading()
        self._resume_timer = self._loop.call_later(seconds, self._start_reading)
