"""Takes back from the broker an open alert that the journal has lost."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pydantic import BaseModel, TypeAdapter, ValidationError

from hearthwatch.core.alerts import AlertInfo, AlertKind, AlertState, Reason
from hearthwatch.core.store import Stores
from hearthwatch.home.home import Home
from hearthwatch.transports.mqtt import MqttConnection

MAX_CLOSED_IDS = 200
ALERT_ID = re.compile("[0-9a-f]{32}")

_ALERT = TypeAdapter(AlertInfo)


class _Others(BaseModel):
    others: tuple[AlertInfo, ...] = ()


class LostAlerts:
    """Reads what the last run left on each alert topic, before it is overwritten."""

    def __init__(self, home: Home, stores: Stores) -> None:
        self._home = home
        # The broker may not have heard that these were closed.
        self._closed = stores.open("closed_alerts", bool)
        self._rooms: dict[str, str] = {}  # by topic
        self._seen_topics: set[str] = set()
        home.alerts.listeners.append(self._note_closed)

    @contextmanager
    def watching(self, connection: MqttConnection) -> Iterator[None]:
        with ExitStack() as stack:
            for room in self._home.places():
                topic = f"{connection.settings.base_topic}/{room}/alert"
                self._rooms[topic] = room
                stack.enter_context(connection.watched(topic, self))
            yield

    def handle_message(self, topic: str, payload: bytes, is_old: bool) -> None:
        is_from_last_run = is_old and topic not in self._seen_topics
        self._seen_topics.add(topic)
        if not is_from_last_run:
            return
        for alert in _open_alerts(payload):
            if alert.id not in self._closed:
                self._home.alerts.recover(self._rooms[topic], alert)

    def subscribed(self, topic: str) -> None:
        pass

    def lost(self, topic: str, reason: str) -> None:
        pass

    def _note_closed(self, alert: AlertInfo) -> None:
        if alert.reason is Reason.REOPENED:
            self._closed.pop(alert.id, None)
        if alert.state is AlertState.CLEAR:
            self._closed[alert.id] = True
        if len(self._closed) > MAX_CLOSED_IDS:
            oldest = next(iter(self._closed))
            del self._closed[oldest]


def _open_alerts(payload: bytes) -> list[AlertInfo]:
    try:
        top = _ALERT.validate_json(payload)
        others = _Others.model_validate_json(payload).others
    except ValidationError:
        return []
    return [
        alert
        for alert in (top, *others)
        if alert.state is not AlertState.CLEAR
        and alert.kind is not AlertKind.TEST
        and ALERT_ID.fullmatch(alert.id)
    ]
