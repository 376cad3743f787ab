import numpy as np
import pytest

from outlier_widget.tables import find_codes, load_table, numeric_columns

RNG = np.random.default_rng(1)
NORMAL = RNG.normal(20, 2, 1000)
SKEWED = RNG.lognormal(4, 1, 1000)


def found(*parts):
    codes = find_codes({"x": np.sort(np.concatenate(parts))})
    return [(code.value, code.count, code.certain) for code in codes]


def codes_of(data):
    columns = [column for column in numeric_columns(load_table(data)) if column.note is None]
    return find_codes({c.name: np.sort(c.values[np.isfinite(c.values)]) for c in columns})


@pytest.mark.parametrize("count", [6, 5000])
@pytest.mark.parametrize(
    "code", [99, 999, 9999, -99, -9999, 999.9, float(np.float32(999.9)), -999.25, -200, -1, 9.9e37]
)
def test_a_repeated_code_is_certain_even_as_the_median(code, count):
    assert found(NORMAL, [code] * count) == [(code, count, True)]


def test_several_codes_in_one_column():
    codes = found(NORMAL, [-9999] * 4, [-999] * 3, [999] * 5, [9999] * 2)
    assert codes == [(-9999, 4, True), (-999, 3, True), (999, 5, True), (9999, 2, True)]


def test_wild_readings_do_not_hide_a_code():
    assert found(NORMAL, [9999] * 8, [300, 1e6]) == [(9999, 8, True)]
    assert found(SKEWED, [-99] * 8, [99999] * 3) == [(-99, 8, True), (99999, 3, True)]


def test_doubtful_values_are_only_suggestions():
    assert found([3, 2, 3, 4, 999]) == [(999, 1, False)]
    assert found([49, 99, 199, 499, 999] * 40) == [(999, 40, False)]
    assert found(NORMAL, [65535] * 9) == [(65535, 9, False)]
    assert found(RNG.integers(1, 6, 300), [9] * 9) == [(9, 9, False)]
    assert found(RNG.uniform(0, 2000, 900), [999] * 60) == [(999, 60, False)]


@pytest.mark.parametrize(
    "parts",
    [
        (NORMAL + 500, [0] * 50),
        (NORMAL, RNG.normal(999, 0.5, 30).round(1), [999] * 4),
        (NORMAL, RNG.normal(-200, 0.5, 30).round()),
        (NORMAL, [998, 998, 999, 999, 999, 997, 996]),
        (NORMAL, [-199.5, -199.8, -199.9], [-200] * 9),
        (NORMAL, [57.3] * 40),
        (NORMAL, [100] * 40),
        (NORMAL, [1023] * 40),
        (np.minimum(SKEWED * 4, 999),),
        (np.minimum(RNG.normal(90, 6, 900).round(), 99),),
        (np.maximum(RNG.normal(-150, 40, 900), -200),),
        (RNG.integers(-1, 9, 900),),
        (RNG.choice([-1, 1], 900),),
        (RNG.integers(0, 2000, 9000),),
        ([],),
    ],
)
def test_zero_clusters_saturation_and_ordinary_values_are_not_codes(parts):
    assert found(*parts) == []


def test_clear_columns_vouch_for_a_doubtful_one():
    data = {
        "a": [*NORMAL, *[-200] * 9],
        "b": [*SKEWED, *[-200] * 9],
        "c": [*NORMAL, -200, *[20] * 8],
    }
    assert [(code.column, code.certain) for code in codes_of(data)] == [(n, True) for n in "abc"]
    assert codes_of({"c": data["c"]}) == []


def test_air_quality_has_its_code_in_all_13_sensors(reference_data):
    codes = codes_of(reference_data / "tables" / "air-quality.csv")
    assert [(code.value, code.certain) for code in codes] == [(-200, True)] * 13
    assert {code.column: code.count for code in codes}["NMHC(GT)"] == 8443


def test_real_tables_without_codes_show_none(reference_data):
    tables = [np.load(path)["X"] for path in (reference_data / "adbench").glob("*.npz")]
    tables += [
        reference_data / "tables" / f"{n}.csv" for n in ("company-ratios", "water-treatment")
    ]
    assert len(tables) == 22
    assert [code for table in tables for code in codes_of(table)] == []
