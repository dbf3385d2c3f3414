"""200 alerts while the daemon and the broker are killed at random."""

from chaos import survive


def measure(folder):
    raised, heard, letters, kills = survive(folder, alerts=200, seed=1)
    told = {letter["message"].split()[-1] for letter in letters}
    yield f"{len(raised)} alerts; {kills['daemon']} kills of the daemon, {kills['broker']} of the broker"
    yield f"lost on MQTT: {len(raised.keys() - heard.keys())}; lost to the carer: {len(raised.keys() - told)}"
    yield f"under an unknown id: {len((heard.keys() | told) - raised.keys())}"
    yield f"with a changed time: {sum(len(times) > 1 for times in heard.values())}"
