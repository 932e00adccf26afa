import pytest
from ui_kit import at, form, heard, screen

import mainframe_ecs as mf
from mainframe_ecs import testing, ui


def test_click_finds_the_button_before_a_label_with_the_same_text():
    world, layer = screen()
    world.spawn(ui.Label("Play"), parent=layer)
    button = world.spawn(ui.Button("Play"), at(0, 100, 80, 40), parent=layer)
    slider = world.spawn(ui.Slider(), at(0, 200, 100, 30), parent=layer)
    log = heard(world)
    testing.click(world, "Play")
    testing.click(world, slider, at=(1, 0.5))
    assert log == [("Pressed", button), ("ValueChanged", slider, 1)]


def test_a_label_inside_a_button_clicks_the_button():
    world, layer = screen()
    button = world.spawn(ui.Button(), at(0, 0, 80, 40), parent=layer)
    world.spawn(ui.Label("Sword"), parent=button)
    log = heard(world)
    testing.click(world, "Sword")
    assert log == [("Pressed", button)]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda world, button: world.add(button, mf.CanvasItem(visible=False)), "it is hidden"),
        (lambda world, button: world.add(button, ui.Button("Play", disabled=True)), "it is disabled"),
        (lambda world, button: world.add(button, at(500, 0, 80, 40)), r"out of sight, at \(540, 20\)"),
        (lambda world, button: world.spawn(ui.Panel(), at(0, 0, 99, 99), parent=1), "covered by the Panel of entity 3"),
        (lambda world, button: world.ui.dialog("Wait"), "a popup that is open"),
    ],
)
def test_click_says_why_a_player_could_not(spoil, message):
    world, layer = screen()
    button = world.spawn(ui.Button("Play"), parent=layer)
    spoil(world, button)
    with pytest.raises(AssertionError, match=f"the Button 'Play' of entity 2 cannot be clicked.*{message}"):
        testing.click(world, button)


def test_find_control_explains_a_miss():
    world, layer = screen()
    form(world, layer)
    world.spawn(ui.Button("Play"), parent=layer)
    for text, message in (("Musik", "did you mean 'Music'"), ("Second page", "is hidden"), ("Play", "2 controls show")):
        with pytest.raises(AssertionError, match=message):
            testing.find_control(world, text)


def test_assert_usable_finds_overflows_and_what_the_focus_cannot_reach():
    world, layer = screen()
    form(world, layer)
    world.get(world.find("options"), ui.Control).focus_up = world.find("check")
    testing.assert_usable(world)

    world, layer = screen()
    holder = world.spawn(at(0, 0, 100, 310), parent=layer)
    world.spawn(ui.Slider(), at(0, 0, 60, 30), parent=holder)
    world.spawn(ui.Button("Beside"), at(70, 0, 80, 31), parent=holder)
    with pytest.raises(AssertionError) as caught:
        testing.assert_usable(world)
    assert [line.strip() for line in str(caught.value).splitlines()[1:]] == [
        "the Control of entity 2 overflows the viewport by 10",
        "the Button 'Beside' of entity 4 overflows the Control of entity 2 by 50",
        "no direction leads the focus to the Button 'Beside' of entity 4; move it, or point a focus_down at it",
    ]
