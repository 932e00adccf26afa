import math

import numpy as np
import pytest
from ui_kit import at, click_at, heard, keys, middle, point_at, screen

import mainframe_ecs as mf
from mainframe_ecs import testing, ui


def menu(world, layer, *controls, **fields):
    column = world.spawn(ui.Column(), at(20, 20, 200, 0, **fields), parent=layer)
    return [world.spawn(each, parent=column) for each in controls]


def game_sees(world, **bindings):
    """A list that fills with the actions that a game's system finds pressed."""
    seen = []
    for action, key in bindings.items():
        world.input.bind(action, key)
    world.system(when_paused=True)(lambda world, dt: seen.extend(filter(world.input.pressed, bindings)))
    return seen


# The pointer


def test_a_button_is_pressed_only_if_it_is_let_go_over_it():
    world, layer = screen()
    (button,) = menu(world, layer, ui.Button("Go"))
    log = heard(world)
    for end, expected in (((390, 290), []), (middle(world, button), [("Pressed", button)])):
        point_at(world, middle(world, button))
        world.input.press_key("MouseLeft")
        world.step(3)
        assert world.ui.hovered == button
        point_at(world, end)
        world.input.release_key("MouseLeft")
        world.step()
        assert log == expected


def test_the_game_gets_only_the_clicks_that_miss_the_interface():
    world, layer = screen()
    button, disabled, label, panel = menu(
        world, layer, ui.Button(), ui.Button(disabled=True), ui.Label("x"), ui.Panel()
    )
    seen = game_sees(world, fire="MouseLeft", aim="MouseRight")
    log = heard(world)
    for control in (button, disabled, panel):
        click_at(world, middle(world, control))
        click_at(world, middle(world, control), "MouseRight")
    assert seen == []
    assert log == [("Pressed", button)]
    click_at(world, middle(world, label))
    assert seen == ["fire"]
    assert world.ui.focus is None
    world.get(label, ui.Control).pointer = ui.PointerFilter.STOP
    world.get(panel, ui.Control).pointer = ui.PointerFilter.IGNORE
    click_at(world, middle(world, label))
    click_at(world, middle(world, panel), "MouseRight")
    assert seen == ["fire", "aim"]


def test_the_topmost_control_takes_the_pointer_as_picking_orders_them():
    world, layer = screen()
    first, second = (world.spawn(ui.Button(), at(0, 0, 50, 50), parent=layer) for _ in range(2))
    other_layer = world.spawn(mf.CanvasLayer(layer=0))
    third = world.spawn(ui.Button(), at(0, 0, 50, 50), mf.CanvasItem(z_index=9), parent=other_layer)
    point_at(world, (10, 10))

    def topmost():
        world.step()
        assert world.ui.hovered == world.items_at((10, 10))[0]
        return world.ui.hovered

    assert topmost() == second
    world.get(first, mf.CanvasItem).z_index = 1
    assert topmost() == first
    world.get(other_layer, mf.CanvasLayer).layer = 1
    assert topmost() == third
    world.get(other_layer, mf.CanvasLayer).visible = False
    assert topmost() == first


def test_a_control_takes_the_pointer_where_it_is_drawn():
    world, layer = screen((800, 500))
    world.viewport.content_scale = mf.ContentScale((200, 100))  # four times as large, with bars of 50
    world.add(layer, mf.CanvasLayer(offset=(100, 0), rotation=math.pi / 2, scale=0.5))
    button = world.spawn(ui.Button(), at(40, 40, 60, 20), parent=layer)
    for pointer, expected in (((300, 190), button), ((275, 190), None), ((300, 255), None), ((319, 131), button)):
        world.input.move_pointer(pointer)
        world.step()
        assert world.ui.hovered == expected


def test_a_control_in_the_world_comes_under_a_still_pointer_as_the_camera_moves():
    world, _ = screen()
    button = world.spawn(ui.Button(), at(0, 0, 40, 40), parent=world.spawn(mf.Position((1000, 0))))
    camera = world.spawn(mf.Camera(), mf.Position())
    point_at(world, (210, 160))
    world.step()
    assert world.ui.hovered is None
    world.get(camera, mf.Position).xy = 1000, 0
    world.step(2)
    assert world.ui.hovered == button


def test_a_captured_pointer_is_the_games():
    world, layer = screen()
    (button,) = menu(world, layer, ui.Button())
    seen = game_sees(world, fire="MouseLeft")
    point_at(world, middle(world, button))
    world.step()
    world.viewport.pointer_mode = mf.PointerMode.CAPTURED
    keys(world, "MouseLeft")
    assert seen == ["fire"]
    assert world.ui.hovered is None


@pytest.mark.parametrize("vertical", [False, True])
def test_a_slider_follows_a_drag_beyond_itself_in_whole_steps(vertical):
    world, layer = screen()
    place = at(0, 0, 24, 124) if vertical else at(0, 0, 124, 24)  # its handle's middle goes from 12 to 112
    slider = world.spawn(ui.Slider(low=-1, high=1, step=0.1, vertical=vertical), place, parent=layer)
    log = heard(world)
    point_at(world, (12, 46) if vertical else (78, 12))
    world.input.press_key("MouseLeft")
    world.step(2)
    point_at(world, (300, 290) if vertical else (-50, 200))
    world.step()
    assert log == [("ValueChanged", slider, 0.3), ("ValueChanged", slider, -1)]


def test_radio_buttons_and_toggles():
    world, layer = screen()
    radios = [ui.CheckBox("A", group="g", checked=True), ui.CheckBox("B", group="g")]
    first, second, toggle = menu(world, layer, *radios, ui.Button("T", toggle=True))
    toggled = testing.capture_events(world, ui.Toggled)
    for text in "BBTT":
        testing.click(world, text)
    expected = [(first, False), (second, True), (toggle, True), (toggle, False)]
    assert [(each.entity, each.checked) for each in toggled] == expected


def long_list(world, layer):
    scroll = world.spawn(ui.Scroll(), at(0, 50, 110, 100), parent=layer)
    column = world.spawn(ui.Column(gap=0), parent=scroll)
    return scroll, [world.spawn(ui.Button(), ui.Control(min_size=40), parent=column) for _ in range(10)]


def test_the_wheel_and_the_bar_scroll_and_what_is_clipped_takes_no_pointer():
    world, layer = screen()
    scroll, _ = long_list(world, layer)
    seen = game_sees(world, zoom="WheelDown")
    point_at(world, (50, 100))
    world.input.turn_wheel((0, -2))
    world.step(3)
    assert world.get(scroll, ui.Scroll).offset.tolist() == [0, 2 * 3 * 19]
    assert seen == []
    point_at(world, (107, 145))
    world.input.press_key("MouseLeft")
    world.step()
    assert world.get(scroll, ui.Scroll).offset[1] == 300
    point_at(world, (300, 100))
    world.input.release_key("MouseLeft")
    world.step()
    assert world.get(scroll, ui.Scroll).offset[1] == 150
    point_at(world, (50, 40))
    world.input.turn_wheel((0, -1))
    world.step()
    assert world.ui.hovered is None
    assert seen == ["zoom"]


# The focus


def test_the_focus_moves_by_geometry_and_tab_by_the_trees_order():
    world, layer = screen()
    places = {"a": (0, 0), "d": (100, 50), "b": (100, 0), "c": (0, 50), "e": (210, 90)}
    buttons = {name: world.spawn(ui.Button(name), at(*place, 80, 40), parent=layer) for name, place in places.items()}
    steps = [
        *[("GamepadDown", "a"), ("ArrowRight", "b"), ("ArrowUp", "b"), ("GamepadLeftStickDown", "d")],
        *[("ArrowLeft", "c"), ("ArrowRight", "d"), ("ArrowRight", "e"), ("Tab", "a"), ("Tab", "d"), ("Shift+Tab", "a")],
    ]
    for key, name in steps:
        keys(world, key)
        assert world.ui.focus == buttons[name], key
    world.get(buttons["a"], ui.Control).focus_up = buttons["e"]
    keys(world, "ArrowUp")
    assert world.ui.focus == buttons["e"]


def test_the_focus_passes_over_what_cannot_have_it():
    world, layer = screen()
    controls = ui.Button(), ui.Button(disabled=True), ui.Label("x"), ui.Button(), ui.Button(), ui.CheckBox()
    first, disabled, label, hidden, shy, last = menu(world, layer, *controls)
    world.get(hidden, mf.CanvasItem).visible = False
    world.get(shy, ui.Control).focusable = False
    keys(world, "ArrowDown", "ArrowDown")
    assert world.ui.focus == last
    for control, reason in ((disabled, "disabled"), (label, "nothing"), (hidden, "hidden"), (shy, "not focusable")):
        with pytest.raises(ValueError, match=f"entity {control} is {reason}"):
            world.ui.focus = control
    world.ui.focus = first
    assert world.ui.focus == first


def test_a_running_game_keeps_its_keys_until_a_control_has_the_focus():
    world, layer = screen()
    first, second = menu(world, layer, ui.Button(), ui.Button())
    seen = game_sees(world, duck="ArrowDown", jump="Space", pause="Escape")
    log = heard(world)
    keys(world, "ArrowDown", "Space")
    assert seen == ["duck", "jump"]
    world.paused = True
    keys(world, "ArrowDown")
    assert world.ui.focus == first
    keys(world, "ArrowDown", "Space", "Escape")
    assert seen == ["duck", "jump", "pause"]
    assert log == [("Pressed", second)]


def test_a_held_direction_repeats_and_a_held_accept_does_not():
    world, layer = screen()
    slider, button = menu(world, layer, ui.Slider(high=100, step=1), ui.Button())
    pressed = testing.capture_events(world, ui.Pressed)
    world.ui.focus = slider
    world.input.press_key("ArrowRight")
    world.step(20)
    assert world.get(slider, ui.Slider).value == 1
    world.step(40)
    assert 9 <= world.get(slider, ui.Slider).value <= 12
    world.input.release_key("ArrowRight")
    keys(world, "End", "PageDown")
    assert world.get(slider, ui.Slider).value == 95
    world.ui.focus = button
    world.input.press_key("GamepadA")
    world.step(60)
    world.input.release_key("GamepadA")
    world.step()
    assert len(pressed) == 1


def test_a_list_scrolls_to_the_focus_and_is_gone_through_before_it_is_left():
    world, layer = screen()
    scroll, items = long_list(world, layer)
    below = world.spawn(ui.Button(), at(0, 152, 110, 40), parent=layer)
    world.ui.focus = items[0]
    for number, item in enumerate(items[1:], 2):
        keys(world, "ArrowDown")
        assert world.ui.focus == item
        assert world.get(scroll, ui.Scroll).offset[1] == max(40 * number - 100, 0)
    keys(world, "Home")
    assert world.ui.focus == items[0]
    keys(world, "End", "ArrowDown")
    assert world.ui.focus == below
    world.get(scroll, ui.Scroll).offset = 0, 20
    keys(world, "ArrowUp")
    assert world.ui.focus == items[2]  # the last that is in sight


def test_text_that_only_scrolls_takes_the_focus_itself():
    world, layer = screen()
    scroll = world.spawn(ui.Scroll(), at(0, 0, 100, 100), parent=layer)
    world.spawn(ui.Control(min_size=(0, 150)), parent=scroll)
    button = world.spawn(ui.Button(), at(0, 110, 100, 40), parent=layer)
    keys(world, "GamepadDown", "GamepadDown", "GamepadDown")
    assert world.get(scroll, ui.Scroll).offset[1] == 50
    keys(world, "GamepadDown")
    assert world.ui.focus == button


def test_the_focus_is_handed_on_but_not_to_another_layer():
    world, layer = screen()
    first, second, third = menu(world, layer, ui.Button(), ui.Button(), ui.Button())
    world.spawn(ui.Button("HUD"), parent=world.spawn(mf.CanvasLayer()))
    moves = []
    world.on(ui.FocusChanged, lambda event: moves.append((event.previous, event.entity)))
    world.ui.focus = second
    world.despawn(second)
    world.step()
    world.get(third, ui.Button).disabled = True
    world.step()
    world.get(layer, mf.CanvasLayer).visible = False
    world.step()
    assert moves == [(0, second), (second, third), (third, first), (first, 0)]


def test_tabs_by_pointer_arrows_and_bumpers():
    world, layer = screen()
    tabs = world.spawn(ui.Tabs(["Video", "Audio"]), parent=layer)
    pages = [world.spawn(ui.Button(f"Page {number}"), parent=tabs) for number in range(3)]
    selected = testing.capture_events(world, ui.Selected)
    testing.click(world, "Audio")
    keys(world, "ArrowRight", "ArrowRight", "ArrowDown")
    assert world.ui.focus == pages[2]
    keys(world, "GamepadRightBumper")
    assert world.ui.focus == pages[0]
    assert [each.index for each in selected] == [1, 2, 0]


# Popups


def test_an_option_list_by_pointer_and_by_gamepad():
    world, layer = screen()
    options, other = menu(world, layer, ui.OptionList([f"Item {number}" for number in range(30)]), ui.Button())
    count = world.stats.entities
    log = heard(world)
    testing.click(world, options)
    testing.assert_usable(world)
    testing.click(world, "Item 2")
    keys(world, "GamepadA", "End", "GamepadUp", "GamepadA")
    keys(world, "Enter", "ArrowUp", "Escape")
    keys(world, "Enter")
    click_at(world, (390, 290))
    assert log == [("Selected", options, 2), ("Selected", options, 28)]
    assert world.ui.focus == options
    assert world.stats.entities == count
    testing.click(world, options)
    world.despawn(options)
    world.step()
    assert world.ui.focus == other


def test_an_option_list_opens_where_and_as_large_as_it_is_drawn():
    world, layer = screen()
    world.add(layer, mf.CanvasLayer(layer=500, scale=2))
    options = world.spawn(ui.OptionList(["A", "B"]), at(10, 110, 100, 31), parent=layer)
    testing.click(world, options)
    x, y, width, height = world.ui.rect(testing.find_control(world, "B"))
    assert (x, width, height) == (28, 184, 54)
    assert y + height == 220 - 4 - 8  # above, as there is no room below
    testing.click(world, "B")


def test_a_modal_dialog_takes_everything_and_gives_the_focus_back():
    world, layer = screen()
    (button,) = menu(world, layer, ui.Button("Behind"))
    seen = game_sees(world, fire="MouseLeft", run="x", zoom="WheelUp")
    log = heard(world)
    world.ui.focus = button
    dialog = world.ui.dialog("Really?", ["Yes", "No"], title="Quit")
    click_at(world, middle(world, button))
    world.input.turn_wheel((0, 1))
    keys(world, "x", "ArrowUp", "Tab")
    assert world.ui.focus == testing.find_control(world, "No")
    keys(world, "Enter")
    assert log == [("Closed", dialog, 1)]
    assert seen == []
    assert world.ui.focus == button
    world.step()
    assert not world.is_alive(dialog)
    with pytest.raises(ValueError, match="give at least one"):
        world.ui.dialog("?", [])


def test_popups_stack_and_open_as_they_are_shown():
    world, layer = screen()
    (button,) = menu(world, layer, ui.Button())
    hidden = mf.CanvasItem(visible=False)
    upper, lower = (world.spawn(ui.Popup(), ui.Panel(), at(390, 0, 90, 60), hidden) for _ in range(2))
    upper_button, lower_button = (world.spawn(ui.Button("In"), parent=each) for each in (upper, lower))
    log = heard(world)
    world.ui.focus = button
    for popup in (lower, upper):
        world.get(popup, mf.CanvasItem).visible = True
        world.step()
    assert world.ui.rect(upper) == (310, 0, 90, 60)
    testing.click(world, upper_button)
    keys(world, "GamepadB")
    assert world.ui.focus == lower_button
    world.get(lower, ui.Popup).cancellable = False
    keys(world, "GamepadB")
    assert world.ui.focus == lower_button
    world.despawn(lower)
    world.step()
    assert world.ui.focus == button
    assert log == [("Pressed", upper_button), ("Closed", upper, -1), ("Closed", lower, -1)]


def test_a_tooltip_comes_after_a_rest_and_stays_in_the_viewport():
    world, layer = screen()
    place = ui.Control(anchor=mf.Anchor.BOTTOM_RIGHT, tooltip="Heals you a little")
    label = world.spawn(ui.Label("Potion"), place, parent=layer)
    point_at(world, middle(world, label))
    world.step(25)
    assert len(world.entities(ui.Popup)) == 0
    world.step(10)
    x, y, width, height = world.ui.rect(testing.find_control(world, "Heals you a little"))
    assert x + width == 400
    assert y + height < middle(world, label)[1]
    world.get(label, ui.Control).tooltip = "Empty"
    world.step()
    testing.find_control(world, "Empty")
    point_at(world, (5, 5))
    world.step()
    assert len(world.entities(ui.Popup)) == 0


def test_a_gamepad_gets_the_focused_controls_tooltip():
    world, layer = screen()
    world.spawn(ui.Button(), ui.Control(tooltip="Starts"), parent=layer)
    keys(world, "GamepadDown")
    world.step(35)
    testing.find_control(world, "Starts")


# Text fields


def editing(text="", **fields):
    world, layer = screen()
    field, _ = menu(world, layer, ui.TextField(text, **fields), ui.Button())
    world.ui.focus = field
    return world, field, world.get(field, ui.TextField)


@pytest.mark.parametrize(
    ("chords", "expected"),
    [
        ("Backspace", "one two thre|"),
        ("Home Delete", "|ne two three"),
        ("ArrowLeft ArrowLeft ArrowRight", "one two thre|e"),
        ("Control+ArrowLeft Control+ArrowLeft", "one |two three"),
        ("Control+Backspace", "one two |"),
        ("Home Control+Delete", "| two three"),
        ("Shift+ArrowLeft Shift+ArrowLeft", "one two thr|"),
        ("Control+Shift+ArrowLeft ArrowLeft", "one two |three"),
        ("Control+a", "|"),
        ("Control+Shift+ArrowLeft Control+x Home Control+v", "three|one two "),
        ("Shift+Home Meta+c End Meta+v", "one two threeone two three|"),
    ],
)
def test_editing_keys(chords, expected):
    world, _, field = editing("one two three")
    keys(world, *chords.split())
    world.input.type_text("|")
    world.step()
    assert field.text == expected


def test_typing_is_hidden_from_the_game_and_enter_submits():
    world, entity, _ = editing()
    seen = game_sees(world, left="a", jump="Space", crouch="Shift", shot="F5")
    log = heard(world)
    keys(world, "a", "Space", "Shift", "F5")
    world.input.type_text("é x\n")
    world.step()
    assert world.input.text == ""
    assert log[-2:] == [("TextChanged", entity, "é x"), ("TextSubmitted", entity, "é x")]
    keys(world, "Escape", "a")
    assert seen == ["shot", "left"]


def test_a_letter_with_its_accent_is_one_character():
    world, _, field = editing(max_length=3)
    world.input.type_text("ae\N{COMBINING ACUTE ACCENT}o\N{COMBINING DIAERESIS}z")
    world.step()
    assert len(field.text) == 5
    keys(world, "ArrowLeft", "Backspace")
    assert field.text == "ao\N{COMBINING DIAERESIS}"


def test_pasted_lines_become_one_and_a_secret_is_not_copied():
    world, _, field = editing(secret=True)
    world.input.clipboard = "a\r\nb\tc\n"
    keys(world, "Control+v", "Control+a", "Control+x")
    assert field.text == "a b c"
    assert world.input.clipboard == "a\r\nb\tc\n"
    field.secret = False
    field.read_only = True
    keys(world, "Control+x", "Backspace")
    assert field.text == world.input.clipboard == "a b c"


def test_the_pointer_puts_the_caret_and_selects():
    world, _, field = editing("one two three")

    def before(index):
        return 28 + mf.Font().measure(field.text[:index], 16)[0], 35

    point_at(world, before(2))
    world.input.press_key("MouseLeft")
    world.step()
    point_at(world, before(6))
    world.input.release_key("MouseLeft")
    world.step(30)
    assert (field.caret, field.selection) == (6, -4)
    for expected in ((5, 0), (7, -3), (13, -13)):
        click_at(world, before(5))
        assert (field.caret, field.selection) == expected


def test_a_long_line_scrolls_to_its_caret_and_a_stale_caret_is_harmless():
    world, _, field = editing()
    world.input.type_text("m" * 60)
    world.step()
    click_at(world, (210, 35))
    assert field.caret == 60
    field.selection = -500
    field.text = "short"
    keys(world, "Backspace")
    assert field.text == ""


@pytest.mark.parametrize("size", [(320, 180), (1280, 720)])
@pytest.mark.parametrize("text", ["word " * 600, "x" * 200], ids=["many words", "one long word"])
def test_a_long_dialog_stays_in_the_viewport(text, size):
    world, _ = screen(size)
    log = heard(world)
    dialog = world.ui.dialog(text, ["Yes", "No"], title="Terms")
    testing.assert_usable(world)
    testing.click(world, "No")
    assert log == [("Closed", dialog, 1)]


def test_a_control_under_a_parallax_is_clicked_where_it_is_drawn():
    world, _ = screen()
    world.spawn(mf.Camera(), mf.Position((100, 0)))
    far = world.spawn(mf.Parallax((0.5, 0.5)))
    frame = world.spawn(mf.Clip((0, 0, 60, 40)), parent=far)
    button = world.spawn(ui.Button("Go"), at(0, 0, 60, 40), parent=frame)
    presses = testing.capture_events(world, ui.Pressed)
    left = np.flatnonzero(mf.render(world)[..., 3].any(axis=0))[0]
    assert world.ui.rect(button)[0] == left == 200 - 50
    testing.click(world, button)
    assert len(presses) == 1


@pytest.mark.parametrize("change", [{"items": ("Wales", "Peru")}, {"disabled": True}])
def test_an_open_list_closes_once_its_choices_no_longer_stand(change):
    world, layer = screen()
    options = world.spawn(ui.OptionList(("Chad", "Cuba")), parent=layer)
    testing.click(world, options)
    assert world.count(ui.Popup) == 1
    world.set(options, ui.OptionList, **change)
    world.step()
    assert world.count(ui.Popup) == 0
