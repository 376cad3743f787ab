"""Reading workbooks, and saving them again."""

import subprocess
import sys
from datetime import date, datetime

import numpy as np
import openpyxl
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from outlier_widget.errors import InputError
from outlier_widget.tables import load_table, numeric_columns, read_table
from tests.tables.samples import change, without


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


def test_a_workbook_keeps_its_types_formats_and_other_sheets():
    with xlsxwriter.Workbook("a.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet, bold = book.add_worksheet("My data"), book.add_format({"bold": True})
        sheet.write(1, 1, "Line 4")
        sheet.write_row(3, 1, ["day", "lot", "flow", "twice"])
        for row, lot in enumerate([101, "007", 103, "A7", 105, 106]):
            sheet.write_row(4 + row, 1, [datetime(2024, 3, row + 1), lot])
            sheet.write(4 + row, 3, row**2 + 0.5, bold if row == 3 else None)
            sheet.write_formula(4 + row, 4, f"=2*D{row + 5}", None, 2 * row**2 + 1)
        sheet.write_row(10, 1, ["Total", None, "=SUM(D5:D10)"])
        sheet.set_row(7, 45)
        book.add_worksheet("Summary").write(0, 0, "=MAX('My data'!$D$5:$D$10)+'My data'!D8+D8")
    table = load_table("a.xlsx")
    table.save("b.xlsx", without(table, 0, 2), change(flow=(4, 0.1 + 0.2), lot=(5, "=1")))
    book = openpyxl.load_workbook("b.xlsx")
    sheet = book["My data"]
    assert list(sheet.iter_rows(min_row=5, min_col=2, values_only=True)) == [
        (datetime(2024, 3, 2), "007", 1.5, "=2*D5"),
        (datetime(2024, 3, 4), "A7", 9.5, "=2*D6"),
        (datetime(2024, 3, 5), 105, 0.1 + 0.2, "=2*D7"),
        (datetime(2024, 3, 6), "=1", 25.5, "=2*D8"),
        ("Total", None, "=SUM(D5:D8)", None),
    ]
    assert (sheet["B2"].value, sheet["C8"].data_type) == ("Line 4", "s")
    assert (sheet["D6"].font.bold, sheet.row_dimensions[6].height) == (True, 45)
    assert book["Summary"]["A1"].value == "=MAX('My data'!$D$5:$D$8)+'My data'!D6+D8"
    assert read_table("b.xlsx")["twice"].to_list() == [3, 19, 33, 51]


def test_formulas_keep_their_results_of_every_type():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet, dated = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["x", "so far", "word", "high", "day", "ratio"])
        for x in range(1, 5):
            sheet.write(x, 0, x)
            sheet.write_formula(x, 1, f"=N(B{x})+A{x + 1}", None, x * (x + 1) // 2)
            sheet.write_formula(x, 2, f'="<&"&A{x + 1}', None, f"<&{x}")
            sheet.write_formula(x, 3, f"=A{x + 1}>2", None, x > 2)
            sheet.write_formula(x, 4, f"=45000+A{x + 1}", dated, 45000 + x)
            sheet.write_formula(x, 5, f"=1/(4-A{x + 1})", None, 1 / (4 - x) if x < 4 else "#DIV/0!")
    table = load_table("a.xlsx")
    table.save("b.xlsx", without(table, 1), {})
    assert_frame_equal(read_table("b.xlsx"), read_table("a.xlsx")[[0, 2, 3]])
    sums = [cell.value for cell in openpyxl.load_workbook("b.xlsx").active["B"]]
    assert sums == ["so far", "=N(B1)+A2", 6, "=N(B3)+A4"]


def test_a_cell_too_long_for_a_workbook_is_refused():
    table = load_table(pl.DataFrame({"x": [1, 2], "story": ["a", "b" * 40_000]}))
    with pytest.raises(InputError, match="Row 1 of column 'story'"):
        table.save("b.xlsx", without(table), {})
