"""Rewriting a file in a folder that only root may change, with power cuts."""

import json
import os
from itertools import pairwise
from pathlib import Path

import pytest

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.storage.rewriting import finish_rewrite, rewrite, spare_of

SECTOR_BYTES = 512
SHORT = "\ufeff# café\n".encode() + b"short = 1\n" * 120
LONG = b"# other\n" + b"longer = 22\n" * 250


@pytest.fixture
def path(tmp_path, monkeypatch):
    path = tmp_path / "hearthwatch.toml"
    path.write_bytes(SHORT)
    spare_of(path).touch()
    monkeypatch.setattr(os, "access", lambda file, _: Path(file).is_file())
    return path


def torn(before, after):
    """What a disk may hold if the power fails between two flushes."""
    size = max(len(before), len(after))
    for cut in range(0, size + SECTOR_BYTES, SECTOR_BYTES):
        yield after[:cut] + before[cut:]
        yield before[:cut].ljust(min(cut, len(after)), b"\0") + after[cut:]


def power_cuts(path, content, monkeypatch):
    """Rewrite the file. Gives each state of it and its spare that a cut could leave."""
    files = [path, spare_of(path)]
    flushed = [[file.read_bytes() for file in files]]
    with monkeypatch.context() as patch:
        patch.setattr(
            os, "fsync", lambda _: flushed.append([file.read_bytes() for file in files])
        )
        rewrite(path, content)
    for before, after in pairwise(flushed):
        for main in set(torn(before[0], after[0])):
            for spare in set(torn(before[1], after[1])):
                yield main, spare


@pytest.mark.parametrize(("old", "new"), [(SHORT, LONG), (LONG, SHORT)], ids="+-")
def test_a_power_cut_at_any_moment_leaves_the_old_text_or_the_new(
    path, monkeypatch, old, new
):
    path.write_bytes(old)
    states = list(power_cuts(path, new, monkeypatch))
    assert path.read_bytes() == new
    assert spare_of(path).read_bytes() == b""
    assert any(main.strip() not in (old.strip(), new.strip()) for main, _ in states)
    for main, spare in states:
        path.write_bytes(main)
        spare_of(path).write_bytes(spare)
        finish_rewrite(path)
        assert path.read_bytes() in (old, new)


@pytest.mark.parametrize("by_hand", [b"# mine\n" + SHORT, LONG[:100], b""], ids="abc")
def test_a_file_that_was_mended_by_hand_is_left_alone(path, by_hand):
    change = {"old": SHORT.decode(), "new": LONG.decode()}
    spare_of(path).write_text(json.dumps(change))
    path.write_bytes(by_hand)
    finish_rewrite(path)
    assert path.read_bytes() == by_hand
    assert spare_of(path).read_bytes() == b""


def test_without_its_spare_it_is_not_touched(path):
    spare_of(path).unlink()
    with pytest.raises(HearthwatchError, match=r"toml\.saving"):
        rewrite(path, LONG)
    assert path.read_bytes() == SHORT
