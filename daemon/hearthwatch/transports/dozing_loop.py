"""A second event loop, for a library that would wake ours for every small message.

Waking costs several times as much as the message does. This loop lets messages collect
in their socket while its work sleeps, and then handles them all together.
"""

import asyncio
import selectors
import threading
import time
from collections.abc import Coroutine
from functools import cache
from typing import Any

MAX_DOZE_S = 0.25


class _DozingSelector(selectors.DefaultSelector):
    """If a timer is due soon, nothing wakes it before then."""

    def select(
        self, timeout: float | None = None
    ) -> list[tuple[selectors.SelectorKey, int]]:
        if not timeout or timeout > MAX_DOZE_S:
            return super().select(timeout)
        ready = super().select(0)
        if ready:
            return ready
        time.sleep(timeout)
        return super().select(0)


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for the whole process, since bleak keeps a connection for each loop."""
    loop = asyncio.SelectorEventLoop(_DozingSelector())
    threading.Thread(target=loop.run_forever, name="dozing", daemon=True).start()
    return loop


async def run_dozing(work: Coroutine[Any, Any, None]) -> None:
    """Run the work on that loop. It dozes in each sleep of up to MAX_DOZE_S.

    When cancelled, this waits until the work has tidied up.
    """
    loop = _loop()
    stop = loop.create_future()

    async def run() -> None:
        task = asyncio.create_task(work)
        stop.add_done_callback(lambda _: task.cancel())
        await task

    outcome = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(run(), loop))
    try:
        await asyncio.shield(outcome)
    finally:
        loop.call_soon_threadsafe(stop.set_result, None)
        await asyncio.gather(outcome, return_exceptions=True)
