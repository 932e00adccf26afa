"""SVG images, and the settings in a `.meta` file."""

import base64
import json

import numpy as np
import pytest

import mainframe_ecs as mf

HALF_RED = '<svg xmlns="http://www.w3.org/2000/svg" {}><rect width="50%" height="100%" fill="red"/></svg>'


def write_meta(path, **settings):
    path.with_name(path.name + ".meta").write_text(json.dumps({"importer": "texture", "settings": settings}))


@pytest.mark.parametrize(
    ("size", "pixels"),
    [
        ('width="8" height="4px"', (8, 4)),
        ('viewBox="0,0 6 2"', (6, 2)),
        ('width="1in" height="12pt"', (96, 16)),
        ('width="24" viewBox="0 0 6 2"', (24, 8)),
        ('width="auto" height="1em" viewBox="0 0 4 2"', (32, 16)),
    ],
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


@pytest.mark.parametrize(
    ("text", "named"),
    [('// mine\n\n\n\n\n\n\n\n\n\n\n{"settings": {}}', "not valid JSON"), ('{"mipmaps": true}', "not in 'settings'")],
)
def test_a_meta_file_that_has_no_effect_is_warned_of(files, text, named):
    (files / "aseprite/sheet.png.meta").write_text(text)
    with pytest.warns(mf.FileWarning, match=named):
        mf.load(files / "aseprite/sheet.png")


def test_an_image_keeps_its_settings_when_a_colour_is_keyed_out(files):
    write_meta(files / "aseprite/sheet.png", mipmaps=True)
    layer = '<imagelayer><image source="aseprite/sheet.png" trans="ff00ff"/></imagelayer>'
    (files / "a.tmx").write_text(f'<map width="1" height="1" tilewidth="8" tileheight="8">{layer}</map>')
    assert mf.load(files / "a.tmx").children[0].get(mf.Sprite).texture.mipmaps


def test_a_frame_keeps_its_images_settings_when_it_is_turned_back(files):
    write_meta(files / "aseprite/sheet.png", mipmaps=True)
    frames = {"pot": {"frame": {"x": 0, "y": 0, "w": 2, "h": 1}, "rotated": True}}
    (files / "a.json").write_text(json.dumps({"frames": frames, "meta": {"image": "aseprite/sheet.png"}}))
    assert mf.load(files / "a.json").get_animation("pot").frames[0].texture.mipmaps


def test_an_svg_is_decoded_as_it_declares(tmp_path):
    text = '<?xml version="1.0" encoding="iso-8859-1"?><!-- café -->' + HALF_RED.format('width="2" height="1"')
    (tmp_path / "a.svg").write_bytes(text.encode("latin-1"))
    assert mf.load(tmp_path / "a.svg").pixels[0, :, 3].tolist() == [255, 0]


def test_an_svg_draws_the_pictures_that_it_embeds_and_warns_of_the_others(tmp_path):
    mf.save(mf.Texture(np.full((1, 1), 255, np.uint8)), tmp_path / "dot.png")
    embedded = "data:image/png;base64," + base64.b64encode((tmp_path / "dot.png").read_bytes()).decode()
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    images = "".join(
        f'<image x="{x}" width="1" height="1" xlink:href="{link}"/>' for x, link in enumerate([embedded, "dot.png"])
    )
    (tmp_path / "a.svg").write_text(f'<svg {spaces} width="2" height="1">{images}</svg>')
    with pytest.warns(mf.FileWarning, match=r"skipped: the picture 'dot\.png', which a\.svg does not embed$"):
        assert mf.load(tmp_path / "a.svg").pixels[0, :, 3].tolist() == [255, 0]
