"""Fonts for tests: real ones from their packages, and small made ones whose glyphs are plain blocks."""

import io
from functools import cache
from importlib import resources

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import newTable
from fontTools.ttLib.tables.sbixGlyph import Glyph
from fontTools.ttLib.tables.sbixStrike import Strike
from PIL import Image

import mainframe_ecs as mf
from mainframe_ecs.components.canvas.font import font_from

PACKAGES = {
    "arabic": "fontpkg_noto_sans_arabic",
    "hebrew": "fontpkg_heebo",
    "devanagari": "fontpkg_noto_sans_devanagari",
    "thai": "fontpkg_noto_sans_thai",
}
LATIN = "".join(map(chr, range(32, 127)))
HEBREW = "".join(map(chr, range(0x5D0, 0x5EB)))
JAPANESE = "吾輩は猫である。名前まだ無い、「」っー"


def file_for(script):
    return next((resources.files(PACKAGES[script]) / "files").glob("*.ttf"))


@cache
def worldly():
    return mf.Font(fallbacks=[file_for(script) for script in PACKAGES])


def block_font_data(characters, *, advance=1000, color=None):
    """A line is one em high. Each glyph is a block from 0.1 to 0.9 of its advance, and 0.6 em up from the baseline.

    With `color` "layers" or "png", the lower half of each block is blue and the upper half red, in that kind of table.
    The glyph for what is missing is blank.
    """

    def block(bottom, top):
        pen = TTGlyphPen(None)
        if top > bottom:
            left, right = advance // 10, advance * 9 // 10
            pen.moveTo((left, bottom))
            for corner in ((left, top), (right, top), (right, bottom)):
                pen.lineTo(corner)
            pen.closePath()
        return pen.glyph()

    names = {ord(each): f"u{ord(each):X}" for each in characters}
    glyphs = {".notdef": block(0, 0), "lower": block(0, 300), "upper": block(300, 600)}
    glyphs |= {name: block(0, 0 if code == 32 else 600) for code, name in names.items()}
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (advance, advance // 10)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Blocks", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    if color == "layers":
        builder.setupCPAL([[(0, 0, 1, 1), (1, 0, 0, 1)]])
        builder.setupCOLR({name: [("lower", 0), ("upper", 1)] for name in names.values()})
    if color == "png":
        _add_pictures(builder.font, names.values())
    builder.save(file := io.BytesIO())
    return file.getvalue()


def _add_pictures(font, names):
    image = Image.new("RGBA", (80, 60), "blue")
    image.paste("red", (0, 0, 80, 30))
    image.save(png := io.BytesIO(), "PNG")
    strike = Strike(ppem=100)
    for name in names:
        strike.glyphs[name] = Glyph(glyphName=name, originOffsetX=10, graphicType="png ", imageData=png.getvalue())
    font["sbix"] = newTable("sbix")
    font["sbix"].strikes[100] = strike


@cache
def blocks(characters=LATIN + HEBREW + JAPANESE, **options):
    return font_from(block_font_data(characters, **options))
