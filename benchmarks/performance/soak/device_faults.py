"""The soak's faults of a board and of a help button, written like sensor_faults.py."""

from hearthwatch.core.alerts import AlertKind
from hearthwatch.core.notices import NoticeKind
from performance.soak.rig import BOARD_ROOM, BUTTON_ROOM
from performance.soak.sensor_faults import notices_to_carers, pause, scripted, wait_for

BOOT_S = 4
SKIP_S = 5


def skip_until(rig, condition):
    while not condition():
        if rig.fifo_is_read():
            rig.send_measurements(SKIP_S)
            rig.journal.skipped_s += SKIP_S
        yield False


def wait_for_alarm(rig, kind):
    """Until a further one of this kind has been raised, and all have been answered."""
    before = rig.observer.alarm_counts[kind]
    yield from wait_for(lambda: rig.observer.alarm_counts[kind] > before)
    yield from wait_for(lambda: not rig.daemon.home.alerts.open_alerts(BUTTON_ROOM))


@scripted
def board_restarts(rig):
    """It has a new session and a new clock, and its room must stay watched."""
    sensor = rig.daemon.sensors.find(BOARD_ROOM)
    rig.board_is_on = False
    yield from pause(BOOT_S)
    rig.board.restart()
    rig.board_is_on = True
    samples = sensor.sample_count
    while sensor.sample_count < samples + 100:
        assert not rig.is_offline(BOARD_ROOM), sensor.problem
        yield False


@scripted
def board_dies(rig):
    """Carers must hear of it, and of its return."""
    with notices_to_carers(rig, BOARD_ROOM) as kinds:
        rig.board_is_on = False
        yield from wait_for(lambda: rig.is_offline(BOARD_ROOM))
        yield from skip_until(rig, lambda: NoticeKind.UNWATCHED in kinds)
        rig.board.restart()
        rig.board_is_on = True
        yield from wait_for(lambda: not rig.is_offline(BOARD_ROOM))
        yield from skip_until(rig, lambda: NoticeKind.WATCHED in kinds)


@scripted
def help_button_is_pressed_while_offline(rig):
    rig.send_from_button("offline", "/availability")
    yield from wait_for(lambda: rig.is_offline(BUTTON_ROOM))
    rig.press_button()
    yield from wait_for_alarm(rig, AlertKind.HELP)
    rig.send_from_button("online", "/availability")


@scripted
def help_button_sticks(rig):
    """A second press must sound too."""
    rig.press_button(sticks=True)
    yield from wait_for_alarm(rig, AlertKind.HELP)
    rig.report_button(is_on=True)
    yield from wait_for_alarm(rig, AlertKind.POSSIBLE_HELP)
    rig.report_button(is_on=False)


DEVICE_FAULTS = [
    board_restarts,
    board_dies,
    help_button_is_pressed_while_offline,
    help_button_sticks,
]
