"""The commands that ask a running daemon, in a flat and in ten times as many rooms."""

from contextlib import closing

from boards import KEY, board_settings
from parts import Daemon, Mosquitto, free_port, until
from performance.board import Board
from performance.commands import SCALES
from performance.flat import PACKETS_PER_S, ROOMS
from performance.processes import PLAIN_COMMAND, run_command


def time_controls(folder, rooms):
    folder.mkdir()
    port = free_port()
    settings = board_settings(port, **dict.fromkeys(rooms, KEY))
    settings += "".join(f'[rooms.{room}.csi]\nboard = "{room}"\n' for room in rooms)
    environment = {"RUNTIME_DIRECTORY": str(folder)}
    with (
        closing(Mosquitto(folder)) as broker,
        closing(Daemon(folder, settings, broker, environment, PLAIN_COMMAND)),
    ):
        for room in rooms:
            with closing(Board(room, port, PACKETS_PER_S)) as board:
                until(board.connect)
                board.send()
        yield f"routine: {run_command('routine', cwd=folder)}"
        yield f"board list: {run_command('board', 'list', cwd=folder)}"
        yield f"reload: {run_command('reload', '--runtime-dir', folder)}"


def measure(folder):
    for scale in SCALES:
        rooms = [f"{room}{number}" for room in ROOMS for number in range(scale)]
        for line in time_controls(folder / str(scale), rooms):
            yield f"{len(rooms)} rooms, {line}"
