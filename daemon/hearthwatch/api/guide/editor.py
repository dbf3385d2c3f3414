"""Changes the settings file, and has the daemon take the change at once."""

import asyncio
from collections.abc import Callable

from hearthwatch.api.guide.gate import Gate
from hearthwatch.api.reloading import Reloader
from hearthwatch.app.settings import Settings
from hearthwatch.app.settings_file import SettingsFile
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.storage.rewriting import rewrite_problem
from hearthwatch.transports.link import reason_for

Edit = Callable[[SettingsFile], None]


class Editor:
    def __init__(self, reloader: Reloader, gate: Gate) -> None:
        self._reloader = reloader
        self._gate = gate
        self._lock = asyncio.Lock()

    def problem(self) -> str | None:
        """Why nothing can be saved."""
        problem = rewrite_problem(self._reloader.config.resolve())
        return problem and f"{problem}, or edit the settings yourself"

    async def preview(self, edit: Edit) -> Settings:
        """The settings that the edit would give."""
        return await asyncio.to_thread(lambda: self._draft(edit).check())

    async def apply(self, edit: Edit) -> None:
        await self._save(edit)
        problem = await self._reloader.reload_now()
        if problem:
            raise HearthwatchError(f"it is saved, but not in use: {problem}")

    async def apply_after_answering(self, edit: Edit) -> None:
        """For a change that restarts the web server, which would cut the answer off."""
        await self._save(edit)
        self._reloader.request()

    async def _save(self, edit: Edit) -> None:
        self._gate.hold_open()
        async with self._lock:
            await asyncio.to_thread(self._write, edit)

    def _write(self, edit: Edit) -> None:
        draft = self._draft(edit)
        try:
            draft.save()
        except OSError as error:
            reason = f"the settings cannot be saved: {reason_for(error)}"
            raise HearthwatchError(reason) from None

    def _draft(self, edit: Edit) -> SettingsFile:
        problem = self.problem()
        if problem:
            raise HearthwatchError(problem)
        draft = SettingsFile(self._reloader.config)
        had_rooms = bool(draft.check().rooms)
        edit(draft)
        if had_rooms and not draft.check().rooms:
            raise HearthwatchError("that is the home's last sensor: add another first")
        return draft
