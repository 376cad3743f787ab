import numpy as np
import polars as pl
import pytest

from outlier_widget import stats
from outlier_widget.stats.order import box_summary, sorted_block, sorted_quantiles


def ragged_block(seed=0):
    rng = np.random.default_rng(seed)
    samples = [np.sort(rng.standard_t(2, size).round(1)) for size in (1, 2, 3, 7, 19, 20, 64)]
    block = np.full((len(samples), 64), np.nan)
    for line, sample in zip(block, samples, strict=True):
        line[: len(sample)] = sample
    return samples, block


def test_jmp_rule_gives_the_published_values():
    values = [2, 4, 5, 8, 9, 10, 13, 15, 17, 20]
    assert stats.quantiles(values, [0.05, 0.10]) == pytest.approx([2, 2.2])


@pytest.mark.parametrize(
    ("rule", "method"), [("jmp", "weibull"), ("numpy", "linear"), ("midpoint", "midpoint")]
)
def test_each_rule_agrees_with_numpy_on_ragged_samples(rule, method):
    samples, block = ragged_block()
    probs = [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1]
    expected = [np.quantile(sample, probs, method=method) for sample in samples]
    np.testing.assert_allclose(sorted_quantiles(block, probs, rule), expected, atol=1e-12)


def test_values_that_are_not_finite_are_left_out():
    assert stats.quantiles([np.nan, 1, np.inf, 3, -np.inf], 0.5) == 2
    assert np.isnan(stats.quantiles([], [0.5])).all()


@pytest.mark.parametrize(("probs", "rule"), [([50], "jmp"), ([np.nan], "jmp"), ([0.5], "excel")])
def test_bad_options_are_refused(probs, rule):
    with pytest.raises(ValueError, match="must be"):
        stats.quantiles([1, 2], probs, rule)


def test_whiskers_end_at_the_last_value_inside():
    samples, block = ragged_block()
    boxes = box_summary(block)
    for index, sample in enumerate(samples):
        q1, q3 = np.quantile(sample, [0.25, 0.75], method="weibull")
        inside = sample[(sample >= q1 - 1.5 * (q3 - q1)) & (sample <= q3 + 1.5 * (q3 - q1))]
        assert (boxes.low_whisker[index], boxes.high_whisker[index]) == (inside[0], inside[-1])
        assert boxes.count[index] == len(sample)


def test_fences_match_the_worked_example():
    values = np.r_[-2, np.linspace(-1.283, 1.65556, 17), 12]
    found = stats.quantile_range(values)
    assert (found.lower[0], found.upper[0]) == pytest.approx((-10.099, 10.4713), abs=5e-4)
    assert values[found.flags].tolist() == [12]


def test_water_table_has_61_cells_in_27_rows(reference_data):
    frame = pl.read_csv(
        reference_data / "tables/water-treatment.csv", null_values="?", infer_schema_length=None
    )
    flags = stats.quantile_range(frame.drop("day").to_numpy()).flags
    assert (flags.sum(), flags.any(axis=1).sum()) == (61, 27)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("n", [50, 29_999, 70_000])
def test_long_columns_get_the_thresholds_own_fences(n, order):
    rng = np.random.default_rng(n)
    table = np.array(rng.standard_t(2, (n, 5)), order=order)
    table[::7, 1] = np.nan
    table[3, 2] = np.inf
    table[: -n // 20, 3] = 0
    table[:, 4] = np.nan
    before = table.copy()
    found = stats.quantile_range(table)
    lower, upper = stats.QuantileRangeThreshold().fences(sorted_block(table))
    np.testing.assert_array_equal([found.lower, found.upper], [lower, upper])
    np.testing.assert_array_equal(found.flags, (table < lower) | (table > upper))
    np.testing.assert_array_equal(table, before)


@pytest.mark.parametrize("unit", [1, -1, 1e-15, 1e15])
@pytest.mark.parametrize(
    ("common", "ordinary", "wild"),
    [
        (0, [1, 2, 1, 3], [1000]),
        (0, [1, 2, 1, 3], [1000, 1000]),
        (1, [2, 3, 2, 4], [1000]),
        (0, [], [1000]),
        (0, [], [1e6, 1e6]),
        (0, [1], [1000]),
        (0, [1] * 50, [1e6]),
        (0, [1, 1, 2, 3, 5] * 10, [1e6]),
        (0, np.random.default_rng(0).exponential(4, 80), []),
        (0, np.random.default_rng(0).exponential(4, 100), []),
        (5, [], []),
        (5, [], [5000]),
        (5, [5.1], []),
        (5, [5.1] * 10, []),
        (5, [5.1], [1000]),
        (5, [4.9, 5.1, 4.8], [-1000]),
        (5, [], [500, 900, 1000]),
        (5, [100] * 50, [1000]),
        (100, [], [0]),
    ],
)
def test_a_nearly_constant_column_flags_only_its_wild_values(common, ordinary, wild, unit):
    values = np.r_[[common] * (1000 - len(ordinary) - len(wild)), ordinary, wild] * unit
    flags = stats.quantile_range(values).flags
    assert np.flatnonzero(flags).tolist() == list(range(1000 - len(wild), 1000))


def test_rounding_does_not_break_a_tie():
    values = np.r_[[0.3] * 500, [0.1 + 0.2] * 480, [0.31] * 19, 50]
    assert values[stats.quantile_range(values).flags].tolist() == [50]
