"""A manifest: a CSV file that lists labelled recordings."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.formats import Format
from hearthwatch.core.tables import (
    Header,
    find_header,
    read_table,
    read_text,
    spreadsheet_safe,
    unescape_cell,
)
from hearthwatch.learning.task import Recording

COLUMNS = ["file", "label", "subject", "room"]
REQUIRED_COLUMNS = ["file", "label"]

# Brings a label to its one spelling, or raises HearthwatchError.
LabelReader = Callable[[str], str]


@dataclass(frozen=True)
class Entry:
    file: Path
    label: str
    subject: str
    room: str


def tidy_label(label: str) -> str:
    """The label with single spaces between its words."""
    words = label.split()
    if not words:
        raise HearthwatchError("the label is empty")
    return " ".join(words)


def snake_case_label(label: str) -> str:
    return tidy_label(label).lower().replace(" ", "_")


def read_manifest(path: Path, read_label: LabelReader) -> list[Entry]:
    # By file: listed twice, a recording could land on both sides of a split.
    entries: dict[Path, Entry] = {}
    for line, row in read_table(path, REQUIRED_COLUMNS):
        try:
            entry = _read_entry(path.parent, row, read_label)
            first = entries.setdefault(entry.file.resolve(), entry)
            if first.label != entry.label:
                labels = f"both {first.label} and {entry.label}"
                raise HearthwatchError(f"{entry.file.name} is labelled {labels}")
        except HearthwatchError as error:
            raise HearthwatchError(f"{path}, line {line}: {error}") from None
    if not entries:
        raise HearthwatchError(f"{path} lists no recording")
    return list(entries.values())


def _read_entry(folder: Path, row: dict[str, str], read_label: LabelReader) -> Entry:
    cells = {column: unescape_cell(row.get(column, "")) for column in COLUMNS}
    file = folder / cells["file"].replace("\\", "/")
    if not file.is_file():
        raise HearthwatchError(f"there is no file {file}")
    return Entry(
        file=file,
        label=read_label(cells["label"]),
        subject=cells["subject"].casefold(),
        room=cells["room"].casefold(),
    )


def read_recordings(
    entries: Iterable[Entry], file_format: Format
) -> list[Recording[Any]]:
    recordings = []
    for entry in entries:
        batches = list(file_format.read(entry.file))
        recording = Recording(
            name=str(entry.file),
            format=file_format.name,
            samples=type(batches[0]).join(batches),
            label=entry.label,
            subject=entry.subject,
            room=entry.room,
        )
        recordings.append(recording)
    return recordings


def add_to_manifest(path: Path, entry: Entry) -> None:
    """Append a row, in the columns that the manifest already has."""
    text = read_text(path) if path.exists() else ""
    is_new = not text.strip()
    if is_new:
        header = Header(",", COLUMNS)
    else:
        _, header = find_header(path, text.splitlines(), REQUIRED_COLUMNS)
    cells = {
        "file": str(entry.file),
        "label": entry.label,
        "subject": entry.subject,
        "room": entry.room,
    }
    with path.open("a", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=header.delimiter, lineterminator="\n")
        if text and not text.endswith("\n"):
            file.write("\n")
        if is_new:
            writer.writerow(COLUMNS)
        writer.writerow(spreadsheet_safe(cells.get(name, "")) for name in header.names)
