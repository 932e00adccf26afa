import numpy as np
import pytest
from kit import RED, plain

import mainframe_ecs as mf

ROWS = [[1, 2, 0], [0, 5, 6]]


@pytest.mark.parametrize(
    "text",
    [
        "1,2,0\n0,5,6",
        "\ufeff1,2,0\r\n0,5,6\r\n\r\n",
        "1,2,0\r0,5,6\r",
        "1;2;0\n0;5;6\n",
        "sep=;\n1;2;0\n0;5;6\n",
        "1\t2\t\n\t5\t6\n",
        '"1","2","0"\n"0", "5", "6"\n',
        "1,2,\n,5,6\n",
        "1,2,1x0\n0,5,6",
    ],
)
@pytest.mark.parametrize("width", [None, 3])
def test_a_table_comes_as_its_rows(text, width):
    assert mf.from_rle_csv(text, width=width).tolist() == ROWS


def test_commas_at_the_ends_of_lines_join_one_list():
    assert mf.from_rle_csv("1,2,0,\n0,5,6\n").tolist() == [1, 2, 0, 0, 5, 6]
    assert mf.from_rle_csv("1,2,0,\n0,5,6\n", width=3).tolist() == ROWS


def test_a_width_tells_a_blank_last_cell_from_such_a_comma():
    assert mf.from_rle_csv("1,2,\n4,5,6\n", width=3).tolist() == [[1, 2, 0], [4, 5, 6]]


def test_tileds_export_counts_from_zero_and_signs_its_flips():
    atlas = mf.TileSet((2, 2)).add_atlas(plain(RED, 4, 4))
    cells = mf.from_rle_csv("0,-1\n-2147483645,1x1\n", atlas=atlas, zero_based=True)
    assert cells.tolist() == [[mf.Cell(0, 0, 0), mf.EMPTY], [mf.Cell(0, 1, 1, mf.FLIP_H), mf.Cell(0, 1, 0)]]


@pytest.mark.parametrize(
    ("text", "width", "message"),
    [
        ("1,2,3\n4,5", None, "row 2 of the data has 2 cells; give 3"),
        ("1,2,3\n4,5,6", 2, "row 1 of the data has 3 cells; give 2"),
        ("0,-1\n1,2", None, "zero_based=True"),
        ('"1,5";2\n3;4', None, "a comma inside a field"),
        ("a,b\n1,2\n3,4", None, "the data has 'a,b"),
        ('"1,2\n3,4', None, "no table that can be read"),
    ],
)
def test_a_bad_table_is_refused_with_its_cure(text, width, message):
    with pytest.raises(mf.FormatError, match=message):
        mf.from_rle_csv(text, width=width)


@pytest.mark.filterwarnings("ignore:every line ends in a comma")
def test_random_text_is_read_or_refused():
    rng = np.random.default_rng(0)
    pieces = ["1", "23", "0", "-1", ",", ",", "\n", "\r\n", ";", "\t", '"', "x", " ", "sep=", "-", "\0"]
    read = 0
    for _ in range(1500):
        text = "".join(rng.choice(pieces, rng.integers(9)))
        try:
            numbers = mf.from_rle_csv(text, width=[None, 1, 2][rng.integers(3)], zero_based=bool(rng.integers(2)))
        except mf.FormatError:
            continue
        assert numbers.dtype == np.uint32
        read += 1
    assert 100 < read < 1400


@pytest.mark.parametrize("text", ["1.0,2.0,\n0.0,5.00,6.0\n", "1.0000e+00,2E+00,0e+00\n0,5,0.6e+01\n"])
def test_whole_numbers_may_be_written_as_floats(text):
    assert mf.from_rle_csv(text, width=3).tolist() == ROWS


@pytest.mark.parametrize("field", ["1.5", "1.000", "1.5e+00"])
def test_other_floats_are_refused(field):
    with pytest.raises(mf.FormatError, match="give whole numbers"):
        mf.from_rle_csv(f"{field},2\n3,4")


def test_a_last_column_may_be_wholly_blank():
    assert mf.from_rle_csv("1,2,\n4,5,\n", width=3).tolist() == [[1, 2, 0], [4, 5, 0]]


def test_lines_that_are_both_a_list_and_a_table_are_warned_of():
    with pytest.warns(mf.FileWarning, match="last column is blank"):
        assert mf.from_rle_csv("1,2,\n3,4,\n5,6,\n", width=3).tolist() == [[1, 2, 3], [4, 5, 6]]
