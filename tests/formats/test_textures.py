"""SVG images, and the settings in a `.meta` file."""

import json

import pytest

import mainframe_ecs as mf

HALF_RED = '<svg xmlns="http://www.w3.org/2000/svg" {}><rect width="50%" height="100%" fill="red"/></svg>'


def write_meta(path, **settings):
    path.with_name(path.name + ".meta").write_text(json.dumps({"importer": "texture", "settings": settings}))


@pytest.mark.parametrize(
    ("size", "pixels"),
    [('width="8" height="4px"', (8, 4)), ('viewBox="0,0 6 2"', (6, 2)), ('width="1in" height="12pt"', (96, 16))],
)
def test_an_svg_is_drawn_at_its_own_size(tmp_path, size, pixels):
    (tmp_path / "a.svg").write_text(HALF_RED.format(size))
    texture = mf.load(tmp_path / "a.svg")
    assert texture.size == pixels
    assert texture.pixels[0, 0].tolist() == [255, 0, 0, 255]
    assert texture.pixels[0, -1, 3] == 0


@pytest.mark.parametrize(
    "text", [HALF_RED.format('width="1e6" height="1e6"'), HALF_RED.format('width="nan" height="1"'), "<svg/>", "<svg"]
)
def test_a_bad_svg_is_refused(tmp_path, text):
    (tmp_path / "a.svg").write_text(text)
    with pytest.raises(mf.FormatError, match=r"a\.svg cannot be read as an SVG image"):
        mf.load(tmp_path / "a.svg")


def test_a_meta_file_gives_a_texture_its_settings(tmp_path):
    path = tmp_path / "a.svg"
    path.write_text(HALF_RED.format('width="8" height="4"'))
    write_meta(path, svgScale=2, mipmaps=True, wrap="Mirror", fixAlphaBorder=True, filter="nearest", shine=3)
    with pytest.warns(mf.FileWarning, match=r"skipped: 'shine' of a\.svg\.meta$"):
        texture = mf.load(path)
    assert texture.size == (16, 8)
    assert texture.mipmaps
    assert texture.wrap is mf.Wrap.MIRROR
    assert texture.pixels[0, -1].tolist() == [255, 0, 0, 0]


def test_a_linked_image_takes_its_meta_file_too(files):
    write_meta(files / "aseprite/sheet.png", mipmaps=True)
    assert mf.load(files / "aseprite/hero.json").animations[0].frames[0].texture.mipmaps


def test_a_meta_file_never_keeps_an_image_from_loading(files):
    path = files / "aseprite/sheet.png"
    path.with_suffix(".png.meta").write_text("fileFormatVersion: 2\nTextureImporter:\n  mipmaps: {}\n")
    assert not mf.load(path).mipmaps
    write_meta(path, wrap="twist")
    with pytest.warns(mf.FileWarning, match="'twist'"):
        assert mf.load(path).wrap is mf.Wrap.CLAMP
