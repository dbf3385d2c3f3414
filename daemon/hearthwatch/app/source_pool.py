"""Opens each source once, and passes its bytes to every sensor that reads it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import assert_never

from hearthwatch.app.jobs import Job
from hearthwatch.app.sensor_runner import Inlet
from hearthwatch.sensors.devices.links import EntityLink, TopicLink
from hearthwatch.sensors.sources import (
    BoardSource,
    EntitySource,
    SatelliteSource,
    ScanSource,
    Source,
    StreamSource,
    TopicSource,
)
from hearthwatch.transports.adapters import first_adapter
from hearthwatch.transports.boards.port import BoardPort
from hearthwatch.transports.boards.receiver import BoardReceiver, BoardState
from hearthwatch.transports.boards.settings import BoardSettings
from hearthwatch.transports.home_assistant import HomeAssistantConnection
from hearthwatch.transports.mqtt import MqttConnection
from hearthwatch.transports.satellites import SatelliteLink
from hearthwatch.transports.sources import link_to, scanner_link


class _Feed:
    """One open source, and the inlets that it feeds."""

    def __init__(self) -> None:
        self._inlets: list[Inlet] = []
        self._problem: str | None = "not open yet"

    def set_inlets(self, inlets: list[Inlet]) -> None:
        newcomers = [inlet for inlet in inlets if inlet not in self._inlets]
        self._inlets = inlets
        for inlet in newcomers:
            if self._problem is None:
                inlet.opened()
            elif inlet.problem != self._problem:
                inlet.lost(self._problem)

    def opened(self) -> None:
        self._problem = None
        for inlet in self._inlets:
            inlet.opened()

    def receive(self, data: bytes) -> None:
        for inlet in self._inlets:
            inlet.receive(data)

    def slack_s(self) -> float:
        return min([inlet.slack_s() for inlet in self._inlets], default=0)

    def lost(self, reason: str) -> None:
        self._problem = reason
        for inlet in self._inlets:
            inlet.lost(reason)

    def warn(self, warnings: list[str]) -> None:
        for inlet in self._inlets:
            inlet.warnings = warnings


class SourcePool:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._mqtt: MqttConnection | None = None
        self._assistant: HomeAssistantConnection | None = None
        self._boards = BoardSettings()
        self._board_port = BoardPort(self._boards.host, self._boards.port)
        self._feeds: dict[Source, _Feed] = {}
        self._jobs: dict[Source, Job] = {}

    def jobs(self) -> list[Job]:
        jobs = list(self._jobs.values())
        if any(isinstance(source, BoardSource) for source in self._jobs):
            jobs.append(self._board_port.run)
        return jobs

    def board_states(self) -> list[BoardState]:
        return self._board_port.states()

    def configure_boards(self, boards: BoardSettings) -> None:
        """Call it before `connect`. A board whose key and port stay notices nothing."""
        has_moved = (boards.host, boards.port) != self._board_port.address
        if has_moved:
            self._board_port = BoardPort(boards.host, boards.port)
        for source in list(self._feeds):
            if not isinstance(source, BoardSource):
                continue
            old_key = self._boards.keys[source.name]
            if has_moved or boards.keys.get(source.name) != old_key:
                self._close(source)
        self._boards = boards

    def connect(
        self,
        inlets: Iterable[Inlet],
        mqtt: MqttConnection | None,
        assistant: HomeAssistantConnection | None,
    ) -> None:
        """A source that is open already stays open, so its sender notices nothing."""
        wanted = _group_by_source(list(inlets))
        kinds_to_reopen: list[type[Source]] = []
        if mqtt is not self._mqtt:
            kinds_to_reopen += [SatelliteSource, TopicSource]
        if assistant is not self._assistant:
            kinds_to_reopen.append(EntitySource)
        self._mqtt = mqtt
        self._assistant = assistant
        for source in list(self._feeds):
            if source not in wanted or type(source) in kinds_to_reopen:
                self._close(source)
        for source, source_inlets in wanted.items():
            if source not in self._feeds:
                self._feeds[source] = _Feed()
                self._jobs[source] = self._make_job(source, self._feeds[source])
            self._feeds[source].set_inlets(source_inlets)

    def _close(self, source: Source) -> None:
        self._feeds.pop(source).set_inlets([])
        del self._jobs[source]

    def _make_job(self, source: Source, feed: _Feed) -> Job:
        match source:
            case StreamSource():
                baud = source.default_baud
                chatty = source.always_sends
                return link_to(source.address, feed, baud, chatty, source.join).run
            case ScanSource():
                return scanner_link(source.adapter, source.beacons, feed).run
            case SatelliteSource():
                assert self._mqtt is not None  # the settings have checked it
                return SatelliteLink(source.name, self._mqtt, feed, self._now).run
            case BoardSource():
                key = self._boards.key_of(source.name)
                receiver = BoardReceiver(source.name, key, source.beacons, feed)
                return partial(self._board_port.serve_board, source.name, receiver)
            case TopicSource():
                assert self._mqtt is not None
                return TopicLink(source.topic, self._mqtt, feed).run
            case EntitySource():
                assert self._assistant is not None
                return EntityLink(source.entity, self._assistant, feed).run
            case _:
                assert_never(source)


def _group_by_source(inlets: list[Inlet]) -> dict[Source, list[Inlet]]:
    scans = [inlet.source for inlet in inlets if isinstance(inlet.source, ScanSource)]
    groups: dict[Source, list[Inlet]] = {}
    shared = share_scans(scans)
    for inlet in inlets:
        source = inlet.source
        if isinstance(source, ScanSource):
            source = shared[source]
        groups.setdefault(source, []).append(inlet)
    return groups


def share_scans(scans: list[ScanSource]) -> dict[ScanSource, ScanSource]:
    """The scan that serves each of these. BlueZ allows a process one on an adapter."""
    first = first_adapter()
    first_is_named = any(scan.adapter == first for scan in scans)
    default_adapter = first if first_is_named else None

    scans_by_adapter: dict[str | None, list[ScanSource]] = {}
    for scan in scans:
        scans_by_adapter.setdefault(scan.adapter or default_adapter, []).append(scan)

    shared = {}
    for adapter, group in scans_by_adapter.items():
        beacons = frozenset(beacon for scan in group for beacon in scan.beacons)
        for scan in group:
            shared[scan] = ScanSource(adapter, beacons)
    return shared
