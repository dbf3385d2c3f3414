"""Rewriting a text file that people own, so that a power cut cannot damage it.

It is replaced in one step where its folder allows that. The installed service may not
add to its settings folder, because root trusts the other files there. So it records the
change in a spare file that the installer made, and then overwrites the file itself.
"""

import os
import stat
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.storage.private_files import sync_file, write_atomically

SPARE_SUFFIX = ".saving"
PADDING = b"\n"


class _Change(BaseModel):
    format_version: Literal[1] = 1
    old: str
    new: str

    def could_have_left(self, content: bytes) -> bool:
        """If not, somebody has edited the file since."""
        old = self.old.encode()
        new = self.new.encode()
        shortest, longest = sorted([len(old), len(new)])
        if not shortest <= len(content) <= longest:
            return False
        padded_old = old.ljust(longest, PADDING)
        padded_new = new.ljust(longest, PADDING)
        return all(
            byte in (padded_old[index], padded_new[index], 0)
            for index, byte in enumerate(content)
        )


def spare_of(path: Path) -> Path:
    return path.with_name(path.name + SPARE_SUFFIX)


def rewrite_problem(path: Path) -> str | None:
    """Why the file cannot be rewritten safely. `path` must not be a link."""
    if not os.access(path, os.W_OK):
        return f"Hearthwatch may not change {path}: give its user the right to"
    if os.access(path.parent, os.W_OK) or os.access(spare_of(path), os.W_OK):
        return None
    return (
        f"Hearthwatch needs {spare_of(path)} to save safely: run scripts/install "
        f"again, or make it as an empty file with the owner and mode of {path.name}"
    )


def rewrite(path: Path, content: bytes) -> None:
    """Its owner and mode are kept. `path` must not be a link."""
    problem = rewrite_problem(path)
    if problem:
        raise HearthwatchError(problem)
    if os.access(path.parent, os.W_OK):
        mode = stat.S_IMODE(path.stat().st_mode)
        write_atomically(path, content, mode, owned_like=path)
        return
    finish_rewrite(path)  # or the only record of an earlier one would be lost
    change = _Change(old=path.read_bytes().decode(), new=content.decode())
    _overwrite(spare_of(path), change.model_dump_json().encode())
    _overwrite(path, content)
    _overwrite(spare_of(path), b"")


def finish_rewrite(path: Path) -> None:
    """Complete a rewrite that was cut short, if there is one."""
    spare = spare_of(path)
    if not (os.access(spare, os.W_OK) and os.access(path, os.W_OK)):
        return
    try:
        change = _Change.model_validate_json(spare.read_bytes())
    except ValidationError:  # it is empty, or was cut short before the file was touched
        return
    content = path.read_bytes()
    if content != change.old.encode() and change.could_have_left(content):
        _overwrite(path, change.new.encode())
    _overwrite(spare, b"")


def _overwrite(path: Path, content: bytes) -> None:
    """It first grows by blank lines, so a full disk leaves its text as it was."""
    with path.open("r+b") as file:
        old_size = file.seek(0, os.SEEK_END)
        file.write(PADDING * (len(content) - old_size))
        sync_file(file)
        file.seek(0)
        file.write(content.ljust(old_size, PADDING))
        sync_file(file)
        file.truncate(len(content))
        sync_file(file)
