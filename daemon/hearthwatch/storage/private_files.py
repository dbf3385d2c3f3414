"""Writing private files so that a power cut cannot leave them half written."""

import os
import tempfile
from pathlib import Path
from typing import BinaryIO


def write_private(path: Path, content: bytes) -> None:
    """Create or replace a file in one step. Only its owner can read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Root may be writing for the service, whose user owns the folder.
    write_atomically(path, content, mode=0o600, owned_like=path.parent)


def write_atomically(path: Path, content: bytes, mode: int, owned_like: Path) -> None:
    """Create or replace a file in one step. Only root can give it to another owner."""
    folder = path.parent
    with tempfile.TemporaryDirectory(dir=folder) as temporary_folder:
        temporary_path = Path(temporary_folder, path.name)
        temporary_path.touch(mode=0o600)
        with temporary_path.open("wb") as file:
            file.write(content)
            _give_owner(temporary_path, owned_like)
            temporary_path.chmod(mode)
            sync_file(file)
        temporary_path.replace(path)
    sync_folder(folder)


def _give_owner(path: Path, owned_like: Path) -> None:
    status = owned_like.stat()
    if os.geteuid() == 0:
        os.chown(path, status.st_uid, status.st_gid)
    elif status.st_gid in os.getgroups():
        os.chown(path, -1, status.st_gid)


def sync_file(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Otherwise a power cut could undo the renaming."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
