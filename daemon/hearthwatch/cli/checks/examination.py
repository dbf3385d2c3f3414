"""All the checks, in order."""

from collections.abc import AsyncIterator
from pathlib import Path

from hearthwatch.app.settings import Settings, load_settings
from hearthwatch.app.status import NO_CARER, NO_ROOMS
from hearthwatch.cli.checks.broker import (
    check_broker,
    check_satellite_broker,
    check_strangers,
)
from hearthwatch.cli.checks.files import check_files, user_name
from hearthwatch.cli.checks.result import Grade, Result, fault, ok, warning
from hearthwatch.cli.checks.scanner import check_scanner
from hearthwatch.cli.checks.sensors import check_sensors
from hearthwatch.cli.checks.services import check_carer, check_home_assistant
from hearthwatch.cli.installation import load_as_service
from hearthwatch.core.errors import HearthwatchError

NO_HEARTBEAT = warning(
    "there is no heartbeat, so nobody is told if the home loses power or the internet",
    "set heartbeat_url under [alerts] to an uptime check: see docs/carers.md",
)


async def examine(config: Path, seconds: float, notify: bool) -> AsyncIterator[Result]:
    try:
        load_as_service(config)
        # Again, because root may have become a user who cannot read them.
        settings = load_settings(config)
    except HearthwatchError as error:
        yield fault(str(error), "docs/settings.md lists every setting")
        return
    except PermissionError as error:
        yield fault(
            f"the user {user_name()} cannot read {error.filename}",
            "give it that user's group with chgrp, then chmod 640",
        )
        return
    yield ok(f"the settings in {config} are valid, for the user {user_name()}")
    for result in check_files(settings, config):
        yield result
    if settings.satellite and settings.mqtt:
        yield await check_satellite_broker(settings.mqtt, settings.satellite.name)
        yield await check_scanner(settings.satellite, seconds)
        return
    if not settings.rooms:
        yield fault(NO_ROOMS, "follow the guide on the web page: see docs/setup.md")
        return
    async for result in _examine_services(settings, notify):
        yield result
    try:
        async for result in check_sensors(settings, seconds):
            yield result
    except (HearthwatchError, OSError) as error:
        yield fault(str(error), "the sensors can be checked once this is mended")


async def _examine_services(settings: Settings, notify: bool) -> AsyncIterator[Result]:
    if settings.mqtt:
        broker = await check_broker(settings.mqtt)
        yield broker
        if broker.grade is Grade.OK:
            yield await check_strangers(settings.mqtt)
    if settings.home_assistant:
        yield await check_home_assistant(settings.home_assistant)
    if not settings.carers:
        yield warning(NO_CARER)
    for carer in settings.carers:
        yield await check_carer(carer, notify)
    if not settings.alerts.heartbeat_url:
        yield NO_HEARTBEAT
