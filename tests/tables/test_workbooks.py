"""Reading workbooks."""

import subprocess
import sys
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from outlier_widget.errors import InputError
from outlier_widget.tables import load_table, numeric_columns, read_table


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


def test_a_number_cell_among_text_with_decimal_commas_is_no_thousand():
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["flow", "2,5", 3.125, "1.018", "4,75", 7])
    assert read_table("a.xlsx")["flow"].to_list() == [2.5, 3.125, 1018, 4.75, 7]
