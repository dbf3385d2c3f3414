"""Which messages wait for each carer, and when each is tried. It does no I/O.

One message waits for each carer and subject, and it is always the latest. So after an
outage a carer gets what is true now.
"""

import math
from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from uuid import uuid4

import structlog

from hearthwatch.core.alerts import AlertInfo, AlertKind, AlertState, Reason
from hearthwatch.core.clock import DAY_S, HOUR_S, MINUTE_S
from hearthwatch.core.events import Notice
from hearthwatch.home.context import Context
from hearthwatch.outputs.carers.messages import Letter, Waiting
from hearthwatch.outputs.carers.outcomes import Outcome, Result

MAX_WAITING = 1000  # beyond this, only news of alerts is queued

MIN_RETRY_S = 2
MAX_QUICK_RETRY_S = 30  # for an alarm, or a service that cannot be reached
MAX_SLOW_RETRY_S = HOUR_S
GIVE_UP_AFTER_S = DAY_S
# These may be duplicates, so they are few.
UNCONFIRMED_RETRIES_S = (2 * MINUTE_S, 30 * MINUTE_S)
UNCONFIRMED_ALARM_RETRY_S = 5  # and three times as long after each further try

# Technical notices are gathered for this share of `unwatched_minutes`. The wait doubles
# for each recent message, so that a sensor that comes and goes causes few of them.
GATHER_SHARE = 0.2
MAX_GATHER_DOUBLINGS = 5
RECENT_S = 6 * HOUR_S

log = structlog.get_logger()


@dataclass(frozen=True)
class _ReleasedRow:
    carer: str
    letter: Letter


@dataclass
class _Schedule:
    due: float
    failing_since: float | None = None
    unconfirmed: int = 0


@dataclass(frozen=True)
class Batch:
    """What goes to a carer as one message. Only technical notices share one."""

    carer: str
    rows: dict[str, Waiting]

    @property
    def first(self) -> Waiting:
        return next(iter(self.rows.values()))


@dataclass
class _Line:
    """What is known of one carer's service in this run."""

    sending: list[Batch] = field(default_factory=list)
    technical_sent_at: deque[float] = field(
        default_factory=lambda: deque(maxlen=MAX_GATHER_DOUBLINGS)
    )


class MessageQueue:
    def __init__(self, context: Context, is_ringing: Callable[[str], bool]) -> None:
        """`is_ringing` takes an alert's id."""
        self._context = context
        self._clock = context.clock
        self._waiting = context.stores.open("messages", Waiting)
        self._fingerprints = context.stores.open("carer_fingerprints", str)
        self._lines: dict[str, _Line] = {}
        self._take_over_first_release(is_ringing)
        self._schedules = {key: _Schedule(self._clock.now) for key in self._waiting}

    def set_carers(
        self, fingerprints: Mapping[str, str], leaving: Collection[str]
    ) -> None:
        """Takes each carer's name, and what identifies their url.

        Those who are `leaving` get only the news that they have been removed.
        """
        for key, waiting in list(self._waiting.items()):
            if waiting.is_farewell:
                if waiting.carer not in leaving:
                    self._remove(key)
                continue
            if waiting.carer in fingerprints:
                self._schedules[key].due = self._clock.now  # the url may be mended
                continue
            self._remove(key)
            heir = self._heir(waiting, fingerprints)
            if heir is not None:
                self._put(replace(waiting, carer=heir), self._clock.now)
        for name in self._fingerprints.keys() - fingerprints.keys():
            del self._fingerprints[name]
        self._fingerprints.update(fingerprints)

    def add(self, waiting: Waiting) -> None:
        if waiting.alert_id is None and len(self._waiting) >= MAX_WAITING:
            log.error("too many messages are waiting", carer=waiting.carer)
        elif waiting.is_technical:
            self._put(waiting, self._end_of_gathering(waiting.carer))
        else:
            self._put(waiting, self._clock.now)

    def update_alert(self, alert: AlertInfo) -> None:
        """Bring whatever still waits about this alert up to date."""
        for key, waiting in list(self._waiting.items()):
            about = waiting.about
            if isinstance(about, Notice):
                is_over = alert.state is AlertState.CLEAR and about.subject == alert.id
                if is_over and about.kind.rules.ends_with_alert:
                    self._remove(key)
            elif waiting.alert_id == alert.id:
                is_test = alert.kind is AlertKind.TEST
                if is_test and alert.state is AlertState.ACKNOWLEDGED:
                    continue  # each carer answers a test for themselves
                if is_test and alert.reason in (Reason.EXPIRED, Reason.SUPERSEDED):
                    self._remove(key)
                else:
                    self._put(replace(waiting, about=alert), self._clock.now)

    def alarm_waits(self, carer: str, alert_id: str) -> bool:
        waiting = self._waiting.get(f"{alert_id}/{carer}")
        return waiting is not None and waiting.is_alarm

    def technical_rows(self, carer: str) -> dict[str, Waiting]:
        return {
            key: waiting
            for key, waiting in self._waiting.items()
            if waiting.carer == carer and waiting.is_technical
        }

    def take_due(self) -> list[Batch]:
        """What is to be sent now. Each must then be given to `settle`."""
        batches = []
        for key in sorted(self._waiting, key=lambda key: self._schedules[key].due):
            waiting = self._waiting[key]
            if self._schedules[key].due <= self._clock.now and self._can_send(key):
                rows = {key: waiting}
                if waiting.is_technical:
                    rows = self.technical_rows(waiting.carer)
                batch = Batch(waiting.carer, rows)
                self._line(waiting.carer).sending.append(batch)
                batches.append(batch)
        return batches

    def next_due(self) -> float | None:
        """When `take_due` has more to give, if nothing is added or settled first."""
        keys = filter(self._can_send, self._waiting)
        return min((self._schedules[key].due for key in keys), default=None)

    def settle(self, batch: Batch, outcome: Outcome) -> None:
        line = self._line(batch.carer)
        line.sending.remove(batch)
        is_delivered = outcome.result is Result.DELIVERED
        for key, waiting in batch.rows.items():
            if self._waiting.get(key) != waiting:
                continue  # newer news has replaced it
            if is_delivered:
                self._remove(key)
            else:
                self._plan_retry(key, outcome.result)
        if is_delivered:
            self._hurry_failed(batch.carer)
        may_have_arrived = is_delivered or outcome.result is Result.UNCONFIRMED
        if may_have_arrived and batch.first.is_technical:
            line.technical_sent_at.append(self._clock.now)

    def _take_over_first_release(self, is_ringing: Callable[[str], bool]) -> None:
        """It stored each message as text, and kept an alarm's even after its end."""
        rows = self._context.stores.open("letters", _ReleasedRow)
        for row in rows.values():
            letter = row.letter
            if letter.alarm_id is not None and not is_ringing(letter.alarm_id):
                letter = Letter(letter.room, f"Earlier: {letter.title}", letter.body)
            waiting = Waiting(row.carer, letter.room, letter, self._clock.now)
            self._waiting[_key(waiting)] = waiting
        rows.clear()

    def _heir(self, waiting: Waiting, fingerprints: Mapping[str, str]) -> str | None:
        """Who gets a message whose carer's name is no longer in the settings."""
        old_fingerprint = self._fingerprints.get(waiting.carer)
        for name, fingerprint in fingerprints.items():
            if fingerprint == old_fingerprint:
                return name
        if waiting.is_alarm:
            return next(iter(fingerprints), None)
        return None

    def _put(self, waiting: Waiting, due: float) -> None:
        key = _key(waiting)
        earlier = self._waiting.get(key)
        # A repeat keeps the row, so that a sending in progress counts for it too.
        if earlier is None or replace(earlier, queued=waiting.queued) != waiting:
            self._waiting[key] = waiting
        self._schedules[key] = _Schedule(due)

    def _remove(self, key: str) -> None:
        del self._waiting[key]
        del self._schedules[key]

    def _line(self, carer: str) -> _Line:
        if carer not in self._lines:
            self._lines[carer] = _Line()
        return self._lines[carer]

    def _can_send(self, key: str) -> bool:
        """One alarm and one other message at a time, so that none holds up an alarm."""
        waiting = self._waiting[key]
        return not any(
            key in batch.rows or batch.first.is_alarm == waiting.is_alarm
            for batch in self._line(waiting.carer).sending
        )

    def _end_of_gathering(self, carer: str) -> float:
        now = self._clock.now
        line = self._line(carer)
        recent = [time for time in line.technical_sent_at if now - time < RECENT_S]
        unwatched_s = self._context.config.alerts.unwatched_minutes * MINUTE_S
        end = now + GATHER_SHARE * unwatched_s * math.pow(2, len(recent))
        # A group that is being gathered keeps its time, however often its news changes.
        dues = [self._schedules[key].due for key in self.technical_rows(carer)]
        return min([end, *(due for due in dues if due > now)])

    def _plan_retry(self, key: str, result: Result) -> None:
        waiting = self._waiting[key]
        schedule = self._schedules[key]
        now = self._clock.now
        if schedule.failing_since is None:
            schedule.failing_since = now
        if result is Result.UNCONFIRMED:
            schedule.unconfirmed += 1
            delay = _unconfirmed_delay(waiting, schedule.unconfirmed)
        else:
            delay = _undelivered_delay(waiting, result, now - schedule.failing_since)
        if delay is None:
            log.error("a notification is given up", carer=waiting.carer)
            self._remove(key)
        else:
            schedule.due = now + delay

    def _hurry_failed(self, carer: str) -> None:
        """The service works again, so what surely did not arrive need not wait."""
        for key, waiting in self._waiting.items():
            schedule = self._schedules[key]
            has_failed = schedule.failing_since is not None
            if waiting.carer == carer and has_failed and not schedule.unconfirmed:
                schedule.due = self._clock.now


def _key(waiting: Waiting) -> str:
    """Messages with the same key replace each other."""
    about = waiting.about
    if waiting.alert_id is not None:
        subject = waiting.alert_id
    elif isinstance(about, Notice) and about.kind.rules.matter is not None:
        subject = f"{about.kind.rules.matter.name}/{about.room}/{about.subject}"
    else:
        subject = uuid4().hex
    return f"{subject}/{waiting.carer}"


def _unconfirmed_delay(waiting: Waiting, count: int) -> float | None:
    """None means that it is not tried again."""
    if waiting.is_alarm:
        return UNCONFIRMED_ALARM_RETRY_S * math.pow(3, count - 1)
    if count > len(UNCONFIRMED_RETRIES_S):
        return None
    return UNCONFIRMED_RETRIES_S[count - 1]


def _undelivered_delay(
    waiting: Waiting, result: Result, failing_s: float
) -> float | None:
    """None means that it is not tried again."""
    if failing_s >= GIVE_UP_AFTER_S and not waiting.is_alarm:
        return None
    delay = max(failing_s / 2, MIN_RETRY_S)
    if waiting.is_alarm or result is Result.UNREACHABLE:
        return min(delay, MAX_QUICK_RETRY_S)
    return min(delay, MAX_SLOW_RETRY_S)
