"""The columns that `time` names."""

from datetime import UTC, date, datetime

import pytest

from outlier_widget.errors import InputError
from outlier_widget.tables import load_table, read_table


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (text, date(2024, 1, 31))
            for text in [
                *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.24", "31-Jan-24"),
                *(
                    "31 January 2024",
                    "Jan 31, 2024",
                    "Wed, 31st Jan 2024",
                    "2024年1月31日",
                    "31JAN2024",
                ),
            ]
        ),
        ("01.02.2024", date(2024, 2, 1)),
        ("Mar 2024", date(2024, 3, 1)),
        ("2024-03", date(2024, 3, 1)),
        ("1/31/2024 12:05 AM", datetime(2024, 1, 31, 0, 5)),
        ("31/01/2024 6:05:07 pm", datetime(2024, 1, 31, 18, 5, 7)),
        ("2024-01-31 18:05:07.25", datetime(2024, 1, 31, 18, 5, 7, 250_000)),
        ("2024-01-31T18:05:00-05:30", datetime(2024, 1, 31, 23, 35, tzinfo=UTC)),
        ("18:05", datetime(1899, 12, 30, 18, 5)),
    ],
)
def test_date_spellings(text, expected):
    assert load_table({"t": [text, None, "NA"]}).times("t").to_list() == [expected, None, None]


def test_an_ambiguous_or_unreadable_date_is_refused(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("t,x\n01/02/2024,1\n03/02/2024,5\n")
    with pytest.raises(InputError, match=r"'01/02/2024' in column 't' is ambiguous.*date_order"):
        load_table(path).times("t")
    assert read_table(path, date_order="mdy")["t"][1] == date(2024, 3, 2)
    with pytest.raises(InputError, match="'soon' in row 1"):
        load_table({"t": ["2024-01-01", "soon"]}).times("t")


def test_a_date_column_and_a_clock_column_are_joined():
    table = load_table({"d": [date(2024, 1, 2)], "c": ["18.30.00"]})
    assert table.times(["d", "c"]).to_list() == [datetime(2024, 1, 2, 18, 30)]


def test_numbers_are_dates_only_under_a_name_that_says_so():
    table = load_table({"Date": [45322.75], "timestamp": [1706724000], "hours": [45322.75]})
    assert table.times("Date")[0] == table.times("timestamp")[0] == datetime(2024, 1, 31, 18)
    assert table.times("hours")[0] == 45322.75
