"""Which radios may run a model."""

import pytest

from hearthwatch.core.errors import HearthwatchError
from hearthwatch.core.findings import Fall
from hearthwatch.core.models import Model
from hearthwatch.core.sensors import SensorId
from hearthwatch.sensors.csi.detector import shipped_model
from hearthwatch.sensors.csi.formats import FORMATS
from hearthwatch.sensors.csi.sensor import CSI
from hearthwatch.sensors.csi.settings import CsiSettings
from hearthwatch.storage.state_files import StateFiles

ESP32_FORMATS = ["esp32", "board", "ruview"]


def save_model(folder, radio):
    shipped = shipped_model("intel5300")
    card = shipped.card.model_copy(update={"radio": radio})
    Model(card, shipped.content).save(folder)


def live_detector(radio, folder):
    settings = CsiSettings.model_construct(format=radio, model=folder)
    setup = CSI.build(SensorId("den", "csi"), settings, StateFiles(folder / "state"))
    return setup.make_detector()


def replay_detector(radio, folder):
    return CSI.replay_detector(FORMATS[radio], folder)


each_use = pytest.mark.parametrize("detector", [live_detector, replay_detector])


@each_use
@pytest.mark.parametrize("trained_on", ESP32_FORMATS)
def test_one_model_serves_an_esp32_with_any_firmware(detector, trained_on, tmp_path):
    save_model(tmp_path, trained_on)
    for radio in ESP32_FORMATS:
        assert Fall in detector(radio, tmp_path).provides


@each_use
@pytest.mark.parametrize(
    ("trained_on", "radio"), [("intel5300", "board"), ("esp32", "nexmon")]
)
def test_another_radio_is_told_why_not(detector, trained_on, radio, tmp_path):
    save_model(tmp_path, trained_on)
    with pytest.raises(HearthwatchError, match=f"too differently.*on {radio} rec"):
        detector(radio, tmp_path)
