"""Changing the settings file, with its comments, owner and mode kept."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from hearthwatch.app.settings import Settings, parse_settings
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.tables import read_text
from hearthwatch.storage.private_files import write_private
from hearthwatch.storage.rewriting import finish_rewrite, rewrite

FIRST_SETTINGS = """\
# Hearthwatch's settings. The guide on its web page fills them in, and keeps whatever
# you write here. docs/settings.md lists them all.
"""


def prepare_settings(config: Path) -> None:
    """Create the file if it is missing, or mend it if its saving was cut short."""
    if config.exists():
        finish_rewrite(config.resolve())
    else:
        write_private(config, FIRST_SETTINGS.encode())


class SettingsFile:
    """A draft of the file, which need not exist yet. Only `save` changes the disk."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()  # a link stays a link
        self._original = self._read()
        try:
            # It can be changed like a dictionary.
            self.document: Any = tomlkit.parse(self._original)
        except TOMLKitError as error:
            raise HearthwatchError(f"{path} is not valid TOML: {error}") from None

    def sensors(self, room: str, kind: str) -> list[Any]:
        """The room's sections of this kind. Changing one changes the draft."""
        sections = self.document.get("rooms", {}).get(room, {}).get(kind, [])
        return list(sections) if isinstance(sections, list) else [sections]

    def add_sensor(self, room: str, kind: str, values: Mapping[str, object]) -> None:
        """Add a section, and the room if it is new."""
        rooms = self.document.setdefault("rooms", tomlkit.table(is_super_table=True))
        if room not in rooms:
            rooms[room] = {kind: dict(values)}
        elif kind not in rooms[room]:
            rooms[room][kind] = dict(values)
        elif isinstance(rooms[room][kind], list):
            rooms[room][kind].append(dict(values))
        else:
            first = rooms[room][kind]
            is_inline = isinstance(first, InlineTable)
            sections: Any = tomlkit.array() if is_inline else tomlkit.aot()
            sections.append(first)
            sections.append(dict(values))
            rooms[room][kind] = sections

    def remove_sensor(self, room: str, kind: str, index: int) -> None:
        """Remove one of `sensors(room, kind)`. The room itself stays."""
        if len(self.sensors(room, kind)) > 1:
            del self.document["rooms"][room][kind][index]
        else:
            del self.document["rooms"][room][kind]

    def check(self) -> Settings:
        """The settings that the draft gives. It raises if they are not valid."""
        return parse_settings(self._text(), self._path)

    def save(self) -> Settings:
        """Replace the file, if the draft is valid."""
        settings = self.check()
        if self._read() != self._original:
            raise HearthwatchError(f"{self._path} was changed meanwhile: try again")
        text = self._text()
        if self._path.exists():
            rewrite(self._path, text.encode())
        else:
            write_private(self._path, text.encode())
        self._original = text
        return settings

    def _read(self) -> str:
        return read_text(self._path) if self._path.exists() else ""

    def _text(self) -> str:
        text = _restore_comments(self._original, tomlkit.dumps(self.document))
        if not _reads_as(text, self.document.unwrap()):
            raise HearthwatchError(
                f"the layout of {self._path} does not allow this change: "
                "give each sensor a [section] of its own"
            )
        return text


def _reads_as(text: str, content: Mapping[str, Any]) -> bool:
    """tomlkit can misplace a table that it adds among dotted keys or inline tables."""
    try:
        return tomllib.loads(text) == content
    except tomllib.TOMLDecodeError:
        return False


def _restore_comments(old_text: str, new_text: str) -> str:
    """tomlkit takes the comments above a heading for the end of the table before it.

    So it removes them with that table, and adds to that table below them.
    """
    old = old_text.split("\n")
    new = new_text.split("\n")
    matcher = difflib.SequenceMatcher(a=old, b=new, autojunk=False)
    lines: list[str] = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        place = len(lines)
        if change == "insert" and "".join(old[old_start:]).startswith("["):
            while place and _is_comment(lines[place - 1]):
                place -= 1
        lines[place:place] = new[new_start:new_end]
        for line in old[old_start:old_end]:
            if _is_comment(line) and new.count(line) < old.count(line):
                lines.append(line)
    return "\n".join(lines)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
