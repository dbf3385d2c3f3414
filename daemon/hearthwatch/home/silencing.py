"""Tells carers of whatever stops an alarm from reaching them."""

from dataclasses import dataclass
from datetime import date

from hearthwatch.core.alerts import Reason
from hearthwatch.core.clock import HOUR_S
from hearthwatch.core.commands import Request, signature
from hearthwatch.core.events import AlertChanged, Event, Notice
from hearthwatch.core.notices import NoticeKind
from hearthwatch.core.sensors import HOME
from hearthwatch.home.context import Context
from hearthwatch.home.explanations import place_text
from hearthwatch.home.trial import Trial
from hearthwatch.home.watcher import Watcher

ANSWER_TEXTS = {
    Reason.ACKNOWLEDGED: "acknowledged",
    Reason.RESOLVED: "marked as resolved",
    Reason.FALSE_ALARM: "marked as a false alarm",
}
# Each OK restarts the timers, so a stuck button or a looping automation could put off
# an alarm for ever. Carers hear of this many with no activity between them.
UNSEEN_OKS = 3
MIN_UNSEEN_OK_SPAN_S = HOUR_S / 2  # pressing a button thrice is one answer
REMINDER_S = 6 * HOUR_S


@dataclass(frozen=True)
class _UnseenOks:
    count: int
    last_at: float
    tell_at: float


@dataclass(frozen=True)
class _Switches:
    """The settings that can stop alarms."""

    carers: tuple[str, ...]
    rooms: tuple[str, ...]
    trial_until: date | None
    watches_routine: bool


class Silencing:
    def __init__(self, context: Context, watcher: Watcher, trial: Trial) -> None:
        self._context = context
        self._clock = context.clock
        self._watcher = watcher
        self._trial = trial
        self._oks = context.stores.slot("silencing", "oks", _UnseenOks)
        self._switches = context.stores.slot("silencing", "switches", _Switches)
        context.bus.subscribe(self._handle_event)
        self.check_settings_soon()

    def check_settings_soon(self) -> None:
        """By a timer, so that the outputs have the new settings too."""
        self._clock.call_in("silencing", 0, self._check_settings)

    def note_ok(self, request: Request) -> None:
        now = self._clock.now
        oks = self._oks.get()
        if oks is None or self._watcher.watch.is_up_since(oks.last_at):
            oks = _UnseenOks(0, now, tell_at=now + MIN_UNSEEN_OK_SPAN_S)
        count = oks.count + 1
        tell_at = oks.tell_at
        if count >= UNSEEN_OKS and now >= tell_at:
            tell_at = now + REMINDER_S
            text = (
                f'"I am OK" has been answered {count} times, last'
                f"{signature(request.by, request.via)}, but nobody has been seen "
                "moving about. Each answer puts off the alarm, so check on them."
            )
            self._context.bus.emit(Notice(HOME, NoticeKind.SILENCED, text))
        self._oks.set(_UnseenOks(count, now, tell_at))

    def _handle_event(self, event: Event) -> None:
        """Once an alert has rung, those who were called hear how it was answered."""
        if not isinstance(event, AlertChanged):
            return
        alert = event.alert
        if alert.rings or not alert.reason.is_carers_answer:
            return
        text = (
            f"An alert in {place_text(event.room)} ({alert.kind.rules.title.lower()}) "
            f"was {ANSWER_TEXTS[alert.reason]}{signature(alert.by, alert.via)}, "
            "before any carer had been called."
        )
        self._context.bus.emit(Notice(event.room, NoticeKind.SILENCED, text, alert.id))

    def _check_settings(self) -> None:
        config = self._context.config
        before = self._switches.get()
        after = _Switches(
            carers=tuple(config.carers),
            rooms=tuple(sorted({sensor.id.room for sensor in config.sensors})),
            trial_until=self._trial.until(),
            watches_routine=config.inactivity.enabled,
        )
        self._switches.set(after)
        # Carers who have never been promised an alarm lose nothing.
        if before is None or not before.carers or before.trial_until:
            return
        if after.trial_until:
            self._tell_of_settings(
                f"Trial mode is on until {after.trial_until:%a %d %b}. Until then, "
                "you are told only of calls for help."
            )
        elif before.watches_routine and not after.watches_routine:
            self._tell_of_settings(
                "Inactivity alarms are off. Falls and calls for help still reach you."
            )
        for room in _removed(before.rooms, after.rooms):
            self._tell_of_settings(f"Nothing watches {place_text(room)} any more.")
        for carer in _removed(before.carers, after.carers):
            self._tell_of_settings(
                f"{carer} no longer gets the alarms. Make sure that they know."
            )

    def _tell_of_settings(self, text: str) -> None:
        text = f"The settings were changed. {text}"
        self._context.bus.emit(Notice(HOME, NoticeKind.MUTED, text))


def _removed(before: tuple[str, ...], after: tuple[str, ...]) -> list[str]:
    """If there are as many as before, one has only been renamed or replaced."""
    if len(after) >= len(before):
        return []
    return [name for name in before if name not in after]
