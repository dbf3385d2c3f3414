"""The words of what carers are sent."""

from collections.abc import Sequence

from hearthwatch.core.alerts import AlertInfo, AlertKind, AlertState
from hearthwatch.core.clock import MINUTE_S
from hearthwatch.core.events import Notice
from hearthwatch.core.notices import Loudness
from hearthwatch.core.sensors import HOME
from hearthwatch.home.context import Context
from hearthwatch.home.home import Home
from hearthwatch.outputs.carers.alert_text import AlertText
from hearthwatch.outputs.carers.messages import Letter, Message, Waiting
from hearthwatch.outputs.carers.settings import Resident
from hearthwatch.outputs.wording import capitalised, state_text

LATE_S = 10 * MINUTE_S  # a notice that has waited longer says when it is from
MAX_GROUP_CHARACTERS = 900  # Pushover takes 1024


class Composer:
    def __init__(
        self, context: Context, home: Home, resident: Resident, page_url: str | None
    ) -> None:
        self._clock = context.clock
        self._resident = resident
        self._alert_text = AlertText(context, home, resident, page_url)

    def compose(self, rows: Sequence[Waiting]) -> Message:
        """One message. Several rows must all be notices."""
        waiting = rows[0]
        about = waiting.about
        if isinstance(about, Notice):
            return self._compose_notices(rows)
        loudness = Loudness.QUIET if waiting.is_quiet else Loudness.NORMAL
        if waiting.is_alarm:
            loudness = Loudness.ALARM
        if isinstance(about, Letter):
            return Message(about.title, about.body, loudness)
        title = self._with_name(title_of(waiting.room, about))
        return Message(title, self._alert_text.body(waiting.room, about), loudness)

    def _compose_notices(self, rows: Sequence[Waiting]) -> Message:
        faults = []
        recoveries = []
        notices = []
        for waiting in rows:
            notice = waiting.about
            assert isinstance(notice, Notice)
            notices.append(notice)
            line = notice.text
            if self._clock.now - waiting.queued > LATE_S:
                line = f"{self._clock.date_of(waiting.queued):%a %H:%M}: {line}"
            if notice.kind.rules.ends_fault:
                recoveries.append(line)
            else:
                faults.append(line)
        first = notices[0]
        if len(notices) == 1:
            title = title_of(first.room, first)
        else:
            title = _group_title(len(faults), len(recoveries))
        body = _fit(faults + recoveries)
        return Message(self._with_name(title), body, first.kind.rules.loudness)

    def _with_name(self, title: str) -> str:
        return f"{title} ({self._resident.name})" if self._resident.name else title


def title_of(room: str, about: AlertInfo | Notice) -> str:
    if isinstance(about, Notice):
        return "Hearthwatch: " + about.kind.rules.title.format(room=room)
    place = "the home" if room == HOME else room
    title = f"{_headline(about)}: {about.kind.rules.title.lower()}"
    if about.kind is not AlertKind.ABSENCE:
        title += f" in {place}"
    return f"TEST {title}" if about.kind is AlertKind.TEST else title


def _headline(alert: AlertInfo) -> str:
    if alert.state is AlertState.ACKNOWLEDGED and alert.person:
        return f"{alert.person} is {'on the way' if alert.arrives_at else 'on it'}"
    return capitalised(state_text(alert.state))


def _group_title(faults: int, recoveries: int) -> str:
    parts = []
    if faults:
        parts.append("1 fault" if faults == 1 else f"{faults} faults")
    if recoveries:
        works = "thing works" if recoveries == 1 else "things work"
        parts.append(f"{recoveries} {works} again")
    return "Hearthwatch: " + ", and ".join(parts)


def _fit(lines: list[str]) -> str:
    """As many of the lines as fit in one message."""
    text = lines[0]
    for shown, line in enumerate(lines[1:], start=1):
        if len(text) + len(line) > MAX_GROUP_CHARACTERS:
            return f"{text}\nAnd {len(lines) - shown} more: see the web page."
        text += f"\n{line}"
    return text
