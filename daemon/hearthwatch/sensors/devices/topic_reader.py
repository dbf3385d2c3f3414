"""Tells a device's news from what the broker or Zigbee2MQTT only repeats."""

import math
from dataclasses import dataclass
from typing import Any

from hearthwatch.core.roles import Role
from hearthwatch.sensors.devices import words
from hearthwatch.sensors.devices.payloads import (
    CONTACT_FIELD,
    FIELDS_BY_ROLE,
    Payload,
    parse_availability,
    parse_payload,
)
from hearthwatch.sensors.devices.reader import Memory, Reader, Signal
from hearthwatch.sensors.devices.reports import Channel, Report, TopicMessage
from hearthwatch.sensors.devices.settings import BUTTON_ROLES, DeviceSettings
from hearthwatch.sensors.devices.words import UnreadableError

# Zigbee2MQTT sends each device's cached state within this time of coming online.
MAX_START_UP_S = 30


@dataclass(frozen=True)
class _LastState:
    is_on: bool
    measurements: dict[str, Any]


class TopicReader(Reader):
    def __init__(self, settings: DeviceSettings, memory: Memory) -> None:
        super().__init__(settings, memory)
        self._is_online: dict[Channel, bool | None] = {}
        self._unreadable: dict[Channel, str] = {}
        self._unknown_fields: list[str] = []
        self._last: _LastState | None = None
        self._cache_expected_until = -math.inf

    @property
    def problem(self) -> str | None:
        source = self.settings.source
        if self._is_online.get(Channel.BRIDGE) is False:
            return f"the bridge of {source} is offline: start Zigbee2MQTT"
        if self._is_online.get(Channel.AVAILABILITY) is False:
            return f"the device on {source} is offline: check its battery and its range"
        return next(iter(self._unreadable.values()), None)

    @property
    def is_supervised(self) -> bool:
        return self._is_online.get(Channel.AVAILABILITY) is True

    def warnings(self) -> list[str]:
        warnings = super().warnings()
        if self._unknown_fields and not self.memory.was_understood:
            warnings.append(
                "no press has come yet: press it once. If this stays, "
                f"{self._describe_missing_field(self._unknown_fields)}"
            )
        return warnings

    def read(self, report: Report, t: float) -> Signal | None:
        if not isinstance(report, TopicMessage):
            return None
        self._unreadable.pop(report.channel, None)
        try:
            if report.payload is None:
                source = self.settings.source
                raise UnreadableError(f"{source} has too large a message: check it")
            if report.channel is Channel.STATE:
                return self._read_state(report.payload, report.is_old, t)
            is_online = parse_availability(report.payload, self.settings)
            if is_online:
                self._handle_online(report, t)
            self._is_online[report.channel] = is_online
        except UnreadableError as error:
            self._unreadable[report.channel] = str(error)
        return None

    def _handle_online(self, message: TopicMessage, t: float) -> None:
        was_offline = self._is_online.get(message.channel) is False
        if message.channel is Channel.AVAILABILITY:
            self.memory.was_heard = True
            if was_offline:
                self.memory.silent_s = 0
            return
        # A bridge that restarts may not have said that it was going.
        has_restarted = not message.is_old and self._last is not None
        if was_offline or has_restarted:
            self._cache_expected_until = t + MAX_START_UP_S

    def _read_state(self, text: str, is_retained: bool, t: float) -> Signal | None:
        may_be_cached = t < self._cache_expected_until
        if not is_retained:
            self._cache_expected_until = -math.inf
        self.memory.was_heard = True
        if not is_retained and not may_be_cached:
            self.memory.silent_s = 0

        payload = parse_payload(text, self.settings)
        if payload.battery_is_low is not None:
            self.battery_is_low = payload.battery_is_low
        if payload.word is None:
            self._check_absent_state(payload)
            if self.settings.role is Role.HELP_BUTTON and payload.has_routine_fields:
                # Its reports do not repeat the flag, so the next "on" is a press.
                self._remember(False, payload)
                return Signal.OFF
            return None
        if payload.is_event:
            self.memory.was_understood = True
            counts = words.event_counts(payload.word, self.settings)
            return Signal.EVENT if counts and not is_retained else None

        is_contact = payload.field == CONTACT_FIELD
        is_on = words.is_on(payload.word, self.settings, false_is_on=is_contact)
        self.memory.was_understood = True
        if not is_on:
            signal = Signal.OFF
        elif is_retained:
            signal = Signal.STILL_ON
        else:
            signal = self._judge_on(payload, may_be_cached)
        self._remember(is_on, payload)
        return signal

    def _remember(self, is_on: bool, payload: Payload) -> None:
        self._last = _LastState(is_on, payload.measurements)
        self.memory.flag_is_on = is_on

    def _judge_on(self, payload: Payload, may_be_cached: bool) -> Signal:
        """Whether an "on" in this live message has happened just now."""
        last = self._last
        role = self.settings.role
        if last is not None and not last.is_on:
            return Signal.ON
        if may_be_cached:
            return Signal.STILL_ON
        if not payload.others:  # so it is no repeat of a whole cached state
            return Signal.ON
        if role is Role.HELP_BUTTON and self.memory.flag_is_on:
            if last is not None and payload.measurements != last.measurements:
                return Signal.REPEATED_WITH_NEW_READINGS
            return Signal.REPEATED
        # A false OK would silence an alarm, so that needs proof.
        if last is None and role is not Role.OK_BUTTON:
            return Signal.ON
        return Signal.STILL_ON

    def _check_absent_state(self, payload: Payload) -> None:
        """A routine report need not give the state. Any other message must."""
        if payload.field is not None or not payload.unknown_fields:
            return
        if payload.has_routine_fields:
            if self.memory.was_understood:
                return
            if self.settings.role in BUTTON_ROLES:  # its field comes only with a press
                self._unknown_fields = payload.unknown_fields
                return
        raise UnreadableError(self._describe_missing_field(payload.unknown_fields))

    def _describe_missing_field(self, found: list[str]) -> str:
        settings = self.settings
        wanted = settings.field or " or ".join(FIELDS_BY_ROLE[settings.role])
        return (
            f"{settings.source} has no {wanted}, but {words.quoted(', '.join(found))}: "
            "check the topic and the role, or set field"
        )
