"""Putting a backup in place. What it replaces is set aside, and never deleted."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import tomlkit

from hearthwatch.api.socket import socket_path
from hearthwatch.app.given_settings import state_dir_in
from hearthwatch.app.restored import mark_as_restored
from hearthwatch.backup.archive import ENVIRONMENT_NAME, Archive, Part
from hearthwatch.backup.folders import REPLACED_PREFIX, UNPACKING_PREFIX, is_left_out
from hearthwatch.backup.users import User, acting_as
from hearthwatch.core.errors import HearthwatchError
from hearthwatch.storage.private_files import sync_folder, write_atomically

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Destination:
    """It is never taken from the backup, so a backup cannot write anywhere else."""

    config: Path
    state_dir: Path
    service_user: User | None = None


class _Aside:
    """A folder for what is replaced. It is made when it is first needed."""

    def __init__(self, parent: Path) -> None:
        self._parent = parent
        self.folder: Path | None = None

    def take(self, path: Path) -> Path:
        if self.folder is None:
            prefix = f"{REPLACED_PREFIX}{datetime.now().astimezone():%Y-%m-%d}-"
            self.folder = Path(tempfile.mkdtemp(prefix=prefix, dir=self._parent))
        target = self.folder / path.relative_to(self._parent)
        target.parent.mkdir(parents=True, exist_ok=True)
        return path.rename(target)


def restore_backup(
    archive: Archive, destination: Destination, replace: bool
) -> list[Path]:
    """Gives the folders to which earlier files were moved."""
    state_dir = destination.state_dir
    settings_text = _settings_text(archive, destination)
    old_state = _Aside(state_dir)
    old_settings = _Aside(destination.config.parent)
    destination.config.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(destination.config.parent, os.W_OK):
        raise HearthwatchError(f"{destination.config.parent} cannot be written")
    with acting_as(destination.service_user):
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with socket_path(state_dir, lock=True):
        with acting_as(destination.service_user):
            _check_room(archive, state_dir, replace)
            _restore_state(archive, state_dir, old_state)
        _restore_settings(archive, settings_text, destination, old_settings)
    return [aside.folder for aside in (old_state, old_settings) if aside.folder]


def _settings_text(archive: Archive, destination: Destination) -> str:
    text = archive.read(Part.SETTINGS, archive.manifest.settings_name).decode()
    named = state_dir_in(text, destination.config)
    if named.resolve() == destination.state_dir.resolve():
        return text
    document = tomlkit.parse(text)
    document["state_dir"] = str(destination.state_dir.absolute())
    return tomlkit.dumps(document)


def _present_state(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not is_left_out(path.name)]


def _check_room(archive: Archive, folder: Path, replace: bool) -> None:
    if _present_state(folder) and not replace:
        raise HearthwatchError(
            f"{folder} is not empty. To set what it holds aside, add --replace"
        )
    needed = archive.size(Part.STATE) + archive.size(Part.SETTINGS)
    if needed > shutil.disk_usage(folder).free:
        raise HearthwatchError(
            f"the disk with {folder} needs {needed / MEGABYTE:.0f} MB of free space"
        )


def _restore_state(archive: Archive, folder: Path, aside: _Aside) -> None:
    # Inside the folder, which may be a mount point, or lie where only root can write.
    with tempfile.TemporaryDirectory(prefix=UNPACKING_PREFIX, dir=folder) as scratch:
        unpacked = Path(scratch)
        for name in archive.names(Part.STATE):
            _unpack(archive, name, unpacked)
        mark_as_restored(unpacked)
        for path in _present_state(folder):
            aside.take(path)
        for path in list(unpacked.iterdir()):
            path.rename(folder / path.name)
    sync_folder(folder)


def _unpack(archive: Archive, name: str, folder: Path) -> None:
    for parent in reversed(Path(name).parents):
        (folder / parent).mkdir(mode=0o700, exist_ok=True)
    path = folder / name
    path.touch(mode=0o600)
    with path.open("wb") as file:
        archive.copy(Part.STATE, name, file)
        file.flush()
        os.fsync(file.fileno())


def _restore_settings(
    archive: Archive, text: str, destination: Destination, aside: _Aside
) -> None:
    folder = destination.config.parent
    user = destination.service_user
    for name in archive.names(Part.SETTINGS):
        if name == archive.manifest.settings_name:
            continue
        _make_parents(folder, Path(name), user)
        # Only systemd and root read the variables.
        reader = None if name == ENVIRONMENT_NAME else user
        _put(folder / name, archive.read(Part.SETTINGS, name), reader, aside)
    _put(destination.config, text.encode(), user, aside)
    _let_read(destination.config, user, 0o660)  # the guide saves it


def _make_parents(folder: Path, name: Path, reader: User | None) -> None:
    for parent in reversed(name.parents):
        path = folder / parent
        if not path.exists():
            path.mkdir(mode=0o700)
            _let_read(path, reader, 0o750)
        elif not path.resolve().is_relative_to(folder.resolve()):
            raise HearthwatchError(f"{path} is a link that leads out of {folder}")


def _put(path: Path, content: bytes, reader: User | None, aside: _Aside) -> None:
    if path.is_file() and path.read_bytes() == content:
        return
    if path.exists():
        aside.take(path)
    write_atomically(path, content, 0o600, owned_like=path.parent)
    _let_read(path, reader, 0o640)


def _let_read(path: Path, reader: User | None, mode: int) -> None:
    if reader is not None:
        os.chown(path, -1, reader.pw_gid)
        path.chmod(mode)
