"""Drawings, text and texture options."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from kit import CLEAR, GREEN, RED, block, noise, pixel
from PIL import Image, ImageDraw, ImageFont

import mainframe_ecs as mf
from mainframe_ecs.components.canvas.font import default_font_file

Y, X = np.indices((40, 40)) + 0.5


def picture_of(*components, size=40, zoom=1):
    world = mf.World()
    world.spawn(*components)
    return mf.render(world, rect=(0, 0, size, size), zoom=zoom)


def box(left, top, right, bottom):
    return (left < X) & (right > X) & (top < Y) & (bottom > Y)


@pytest.mark.parametrize(
    ("draw", "inside"),
    [
        (lambda pen: pen.line((5, 10), (30, 10), width=4), box(5, 8, 30, 12)),
        (lambda pen: pen.rect((5, 5, 20, 10), width=2), box(5, 5, 25, 15) & ~box(7, 7, 23, 13)),
        (lambda pen: pen.polyline([(5, 9), (20, 9), (20, 30)], width=4), box(5, 7, 22, 11) | box(18, 7, 22, 30)),
        (
            lambda pen: pen.polygon([(0, 0), (9, 0), (9, 20), (30, 20), (30, 30), (0, 30)]),
            box(0, 0, 30, 30) & ~box(9, 0, 40, 20),
        ),
        (lambda pen: pen.circle((20, 20), 15, width=5), abs(np.hypot(X - 20, Y - 20) - 12.5) < 2.5),
    ],
)
def test_shapes_cover_their_pixels(draw, inside):
    assert np.array_equal(picture_of(mf.Drawing(draw))[..., 3] > 127, inside)


def test_a_nine_slice_keeps_its_corners():
    texture = noise(3, 5, 5)
    source = [0, 1, *[2] * 36, 3, 4]
    drawing = mf.Drawing(lambda pen: pen.nine_slice(texture, (0, 0, 40, 40), 2))
    assert np.array_equal(picture_of(drawing), texture.pixels[source][:, source])


def test_moving_redraws_nothing_and_a_failed_callback_keeps_its_picture(world):
    colors = [(1, 0, 0)]
    renderer = mf.Renderer((40, 40))
    entity = world.spawn(drawing := mf.Drawing(lambda pen: pen.rect((0, 0, 9, 9), colors.pop())))
    renderer.render(world)
    world.set(entity, mf.Position((20, 0)))
    assert pixel(renderer.render(world), 22, 2) == RED
    assert renderer.stats.figures_redrawn == 0
    assert drawing.error is None
    drawing.queue_redraw()
    with pytest.warns(RuntimeWarning, match="callback failed"):
        assert pixel(renderer.render(world), 22, 2) == RED
    assert isinstance(drawing.error, IndexError)
    colors.append((0, 1, 0))
    drawing.queue_redraw()
    assert pixel(renderer.render(world), 22, 2) == GREEN
    assert drawing.error is None


def test_a_callback_that_keeps_failing_warns_once_with_its_traceback():
    def health_bar(pen):
        raise KeyError(next(attempts))

    attempts = itertools.count()
    drawing = mf.Drawing(health_bar)
    with pytest.warns(RuntimeWarning, match=r"(?s)Traceback.*in health_bar.*KeyError: 0") as warned:  # noqa: PT031
        for _ in range(3):
            drawing.queue_redraw()
            drawing.get_rect()
    assert len(warned) == 1
    assert drawing.error.args == (2,)


@pytest.mark.parametrize("zoom", [1, 4])
def test_accented_text_is_as_sharp_as_pillows(zoom):
    theirs = Image.new("L", (40 * zoom, 40 * zoom))
    ImageDraw.Draw(theirs).text((0, 0), "é", 255, ImageFont.truetype(default_font_file(), 24 * zoom))
    ours = Image.fromarray(picture_of(mf.Text("é", size=24), zoom=zoom)[..., 3])
    assert np.array_equal(ours.crop(ours.getbbox()), theirs.crop(theirs.getbbox()))


def test_huge_text_has_edges_a_pixel_or_two_wide():
    stem = picture_of(mf.Text("I", size=24), zoom=25)[375, :, 3]
    assert (stem == 255).sum() > 40
    assert ((stem > 0) & (stem < 255)).sum() <= 4


def test_text_wraps_and_aligns():
    line = mf.Text("wide").get_rect()
    assert line[2] == pytest.approx(ImageFont.truetype(default_font_file(), 1600).getlength("wide") / 100, abs=0.3)
    assert mf.Text("wide wide wide", width=40).get_rect()[3] == pytest.approx(3 * line[3])
    assert np.argwhere(picture_of(mf.Text("i", align=mf.Align.END), mf.Position((40, 0)))[..., 3])[:, 1].min() > 35


def test_a_bad_font_is_named(tmp_path):
    (tmp_path / "bad.ttf").write_text("no font")
    with pytest.raises(ValueError, match=r"bad\.ttf"):
        mf.Font(tmp_path / "bad.ttf")


def test_mipmaps_average_what_is_too_small_to_see():
    stripes = block((0, 0, 0, 255), 64, 64)
    stripes[:, ::4] = 255
    sprite = mf.Sprite(mf.Texture.from_array(stripes, mipmaps=True), centered=False)
    assert picture_of(sprite, size=64, zoom=1 / 8)[..., 0] == pytest.approx(np.full((8, 8), 64), abs=2)


@pytest.mark.parametrize(("wrap", "mode"), [(mf.Wrap.REPEAT, "wrap"), (mf.Wrap.MIRROR, "symmetric")])
def test_a_region_wraps(wrap, mode):
    pixels = noise(4, 8, 8).pixels
    sprite = mf.Sprite(mf.Texture.from_array(pixels, wrap=wrap), region=(0, 0, 40, 40), centered=False)
    assert np.array_equal(picture_of(sprite), np.pad(pixels, ((0, 32), (0, 32), (0, 0)), mode))


def test_colour_bleeds_into_a_clear_border():
    pixels = block(CLEAR, 3, 3)
    pixels[1, 1] = RED
    assert pixel(mf.Texture.from_array(pixels, fix_alpha_border=True).pixels, 0, 1) == (255, 0, 0, 0)


COPIERS = [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]


@pytest.mark.parametrize("copied", COPIERS)
def test_a_copy_of_a_text_is_edited_alone(copied):
    text = mf.Text("a")
    before = text.get_rect()
    twin = copied(text)
    twin.text = "much longer"
    assert text.get_rect() == before
    assert twin.get_rect() == mf.Text("much longer").get_rect()


def square(drawing):
    drawing.rect((0, 0, 4, 4))


@pytest.mark.parametrize("copied", COPIERS)
def test_a_copy_of_a_drawing_calls_back_with_itself(copied):
    drawing = mf.Drawing(square)
    twin = copied(drawing)
    assert twin.get_rect() == (0, 0, 4, 4)
    twin.rect((0, 0, 9, 9))
    assert drawing.get_rect() == (0, 0, 4, 4)
