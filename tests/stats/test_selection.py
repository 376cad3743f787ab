import numpy as np
import pytest

import outlier_widget as ow
from outlier_widget.stats import selection
from outlier_widget.stats.quantile_fences import select_fences

SIZE = 140_003  # more than one piece, and a ragged last one


def columns():
    rng = np.random.default_rng(0)
    normal = rng.normal(size=SIZE)
    return {
        "normal": normal,
        "rising": np.sort(normal),
        "rhythmic": np.arange(SIZE) % 23 + normal / 100,
        "few levels": np.round(normal),
        "two halves": np.arange(SIZE) // (SIZE // 2 + 1) * 1.0,
        "mostly zero": np.where(normal > 1.5, np.exp(normal**2), 0),
        "gappy": np.where(rng.random(SIZE) < 0.6, np.nan, normal**5),
        "sparse": np.where(rng.random(SIZE) < 0.999, np.nan, normal),
        "infinite": np.where(np.abs(normal) > 1.2, normal * np.inf, rng.standard_t(1, SIZE)),
    }


COLUMNS = columns()


@pytest.fixture(params=[selection.MARGIN, 0], ids=["brackets hold", "brackets miss"])
def margin(request, monkeypatch):
    monkeypatch.setattr(selection, "MARGIN", request.param)


@pytest.mark.parametrize("name", COLUMNS)
def test_ranked_values_are_those_of_a_sort(name, margin):
    values = COLUMNS[name][~np.isnan(COLUMNS[name])]
    ordered, count = np.sort(values), len(values)
    for rank in (0, count // 10, count // 2, count - 2):
        assert selection.ranked(values, [rank, rank + 1]) == ordered[rank : rank + 2].tolist()
        assert selection.ranked(values, [rank]) == [ordered[rank]]


@pytest.mark.parametrize("name", COLUMNS)
def test_an_outline_has_the_sample_and_all_beyond_it(name, margin):
    values = COLUMNS[name]
    sample, finite = selection.finite_sample(values), values[np.isfinite(values)]
    wanted = np.sort([*sample, *finite[(finite < sample[0]) | (finite > sample[-1])]])
    assert np.array_equal(selection.outline(values, sample), wanted)
    if fences := select_fences(values, ow.QuantileRangeThreshold()):
        assert np.array_equal(fences.outline, wanted)


def test_the_fences_of_a_tall_column_leave_out_its_code():
    values = np.where(np.arange(SIZE) % 8 == 0, 9999, COLUMNS["normal"])
    wanted = ow.QuantileRangeThreshold()(values[values != 9999])
    assert tuple(np.ravel(ow.screen({"flow": values}).fence_bounds("flow"))) == wanted


@pytest.mark.parametrize("given", [(), (0.1, 3), (0.25, 0), (0, 1), (0.499, 3)])
def test_fences_of_a_tall_table_are_those_of_a_sort(given, margin):
    threshold = ow.QuantileRangeThreshold(*given)
    options = {"methods": ["quantile_range"], "missing_codes": []}
    options["threshold"] = threshold if given else None
    screening = ow.screen(COLUMNS, **options)
    for name in screening.names:
        values = COLUMNS[name]
        lower, upper = threshold(values)
        assert np.ravel(screening.fence_bounds(name)).tolist() == [lower, upper]
        beyond = (values < lower) | (values > upper)
        assert np.array_equal(screening.outside(name), np.flatnonzero(beyond))
    assert len(screening.names) == len(COLUMNS) - 1


@pytest.mark.parametrize("rule", ["weibull", "linear"])
def test_quantiles_of_long_columns_are_numpys(rule):
    table, probs = np.transpose([*COLUMNS.values()]), [0, 0.25, 0.5, 0.9, 1]
    wanted = [np.quantile(line[np.isfinite(line)], probs, method=rule) for line in table.T]
    found = ow.stats.quantiles(table, probs, {"weibull": "jmp", "linear": "numpy"}[rule])
    np.testing.assert_allclose(found.T, wanted, rtol=1e-9)
    assert np.isnan(ow.stats.quantiles(np.full(SIZE, np.nan), 0.5))
