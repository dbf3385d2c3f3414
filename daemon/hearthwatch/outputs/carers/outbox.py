"""Delivery to carers. A message stays in the journal until it is accepted."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import replace
from functools import partial

import structlog

from hearthwatch.core.alerts import AlertInfo, AlertState
from hearthwatch.core.commands import Request
from hearthwatch.core.events import (
    AlertChanged,
    CarerNotified,
    CarersCalled,
    Event,
    Notice,
)
from hearthwatch.core.notices import Interest, NoticeKind
from hearthwatch.core.sensors import HOME
from hearthwatch.home.context import Context
from hearthwatch.home.home import Home
from hearthwatch.outputs.carers import outcomes
from hearthwatch.outputs.carers.composer import Composer, title_of
from hearthwatch.outputs.carers.deliveries import Deliveries
from hearthwatch.outputs.carers.listening import Listening
from hearthwatch.outputs.carers.messages import Waiting
from hearthwatch.outputs.carers.outcomes import Outcome, Result
from hearthwatch.outputs.carers.queue import Batch, MessageQueue
from hearthwatch.outputs.carers.replies import Listener, Replies
from hearthwatch.outputs.carers.services import CarerService
from hearthwatch.outputs.carers.settings import Resident
from hearthwatch.outputs.carers.stand_in import StandIns

# If a carer's service has not accepted an alarm by then, the next carer is called too.
SLOW_SERVICE_S = 8
SLOW_SERVICE = "the service is slow to answer"
NOBODY_TECHNICAL = (
    "every carer has switched technical notices off, so nobody hears of a dead sensor"
)
FAREWELL = (
    "You have been taken off the list of carers, and will get no more alarms or other "
    "messages. So hearing nothing no longer means that all is well."
)

log = structlog.get_logger()


class Outbox:
    def __init__(
        self, context: Context, home: Home, handle_request: Callable[[Request], None]
    ) -> None:
        self.services: Mapping[str, CarerService] = {}
        self.resident = Resident()
        self.deliveries = Deliveries(context)
        self._context = context
        self._clock = context.clock
        self._home = home
        self._queue = MessageQueue(context, self._is_ringing)
        self._composer = Composer(context, home, self.resident, None)
        self._replies = Replies(context, home, handle_request)
        self._stand_ins = StandIns(context)
        self._listenings: dict[Listener, Listening] = {}
        self._problems: dict[str, str | None] = {}  # of each carer's latest message
        # Removed carers. A url may be a secret, so it is kept only in memory.
        self._leaving: dict[str, CarerService] = {}
        self._has_work = asyncio.Event()

    def configure(
        self,
        services: Mapping[str, CarerService],
        resident: Resident,
        page_url: str | None,
    ) -> None:
        earlier = self.services
        self.services = services
        self.resident = resident
        self._composer = Composer(self._context, self._home, resident, page_url)
        fingerprints = {carer: each.fingerprint for carer, each in services.items()}
        self._leaving = {
            carer: service
            for carer, service in {**self._leaving, **earlier}.items()
            if carer not in services
            and service.fingerprint not in fingerprints.values()
        }
        self._queue.set_carers(fingerprints, self._leaving)
        for carer in self._leaving.keys() & earlier.keys():
            farewell = Notice(HOME, NoticeKind.REMOVED, FAREWELL)
            self._queue.add(Waiting(carer, HOME, farewell, self._clock.now))
        # Carers who share a bot share its listener, and it outlasts a reload.
        self._listenings = {
            each: self._listenings.get(each) or Listening(each, self._replies)
            for service in services.values()
            for each in service.listeners
        }
        self._has_work.set()

    def jobs(self) -> list[Callable[[], Coroutine[None, None, None]]]:
        return [self._run, *(each.run for each in self._listenings.values())]

    def interests_of(self, carer: str) -> list[Interest]:
        config = self._context.config
        return [each for each in Interest if carer in config.carers_for(each)]

    def problem_of(self, carer: str) -> str | None:
        """Why their latest message failed, or else why their buttons do not work."""
        if self._problems.get(carer):
            return self._problems[carer]
        for listener in self.services[carer].listeners:
            problem = self._listenings[listener].problem
            if problem:
                return f"their answers cannot be read, because {problem}"
        return None

    def warnings(self) -> list[str]:
        warnings = [
            f"notifications to {carer} are failing: {self.problem_of(carer)}"
            for carer in self.services
            if self.problem_of(carer)
        ]
        if self.services and not self._context.config.carers_for(Interest.TECHNICAL):
            warnings.append(NOBODY_TECHNICAL)
        return warnings

    def handle_event(self, event: Event) -> None:
        if isinstance(event, AlertChanged):
            self._queue.update_alert(event.alert)
            self.deliveries.update_alert(event.room, event.alert)
            self._replies.wake_listeners()
            self._has_work.set()
        elif isinstance(event, CarersCalled):
            carers = list(event.carers)
            if isinstance(event.about, Notice) and event.about.kind.rules.is_technical:
                carers += self._stand_ins.on_duty()
            for carer in carers:
                self._call(carer, event)

    async def _run(self) -> None:
        """Each sending has its own task, so a hung service holds up no other."""
        async with asyncio.TaskGroup() as tasks:
            while True:
                self._has_work.clear()
                await self._context.stores.wait_until_saved()
                for batch in self._queue.take_due():
                    tasks.create_task(self._deliver(batch))
                due = self._queue.next_due()
                if due is not None:
                    self._clock.call_at("outbox", due, self._has_work.set)
                await self._has_work.wait()

    def _is_ringing(self, alert_id: str) -> bool:
        alert = self._home.alerts.get(alert_id)
        return alert is not None and alert.state is AlertState.ALARM

    def _call(self, carer: str, call: CarersCalled) -> None:
        if call.trial:
            title = title_of(call.room, call.about)
            self._context.bus.emit(CarerNotified(call.room, carer, title, True))
            return
        waiting = Waiting(carer, call.room, call.about, self._clock.now, call.is_quiet)
        self._queue.add(waiting)
        if waiting.alert_id:
            self.deliveries.note_queued(waiting.alert_id, carer)
        self._has_work.set()
        if waiting.is_alarm and waiting.alert_id:
            check = partial(self._pass_over_if_slow, carer, waiting.alert_id)
            self._clock.call_in(
                ("slow", carer, waiting.alert_id), SLOW_SERVICE_S, check
            )

    def _pass_over_if_slow(self, carer: str, alert_id: str) -> None:
        if self._queue.alarm_waits(carer, alert_id):
            self._problems[carer] = self._problems.get(carer) or SLOW_SERVICE
            self._home.escalation.carer_unreachable(carer, alert_id)

    async def _deliver(self, batch: Batch) -> None:
        outcome = outcomes.UNCONFIRMED
        try:
            outcome = await self._send(batch)
        except Exception as error:  # it must not end the sendings to other carers
            self._context.bus.on_failure("an output", error)
        finally:
            self._queue.settle(batch, outcome)
            self._has_work.set()
        self._problems[batch.carer] = outcome.problem
        if batch.first.alert_id:
            self.deliveries.note_outcome(batch.first.alert_id, batch.carer, outcome)
        if outcome.problem is None:
            return
        log.error("a notification failed", carer=batch.carer, reason=outcome.problem)
        if batch.first.is_alarm and batch.first.alert_id:
            self._home.escalation.carer_unreachable(batch.carer, batch.first.alert_id)
        elif batch.first.is_technical and outcome.result is not Result.DELIVERED:
            self._pass_to_stand_in(batch)

    def _pass_to_stand_in(self, batch: Batch) -> None:
        oldest = min(batch.rows.values(), key=lambda waiting: waiting.queued)
        stand_in = self._stand_ins.call_after_failure(oldest)
        if stand_in is not None:
            for waiting in self._queue.technical_rows(batch.carer).values():
                self._queue.add(replace(waiting, carer=stand_in))

    async def _send(self, batch: Batch) -> Outcome:
        message = self._composer.compose(list(batch.rows.values()))
        if isinstance(batch.first.about, AlertInfo):
            buttons = self._replies.buttons_for(batch.carer, batch.first.about)
            message = replace(message, buttons=buttons)
        service = self._leaving.get(batch.carer) or self.services[batch.carer]
        outcome = await service.send(message)
        if outcome.receipts:
            self._replies.keep_receipts(outcome.receipts, message.buttons[0].token)
        if outcome.result is Result.DELIVERED:
            record = CarerNotified(batch.first.room, batch.carer, message.title, False)
            self._context.bus.emit(record)
        return outcome
