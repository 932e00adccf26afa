import pytest

from mainframe_ecs.components.input.layout import key_in_layout

GERMAN = {"Y": "z", "Z": "y", ";": "ö"}
FRENCH = {"Q": "a", "A": "q", "W": "z", "M": ",", ";": "m", "1": "&"}
RUSSIAN = {"Z": "\N{CYRILLIC SMALL LETTER YA}"}


@pytest.mark.parametrize(
    ("layout", "on_a_us_keyboard", "expected"),
    [
        (GERMAN, "y", "z"),
        (GERMAN, "Y", "z"),
        (GERMAN, "z", "y"),
        (GERMAN, ";", "ö"),
        (FRENCH, "q", "a"),
        (FRENCH, "m", ","),
        (FRENCH, ";", "m"),
        (FRENCH, "1", "1"),
        (RUSSIAN, "z", "z"),
        (GERMAN, "Enter", "Enter"),
        ({}, "s", "s"),
    ],
)
def test_a_shortcuts_key_is_the_letter_on_it(layout, on_a_us_keyboard, expected):
    assert key_in_layout(on_a_us_keyboard, lambda code: layout.get(chr(code))) == expected
