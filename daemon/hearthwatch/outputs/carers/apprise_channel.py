"""Sending through Apprise, which knows over a hundred services."""

import asyncio
import logging
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from apprise import Apprise

from hearthwatch.core.notices import Loudness
from hearthwatch.outputs.carers import outcomes
from hearthwatch.outputs.carers.apprise_plugins import ASSET, Options, make_plugin
from hearthwatch.outputs.carers.messages import Message
from hearthwatch.outputs.carers.outcomes import Outcome
from hearthwatch.outputs.carers.replies import Listener

MAX_SENDING_S = 120  # for all of a url's recipients together


def _levels(option: str, quiet: object, normal: object, alarm: object) -> Options:
    return {
        Loudness.QUIET: {option: quiet},
        Loudness.NORMAL: {option: normal},
        Loudness.ALARM: {option: alarm},
    }


# By Apprise's name for the service. These replace what the url says.
LOUDNESS_OPTIONS = {
    "ntfy": _levels("priority", "low", "default", "max"),
    "Gotify": _levels("priority", "moderate", "normal", "emergency"),
    "Join": _levels("priority", "moderate", "normal", "emergency"),
    "Prowl": _levels("priority", "moderate", "normal", "emergency"),
    "Pushover": _levels("priority", "moderate", "normal", "high"),
    "Pushsafer": _levels("priority", -1, 0, 2),
    "Bark": _levels("level", "passive", "active", "critical"),
    "Telegram": _levels("silent", True, False, False),
}
# A siren that the url asks for is meant for alarms.
ALARM_ONLY_OPTIONS = ("sound", "call")

# Apprise says only whether it worked. The rest is in what its plugins log.
_SENT = re.compile(r"^Sent ", re.MULTILINE)
_STATUS = re.compile(r"^Failed to send .*error=(\d{3})", re.MULTILINE)
_NO_CONNECTION = re.compile(
    r"Exception: .*(Max retries exceeded|Connection refused|is unreachable"
    r"|No route to host|in name resolution|service not known)"
)


class AppriseChannel:
    """One url of a carer's. It shows no buttons, but its subclasses do."""

    def __init__(self, options: Options, plugin: Any) -> None:
        self.plugin = plugin  # Apprise's object, which knows the host and recipients
        self._options = options

    @property
    def listener(self) -> Listener | None:
        """What hears its buttons."""
        return None

    async def send(self, message: Message) -> Outcome:
        options = self._options_for(message)
        try:
            async with asyncio.timeout(MAX_SENDING_S):
                return await _in_own_thread(lambda: _notify(options, message))
        except TimeoutError:
            return outcomes.UNCONFIRMED

    def _options_for(self, message: Message) -> Options:
        options = {
            "cto": outcomes.CONNECT_TIMEOUT_S,
            "rto": outcomes.REPLY_TIMEOUT_S,
            **self._options,
        }
        levels = LOUDNESS_OPTIONS.get(str(self.plugin.service_name))
        if levels:
            options |= levels[message.loudness]
        if message.loudness is not Loudness.ALARM:
            for name in ALARM_ONLY_OPTIONS:
                options.pop(name, None)
        return options


async def _in_own_thread(work: Callable[[], Outcome]) -> Outcome:
    """Unlike a pool's thread, this one does not keep the daemon from stopping."""
    future: Future[Outcome] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="notification", daemon=True).start()
    return await asyncio.wrap_future(future)


def _notify(options: Options, message: Message) -> Outcome:
    # A result holds only what the logger lets through, and that quotes secrets.
    logger = logging.getLogger("apprise")
    logger.propagate = False
    logger.setLevel(logging.DEBUG)
    sender = Apprise(make_plugin(options), asset=ASSET)
    result = sender.notify(
        message.body,
        message.title,
        notify_type="failure" if message.loudness is Loudness.ALARM else "info",
        body_format="text",  # so that it escapes names for services that take HTML
        log_level=logging.DEBUG,
    )
    if result:
        return outcomes.DELIVERED
    return _read_failure("\n".join(entry.message for entry in result.logs()))


def _read_failure(log: str) -> Outcome:
    if _SENT.search(log):
        return outcomes.PARTLY_DELIVERED
    status = _STATUS.search(log)
    if status:
        return outcomes.refusal(int(status[1]))
    if _NO_CONNECTION.search(log):
        return outcomes.UNREACHABLE
    return outcomes.UNCONFIRMED
