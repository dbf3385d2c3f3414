"""What a command imports decides how soon it starts, and much of its memory."""

import subprocess
import sys

import pytest

LOAD_COMMAND = """
import sys
from hearthwatch.cli.main import main

command = main
for word in sys.argv[1:]:
    command = command.get_command(None, word)
"""
OPEN_SERVICE = """
from hearthwatch.outputs.carers.services import CarerService
from hearthwatch.outputs.carers.settings import Carer

assert "apprise" not in sys.modules
CarerService(Carer(name="Anna", url="ntfy://127.0.0.1/anna"))
"""


def modules_after(program, *words):
    program += "print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", program, *words], text=True)
    return set(output.split())


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("reload", {"numpy", "pydantic", "aiohttp"}),
        ("routine", {"numpy", "aiomqtt"}),
        ("alert", {"numpy", "aiomqtt"}),
        ("board list", {"numpy", "aiomqtt", "bleak"}),
    ],
)
def test_a_command_that_only_asks_the_daemon_loads_no_sensor(command, unwanted):
    assert not unwanted & modules_after(LOAD_COMMAND, *command.split())


def test_the_daemon_loads_only_what_its_home_needs():
    modules = modules_after(LOAD_COMMAND + OPEN_SERVICE, "run")
    assert "apprise.plugins.ntfy" in modules
    assert "apprise.plugins.email" not in modules
    unwanted = {"bleak", "numpy.random", "onnxruntime", "scipy", "segno", "tqdm"}
    assert not unwanted & modules
