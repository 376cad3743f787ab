import gzip
import subprocess
import sys
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from outlier_widget.errors import InputError
from outlier_widget.tables import load_table, numeric_columns, read_table

HEADER = "site,flow,count"
ROWS = ["a,1234.5,12", "b,-2.25,1500", "c,0.125,7"]
CLEAN = pl.DataFrame({"site": list("abc"), "flow": [1234.5, -2.25, 0.125], "count": [12, 1500, 7]})


def saved(tmp_path, text, encoding="utf-8", name="table.csv"):
    path = tmp_path / name
    path.write_bytes(text.encode(encoding))
    return path


def lines(*parts):
    return "\n".join(parts) + "\n"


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


def test_what_was_skipped_is_noted(tmp_path):
    text = lines("Report", HEADER, ",kg,pcs", *ROWS, "", "Total,1,2")
    notes = " ".join(load_table(saved(tmp_path, text)).notes)
    for words in ("1 row above", "'kg'", "1 empty row", "'Total'"):
        assert words in notes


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


def test_missing_words_keep_their_row_and_spare_text_columns(tmp_path):
    assert read_table(saved(tmp_path, lines("x,y", *["1,2", "NA,NA"] * 10))).height == 20
    frame = read_table(saved(tmp_path, lines("country,x", "NA,1", "DE,NA", "FR,3")))
    assert frame.rows() == [("NA", 1), ("DE", None), ("FR", 3)]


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


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.parquet", b"PAR1 cut short"),
        ("a.xlsx", b"PK\x03\x04 cut short"),
        ("a.csv.gz", b"not gzip"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9),
    ],
    ids=range(4),
)
def test_a_damaged_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_table(tmp_path / name)


def test_other_containers(tmp_path):
    (tmp_path / "parts").mkdir()
    CLEAN[:1].write_parquet(tmp_path / "parts" / "0.parquet")
    CLEAN[1:].write_parquet(tmp_path / "parts" / "1.parquet")
    CLEAN.write_parquet(tmp_path / "run[1].parquet")
    CLEAN.write_ipc(tmp_path / "a.feather")
    CLEAN.write_csv(tmp_path / "text.xls", separator="\t")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.write_csv().encode()))
    for name in ("parts", "run[1].parquet", "a.feather", "text.xls", "a.csv.gz"):
        assert_frame_equal(read_table(tmp_path / name), CLEAN)
    with pytest.raises(InputError, match=r"no file absent\.csv"):
        read_table("absent.csv")


def test_a_partitioned_folder_keeps_its_key_and_skips_hidden_files(tmp_path):
    for site in "abc":
        (tmp_path / "parts" / f"site={site}").mkdir(parents=True)
        CLEAN.filter(site=site).drop("site").write_parquet(f"parts/site={site}/0.parquet")
    (tmp_path / "parts" / "._0.parquet").write_text("left by macOS")
    assert_frame_equal(read_table("parts"), CLEAN, check_column_order=False)


def test_a_workbook_with_a_cover_a_title_and_a_margin(tmp_path):
    path = tmp_path / "plant.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Cover").write(0, 0, "Weekly report")
        sheet = book.add_worksheet("Data")
        sheet.write(1, 1, "Line 4")
        sheet.write_row(3, 1, ["day", "lot", "trace", "n"])
        for row, trace in enumerate([1.25e-12, "offline", 0.1234567890123, 2]):
            sheet.write_row(4 + row, 1, [date(2024, 3, row + 1), 700 + row, trace, 5 * row])
        sheet.write_row(9, 1, ["Total", None, 2.1, 30])
    table = load_table(path, as_text=["lot"])
    assert table.frame.columns == ["day", "lot", "trace", "n"]
    assert table.ids("lot").to_list() == ["700", "701", "702", "703"]
    assert table.times("day").cast(pl.Datetime)[3] == datetime(2024, 3, 4)
    trace = numeric_columns(table)[2]
    np.testing.assert_array_equal(trace.values, [1.25e-12, np.nan, 0.1234567890123, 2])
    assert trace.text_rows.tolist() == [1]
    assert "'Data'" in table.notes[0]
    with pytest.raises(InputError, match="'Cover', 'Data'"):
        read_table(path, sheet="Third")


def test_real_files_match_their_published_shapes(reference_data):
    water = read_table(reference_data / "tables" / "water-treatment.csv")
    assert (water.shape, sum(water.null_count().row(0))) == ((527, 39), 591)
    ratios = read_table(reference_data / "tables" / "company-ratios.csv")
    assert (ratios.shape, sum(ratios.null_count().row(0))) == ((5910, 65), 4666)
    air = load_table(reference_data / "tables" / "air-quality.csv")
    assert air.frame.shape == (9357, 15)
    assert air.frame["CO(GT)"][0] == 2.6
    assert air.times(["Date", "Time"])[0] == datetime(2004, 3, 10, 18)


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


def test_numbers_as_old_instruments_print_them(tmp_path):
    frame = read_table(saved(tmp_path, lines("flow", "1.5D+03", "-2.0d-01", "-1.#INF", "1.#INF00")))
    assert frame["flow"].to_list() == [1500, -0.2, -np.inf, np.inf]


def test_a_workbooks_errors_are_reported_as_text_cells(tmp_path):
    path = tmp_path / "plant.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["flow", "ratio"])
        for row in range(8):
            sheet.write_row(3 + row, 1, [1.5 * row**2, row / 8])
        sheet.write_formula(5, 2, "=1/0", None, "#DIV/0!")
        sheet.write_formula(6, 2, "=NA()", None, "#N/A")
    table = load_table(path)
    ratio = numeric_columns(table)[1]
    assert ratio.text_rows.tolist() == [2]
    assert table.frame["ratio"][2] == "#DIV/0!"
    np.testing.assert_array_equal(ratio.values[:5], [0, 0.125, np.nan, np.nan, 0.5])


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


def test_a_workbooks_errors_need_no_pyarrow(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1.5, 2.5, 0, 4.5])
        sheet.write_formula(3, 0, "=1/0", None, "#DIV/0!")
    program = (
        "import sys; sys.modules['pyarrow'] = None; from outlier_widget.tables import read_table;"
        "print(read_table('a.xlsx')['x'].to_list())"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.strip() == "['1.5', '2.5', '#DIV/0!', '4.5']"
