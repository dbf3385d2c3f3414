"""A further BLE receiver, which sends its readings to the hub through the broker."""

import asyncio

import structlog

from hearthwatch.app.settings import SatelliteSettings
from hearthwatch.core.store import Stores
from hearthwatch.outputs.heartbeat import feed_watchdog
from hearthwatch.transports.mqtt import MqttConnection
from hearthwatch.transports.mqtt_settings import MqttSettings
from hearthwatch.transports.satellites import readings_topic
from hearthwatch.transports.sources import scanner_link

# The hub stamps readings as they arrive, so late ones are worse than none.
MAX_WAITING_BATCHES = 10

log = structlog.get_logger()


class Satellite:
    def __init__(self, settings: SatelliteSettings, mqtt: MqttSettings) -> None:
        status_topic = f"{mqtt.base_topic}/satellite/{settings.name}/status"
        self._topic = readings_topic(mqtt, settings.name)
        self._mqtt = MqttConnection(mqtt, status_topic, Stores())
        self._scanner = scanner_link(settings.adapter, set(settings.beacons), self)

    def opened(self) -> None:
        log.info("scanning")

    def receive(self, data: bytes) -> None:
        if self._mqtt.backlog < MAX_WAITING_BATCHES:
            self._mqtt.publish(self._topic, data.decode())

    def slack_s(self) -> float:
        return 0

    def lost(self, reason: str) -> None:
        log.warning("scanner offline", reason=reason)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._mqtt.run())
            tasks.create_task(self._scanner.run())
            tasks.create_task(feed_watchdog(lambda: True))
