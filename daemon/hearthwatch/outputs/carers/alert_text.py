"""What a message about an alert says: who, where, what is known now, and why."""

from datetime import datetime

from hearthwatch.core.alerts import AlertInfo, AlertKind, AlertState, Reason
from hearthwatch.core.commands import Interface
from hearthwatch.core.events import AvailabilityChanged
from hearthwatch.core.sensors import HOME
from hearthwatch.home.context import Context
from hearthwatch.home.explanations import duration_text, place_text
from hearthwatch.home.home import Home
from hearthwatch.outputs.carers.settings import Resident
from hearthwatch.outputs.wording import capitalised

MAX_ROOMS_LISTED = 4

# In all of these, {name} is the resident, and {carer} is whoever answered.
WHAT_HAPPENED = {
    AlertKind.FALL: "{name} may have fallen in {place} at {time}.",
    AlertKind.LYING: "{name} may be lying on the floor in {place}, since {time}.",
    AlertKind.INACTIVITY: "{name} may need help: {why}.",
    AlertKind.ABSENCE: "{name} may need help: {why}.",
    AlertKind.HELP: "{name} called for help in {place} at {time}.",
    AlertKind.POSSIBLE_HELP: (
        "{name} may have pressed the help button in {place} at {time}. The button is "
        "stuck on, so if nobody pressed it, close this as a false alarm."
    ),
    AlertKind.TEST: "This is only a test, sent at {time}. Nothing has happened.",
}
ALARM_REASONS = {
    Reason.NO_RECOVERY: "Nobody was seen to get up afterwards.",
    Reason.FELL_AND_LYING: "The floor then felt somebody lying on it.",
    Reason.STILL_AFTER_WALKING: "They got up and walked, but then stopped moving.",
    Reason.UNRESOLVED: "{carer} answered earlier, but has not said that all is well.",
    Reason.CALLED_FOR_HELP: "They have called for help.",
    Reason.REOPENED: "It had been closed, but {carer} has reopened it.",
    Reason.RECOVERED: "It was open before Hearthwatch restarted.",
}
ENDINGS = {
    Reason.RESOLVED: "{carer} says that it has been dealt with.",
    Reason.FALSE_ALARM: "{carer} says that it was a false alarm.",
    Reason.WALKED_AWAY: "{name} got up and walked. Please check on them all the same.",
    Reason.SAID_OK: "{name} has answered that they are OK.",
    Reason.UP_AND_ABOUT: "Somebody is up and about at home again.",
    Reason.SUPERSEDED: "A newer alert has taken its place.",
}


class AlertText:
    def __init__(
        self, context: Context, home: Home, resident: Resident, page_url: str | None
    ) -> None:
        self._context = context
        self._home = home
        self._resident = resident
        self._page_url = page_url

    def body(self, room: str, alert: AlertInfo) -> str:
        if alert.state is AlertState.CLEAR:
            lines = self._ended(room, alert)
        elif alert.state is AlertState.ACKNOWLEDGED:
            lines = [self._answer(room, alert), *self._situation(room, alert)]
        else:
            lines = self._situation(room, alert)
        return "\n".join(line for line in lines if line)

    def _ended(self, room: str, alert: AlertInfo) -> list[str]:
        ending = ENDINGS.get(alert.reason, "It is over.")
        if alert.why:
            earlier = "The alert of {time} said: {why}."
        else:
            earlier = "The alert of {time} was: {title}, in {place}."
        return [self._fill(ending, room, alert), self._fill(earlier, room, alert)]

    def _answer(self, room: str, alert: AlertInfo) -> str:
        if alert.kind is AlertKind.TEST:
            return "Your answer has arrived."
        text = self._fill("{carer} is on it.", room, alert)
        if alert.arrives_at:
            text += f" They expect to be there by {self._time(alert.arrives_at)}."
        current = self._home.alerts.get(alert.id)
        if current and current.due is not None:
            time = self._time(self._context.clock.date_of(current.due))
            text += f" Unless it is closed by {time}, the alarm sounds again."
        return text

    def _situation(self, room: str, alert: AlertInfo) -> list[str]:
        lines = [self._fill(WHAT_HAPPENED[alert.kind], room, alert)]
        if alert.kind is not AlertKind.TEST:
            reason = ALARM_REASONS.get(alert.reason, "")
            is_repetition = alert.kind is AlertKind.HELP and alert.rings == 1
            if not is_repetition:
                lines.append(self._fill(reason, room, alert))
            lines += [self._asked(alert), self._last_movement(), self._sensors_down()]
        if self._resident.address:
            lines.append(f"Address: {self._resident.address}")
        if self._resident.phone:
            lines.append(f"Phone: {self._resident.phone}")
        if self._page_url:
            lines.append(f"More at {self._page_url}")
        return lines

    def _fill(self, template: str, room: str, alert: AlertInfo) -> str:
        current = self._home.alerts.get(alert.id)
        # How long it has lasted is part of why, and a repeat may come hours later.
        why = self._home.alerts.explain(current) if current else alert.why
        text = template.format(
            name=self._resident.name or "the resident",
            carer=_answerer(alert),
            place=place_text(None if room == HOME else room),
            time=self._time(alert.since),
            title=alert.kind.rules.title.lower(),
            why=why or alert.kind.rules.title.lower(),
        )
        return capitalised(text)

    def _asked(self, alert: AlertInfo) -> str:
        current = self._home.alerts.get(alert.id)
        if self._home.answers.has_said_ok(alert.id):
            return "Since the alarm began, they have answered that they are OK."
        if not current or current.called_for_help or alert.kind is AlertKind.ABSENCE:
            return ""
        if not alert.asked:
            return "They were not asked whether all is well."
        how_often = "once" if alert.asked == 1 else "twice"
        return f"They were asked {how_often} whether all is well, and did not answer."

    def _last_movement(self) -> str:
        whereabouts = self._home.watcher.watch.whereabouts
        if whereabouts.last_movement is None:
            return ""
        clock = self._context.clock
        time = self._time(clock.date_of(whereabouts.last_movement))
        ago = duration_text(max(clock.now - whereabouts.last_movement, 0))
        text = f"The last movement was at {time}, {ago} ago."
        if whereabouts.room:
            text += f" They were last seen in {place_text(whereabouts.room)}."
        return text

    def _sensors_down(self) -> str:
        rooms = {
            state.room
            for state in self._context.bus.states()
            if isinstance(state, AvailabilityChanged) and not state.state
        }
        if not rooms:
            return ""
        places = [place_text(room) for room in sorted(rooms)]
        if len(places) > MAX_ROOMS_LISTED:
            listing = f"{len(places)} rooms"
        else:
            listing = " and in ".join(places)
        return f"A sensor is not working in {listing}, so movement may be missed."

    def _time(self, moment: datetime) -> str:
        now = self._context.clock.calendar()
        moment = moment.astimezone(now.tzinfo)
        if moment.date() == now.date():
            return f"{moment:%H:%M}"
        return f"{moment:%H:%M on %A}"


def _answerer(alert: AlertInfo) -> str:
    """Over MQTT the sender chooses the name, so it says what it came through."""
    name = alert.person or "somebody"
    if alert.via in (None, Interface.NOTIFICATION):
        return name
    return f"{name} (through {alert.via})"
