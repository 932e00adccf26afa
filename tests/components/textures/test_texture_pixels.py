"""A texture's pixels: decoded from a file, and with colours spread into the transparent ones."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import mainframe_ecs as mf


@pytest.mark.parametrize("share", [0.02, 0.3, 0.55, 0.95])
@pytest.mark.parametrize("shape", [(1, 90), (90, 1), (17, 19), (60, 45), (33, 120)])
def test_a_transparent_pixel_takes_the_colour_that_scipy_finds_nearest(shape, share):
    rng = np.random.default_rng(0)
    pixels = rng.integers(1, 256, (*shape, 4), np.uint8)
    is_clear = rng.random(shape) >= share
    pixels[is_clear, 3] = 0
    y, x = ndimage.distance_transform_edt(is_clear, return_distances=False, return_indices=True)
    expected = np.dstack([pixels[y, x, :3], pixels[..., 3]])
    np.testing.assert_array_equal(mf.Texture(pixels, fix_alpha_border=True).pixels, expected)


def test_a_wholly_transparent_image_keeps_its_colours():
    pixels = np.full((3, 4, 4), (7, 8, 9, 0), np.uint8)
    np.testing.assert_array_equal(mf.Texture(pixels, fix_alpha_border=True).pixels, pixels)


@pytest.mark.parametrize("mode", ["RGBA", "RGB", "P", "LA"])
@pytest.mark.parametrize("fixes", [False, True])
def test_a_png_has_the_pixels_that_pillow_reads(tmp_path, mode, fixes):
    pixels = np.random.default_rng(0).integers(1, 256, (70, 33, 4), np.uint8)
    Image.fromarray(pixels).convert(mode).save(tmp_path / "a.png")
    texture = mf.Texture.load(tmp_path / "a.png", fix_alpha_border=fixes)
    with Image.open(tmp_path / "a.png") as image:
        np.testing.assert_array_equal(texture.pixels, image.convert("RGBA"))
    assert not texture.pixels.flags.writeable


def test_an_animated_png_gives_its_first_frame(tmp_path):
    first, second = (Image.new("RGBA", (3, 2), color) for color in ((1, 2, 3, 4), (5, 6, 7, 8)))
    first.save(tmp_path / "a.png", save_all=True, append_images=[second])
    np.testing.assert_array_equal(mf.Texture.load(tmp_path / "a.png").pixels, first)
