"""The daemon as a process: its state folder, its socket, its page and its reloads."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import structlog
from aiohttp import web

from hearthwatch.api.guide.gate import Gate
from hearthwatch.api.guide.guide import Guide
from hearthwatch.api.reload_socket import FAILURE
from hearthwatch.api.reloading import Reloader
from hearthwatch.api.routes import Api, command_line_user
from hearthwatch.api.socket import open_socket, serving, socket_path
from hearthwatch.api.web.ingress import Ingress, IngressServer
from hearthwatch.api.web.page import Page
from hearthwatch.api.web.server import WebServer
from hearthwatch.app.daemon import Daemon
from hearthwatch.app.jobs import Job, Jobs
from hearthwatch.app.satellite import Satellite
from hearthwatch.app.settings import Settings, WebSettings
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.outputs.heartbeat import tell_systemd
from hearthwatch.storage.journal import Journal

log = structlog.get_logger()


class Service:
    """The daemon and its page."""

    def __init__(
        self,
        daemon: Daemon,
        ingress: Ingress | None = None,
        reloader: Reloader | None = None,
    ) -> None:
        """With a reloader, the page has a guide that changes its settings file."""
        settings = daemon.settings
        journal = daemon.journal
        self.daemon = daemon
        self.api = Api(
            commands=daemon.commands,
            status=daemon.status,
            sensors=daemon.sensors,
            walkers=daemon.walkers,
            history=daemon.history,
            seeder=daemon.seeder,
            stores=journal,
        )
        self._page = Page(self.api, daemon.clip_folder, daemon.clock, daemon.summaries)
        self._gate = Gate(journal, self._page.files)
        if reloader:
            self._page.guide_routes = Guide(daemon, reloader, self._gate).routes()
        self._web_server = WebServer(settings.web, self._page, journal, self._gate)
        self._ingress_server = IngressServer(ingress, self._page) if ingress else None
        self._web_jobs = Jobs(daemon.failures.add)

    async def run(self) -> None:
        try:
            await self._serve_page(self.daemon.settings.web)
            await self.daemon.run()
        finally:
            await self._web_jobs.stop()

    async def reload(self, settings: Settings) -> None:
        if settings.satellite:
            raise HearthwatchError("becoming a satellite needs a restart")
        await self.daemon.reload(settings)
        await self._serve_page(settings.web)

    def show_reload_problem(self, problem: str | None) -> None:
        self.daemon.reload_problem = problem

    async def _serve_page(self, settings: WebSettings) -> None:
        self._gate.follow(self.daemon.settings)
        server = self._web_server
        if settings != server.settings or self._gate.is_open != server.is_gate_open:
            journal = self.daemon.journal
            self._web_server = WebServer(settings, self._page, journal, self._gate)
        servers: list[Job] = []
        if self._ingress_server:
            servers.append(self._ingress_server.run)
        # Other add-ons share this machine, and must not get round the sign-in.
        is_open_to_add_ons = self._ingress_server and not settings.password
        if not is_open_to_add_ons:
            servers.append(self._web_server.run)
        await self._web_jobs.run_only(servers if settings.enabled else [])


async def _post_reload(reloader: Reloader, _: web.Request) -> web.Response:
    problem = await reloader.reload_now()
    if problem:
        raise HearthwatchError(f"{FAILURE}: {problem}")
    return web.json_response({})


@asynccontextmanager
async def open_service(
    settings: Settings,
    ingress: Ingress | None = None,
    reloader: Reloader | None = None,
) -> AsyncIterator[Service]:
    """A service that holds its state folder, and is ready to run."""
    folder = settings.state_dir
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"state_dir {folder} cannot be made: {error.strerror}"
        raise HearthwatchError(message) from None
    with socket_path(folder, lock=True) as path:
        service = Service(Daemon(settings, Journal(folder)), ingress, reloader)
        application = service.api.application(command_line_user)
        if reloader:  # only here, and not on the page
            handler = partial(_post_reload, reloader)
            application.router.add_post("/api/settings/reload", handler)
        async with serving(application) as runner:
            try:
                await open_socket(runner, path)
            except OSError as error:  # a full disk is no reason to stop watching
                log.error("commands cannot reach the daemon", reason=error.strerror)
            yield service


@asynccontextmanager
async def stand_in(settings: Settings) -> AsyncIterator[str]:
    """The socket of a daemon with no outputs, for a command that needs the sensors."""
    with tempfile.TemporaryDirectory() as folder, socket_path(Path(folder)) as path:
        service = Service(Daemon(settings, Journal(Path(folder)), listen_only=True))
        async with serving(service.api.application(command_line_user)) as runner:
            await open_socket(runner, path)
            jobs = Jobs()
            await jobs.run_only([service.daemon.run])
            try:
                yield path
            finally:
                await jobs.stop()


async def serve(
    settings: Settings, reloader: Reloader, ingress: Ingress | None = None
) -> None:
    """Run until cancelled, and apply the settings again at each request."""
    try:
        if settings.satellite:
            await _serve_satellite(settings, reloader)
        else:
            await _serve_home(settings, reloader, ingress)
    finally:
        tell_systemd("STOPPING=1")


async def _serve_home(
    settings: Settings, reloader: Reloader, ingress: Ingress | None
) -> None:
    async with (
        open_service(settings, ingress, reloader) as service,
        reloader.listening(),
        asyncio.TaskGroup() as tasks,
    ):
        tasks.create_task(service.run())
        tell_systemd("READY=1")
        log.info("ready", rooms=len(settings.rooms))
        while True:
            problem = await reloader.next_reload(service.reload)
            service.show_reload_problem(problem)


async def _serve_satellite(settings: Settings, reloader: Reloader) -> None:
    jobs = Jobs()

    async def start(settings: Settings) -> None:
        if not (settings.satellite and settings.mqtt):
            raise HearthwatchError("ceasing to be a satellite needs a restart")
        await jobs.run_only([Satellite(settings.satellite, settings.mqtt).run])

    try:
        async with reloader.listening():
            await start(settings)
            tell_systemd("READY=1")
            log.info("ready")
            while True:
                await reloader.next_reload(start)
    finally:
        await jobs.stop()
