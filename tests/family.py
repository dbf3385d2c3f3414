"""A `House` with the real outbox, and carers whose services the test controls."""

import asyncio
from contextlib import asynccontextmanager

from hearthwatch.core.findings import Fall
from hearthwatch.outputs.carers import outcomes
from hearthwatch.outputs.carers.outbox import Outbox
from hearthwatch.outputs.carers.outcomes import Result
from hearthwatch.outputs.carers.services import CarerService
from hearthwatch.outputs.carers.settings import Carer, Resident

LOOP_TURNS = 12  # enough for a message to go from the queue to a service and back


class FakeService:
    """`received` has what may have reached the phone."""

    def __init__(self, fingerprint):
        self.fingerprint = fingerprint
        self.listeners = []
        self.outcome = outcomes.DELIVERED
        self.answering = asyncio.Event()
        self.answering.set()
        self.received = []
        self.tries = 0

    @property
    def titles(self):
        return [message.title for message in self.received]

    async def send(self, message):
        self.tries += 1
        outcome = self.outcome
        if outcome.result in (Result.DELIVERED, Result.UNCONFIRMED):
            self.received.append(message)
        await self.answering.wait()
        return outcome


def real_services(**urls):
    return {name: CarerService(Carer(name=name, url=url)) for name, url in urls.items()}


class Family:
    def __init__(self, house, services, resident):
        self.house = house
        self.resident = Resident(**resident)
        self.services = services or {
            name: FakeService(f"url of {name}") for name in house.config.carers
        }

    def __getitem__(self, name):
        return self.services[name]

    def start(self):
        home = self.house.home
        self.outbox = Outbox(self.house.context, home, home.handle_request)
        self.house.bus.subscribe(self.outbox.handle_event)
        self.outbox.configure(dict(self.services), self.resident, None)
        self._tasks = [asyncio.create_task(job()) for job in self.outbox.jobs()]

    async def stop(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        for task in self._tasks:
            assert task.cancelled(), task.exception()

    async def restart(self):
        await self.stop()
        self.house.restart()
        self.start()

    async def wait(self, seconds=0, step=1):
        """Turn the clock, and let the outbox work at each step."""
        for elapsed in [0, *[step] * round(seconds / step)]:
            self.house.wait(elapsed)
            for _ in range(LOOP_TURNS):
                await asyncio.sleep(0)

    async def fall(self):
        """Gives the alarm's id."""
        self.house.see(Fall, 0.9)
        await self.wait(20)
        return self.house.alert().id


@asynccontextmanager
async def cared_for(house, services=None, **resident):
    family = Family(house, services, resident)
    family.start()
    try:
        yield family
    finally:
        await family.stop()
