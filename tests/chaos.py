"""Alerts raised while the daemon and the broker are killed at random."""

import json
import random
import re
import time
from collections import defaultdict
from contextlib import ExitStack, closing

from parts import Daemon, Inbox, Mosquitto, Subscriber, pour, until
from scenes import csi_room, fall

ROOMS = [f"room{number}" for number in range(20)]


def survive(folder, alerts, seed):
    """The alerts raised, what the subscriber and the carer heard, and the kills. It fails if an alarm is lost."""
    rng, raised, kills = random.Random(seed), {}, defaultdict(int)
    with ExitStack() as stack:
        broker, inbox = (stack.enter_context(closing(part)) for part in (Mosquitto(folder), Inbox()))
        mqtt = stack.enter_context(closing(Subscriber(broker.port)))
        settings = (
            "[alerts]\ngrace_seconds = 0.5\n" + inbox.carer("carer") + "".join(csi_room(folder, r) for r in ROOMS)
        )
        daemon = stack.enter_context(closing(Daemon(folder, settings, broker)))
        broker_up = True
        for number in range(alerts):
            room = ROOMS[number % len(ROOMS)]
            pattern = re.compile(rf"Fall: suspected +id=(\w+) room={room}$", re.M)
            until((folder / room).is_fifo)
            with (folder / room).open("wb") as fifo:
                pour(fifo, fall())
                raised[until(lambda: set(pattern.findall(daemon.log)) - raised.keys()).pop()] = room  # noqa: B023
            time.sleep(rng.choice([0, 0, rng.uniform(0, 0.8)]))
            if rng.random() < 0.3:
                kills["broker"] += broker_up
                broker.close() if broker_up else broker.start()
                broker_up = not broker_up
            if rng.random() < 0.3:
                kills["daemon"] += 1
                daemon.close()
                daemon.start()
            if number % len(ROOMS) == len(ROOMS) - 1 or number == alerts - 1:
                if not broker_up:
                    broker.start()
                broker_up = True
                _answer(mqtt, inbox, raised)
        return raised, _heard(mqtt), inbox.received, dict(kills)


def _heard(mqtt):
    """The times given for each alert that was seen as an alarm, in an event or as a room's retained alert."""
    times = defaultdict(set)
    for message in list(mqtt.messages):
        if (
            message.topic.endswith(("/alert", "/event"))
            and (fields := json.loads(message.text)).get("state") == "alarm"
        ):
            times[fields.get("alert_id", fields["id"])].add(fields["since"])
    return times


def _answer(mqtt, inbox, raised):
    until(lambda: raised.keys() <= _heard(mqtt).keys(), 60, "every alarm on MQTT")
    until(lambda: all(key in str(inbox.received) for key in raised), 120, "every alarm at the carer's")
    for room in set(raised.values()):
        until(lambda room=room: mqtt.publish(f"{room}/command", "resolve") or '"clear"' in mqtt.latest(f"{room}/alert"))
