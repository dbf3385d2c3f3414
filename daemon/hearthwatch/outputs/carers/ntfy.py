"""ntfy's buttons. Each publishes its token to a second topic, which we read."""

import asyncio
import json
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic import BaseModel

from hearthwatch.outputs.carers.apprise_channel import AppriseChannel
from hearthwatch.outputs.carers.apprise_plugins import Options
from hearthwatch.outputs.carers.http_calls import request
from hearthwatch.outputs.carers.messages import Message
from hearthwatch.outputs.carers.replies import Listener, Replies

ANSWERS_SUFFIX = "-answers"
MAX_TOPIC_LENGTH = 64
CATCH_UP = "15m"  # after an outage; an older answer says little of what is true now
MAX_SILENCE_S = 120  # the server sends a keepalive every 45 s


class _Line(BaseModel):
    message: str = ""


@dataclass(frozen=True)
class NtfyListener:
    url: str = field(repr=False)
    authorization: str | None = field(repr=False)
    verify: bool

    async def listen(self, replies: Replies, on_contact: Callable[[], None]) -> None:
        headers = {"Authorization": self.authorization} if self.authorization else {}
        async with request(
            "GET",
            f"{self.url}/json",
            MAX_SILENCE_S,
            params={"since": CATCH_UP},
            headers=headers,
            ssl=self.verify,
        ) as response:
            on_contact()
            async for line in response.content:
                replies.press(_Line.model_validate_json(line).message)
                await asyncio.sleep(0)  # anybody may fill the topic


class NtfyChannel(AppriseChannel):
    @property
    def listener(self) -> Listener:
        plugin = self.plugin
        authorization = None
        if plugin.auth == "token":
            authorization = f"Bearer {plugin.token}"
        elif plugin.user:
            login = f"{plugin.user}:{plugin.password or ''}"
            authorization = f"Basic {b64encode(login.encode()).decode()}"
        return NtfyListener(self._answers_url, authorization, plugin.verify_certificate)

    @property
    def _answers_url(self) -> str:
        plugin = self.plugin
        if plugin.mode == "cloud":
            server = plugin.cloud_notify_url
        else:
            server = f"{'https' if plugin.secure else 'http'}://{plugin.host}"
            if plugin.port:
                server += f":{plugin.port}"
        topic = plugin.topics[0][: MAX_TOPIC_LENGTH - len(ANSWERS_SUFFIX)]
        return f"{server}/{topic}{ANSWERS_SUFFIX}"

    def _options_for(self, message: Message) -> Options:
        options = super()._options_for(message)
        # They carry no password, because whoever reads the topic can read them.
        actions = [
            {
                "action": "http",
                "label": button.label,
                "url": self._answers_url,
                "body": button.token,
                "clear": True,
            }
            for button in message.buttons
        ]
        if actions:
            options["actions"] = json.dumps(actions)
        return options
