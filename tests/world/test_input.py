import itertools
import math
import random

import pytest

import mainframe_ecs as mf
from mainframe_ecs.components.input.controls import gamepad_mappings_of
from mainframe_ecs.components.input.keys import GAMEPAD_BUTTONS, KEYS
from mainframe_ecs.display.gamepads import Gamepads, add_mappings
from mainframe_ecs.display.keyboard import NAMES, Keyboard

WAYS = "left", "right", "up", "down"


def seen(world, action):
    return world.input.pressed(action), world.input.just_pressed(action), world.input.just_released(action)


def pad(*down, left=(0, 0), trigger=-1):
    return [int(button in down) for button in GAMEPAD_BUTTONS], [*left, 0, 0, -1, trigger]


@pytest.mark.parametrize("seed", range(5))
def test_any_feed_agrees_with_a_plain_model(world, seed):
    rng = random.Random(seed)
    keys = ["a", "MouseLeft", "Gamepad2A"]
    held = set()
    world.input.bind("fire", "a", "MouseLeft", "GamepadA")
    for _ in range(300):
        levels = [bool(held)]
        for key in rng.choices(keys, k=rng.choice([0, 0, 1, 2, 5])):
            held ^= {key}
            (world.input.press_key if key in held else world.input.release_key)(key)
            levels.append(bool(held))
        edges = set(itertools.pairwise(levels))
        world.step()
        assert seen(world, "fire") == (
            bool(held) or (False, True) in edges,
            (False, True) in edges,
            (True, False) in edges,
        )


def test_a_tap_between_ticks_is_seen_once_in_a_long_step(world):
    world.input.bind("jump")
    ticks = []
    world.system()(lambda world, dt: ticks.append(seen(world, "jump")))
    world.input.tap("jump")
    world.step(3)
    assert ticks == [(True, True, True), (False, False, False), (False, False, False)]


def test_a_stick_has_a_round_deadzone_and_keeps_its_direction(world):
    for way in WAYS:
        world.input.bind(way, f"GamepadLeftStick{way.title()}")
    for tilt, expected in (((0.1, -0.15), (0, 0)), ((0.36, -0.48), (0.3, -0.4)), ((1, 1), [math.sqrt(0.5)] * 2)):
        world.input.move_stick("GamepadLeftStick", tilt)
        world.step()
        assert world.input.vector(*WAYS) == pytest.approx(expected)
    assert seen(world, "right") == (True, True, False)
    assert seen(world, "up") == (False, False, False)


def test_gamepads_keep_their_numbers_and_let_go_when_unplugged(world):
    gamepads = Gamepads()
    for action, key in {
        "any": "GamepadA",
        "two": "Gamepad2A",
        "gas": "Gamepad2RightTrigger",
        "up": "GamepadUp",
    }.items():
        world.input.bind(action, key)

    def strengths(states, **options):
        gamepads.feed(world.input, states, **options)
        world.step()
        return [world.input.strength(action) for action in world.input.bindings]

    assert strengths({3: pad("A"), 7: pad(trigger=0.5)}) == [1, 0, 0.75, 0]
    assert strengths({7: pad("A", "Up")}) == [1, 1, 0, 1]
    assert strengths({7: pad("A")}, listens=False) == [0, 0, 0, 0]
    assert strengths({7: pad("A")}) == [1, 1, 0, 0]
    assert strengths({}) == [0, 0, 0, 0]


def test_losing_the_focus_and_unbinding_release_an_action(world):
    world.input.bind("run", "Shift", "r")
    for let_go in (world.input.release_all_keys, lambda: world.input.unbind("run", "Shift")):
        world.input.press_key("Shift")
        world.step()
        let_go()
        world.step()
        assert seen(world, "run") == (False, False, True)
    assert world.input.bindings == {"run": ("r",)}


def test_pointing_at_the_world_goes_through_the_camera(world):
    world.viewport.canvas_scale = 2
    world.viewport.canvas_offset = (10, 0)
    world.input.point_at((5, 7))
    world.step()
    assert world.input.pointer == (5, 7)
    assert world.input.target_pointer == (20, 14)
    assert world.input.pointer_motion == (20, 14)
    world.step()
    assert world.input.pointer_motion == (0, 0)


@pytest.mark.parametrize(
    ("call", "nearest"),
    [
        (lambda keys: keys.bind("x", "left"), "ArrowLeft"),
        (lambda keys: keys.bind("x", "esc"), "Escape"),
        (lambda keys: keys.press_key("gamepada"), "GamepadA"),
        (lambda keys: keys.pressed("jmup"), "jump"),
        (lambda keys: keys.move_stick("LeftStick", (0, 0)), "GamepadLeftStick"),
    ],
)
def test_an_unknown_name_suggests_the_nearest(world, call, nearest):
    world.input.bind("jump")
    with pytest.raises(KeyError, match=f"did you mean '{nearest}'"):
        call(world.input)
    assert list(world.input.bindings) == ["jump"]


def test_each_key_of_the_keyboard_has_glfws_code():
    glfw = pytest.importorskip("glfw")
    assert set(NAMES.values()) == {key for key in KEYS if not key.startswith(("Gamepad", "Mouse", "Wheel"))}
    for code, name in NAMES.items():
        plain = name.removeprefix("Arrow").replace("Numpad", "KP").replace("Meta", "Super").upper()
        spellings = {key[4:].replace("_", "") for key, each in vars(glfw).items() if key[:4] == "KEY_" and each == code}
        assert spellings & {plain, "LEFT" + plain, "RIGHT" + plain} or (not name.isalnum() and chr(code) == name)


@pytest.mark.parametrize("left", range(340, 344))
def test_a_modifier_is_down_while_either_of_its_keys_is(world, left):
    keyboard = Keyboard()
    world.input.bind("run", NAMES[left])
    for code, down, held in [(left, True, True), (left + 4, True, True), (left + 4, False, True), (left, False, False)]:
        keyboard.feed(world.input, code, down=down)
        world.step()
        assert world.input.pressed("run") == held


def taps_and_amounts(world, ticks):
    found = []
    for _ in range(ticks):
        world.step()
        found.append((world.input.just_pressed("up") - world.input.just_pressed("down"), world.input.wheel[1]))
    return found


def test_the_wheel_gives_its_amount_and_a_tap_for_each_whole_notch(world):
    world.input.bind("up", "WheelUp")
    world.input.bind("down", "WheelDown")
    for _ in range(3):
        world.input.turn_wheel((0, 1))
    assert taps_and_amounts(world, 5) == [(1, 3), (1, 0), (1, 0), (0, 0), (0, 0)]
    found = []
    for _ in range(20):
        world.input.turn_wheel((0, -0.1))
        found += taps_and_amounts(world, 1)
    assert found == ([(0, -0.1)] * 9 + [(-1, -0.1)]) * 2
    world.input.turn_wheel((0, 9))
    world.input.turn_wheel((0, -1))
    assert taps_and_amounts(world, 2) == [(-1, 8), (0, 0)]


def test_a_replay_keeps_the_wheels_amount(world, tmp_path):
    recording = world.input.record()
    world.input.turn_wheel((0.25, -0.5))
    world.step(3)
    mf.save(recording, tmp_path / "a.mreplay")
    again = mf.World()
    again.input.replay(mf.load(tmp_path / "a.mreplay"))
    amounts = []
    again.system()(lambda world, dt: amounts.append(world.input.wheel))
    again.step(3)
    assert amounts == [(0.25, -0.5), (0, 0), (0, 0)]


def test_binding_a_key_that_is_down_is_no_press(world):
    world.input.bind("fire", "f")
    world.input.press_key("Space")
    world.step()
    world.input.press_key("f")
    world.input.bind("jump", "Space")
    world.step()
    assert seen(world, "jump") == (True, False, False)
    assert seen(world, "fire") == (True, True, False)
    world.input.release_key("Space")
    world.input.press_key("Space")
    world.step()
    assert world.input.just_pressed("jump")


def test_gamepad_mappings_are_checked_and_the_players_come_last(world, monkeypatch):
    glfw = pytest.importorskip("glfw")
    ours, theirs = (f"{digit * 32},Pad {digit},a:b0,leftx:a0,platform:Linux," for digit in "12")
    world.input.add_gamepad_mappings(f"# Linux\r\n\r\n{ours}\r\nxinput,XInput Controller,a:b0,\r\n")
    with pytest.raises(ValueError, match=r"line 2 of the mappings is .pads\.txt.; give a GUID"):
        world.input.add_gamepad_mappings(f"{theirs}\npads.txt")
    given = []
    monkeypatch.setattr(glfw, "update_gamepad_mappings", given.append)
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", theirs)
    add_mappings(gamepad_mappings_of(world.input))
    assert given == [f"{ours}\n{theirs}"]
