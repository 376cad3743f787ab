from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from dateutil import tz

from outlier_widget.dataset import NewCells
from outlier_widget.errors import InputError
from outlier_widget.tables import load_table

PARIS = ZoneInfo("Europe/Paris")
FRAME = pl.DataFrame(
    {
        "x": [1.5, 2.5],
        "n": [2**60, 4],
        "word": ["a", "b"],
        "level": pl.Series(["a", "b"], dtype=pl.Categorical),
        "grade": pl.Series(["a", "b"], dtype=pl.Enum(["a", "b"])),
        "ok": [True, True],
        "day": [date(2024, 1, 1)] * 2,
        "at": [datetime(2024, 1, 1)] * 2,
        "local": [datetime(2024, 1, 1, tzinfo=PARIS)] * 2,
        "wait": [timedelta(minutes=1)] * 2,
        "clock": [time(1)] * 2,
        "price": [Decimal("1.50")] * 2,
    }
)
TYPED = [
    ("x", "2,75", 2.75),
    ("x", "$1,200.50", 1200.5),
    ("x", 3, 3.0),
    ("n", str(2**60 + 1), 2**60 + 1),
    ("n", 830.0, 830),
    ("word", "NA", "NA"),
    ("word", 7.0, "7"),
    ("level", "new", "new"),
    ("grade", "b", "b"),
    ("ok", "No", False),
    ("day", "31.01.2024", date(2024, 1, 31)),
    ("at", "2024-01-31", datetime(2024, 1, 31)),
    ("at", np.datetime64("2024-01-31T18:05", "ns"), datetime(2024, 1, 31, 18, 5)),
    ("local", "2024-07-01 12:00", datetime(2024, 7, 1, 12, tzinfo=PARIS)),
    ("local", "2024-07-01T12:00Z", datetime(2024, 7, 1, 12, tzinfo=UTC)),
    *(("wait", text, timedelta(seconds=605)) for text in ["0:10:05", "10m 5s", "PT10M5S", 605]),
    ("wait", "3 days", timedelta(3)),
    ("wait", timedelta(minutes=-1), timedelta(minutes=-1)),
    ("wait", pd.Timedelta("26h"), timedelta(hours=26)),
    ("clock", "6:30 pm", time(18, 30)),
    ("price", "2.25", Decimal("2.25")),
]
MAKERS = {
    "polars": lambda frame: frame,
    "pandas": pl.DataFrame.to_pandas,
    "pandas on Arrow": lambda frame: frame.to_pandas(use_pyarrow_extension_array=True),
    "arrow": pl.DataFrame.to_arrow,
    "dicts": pl.DataFrame.to_dicts,
}


def corrected(data, column, values):
    edits = {column: NewCells(np.array([0]), values)}
    return load_table(data).cleaned([True] * len(data), edits)


@pytest.mark.parametrize(("column", "given", "value"), TYPED)
def test_a_correction_takes_its_columns_type_in_every_kind_of_frame(column, given, value):
    assert load_table(FRAME).checked_value(column, given) == value
    for kind, make in MAKERS.items():
        if (kind, column) == ("pandas", "day"):  # which has no type for dates alone
            continue
        data = make(FRAME.select(column))
        before = load_table(data).frame[column]
        after = load_table(corrected(data, column, pl.Series([str(value)]))).frame[column]
        assert (after.to_list(), after.dtype) == ([value, before[1]], before.dtype), kind


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("column", FRAME.columns)
def test_any_cell_can_be_blanked(column, kind):
    data = MAKERS[kind](FRAME.select(column))
    after = load_table(corrected(data, column, pl.Series([np.nan]))).frame[column]
    assert after[0] is None or np.isnan(after[0])
    assert after[1] == load_table(data).frame[column][1]


@pytest.mark.parametrize(
    ("column", "given"),
    [
        *[("x", "heavy"), ("x", "1,234"), ("x", [1]), ("n", 2.5), ("n", 1e30), ("grade", "c")],
        *[("ok", "maybe"), ("day", "01/02/2024"), ("day", 7), ("wait", "soon"), ("absent", 1)],
    ],
)
def test_a_correction_that_does_not_fit_names_the_column(column, given):
    with pytest.raises(InputError, match=repr(column)):
        load_table(FRAME).checked_value(column, given)


@pytest.mark.parametrize(
    ("cells", "new", "spelt"),
    [
        (["1,5", "2,25", "3,5", "ERR"], 830.5, "830,5"),
        (["$5", "$7.25", "$8"], 6.0, "$6"),
        (["30.01.2024", "31.01.2024"], "2024-02-01", "01.02.2024"),
    ],
)
def test_a_new_value_in_a_text_column_is_spelt_like_the_others(cells, new, spelt):
    assert corrected(pl.DataFrame({"a": cells}), "a", pl.Series([new]))["a"][0] == spelt
    with pytest.raises(InputError, match="'a' cannot hold 'soon'"):
        load_table({"a": cells}).checked_value("a", "soon")


def test_numeric_categories_take_a_fence_and_stay_numbers():
    result = corrected(pd.DataFrame({"a": pd.Categorical([90, 3, 4])}), "a", pl.Series([7.5]))
    assert result["a"].tolist() == [7, 3, 4]
    assert result["a"].cat.categories.dtype == np.int64


def test_arrays_of_dates_and_objects():
    days = np.array(["2024-01-01", "2024-01-02"], "M8[D]")
    assert corrected(days, "column_0", pl.Series(["2025-03-04"]))[0] == np.datetime64("2025-03-04")
    mixed = np.array([["a", 1.5], ["b", 2.5]], object)
    assert corrected(mixed, "column_0", pl.Series(["c"])).tolist() == [["c", 1.5], ["b", 2.5]]


@pytest.mark.parametrize("zone", [PARIS, tz.gettz("Europe/Paris"), timezone(timedelta(hours=1))])
def test_a_pandas_time_zone_keeps_its_wall_clock(zone):
    moments = pd.Series(pd.date_range("2024-01-01 08:00", periods=2, tz=zone))
    assert load_table(moments).frame[:, 0].dt.hour().to_list() == [8, 8]
