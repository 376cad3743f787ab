import subprocess
import sys
from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from outlier_widget.dataset import NewCells
from outlier_widget.errors import InputError
from outlier_widget.tables import load_table, numeric_columns

DATA = {"x": [1.5, 2.5, 90.0], "y": [4, 7, 5]}
GRID = np.column_stack(list(DATA.values()))
KINDS = {
    "polars": pl.DataFrame(DATA),
    "pandas": pd.DataFrame(DATA),
    "arrow": pa.table(DATA),
    "batch": pa.record_batch(DATA),
    "array": GRID,
    "masked": np.ma.MaskedArray(GRID),
    "records": np.rec.fromarrays(list(DATA.values()), names=list(DATA)),
    "dict": DATA,
    "rows": GRID.tolist(),
    "dicts": pl.DataFrame(DATA).to_dicts(),
    "polars series": pl.Series(DATA["x"]),
    "pandas series": pd.Series(DATA["x"]),
    "arrow array": pa.array(DATA["x"]),
    "vector": GRID[:, 0],
    "list": DATA["x"],
}


def edits(**columns):
    return {name: NewCells(np.array(at), pl.Series(new)) for name, (at, new) in columns.items()}


def first_values(data):
    return numeric_columns(load_table(data))[0].values


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_comes_back_as_itself_with_the_edits(kind):
    table = load_table(KINDS[kind])
    new = edits(**{table.frame.columns[0]: ([0, 2], [np.nan, 3.25])})
    result = table.cleaned([True, False, True], new)
    assert type(result) is type(KINDS[kind])
    np.testing.assert_array_equal(first_values(result), [np.nan, 3.25])
    np.testing.assert_array_equal(first_values(KINDS[kind]), DATA["x"])
    np.testing.assert_array_equal(numeric_columns(table)[0].values, DATA["x"])


def awkward_pandas():
    numbers = [3, 5, 40]
    dtypes = ["int8", "uint64", "float16", "float32", "Int32", "Float64", "object", "str"]
    dtypes += ["int64[pyarrow]", "double[pyarrow]", "Sparse[float]"]
    frame = pd.DataFrame({dtype: pd.Series(numbers).astype(dtype) for dtype in dtypes})
    frame["decimal"] = [Decimal(number) for number in numbers]
    frame["mixed"] = [3, "5", 40.0]
    frame["flag"] = pd.array([True, None, False])
    frame["lot"] = pd.Categorical(["a", None, "b"])
    frame["when"] = pd.date_range("2024-01-01", periods=3, tz="Europe/Paris")
    frame["month"] = pd.period_range("2024-01", periods=3, freq="M")
    frame["wait"] = pd.to_timedelta(numbers, "s")
    frame["things"] = [{"a": 1}, [2], None]
    frame["complex"] = np.array(numbers) * 1j
    frame.index = pd.MultiIndex.from_tuples([("a", 1), ("a", 1), ("b", 2)], names=["p", "q"])
    return frame


def test_any_pandas_type_is_read_and_comes_back_unchanged():
    frame = awkward_pandas()
    table = load_table(frame)
    columns = numeric_columns(table)
    assert [column.values.tolist() for column in columns[:13]] == [[3, 5, 40]] * 13
    others = [column for column in columns[13:] if column.name != "wait"]  # a duration is a number
    assert all(column.note and column.values is None for column in others)
    pd.testing.assert_frame_equal(table.cleaned([True, False, True], {}), frame.iloc[[0, 2]])


@pytest.mark.parametrize("new", [np.nan, 7.0])
def test_edits_keep_pandas_types(new):
    frame = awkward_pandas().iloc[:, :13]
    result = load_table(frame).cleaned([True] * 3, edits(**dict.fromkeys(frame, ([2], [new]))))
    for column in numeric_columns(load_table(result)):
        np.testing.assert_array_equal(column.values, [3, 5, new], column.name)
    widened = {"int8": "Int8", "uint64": "UInt64"} if np.isnan(new) else {}
    pd.testing.assert_series_equal(result.dtypes, frame.astype(widened).dtypes)
    assert result.index.equals(frame.index)


@pytest.mark.parametrize("make", [pl.DataFrame, pd.DataFrame, pa.table])
def test_a_clipped_integer_lands_inside_its_fence(make):
    table = load_table(make({"n": [-50, 2**60 + 1, 50]}))
    result = table.cleaned([True] * 3, edits(n=([2, 0], [9.7, -9.7])))
    assert load_table(result).frame["n"].to_list() == [-9, 2**60 + 1, 9]


def test_later_edits_by_the_user_do_not_reach_the_table():
    array, frame, lists = np.asfortranarray(GRID), pd.DataFrame(DATA), {"x": [1.5, 2.5, 90.0]}
    tables = [load_table(data) for data in (array, frame, lists)]
    array[0, 0] = frame.iloc[0, 0] = lists["x"][0] = -1
    frame["x"] *= 2
    for table in tables:
        assert table.frame[:, 0].to_list() == DATA["x"]
        assert first_values(table.take(range(3))).tolist() == DATA["x"]


def test_pandas_needs_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
from outlier_widget.tables import load_table
frame = pd.DataFrame({"s": ["a", None], "n": pd.array([1, None]), "c": pd.Categorical(["u", "v"])})
print(load_table(frame).frame.rows())
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.strip() == "[('a', 1, 'u'), (None, None, 'v')]"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "Duplicate column names: 'x'"),
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), "Duplicate column names: '1'"),
        (pa.table([[1], [2]], names=["x", "x"]), "Duplicate column names: 'x'"),
        ({"x": [1, 2], "y": [1]}, "'y' has 1 values"),
        ([[1, 2], [3]], "Row 1"),
        (np.zeros((2, 2, 2)), "screen_images"),
        (None, "not a table"),
    ],
)
def test_what_is_not_a_table_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        load_table(data)


def test_columns_are_found_by_label_index_name_or_position():
    frame = pd.DataFrame({2020: [1, 2], "Flow": [3, 4]}, index=pd.Index(["a", "b"], name="day"))
    table = load_table(frame)
    assert table.require(2020, "by").to_list() == [1, 2]
    assert table.ids("day").to_list() == ["a", "b"]
    assert load_table(GRID).require(1, "by").to_list() == DATA["y"]
    with pytest.raises(InputError, match=r"'flw' \(given as by\). Did you mean 'Flow'"):
        table.require("flw", "by")


def test_ids_are_text_whatever_their_storage():
    assert load_table({"k": [7.0, 8.0]}).ids("k").to_list() == ["7", "8"]
    assert load_table({"k": [2**62 + 1]}).ids("k").to_list() == [str(2**62 + 1)]
    for unit in ("ms", "ns"):
        moments = pl.Series("k", [datetime(2024, 1, 2, 3)], pl.Datetime(unit))
        assert load_table(moments).ids("k").to_list() == ["2024-01-02 03:00:00"]
    with pytest.raises(InputError, match="'k' has repeated values: 'a'"):
        load_table({"k": ["a", "b", "a"]}).ids("k")
    with pytest.raises(InputError, match=r"'k' is empty .* rows 1"):
        load_table({"k": [1.0, np.nan]}).ids("k")
