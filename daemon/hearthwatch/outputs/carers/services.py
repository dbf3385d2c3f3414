"""The notification service that reaches a carer."""

import asyncio
import hashlib
from typing import Any

from hearthwatch.outputs.carers.messages import Message
from hearthwatch.outputs.carers.outcomes import Outcome, combine
from hearthwatch.outputs.carers.settings import Carer


class CarerService:
    """Opening it is slow, so that belongs in a thread."""

    def __init__(self, carer: Carer) -> None:
        # Apprise is large, and a home with no carer does without it.
        from hearthwatch.outputs.carers.channels import open_channels

        text = carer.url.get_secret_value()
        # It identifies a carer who has been renamed, and can be stored.
        self.fingerprint = hashlib.sha256(text.encode()).hexdigest()
        self._channels = open_channels(carer)
        self.listeners = [
            channel.listener for channel in self._channels if channel.listener
        ]

    @property
    def plugin(self) -> Any:
        """Apprise's object for the service, which knows its name, host and port."""
        return self._channels[0].plugin

    async def send(self, message: Message) -> Outcome:
        sendings = [channel.send(message) for channel in self._channels]
        return combine(await asyncio.gather(*sendings))
