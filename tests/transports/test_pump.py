import asyncio
import os
import time

import pytest

from hearthwatch.transports.pump import (
    MAX_BLOCK_BYTES,
    MAX_WORK_PER_BLOCK_S,
    MIN_BLOCK_BYTES,
    Channel,
    pump,
)

BACKLOG = bytes(range(256)) * 140


@pytest.fixture
def pipe():
    """The reading end of a pipe whose writer has left a backlog in it."""
    reading_end, writing_end = os.pipe2(os.O_NONBLOCK)
    os.write(writing_end, BACKLOG)
    os.close(writing_end)
    yield reading_end
    os.close(reading_end)


async def test_a_slow_sink_gets_all_of_a_backlog_in_shrinking_blocks(pipe, sink):
    def receive_slowly(data):
        sink.blocks.append(data)
        time.sleep(1.5 * MAX_WORK_PER_BLOCK_S)

    sink.receive = receive_slowly
    await pump(pipe, sink)
    assert sink.data == BACKLOG
    assert len(sink.blocks[0]) == MAX_BLOCK_BYTES
    assert len(sink.blocks[-2]) == MIN_BLOCK_BYTES


async def test_a_sinks_error_is_raised(pipe, sink):
    def fail(data):
        raise RuntimeError("the sink failed")

    sink.receive = fail
    with pytest.raises(RuntimeError, match="the sink failed"):
        await pump(pipe, sink)


@pytest.mark.parametrize(
    ("channel", "blocks"),
    [(Channel.STREAM, [b"a", b"bc"]), (Channel.SERIAL, [b"a", b"b", b"c"])],
)
async def test_only_a_stream_is_left_unread_while_the_sink_has_slack(
    sink, channel, blocks
):
    reading_end, writing_end = os.pipe2(os.O_NONBLOCK)
    sink.slack_s = lambda: 0.5
    pumping = asyncio.create_task(pump(reading_end, sink, channel))
    for byte in (b"a", b"b", b"c"):
        os.write(writing_end, byte)
        for _ in range(5):  # enough turns of the loop for a read
            await asyncio.sleep(0)
    os.close(writing_end)
    await pumping
    os.close(reading_end)
    assert sink.blocks == blocks
