"""Anti-aliased drawings, against the area of each pixel that shapely finds covered."""

import numpy as np
import pytest
import shapely
from kit import noise
from shapely import affinity

import mainframe_ecs as mf

SIZE = 48
Y, X = np.indices((SIZE, SIZE))
PIXELS = shapely.box(X, Y, X + 1, Y + 1)
ZIGZAG = [(-18, -10), (-5, 12), (3, -9), (17, 6)]
WHITE = mf.Texture.from_array(np.full((6, 6, 4), 255, np.uint8))


def star(points):
    radii = np.random.default_rng(points).uniform(8, 20, points)
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def stroke(line, width):
    return line.buffer(width / 2, cap_style="flat", join_style="mitre")


def disc(radius):
    return shapely.Point(1, 2).buffer(radius, quad_segs=256)


def picture(draw, *components, antialiased=True):
    world = mf.World()
    world.spawn(mf.Drawing(draw, antialiased=antialiased), *components)
    return mf.render(world, rect=(0, 0, SIZE, SIZE))


SHAPES = {
    "line": (lambda pen: pen.line((-15, -7), (16, 9), width=3), stroke(shapely.LineString([(-15, -7), (16, 9)]), 3)),
    "hairline": (lambda pen: pen.polyline(ZIGZAG, width=0.2), stroke(shapely.LineString(ZIGZAG), 0.2)),
    "polyline": (lambda pen: pen.polyline(ZIGZAG, width=3), stroke(shapely.LineString(ZIGZAG), 3)),
    "closed line": (lambda pen: pen.polygon(star(5), width=2), stroke(shapely.LinearRing(star(5)), 2)),
    "triangle": (lambda pen: pen.polygon(star(3)), shapely.Polygon(star(3))),
    "star": (lambda pen: pen.polygon(star(37)), shapely.Polygon(star(37))),
    "large star": (lambda pen: pen.polygon(star(300)), shapely.Polygon(star(300))),
    "rect": (lambda pen: pen.rect((-9.3, -7, 20, 15.5)), shapely.box(-9.3, -7, 10.7, 8.5)),
    "frame": (lambda pen: pen.rect((-9, -7, 20, 15), width=2), shapely.box(-9, -7, 11, 8) - shapely.box(-7, -5, 9, 6)),
    "texture": (lambda pen: pen.texture(WHITE, (-9, -7, 20, 15)), shapely.box(-9, -7, 11, 8)),
    "nine slice": (lambda pen: pen.nine_slice(WHITE, (-9, -7, 20, 15), 2), shapely.box(-9, -7, 11, 8)),
    "circle": (lambda pen: pen.circle((1, 2), 15), disc(15)),
    "ring": (lambda pen: pen.circle((1, 2), 15, width=0.5), disc(15) - disc(14.5)),
}


@pytest.mark.parametrize(("angle", "scale"), [(0, (1, 1)), (0.5, (0.15, 0.15)), (2, (-1.4, 0.5)), (1, (300, 300))])
@pytest.mark.parametrize("name", SHAPES)
def test_a_pixel_shows_the_share_of_it_that_is_covered(name, angle, scale):
    draw, shape = SHAPES[name]
    shape = affinity.rotate(affinity.scale(shape, *scale, origin=(0, 0)), angle, origin=(0, 0), use_radians=True)
    focus = shapely.get_coordinates(shape)[1] if scale[0] > 2 else np.zeros(2)
    place = np.array([24.3, 23.8]) - focus
    covered = shapely.area(shapely.intersection(PIXELS, affinity.translate(shape, *place)))
    alpha = picture(draw, mf.Position(place), mf.Rotation(angle), mf.Scale(scale))[..., 3] / 255
    # A circle's edge is taken to be straight within a pixel.
    assert alpha == pytest.approx(covered, abs=0.06 if name in ("circle", "ring") else 0.01)


def test_a_see_through_line_that_is_wider_than_its_bends_is_even():
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    curl = 24 + 3 * np.column_stack([np.cos(angles), np.sin(angles)])
    alpha = picture(lambda pen: pen.polyline(curl, (1, 1, 1, 0.4), width=20, closed=True))[..., 3]
    assert set(alpha[np.hypot(X + 0.5 - 24, Y + 0.5 - 24) < 12].tolist()) == {102}


def test_edges_are_hard_unless_asked():
    assert set(picture(SHAPES["star"][0], mf.Position((24, 24)), antialiased=False)[..., 3].ravel()) == {0, 255}


def test_a_nine_slice_on_whole_pixels_is_unchanged():
    def draw(pen):
        pen.nine_slice(noise(3, 5, 5), (3, 4, 40, 30), 2)

    assert np.array_equal(picture(draw), picture(draw, antialiased=False))


def test_shapes_without_area_draw_nothing():
    def draw(pen):
        pen.line((5, 5), (5, 5))
        pen.polyline([(5, 5)], closed=True)

    assert not picture(draw).any()


def test_the_box_of_a_slanted_shape_is_its_own():
    drawing = mf.Drawing(antialiased=True)
    drawing.polygon([(0, 0), (40, 30), (20, 18)])
    assert drawing.get_rect() == (0, 0, 40, 30)


def test_a_saved_drawing_stays_smooth(world, tmp_path):
    drawing = mf.Drawing(antialiased=True)
    for name in ("polyline", "ring", "nine slice"):
        SHAPES[name][0](drawing)
    entity = world.spawn(drawing, mf.Position((24.5, 24.5)), name="Art")
    mf.save(world, tmp_path / "art.mscene")
    loaded = mf.World()
    loaded.instantiate(mf.load(tmp_path / "art.mscene"))
    for each in (world.get(entity, mf.Drawing), loaded.get(loaded.find("Art"), mf.Drawing)):
        each.line((-20, 20), (20, 15))
    assert np.array_equal(mf.render(loaded, rect=(0, 0, SIZE, SIZE)), mf.render(world, rect=(0, 0, SIZE, SIZE)))
