"""One live sensor: its decoder and detector, and whether they work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import structlog

from hearthwatch.app.data_flow import DataFlow
from hearthwatch.core.findings import Fall, Finding, Motion
from hearthwatch.core.formats import Format
from hearthwatch.core.pipeline import FallVerdict, Samples, Wire
from hearthwatch.core.sensors import SensorId, SensorInfo, Sight
from hearthwatch.sensors.live import Batch, Tap
from hearthwatch.sensors.sensor_type import SensorSetup, SensorType
from hearthwatch.sensors.sources import Source

FAILURE_SHOWN_S = 5.0  # how long a sensor stays offline after its detector has raised
SAFE_SHARE_OF_SLACK = 0.98
MAX_HELD_BYTES = 48_000  # so that they could also wait in a FIFO
# When a hold ends, the next bytes are waited for, as they may complete a decision.
MAX_EXTRA_HOLD_S = 0.3
MAX_DROPS_IN_A_ROW = 50  # beyond this, the data counts as unreadable
# So does data that gives no sample for this long, or in this many bytes.
MAX_FRUITLESS_S = 2.0
MAX_FRUITLESS_BYTES = 8192

log = structlog.get_logger()


class SensorListener(Protocol):
    def handle_findings(
        self, sensor: SensorId, findings: Sequence[Finding]
    ) -> None: ...
    def handle_health(self, sensor: SensorId) -> None: ...
    def forget_states(self, sensor: SensorId) -> None: ...


class Inlet:
    """Where one source's bytes enter a sensor."""

    def __init__(self, source: Source, wire: Wire, runner: "SensorRunner") -> None:
        self.source = source
        self.wire = wire
        self.problem: str | None = "not open yet"
        self.warnings: list[str] = []  # of a source that works, but badly
        self._runner = runner

    def opened(self) -> None:
        self.problem = None
        self._runner.check_health()

    def receive(self, data: bytes) -> None:
        self._runner.feed(self.wire.transcribe(data, self._runner.now()))

    def slack_s(self) -> float:
        # Any other wire may stamp the bytes with their time of arrival.
        return self._runner.holding_s() if type(self.wire) is Wire else 0

    def lost(self, reason: str) -> None:
        self.problem = reason
        self.wire.reset()
        self._runner.end_of_stream()


@dataclass(frozen=True)
class _Failure:
    problem: str
    until: float


@dataclass
class _FruitlessData:
    """The bytes that have arrived since the last sample."""

    first_at: float
    last_at: float
    size: int = 0

    @property
    def has_lasted(self) -> bool:
        return self.last_at - self.first_at > MAX_FRUITLESS_S


class SensorRunner:
    def __init__(
        self,
        sensor_id: SensorId,
        sensor_type: SensorType[Any],
        setup: SensorSetup,
        sources: Sequence[Source],
        now: Callable[[], float],
    ) -> None:
        self.id = sensor_id
        self.type = sensor_type
        self.setup = setup
        self.now = now
        self.listener: SensorListener | None = None
        self.problem: str | None = "starting"
        self.sample_count = 0
        self.latest_samples: Samples | None = None
        self.inlets = [Inlet(each, setup.make_wire(each), self) for each in sources]
        self._detector = setup.make_detector()
        self._decoder = setup.format.decoder()
        setup.prepare_decoder(self._decoder)
        self._decoder.feed(self.header)
        self._taps: list[Tap] = []
        self._prompt_tap_count = 0
        self._failure: _Failure | None = None
        self._held = b""
        self._hold_until = 0.0
        self._hold_bytes = 0.0
        self.last_sample_at = 0.0  # on the daemon's clock
        self._stream_time: float | None = None  # of the last sample
        self._dropped_at_last_sample = 0
        self._fruitless: _FruitlessData | None = None
        self._flow = DataFlow(sensor_type.min_samples_per_s)

    @property
    def info(self) -> SensorInfo:
        provides = self._detector.provides
        holds_motion = self.type.holds_motion and Motion in provides
        return SensorInfo(
            self.id, self.type.kind, provides, holds_motion, self.type.plain_kind
        )

    @property
    def format(self) -> Format:
        return self.setup.format

    @property
    def header(self) -> bytes:
        return self.inlets[0].wire.header

    @property
    def dropped(self) -> int:
        return self._decoder.dropped + sum(inlet.wire.dropped for inlet in self.inlets)

    @property
    def doubt(self) -> str | None:
        """Why it may be watching the wrong place."""
        return self._decoder.doubt() or None

    def warnings(self) -> list[str]:
        of_sources = [] if self.problem else self._source_problems()
        for inlet in self.inlets:
            of_sources += [f"{inlet.source}: {text}" for text in inlet.warnings]
        return [*of_sources, *self._decoder.warnings(), *self._detector.warnings()]

    def sight(self) -> Sight | None:
        return None if self.problem else self._detector.sight()

    @contextmanager
    def tapped(self, tap: Tap, can_wait: bool = False) -> Iterator[None]:
        prompt_taps = 0 if can_wait else 1
        self._taps.append(tap)
        self._prompt_tap_count += prompt_taps
        try:
            yield
        finally:
            self._taps.remove(tap)
            self._prompt_tap_count -= prompt_taps

    def take_over_from(self, old: "SensorRunner") -> None:
        """Carry on with a stream that stays open, whose header will not come again."""
        same_sources = [each.source for each in old.inlets] == [
            each.source for each in self.inlets
        ]
        if same_sources and old.format == self.format:
            self._decoder = old._decoder
            self.setup.prepare_decoder(self._decoder)
            self._held = old._held
            self._dropped_at_last_sample = self.dropped

    def renew_detector(self) -> None:
        self._detector = self.setup.make_detector()
        self._forget_states()

    def handle_verdict(self, verdict: FallVerdict, fall: Fall | None) -> None:
        self._detector.handle_verdict(verdict, fall)

    async def save_state(self) -> None:
        if self.setup.save_state is not None:
            await self.setup.save_state(self._detector)

    def feed(self, data: bytes) -> None:
        """Bytes are held while no finding can be due, because batches cost less."""
        self._held += data
        if len(self._held) >= self._hold_bytes or self.now() >= self._hold_until:
            self._process_held_bytes()

    def holding_s(self) -> float:
        """For how much longer new bytes would only be held."""
        return self._hold_until - self.now()

    def end_of_stream(self) -> None:
        self._process_held_bytes()
        self._decoder.reset()
        self.check_health()

    def tick(self) -> None:
        """Let time pass for the detector, even if nothing has arrived."""
        now = self.now()
        if now >= self._hold_until + MAX_EXTRA_HOLD_S:
            self._process_held_bytes()
        if self._failure and now > self._failure.until:
            self._failure = None
        if self._stream_time is not None:
            stream_time = self._stream_time + now - self.last_sample_at
            findings = self._detect(lambda: self._detector.advance(stream_time))
            if findings:
                no_samples = self._decoder.feed(b"")
                self._pass_to_taps(Batch(b"", no_samples, findings))
        self.check_health()

    def check_health(self) -> None:
        self._follow_flow()
        problem = self._diagnose()
        if problem == self.problem:
            return
        self.problem = problem
        if problem:
            log.warning(
                "sensor offline", room=self.id.room, sensor=self.id.name, reason=problem
            )
        else:
            log.info("sensor online", room=self.id.room, sensor=self.id.name)
        if self.listener:
            self.listener.handle_health(self.id)

    def _process_held_bytes(self) -> None:
        data = self._held
        if not data:
            return
        self._held = b""
        samples: Samples = self._decoder.feed(data)
        findings: list[Finding] = []
        if len(samples):
            stream_seconds = float(samples.t[-1]) - (self._stream_time or 0)
            self._count_samples(samples)
            findings = self._detect(lambda: self._detector.feed(samples))
            self._plan_holding(len(data), stream_seconds)
        else:
            self._count_fruitless(len(data))
        self._pass_to_taps(Batch(data, samples, findings))

    def _count_fruitless(self, byte_count: int) -> None:
        now = self.now()
        self._fruitless = self._recent_fruitless() or _FruitlessData(now, now)
        self._fruitless.last_at = now
        self._fruitless.size += byte_count

    def _recent_fruitless(self) -> _FruitlessData | None:
        limit = self._max_silence_s or 0
        if self._fruitless and self.now() - self._fruitless.last_at <= limit:
            return self._fruitless
        return None

    def _count_samples(self, samples: Samples) -> None:
        self.sample_count += len(samples)
        self.latest_samples = samples
        self.last_sample_at = self.now()
        self._stream_time = float(samples.t[-1])
        self._dropped_at_last_sample = self.dropped
        self._fruitless = None
        self._follow_flow(len(samples))

    @property
    def _max_silence_s(self) -> float | None:
        return self.type.max_silence_s or self._detector.max_silence_s

    def _follow_flow(self, new_samples: int = 0) -> None:
        if self._is_cut_off() or self._drops_in_a_row() > MAX_DROPS_IN_A_ROW:
            self._flow.stop()
        elif self._flow.update(self.now(), self._max_silence_s, new_samples):
            self._forget_states()
            self._detect(self._detector.resume)

    def _forget_states(self) -> None:
        if self.listener:
            self.listener.forget_states(self.id)

    def _plan_holding(self, byte_count: int, stream_seconds: float) -> None:
        """Limit it by time, in case packets are lost, and by size, for a burst."""
        if stream_seconds <= 0:
            self._hold_until = self.last_sample_at
            return
        slack_s = self._detector.slack_s
        if self._prompt_tap_count == 0:
            slack_s += self._detector.spare_s
        bytes_per_s = byte_count / stream_seconds
        hold_s = min(SAFE_SHARE_OF_SLACK * slack_s, MAX_HELD_BYTES / bytes_per_s)
        self._hold_until = self.last_sample_at + hold_s
        self._hold_bytes = bytes_per_s * hold_s

    def _pass_to_taps(self, batch: Batch) -> None:
        for tap in tuple(self._taps):
            tap(batch)

    def _detect(self, step: Callable[[], list[Finding]]) -> list[Finding]:
        findings: list[Finding] = []
        try:
            findings = step()
        except Exception as error:
            log.exception("detector failed", room=self.id.room, sensor=self.id.name)
            problem = f"its detector failed: {type(error).__name__}"
            self._failure = _Failure(problem, self.now() + FAILURE_SHOWN_S)
            self.renew_detector()
        # The room must know that the sensor is back before it gets the findings.
        if self.problem or self._failure:
            self.check_health()
        self._report(findings)
        return findings

    def _report(self, findings: list[Finding]) -> None:
        if findings and self.listener:
            self.listener.handle_findings(self.id, findings)

    def _source_problems(self) -> list[str]:
        return [
            f"{inlet.source}: {inlet.problem}" for inlet in self.inlets if inlet.problem
        ]

    def _is_cut_off(self) -> bool:
        return all(inlet.problem for inlet in self.inlets)

    def _drops_in_a_row(self) -> int:
        return self.dropped - self._dropped_at_last_sample

    def _diagnose(self) -> str | None:
        if self._is_cut_off():
            return "; ".join(self._source_problems())
        if self._failure:
            return self._failure.problem
        if self._flow.is_flowing:
            return self._detector.blind or None
        if self._flow.is_trickling:
            return self._detector.blind or f"too little {self.format.name} data arrives"
        # One drop may be no more than a record that was cut when the stream began.
        if self._drops_in_a_row() > 1:
            return self._unreadable()
        return self._explain_silence()

    def _explain_silence(self) -> str:
        """Why no samples come. Bytes may still be arriving."""
        fruitless = self._recent_fruitless()
        if fruitless:
            unusable = self._decoder.why_unusable()
            if fruitless.has_lasted:
                return unusable or self._unreadable()
            if fruitless.size > MAX_FRUITLESS_BYTES and not unusable:
                return self._unreadable()
        return f"no {self.format.name} data is arriving"

    def _unreadable(self) -> str:
        return (
            f"what arrives is not readable as {self.format.name}: "
            "check the format and the baud rate"
        )
