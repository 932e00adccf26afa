"""Shaping, direction, line breaks, fallbacks and markup, with no GPU."""

import enum
import itertools
import random
import subprocess
import sys
import textwrap

import bidi
import pytest
from fonts import HEBREW, LATIN, block_font_data, blocks, file_for, worldly
from kit import RED, plain
from PIL import ImageFont, features

import mainframe_ecs as mf
from mainframe_ecs.components.canvas.figures import Words
from mainframe_ecs.components.canvas.font import default_font_file

TO_HEBREW = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", HEBREW[:26])


def lines_of(text, width, **options):
    layout = Words(text, font=blocks(), size=1, width=width, **options).layout()
    return [layout.text[line.start : line.end] for line in layout.lines]


def as_seen(text, **options):
    """Return each line's characters from left to right."""
    layout = Words(text, font=blocks(), size=1, **options).layout()
    return ["".join(text[at] for run in line.runs for at in run.advances()) for line in layout.lines]


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow shapes only where FriBiDi is installed")
@pytest.mark.parametrize(
    ("script", "text"),
    [
        ("arabic", "السَّلَامُ عَلَيْكُمْ، لا بأس"),
        ("hebrew", "שָׁלוֹם עולם (בדיקה) 42"),
        ("devanagari", "नमस्ते क्षत्रिय हिन्दी"),
        ("thai", "สวัสดีครับ น้ำ ที่นี่"),
        (None, "Office AVATAR, Type 11"),
        (None, "Ťé Привет, Γειά"),
    ],
)
def test_text_is_as_wide_as_raqm_shapes_it(script, text):
    file = file_for(script) if script else default_font_file()
    theirs = ImageFont.truetype(file, 16000, layout_engine=ImageFont.Layout.RAQM).getlength(text)
    assert mf.Font(file).measure(text, 16)[0] == pytest.approx(theirs / 1000, abs=0.02)


def test_arabic_letters_join_across_a_change_of_colour():
    font = mf.Font(file_for("arabic"))
    joined = font.measure("ععع", 100)[0]
    forms = "\ufecb\ufecc\ufeca"  # the letter as it starts, continues and ends a word
    assert joined == pytest.approx(sum(font.measure(each, 100)[0] for each in forms))
    assert joined != pytest.approx(3 * font.measure("ع", 100)[0], abs=1)
    assert font.measure("ع[color=red]ع[/color]ع", 100, markup=True)[0] == joined
    assert font.measure("ع[i]ع[/i]ع", 100, markup=True)[0] == pytest.approx(joined)


@pytest.mark.parametrize(
    ("written", "seen", "right_to_left"),
    [  # Capitals stand for right-to-left letters, as in Unicode's annex 9.
        ("car means CAR.", "car means RAC.", None),
        ("CAR MEANS car.", ".car SNAEM RAC", None),
        ("car means CAR.", ".RAC car means", True),
        ("CAR means car", "RAC means car", False),
        ('he said "THE VALUES ARE 123, 456, OK".', 'he said "KO ,456 ,123 ERA SEULAV EHT".', None),
        ("AB(CD[&ef]!)gh", "gh)!]ef&[DC(BA", None),  # the shaper then mirrors the brackets
        ("smith (fabrikam ARABIC) HEBREW", "WERBEH )CIBARA fabrikam( smith", True),
        ("\u2067AB\u2069 - 3 reviews", "\u2067BA\u2069 - 3 reviews", None),
        ("AB\tCD", "BA\tDC", False),
    ],
)
def test_directions_mix_as_unicode_says(written, seen, right_to_left):
    assert as_seen(written.translate(TO_HEBREW), right_to_left=right_to_left) == [seen.translate(TO_HEBREW)]


def test_runs_come_in_the_order_of_the_librarys_own_reordering():
    rng = random.Random(1)
    for _ in range(300):
        text = "".join(rng.choices("abcאבג 12,-$()\t!", k=rng.randrange(1, 16)))
        assert as_seen(text) == [bidi.get_display(text)]


def test_each_paragraph_has_its_own_direction_and_wraps_in_reading_order():
    seen = as_seen("ONE TWO six ten\nsix ONE".translate(TO_HEBREW), width=11)
    assert seen == [each.translate(TO_HEBREW) for each in ("six OWT ENO", "ten", "six ENO")]


@pytest.mark.parametrize(("align", "left"), [(mf.Align.START, 80), (mf.Align.CENTER, -10), (mf.Align.END, -100)])
def test_right_to_left_text_starts_at_the_right_of_its_width(align, left):
    assert mf.Text("אב", font=blocks(), size=10, width=100, align=align).get_rect() == (left, 0, 20, 10)


@pytest.mark.parametrize(("text", "left"), [("ab", 5), ("אב", 85)])
@pytest.mark.parametrize("width", [None, 100])
def test_words_are_placed_at_the_start_of_a_box(text, left, width):
    words = Words(text, font=blocks(), size=10, width=width, vertical_align=mf.Align.END)
    assert words.placed_in(5, 0, 100, 30).bounds() == (left, 20, left + 20, 30)


@pytest.mark.parametrize(
    ("text", "width", "lines"),
    [
        ("吾輩は猫である。名前", 4, ["吾輩は猫", "である。", "名前"]),
        ("吾輩は猫である。名前", 7, ["吾輩は猫であ", "る。名前"]),  # a full stop starts no line
        ("吾輩は「猫」", 4, ["吾輩は", "「猫」"]),  # and an opening bracket ends none
        ("猫はcatで", 4, ["猫は", "catで"]),
        ("well-known", 7, ["well-", "known"]),
        ("go 10\xa0km", 6, ["go", "10\xa0km"]),
        ("ab\u200bcd", 3, ["ab\u200b", "cd"]),
        ("a bcdefgh i", 3, ["a", "bcd", "efg", "h i"]),
        ("a\r\n\nb\u2028c\n", None, ["a", "", "b", "c", ""]),
        ("abc", 0.1, ["a", "b", "c"]),
        ("ab cd  ", 2, ["ab", "cd  "]),
        ("", 5, [""]),
    ],
)
def test_lines_break_where_unicode_allows(text, width, lines):
    assert lines_of(text, width) == lines


def test_a_soft_hyphen_takes_room_only_where_it_breaks():
    assert blocks().measure("ab\xadcd\xadef", 1) == (6, 1)
    assert blocks().measure("ab\xadcd\xadef", 1, width=5) == (5, 2)
    assert lines_of("ab\xadcd\xadef", 4) == ["ab\xad", "cd\xadef"]


def test_wrapping_agrees_with_textwrap():
    rng = random.Random(2)
    for _ in range(100):
        text = " ".join("x" * rng.randint(1, 6) for _ in range(rng.randint(1, 15)))
        width = rng.randint(6, 20)
        assert lines_of(text, width) == textwrap.wrap(text, width)


def test_any_text_wraps_within_its_width_and_loses_only_spaces():
    rng = random.Random(3)
    pieces = ["AV", "fi", " ", " ", "e\u0301", "لا", "سلام", "שלום", "क्षि", "น้ำ", "猫", "1.5", "(", "\t", "\ud800", "-"]
    for _ in range(120):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 14))).rstrip()
        words = Words(text, font=worldly(), width=rng.uniform(5, 120))
        layout = words.layout()
        assert "".join("".join(text[line.start : line.end] for line in layout.lines).split()) == "".join(text.split())
        for line in layout.lines:
            assert line.start in layout.edges
            is_one_character = not any(line.start < edge < line.end for edge in layout.edges)
            assert line.width * 16 <= words.width + 1e-6 or is_one_character
        unwrapped = words._replace(width=None).extent()
        assert words._replace(width=unwrapped[0]).extent() == unwrapped


@pytest.mark.parametrize("text", ["The AVATAR of Type, yes", "سلام عليكم", "x 猫猫 y"])
def test_the_minimum_width_is_the_least_that_breaks_no_word(text):
    words = Words(text, font=worldly())
    pieces = text.replace("猫猫", "猫 猫").split()
    assert words.minimum_width() == pytest.approx(max(worldly().measure(piece, 16)[0] for piece in pieces))
    lines = words._replace(width=words.minimum_width()).layout().lines
    assert [piece for line in lines for piece in text[line.start : line.end].split()] == pieces


def test_tabs_stop_every_four_characters():
    for text in ("\ta", "ab\tc\td", "abcd\t", "a\nab\tc"):
        assert blocks().measure(text, 1) == blocks().measure(text.expandtabs(4), 1)


def test_each_character_comes_from_the_first_font_that_has_it(tmp_path):
    (path := tmp_path / "main.ttf").write_bytes(block_font_data("a", advance=1000))
    nested = mf.Font(path, fallbacks=[blocks("abc", advance=250)])
    font = mf.Font(path, fallbacks=[blocks("ab", advance=500), nested])
    assert [font.measure(each, 8)[0] for each in "abc?"] == [8, 4, 2, 5]
    assert font.path == path


def test_a_letter_and_its_accent_come_from_one_font(tmp_path):
    (path := tmp_path / "main.ttf").write_bytes(block_font_data("q"))
    words = Words("qq\u0323", font=mf.Font(path, fallbacks=[blocks("q\u0323", advance=500)]), size=1)
    assert [(run.start, run.end, run.width) for run in words.layout().lines[0].runs] == [(0, 1, 1), (1, 3, 0.5)]
    assert mf.Font().measure("e\u0301", 16) == mf.Font().measure("é", 16)


def test_weight_follows_a_variable_fonts_axis():
    theirs = ImageFont.truetype(default_font_file(), 2048)
    theirs.set_variation_by_name("Bold")
    assert mf.Font().measure("mmm", 2048, weight=700)[0] == pytest.approx(theirs.getlength("mmm"), abs=3)
    assert mf.Font().measure("[b]mmm[/b]", 16, markup=True) == mf.Font().measure("mmm", 16, weight=700)
    assert mf.Font().measure("mmm", 16, weight=1000) == mf.Font().measure("mmm", 16, weight=900)


def test_bold_comes_from_the_bold_font_or_else_is_made_up(tmp_path):
    (path := tmp_path / "main.ttf").write_bytes(block_font_data(LATIN, advance=500))
    font = mf.Font(path, bold=blocks(LATIN))
    assert font.measure("a", 24, weight=500)[0] == 12
    assert font.measure("a", 24, weight=600)[0] >= 24
    assert mf.Font(path).measure("a", 24, weight=700)[0] == pytest.approx(13, abs=0.01)


def test_markup_is_obeyed_only_when_asked_for():
    source = "[b]a[color=#ff000080]b[/color][/b][lb]c[rb]"
    assert Words(source).layout().text == source
    layout = Words(source, markup=True).layout()
    assert layout.text == "ab[c]"
    assert [style.weight for style in layout.styles] == [700, 700, None, None, None]
    assert [style.color for style in layout.styles] == [None, (1, 0, 0, 128 / 255), None, None, None]


@pytest.mark.parametrize(
    ("source", "shown", "complaint"),
    [
        ("[b]a", "[b]a", r"never closed: add \[/b\]"),
        ("a[/b]", "a[/b]", "closes nothing"),
        ("[b][i]a[/b][/i]", "[b]a[/b]", r"comes before \[/i\]"),
        ("[wave]a [b]b[/b]", "[wave]a b", r"\[wave\] is no tag"),
        ("a [ b", "a [ b", r"write \[lb\]"),
        ("[color=blurple]a[/color]", "[color=blurple]a[/color]", "has no colour"),
        ("[weight=²]a", "[weight=²]a", "has no weight"),
        ("[icon=con]", "[icon=con]", "none of the font's icons.*coin"),
    ],
)
def test_broken_markup_shows_as_text_with_one_warning(source, shown, complaint):
    words = Words(source, font=mf.Font(icons={"coin": plain(RED)}), markup=True)
    with pytest.warns(RuntimeWarning, match=complaint):
        assert words.layout().text == shown
    assert words._replace(width=20).layout().text == shown


def test_any_name_survives_markup_once_its_brackets_are_replaced():
    for letters in itertools.product(["[", "]", "b", "[/b]", "lb"], repeat=3):
        name = "".join(letters)
        assert Words(f"[b]{name.replace('[', '[lb]')}[/b]", markup=True).layout().text == name


def test_characters_are_counted_as_a_reader_would():
    assert mf.Text("e\u0301\r\n👩\u200d🚀🇯🇵").character_count == 4
    assert mf.Text("[b]a[/b] b", markup=True).character_count == 3


def test_a_text_may_be_a_subclass_of_str():
    assert mf.Text(enum.StrEnum("Menu", ["resume"]).resume).get_rect() == mf.Text("resume").get_rect()


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: mf.Font(fallbacks="a.ttf"), "give a list of fonts"),
        (lambda: mf.Font(fallbacks=[3]), "a fallback is 3"),
        (lambda: mf.Font(bold="absent.ttf"), "no font at absent.ttf"),
        (lambda: mf.Font(icons=[1]), "give a dict"),
        (lambda: mf.Font(icons={"a]": plain(RED)}), "no square brackets"),
        (lambda: mf.Font(icons={"a": "a.png"}), "give a Texture"),
        (lambda: mf.Font(icons={"a": (plain(RED), (0, 0, 99, 9))}), "keep it inside"),
        (lambda: mf.Text(weight=0), "weight is 0"),
        (lambda: mf.Text(outline_size=-1), "outline_size is -1"),
        (lambda: mf.Text(shadow_offset=2), "shadow_offset is 2"),
        (lambda: mf.Text(visible_characters=-2), "visible_characters is -2"),
        (lambda: mf.Text(right_to_left="yes"), "right_to_left is 'yes'"),
    ],
)
def test_bad_settings_are_named(make, complaint):
    with pytest.raises((TypeError, ValueError, FileNotFoundError), match=complaint):
        make()


def test_a_game_without_text_loads_none_of_it():
    game = """
import sys
import mainframe_ecs as mf
world = mf.World()
world.spawn(mf.Drawing(lambda pen: pen.rect((0, 0, 4, 4))))
world.step()
assert world.items_at((1, 1))
libraries = "mainframe_ecs.components.text", "uharfbuzz", "freetype", "bidi", "unicode_segmentation_rs"
assert not any(name in sys.modules for name in libraries)
mf.Text("Score").get_rect()
assert [name for name in libraries if name not in sys.modules] == ["bidi"]
"""
    subprocess.run([sys.executable, "-c", game], check=True)
