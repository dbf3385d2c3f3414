"""Checks each of a carer's urls, and chooses the channel that sends to it."""

import re
from typing import Any

from apprise.utils.parse import parse_urls

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.outputs.carers.apprise_channel import AppriseChannel
from hearthwatch.outputs.carers.apprise_plugins import Options, make_plugin, read_url
from hearthwatch.outputs.carers.ntfy import NtfyChannel
from hearthwatch.outputs.carers.pushover import PushoverChannel
from hearthwatch.outputs.carers.settings import Carer
from hearthwatch.outputs.carers.telegram import TelegramChannel

ESCAPING_ADVICE = "in a password, write @ as %40, # as %23, / as %2F and ? as %3F"


def open_channels(carer: Carer) -> list[AppriseChannel]:
    text = carer.url.get_secret_value()
    urls = parse_urls(text) or [text]  # type: ignore[no-untyped-call]
    return [_open_channel(carer, url) for url in urls]


def _open_channel(carer: Carer, url: str) -> AppriseChannel:
    subject = f"the url of the carer {carer.name}"
    options = read_url(url) or {}
    if _has_unescaped_password(url, options):
        raise HearthwatchError(f"{subject} would go to another host: {ESCAPING_ADVICE}")
    plugin = make_plugin(options) if options else None
    if plugin is None:
        raise HearthwatchError(f"{subject} is not one that Apprise knows")
    if plugin.service_name == "ntfy" and not _has_only_valid_topics(options, plugin):
        raise HearthwatchError(
            f"{subject} needs a topic of up to 64 letters, digits, - and _; "
            f"{ESCAPING_ADVICE}"
        )
    channel_class = _channel_class(plugin) if carer.buttons else AppriseChannel
    return channel_class(options, plugin)


def _channel_class(plugin: Any) -> type[AppriseChannel]:
    if plugin.service_name == "ntfy":
        return NtfyChannel
    # Without a chat's id, Apprise finds the chat in the updates that we would consume.
    if plugin.service_name == "Telegram" and plugin.targets:
        return TelegramChannel
    # Only Apprise can encrypt a message.
    if plugin.service_name == "Pushover" and not plugin.encryption_key:
        return PushoverChannel if plugin.devices or plugin.groups else AppriseChannel
    return AppriseChannel


def _has_only_valid_topics(options: Options, plugin: Any) -> bool:
    """Apprise takes a login that it cannot read for a topic, and sends to ntfy.sh."""
    return bool(plugin.topics) and set(options["targets"]) == set(plugin.topics)


def _has_unescaped_password(url: str, options: Options) -> bool:
    """Apprise ends the host at the first #, and starts it at the first @."""
    login_and_host = re.split(r"[/?]", url.partition("://")[2])[0]
    if "#" in login_and_host:
        return True
    if login_and_host.count("@") < 2:
        return False
    # A few services do take two, as in rocket://WEBHOOK@USER:PASSWORD@HOST.
    host = login_and_host.rpartition("@")[2].partition(":")[0]
    return options.get("host") != host
