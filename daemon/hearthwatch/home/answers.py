"""What the answers of carers and of the resident do to alerts."""

from dataclasses import replace

from hearthwatch.core.alerts import AlertKind, AlertState, Reason
from hearthwatch.core.clock import MINUTE_S
from hearthwatch.core.commands import Request
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.events import Notice
from hearthwatch.core.notices import NoticeKind
from hearthwatch.core.sensors import HOME
from hearthwatch.home.alerts import Alert, Alerts
from hearthwatch.home.context import Context
from hearthwatch.home.explanations import place_text
from hearthwatch.home.watcher import Watcher

RESIDENT = "the resident"
REOPEN_S = 10 * MINUTE_S


def _needs_a_carer(alert: Alert) -> bool:
    """Whether it is an alarm that no sign of life may end."""
    has_sounded = alert.rings > 0
    return alert.called_for_help or (alert.kind.rules.is_fall and has_sounded)


def _refuse_if_old(request: Request, alerts: list[Alert]) -> None:
    if any(request.rings not in (None, alert.rings) for alert in alerts):
        raise HearthwatchError("the alarm has sounded again since that notification")


class Answers:
    def __init__(self, context: Context, watcher: Watcher, alerts: Alerts) -> None:
        self._context = context
        self._clock = context.clock
        self._watcher = watcher
        self._alerts = alerts
        # Keyed by alert and sign, so that carers hear of each sign once.
        self._reported = context.stores.open("signs_of_life", bool)
        self._closed = context.stores.open("reopenable", Alert)
        self._checked_activity_at = context.clock.now
        watcher.listeners.append(self._report_activity)

    def acknowledge(self, request: Request) -> None:
        for alert in self._addressed(request):
            answered = replace(alert, via=request.via)
            self._alerts.acknowledge(answered, request.by, request.minutes)

    def close(self, request: Request, reason: Reason) -> None:
        for alert in self._addressed(request):
            answered = replace(alert, by=request.by or alert.by, via=request.via)
            if alert.kind is not AlertKind.TEST:
                self._keep_for_reopening(answered, reason)
            self._alerts.close(answered, reason)

    def reopenable(self) -> list[Alert]:
        """What carers have just closed, the latest first. It is final at `due`."""
        return [
            alert
            for alert in reversed(list(self._closed.values()))
            if alert.due is not None and self._clock.now < alert.due
        ]

    def reopen(self, request: Request) -> None:
        """Undo a closing. Without an id, that of all the room's alerts."""
        alerts = [
            alert
            for alert in self.reopenable()
            if alert.room == request.room and request.alert_id in (None, alert.id)
        ]
        if not alerts:
            raise HearthwatchError(
                "an alert can be reopened only within "
                f"{REOPEN_S // MINUTE_S} minutes of a carer closing it"
            )
        _refuse_if_old(request, alerts)
        for alert in alerts:
            del self._closed[alert.id]
            reopened = replace(alert, by=request.by, via=request.via)
            self._alerts.sound(reopened, Reason.REOPENED)

    def asked(self, request: Request) -> None:
        for alert in self._alerts.addressed(request.room, request.alert_id):
            self._alerts.note_asked(alert)

    def ok(self, request: Request) -> None:
        """The resident says that all is well."""
        if request.alert_id is None:
            alerts = self._real_alerts_for(request.room)
        else:
            alerts = self._alerts.addressed(request.room, request.alert_id)
        for alert in alerts:
            if _needs_a_carer(alert):
                self._report(alert, "ok", "The resident has answered that they are OK")
            else:
                answered = replace(alert, via=request.via)
                self._alerts.close(answered, Reason.SAID_OK, RESIDENT)
        if not alerts and self._watcher.watch.concern is None:
            self._watcher.watch.confirmed_well(self._clock.now)
            self._watcher.after_change()

    def has_said_ok(self, alert_id: str) -> bool:
        """Whether the resident has done so during this alarm."""
        return f"{alert_id}/ok" in self._reported

    def help(self, request: Request) -> None:
        """A call for help always sounds, even if the alert that it names has closed."""
        alert = self._alerts.get(request.alert_id)
        if alert is None or alert.kind is AlertKind.TEST:
            candidates = [
                each
                for each in self._real_alerts_for(request.room)
                if each.state is AlertState.SUSPECTED or each.called_for_help
            ]
            alert = candidates[0] if candidates else None
        self._alerts.call_for_help(request.room, alert, RESIDENT)

    def _addressed(self, request: Request) -> list[Alert]:
        alerts = self._alerts.addressed(request.room, request.alert_id)
        if request.only_top and request.alert_id is None:
            alerts = self._alerts.open_alerts(request.room)[:1] or alerts
        _refuse_if_old(request, alerts)
        return alerts

    def _keep_for_reopening(self, alert: Alert, reason: Reason) -> None:
        for old_id in self._closed.keys() - {each.id for each in self.reopenable()}:
            del self._closed[old_id]
        self._closed[alert.id] = replace(
            alert,
            state=AlertState.CLEAR,
            reason=reason,
            due=self._clock.now + REOPEN_S,
            arrives_at=None,
        )

    def _real_alerts_for(self, room: str) -> list[Alert]:
        """A room's open alerts. For the home, those of every room."""
        alerts = self._alerts.open_alerts(None if room == HOME else room)
        return [alert for alert in alerts if alert.kind is not AlertKind.TEST]

    def _report_activity(self) -> None:
        watch = self._watcher.watch
        if self._alerts.is_empty or not watch.is_up_since(self._checked_activity_at):
            return
        self._checked_activity_at = self._clock.now
        for alert in self._alerts.open_alerts():
            if _needs_a_carer(alert) and watch.is_up_since(alert.raised):
                place = place_text(watch.whereabouts.room)
                self._report(alert, "moving", f"Somebody is moving about in {place}")

    def _report(self, alert: Alert, sign: str, text: str) -> None:
        key = f"{alert.id}/{sign}"
        if key in self._reported:
            return
        for old_key in list(self._reported):
            if self._alerts.get(old_key.partition("/")[0]) is None:
                del self._reported[old_key]
        self._reported[key] = True
        text += ". The alarm stays on until somebody has checked on them."
        notice = Notice(alert.room, NoticeKind.SIGN_OF_LIFE, text, alert.id)
        self._context.bus.emit(notice)
