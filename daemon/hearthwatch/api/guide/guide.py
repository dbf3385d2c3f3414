"""The guide's routes. Each change is saved, and takes effect, as it is made."""

import asyncio
from functools import partial
from typing import Annotated

from aiohttp import web
from pydantic import Field, StringConstraints

from hearthwatch.api.guide import edits
from hearthwatch.api.guide.choices import find_choices
from hearthwatch.api.guide.editor import Editor
from hearthwatch.api.guide.flasher import Flasher, Order
from hearthwatch.api.guide.gate import EVERY_ADDRESS, GUIDE_PATH, Gate
from hearthwatch.api.guide.summary import summarise
from hearthwatch.api.guide.topics import new_topic
from hearthwatch.api.guide.walk import Walk
from hearthwatch.api.reloading import Reloader
from hearthwatch.api.routes import Action, call_with_body, json_response
from hearthwatch.app.daemon import Daemon
from hearthwatch.app.room_settings import RoomName
from hearthwatch.app.settings import MIN_PASSWORD_LENGTH
from hearthwatch.app.settings_file import SettingsFile
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.roles import Role
from hearthwatch.core.settings import Port
from hearthwatch.home.room_kinds import guess_kind
from hearthwatch.home.watch.layout import RoomKind
from hearthwatch.sensors.csi.sensor import CSI
from hearthwatch.sensors.devices.offers import zigbee2mqtt
from hearthwatch.sensors.devices.settings import DeviceSettings
from hearthwatch.transports import home_assistant_client

MAX_ROOMS = 100

Text = Annotated[str, StringConstraints(strip_whitespace=True)]


class Guide:
    def __init__(self, daemon: Daemon, reloader: Reloader, gate: Gate) -> None:
        self._daemon = daemon
        self._gate = gate
        self._editor = Editor(reloader, gate)
        self._flasher = Flasher(reloader.config)
        self._walk = Walk(daemon)
        # The settings have no place for a room without a sensor.
        self._planned = daemon.journal.open("planned_rooms", RoomKind)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{GUIDE_PATH}summary", self._get_summary),
            web.get(f"{GUIDE_PATH}choices", self._get_choices),
            web.get(f"{GUIDE_PATH}usb", self._get_usb),
            web.get(f"{GUIDE_PATH}topic", self._get_topic),
            web.post(GUIDE_PATH + "{action}", self._post_action),
        ]

    def _actions(self) -> dict[str, Action]:
        """Each is `POST /guide/NAME`, with its arguments as a JSON object."""
        return {
            "set_resident": self._set_resident,
            "add_room": self._add_room,
            "set_kind": self._set_kind,
            "remove_room": self._remove_room,
            "set_broker": self._set_broker,
            "set_assistant": self._set_assistant,
            "add_device": self._add_device,
            "add_board": self._add_board,
            "flash_board": self._flash_board,
            "move_sensor": self._move_sensor,
            "remove_sensor": self._remove_sensor,
            "add_carer": self._add_carer,
            "remove_carer": self._remove_carer,
            "visit": self._visit,
            "set_heartbeat": self._set_heartbeat,
            "set_password": self._set_password,
        }

    async def _post_action(self, request: web.Request) -> web.Response:
        action = self._actions().get(request.match_info["action"])
        if action is None:
            raise web.HTTPNotFound
        await call_with_body(action, request)
        return web.json_response({})

    async def _get_summary(self, _: web.Request) -> web.Response:
        summary = summarise(
            self._daemon.settings,
            self._rooms(),
            self._walk.visits(),
            is_open=self._gate.is_open,
            problem=self._editor.problem(),
        )
        return json_response(summary)

    async def _get_choices(self, _: web.Request) -> web.Response:
        return json_response(await find_choices(self._daemon.settings, self._rooms()))

    async def _get_usb(self, _: web.Request) -> web.Response:
        return json_response(await self._flasher.status(self._daemon.settings))

    async def _get_topic(self, request: web.Request) -> web.Response:
        server = request.query.get("server", "")
        return json_response(await asyncio.to_thread(new_topic, server))

    def _rooms(self) -> dict[str, RoomKind]:
        rooms = dict(self._planned)
        for name, room in self._daemon.settings.rooms.items():
            rooms[name] = room.kind or guess_kind(name)
        return rooms

    def _kind_of(self, room: str) -> RoomKind:
        kind = self._rooms().get(room)
        if kind is None:
            raise HearthwatchError(f"there is no room {room!r}")
        return kind

    async def _set_resident(
        self, name: Text, address: Text, phone: Text, time_zone: Text
    ) -> None:
        def edit(draft: SettingsFile) -> None:
            values = {"name": name, "address": address, "phone": phone}
            edits.set_time_zone(draft, time_zone)
            edits.set_values(draft, "resident", values)

        await self._editor.apply(edit)

    async def _add_room(self, room: RoomName) -> None:
        rooms = self._rooms()
        if room.casefold() in map(str.casefold, rooms):
            raise HearthwatchError(f"there is a room {room!r} already")
        if len(rooms) >= MAX_ROOMS:
            raise HearthwatchError(f"the guide takes up to {MAX_ROOMS} rooms")
        self._planned[room] = guess_kind(room)

    async def _set_kind(self, room: str, kind: RoomKind) -> None:
        self._kind_of(room)
        if room in self._daemon.settings.rooms:
            await self._editor.apply(lambda draft: edits.set_kind(draft, room, kind))
        self._planned[room] = kind

    async def _remove_room(self, room: str) -> None:
        if room in self._daemon.settings.rooms:
            raise HearthwatchError(f"remove the sensors of {room} first")
        self._planned.pop(room, None)

    async def _set_broker(
        self, host: Text, port: Port | None, username: Text, password: str, tls: bool
    ) -> None:
        values = {
            "host": host,
            "port": port,
            "username": username,
            "password": password,
            "tls": tls,
        }
        edit = partial(edits.set_values, section="mqtt", values=values)
        settings = await self._editor.preview(edit)
        assert settings.mqtt is not None
        await zigbee2mqtt.fetch_offers(settings.mqtt)  # it raises unless they work
        await self._editor.apply(edit)

    async def _set_assistant(self, url: Text, token: Text) -> None:
        values = {"url": url, "token": token}
        edit = partial(edits.set_values, section="home_assistant", values=values)
        settings = await self._editor.preview(edit)
        assert settings.home_assistant is not None
        async with home_assistant_client.connect(settings.home_assistant):
            pass  # it raises unless they work
        await self._editor.apply(edit)

    async def _add_device(
        self,
        room: str,
        name: str,
        role: Role,
        topic: str | None = None,
        entity: str | None = None,
    ) -> None:
        kind = self._kind_of(room)
        device = DeviceSettings(role=role, topic=topic, entity=entity)

        def edit(draft: SettingsFile) -> None:
            edits.add_device(draft, room, name, device)
            edits.set_kind(draft, room, kind)

        await self._editor.apply(edit)

    async def _add_board(self, room: str, board: str) -> None:
        kind = self._kind_of(room)

        def edit(draft: SettingsFile) -> None:
            edits.add_sensor(draft, room, CSI.kind, CSI.kind, {"board": board})
            edits.set_kind(draft, room, kind)

        await self._editor.apply(edit)

    async def _flash_board(self, order: Order) -> None:
        room = order.room
        kind = self._kind_of(room)
        problem = self._editor.problem()
        if problem:
            raise HearthwatchError(problem)
        self._gate.hold_open()

        async def keep_kind() -> None:
            if room in self._daemon.settings.rooms:
                await self._set_kind(room, kind)

        await self._flasher.start(order, self._daemon.settings, afterwards=keep_kind)

    async def _move_sensor(self, room: str, name: str, to: str) -> None:
        self._planned[room] = self._kind_of(room)  # it may be left with no sensor
        kind = self._kind_of(to)

        def edit(draft: SettingsFile) -> None:
            edits.move_sensor(draft, room, name, to)
            edits.set_kind(draft, to, kind)

        await self._editor.apply(edit)

    async def _remove_sensor(self, room: str, name: str) -> None:
        self._planned[room] = self._kind_of(room)
        await self._editor.apply(lambda draft: edits.remove_sensor(draft, room, name))

    async def _add_carer(self, name: Text, url: Text) -> None:
        await self._editor.apply(lambda draft: edits.add_carer(draft, name, url))

    async def _remove_carer(self, name: str) -> None:
        await self._editor.apply(lambda draft: edits.remove_carer(draft, name))

    async def _visit(self, room: str) -> None:
        self._kind_of(room)
        self._walk.visit(room)

    async def _set_heartbeat(self, url: Text) -> None:
        if self._daemon.settings.alerts.heartbeat_url:
            raise HearthwatchError("there is a heartbeat: change it in the settings")
        values = {"heartbeat_url": url}
        edit = partial(edits.set_values, section="alerts", values=values)
        await self._editor.apply(edit)

    async def _set_password(
        self,
        password: Annotated[str, Field(min_length=MIN_PASSWORD_LENGTH)],
        is_for_network: bool,
    ) -> None:
        if self._daemon.settings.web.password:
            raise HearthwatchError("there is a password: change it in the settings")
        values = {"password": password}
        if is_for_network:
            values["host"] = EVERY_ADDRESS
        edit = partial(edits.set_values, section="web", values=values)
        await self._editor.apply_after_answering(edit)
