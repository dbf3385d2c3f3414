"""`init`, `doctor`, and what `run` says of wrong settings."""

import os
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from uuid import UUID

import pytest

from bluez import ibeacon
from hearthwatch.cli.init import settings_text
from hearthwatch.transports.usb_ports import SerialPort
from parts import LOOPBACK, Cable, free_port, hearthwatch, open_fifo, pour, until
from scenes import CSI_RECORD_BYTES, csi, csi_room, csi_source, floor_room

ARDUINO = 0x2341
CH34X = 0x1A86
CP210X = 0x10C4
ESPRESSIF = 0x303A


@pytest.mark.slow
def test_init_lists_beacons_but_stores_no_other_device(tmp_path, bluez):
    uuid = UUID(int=0)
    passer_by = "22:22:22:22:22:22"

    def advertise():
        until(lambda: bluez.adapter.discovering)
        for rssi in range(-70, -60):
            bluez.advertise("11:11:11:11:11:11", rssi, manufacturer=ibeacon(uuid, 1, 2))
            bluez.advertise(passer_by, rssi)

    own_state = {"HEARTHWATCH_STATE_DIR": str(tmp_path / "state")}
    options = {"cwd": tmp_path, "env": os.environ | bluez.environment | own_state}
    with ThreadPoolExecutor() as pool:
        pool.submit(advertise)
        assert passer_by in hearthwatch("init", "--seconds", 1.5, **options).stdout

    written = (tmp_path / "hearthwatch.toml").read_text()
    lounge = tomllib.loads(written)["rooms"]["lounge"]
    assert lounge["ble"]["beacons"] == [f"ibeacon:{uuid}:1:2"]
    assert passer_by[:5] not in written
    hearthwatch("history", **options)  # any command shows that the settings are valid
    assert "exists already" in hearthwatch("init", check=False, **options).stderr


def test_init_uses_an_esp32_that_it_finds(tmp_path, start, keep):
    esp32 = keep(Cable(tmp_path / 'b "2"'))
    ports = [SerialPort("/dev/a", "", ARDUINO), SerialPort(str(esp32.path), "", CP210X)]
    sensor = tomllib.loads(settings_text(ports, [], []))["rooms"]["bedroom"]["csi"]
    daemon = start(csi_source(sensor["source"], sensor["format"]))
    daemon.expect_log("no esp32 data")  # said only of a port that is open


def test_init_tells_an_esp32_from_a_floor_and_from_a_zigbee_stick():
    zigbee = SerialPort("/dev/zigbee", "Sonoff Zigbee 3.0 USB Dongle Plus", CP210X)
    zwave = SerialPort("/dev/serial/by-id/usb-Nabu_Casa_ZWA-2", "ZWA-2", ESPRESSIF)
    bridged = SerialPort("/dev/bridged", "USB Serial", CH34X)
    arduino = SerialPort("/dev/arduino", "Arduino Mega", ARDUINO)
    text = settings_text([zigbee, zwave, bridged, arduino], [], [])
    radio = tomllib.loads(text)["rooms"]["bedroom"]["csi"]
    assert radio == {"source": "serial:///dev/bridged", "format": "esp32"}
    assert '# source = "serial:///dev/arduino"' in text
    assert zigbee.path not in settings_text([zigbee], [], [])


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("modle = 1", "did you mean 'model'"), ('model = "x"', "no card.json")],
)
def test_a_wrong_setting_stops_run_with_one_line(tmp_path, setting, cause):
    config = tmp_path / "a.toml"
    config.write_text('state_dir = "state"\n' + csi_room(tmp_path) + setting)
    result = hearthwatch("run", "--config", config, check=False)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert cause in line


@pytest.mark.slow
def test_doctor_names_each_fault_with_its_remedy_and_no_secret(tmp_path):
    (tmp_path / "hearthwatch.toml").write_text(
        'state_dir = "state"\n'
        f'[mqtt]\nport = {free_port()}\nusername = "u"\npassword = "s3cret"\n'
        f'[[carers]]\nname = "down"\nurl = "json://{LOOPBACK}:{free_port()}/s3cret"\n'
        '[[carers]]\nname = "misspelt"\nurl = "jsno://s3cret"\n'
        f'[rooms.hall.floor]\nsource = "serial://{tmp_path}/none"\n'
        + csi_room(tmp_path)
        + csi_room(tmp_path, "den")
    )
    (tmp_path / "den").touch()
    result = hearthwatch("doctor", "--seconds", 1, check=False, cwd=tmp_path)
    faults = []
    for line, next_line in pairwise([*result.stdout.splitlines(), ""]):
        if line.startswith("FAULT"):
            assert next_line.strip().startswith("->"), f"no remedy for {line}"
            faults.append(line)
    subjects = ["broker", "down", "misspelt", "hall floor", "bedroom csi", "den csi"]
    for fault, subject in zip(faults, subjects, strict=True):
        assert subject in fault
    assert "open 802.11n access point" in result.stdout
    assert "delete the file" in result.stdout
    assert "no heartbeat" in result.stdout
    assert result.returncode == 1
    assert "s3cret" not in result.stdout + result.stderr


def test_doctor_measures_a_running_daemon_without_taking_its_data(
    tmp_path, start, broker, mqtt, cable, inbox
):
    log = csi(("empty", 120))
    daemon = start(
        inbox.carer("carer") + floor_room(cable) + csi_room(tmp_path), broker
    )
    with (
        open_fifo(tmp_path / "bedroom") as fifo,
        daemon.begin_command("doctor", "--notify", "--seconds", 2) as doctor,
    ):
        records_sent = 0
        while doctor.poll() is None:
            offset = records_sent * CSI_RECORD_BYTES
            pour(fifo, log[offset : offset + CSI_RECORD_BYTES])
            records_sent += 1
            time.sleep(0.04)
        until(lambda: daemon.sensor("bedroom")["samples"] == records_sent)
        notifications = inbox.titles()  # before catching up, which carers hear of
        mqtt.catch_up()
        assert mqtt.latest("bedroom/csi/availability") == "online"
        report = doctor.stdout.read()
    assert doctor.returncode == 0, report
    assert "samples a second, 0 dropped" in report
    assert "it can see a person" in report
    assert notifications == ["TEST from Hearthwatch"]
