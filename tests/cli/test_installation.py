"""Commands that root runs on a machine with the service."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from parts import LOOPBACK, free_port, listening, until
from service_machine import SERVICE_ID, SETTINGS, Machine, need_namespace


@pytest.fixture
def machine(tmp_path):
    need_namespace("mount")
    return Machine(tmp_path)


@pytest.mark.slow
def test_root_sees_what_the_service_sees_and_leaves_nothing_of_its_own(
    machine, tmp_path, cleanup, monkeypatch
):
    # It opens the sensor itself, and writes where only root can.
    manifest = tmp_path / "recordings" / "manifest.csv"
    options = ["--label", "walk", "--seconds", 0.1, "--manifest", manifest]
    assert "nothing came" in machine.sudo("record", *options).stderr
    assert (machine.runtime / "csi").stat().st_uid == SERVICE_ID

    monkeypatch.setenv("RUNTIME_DIRECTORY", "/run/hearthwatch")
    daemon = cleanup.enter_context(subprocess.Popen(machine.command_line("run")))
    cleanup.callback(daemon.terminate)
    until((machine.runtime / "reload.sock").exists, what="the daemon")
    monkeypatch.delenv("RUNTIME_DIRECTORY")
    raised = machine.sudo("alert", "test", "bedroom")
    assert "bedroom:" in raised.stdout, raised.stderr
    answer = machine.sudo("alert", "resolve")
    assert "No alert is open" in answer.stdout, answer.stderr
    made = [*machine.state.iterdir(), *machine.runtime.iterdir()]
    assert machine.state / "journal.db" in made
    assert {path.stat().st_uid for path in made} == {SERVICE_ID}

    model = machine.settings.with_name("model")
    shutil.copytree(Path(__file__).parents[2] / "models" / "falls-intel5300", model)
    (model / "model.onnx").chmod(0o600)
    machine.settings.write_text(SETTINGS + 'model = "model"')
    (machine.state / "residents.json").touch(mode=0o600)
    report = machine.sudo("doctor", "--seconds", 1).stdout
    assert "hearthwatch cannot open residents.json" in report
    assert "a model or layout that the user hearthwatch can read" in report
    assert "the models load" not in report
    refusal = machine.sudo("reload")
    assert refusal.returncode == 1
    assert "Permission denied" in refusal.stderr


def test_doctor_finds_settings_that_only_root_can_read(machine):
    machine.settings.chmod(0o600)
    report = machine.sudo("doctor")
    assert "the user hearthwatch cannot read /etc/hearthwatch/" in report.stdout
    assert report.returncode == 1


@pytest.mark.slow
def test_the_service_saves_its_settings_but_gains_nothing_of_root_s(
    machine, tmp_path, cleanup
):
    port = free_port()
    machine.settings.with_name("environment").write_text("")
    machine.settings.write_text(f"# Ours\nweb.port = {port}\n")
    spare = machine.settings.with_name("hearthwatch.toml.saving")
    text = machine.settings.read_text()
    spare.write_text(json.dumps({"old": "#" * len(text), "new": text}))
    machine.settings.write_text("#" * 12 + text[12:])  # as a power cut leaves it
    for file in machine.settings, spare:  # as scripts/install leaves them
        os.chown(file, 0, SERVICE_ID)
        file.chmod(0o660)
    daemon = cleanup.enter_context(subprocess.Popen(machine.command_line("run")))
    cleanup.callback(daemon.terminate)
    until(lambda: listening(port), what="the page")
    report = machine.sudo("doctor")
    assert "nobody is watched over" in report.stdout
    assert report.returncode == 1

    for name in "A name that is long", "Mum":
        resident = {"name": name, "address": "", "phone": "", "time_zone": ""}
        url = f"http://{LOOPBACK}:{port}/guide/set_resident"
        headers = {"Content-Type": "application/json"}
        urlopen(Request(url, json.dumps(resident).encode(), headers)).close()
    expected = f'# Ours\nweb.port = {port}\n\n[resident]\nname = "Mum"\n'
    assert machine.settings.read_text() == expected
    assert machine.settings.stat().st_uid == 0
    daemon.terminate()
    daemon.wait()

    # Settings that name root's folder do not make root write there.
    machine.settings.write_text('rooms.den.csi.source = "fifo:///etc/planted"')
    manifest = tmp_path / "manifest.csv"
    options = ["--label", "walk", "--seconds", 0.3, "--manifest", manifest]
    assert "nothing came" in machine.sudo("record", *options).stderr
    assert not (machine.etc / "planted").exists()
