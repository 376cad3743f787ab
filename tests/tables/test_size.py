import subprocess
import sys

import pytest
import xlsxwriter

from outlier_widget.errors import InputError
from outlier_widget.tables import read_table
from outlier_widget.tables.size import MAX_COLUMNS, check_size

UNDER_A_CAP = """
import resource
import numpy as np
from outlier_widget.errors import InputError
from outlier_widget.tables import load_table

resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
shapes = [(200_000_000, 2), (10, 1_000_000), (1_000_000, 5000)]
for data in [*(np.broadcast_to(1.0, s) for s in shapes), "huge.csv", "wide.csv", "stray.xlsx"]:
    try:
        load_table(data)
    except InputError as error:
        print(error)
"""


def test_the_limits_are_above_ordinary_work():
    for shape in [(20_000_000, 10), (100_000, 2000), (10, MAX_COLUMNS)]:
        check_size(*shape)
    with pytest.raises(InputError, match="20,001 columns; the limit is 20,000"):
        check_size(10, MAX_COLUMNS + 1)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_oversized_input_is_refused_before_it_is_allocated(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(5_000_000_000)
    (tmp_path / "wide.csv").write_text(("1," * 500_000 + "1\n") * 3)
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(1_000_000, 16_000, 1)
    output = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP], text=True)
    assert ["limit" in line for line in output.splitlines()] == [True] * 6


def test_a_far_cell_that_is_only_formatted_does_not_count(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 3, 5, 4])
        sheet.write_blank(1_000_000, 16_000, None, book.add_format({"bold": True}))
    assert read_table(tmp_path / "a.xlsx")["x"].to_list() == [3, 5, 4]
