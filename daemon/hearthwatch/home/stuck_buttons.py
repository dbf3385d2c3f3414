"""Help buttons whose flag never clears, so that a press looks like a routine report.

A message that is not expected opens an alert. If the button has proved to send such
messages by itself, the least likely of them give carers a notice instead.
"""

from dataclasses import dataclass, replace

from hearthwatch.core.alerts import AlertKind, AlertState, Reason
from hearthwatch.core.clock import MINUTE_S
from hearthwatch.core.events import AlertChanged, Event, Notice
from hearthwatch.core.findings import HelpFlagRepeated
from hearthwatch.core.notices import NoticeKind
from hearthwatch.core.sensors import SensorId
from hearthwatch.home.alerts import Alerts
from hearthwatch.home.context import Context
from hearthwatch.home.explanations import place_text
from hearthwatch.home.report_rhythm import MAX_PERIOD_S, Rhythm
from hearthwatch.home.watcher import Watcher

MAX_FALSE_ALERTS = 2
MIN_STILL_S = 2 * MINUTE_S  # somebody who has moved since may have reached for it
WHY = "the help button may have been pressed. It is stuck on, so this is not certain"
NOTICE = (
    "The help button in {place} has sent a message that could be a press. It is stuck "
    "on and has raised false alarms, so this one is not sounding. Check on them if in "
    "doubt, and have the button reset or replaced."
)


@dataclass(frozen=True)
class _Button:
    rhythm: Rhythm
    false_alerts: int = 0  # that its rhythm does not explain
    alert_id: str | None = None  # its latest


class StuckButtons:
    def __init__(self, context: Context, watcher: Watcher, alerts: Alerts) -> None:
        self._context = context
        self._watcher = watcher
        self._alerts = alerts
        self._buttons = context.stores.open("stuck_buttons", _Button)
        context.bus.subscribe(self._count_false_alert)

    def handle_message(self, sensor: SensorId, message: HelpFlagRepeated) -> None:
        key = str(sensor)
        button = self._record_message(key)
        if button.rhythm.is_routine or self._is_calling_for_help(sensor.room):
            return
        if self._is_unlikely_press(button, message):
            text = NOTICE.format(place=place_text(sensor.room))
            notice = Notice(sensor.room, NoticeKind.UNSURE_PRESS, text, key)
            self._context.bus.emit(notice)
        else:
            alert_id = self._alerts.suspect_briefly(
                sensor.room, AlertKind.POSSIBLE_HELP, WHY
            )
            self._buttons[key] = replace(button, alert_id=alert_id)

    def _record_message(self, key: str) -> _Button:
        now = self._context.clock.calendar().timestamp()
        button = self._buttons.get(key)
        if button is None or now - button.rhythm.bursts[-1].at > MAX_PERIOD_S:
            button = _Button(Rhythm())
        rhythm = button.rhythm.with_message(now)
        had_routine = any(burst.is_on_time for burst in button.rhythm.bursts)
        if rhythm.is_routine and not had_routine:
            button = replace(button, false_alerts=0)
        self._buttons[key] = replace(button, rhythm=rhythm)
        return self._buttons[key]

    def _is_calling_for_help(self, room: str) -> bool:
        return any(
            alert.is_for_help and alert.state is not AlertState.ACKNOWLEDGED
            for alert in self._alerts.open_alerts(room)
        )

    def _is_unlikely_press(self, button: _Button, message: HelpFlagRepeated) -> bool:
        if button.false_alerts < MAX_FALSE_ALERTS or button.rhythm.has_extra_message:
            return False
        return message.has_new_readings or self._is_fast_asleep()

    def _is_fast_asleep(self) -> bool:
        watch = self._watcher.watch
        clock = self._context.clock
        moved_at = watch.whereabouts.last_movement
        if moved_at is not None and clock.now - moved_at < MIN_STILL_S:
            return False
        return watch.is_asleep_at_night(clock.time_of_day(clock.now))

    def _count_false_alert(self, event: Event) -> None:
        if not isinstance(event, AlertChanged):
            return
        if event.alert.reason not in (Reason.FALSE_ALARM, Reason.SAID_OK):
            return
        for key, button in list(self._buttons.items()):
            if button.alert_id == event.alert.id:
                self._buttons[key] = _Button(button.rhythm, button.false_alerts + 1)
