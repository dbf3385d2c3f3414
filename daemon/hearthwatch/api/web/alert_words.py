"""An alert in a carer's words: what it is, and what last happened to it."""

from hearthwatch.core.alerts import AlertInfo, AlertKind, AlertState, Reason
from hearthwatch.core.sensors import HOME
from hearthwatch.home.explanations import place_text
from hearthwatch.outputs.wording import REASON_TEXTS, capitalised

TITLES = {AlertKind.FALL: "Possible fall", AlertKind.TEST: "Test alarm"}
PLACELESS_KINDS = (AlertKind.ABSENCE, AlertKind.TEST)


def sentence(text: str) -> str:
    return f"{capitalised(text)}."


def title_of(room: str, alert: AlertInfo) -> str:
    title = TITLES.get(alert.kind, alert.kind.rules.title)
    if room == HOME or alert.kind in PLACELESS_KINDS:
        return title
    return f"{title} in {place_text(room)}"


def answerer_of(alert: AlertInfo) -> str:
    return alert.person or "Somebody"


def latest_step(alert: AlertInfo) -> str:
    who = answerer_of(alert)
    match alert.reason:
        case Reason.ACKNOWLEDGED if alert.arrives_at:
            return f"{who} is on the way."
        case Reason.ACKNOWLEDGED:
            return f"{who} is on it."
        case Reason.RESOLVED:
            return f"{who} marked it as resolved."
        case Reason.FALSE_ALARM:
            return f"{who} marked it as a false alarm."
        case Reason.REOPENED:
            return f"{who} reopened it."
        case Reason.UNRESOLVED:
            return f"{who} answered, but has not closed it."
        case reason if reason in REASON_TEXTS:
            return sentence(REASON_TEXTS[reason])
    if alert.state is AlertState.ALARM:
        return "It became an alarm."
    return "Hearthwatch noticed it."
