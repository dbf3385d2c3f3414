"""Compares the alarms that the daemon raises with those that reach the outside."""

import json
from collections import Counter, deque

from hearthwatch.core.alerts import AlertState
from hearthwatch.core.events import AlertChanged, FallDetected
from hearthwatch.outputs.carers.composer import title_of
from parts import Inbox, Subscriber

QOS = 1
MAX_TITLES = 100
TOPICS = [
    ("hearthwatch/+/event", QOS),
    ("hearthwatch/+/alert", QOS),
    ("hearthwatch/+/+/availability", QOS),
]
ALARM_NOTIFICATION_TYPE = "failure"  # Apprise's word for the most urgent type


class Observer:
    """A listener inside the daemon, an MQTT subscriber, and a carer's service."""

    def __init__(self, broker):
        self.inbox = Inbox()
        self.fall_count = 0
        self.titles = deque(maxlen=MAX_TITLES)  # of the carer's latest messages
        self.alarms = set()  # the ids of all that the daemon has raised
        self.alarm_counts = Counter()  # by kind
        self.online_rooms = set()  # as MQTT tells it; each room has one sensor
        self._subscriber = Subscriber(broker.port, TOPICS)
        self._alarms_on_mqtt = set()
        self._alarms_at_carer = set()
        self._awaited_titles = {}  # by the alarm's id, which a message does not show

    def handle_event(self, event):
        if isinstance(event, FallDetected):
            self.fall_count += 1
        elif isinstance(event, AlertChanged) and event.alert.state is AlertState.ALARM:
            if event.alert.rings == 1:
                self.alarm_counts[event.alert.kind] += 1
            self.alarms.add(event.alert.id)
            self._awaited_titles[event.alert.id] = title_of(event.room, event.alert)
        elif isinstance(event, AlertChanged):
            self._awaited_titles.pop(event.alert.id, None)

    def read_messages(self):
        """It removes what it reads, so that its own memory does not grow."""
        while self._subscriber.messages:
            self._read_mqtt_message(self._subscriber.messages.pop(0))
        while self.inbox.received:
            notification = self.inbox.received.pop(0)
            self.titles.append(notification["title"])
            if notification["type"] == ALARM_NOTIFICATION_TYPE:
                self._note_alarm_at_carer(notification["title"])

    def is_delivered(self, alert_id):
        return alert_id in self._alarms_on_mqtt and alert_id in self._alarms_at_carer

    def undelivered_alarms(self):
        return [each for each in self.alarms if not self.is_delivered(each)]

    def close(self):
        self._subscriber.close()
        self.inbox.close()

    def _note_alarm_at_carer(self, title):
        """One message counts for one alarm: the oldest with that title."""
        for alert_id, awaited in self._awaited_titles.items():
            if awaited == title:
                self._alarms_at_carer.add(alert_id)
                del self._awaited_titles[alert_id]
                return

    def _read_mqtt_message(self, message):
        _, room, *_, subject = message.topic.split("/")
        if subject != "availability":
            fields = json.loads(message.text or "{}")  # empty for a removed room
            if fields.get("state") == AlertState.ALARM:
                self._alarms_on_mqtt.add(fields.get("alert_id", fields["id"]))
        elif message.text == "online":
            self.online_rooms.add(room)
        else:
            self.online_rooms.discard(room)
