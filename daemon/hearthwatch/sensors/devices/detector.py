"""One device's findings and its health, from its reports."""

import math

from hearthwatch.core.clock import MINUTE_S
from hearthwatch.core.findings import Finding
from hearthwatch.core.pipeline import Detector
from hearthwatch.core.roles import Role
from hearthwatch.sensors.devices.entity_reader import EntityReader
from hearthwatch.sensors.devices.reader import URGENT_ROLES, Memory, Reader, Signal
from hearthwatch.sensors.devices.reports import Gap, Report, Reports
from hearthwatch.sensors.devices.settings import DeviceSettings
from hearthwatch.sensors.devices.silence import never_heard, silence_problem
from hearthwatch.sensors.devices.switch import Switch
from hearthwatch.sensors.devices.topic_reader import TopicReader

MAX_RAISED_S = 30 * MINUTE_S  # for the flag of a fall or a help button
STUCK_ON = (
    "it keeps saying that it is on, so a new alarm cannot surely be told from an "
    "old one: reset the device. In Zigbee2MQTT, add that field to its filtered_cache"
)
STAYS_ON = (
    "it has been on for half an hour, and Home Assistant cannot show a new alarm "
    "until it turns off: reset the device, or give its MQTT topic instead"
)


class DeviceDetector(Detector[Reports]):
    def __init__(self, settings: DeviceSettings, memory: Memory) -> None:
        """It keeps `memory` up to date."""
        self.provides = frozenset({settings.role.finding_type})
        self._settings = settings
        self._memory = memory
        reader_class = EntityReader if settings.entity else TopicReader
        self._reader: Reader = reader_class(settings, memory)
        self._switch = Switch(settings.role)
        self._now: float | None = None
        self._stuck_at = math.inf
        self._is_help_entity = bool(settings.entity) and (
            settings.role is Role.HELP_BUTTON
        )

    def feed(self, samples: Reports) -> list[Finding]:
        findings = []
        for t, report in zip(samples.t, samples.report, strict=True):
            findings += self.handle_report(report, float(t))
        return findings

    def handle_report(self, report: Report, t: float) -> list[Finding]:
        findings = self.advance(t)
        signal = self._reader.read(report, t)
        if isinstance(report, Gap):
            findings += self._switch.reset(t)
        if signal is not None:
            self._watch_for_sticking(signal, t)
        findings += self._check_health(t)
        # Even while it is thought to be offline: it may be a call for help.
        if signal is not None:
            findings += self._switch.handle_signal(signal, t)
        return findings

    def advance(self, t: float) -> list[Finding]:
        if self._now is None:
            self._now = t
            return self._switch.reset(t) + self._check_health(t)
        if t > self._now:
            self._memory.silent_s += t - self._now
            self._now = t
        return self._switch.advance(t) + self._check_health(t)

    def resume(self) -> list[Finding]:
        """The outage began with a gap, so whatever the switch holds came after it."""
        return self._switch.repeat_state(self._now or 0)

    def warnings(self) -> list[str]:
        warnings = self._reader.warnings()
        if self._settings.topic and not self._memory.was_heard and not self.blind:
            warnings.append(never_heard(self._reader))
        if self._is_stuck and not self.blind:
            warnings.append(STUCK_ON)
        return warnings

    @property
    def _is_stuck(self) -> bool:
        return self._now is not None and self._now >= self._stuck_at

    def _problem(self) -> str | None:
        if self._is_stuck and self._is_help_entity and not self._reader.problem:
            return STAYS_ON
        return self._reader.problem or silence_problem(self._reader)

    def _check_health(self, t: float) -> list[Finding]:
        was_blind = bool(self.blind)
        self.blind = self._problem() or ""
        if self.blind and not was_blind:
            return self._switch.reset(t)
        return []

    def _watch_for_sticking(self, signal: Signal, t: float) -> None:
        # On a topic, each "on" may be an event that no "off" will follow.
        may_be_event = signal is Signal.ON and not self._is_help_entity
        if signal in (Signal.OFF, Signal.EVENT):
            self._stuck_at = math.inf
        elif self._settings.role in URGENT_ROLES and not may_be_event:
            self._stuck_at = min(self._stuck_at, t + MAX_RAISED_S)
