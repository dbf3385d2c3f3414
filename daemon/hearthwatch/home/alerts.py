"""The life of an alert, from the first suspicion until it is closed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from hearthwatch.core.alerts import AlertInfo, AlertKind, AlertState, Reason
from hearthwatch.core.clock import MINUTE_S
from hearthwatch.core.commands import Interface
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.events import AlertChanged, TopAlertChanged
from hearthwatch.home.context import Context
from hearthwatch.home.trial import Trial

# Somebody who walks away from a fall is watched for this long. If all movement stops
# in that time and stays stopped, the alert becomes an alarm after all.
WATCH_AFTER_WALKING_S = 120
COLLAPSE_STILLNESS_S = 60
WATCH_CHECK_S = 1
MAX_PUBLISHED = 20  # of a room's alerts, which share one message
QUESTION_TRIES = 2
MAX_ASKING_DELAY_S = 60  # that asking the resident may add to the grace time


@dataclass(frozen=True)
class Alert:
    id: str
    room: str
    kind: AlertKind
    since: datetime
    raised: float  # on the home's clock
    state: AlertState = AlertState.CLEAR
    reason: Reason = Reason.DETECTED
    due: float | None = None  # on the home's clock: when it next changes by itself
    rings: int = 0  # how often it has become an alarm
    by: str | None = None
    why: str | None = None
    asked: int = 0
    called_for_help: bool = False
    via: Interface | None = None
    arrives_at: datetime | None = None

    @property
    def is_open(self) -> bool:
        return self.state is not AlertState.CLEAR

    @property
    def is_for_help(self) -> bool:
        return self.called_for_help or self.kind is AlertKind.POSSIBLE_HELP


def _urgency(alert: Alert) -> tuple[bool, int, float]:
    is_real = alert.kind is not AlertKind.TEST
    return is_real, alert.state.urgency, alert.raised


class Alerts:
    def __init__(
        self, context: Context, trial: Trial, seconds_still: Callable[[], float]
    ) -> None:
        """`seconds_still` gives the time since anything moved in the home."""
        # Called after each change, before the next change can happen.
        self.listeners: list[Callable[[AlertInfo], None]] = []
        # Gives an alert's `why` as it stands when the alert sounds.
        self.explain: Callable[[Alert], str | None] = lambda alert: alert.why
        self._context = context
        self._clock = context.clock
        self._trial = trial
        self._seconds_still = seconds_still
        # A cleared alert stays here while its walker is watched.
        self._alerts = context.stores.open("alerts", Alert)
        for alert in self._alerts.values():
            self._set_timer(alert)

    @property
    def is_empty(self) -> bool:
        return not self._alerts

    def open_alerts(self, room: str | None = None) -> list[Alert]:
        """The most urgent first."""
        alerts = [alert for alert in self._in_room(room) if alert.is_open]
        return sorted(alerts, key=_urgency, reverse=True)

    def get(self, alert_id: str | None) -> Alert | None:
        """The alert, if it is open."""
        alert = self._alerts.get(alert_id) if alert_id else None
        return alert if alert and alert.is_open else None

    def info(self, alert: Alert) -> AlertInfo:
        # A trial is for finding false alarms, and a call for help is not one.
        always_notifies = alert.kind is AlertKind.TEST or alert.is_for_help
        return AlertInfo(
            state=alert.state,
            kind=alert.kind,
            id=alert.id,
            since=alert.since,
            reason=alert.reason,
            rings=alert.rings,
            trial=not always_notifies and self._trial.is_on(),
            by=alert.by,
            why=alert.why,
            asked=alert.asked,
            via=alert.via,
            arrives_at=alert.arrives_at,
        )

    def publish_top_alert(self, room: str) -> None:
        alerts = [self.info(each) for each in self.open_alerts(room)[:MAX_PUBLISHED]]
        top = alerts[0] if alerts else None
        self._context.bus.set_state(TopAlertChanged(room, top, tuple(alerts[1:])))

    def suspect_briefly(
        self, room: str, kind: AlertKind, why: str | None = None
    ) -> str:
        """Open an alert that sounds after the grace time. Gives its id."""
        alert = replace(self._new(room, kind), why=why)
        grace = self._context.config.alerts.grace_seconds
        self._change(alert, AlertState.SUSPECTED, Reason.DETECTED, due_in=grace)
        return alert.id

    def confirm_fall(self, room: str) -> None:
        """Somebody is lying there. If a fall was seen too, there is no need to wait."""
        falls = [
            alert
            for alert in self._in_room(room)
            if alert.kind.rules.is_fall and alert.state is not AlertState.ACKNOWLEDGED
        ]
        if not any(alert.kind is AlertKind.FALL for alert in falls):
            return
        for alert in falls:
            if alert.state is not AlertState.ALARM:
                self.sound(alert, Reason.FELL_AND_LYING)

    def suspect(self, room: str, kind: AlertKind, why: str) -> str:
        """Open an alert that stays suspected until it is sounded. Gives its id."""
        alert = replace(self._new(room, kind), why=why)
        self._change(alert, AlertState.SUSPECTED, Reason.DETECTED)
        return alert.id

    def raise_alarm(
        self, room: str, kind: AlertKind, reason: Reason, why: str | None = None
    ) -> str:
        alert = replace(self._new(room, kind), why=why)
        self.sound(alert, reason)
        return alert.id

    def call_for_help(self, room: str, alert: Alert | None, by: str | None) -> None:
        """Sound this alert, or without one a new alert in the room."""
        alert = alert or self._new(room, AlertKind.HELP)
        is_ringing_for_it = alert.called_for_help and alert.state is AlertState.ALARM
        if not is_ringing_for_it:
            alert = replace(alert, by=by, via=None, called_for_help=True)
            self.sound(alert, Reason.CALLED_FOR_HELP)

    def recover(self, room: str, lost: AlertInfo) -> None:
        """Who was told of it is lost too, so it sounds whatever its state was."""
        if lost.id in self._alerts:
            return
        alert = replace(
            self._new(room, lost.kind),
            id=lost.id,
            since=lost.since,
            rings=lost.rings,
            why=lost.why,
            called_for_help=lost.reason is Reason.CALLED_FOR_HELP,
        )
        self.sound(alert, Reason.RECOVERED)

    def note_asked(self, alert: Alert) -> None:
        """The resident has heard the question, so silence now means something."""
        if alert.state is not AlertState.SUSPECTED or alert.asked >= QUESTION_TRIES:
            return
        settings = self._context.config.alerts
        tries_left = QUESTION_TRIES - alert.asked
        due = self._clock.now + tries_left * settings.answer_seconds
        if alert.kind.rules.is_fall or alert.is_for_help:
            usual_due = alert.raised + settings.grace_seconds
            due = min(due, usual_due + MAX_ASKING_DELAY_S)
        alert = replace(alert, asked=alert.asked + 1)
        self._change(alert, alert.state, Reason.ASKED, due - self._clock.now)

    def walked_away(self, room: str) -> None:
        for alert in self.open_alerts(room):
            if alert.kind.rules.is_fall and alert.state is AlertState.SUSPECTED:
                self._change(
                    alert, AlertState.CLEAR, Reason.WALKED_AWAY, WATCH_AFTER_WALKING_S
                )

    def acknowledge(
        self, alert: Alert, by: str | None, minutes: int | None = None
    ) -> None:
        """With `minutes`, it is held until the carer arrives.

        A new time or a new name replaces an earlier answer.
        """
        is_new_name = by not in (None, alert.by, *Interface)
        is_news = minutes is not None or is_new_name
        if not alert.is_open or (
            alert.state is AlertState.ACKNOWLEDGED and not is_news
        ):
            return
        arrives_at = None
        delay = self._context.config.alerts.unresolved_minutes * MINUTE_S
        if minutes is not None:
            delay = minutes * MINUTE_S
            arrives_at = self._clock.date_of(self._clock.now + delay)
        if alert.kind.rules.expires_after_s is not None and alert.due is not None:
            delay = alert.due - self._clock.now
        alert = replace(alert, by=by, arrives_at=arrives_at)
        self._change(alert, AlertState.ACKNOWLEDGED, Reason.ACKNOWLEDGED, delay)

    def close(self, alert: Alert, reason: Reason, by: str | None = None) -> None:
        self._change(replace(alert, by=by or alert.by), AlertState.CLEAR, reason)

    def _in_room(self, room: str | None) -> list[Alert]:
        return [alert for alert in self._alerts.values() if room in (None, alert.room)]

    def addressed(self, room: str, alert_id: str | None) -> list[Alert]:
        """The alerts that an answer is for. Without an id, all of the room's."""
        if alert_id is None:
            return self._in_room(room)
        alert = self._alerts.get(alert_id)
        if alert is None or alert.room != room:
            raise HearthwatchError("that alert is no longer open")
        return [alert]

    def _new(self, room: str, kind: AlertKind) -> Alert:
        same_kind = [alert for alert in self.open_alerts(room) if alert.kind is kind]
        if len(same_kind) >= kind.rules.max_open:
            # The oldest stay, so no stream of new alerts keeps the first from sounding.
            newest = max(same_kind, key=lambda alert: alert.raised)
            self._change(newest, AlertState.CLEAR, Reason.SUPERSEDED)
        return Alert(
            id=self._context.new_id(),
            room=room,
            kind=kind,
            since=self._clock.calendar(),
            raised=self._clock.now,
        )

    def sound(self, alert: Alert, reason: Reason) -> None:
        alert = replace(alert, rings=alert.rings + 1, why=self.explain(alert))
        self._change(alert, AlertState.ALARM, reason, alert.kind.rules.expires_after_s)

    def _change(
        self,
        alert: Alert,
        state: AlertState,
        reason: Reason,
        due_in: float | None = None,
    ) -> None:
        due = None if due_in is None else self._clock.now + due_in
        alert = replace(alert, state=state, reason=reason, due=due)
        if state is not AlertState.ACKNOWLEDGED:
            alert = replace(alert, arrives_at=None)
        if alert.is_open or alert.due is not None:
            self._alerts[alert.id] = alert
        else:
            del self._alerts[alert.id]
        self._set_timer(alert)
        info = self.info(alert)
        self._context.bus.emit(AlertChanged(alert.room, info))
        self.publish_top_alert(alert.room)
        for listener in self.listeners:
            try:
                listener(info)
            except Exception as error:
                self._context.bus.on_failure("an alert", error)

    def _set_timer(self, alert: Alert) -> None:
        if alert.due is None:
            self._clock.cancel(alert.id)
        elif alert.is_open:
            self._clock.call_at(alert.id, alert.due, partial(self._on_timer, alert))
        else:
            check = partial(self._check_walker, alert, alert.due)
            self._clock.call_in(alert.id, WATCH_CHECK_S, check)

    def _on_timer(self, alert: Alert) -> None:
        if alert.kind.rules.expires_after_s is not None:
            self._change(alert, AlertState.CLEAR, Reason.EXPIRED)
        elif alert.state is AlertState.SUSPECTED and alert.asked:
            self.sound(alert, Reason.NO_ANSWER)
        elif alert.state is AlertState.SUSPECTED and alert.is_for_help:
            self.sound(alert, Reason.LIMIT_REACHED)
        elif alert.state is AlertState.SUSPECTED:
            self.sound(alert, Reason.NO_RECOVERY)
        else:
            self.sound(alert, Reason.UNRESOLVED)

    def _check_walker(self, alert: Alert, watch_ends: float) -> None:
        seconds_still = self._seconds_still()
        last_movement = self._clock.now - seconds_still
        if seconds_still >= COLLAPSE_STILLNESS_S:
            self.sound(alert, Reason.STILL_AFTER_WALKING)
        elif last_movement > watch_ends:
            del self._alerts[alert.id]
        else:
            self._set_timer(alert)
