"""Text files as people save them: separators, encodings and the spellings of numbers."""

from datetime import datetime

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from outlier_widget.errors import InputError
from outlier_widget.tables import load_table, numeric_columns, read_table
from tests.tables.samples import CLEAN, HEADER, ROWS, lines, saved

# Each is the text above the rows, the rows, and the text below them.
SPELLINGS = {
    "plain": ([HEADER], ROWS, []),
    "tabs": ([HEADER.replace(",", "\t")], [row.replace(",", "\t") for row in ROWS], []),
    "pipes": ([HEADER.replace(",", "|")], [row.replace(",", "|") for row in ROWS], []),
    "aligned": (["site   flow  count"], ["a  1234.5  12", "b   -2.25  1500", " c 0.125 7 "], []),
    "german": (["site;flow;count"], ["a;1.234,5;12", "b;-2,25;1.500", "c;0,125;7"], []),
    "french": (["site;flow;count"], ["a;1\u202f234,5;12", "b;−2,25;1 500", "c;0,125;7"], []),
    "swiss": (["site;flow;count"], ["a;1'234.5;12", "b;2.25-;1’500", "c;0.125;7"], []),
    "accounts": ([HEADER], ['a,"$1,234.50",12', 'b,($2.25),"1,500"', "c,$0.125,7"], []),
    "dollars outside": ([HEADER], ['a,"$1,234.50",12', 'b,$(2.25),"1,500"', "c,$0.125,7"], []),
    "quoted commas": ([HEADER], ['a,"1234,5",12', 'b,"-2,25",1500', 'c,"0,125",7'], []),
    "padded": ([HEADER], ['a, "1234.5", 12', "b , -2.25 , 1500", "c,0.125,7 "], []),
    "title": (["Plant report, week 3", "", HEADER], ROWS, []),
    "details": (["Exported:,2024-03-01", "Rows,3", ",,", HEADER], ROWS, []),
    "comments": (["# logger 7; firmware 2", '# 5" pipe', HEADER], ROWS, []),
    "declared": (["sep=,", HEADER], ROWS, []),
    "groups": ([",Inlet,", HEADER], ROWS, []),
    "units": ([HEADER, ",m3/h,pcs"], ROWS, []),
    "dashes for units": ([HEADER, ",-,-"], ROWS, []),
    "descriptions": ([HEADER, "Where,Inlet flow,Particles seen"], ROWS, []),
    "margins": ([",,,,", f",{HEADER},"], [f",{row}," for row in ROWS], [",,,,"]),
    "trailing separator": ([HEADER], [f"{row}," for row in ROWS], []),
    "blank lines": ([HEADER, ""], [ROWS[0], "", ",,", "  ", *ROWS[1:]], ["", ""]),
    "totals": ([HEADER], ROWS, ["", "Total,1232.375,1519", "Mean,410.8,506.3"]),
    "remark": ([HEADER], ROWS, ["", "Exported by the historian"]),
    "joined exports": ([HEADER], ROWS, [HEADER]),
}


@pytest.mark.parametrize("copies", [1, 80], ids=["short", "long"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_the_clean_table(tmp_path, spelling, copies):
    above, rows, below = SPELLINGS[spelling]
    frame = read_table(saved(tmp_path, lines(*above, *rows * copies, *below)))
    assert_frame_equal(frame, pl.concat([CLEAN] * copies))


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings(tmp_path, ending):
    frame = read_table(saved(tmp_path, ending.join([HEADER, *ROWS * 9])))
    assert_frame_equal(frame, pl.concat([CLEAN] * 9))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8-sig", ["T (°C)", "µS"]),
        ("utf-16", ["T (°C)", "µS"]),
        ("utf-16-le", ["T (°C)", "µS"]),
        ("cp1252", ["T (°C)", "flow"]),
        ("cp1252", ["Temp °C", "Cond µS/cm"]),
        ("cp1252", ["Größe", "Maß"]),
        ("cp1252", ["Température", "Débit m³/h"]),
    ],
)
def test_encodings(tmp_path, encoding, names):
    text = lines(",".join(names), *["1.5,2"] * 300)
    assert read_table(saved(tmp_path, text, encoding)).columns == names


@pytest.mark.parametrize(("encoding", "name"), [("cp1251", "давление"), ("cp932", "温度、圧力")])
def test_another_code_page_points_to_the_option(tmp_path, encoding, name):
    path = saved(tmp_path, lines(f"{name},x", *["1.5,2"] * 300), encoding)
    try:
        said = " ".join(load_table(path).notes)
    except InputError as error:
        said = str(error)
    assert "encoding=" in said
    assert read_table(path, encoding=encoding).columns == [name, "x"]


def test_an_accent_far_down_a_windows_file(tmp_path):
    text = lines("site,x", *["Basel Stadt Nord,1.5"] * 60_000, "Zürich,2.5")
    assert read_table(saved(tmp_path, text, "cp1252")).row(-1) == ("Zürich", 2.5)


@pytest.mark.parametrize(
    ("late", "value"), [("2.5", 2.5), ("NA", None), ("1e3", 1000), ('"1,234.5"', 1234.5)]
)
def test_a_surprise_far_down_a_column(tmp_path, late, value):
    frame = read_table(saved(tmp_path, lines("x,y", *["1,0.5"] * 3000, f"{late},0.5")))
    assert frame["x"].to_list() == [1] * 3000 + [value]


def test_a_thousands_point_far_down_a_decimal_comma_file(tmp_path):
    rows = ["31.01.2024;0,5;1,125"] * 3000
    plain = read_table(saved(tmp_path, lines("d;x;y", *rows)))
    assert plain.row(-1) == ("31.01.2024", 0.5, 1.125)
    late = read_table(saved(tmp_path, lines("d;x;y", *rows, "31.01.2024;1.234;2,250")))
    assert late.row(-1) == ("31.01.2024", 1234, 2.25)


def test_quotes_far_down_a_file_lose_no_row(tmp_path):
    rows = ["a,1", '5" pipe,2', "b,3", '7" pipe,4', "c,5"]
    frame = read_table(saved(tmp_path, lines("part,x", *["z,0"] * 500, *rows)))
    assert frame["x"].to_list()[500:] == [1, 2, 3, 4, 5]


def test_text_cells_among_numbers_are_kept_and_reported(tmp_path):
    text = lines("x;y", "1,5;1", "ERR;2", "1.234,5;3", "?;4", "2,125;5", "<0,1;6", "3;7")
    table = load_table(saved(tmp_path, text))
    column = numeric_columns(table)[0]
    np.testing.assert_array_equal(column.values, [1.5, np.nan, 1234.5, np.nan, 2.125, np.nan, 3])
    assert table.frame["x"][column.text_rows].to_list() == ["ERR", "<0,1"]


def test_missing_words_keep_their_row_and_spare_text_columns(tmp_path):
    assert read_table(saved(tmp_path, lines("x,y", *["1,2", "NA,NA"] * 10))).height == 20
    frame = read_table(saved(tmp_path, lines("country,x", "NA,1", "DE,NA", "FR,3")))
    assert frame.rows() == [("NA", 1), ("DE", None), ("FR", 3)]


def test_options_overrule_the_guesses(tmp_path):
    path = saved(tmp_path, lines("skip:me", "7:9", "1,234:007", "2,000:8"), "cp437")
    frame = read_table(path, separator=":", header=1, decimal=".", encoding="cp437", as_text=["9"])
    assert frame.to_dict(as_series=False) == {"7": [1234, 2000], "9": ["007", "8"]}
    assert read_table(saved(tmp_path, lines("0,1", "5,3")), header=False).height == 2


def test_ids_are_kept_as_typed(tmp_path):
    path = saved(tmp_path, lines("lot,code,serial", "1.10,007,12345678901234567891", "1.1,012,2"))
    frame = load_table(path, as_text=["lot"]).frame
    assert frame.row(0) == ("1.10", "007", "12345678901234567891")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (lines(HEADER), "no rows"),
        (lines("x,y,x", "1,2,3"), "Duplicate column names: 'x'"),
        (lines("x;y", "1,234;5", "2,345;6"), "'1,234' in column 'x' is ambiguous.*decimal="),
        (lines("x;y", "1.234;5", "987;6"), "'1.234' in column 'x' is ambiguous"),
        (lines("x;y", "1,046;0,5", "955;1", "939;1", "948;2"), "'1,046' in column 'x'"),
        (lines("x;y;z", "1.234;0,5;0.5", "2.500;1;2"), "'1.234' in column 'x' is ambiguous"),
        (lines("x,y", "1,2", "1,5,3", "4,5"), "Line 3 has 3 fields"),
        (lines("x,y", *["1,2"] * 400, "1,5,3"), "Line 402 has 3 fields"),
        (lines("x,y", *["a,2"] * 400, '"b,3', "c,4"), "quote opens on line 402"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, text, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read_table(saved(tmp_path, text))


def test_real_files_match_their_published_shapes(reference_data):
    water = read_table(reference_data / "tables" / "water-treatment.csv")
    assert (water.shape, sum(water.null_count().row(0))) == ((527, 39), 591)
    ratios = read_table(reference_data / "tables" / "company-ratios.csv")
    assert (ratios.shape, sum(ratios.null_count().row(0))) == ((5910, 65), 4666)
    air = load_table(reference_data / "tables" / "air-quality.csv")
    assert air.frame.shape == (9357, 15)
    assert air.frame["CO(GT)"][0] == 2.6
    assert air.times(["Date", "Time"])[0] == datetime(2004, 3, 10, 18)


def test_numbers_as_old_instruments_print_them(tmp_path):
    frame = read_table(saved(tmp_path, lines("flow", "1.5D+03", "-2.0d-01", "-1.#INF", "1.#INF00")))
    assert frame["flow"].to_list() == [1500, -0.2, -np.inf, np.inf]


@pytest.mark.parametrize("copies", [1, 100])
def test_points_between_thousands_in_a_tab_export(tmp_path, copies):
    rows = ["a\t980", "b\t1.018", "c\t995"] * copies
    table = load_table(saved(tmp_path, lines("Ort\tDruck", *rows)))
    assert table.frame["Druck"].to_list() == [980, 1018, 995] * copies
    assert "1.018 in column 'Druck' as 1018" in table.notes[0]
    decimals = load_table(saved(tmp_path, lines("a\tx", "a\t2", "b\t1.018", "c\t3.250")))
    assert decimals.frame["x"].to_list() == [2, 1.018, 3.25]
    assert 'decimal=","' in decimals.notes[0]


def test_numbers_with_a_unit_are_screened_and_labels_are_not(tmp_path):
    rows = ["12 kg;12A;1,5°C", "13,5 kg;14A;2°C", "500 g;3A;-3°C", "9kg;7A;4 °C"]
    weight, seat, heat = numeric_columns(load_table(saved(tmp_path, lines("w;s;t", *rows))))
    np.testing.assert_array_equal(weight.values, [12, 13.5, np.nan, 9])
    assert (weight.text_rows.tolist(), seat.values) == ([2], None)
    np.testing.assert_array_equal(heat.values, [1.5, 2, -3, 4])
