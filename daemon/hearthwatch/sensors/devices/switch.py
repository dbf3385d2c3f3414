"""From a device's signals to the findings of its role."""

import math

from hearthwatch.core.clock import MINUTE_S
from hearthwatch.core.findings import Door, Finding, HelpFlagRepeated, Motion, Presence
from hearthwatch.core.roles import Role
from hearthwatch.sensors.devices.reader import Signal

# A sensor that dies or sticks while it is on must not show movement for ever.
MAX_MOTION_S = 30 * MINUTE_S
EVENT_MOTION_S = 30  # how long an event counts as movement


class Switch:
    def __init__(self, role: Role) -> None:
        self._role = role
        self._reported: bool | None = None
        self._door_is_open = False
        self._motion_ends_at = math.inf

    def handle_signal(self, signal: Signal, t: float) -> list[Finding]:
        match self._role:
            case Role.MOTION:
                return self._handle_motion(signal, t)
            case Role.PRESENCE:
                return self._report(Presence(t, signal is not Signal.OFF))
            case Role.DOOR:
                return self._handle_door(signal, t)
            case _ if signal in (Signal.REPEATED, Signal.REPEATED_WITH_NEW_READINGS):
                return [HelpFlagRepeated(t, signal is not Signal.REPEATED)]
            case _:
                finding = self._role.finding(t, signal in (Signal.ON, Signal.EVENT))
                return [finding] if finding else []

    def advance(self, t: float) -> list[Finding]:
        if t < self._motion_ends_at:
            return []
        return self._handle_motion(Signal.OFF, self._motion_ends_at)

    def reset(self, t: float) -> list[Finding]:
        """The device cannot be heard, so what it last said no longer holds."""
        if self._role is Role.MOTION:
            return self._handle_motion(Signal.OFF, t)
        if self._role is Role.PRESENCE:
            return self._report(Presence(t, None))
        return []

    def repeat_state(self, t: float) -> list[Finding]:
        if self._role is Role.MOTION:
            return [Motion(t, bool(self._reported), may_be_noise=False)]
        if self._role is Role.PRESENCE:
            return [Presence(t, self._reported)]
        return []

    def _handle_motion(self, signal: Signal, t: float) -> list[Finding]:
        if signal is Signal.STILL_ON:
            return []
        if signal is Signal.OFF:
            self._motion_ends_at = math.inf
        elif signal is Signal.EVENT:
            self._motion_ends_at = t + EVENT_MOTION_S
        else:
            self._motion_ends_at = t + MAX_MOTION_S
        return self._report(Motion(t, signal is not Signal.OFF, may_be_noise=False))

    def _handle_door(self, signal: Signal, t: float) -> list[Finding]:
        """Only an opening or a closing is reported, never how the door was found."""
        was_open = self._door_is_open
        self._door_is_open = signal is not Signal.OFF
        if signal is Signal.STILL_ON:
            return []
        if signal is not Signal.OFF:
            return self._report(Door(t, True))
        self._reported = False
        return [Door(t, False)] if was_open else []

    def _report(self, finding: Motion | Presence | Door) -> list[Finding]:
        if finding.state == self._reported:
            return []
        self._reported = finding.state
        return [finding]
