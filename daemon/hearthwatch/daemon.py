"""The running home: sensors, rooms and outputs, joined up."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import structlog

from hearthwatch.broker import Broker
from hearthwatch.clock import Clock
from hearthwatch.config import Settings
from hearthwatch.events import HOME, Event, Listener
from hearthwatch.findings import Finding
from hearthwatch.home.context import Context
from hearthwatch.home.home import Home
from hearthwatch.journal import Journal
from hearthwatch.outputs.mqtt import MqttOutput
from hearthwatch.sensor import Sensor
from hearthwatch.sensors import Sensors
from hearthwatch.wording import describe

TICK_S = 0.25
REVIEW_S = 2
RESTART_S = 5

log = structlog.get_logger()

Job = Callable[[], Awaitable[Any]]


class Daemon:
    def __init__(
        self,
        settings: Settings,
        journal: Journal,
        calendar: Callable[[], datetime] | None = None,
        outputs: bool = True,
    ) -> None:
        """Without `outputs` it only listens, for a command that needs the sensors for a while."""
        self.settings, self.journal = settings, journal
        self.clock = Clock(calendar or (lambda: datetime.now().astimezone(settings.time_zone)), journal.now())
        self.listeners: list[Listener] = [_log_event]
        self.jobs: list[Job] = [self._keep_time]
        self.broker = self.mqtt = None
        self._next_review = 0.0
        if settings.mqtt:
            status_topic = f"{settings.mqtt.base_topic}/status" if outputs else None
            self.broker = Broker(settings.mqtt, status_topic, journal["mqtt_owed"])
            self.jobs.append(self.broker.run)
        if self.broker and outputs:
            self.mqtt = MqttOutput(self.broker, journal["mqtt_topics"])
            self.mqtt.obey([HOME, *settings.rooms], self.command)
            self.listeners.append(self.mqtt)
        self.sensors = Sensors(settings, self.broker, journal.now)
        self.jobs += [link.run for link in self.sensors.links]
        provides: dict[str, dict[str, frozenset[str]]] = {room: {} for room in settings.rooms}
        for (room, kind), sensor in self.sensors.items():
            provides[room][kind] = sensor.detector.provides
        self.home = Home(provides, settings.alerts, settings.inactivity, Context(self.clock, self._publish, journal))
        for sensor in self.sensors.values():
            sensor.on_findings, sensor.on_health = self._hear, self._report
            self._report(sensor)
        if self.mqtt:
            self.mqtt.clear_stale()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Whatever touches the home does so in a turn. Outputs only queue during it, and send after its commit."""
        try:
            self.clock.advance(self.journal.now())
            yield
        finally:
            self.journal.commit()

    def command(self, room: str, command: str, alert_id: str | None = None) -> None:
        with self.turn():
            self.home.command(room, command, alert_id)

    def tick(self) -> None:
        with self.turn():
            for sensor in self.sensors.values():
                sensor.tick()
            if self.clock.now >= self._next_review:
                self._review()

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                for job in self.jobs:
                    tasks.create_task(_keep_running(job))
        finally:
            with self.turn():
                self.home.inactivity.save()

    async def _keep_time(self) -> None:
        while True:
            self.tick()
            await asyncio.sleep(TICK_S)

    def _review(self) -> None:
        self._next_review = self.clock.now + REVIEW_S
        for sensor in self.sensors.values():
            self._show_health(sensor)

    def _show_health(self, sensor: Sensor) -> None:
        warnings = sensor.warnings() + self.home.health.warnings(sensor.room, sensor.kind)
        self.home.context.show(sensor.room, "health", sensor=sensor.kind, problem=sensor.problem, warnings=warnings)

    def _hear(self, sensor: Sensor, findings: list[Finding]) -> None:
        with self.turn():
            for finding in findings:
                self.home.hear(sensor.room, sensor.kind, finding)

    def _report(self, sensor: Sensor) -> None:
        with self.turn():
            self.home.report(sensor.room, sensor.kind, sensor.problem)
            self._show_health(sensor)

    def _publish(self, event: Event) -> None:
        for listener in self.listeners:
            try:
                listener(event)
            except Exception:
                log.exception("an output failed", room=event.room)


async def _keep_running(job: Job) -> None:
    while True:
        try:
            await job()
            return
        except Exception:
            log.exception("a task failed, and starts again")
            await asyncio.sleep(RESTART_S)


def _log_event(event: Event) -> None:
    if event.type in ("alert", "notice"):
        log.warning(describe(event.type, event.fields), room=event.room, id=event.fields.get("id"))
    for warning in event.fields.get("warnings", ()):
        log.warning(warning, room=event.room)
