import random

import numpy as np
import pytest
from ui_kit import at, click_at, form, frame_texture, keys, point_at, screen

import mainframe_ecs as mf
from mainframe_ecs import testing, ui
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.world import store_of

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]


def pixel(world, x, y):
    return mf.render(world)[y, x].tolist()


def test_a_flat_style_covers_the_area_of_its_rounded_box_with_no_seams():
    world, layer = screen((64, 48))
    style = ui.Style(fill=(0, 0, 1, 0.5), border=(1, 0, 0, 0.5), border_width=3, radius=12)
    world.spawn(ui.Panel(style), at(4, 4, 50, 40), parent=layer)
    picture = mf.render(world)
    assert picture[..., 3].max() <= 128
    assert picture[..., 3].sum() / 128 == pytest.approx(50 * 40 - (4 - np.pi) * 12**2, rel=0.01)
    assert picture[4, 4].tolist() == CLEAR
    assert picture[5, 30, :3].tolist() == RED[:3]
    assert picture[24, 30, :3].tolist() == BLUE[:3]


def test_a_nine_slice_keeps_its_edges():
    world, layer = screen((40, 30))
    world.spawn(ui.Panel(ui.Style(texture=frame_texture(), margins=3)), at(0, 0, 40, 30), parent=layer)
    expected = np.full((30, 40, 4), RED)
    expected[3:-3, 3:-3] = BLUE
    assert np.array_equal(mf.render(world), expected)


@pytest.mark.parametrize(
    ("stretch", "blue_box", "area"),
    [
        (ui.Stretch.FILL, (12, 6, 8, 4), 32 * 16),
        (ui.Stretch.CONTAIN, (14, 6, 4, 4), 16 * 16),
        (ui.Stretch.COVER, (12, 4, 8, 8), 32 * 16),
        (ui.Stretch.KEEP, (3, 3, 2, 2), 64),
        (ui.Stretch.CENTER, (15, 7, 2, 2), 64),
        (ui.Stretch.TILE, (3, 3, 26, 10), 32 * 16),
    ],
)
def test_a_picture_meets_its_rectangle(stretch, blue_box, area):
    world, layer = screen((40, 20))
    world.spawn(ui.TextureRect(frame_texture(), stretch=stretch), at(0, 0, 32, 16), parent=layer)
    picture = mf.render(world)
    ys, xs = (picture == BLUE).all(axis=2).nonzero()
    assert (xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1) == blue_box
    assert np.count_nonzero(picture[..., 3]) == area


def test_a_health_bar_fills_by_its_share():
    world, layer = screen((50, 10))
    bar = world.spawn(ui.ProgressBar(15, low=10, high=30, color=(0, 1, 0)), at(0, 0, 42, 3), parent=layer)
    world.ui.theme = ui.Theme(radius=0)
    for value, length in ((15, 10), (99, 40), (-5, 0)):
        world.get(bar, ui.ProgressBar).value = value
        assert (mf.render(world) == GREEN).all(axis=2).sum() == length


def test_a_label_draws_as_text_does():
    settings = {"size": 20, "color": (1, 1, 0), "outline_size": 1, "markup": True, "visible_characters": 5}
    pictures = []
    for component in (
        mf.Text("A [b]bold[/b] one", **settings),
        ui.Label("A [b]bold[/b] one", vertical_align=0, **settings),
    ):
        world, layer = screen((120, 30))
        world.spawn(component, mf.Position((3, 2)), parent=layer)
        pictures.append(mf.render(world))
    assert pictures[0].any()
    assert np.array_equal(*pictures)


def test_broken_markup_shows_as_text_with_a_warning():
    world, layer = screen()
    plain, broken = (world.spawn(ui.Label("[colour=red]oh [b no", markup=each), parent=layer) for each in (False, True))
    with pytest.warns(Warning, match="colour"):
        assert world.ui.rect(broken) == world.ui.rect(plain)


def test_each_state_has_its_style_and_themes_are_inherited():
    world, layer = screen((100, 50))
    colors = {"button": (1, 0, 0), "button:hover": (0, 1, 0), "button:pressed": (0, 0, 1), "button:disabled": (0, 0, 0)}
    world.ui.theme = ui.Theme(styles={key: ui.Style(fill=color) for key, color in colors.items()})
    holder = world.spawn(ui.Control(theme=ui.Theme(styles={"button": ui.Style(padding=20)})), parent=layer)
    button = world.spawn(ui.Button(icon=mf.Texture(np.zeros((1, 1, 4), np.uint8))), parent=holder)
    assert world.ui.rect(button) == (0, 0, 41, 41)
    assert pixel(world, 10, 10) == RED
    point_at(world, (5, 5))
    world.step()
    assert pixel(world, 10, 10) == GREEN
    world.input.press_key("MouseLeft")
    world.step()
    assert pixel(world, 10, 10) == BLUE
    world.get(button, ui.Button).disabled = True
    assert pixel(world, 10, 10) == [0, 0, 0, 255]
    world.set_parent(button, layer)
    assert world.ui.rect(button) == (0, 0, 25, 13)


def test_the_default_theme_is_smaller_under_a_small_content_scale():
    world, layer = screen()
    button = world.spawn(ui.Button("Play"), parent=layer)
    assert world.ui.rect(button)[3] == 31
    world.viewport.content_scale = mf.ContentScale((320, 180))
    assert world.ui.rect(button)[3] == 17
    world.ui.theme = ui.Theme(font_size=16)
    assert world.ui.rect(button)[3] == 31


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ui.Theme(styles={"buton": ui.Style()}), "did you mean 'button'"),
        (lambda: ui.Theme(styles={"button:hovered": ui.Style()}), "did you mean 'hover'"),
        (lambda: ui.Theme(styles={"button": (1, 0, 0)}), "give a Style"),
        (lambda: ui.Theme(font_size=0), "font_size is 0"),
        (lambda: ui.Style(padding=(1, 2, 3)), "give one number, a pair"),
        (lambda: ui.Style(fill="red"), "Style.fill is 'red'"),
        (lambda: ui.Style(texture=frame_texture(), margins=5), "fit in 8 by 8"),
    ],
)
def test_a_bad_theme_is_explained(make, message):
    with pytest.raises((KeyError, TypeError, ValueError), match=message):
        make()


def test_a_renderer_of_another_size_lays_controls_out_for_itself_and_changes_nothing():
    world, layer = screen()
    corner = world.spawn(ui.ColorRect((1, 0, 0)), ui.Control(anchor=mf.Anchor.BOTTOM_RIGHT, min_size=4), parent=layer)
    before = world.state_hash()
    assert mf.Renderer((20, 10)).render(world)[9, 19].tolist() == RED
    assert world.global_position(corner).tolist() == [396, 296]
    assert world.state_hash() == before


def test_only_what_has_changed_is_drawn_again():
    world, layer = screen()
    labels = world.spawn_batch(30, ui.Label("10"), parent=world.spawn(ui.Grid(6), parent=layer))
    renderer = mf.Renderer((400, 300))
    for text, expected in (("10", 31), ("10", 0), ("11", 1)):
        world.get(labels[7], ui.Label).text = text
        world.step()
        renderer.prepare(world)
        assert renderer.stats.figures_redrawn == expected - (expected == 31)


def test_a_renderer_that_has_followed_a_session_shows_what_a_new_one_does():
    world, layer = screen()
    controls = form(world, layer)
    renderer = mf.Renderer((400, 300))
    dice = random.Random(4)
    start = world.snapshot()
    for turn in range(40):
        if dice.random() < 0.5:
            click_at(world, (dice.uniform(0, 400), dice.uniform(50, 250)))
        else:
            keys(world, dice.choice(["Tab", "Enter", "Shift+ArrowLeft", "ArrowDown"]))
        world.step(dice.choice([0, 35]))
        if turn == 20:
            world.despawn(controls["check"])
        if turn == 30:
            world.restore(start)
        renderer.prepare(world)
        if turn % 4 == 2:
            assert np.array_equal(renderer.render(world), mf.render(world)), turn


def test_every_control_survives_having_no_room_and_odd_values():
    world, layer = screen((1, 1))
    form(world, layer)
    for control in (
        *(ui.Slider(5, low=2, high=2), ui.Slider(low=1, high=0, step=1e-300), ui.ProgressBar(low=1, high=-1)),
        *(ui.OptionList(selected=4), ui.Tabs(["Lonely"]), ui.Scroll(horizontal=True), ui.Grid(2**31 - 1)),
        *(ui.TextureRect(frame_texture(), region=(20, 20, 5, 5)), ui.TextField("a\nb", caret=99, selection=-99)),
    ):
        entity = world.spawn(control, ui.Control(offsets=(50, 50, 0, 0)), parent=layer)
        world.spawn(control, ui.Control(min_size=30), mf.Scale(0), parent=layer)
        assert min(world.ui.rect(entity)[2:]) >= 0
    for _ in range(25):
        keys(world, "Tab", "ArrowRight", "Enter", "PageDown", "GamepadLeftBumper", "MouseLeft", "Escape")
    assert mf.Renderer((200, 200)).render(world).any()


def test_a_bar_or_a_typewriter_is_drawn_again_with_no_layout_and_only_if_it_shows():
    world, layer = screen()
    column = world.spawn(ui.Column(), parent=layer)
    bars = world.spawn_batch(20, ui.ProgressBar(0.5), ui.Control(min_size=(102, 5)), parent=column)
    label = world.spawn(ui.Label("[b]Zoe\u0308[/b]!", markup=True), parent=column)
    renderer = mf.Renderer((400, 300))
    renderer.prepare(world)
    layout = store_of(world).service(Layout)
    visits = layout.visits
    world.set(bars[:3], ui.ProgressBar, value=[0.501, 0.6, 0.7])  # the first moves by a tenth of a pixel
    world.get(label, ui.Label).visible_characters = 2
    world.step()
    renderer.prepare(world)
    assert renderer.stats.figures_redrawn == 3
    assert layout.visits == visits
    assert world.ui.character_count(label) == 4
    assert testing.find_control(world, "Zoe\u0308!") == label


@pytest.mark.parametrize(("value", "pixels"), [(0, 0), (0.001, 1), (0.5, 10), (1, 20)])
def test_only_an_empty_bar_looks_empty(value, pixels):
    world, layer = screen()
    world.spawn(ui.ProgressBar(value, color=(1, 0, 0)), at(0, 0, 22, 5), parent=layer)
    picture = mf.Renderer((400, 300)).render(world)
    assert (picture[..., :3] == (255, 0, 0)).all(axis=2).sum() == 3 * pixels


def test_right_to_left_text_stays_beside_its_check_box():
    world, layer = screen()
    world.spawn(ui.CheckBox("שלום"), at(0, 0, 400, 30), parent=layer)
    inked = mf.Renderer((400, 300)).render(world)[..., 0].max(axis=0) > 128
    assert inked[:100].any()
    assert not inked[100:].any()


@pytest.mark.parametrize("count", [12, 1500])
def test_bars_that_change_are_drawn_as_new_ones_are(count):
    rng = np.random.default_rng(1)
    world, layer = screen((200, 120))
    renderer = mf.Renderer((200, 120))

    def spawn(number):
        bar = ui.ProgressBar(rng.random(), vertical=number % 5 == 0, show_percent=number % 11 == 1)
        place = at(number % 4 * 50, number // 4 * 30, 45, (5, 20)[number % 2])
        return world.spawn(bar, place, parent=layer)

    bars = [spawn(number) for number in range(count)]
    for turn in range(8):
        some = rng.choice(bars[:12], 4, replace=False)
        world.set(some, ui.ProgressBar, value=rng.random(4))
        world.set(some[0], ui.ProgressBar, high=rng.uniform(0.5, 2))
        world.set(some[1], ui.ProgressBar, color=rng.random(3))
        world.despawn(bars[turn])
        bars[turn] = spawn(turn)
        world.step()
        assert np.array_equal(renderer.render(world), mf.Renderer((200, 120)).render(world))


def test_a_cameras_picture_can_be_tiled():
    world, layer = screen((40, 20))
    target = mf.CameraTarget((8, 8), background=(0, 1, 0))
    world.spawn(mf.Camera(), target)
    world.spawn(ui.TextureRect(target.texture, stretch=ui.Stretch.TILE), at(0, 0, 40, 20), parent=layer)
    assert (mf.render(world) == GREEN).all()
