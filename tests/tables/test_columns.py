import numpy as np
import polars as pl
import pytest

from outlier_widget.tables import load_table, numeric_columns

N = 5000
NOISE = np.random.default_rng(0).normal(50, 5, N)
COUNT = np.arange(1, N + 1)


def with_value(values, value):
    values = np.array(values, dtype=float)
    values[1237] = value  # a row that the probe steps over
    return values


def note(name, values, **options):
    return numeric_columns(load_table({name: values}), **options)[0].note


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("x", with_value(np.full(N, 3.0), np.nan), "constant"),
        ("x", np.full(N, np.nan), "empty"),
        ("x", [None, None], "empty"),
        ("x", COUNT % 2, "0 and 1"),
        ("x", COUNT % 2 == 0, "boolean"),
        ("x", ["TRUE", "false"], "boolean"),
        ("x", ["a", "b", "3"], "text"),
        ("x", ["2024-01-01", "2024-01-02"], "dates"),
        ("x", COUNT, "row counter"),
        ("x", np.random.default_rng(0).permutation(N), "row counter"),
        ("Unnamed: 0", np.delete(COUNT, [5, 70, 71]), "row counter"),
        ("Sample No.", COUNT + 1000, "row counter"),
        ("machineID", COUNT % 7 + 100, "an id"),
        ("x", ["007", "012", "031", "044"], "an id"),
        ("timestamp", 1.7e9 + 60 * COUNT, "dates"),
        ("Time (s)", COUNT / 10, "dates or times"),
    ],
)
def test_columns_that_measure_nothing_are_set_aside(name, values, expected):
    assert expected in note(name, values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", np.sort(NOISE)),
        ("x", np.unique((NOISE * 100).astype(int))),
        ("depth", COUNT * 5),
        ("setpoint", np.arange(20, 60)),
        ("dose", np.linspace(0, 1, N)),
        ("time", np.sort(NOISE)),
        ("heat index", NOISE.round()),
        ("pipe ID", NOISE),
        ("humid", NOISE.round()),
        ("x", with_value(COUNT, 1e6)),
        ("row", with_value(COUNT, 1e6)),
        ("x", with_value(COUNT, np.inf)),
        ("x", with_value(np.zeros(N), 7)),
        ("x", with_value(np.zeros(N), np.inf)),
        ("x", with_value(COUNT % 2, 9)),
        ("x", with_value(with_value(np.full(N, np.nan), 2)[::-1], 3)),
        ("x", ["offline"] * 30 + [str(value) for value in NOISE[:12]]),
    ],
)
def test_measurements_and_wild_values_are_never_hidden(name, values):
    assert note(name, values) is None


def test_naming_a_column_overrules_the_guess_but_not_the_facts():
    assert note("id", COUNT, columns=["id"]) is None
    assert note("x", np.ones(9), columns="x") == "constant"


def test_unchosen_and_reserved_columns_keep_their_values():
    table = load_table({"a": NOISE, "b": NOISE, "c": NOISE})
    columns = numeric_columns(table, ["a"], {"c": "the time"})
    assert [column.note for column in columns] == [None, "not chosen", "the time"]
    assert all(np.array_equal(column.values, NOISE) for column in columns)


def test_null_and_nan_are_alike_and_infinities_stay():
    values = numeric_columns(load_table(pl.Series([2, None, np.nan, -np.inf], dtype=pl.Float32)))
    np.testing.assert_array_equal(values[0].values, [2, np.nan, np.nan, -np.inf])


def test_clean_floats_are_shared_read_only():
    frame = pl.DataFrame({"x": NOISE})
    values = numeric_columns(load_table(frame))[0].values
    assert np.shares_memory(values, frame["x"].to_numpy())
    assert not values.flags.writeable


def test_ambiguous_text_numbers_in_a_frame_are_set_aside_with_the_cause():
    assert "'1,234' in column 'x' is ambiguous" in note("x", ["1,234", "2,500"])
