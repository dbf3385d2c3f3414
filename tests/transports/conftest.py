import asyncio

import pytest

from hearthwatch.transports import link
from hearthwatch.transports.address import Address
from hearthwatch.transports.sources import link_to

TIMEOUT_S = 10


class RecordingSink:
    """A sink that keeps everything that it is told."""

    def __init__(self):
        self.open_count = 0
        self.blocks = []
        self.loss_reasons = []

    @property
    def data(self):
        return b"".join(self.blocks)

    def opened(self):
        self.open_count += 1

    def receive(self, data):
        self.blocks.append(data)

    def slack_s(self):
        return 0

    def lost(self, reason):
        self.loss_reasons.append(reason)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(link, "MIN_RETRY_DELAY_S", 0.01)


@pytest.fixture
def sink():
    return RecordingSink()


@pytest.fixture
def eventually():
    """Waits until a condition holds."""

    async def wait(condition):
        async with asyncio.timeout(TIMEOUT_S):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.002)

    return wait


@pytest.fixture
async def run():
    """Runs a link until the test ends."""
    tasks = []

    def start(new_link):
        tasks.append(asyncio.create_task(new_link.run()))

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@pytest.fixture
def read(run, sink):
    """Reads the source at a URL into the sink, until the test ends."""

    def start(url, chatty=True, join=None):
        run(link_to(Address.parse(url), sink, baud=115_200, chatty=chatty, join=join))

    return start
