import asyncio
import socket
import time

from hearthwatch.transports.dozing_loop import MAX_DOZE_S, run_dozing

SLEEP_S = 0.8 * MAX_DOZE_S


async def test_a_message_does_not_wake_it_from_a_short_sleep():
    ours, theirs = socket.socketpair()
    main_loop = asyncio.get_running_loop()
    delays_s = []

    async def work():
        loop = asyncio.get_running_loop()
        began = time.monotonic()
        has_read = asyncio.Event()

        def read():
            delays_s.append(time.monotonic() - began)
            loop.remove_reader(theirs)
            has_read.set()

        loop.add_reader(theirs, read)
        main_loop.call_soon_threadsafe(
            main_loop.call_later, SLEEP_S / 2, ours.send, b"x"
        )
        await asyncio.sleep(SLEEP_S)
        await has_read.wait()

    with ours, theirs:
        await run_dozing(work())
    assert delays_s[0] >= 0.9 * SLEEP_S
