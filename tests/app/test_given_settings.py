import pytest

from hearthwatch.app.given_settings import state_dir_in
from hearthwatch.app.settings import parse_settings


@pytest.mark.parametrize("text", ["", 'state_dir = "state"', 'state_dir = "~/state"'])
@pytest.mark.parametrize(
    "variable",
    ["UNUSED", "STATE_DIRECTORY", "HEARTHWATCH_STATE_DIR", "hearthwatch_state_dir"],
)
def test_the_state_folder_is_found_though_other_settings_are_wrong(
    tmp_path, monkeypatch, text, variable
):
    path = tmp_path / "hearthwatch.toml"
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    expected = parse_settings(text, path).state_dir
    assert state_dir_in(f"{text}\n[rooms.den.csi]\nsauce = 1", path) == expected
