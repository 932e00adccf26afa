import json
import random

import pytest
from folders import FILES

import mainframe_ecs as mf
from mainframe_ecs.components.input.claims import Claims
from mainframe_ecs.components.input.controls import current_of
from mainframe_ecs.components.input.events import EventKind
from mainframe_ecs.components.input.keys import KEYS
from mainframe_ecs.display.pacer import Pacer

FRENCH = (("1", "&"), ("a", "q"), ("q", "a"), ("w", "z"), ("z", "w"), (";", "m"), ("-", "ß"))


def tap(world, *keys):
    for key in keys:
        world.input.press_key(key)
        world.input.release_key(key)


def seen(world, action):
    return world.input.pressed(action), world.input.just_pressed(action), world.input.just_released(action)


def watch(world, read):
    """Return a list that gets what `read` gives in each tick."""
    found = []
    world.system()(lambda world, dt: found.append(read(world.input)))
    return found


def taking(world, wants):
    """Add an interface that takes the events that it wants."""
    claims = Claims(world.input)
    world.system(mf.Stage.INPUT)(lambda world, dt: [claims.take(each) for each in claims.events if wants(each)])
    return claims


def through_a_file(recording, tmp_path):
    mf.save(recording, tmp_path / "a.mreplay")
    return mf.load(tmp_path / "a.mreplay")


def test_all_that_is_typed_within_a_tick_arrives_in_order(world):
    world.input.type_text("Zoe\b\bé 你\n")
    tap(world, "ArrowLeft", "F1")
    world.step()
    assert world.input.text == "Zoeé 你"
    assert world.input.keystrokes == (*"Zoe", "Backspace", "Backspace", *"é 你", "Enter", "ArrowLeft")
    assert world.input.just_pressed_keys == ("Backspace", "Backspace", "Enter", "ArrowLeft", "F1")
    world.step()
    assert world.input.keystrokes == ()


@pytest.mark.parametrize("text", ["a\0", "a\x1b", "a\ud800"])
def test_text_that_no_key_types_is_refused_whole(world, text):
    with pytest.raises(ValueError, match="no key types"):
        world.input.type_text(text)
    world.step()
    assert world.input.text == ""


def test_the_latest_key_repeats_by_the_ticks_clock():
    world = mf.World(tick_rate=50)
    strokes = watch(world, lambda keys: keys.keystrokes)
    world.step()
    world.input.press_key("Delete")
    world.input.press_key("Backspace")
    world.input.press_key("Shift")
    world.step(28)
    world.input.release_key("Backspace")
    world.step(30)
    expected = {0: ("Delete", "Backspace")} | dict.fromkeys((20, 23, 26), ("Backspace",))
    assert {tick: each for tick, each in enumerate(strokes[1:]) if each} == expected


def test_labels_and_shortcuts_follow_the_layout(world):
    claims = Claims(world.input)
    current_of(world.input).feed.set_layout(FRENCH)
    for keys in (["q"], ["Control", "q"], ["Meta", "v"], ["Control", "Alt", "v"]):
        for key in keys:
            world.input.press_key(key)
        world.input.release_all_keys()
    world.step()
    assert [letter for event in claims.events if (letter := claims.shortcut(event))] == ["a", "v"]
    labels = {
        "w": "Z",
        "1": "1",
        "-": "ß",
        "F10": "F10",
        "ArrowUp": "Up Arrow",
        "Gamepad2LeftBumper": "Gamepad 2 Left Bumper",
    }
    assert {key: world.input.key_label(key) for key in labels} == labels
    assert len({mf.World().input.key_label(key) for key in ("Enter", "NumpadEnter")}) == 2
    assert all(map(world.input.key_label, KEYS))


def test_a_captured_key_reaches_neither_actions_nor_the_interface(world):
    claims = Claims(world.input)
    world.input.bind("jump", "Space")
    world.input.press_key("Enter")  # which started the wait
    world.step()
    assert world.input.capture_key() is None
    world.input.press_key("Space")
    world.input.type_text(" ")
    world.step()
    assert world.input.capture_key() == "Space"
    for _ in range(40):
        assert claims.events == ()
        assert seen(world, "jump") == (False, False, False)
        world.step()
    world.input.release_key("Space")
    world.input.press_key("Space")
    world.step()
    assert seen(world, "jump") == (True, True, False)


def test_a_game_with_no_controls_has_no_interface_actions(world):
    world.input.bind("ui_accept", "e")
    tap(world, "Enter")
    world.step()
    assert not world.input.just_pressed("ui_accept")
    assert world.input.bindings == {"ui_accept": ("e",)}


def test_the_interfaces_defaults_join_what_the_game_bound_less_what_it_unbound(world):
    world.input.bind("ui_up", "w")
    world.input.unbind("ui_up", "ArrowUp")
    world.input.unbind("ui_cancel")
    tap(world, "Enter")
    world.step()
    claims = Claims(world.input)
    assert claims.events[0].actions == ("ui_accept",)
    assert world.input.bindings["ui_up"] == ("w", "GamepadUp", "GamepadLeftStickUp")
    assert world.input.bindings["ui_cancel"] == ()


@pytest.mark.parametrize("seed", range(8))
def test_the_game_sees_what_it_would_if_the_taken_presses_had_never_come(seed, tmp_path):
    def build():
        world = mf.World()
        world.input.bind("fire", "a", "MouseLeft", "GamepadA")
        world.input.bind("walk", "a", "b")
        return world, watch(world, lambda keys: (seen(world, "fire"), seen(world, "walk"), keys.just_pressed_keys))

    rng = random.Random(seed)
    (world, found), (plain, expected) = build(), build()
    taking(world, lambda event: event.pointer[0] > 0)
    recordings = {}
    held = set()
    for tick in range(200):
        if tick % 50 == 0:
            recordings[tick] = world.input.record()
        for key in rng.choices(["a", "b", "MouseLeft", "Gamepad2A"], k=rng.choice([0, 0, 1, 2, 5])):
            held ^= {key}
            is_over_interface = rng.random() < 0.5
            world.input.move_pointer((is_over_interface, 0))
            world.input.press_key(key, key in held)
            plain.input.press_key(key, key in held and not is_over_interface)
        world.step()
        plain.step()
    assert found == expected
    for start, recording in recordings.items():  # some begin while a taken key is down
        again, replayed = build()
        taking(again, lambda event: event.pointer[0] > 0)
        again.input.replay(through_a_file(recording, tmp_path))
        again.step(recording.ticks)
        assert replayed == found[start:]


def test_a_taken_action_stick_and_character_are_hidden(world):
    world.input.bind("walk", "GamepadLeftStickDown")
    claims = taking(world, lambda event: event.kind is EventKind.PRESS)
    found = watch(world, lambda keys: (keys.strength("walk"), *seen(world, "ui_left"), keys.text))
    world.input.press("ui_left")
    world.input.press_key("Space")
    world.input.type_text(" ")
    for tilt in (1, 0.4, 0):
        world.input.move_stick("GamepadLeftStick", (0, tilt))
        world.step()
        assert claims.is_held("ui_down") == (tilt == 1)
    assert claims.is_down("Space")
    world.input.release("ui_left")
    world.step()
    assert found == [(0, False, False, False, "")] * 4


def test_a_taken_wheel_leaves_no_taps(world):
    world.input.bind("zoom", "WheelUp")
    claims = Claims(world.input)
    world.system(mf.Stage.INPUT)(lambda world, dt: any(claims.wheel) and claims.take_wheel())
    found = watch(world, lambda keys: (keys.pressed("zoom"), keys.wheel))
    world.input.turn_wheel((0, 3))
    world.step(4)
    assert found == [(False, (0, 0))] * 4


def test_a_taken_key_stays_hidden_in_the_next_world(world):
    level = mf.World()
    level.input.bind("jump", "Space")
    taking(world, lambda event: True)
    found = watch(level, lambda keys: (*seen(level, "jump"), keys.clipboard))
    world.input.clipboard = "kept"
    world.input.press_key("Space")
    world.system()(lambda world, dt: world.switch_to(level))
    pacer = Pacer(world)
    for _ in range(3):
        pacer.advance(1.01 / 60)
    assert found == [(False, False, False, "kept")] * 2


def notebook(world):
    def read(keys):
        pasted = keys.clipboard if "v" in keys.just_pressed_keys else None
        if "c" in keys.just_pressed_keys:
            keys.clipboard = "copied"
        return keys.keystrokes, pasted, keys.key_label("w")

    return watch(world, read)


NOTES = [(("é", "Backspace", "你"), None, "Z"), ((), "two\nlines", "Z"), ((), None, "Z"), ((), "copied", "Z")]


def write_notes(world):
    current_of(world.input).feed.set_layout(FRENCH)
    world.input.clipboard = "never pasted"
    world.input.type_text("é\b你")
    world.step()
    world.input.clipboard = "two\nlines"
    for key in "vcv":
        tap(world, key)
        world.step()


def test_text_pastes_and_the_layout_replay(world, tmp_path):
    found = notebook(world)
    recording = world.input.record()
    write_notes(world)
    assert found == NOTES
    for each in (through_a_file(recording, tmp_path), mf.load(FILES / "formats/replay-2/notes.mreplay")):
        again = mf.World()
        again.input.clipboard = "the viewer's"
        replayed = notebook(again)
        again.input.replay(each)
        again.step(5)
        assert replayed[:4] == NOTES
        assert again.input.clipboard == "the viewer's"
    assert "never pasted" not in (tmp_path / "a.mreplay").read_text("utf-8")


@pytest.mark.parametrize("reads", [False, True])
def test_keys_are_recorded_from_the_tick_in_which_a_game_first_reads_them(world, tmp_path, reads):
    world.input.bind("left", "a")
    recording = world.input.record()
    for key in "ab":
        tap(world, key)
        current_of(world.input).feed.type(key)
        world.step()
    if reads:
        assert world.input.text == "b"
    frames = through_a_file(recording, tmp_path)
    assert json.loads((tmp_path / "a.mreplay").read_text())["format"] == 1 + reads
    again = mf.World()
    again.input.bind("left")
    texts = watch(again, lambda keys: keys.text)
    again.input.replay(frames)
    again.step(2)
    assert texts == ["", "b" * reads]
