"""What a kind of sensor must supply. The registry lists one `SensorType` for each."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.findings import FindingTypes
from hearthwatch.core.formats import Format, guess_format
from hearthwatch.core.models import Model, load_model
from hearthwatch.core.pipeline import Decoder, Detector, Wire
from hearthwatch.core.sensors import SensorId
from hearthwatch.core.settings import Section, ShortName
from hearthwatch.learning.manifest import (
    Entry,
    LabelReader,
    read_manifest,
    read_recordings,
)
from hearthwatch.learning.task import Recording, Task
from hearthwatch.sensors.sources import Source
from hearthwatch.storage.state_files import StateFiles


class SensorSettings(Section):
    """The settings that every kind of sensor has."""

    name: ShortName | None = None

    def default_name(self) -> str | None:
        """What an unnamed sensor is called, if not after its kind."""
        return None

    def format_name(self) -> str | None:
        """Which format it sends, if its kind has several."""
        return None

    def provides(self) -> FindingTypes | None:
        """What it can give, if the settings narrow down what its kind can."""
        return None

    def sources(self) -> Sequence[Source]:
        """Where its data comes from."""
        raise NotImplementedError

    def share_of_source(self) -> int | None:
        """Which part of a stream is its own, if several sensors can read one."""
        return None

    def files(self) -> Sequence[Path]:
        """The files that it is built from. If one changes, a reload builds it again."""
        return []


class SignalView(Protocol):
    """What a sensor sees, for whoever installs it."""

    def add(self, samples: Any, now: float) -> None: ...

    def snapshot(self, now: float) -> object:
        """A dataclass, which the page gets as JSON."""


@dataclass(frozen=True)
class SensorSetup:
    """All that is needed to run one sensor."""

    format: Format
    make_wire: Callable[[Source], Wire]
    make_detector: Callable[[], Detector[Any]]
    make_view: Callable[[], SignalView] | None = None
    # Saves what the detector has learnt while it ran.
    save_state: Callable[[Detector[Any]], Awaitable[None]] | None = None
    # Saves what a crash must not lose. It is called every few seconds.
    save_promptly: Callable[[], Awaitable[None]] | None = None
    # Gives the sensor's settings and memory to a decoder, which may be running already.
    prepare_decoder: Callable[[Decoder[Any]], None] = lambda _: None
    fixed_model: bool = False  # the settings name a model, so it learns nothing


@dataclass(frozen=True)
class Training:
    """How `train` and `evaluate` work for a kind of sensor."""

    name: str  # the task's name on the command line
    # Takes `--layout`. It imports the task, which may load large libraries.
    load_task: Callable[[Path | None], Task[Any]]
    read_label: LabelReader
    uses_layout: bool = False


SettingsT = TypeVar("SettingsT", bound=SensorSettings)

# Takes a recording's format, and what `--model` and `--layout` name.
ReplayDetectorMaker = Callable[[Format, Model | None, Path | None], Detector[Any]]


@dataclass(frozen=True)
class SensorType(Generic[SettingsT]):
    kind: str  # its section in the settings, as in [rooms.NAME.KIND]
    title: str  # for carers
    technical_name: str  # for diagnostic entities
    settings: type[SettingsT]
    # It may read files and load models: the daemon calls it in a thread.
    build: Callable[[SensorId, SettingsT, StateFiles], SensorSetup]
    provides: FindingTypes  # the most that any sensor of this kind can give
    # After this long without a sample it is offline. None if it is silent when idle.
    max_silence_s: float | None
    min_samples_per_s: float = 0.0  # below this, `doctor` warns
    holds_motion: bool = False  # its motion may stay on for minutes after a movement
    plain_kind: str | None = None  # for carers, if `kind` is jargon
    keeps_fall_clips: bool = False
    formats: Sequence[Format] = ()  # those that `replay` and `train` read
    make_replay_detector: ReplayDetectorMaker | None = None
    training: Training | None = None

    def format_of(self, settings: SettingsT) -> Format:
        """What a sensor with these settings is recorded in."""
        name = settings.format_name()
        return next(each for each in self.formats if name in (None, each.name))

    def replay_detector(
        self,
        file_format: Format,
        model_folder: Path | None = None,
        layout: Path | None = None,
    ) -> Detector[Any]:
        if self.make_replay_detector is None:
            raise HearthwatchError(f"a {self.kind} sensor's data cannot be replayed")
        model = None
        if model_folder is not None:
            model = load_model(
                model_folder, self.kind, file_format.name, file_format.alike
            )
        return self.make_replay_detector(file_format, model, layout)

    def load_recordings(
        self,
        manifest: Path,
        file_format: Format | None = None,
        with_progress: Callable[[list[Entry]], Iterable[Entry]] = iter,
    ) -> list[Recording[Any]]:
        if self.training is None:
            raise HearthwatchError(f"a {self.kind} sensor cannot be trained")
        entries = read_manifest(manifest, self.training.read_label)
        if file_format is None:
            file_format = guess_format(entries[0].file, self.formats)
        elif file_format not in self.formats:
            name = file_format.name
            raise HearthwatchError(f"the format {name} is not the {self.kind} sensor's")
        return read_recordings(with_progress(entries), file_format)
