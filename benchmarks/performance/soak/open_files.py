"""Finds the file descriptors that this process has gained."""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

# The daemon opens days.db when it first sums up a day. And when SQLite closes a reader,
# it keeps that descriptor for the next one, so as not to lose the writer's locks.
OPENED_ONCE = Counter(
    {"days.db": 1, "days.db-wal": 1, "days.db-shm": 1, "history.db": 1}
)


def open_files():
    """How many there are with each name, such as `socket` or `journal.db`."""
    names = Counter()
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):  # it has just been closed
            names[_name_of(str(descriptor.readlink()))] += 1
    return names


def gained_since(before):
    return open_files() - before - OPENED_ONCE


def describe_sockets():
    """A line for each, by which to tell whose it is."""
    return "\n".join(map(str, psutil.Process().net_connections("all")))


def _name_of(target):
    """Without the numbers that change when it is opened again."""
    return re.sub(r":\[\d+\]$|/\d+$", "", target).rpartition(os.sep)[2]
