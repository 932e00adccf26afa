"""Carets and selections. In the block font at size 10, each character is 10 pixels square."""

import random

import pytest
from fonts import blocks, worldly

from mainframe_ecs.components.canvas.figures import Words
from mainframe_ecs.components.text import carets


def words_of(text, **options):
    return Words(text, font=blocks(), size=10, **options)


@pytest.mark.parametrize(
    ("text", "xs"),
    [
        ("abc", [0, 10, 20, 30]),
        ("אבג", [30, 20, 10, 0]),
        ("aאבגb", [0, 10, 30, 20, 40, 50]),
        ("אabcב", [50, 40, 20, 30, 10, 0]),
        ("", [0]),
    ],
)
def test_where_the_caret_stands(text, xs):
    words = words_of(text, at=100 + 7j)
    assert [carets.caret_box(words, at) for at in range(len(xs))] == [(100 + x, 7, 100 + x, 17) for x in xs]
    assert [carets.index_at(words, complex(104 + x, 900)) for x in xs] == list(range(len(xs)))


def test_a_selection_across_directions_has_two_boxes():
    assert carets.selection_boxes(words_of("abאבג"), 3, 1) == [(10, 0, 20, 10), (40, 0, 50, 10)]
    assert carets.selection_boxes(words_of("abאבג"), 0, 5) == [(0, 0, 50, 10)]
    assert carets.selection_boxes(words_of("abאבג"), 2, 2) == []


def test_carets_and_selections_follow_wrapped_lines():
    words = words_of("ab cd\n猫は猫は", width=30, line_spacing=2)
    assert [carets.caret_box(words, at)[:2] for at in (2, 3, 9, 99)] == [(20, 0), (0, 20), (0, 60), (10, 60)]
    assert carets.selection_boxes(words, 1, 4) == [(10, 0, 20, 10), (0, 20, 10, 30)]
    assert carets.index_at(words, 12 + 27j) == 4
    assert [carets.step_sideways(words, at, 1) for at in range(11)] == [*range(1, 11), 10]
    assert [carets.step_sideways(words, at, -1) for at in range(11)] == [0, *range(10)]


def test_the_caret_stops_inside_a_ligature():
    words = Words("fi")
    assert len(words.layout().lines[0].runs[0].advances()) == 1
    assert carets.caret_box(words, 1).left == pytest.approx(words.extent()[0] / 2)


def test_walking_right_passes_each_character_once():
    rng = random.Random(4)
    pieces = ["a", "fi", " ", "e\u0301", "لا", "سَ", "ש", "क्षि", "น้ำ", "12", "(", ")", "👩\u200d🚀"]
    for _ in range(100):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 7)))
        words = Words(text, font=worldly())
        walk = [carets.index_at(words, -1000 + 0j)]
        while (following := carets.step_sideways(words, walk[-1], 1)) != walk[-1]:
            walk.append(following)
        xs = [carets.caret_box(words, index).left for index in walk]
        assert sorted(walk) == words.layout().edges
        assert xs == sorted(xs)
        assert (xs[0], xs[-1]) == pytest.approx((0, words.extent()[0]))


def test_steps_by_character_and_by_word():
    text = "Zoe\u0308 can't, 👩\u200d🚀 go"
    assert carets.characters(text)[2] == "e\u0308"
    assert [carets.next_character(text, at) for at in (2, 12, 18)] == [4, 15, 18]
    assert [carets.previous_character(text, at) for at in (0, 4, 15)] == [0, 2, 12]
    assert [carets.next_word(text, at) for at in (0, 4, 10, 18)] == [4, 10, 18, 18]
    assert [carets.previous_word(text, at) for at in (18, 16, 5, 0)] == [16, 5, 0, 0]
    assert [carets.word_around(text, at) for at in (5, 7, 18)] == [(5, 10), (5, 10), (16, 18)]
    assert carets.word_around("", 0) == (0, 0)
