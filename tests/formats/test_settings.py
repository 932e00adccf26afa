import random
import sys
import warnings
from pathlib import Path

import pytest
from folders import FILES

import mainframe_ecs as mf
from mainframe_ecs.components.input.claims import Claims
from mainframe_ecs.testing import capture_events, click

SAMPLE = FILES / "formats/settings-1/settings.json"
DEFAULTS = {"fullscreen": False, "name": "Ada", "speed": 1.0, "lives": 3}


@pytest.fixture
def path():
    return mf.user_folder("Game") / "settings.json"


def game():
    world = mf.World()
    world.input.bind("jump", "Space")
    world.input.bind("dash", "Shift")
    return world


def settings_of(world):
    return world.input.bindings, {group: world.audio.get_volume(group) for group in ("master", "music")}


def test_the_sample_loads_over_the_defaults():
    world = game()
    options = mf.load_settings(world, SAMPLE, options=DEFAULTS)
    Claims(world.input)
    assert options == {"fullscreen": True, "name": "Zoë", "speed": 1.5, "lives": 3}
    assert world.input.bindings["jump"] == ("z", "GamepadA")
    assert world.input.bindings["dash"] == ("Shift",)
    assert world.input.bindings["ui_cancel"] == ()
    assert world.audio.get_volume("voices") == 0.25


def test_no_file_gives_the_defaults_with_no_warning(path):
    world = game()
    with warnings.catch_warnings(action="error"):
        assert mf.load_settings(world, path, options=DEFAULTS) == DEFAULTS
    assert settings_of(world) == settings_of(game())


def test_each_world_saves_its_own_and_keeps_the_others(path):
    level, menu = game(), mf.World()
    level.input.unbind("dash")
    mf.save_settings(level, path, options={"lives": 5})
    menu.input.bind("ui_accept", "e")
    menu.audio.set_volume("music", 0.5)
    mf.save_settings(menu, path)
    again = game()
    assert mf.load_settings(again, path, options={"lives": 3}) == {"lives": 5}
    accept = ("e", "Enter", "NumpadEnter", "Space", "GamepadA")
    assert settings_of(again) == ({"jump": ("Space",), "dash": (), "ui_accept": accept}, {"master": 1, "music": 0.5})


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("{", "", "not valid JSON"),
        ('"z"', '"spacebar"', "bindings > jump: no key is named 'spacebar'"),
        ("[]", "null", "give a list of keys"),
        ("0.25", "-1", "volumes > voices"),
        ("1.5", "NaN", "> speed: it is nan"),
        ("true", '"yes"', "give true or false"),
        ('"volumes"', '"volume"', "did you mean 'volumes'"),
        ('"format": 1', '"format": 2', "upgrade"),
    ],
)
def test_a_damaged_file_gives_the_defaults_and_a_warning_and_is_kept(path, old, new, problem):
    damaged = SAMPLE.read_bytes().replace(old.encode(), new.encode(), 1)
    for kept in ("settings.json.damaged", "settings.json.damaged-2"):
        path.write_bytes(damaged)
        world = game()
        with pytest.warns(mf.FileWarning, match=problem):
            assert mf.load_settings(world, path, options=DEFAULTS) == DEFAULTS
        assert settings_of(world) == settings_of(game())
        assert path.read_bytes() == damaged
        mf.save_settings(world, path, options=DEFAULTS)
        assert path.with_name(kept).read_bytes() == damaged
        assert mf.load_settings(world, path, options={"lives": 0}) == {"lives": 3}


@pytest.mark.filterwarnings("ignore::mainframe_ecs.FileWarning")
def test_no_damage_stops_a_game_from_loading_and_saving(path):
    rng = random.Random(0)
    pieces = [b"", b"\xff", b"null", b"[]", b"{}", b"1e999", b'"', b"\\ud800", b"9" * 400]
    for _ in range(150):
        data = bytearray(SAMPLE.read_bytes())
        at = rng.randrange(len(data))
        data[at : at + rng.choice([0, 1, 4, 999])] = rng.choice(pieces)
        path.write_bytes(data)
        world = game()
        options = mf.load_settings(world, path, options=DEFAULTS)
        mf.save_settings(world, path, options=options)
        assert mf.load_settings(game(), path, options=DEFAULTS) == options


@pytest.mark.parametrize("value", [None, [1], float("nan")])
def test_an_option_that_would_not_load_is_refused(path, value):
    with pytest.raises((TypeError, ValueError), match="the option 'speed'"):
        mf.save_settings(game(), path, options={"speed": value})
    assert not path.exists()


def test_a_test_has_an_empty_folder_that_is_not_the_players():
    folder = mf.user_folder("../Cave: Diver")
    assert folder.name == "_Cave_ Diver"
    assert list(folder.parent.iterdir()) == [folder]
    assert not folder.is_relative_to(Path.home() / ".local")
    with pytest.raises(ValueError, match="give the game's name"):
        mf.user_folder("..")


@pytest.mark.skipif(
    sys.platform != "linux", reason="elsewhere the system decides, and cannot be sent to a test's folder"
)
def test_the_folder_follows_the_platform(monkeypatch, tmp_path):
    monkeypatch.delenv("MAINFRAME_ECS_USER_DATA")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert mf.user_folder("Cave Diver") == tmp_path / "Cave Diver"
    assert (tmp_path / "Cave Diver").is_dir()


def test_an_option_may_come_straight_from_a_controls_event(world, path):
    world.spawn(mf.ui.Slider(high=10, step=1), mf.ui.Control(min_size=(200, 20)), name="Lives")
    world.spawn(mf.ui.CheckBox("Shake"), mf.ui.Control(offsets=(0, 50)))
    moves = capture_events(world, mf.ui.ValueChanged)
    click(world, world.find("Lives"))
    click(world, "Shake")
    options = {"lives": moves[0].value, "shake": world.events(mf.ui.Toggled)[0].checked}
    mf.save_settings(world, path, options=options)
    loaded = mf.load_settings(mf.World(), path, options={"lives": 3, "shake": False})
    assert repr(loaded) == "{'lives': 5, 'shake': True}"


def test_a_whole_number_may_be_saved_over_a_fraction(path):
    mf.save_settings(game(), path, options={"speed": 1.5, "name": "Bo"})
    assert mf.save_settings(game(), path, options={"speed": 2})
    assert list(path.parent.iterdir()) == [path]
    assert repr(mf.load_settings(game(), path, options={"speed": 1.0, "name": ""})) == "{'speed': 2.0, 'name': 'Bo'}"


def test_a_fraction_for_a_whole_number_costs_only_that_option(path):
    mf.save_settings(game(), path, options={"speed": 0.5, "name": "Bo"})
    with pytest.warns(mf.FileWarning, match="'speed' keeps its default.* give the default as 1.0"):
        assert mf.load_settings(game(), path, options={"speed": 1, "name": ""}) == {"speed": 1, "name": "Bo"}


def test_a_folder_that_cannot_be_written_ends_no_game(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MAINFRAME_ECS_USER_DATA", str(tmp_path / "file"))
    path = mf.user_folder("Game") / "settings.json"
    assert mf.load_settings(game(), path, options=DEFAULTS) == DEFAULTS
    with pytest.warns(mf.FileWarning, match="were not saved"):
        assert not mf.save_settings(game(), path)
