"""What text looks like. In the block font at size 10, a character covers x 1 to 9 and y 2 to 8 of its 10 pixels."""

import gc
import random
import warnings
import weakref

import numpy as np
import pytest
from fonts import block_font_data, blocks, file_for, worldly
from kit import BLUE, CLEAR, GREEN, RED, WHITE, noise, pixel, plain
from PIL import Image, ImageDraw, ImageFont, features
from scipy import ndimage

import mainframe_ecs as mf
from mainframe_ecs.components.canvas.font import font_from


@pytest.fixture(scope="module")
def renderer():
    return mf.Renderer((60, 30))


def picture_of(component, size=(60, 30), zoom=1):
    world = mf.World()
    world.spawn(component, mf.Position((10, 10)))
    return mf.render(world, rect=(0, 0, *size), zoom=zoom)


def lettered(text, **options):
    return picture_of(mf.Text(text, **{"font": blocks(), "size": 10} | options))


def ink_box(picture):
    return Image.fromarray(picture[..., 3]).getbbox()


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow shapes only where FriBiDi is installed")
@pytest.mark.parametrize(
    ("script", "text"),
    [("arabic", "السَّلَامُ (لا) 12"), ("hebrew", "שָׁלוֹם (abc) 42!"), ("devanagari", "क्षत्रिय हिन्दी"), ("thai", "น้ำที่นี่ผู้ใหญ่")],
)
def test_a_line_looks_as_raqm_draws_it(script, text):
    def theirs(engine):
        image = Image.new("L", (400, 120))
        ImageDraw.Draw(image).text((10, 10), text, 255, ImageFont.truetype(file_for(script), 48, layout_engine=engine))
        return np.asarray(image) > 127

    def strays(first, second):
        """Count the pixels of each that are more than one pixel from any of the other's."""
        near = [ndimage.binary_dilation(each, np.ones((3, 3))) for each in (first, second)]
        return (first & ~near[1]).sum() + (second & ~near[0]).sum()

    ours = picture_of(mf.Text(text, font=mf.Font(file_for(script)), size=48), (400, 120))[..., 3] > 127
    assert strays(ours, theirs(ImageFont.Layout.RAQM)) <= 10
    assert strays(ours, theirs(ImageFont.Layout.BASIC)) > 50  # so the comparison can tell unshaped text


def test_joined_letters_have_no_gaps_at_any_size():
    for size in range(13, 22):
        picture = picture_of(mf.Text("سببببب", font=worldly(), size=size), (120, 50))
        left, _, right, _ = ink_box(picture)
        assert picture[:, left + 2 : right - 2, 3].sum(axis=0).min() > 128


@pytest.mark.parametrize("zoom", [1, 3])
def test_an_outline_is_as_thick_as_it_is_told(zoom):
    text = mf.Text("a", font=blocks(), size=10, color=(0, 1, 0), outline_size=2, outline_color=(1, 0, 0))
    row = picture_of(text, zoom=zoom)[15 * zoom, 8 * zoom : 22 * zoom]
    assert row.tolist() == np.repeat([CLEAR, RED, GREEN, RED, CLEAR], np.multiply([1, 2, 8, 2, 1], zoom), 0).tolist()


def test_no_outline_covers_a_neighbouring_letter():
    assert pixel(lettered("ab", outline_size=4), 18, 15) == WHITE


def test_a_shadow_lies_under_the_text_and_has_its_outline():
    picture = lettered("a", shadow_offset=(4, 3), shadow_color=(0, 0, 1), outline_size=1)
    assert pixel(picture, 17, 16) == WHITE
    assert pixel(picture, 22, 20) == BLUE
    assert ink_box(picture) == (10, 11, 24, 22)


def test_a_shadow_shows_while_its_text_is_out_of_view(world, renderer):
    world.spawn(mf.Text("a", font=blocks(), size=10, shadow_offset=(500, 0)), mf.Position((-500, 0)))
    assert ink_box(renderer.render(world)) == (1, 2, 9, 8)


def test_spans_and_icons_have_their_own_colours_and_fade_with_the_text():
    sheet = noise(1, 40, 10)
    font = mf.Font(fallbacks=[blocks("猫")], icons={"gem": (sheet, (5, 0, 20, 10))})
    text = mf.Text("猫[color=red]猫[/color][icon=gem]", font=font, size=10, color=(0, 1, 0), markup=True)
    picture = picture_of(text)
    assert text.get_rect()[2] == 40
    assert pixel(picture, 15, 16) == GREEN
    assert pixel(picture, 25, 16) == RED
    assert np.array_equal(picture[10:20, 30:50], sheet.pixels[:, 5:25])
    text.color = 0, 1, 0, 0.5
    assert picture_of(text)[16, [15, 25, 35], 3] == pytest.approx([128] * 3, abs=1)


@pytest.mark.parametrize("kind", ["layers", "png"])
def test_an_emoji_keeps_its_colours(kind):
    picture = lettered("😀", font=mf.Font(fallbacks=[blocks("😀", color=kind)]), size=20, color=(0, 1, 0))
    assert ink_box(picture) == (12, 17, 28, 29)
    assert pixel(picture, 20, 18) == RED
    assert pixel(picture, 20, 27) == BLUE


def test_slanted_and_made_up_bold_letters():
    assert ink_box(picture_of(mf.Text("a", font=blocks(), size=50), (80, 60))) == (15, 20, 55, 50)
    assert ink_box(picture_of(mf.Text("[i]a[/i]", font=blocks(), size=50, markup=True), (80, 60))) == (15, 20, 61, 50)
    assert ink_box(picture_of(mf.Text("a", font=blocks(), size=50, weight=700), (80, 60)))[2] in (57, 58)


def test_a_heavier_weight_has_more_ink():
    inks = [lettered("Il", font=None, size=16, weight=weight)[..., 3].sum() for weight in (100, 400, 900)]
    assert inks[0] * 1.5 < inks[1] < inks[2] / 1.5


def test_a_missing_glyph_is_a_hollow_box_though_the_fonts_own_is_blank():
    picture = lettered("☃", size=16)
    left, top, right, bottom = ink_box(picture)
    assert (picture[top:bottom, left:right, 3] == 255).sum() == 2 * (right - left + bottom - top) - 4
    assert not picture[top + 1 : bottom - 1, left + 1 : right - 1, 3].any()
    assert ink_box(lettered("\u200b\u200d\u2067\ufe0f")) is None


def test_a_typewriter_uncovers_the_finished_text_and_lays_nothing_out(world, renderer):
    text = mf.Text("ab [b]cde[/b]", font=blocks(), size=10, width=45, markup=True, outline_size=0.5)
    world.spawn(text)
    whole = renderer.render(world).copy()
    for count, box in enumerate([None, (0, 1, 10, 9), (0, 1, 20, 9), (0, 1, 20, 9), (0, 1, 20, 19)]):
        text.visible_characters = count
        assert ink_box(renderer.render(world)) == box
        assert renderer.stats.figures_redrawn == 0
        assert text.get_rect()[3] == 20
    world.tween(world.entities(mf.Text)[0], mf.Text, "visible_characters", text.character_count, 0.1)
    world.step(10)
    assert np.array_equal(renderer.render(world), whole)


def test_a_typewriter_counts_characters_in_reading_order():
    assert ink_box(lettered("אבג", visible_characters=1)) == (31, 12, 39, 18)
    assert np.array_equal(lettered("e\u0301e\u0301x", font=None, visible_characters=2), lettered("éé", font=None))


def test_a_drawings_text_has_the_same_looks_and_keeps_its_turn():
    looks = {"font": blocks(), "size": 10, "outline_size": 1, "markup": True, "visible_characters": 2}
    drawing = mf.Drawing()
    drawing.text("a[color=red]b[/color]c", (0, 0), (0, 1, 0), **looks)
    assert np.array_equal(picture_of(drawing), lettered("a[color=red]b[/color]c", color=(0, 1, 0), **looks))
    drawing.rect((0, 0, 20, 10), (0, 0, 1))
    drawing.text("a", (10, 0), font=blocks(), size=10)
    picture = picture_of(drawing)
    assert pixel(picture, 15, 15) == BLUE
    assert pixel(picture, 25, 15) == WHITE


@pytest.mark.parametrize("crowd", [1, 2000])
def test_a_new_score_uploads_only_instances(world, crowd):
    renderer = mf.Renderer((60, 30))
    world.spawn_batch(crowd, mf.Sprite(plain(RED)), mf.Position((-900, 0)))
    world.spawn(score := mf.Text("0123456789"))
    renderer.prepare(world)
    for number in range(100, 105):
        score.text = str(number)
        renderer.prepare(world)
    assert 0 < renderer.stats.bytes_uploaded <= 3 * 16
    assert np.array_equal(renderer.render(world), mf.Renderer((60, 30)).render(world))


def test_a_renderer_keeps_no_font_alive(world, renderer):
    icon = plain(RED)
    label = world.spawn(mf.Text("[icon=a]", font=mf.Font(icons={"a": icon}), markup=True))
    assert renderer.render(world).any()
    icon = weakref.ref(icon)
    world.despawn(label)
    world.step(40)
    renderer.prepare(world)
    gc.collect()
    assert icon() is None


def test_a_damaged_font_is_refused_or_drawn(world, renderer):
    rng = random.Random(5)
    outcomes = set()
    world.spawn(text := mf.Text("abc", outline_size=1, weight=700))
    for turn in range(90):
        data = bytearray(block_font_data("abc", color=[None, "layers", "png"][turn % 3]))
        for _ in range(12):
            data[rng.randrange(len(data))] = rng.choice([0, 127, 255, rng.randrange(256)])
        try:
            text.font = font_from(bytes(data))
        except mf.FormatError:
            outcomes.add("refused")
            continue
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            renderer.prepare(world)
        outcomes.add("drawn")
    assert outcomes == {"refused", "drawn"}


@pytest.mark.parametrize("space", [" ", "\t", "\xa0", "\u3000"])
def test_white_space_that_a_font_lacks_is_blank(space):
    def ink(text):
        world = mf.World()
        world.spawn(label := mf.Text(text, font=blocks("a"), size=20))
        return mf.render(world, rect=(0, 0, 100, 20))[..., 3].sum(), label.get_rect()[2]

    spaced, width = ink(f"a{space}a")
    assert spaced == ink("aa")[0]
    assert width > 40
