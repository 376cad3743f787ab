"""Which rows of a file are its names, and which are data."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from outlier_widget.errors import InputError
from outlier_widget.tables import load_table, read_table
from tests.tables.samples import CLEAN, HEADER, ROWS, lines, saved


def test_what_was_skipped_is_noted(tmp_path):
    text = lines("Report", HEADER, ",kg,pcs", *ROWS, "", "Total,1,2")
    notes = " ".join(load_table(saved(tmp_path, text)).notes)
    for words in ("1 row above", "'kg'", "1 empty row", "'Total'"):
        assert words in notes


def test_a_first_row_with_a_text_cell_is_still_data(tmp_path):
    frame = read_table(saved(tmp_path, lines("id,x", "a,ERR", "b,2", "c,3", "d,4")))
    assert frame["id"].to_list() == list("abcd")


@pytest.mark.parametrize(
    "row", ["Max,900,3,", ",900,3,max", "# 3 pump,900,3,", "z,<0.1,<2,", "z,,,"]
)
def test_a_row_that_only_resembles_a_label_row_is_kept(tmp_path, row):
    rows = [f"r{n},{n}.5,{n * n},ok" for n in range(8)]
    for body in ([*rows, row], [row, *rows]):
        frame = read_table(saved(tmp_path, lines("name,x,y,note", *body)))
        assert (frame.columns[0], frame.height) == ("name", 9)


@pytest.mark.parametrize("label", ["", "Razem"])
def test_sums_are_known_by_their_arithmetic(tmp_path, label):
    rows = [f"r{n},{n}.5,{n * n}" for n in range(8)]
    assert read_table(saved(tmp_path, lines("name,x,y", *rows, f"{label},32,140"))).height == 8
    assert read_table(saved(tmp_path, lines("name,x,y", *rows, f"{label},32,141"))).height == 9


@pytest.mark.parametrize(
    ("text", "names", "height"),
    [
        (lines(*ROWS), ["column_0", "column_1", "column_2"], 3),
        (lines("1,5;2,5", "3,5;4,25", "7,1;8"), ["column_0", "column_1"], 3),
        (lines("3", "2", "999"), ["column_0"], 3),
        (lines("1.5,,", "2,3,4", "5,6,8", "1,1,1"), ["column_0", "column_1", "column_2"], 4),
        (lines("land,2019,2020", "a,5,3", "b,4,9"), ["land", "2019", "2020"], 2),
        (lines("0,1,2", "0.5,3.5,1", "4,9,2"), ["0", "1", "2"], 2),
        (lines(",x", "0,3.5", "1,9"), ["column_0", "x"], 2),
        (lines("id,400,450", "1,0.5,0.2", "2,0.4,0.1"), ["id", "400", "450"], 2),
        (lines("Rows,2", "By,me", "", "x,y", "1,2", "4,3"), ["x", "y"], 2),
        (lines("a,,b,", "lo,hi,lo,hi", "1,2,5,4", "2,1,4,3"), ["a lo", "a hi", "b lo", "b hi"], 2),
        (lines("# by: me", "# rows: 2", "flow", "1.5", "2.5"), ["flow"], 2),
        (lines("n,m", '"1,200",5', "950,7", '870,"33,000"'), ["n", "m"], 3),
        (lines("Rate,100,9", "Gain,1,2", "", "t,a,b,c", "0,5,3,1", "7,2,2,4"), list("tabc"), 2),
        (lines("Rate,100,200", "t,a,b", "0,5,3", "7,2,2", "8,1,6"), list("tab"), 3),
        (lines("TOA5,north,CR1000,x,y", "t,a,b", "0,5,3", "7,2,2"), [*"tab"], 2),
        (lines("# x y", "1.5 2", "4 3"), ["#x", "y"], 2),
        (lines("s,2024-01-01", "a,5", "b,3"), ["s", "2024-01-01"], 2),
        (lines("id,0,5,10", "a,1.5,2,3.1", "b,4,2,1"), ["id", "0", "5", "10"], 2),
        (lines("id,0,5,30", "s1,1,2,3.1", "s2,4,5,7"), ["id", "0", "5", "30"], 2),
        (lines("4000,3998,3996", "0.1,0.2,0.5", "0.3,0.1,0.2"), ["4000", "3998", "3996"], 2),
        (lines("4000,3998,3996", "0.1,0.2,0.3", "0.4,0.5,0.6"), ["4000", "3998", "3996"], 2),
        (lines("1,2,3", "4,5,6", "7,8,9"), ["column_0", "column_1", "column_2"], 3),
        (lines("2,4,6", "5,1,3", "1,7,2", "3,3,9"), ["column_0", "column_1", "column_2"], 4),
        (lines('"x" "y"', '"1" 1.5 "a, b"', '"2" 4 "c"'), ["row id", "x", "y"], 2),
        (lines("x\ty", "fiat\t1.5\t2", "audi\t4\t3"), ["row id", "x", "y"], 2),
        (lines("t,m", "1,2", "4,3"), ["t", "m"], 2),
        (lines("Readings", "", "flow", "1.5", "2.5"), ["flow"], 2),
        (lines("flow rate", "1,5", "2,25", "3"), ["flow rate"], 3),
    ],
)
def test_the_header_is_found(tmp_path, text, names, height):
    frame = read_table(saved(tmp_path, text))
    assert (frame.columns, frame.height) == (names, height)


READINGS = [f"{20 + (step * 7) % 11}.5" for step in range(30)]


@pytest.mark.parametrize(
    ("top", "label", "names", "extra_rows"),
    [
        (["Info,Inlet", "site,flow"], "north,", ["site", "flow"], 0),
        (["Info,Inlet", "site,pH"], "north,", ["site", "pH"], 0),
        ([",Inlet", "date,Temp °C"], "2024-01-31,", ["date", "Temp °C"], 0),
        (["Sample,Inlet", "date,flow"], "2024-01-31,", ["date", "flow"], 0),
        (["Inlet", "flow"], "", ["flow"], 0),
        (["date,heat", "yyyy-mm-dd,°C"], "2024-01-31,", ["date", "heat"], 0),
        (["date,heat", "Day of sampling,Inlet temperature"], "2024-01-31,", ["date", "heat"], 0),
        (["site,flow", "-----,-----"], "north,", ["site", "flow"], 0),
        (["site,flow", "north,warming"], "north,", ["site", "flow"], 1),
        (["flow", "ERR"], "", ["flow"], 1),
    ],
)
def test_the_header_of_a_lone_numeric_column(tmp_path, top, label, names, extra_rows):
    frame = read_table(saved(tmp_path, lines(*top, *(label + cell for cell in READINGS))))
    assert (frame.columns, frame.height) == (names, len(READINGS) + extra_rows)


def test_units_below_numeric_names_are_not_the_header(tmp_path):
    rows = [f"{cell},{cell},{cell}" for cell in READINGS]
    frame = read_table(saved(tmp_path, lines("2021,2022,2023", "kg,kg,kg", *rows)))
    assert (frame.columns, frame.height) == (["2021", "2022", "2023"], len(rows))


def test_rows_of_limits_above_the_header_are_not_data(tmp_path):
    frame = read_table(saved(tmp_path, lines("LSL,-5,0", "USL,2000,2000", HEADER, *ROWS * 9)))
    assert_frame_equal(frame, pl.concat([CLEAN] * 9))


@pytest.mark.parametrize("second", [["", "line,speed,load"], ["site,count,flow"]])
def test_a_second_table_with_other_columns_is_refused(tmp_path, second):
    with pytest.raises(InputError, match="second table"):
        read_table(saved(tmp_path, lines(HEADER, *ROWS * 9, *second, *ROWS * 9)))


@pytest.mark.parametrize("index", [None, "site"])
@pytest.mark.parametrize("upper", ["aabb", "aaaa", "aaab"])
@pytest.mark.parametrize("lower", [["lo", "hi", "mid", "lo"], [1, 2, 3, 1]])
def test_pandas_two_level_header(tmp_path, upper, lower, index):
    columns = pd.MultiIndex.from_arrays([list(upper), lower]).unique()
    values = np.random.default_rng(0).normal(size=(12, len(columns))).round(3)
    frame = pd.DataFrame(values, pd.Index(list("abcdefghijkl"), name=index), columns)
    frame.to_csv(tmp_path / "a.csv")
    found = read_table(tmp_path / "a.csv")
    np.testing.assert_array_equal(found[:, 1:], values)
    assert found.columns[0] == (index or "column_0")
    assert all(
        name.endswith(str(low)) for name, (_, low) in zip(found.columns[1:], columns, strict=True)
    )


def test_pandas_two_level_header_with_named_levels(tmp_path):
    columns = pd.MultiIndex.from_product([["in", "out"], ["min", "max"]], names=["side", "kind"])
    values = np.random.default_rng(0).normal(size=(12, 4)).round(3)
    pd.DataFrame(values, columns=columns).rename_axis("day").to_csv(tmp_path / "a.csv")
    found = read_table(tmp_path / "a.csv")
    assert found.columns == ["day", "in min", "in max", "out min", "out max"]
    np.testing.assert_array_equal(found[:, 1:], values)
