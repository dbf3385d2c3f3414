"""A recording format, and how a file in it is read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import structlog

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.lookalikes import lookalike_problem
from hearthwatch.core.pipeline import Decoder

BLOCK_BYTES = 2**18

log = structlog.get_logger()


class UnreadableFileError(HearthwatchError):
    """A file holds no record of the format in which it was read."""


@dataclass(frozen=True)
class Format:
    name: str
    suffix: str
    decoder: Callable[[], Decoder[Any]]
    is_text: bool = False
    # Bytes that show a file to be in this format, where its suffix is not enough.
    marker: bytes | None = None
    # Bytes that a file in this format may start with, whatever its suffix.
    magics: tuple[bytes, ...] = ()
    # What a file is not, if it holds no record. For the user.
    origin: str = ""
    # The formats that hold the same measurements, so that one model serves them all.
    alike: tuple[str, ...] = ()

    def read(
        self,
        path: Path,
        progress: Callable[[int], object] = lambda _: None,
        decoder: Decoder[Any] | None = None,
    ) -> Iterator[Any]:
        """A recording's samples, a batch at a time.

        Pass a new decoder to be able to ask it afterwards how the recording ended.
        """
        decoder = decoder or self.decoder()
        has_samples = False
        warnings: dict[str, None] = {}  # in order, and each once
        for block in self._blocks(path):
            samples = decoder.feed(block)
            warnings |= dict.fromkeys(decoder.warnings())
            if len(samples):
                has_samples = True
                yield samples
            progress(len(block))
        problem = decoder.problem
        decoder.reset()
        if not has_samples:
            raise self._unreadable(path, decoder, problem or decoder.problem)
        if decoder.dropped:
            log.warning(
                "dropped bad input",
                file=str(path),
                count=decoder.dropped,
                last=decoder.problem,
            )
        for warning in warnings:
            log.warning(warning, file=str(path))

    def has_marker(self, start: bytes) -> bool:
        return self.marker is not None and self.marker in start

    def fits(self, path: Path) -> bool:
        """Whether the start of the file holds a record of this format."""
        return len(self.decoder().feed(_start_of(path))) > 0

    def _blocks(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            while block := file.read(BLOCK_BYTES):
                yield block
        if self.is_text:
            yield b"\n"  # the last line may lack its ending

    def _unreadable(
        self, path: Path, decoder: Decoder[Any], problem: str
    ) -> UnreadableFileError:
        start = _start_of(path)
        lookalike = None if self.has_marker(start) else lookalike_problem(start)
        if lookalike:
            return UnreadableFileError(f"{path} cannot be read: {lookalike}")
        explanation = decoder.why_unusable() or self._explain(start, problem)
        return UnreadableFileError(
            f"{path} has no readable {self.name} record: {explanation}"
        )

    def _explain(self, start: bytes, decoder_problem: str) -> str:
        if not start:
            return "the file is empty"
        problem = decoder_problem or "none is there"
        if self.origin and not self.has_marker(start):
            return f"{problem}. It is not {self.origin}"
        return problem


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(BLOCK_BYTES)


def guess_format(path: Path, formats: Sequence[Format]) -> Format:
    """Which of these formats a file is in, by its first bytes or else its name."""
    start = _start_of(path)
    for candidate in formats:
        if candidate.has_marker(start) or start.startswith(candidate.magics):
            return candidate
    candidates = [each for each in formats if each.marker is None]
    if len(candidates) > 1:
        suffix = path.suffix.lower()
        candidates = [each for each in candidates if each.suffix == suffix]
    if len(candidates) == 1:
        return candidates[0]
    lookalike = lookalike_problem(start)
    if lookalike:
        raise HearthwatchError(f"{path} cannot be read: {lookalike}")
    names = ", ".join(each.name for each in formats)
    raise HearthwatchError(
        f"the name {path} does not show its format: give --format. "
        f"Only these are read: {names}"
    )
