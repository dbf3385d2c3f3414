"""Apprise's object for a url.

To find a url's service, Apprise imports all that it knows, which takes long and much
memory. So the usual services are named here, and only the others are left to it.
"""

import pkgutil
from contextlib import suppress
from typing import Any

from apprise import Apprise, AppriseAsset
from apprise.plugins import url_to_dict
from apprise.utils.parse import strip_empty_options

Options = dict[str, Any]  # a url, as the arguments of its Apprise plugin

USUAL_PLUGINS = {
    "ntfy": "apprise.plugins.ntfy:NotifyNtfy",
    "ntfys": "apprise.plugins.ntfy:NotifyNtfy",
    "tgram": "apprise.plugins.telegram:NotifyTelegram",
    "pover": "apprise.plugins.pushover:NotifyPushover",
    "hassio": "apprise.plugins.home_assistant:NotifyHomeAssistant",
    "hassios": "apprise.plugins.home_assistant:NotifyHomeAssistant",
    "json": "apprise.plugins.custom_json:NotifyJSON",
    "jsons": "apprise.plugins.custom_json:NotifyJSON",
}

# With a time limit or async mode, Apprise would move to its own pool of threads.
# Its icons are on GitHub, which would see a phone fetch one for each alarm.
ASSET = AppriseAsset(
    service_timeout=0, async_mode=False, image_url_mask="", image_url_logo=""
)


def read_url(url: str) -> Options | None:
    """None if it is wrong."""
    place = USUAL_PLUGINS.get(url.partition("://")[0])
    options: Options | None = None
    if place is None:
        options = url_to_dict(url)  # type: ignore[no-untyped-call]
    else:
        tidy_url = strip_empty_options(url.replace("/#", "/%23"))  # as Apprise does
        with suppress(Exception):  # the error may quote a secret
            options = pkgutil.resolve_name(place).parse_url(tidy_url)
    return options


def make_plugin(options: Options) -> Any:
    """None if the options are wrong."""
    place = USUAL_PLUGINS.get(options["schema"])
    if place is None:
        return Apprise.instantiate(dict(options), ASSET)
    with suppress(Exception):
        return pkgutil.resolve_name(place)(**options, asset=ASSET)
    return None
