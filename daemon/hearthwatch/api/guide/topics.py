"""A fresh ntfy topic for a carer. Making one contacts no server."""

from dataclasses import dataclass

from yarl import URL

from hearthwatch.api.guide.gate import random_text
from hearthwatch.core.errors import HearthwatchError

# They make 99 bits. On a public server, the name is the only password. It is in groups
# because ntfy's iPhone app opens no link, so the name must be typed there.
SECRET_GROUPS = 5
GROUP_LENGTH = 4
QUIET_ZONE = 4  # the blank margin that a QR code needs, in modules


@dataclass(frozen=True)
class Topic:
    server: str
    name: str
    url: str  # for the settings
    app_link: str  # it subscribes ntfy's Android app
    qr_rows: list[str]  # of that link. A dark module is a 1.


def new_topic(server: str) -> Topic:
    import segno  # a daemon that is set up does without it

    address = _read_server(server)
    groups = [random_text(GROUP_LENGTH) for _ in range(SECRET_GROUPS)]
    name = "-".join(["hearthwatch", *groups])
    place = f"{address.raw_authority}/{name}"
    if address.scheme == "https":
        url = f"ntfys://{place}"
        app_link = f"ntfy://{place}"
    else:
        url = f"ntfy://{place}"
        app_link = f"ntfy://{place}?secure=false"
    modules = segno.make_qr(app_link, error="m").matrix_iter(border=QUIET_ZONE)
    return Topic(
        server=str(address.origin()),
        name=name,
        # Otherwise Apprise takes a host that it finds odd for a topic on ntfy.sh.
        url=f"{url}?mode=private",
        app_link=app_link,
        qr_rows=["".join(map(str, row)) for row in modules],
    )


def _read_server(text: str) -> URL:
    refusal = HearthwatchError("give only the server's address, as in https://ntfy.sh")
    try:
        address = URL(text.strip())
    except ValueError:
        raise refusal from None
    if address.scheme not in ("http", "https") or not address.host:
        raise refusal
    if address.user or address.password or address.path_qs != "/":
        raise refusal
    return address
