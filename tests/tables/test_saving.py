import csv
import gzip
import io
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from outlier_widget.errors import InputError
from outlier_widget.tables import load_table, read_table
from tests.tables.samples import change, without

ROWS = 600  # past the rows that the reader plans by
AS_TYPED = {
    "account": [str(123456789012345678 + n) for n in range(ROWS - 1)] + ["pending"],
    "zip": [str(90210 - n) for n in range(ROWS - 1)] + ["02139"],
    "build": ["1.1"] * 300 + ["1.9", "1.10"] * 150,
    "phone": [f"+4917{n:08}" for n in range(ROWS)],
    "lot": ["101", "102", "A7"] * 200,
    "region": ["NA"] * ROWS,
    "weight": [f"{n % 40}.50 kg" for n in range(ROWS)],
    "remark": [" spaced ", "plain"] * 300,
}
NUMBERS = {
    "price": [f"{n / 10:.2f}" for n in range(ROWS)],
    "count": [str(n % 7) for n in range(ROWS)],
}


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("columns", [[*AS_TYPED], ["zip"], ["build"]], ids=str)
def test_untouched_cells_come_back_as_typed(tmp_path, name, columns):
    typed = pl.DataFrame({column: AS_TYPED[column] for column in columns} | NUMBERS)
    (typed.write_csv if name == "a.csv" else typed.write_excel)(tmp_path / name)
    table = load_table(tmp_path / name)
    expected = typed.cast({"price": pl.Float64, "count": pl.Int64})[1:]
    assert_frame_equal(table.cleaned(without(table, 0), {}), expected)


@pytest.mark.parametrize(
    ("encoding", "start"), [("utf-8", "\ufeff"), ("cp1252", ""), ("utf-16-be", "\ufeff")]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("read", [lambda path: path, read_table], ids=["path", "frame"])
def test_a_text_file_changes_only_where_it_is_told_to(tmp_path, encoding, start, ending, read):
    def content(*rows):
        lines = ["Bericht März", "", ";Ort;Tag;Fluß;Preis", ";;;m³/h;€", *rows, ";Summe;;1;2"]
        return (start + ending.join(lines)).encode(encoding)

    first = f';"Köln{ending}Süd";30.01.2024;1.234,50;007,0'
    (tmp_path / "a.csv").write_bytes(
        content(first, ";;;;", ";Ulm;31.01.2024;2,0;1", ';"Hof";01.02.2024; 900,0;2,5 €', ";Aue;;3")
    )
    table = load_table(read(tmp_path / "a.csv"))
    edits = change(Ort=(2, 'H"f'), Tag=(2, "2024-03-04"), Fluß=(2, 9.25), Preis=(3, "4"))
    table.save("b.csv", without(table, 1), edits)
    expected = content(first, ";;;;", ';"H""f";04.03.2024; 9,25;2,5 €', ";Aue;;3;4")
    assert (tmp_path / "b.csv").read_bytes() == expected


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    words=st.lists(st.text('ab ,;"\n', max_size=4).map("w{}z".format), min_size=12, max_size=12),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    dropped=st.integers(0, 10),
    edited=st.integers(0, 10),
)
def test_saving_agrees_with_the_csv_module(
    tmp_path_factory, words, separator, quoting, dropped, edited
):
    def content(rows):
        out = io.StringIO()
        csv.writer(out, delimiter=separator, quoting=quoting).writerows([["x", "word", "y"], *rows])
        return out.getvalue().encode()

    folder, new = tmp_path_factory.mktemp("saved"), words.pop() + '"'
    rows = [[f"{at}.50", word, at * at % 7] for at, word in enumerate(words)]
    (folder / "a.csv").write_bytes(content(rows))
    table = load_table(folder / "a.csv", separator=separator, header=True)
    table.save(folder / "b.csv", without(table, dropped), change(word=(edited, new), y=(3, 8.0)))
    rows[edited][1], rows[3][2] = new, 8
    del rows[dropped]
    assert (folder / "b.csv").read_bytes() == content(rows)


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ("x\n1.5\n2.5\n", None, "x\nNA\n2.5\n"),
        ("x  y\n1.5  2\n2.5  3\n", None, "x  y\nNA  2\n2.5  3\n"),
        ("x,y\n12 kg,2\n3 kg,3\n", 4.5, "x,y\n4.5 kg,2\n3 kg,3\n"),
        ("x,y\n$12.50,2\n$3.25,3\n", 4.5, "x,y\n$4.5,2\n$3.25,3\n"),
        ('x,y\n"1,5",2\n"2,5",3\n', 4.5, 'x,y\n"4,5",2\n"2,5",3\n'),
        ("x,y\n1.25e+03,2\n3.5E2,3\n", 4.5, "x,y\n4.5,2\n3.5E2,3\n"),
        ("x,y\n1'250.5,2\n3'500.0,3\n", 4.5, "x,y\n4.5,2\n3'500.0,3\n"),
        ("x,y\nTRUE,2\nFALSE,3\n", "False", "x,y\nFALSE,2\nFALSE,3\n"),
        ("x,y\na,2\nb,3\n", "=1+1", "x,y\n'=1+1,2\nb,3\n"),
    ],
)
def test_a_new_cell_fits_its_file(tmp_path, before, new, after):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(before.encode()))
    load_table("a.txt.gz").save("b.txt.gz", [True, True], change(x=(0, new)))
    assert gzip.decompress((tmp_path / "b.txt.gz").read_bytes()).decode() == after


def test_a_correction_of_a_frame_is_no_formula_in_a_csv():
    table = load_table(pl.DataFrame({"word": ["a", "=kept", "-"], "x": [1, 2, 3]}))
    table.save("b.csv", without(table), change(word=(0, "=HYPERLINK(1)")))
    assert pl.read_csv("b.csv")["word"].to_list() == ["'=HYPERLINK(1)", "=kept", "-"]


@pytest.mark.parametrize("name", ["b.csv", "b.tsv.gz", "b.xlsx", "b.parquet", "b.arrow"])
def test_a_frame_is_saved_as_its_suffix_says(name):
    columns = {"x": [1.5, 2.5, 9.0], "wait": [timedelta(minutes=1)] * 3}
    table = load_table(pd.DataFrame(columns, pd.Index(list("abc"), name="site")))
    table.save(name, without(table, 0), change(x=(2, "3,5")))
    assert read_table(name).select("site", "x").rows() == [("b", 2.5), ("c", 3.5)]


def test_parquet_keeps_the_pandas_index():
    frame = pd.DataFrame({"x": [1.5, 2.5, 9.0], "site": list("abc")}, index=[7, 3, 5])
    frame["lot"] = pd.Categorical(list("uvw"))
    frame["at"] = pd.date_range("2024-01-01", periods=3, tz="Europe/Paris")
    frame.to_parquet("a.parquet")
    load_table("a.parquet").save("b.parquet", [True, False, True], {})
    pd.testing.assert_frame_equal(
        pd.read_parquet("b.parquet"), frame.iloc[[0, 2]], check_categorical=False
    )
    assert_frame_equal(read_table("b.parquet"), read_table("a.parquet")[[0, 2]])


def test_no_input_is_ever_written_over(tmp_path):
    (tmp_path / "parts").mkdir()
    frame = pl.DataFrame({"guarded": [1.5, 2.5]})
    for name in ("parts/0.parquet", "parts/1.parquet"):
        frame.write_parquet(name)
    frame.write_csv("a.csv")
    (tmp_path / "link.csv").symlink_to("a.csv")
    for data, target in [
        ("a.csv", "link.csv"),
        (read_table("a.csv"), "a.csv"),
        (read_table("a.csv").head(2).to_pandas(), "a.csv"),
        (pl.scan_csv("a.csv"), "a.csv"),
        (pl.scan_parquet("parts/*.parquet").unique(), "parts/1.parquet"),
        ("parts", "parts/2.parquet"),
    ]:
        table = load_table(data)
        with pytest.raises(InputError, match="overwrite the input"):
            table.save(target, without(table, 0), {})


def test_a_failed_save_leaves_nothing(tmp_path):
    (tmp_path / "a.csv").write_bytes("Größe,x\na,1\nb,2\n".encode("cp1252"))
    table = load_table("a.csv")
    with pytest.raises(InputError, match="cp1252"):
        table.save("b.csv", [True, True], change(Größe=(0, "温")))
    (tmp_path / "a.csv").write_text("x\n5\n")
    with pytest.raises(InputError, match="has changed"):
        table.save("b.csv", [True, True], {})
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_a_column_is_numbers_again_once_its_text_has_gone(tmp_path):
    (tmp_path / "a.csv").write_text("flow;n\n4,1;1\nERR;2\n1.204,50;7\n3,25;4\n")
    table = load_table("a.csv")
    assert table.cleaned(without(table, 0), {})["flow"].to_list() == ["ERR", "1.204,50", "3,25"]
    assert table.cleaned(without(table, 1), {})["flow"].to_list() == [4.1, 1204.5, 3.25]
    for new in (3.125, None):
        flow = table.cleaned(without(table), change(flow=(1, new)))["flow"]
        assert flow.to_list() == [4.1, new, 1204.5, 3.25]


def test_lists_in_a_pandas_frame_are_saved_as_lists():
    columns = {
        "x": [1.5, 2.5, 9.0],
        "boxes": [[1], np.array([2, 3]), None],
        "any": [[1], ["a"], []],
    }
    table = load_table(pd.DataFrame(columns))
    table.save("b.parquet", without(table, 0), {})
    assert read_table("b.parquet")["boxes"].to_list() == [[2, 3], None]
    assert read_table(table.save("b.csv", without(table), {})).height == 3
