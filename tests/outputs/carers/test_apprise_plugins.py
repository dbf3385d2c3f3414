"""A url of the usual services means just what it would to Apprise itself."""

import pytest
from apprise import Apprise
from apprise.plugins import url_to_dict
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hearthwatch.outputs.carers.apprise_plugins import (
    USUAL_PLUGINS,
    make_plugin,
    read_url,
)

BOT = "123456789:abcdefg_hijklmnop"
PIECES = [*"/#?@:&% ", "127.0.0.1", "anna", BOT, "99999", "tag=x", "priority=max"]


@pytest.mark.parametrize("scheme", USUAL_PLUGINS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(rest=st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
@example(rest="anna@127.0.0.1/#room?")
@example(rest="anna@token/phone?tag=x&asset=y&retry=60")
@example(rest=f"{BOT}/1")
def test_a_usual_url_gives_the_plugin_that_apprise_would(scheme, rest):
    """Nothing is sent."""
    url = f"{scheme}://{rest}"
    options = read_url(url)
    assert (options or None) == url_to_dict(url)

    plugin = make_plugin(options) if options else None
    expected = Apprise.instantiate(url)
    assert type(plugin) is type(expected)
    if expected is not None:
        assert plugin.url() == expected.url()
