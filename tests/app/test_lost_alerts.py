"""Taking back from the broker what the journal has lost."""

from contextlib import nullcontext
from types import SimpleNamespace

from hearthwatch.app.lost_alerts import LostAlerts
from hearthwatch.core.events import TopAlertChanged
from hearthwatch.core.findings import Fall
from hearthwatch.outputs.mqtt_payloads import state_payloads
from house import House


def open_ids(house):
    return {alert.id for alert in house.home.alerts.open_alerts()}


def test_an_alarm_behind_a_newer_one_is_taken_back_too():
    before = House()
    before.command("help")
    before.see(Fall, 0.9)
    before.wait(20)
    payload = state_payloads(before.state(TopAlertChanged))["alert"].encode()

    after = House()
    lost_alerts = LostAlerts(after.home, after.stores)
    connection = SimpleNamespace(
        settings=SimpleNamespace(base_topic="base"), watched=lambda *_: nullcontext()
    )
    with lost_alerts.watching(connection):
        lost_alerts.handle_message("base/den/alert", payload, is_old=True)
    assert len(open_ids(before)) == 2
    assert open_ids(after) == open_ids(before)
