import pytest

DEFAULTS = {"left": ("ArrowLeft", "a", "GamepadLeft"), "jump": ("Space", "MouseLeft", "GamepadA"), "fire": ("x",)}


@pytest.fixture
def keys(world):
    for action, each in DEFAULTS.items():
        world.input.bind(action, *each)
    return world.input


@pytest.mark.parametrize(
    ("key", "changed"),
    [
        ("Z", {"jump": ("z", "GamepadA")}),
        ("Space", {"jump": ("Space", "GamepadA")}),
        ("Gamepad1B", {"jump": ("Gamepad1B", "Space", "MouseLeft")}),
        ("a", {"jump": ("a", "GamepadA"), "left": ("ArrowLeft", "GamepadLeft")}),
        ("x", {"jump": ("x", "GamepadA"), "fire": ("Space",)}),
        ("Gamepad1Left", {"jump": ("Gamepad1Left", "Space", "MouseLeft"), "left": ("GamepadA", "ArrowLeft", "a")}),
    ],
)
def test_rebinding_keeps_other_devices_and_strands_no_action(keys, key, changed):
    keys.rebind("jump", key, swap_with=DEFAULTS)
    assert keys.bindings == DEFAULTS | changed


def test_each_gamepad_is_a_device_and_only_named_actions_give_a_key_up(keys):
    keys.bind("fire", "Gamepad1X", "Gamepad2X")
    keys.rebind("fire", "Gamepad2A")
    assert keys.bindings == DEFAULTS | {"fire": ("Gamepad2A", "x", "Gamepad1X")}


def test_a_held_key_that_is_replaced_lets_its_action_go(world, keys):
    keys.press_key("Space")
    world.step()
    keys.rebind("jump", "z")
    world.step()
    assert not keys.pressed("jump")


@pytest.mark.parametrize(
    ("action", "key", "others", "message"),
    [
        ("jmp", "z", (), "jump"),
        ("jump", "Spcae", (), "Space"),
        ("jump", "z", ["lft"], "left"),
        ("jump", "z", "left", "give a list"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(keys, action, key, others, message):
    with pytest.raises((KeyError, TypeError), match=message):
        keys.rebind(action, key, swap_with=others)
    assert keys.bindings == DEFAULTS
