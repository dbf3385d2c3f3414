"""Real Apprise, against the real ntfy server and a plain web service."""

from http import HTTPStatus

import pytest
from apprise import Apprise
from apprise.plugins import url_to_dict

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.notices import Loudness
from hearthwatch.outputs.carers import outcomes
from hearthwatch.outputs.carers.apprise_channel import LOUDNESS_OPTIONS
from hearthwatch.outputs.carers.messages import Message
from hearthwatch.outputs.carers.outcomes import Result
from hearthwatch.outputs.carers.services import CarerService
from hearthwatch.outputs.carers.settings import Carer
from ntfy_server import Ntfy

NEWS = Message("News", "Some text.")


def service(url):
    return CarerService(Carer(name="Anna", url=url))


@pytest.mark.parametrize("query", ["", "?priority=max", "?priority=min"])
async def test_only_an_alarm_is_loud_on_ntfy_whatever_the_url(tmp_path, keep, query):
    ntfy = keep(Ntfy(tmp_path))
    for loudness in Loudness:
        message = Message(loudness, "Some text.", loudness)
        outcome = await service(ntfy.url("anna") + query).send(message)
        assert outcome == outcomes.DELIVERED
    priorities = {
        each["title"]: each.get("priority", 3) for each in ntfy.messages("anna")
    }
    assert priorities == {"quiet": 2, "normal": 3, "alarm": 5}
    assert not any("icon" in each for each in ntfy.messages("anna"))


@pytest.mark.parametrize(
    ("url", "attribute", "expected"),
    [
        ("gotify://127.0.0.1/token?priority=high", "priority", [3, 5, 10]),
        (f"join://{'a' * 32}/group.all", "priority", [-1, 0, 2]),
        (f"prowl://{'a' * 40}", "priority", [-1, 0, 2]),
        ("psafers://key", "priority", [-1, 0, 2]),
        ("pover://user@token", "priority", [-1, 0, 1]),
        ("bark://127.0.0.1/key", "level", ["passive", "active", "critical"]),
        ("tgram://123456789:abcdefg_hijklmnop/1", "silent", [True, False, False]),
    ],
)
def test_apprise_understands_each_services_levels(url, attribute, expected):
    """Nothing is sent."""
    levels = LOUDNESS_OPTIONS[str(service(url).plugin.service_name)]
    plugins = [Apprise.instantiate(url_to_dict(url) | levels[x]) for x in Loudness]
    assert [getattr(plugin, attribute) for plugin in plugins] == expected


async def test_failures_are_told_apart_without_quoting_the_url(tmp_path, keep):
    ntfy = keep(Ntfy(tmp_path, access=["everyone:allowed:rw"]))
    for topics in "allowed/s3cret", f"allowed, {ntfy.url('s3cret')}":
        outcome = await service(ntfy.url(topics)).send(NEWS)
        assert outcome == outcomes.PARTLY_DELIVERED
    assert ntfy.titles("allowed") == ["News", "News"]

    outcome = await service(ntfy.url("s3cret")).send(NEWS)
    assert outcome.result is Result.REFUSED
    assert outcome.problem == "the service does not allow it (error 403)"

    ntfy.close()
    assert await service(ntfy.url("allowed")).send(NEWS) == outcomes.UNREACHABLE


async def test_a_reply_that_takes_longer_than_apprise_would_wait_counts(inbox):
    url = f"json://{inbox.address}/"
    inbox.reply_delay_s = 4.5
    assert await service(url).send(NEWS) == outcomes.DELIVERED
    assert await service(url + "?rto=0.2").send(NEWS) == outcomes.UNCONFIRMED
    inbox.reply_delay_s = 0
    inbox.status = HTTPStatus.SERVICE_UNAVAILABLE
    assert await service(url).send(NEWS) == outcomes.refusal(503)


@pytest.mark.parametrize(
    "url",
    [
        "ntfys://anna:s3@cret@127.0.0.1/topic",
        "ntfys://anna:s3#cret@127.0.0.1/topic",
        "ntfys://anna:s3/cret@127.0.0.1/topic",
        "ntfys://anna:s3?cret@127.0.0.1/topic",
        "json://anna:12#cret@127.0.0.1/",
        "mailtos://anna:s3@cret.example@mail.example",
    ],
)
def test_a_password_that_would_be_read_as_a_host_is_refused(url):
    with pytest.raises(HearthwatchError, match="write @ as %40") as refusal:
        service(url)
    assert "cret" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "ntfys://anna:s3%40c%23r%2Fe%3Ft@127.0.0.1/topic",
        "mailtos://anna:secret@127.0.0.1/?from=a@b.example&to=c@d.example",
        "rocket://web/hook@anna:secret@127.0.0.1/#channel",
    ],
)
def test_other_uses_of_those_characters_are_accepted(url):
    assert service(url).plugin.host == "127.0.0.1"
