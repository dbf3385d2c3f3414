"""WiFi radios, as a kind of sensor."""

from pathlib import Path
from typing import Any

from hearthwatch.core.findings import (
    Activity,
    Breathing,
    Fall,
    Motion,
    Presence,
    SteadyWalk,
)
from hearthwatch.core.formats import Format
from hearthwatch.core.models import Model, load_model
from hearthwatch.core.pipeline import Decoder, Detector
from hearthwatch.core.sensors import SensorId
from hearthwatch.learning.manifest import snake_case_label
from hearthwatch.learning.task import Task
from hearthwatch.sensors.csi.detector import CsiDetector, shipped_model
from hearthwatch.sensors.csi.esp32 import Esp32Decoder
from hearthwatch.sensors.csi.fitting.saved import memory_file
from hearthwatch.sensors.csi.formats import FORMATS, wire_for
from hearthwatch.sensors.csi.packets import Packets
from hearthwatch.sensors.csi.records import RecordDecoder
from hearthwatch.sensors.csi.settings import CsiSettings
from hearthwatch.sensors.csi.transmitters import Transmitter, TransmitterFollower
from hearthwatch.sensors.csi.view import CsiView
from hearthwatch.sensors.sensor_type import SensorSetup, SensorType, Training
from hearthwatch.storage.state_files import StateFiles

KIND = "csi"


def _build(sensor: SensorId, settings: CsiSettings, files: StateFiles) -> SensorSetup:
    radio = FORMATS[settings.format]
    if settings.model:
        model: Model | None = load_model(settings.model, KIND, radio.name, radio.alike)
    else:
        model = shipped_model(radio.name)
    memory = memory_file(files, sensor)

    async def save_memory(running: Detector[Packets]) -> None:
        if isinstance(running, CsiDetector) and running.fall_memory is not None:
            await memory.save(running.fall_memory.snapshot())

    # No room's name has a + in it, so two sensors never share a file.
    choice = files.open(f"transmitter-{sensor.room}+{sensor.name}.json", Transmitter)
    saved_address = choice.content.address if choice.content else None
    chosen = Transmitter(address=settings.transmitter or saved_address)

    def follow_chosen(decoder: Decoder[Packets]) -> None:
        assert isinstance(decoder, Esp32Decoder | RecordDecoder)
        is_fixed = settings.transmitter is not None
        decoder.screen.follower = TransmitterFollower(chosen, is_fixed)

    async def save_choice() -> None:
        if chosen.address:
            await choice.save(chosen.model_copy())

    return SensorSetup(
        format=radio,
        make_wire=lambda _: wire_for(radio, settings.source, settings.node),
        make_detector=lambda: CsiDetector(radio.name, model, memory.content),
        make_view=CsiView,
        save_state=save_memory,
        save_promptly=save_choice,
        prepare_decoder=follow_chosen,
        fixed_model=settings.model is not None,
    )


def _replay_detector(radio: Format, model: Model | None, _: Path | None) -> CsiDetector:
    return CsiDetector(radio.name, model or shipped_model(radio.name))


def _load_task(_: Path | None) -> Task[Any]:
    from hearthwatch.sensors.csi.training.task import TASK

    return TASK


CSI = SensorType(
    kind=KIND,
    title="WiFi",
    plain_kind="WiFi",
    technical_name="CSI",
    settings=CsiSettings,
    build=_build,
    provides=frozenset({Motion, Presence, Breathing, Activity, Fall, SteadyWalk}),
    max_silence_s=10,
    min_samples_per_s=9.5,
    keeps_fall_clips=True,
    formats=list(FORMATS.values()),
    make_replay_detector=_replay_detector,
    training=Training("activity", _load_task, snake_case_label),
)
