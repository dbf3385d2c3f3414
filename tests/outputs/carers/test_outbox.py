"""Carers get what is true now, and are not flooded."""

import json
import random
from dataclasses import replace

import pytest

from family import FakeService, cared_for
from hearthwatch.core.events import Notice
from hearthwatch.core.notices import Interest, Loudness, NoticeKind
from hearthwatch.outputs.carers import outcomes
from house import HOUR, House

ALARM = "ALARM: fall in den"
CLEARED = "Cleared: fall in den"
FAILURES = [outcomes.UNREACHABLE, outcomes.UNCONFIRMED, outcomes.refusal(500)]
QUIET_HOME = {"inactivity": {"enabled": False}}


def report(house, kind, sensor="csi"):
    house.bus.emit(Notice("den", kind, f"{sensor} is {kind}.", sensor))


async def test_a_service_that_delivers_without_confirming_causes_few_copies():
    async with cared_for(House(carers=["anna"], **QUIET_HOME)) as family:
        family["anna"].outcome = outcomes.UNCONFIRMED
        await family.fall()
        family.house.command("resolve")
        await family.wait(30 * HOUR, step=60)
        assert family["anna"].titles == [ALARM, CLEARED, CLEARED, CLEARED]
        assert "did not confirm" in family.outbox.warnings()[0]


async def test_a_message_that_reached_some_recipients_is_not_sent_again():
    async with cared_for(House()) as family:
        family["first"].outcome = outcomes.PARTLY_DELIVERED
        await family.fall()
        await family.wait(1)
        assert family["second"].titles == [ALARM]
        family.house.command("resolve")
        await family.wait(HOUR, step=60)
        assert family["first"].titles.count(CLEARED) == 1
        assert "only some" in family.outbox.warnings()[0]


@pytest.mark.parametrize("failure", FAILURES)
async def test_only_an_open_alarm_is_tried_for_ever(failure):
    async with cared_for(House(carers=["anna"], **QUIET_HOME)) as family:
        anna = family["anna"]
        anna.outcome = failure
        report(family.house, NoticeKind.UNWATCHED)
        await family.fall()
        await family.wait(30 * HOUR, step=300)
        anna.received.clear()
        anna.outcome = outcomes.DELIVERED
        await family.wait(2 * HOUR, step=60)
        assert set(anna.titles) == {ALARM}


async def test_a_slow_service_is_waited_for_while_the_next_carer_is_called():
    async with cared_for(House()) as family:
        family["first"].answering.clear()
        await family.fall()
        await family.wait(7)
        assert family["second"].titles == []
        await family.wait(2)
        assert family["second"].titles == [ALARM]
        assert "slow" in family.outbox.warnings()[0]
        family["first"].answering.set()
        await family.wait(60)
        assert family["first"].titles == [ALARM]
        assert family.outbox.warnings() == []


async def test_a_notice_that_hangs_holds_up_no_alarm():
    async with cared_for(House(carers=["anna"])) as family:
        family["anna"].answering.clear()
        family.house.command("away", room="home")
        await family.fall()
        assert family["anna"].titles == ["Hearthwatch: away is on", ALARM]


async def test_an_alarm_that_ended_during_an_outage_arrives_as_ended():
    async with cared_for(House(carers=["anna"])) as family:
        anna = family["anna"]
        anna.outcome = outcomes.UNREACHABLE
        alarm_id = await family.fall()
        family.house.command("ok", alarm_id)
        family.house.command("acknowledge")
        family.house.command("resolve")
        await family.restart()
        await family.wait(60)
        anna.outcome = outcomes.DELIVERED
        await family.wait(120)
        assert anna.titles == [CLEARED]
        assert anna.received[0].loudness is not Loudness.ALARM


async def test_a_late_notice_says_when_it_is_from():
    async with cared_for(House(carers=["anna"], **QUIET_HOME)) as family:
        family["anna"].outcome = outcomes.UNREACHABLE
        report(family.house, NoticeKind.UNWATCHED)
        await family.wait(3 * HOUR, step=60)
        family["anna"].outcome = outcomes.DELIVERED
        await family.wait(30)
        [message] = family["anna"].received
        assert message.body == "Sat 12:00: csi is unwatched."


@pytest.mark.parametrize("seed", range(12))
async def test_the_last_word_on_each_subject_is_true_after_any_outages(seed):
    chance = random.Random(seed)
    async with cared_for(House(**QUIET_HOME)) as family:
        house = family.house
        first = family["first"]
        await family.fall()
        sensors = {}
        for _ in range(25):
            first.outcome = chance.choice([outcomes.DELIVERED, *FAILURES])
            sensor = chance.choice(["csi", "ble"])
            sensors[sensor] = chance.choice([NoticeKind.WATCHED, NoticeKind.UNWATCHED])
            report(house, sensors[sensor], sensor)
            if chance.random() < 0.2:
                house.command("acknowledge")
            if chance.random() < 0.1:
                await family.restart()
            await family.wait(chance.choice([0, 20, 200, 1000]), step=20)
        if seed % 2:
            house.command("resolve")
        first.outcome = outcomes.DELIVERED
        await family.wait(2 * HOUR, step=60)

        lines = "\n".join(message.body for message in first.received).splitlines()
        for sensor, kind in sensors.items():
            about_it = [line for line in lines if f"{sensor} is" in line]
            assert about_it[-1].endswith(f"{sensor} is {kind}.")
        about_the_fall = [title for title in first.titles if "fall" in title]
        assert about_the_fall[-1] == (CLEARED if seed % 2 else ALARM)


async def test_a_routers_restart_is_two_quiet_messages_to_one_carer():
    sensors = [(f"room{number}", "csi") for number in range(10)]
    house = House(sensors=(), others=sensors, hour=3, carers=["anna", "neighbour"])
    async with cared_for(house) as family:
        for problem in "no data", None:
            for room, _ in sensors:
                house.set_problem(problem, room=room)
                await family.wait(2)
            await family.wait(6 * 60)
        await family.wait(5 * 60)  # a sensor must work for a while to count as back
        assert family["anna"].titles == [
            "Hearthwatch: 10 faults",
            "Hearthwatch: 10 things work again",
        ]
        assert {each.loudness for each in family["anna"].received} == {Loudness.QUIET}
        assert family["neighbour"].received == []


async def test_a_sensor_that_comes_and_goes_all_night_causes_few_messages():
    async with cared_for(House(carers=["anna"], **QUIET_HOME)) as family:
        for _ in range(70):
            report(family.house, NoticeKind.WATCHED)
            await family.wait(60, step=60)
            report(family.house, NoticeKind.UNWATCHED)
            await family.wait(6 * 60, step=60)
        await family.wait(HOUR, step=60)
        assert len(family["anna"].titles) <= 20
        assert family["anna"].titles[-1] == "Hearthwatch: den is unwatched"


async def test_a_long_group_fits_in_one_message_with_faults_first():
    async with cared_for(House(carers=["anna"])) as family:
        for number in range(200):
            report(family.house, NoticeKind.WATCHED, f"sensor {number}")
        report(family.house, NoticeKind.UNWATCHED)
        await family.wait(60)
        [message] = family["anna"].received
        assert message.title == "Hearthwatch: 1 fault, and 200 things work again"
        assert message.body.startswith("csi is unwatched.")
        assert len(message.body) < 1024


@pytest.mark.parametrize(
    ("wishes", "told"),
    [
        ({}, ["first"]),
        ({"first": False}, ["second"]),
        ({"second": True}, ["first", "second"]),
        ({"first": False, "second": False}, []),
    ],
)
async def test_each_carer_chooses_whether_to_get_technical_notices(wishes, told):
    choices = {name: {Interest.TECHNICAL: wish} for name, wish in wishes.items()}
    async with cared_for(House(choices=choices)) as family:
        report(family.house, NoticeKind.UNWATCHED)
        await family.wait(60)
        assert [name for name in family.services if family[name].received] == told
        assert bool(family.outbox.warnings()) == (not told)


async def test_somebody_hears_of_a_dead_sensor_when_the_first_service_is_broken():
    choices = {"neighbour": {Interest.TECHNICAL: False}}
    carers = ["anna", "neighbour", "ben", "cleo"]
    async with cared_for(House(carers=carers, choices=choices, **QUIET_HOME)) as family:
        family["anna"].outcome = outcomes.refusal(401)
        report(family.house, NoticeKind.UNWATCHED)
        await family.wait(5 * HOUR, step=60)
        report(family.house, NoticeKind.WATCHED)
        await family.wait(5 * HOUR, step=60)
        assert family["ben"].titles == [
            "Hearthwatch: den is unwatched",
            "Hearthwatch: den is watched",
        ]
        assert family["neighbour"].titles == family["cleo"].titles == []


@pytest.mark.parametrize(
    ("fingerprint", "expected"),
    [("url of anna", {ALARM, "Hearthwatch: away is on"}), ("a new url", {ALARM})],
)
async def test_a_renamed_carer_still_gets_what_was_waiting(fingerprint, expected):
    async with cared_for(House(carers=["anna"])) as family:
        family["anna"].outcome = outcomes.UNREACHABLE
        family.house.command("away", room="home")
        await family.fall()
        family.house.config = replace(family.house.config, carers=["Anna"])
        family.services = {"Anna": FakeService(fingerprint)}
        await family.restart()
        await family.wait(1)
        assert set(family["Anna"].titles) == expected


REMOVED = "Hearthwatch: you no longer get the alarms"


def set_carers(family, services):
    family.house.home.reconfigure(replace(family.house.config, carers=list(services)))
    family.outbox.configure(services, family.resident, None)


async def test_a_removed_carer_is_told_once_when_their_service_works():
    async with cared_for(House(**QUIET_HOME)) as family:
        second = family["second"]
        second.outcome = outcomes.UNREACHABLE
        for _ in range(2):
            set_carers(family, {"first": family["first"]})
            await family.wait(60)
        second.outcome = outcomes.DELIVERED
        await family.fall()
        await family.wait(600)
        set_carers(family, {"first": family["first"]})
        await family.wait(60)
        assert second.titles == [REMOVED]
        assert second.received[0].loudness is Loudness.NORMAL
        assert REMOVED not in family["first"].titles
        assert family.outbox.warnings() == []


@pytest.mark.parametrize(
    ("name", "fingerprint"), [("Second", "url of second"), ("second", "another url")]
)
@pytest.mark.parametrize("was_removed_first", [False, True])
async def test_a_carer_who_stays_or_is_back_is_not_told_of_removal(
    name, fingerprint, was_removed_first
):
    async with cared_for(House(**QUIET_HOME)) as family:
        if was_removed_first:
            set_carers(family, {"first": family["first"]})
        service = FakeService(fingerprint)
        set_carers(family, {"first": family["first"], name: service})
        await family.wait(60)
        assert REMOVED not in family["second"].titles + service.titles


async def test_a_restart_drops_the_news_of_a_removal_whose_url_is_gone():
    async with cared_for(House(**QUIET_HOME)) as family:
        family.services.pop("second").outcome = outcomes.UNREACHABLE
        set_carers(family, family.services)
        await family.wait(5)
        assert family.house.stores.rows["messages"]
        await family.restart()
        await family.wait(5)
        assert not family.house.stores.rows["messages"]


async def test_what_the_first_release_left_waiting_is_delivered_once():
    house = House(carers=["anna"])
    async with cared_for(house) as family:
        alarm_id = await family.fall()
        for title, its_id in ("open", alarm_id), ("over", "gone"), ("news", None):
            letter = {"room": "den", "title": title, "body": "text", "is_test": False}
            row = {"carer": "anna", "letter": letter | {"alarm_id": its_id}}
            house.stores.put_row("letters", f"{title}/anna", json.dumps(row).encode())
        family["anna"].received.clear()
        for _ in range(2):
            await family.restart()
            await family.wait(5)
        assert [(each.title, each.loudness) for each in family["anna"].received] == [
            ("open", Loudness.ALARM),
            ("Earlier: over", Loudness.NORMAL),
            ("news", Loudness.NORMAL),
        ]
