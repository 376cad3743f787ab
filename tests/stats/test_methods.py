import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import spatial
from scipy import stats as scipy_stats

from outlier_widget import stats

EQUIVARIANT = [stats.mahalanobis, stats.mcd, stats.stahel_donoho, stats.kurtosis]
FREEZABLE = [*EQUIVARIANT, stats.pcout]
METHODS = [*FREEZABLE, stats.neighbours]


def planted(n=80, p=3, outliers=3, seed=0):
    """Correlated normal rows, of which the first few lie far out in different directions."""
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(n, p))
    rows[:outliers] *= 15 / np.linalg.norm(rows[:outliers], axis=1, keepdims=True)
    return rows @ (np.eye(p) + 0.3)


def edited(column, values):
    table = planted()
    table[:, column] = values
    return table


@pytest.mark.parametrize("method", METHODS)
def test_planted_rows_come_first_and_the_input_is_untouched(method):
    table = np.asfortranarray(planted())
    found = method(table)
    assert set(np.argsort(-found.scores)[:3]) == {0, 1, 2}
    assert found.flags[:3].all()
    assert found.flags.mean() < 0.25
    assert_array_equal(table, planted())
    assert_array_equal(method(table).scores, found.scores)


@pytest.mark.parametrize("n", [80, 4200])
@pytest.mark.parametrize("method", METHODS)
def test_row_order_does_not_matter(method, n):
    table = planted(n, 2)
    order = np.random.default_rng(1).permutation(n)
    assert_allclose(method(table[order]).scores, method(table).scores[order], rtol=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", EQUIVARIANT)
def test_an_affine_map_changes_nothing(method, seed):
    table, rng = planted(seed=seed), np.random.default_rng(seed)
    found, moved = method(table), method(table @ rng.normal(size=(3, 3)) + 50)
    assert_allclose(moved.scores, found.scores, rtol=1e-6)
    assert_array_equal(moved.flags, found.flags)


@pytest.mark.parametrize("units", [1e15, 1e-15, [1e-15, 1, 1e15], 1e200])
@pytest.mark.parametrize("method", METHODS)
def test_units_do_not_matter(method, units):
    assert_allclose(method(planted() * units).scores, method(planted()).scores, rtol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_a_huge_offset_does_not_matter(method):
    table = (planted() * 100).round()
    assert_allclose(method(table + 1e15).scores, method(table).scores, rtol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_column_is_ignored(method):
    table = np.c_[np.full(80, 0.1), planted()]
    assert_allclose(method(table).scores, method(planted()).scores, rtol=1e-6)


@pytest.mark.parametrize("method", EQUIVARIANT)
def test_duplicated_and_collinear_columns_are_dropped(method):
    table = planted()
    padded = np.c_[table, table[:, 0], table @ [0.3, -2, 1] + 7]
    assert_allclose(method(padded).scores, method(table).scores, rtol=1e-6)


@pytest.mark.parametrize(
    "table",
    [
        planted(p=1, outliers=1),
        edited(0, np.r_[1000, np.zeros(79)]),
        edited(0, np.r_[1e12, np.zeros(79)]),
        edited(0, np.r_[1000, np.zeros(60), np.arange(19) % 3]),
        edited(0, np.r_[1e15, planted()[1:, 0]]),
        np.r_[np.full((1, 3), 1e15), planted()],
        np.r_[np.full((1, 3), -1e300), planted()],
        np.r_[[[40, 40, 40]], np.random.default_rng(0).integers(0, 3, (200, 3))],
    ],
    ids=["one column", "lone", "lone wild", "tied", "wild cell", "wild row", "extreme", "discrete"],
)
@pytest.mark.parametrize("method", METHODS)
def test_awkward_tables_still_show_their_outlier(method, table):
    found = method(table)
    assert np.isfinite(found.scores).all()
    assert found.flags[0]
    assert found.scores[0] > np.quantile(found.scores, 0.95)
    assert found.flags.mean() < 0.4


@pytest.mark.parametrize("method", [stats.mcd, stats.kurtosis, stats.stahel_donoho])
def test_one_wild_row_does_not_hide_the_others(method):
    assert method(np.r_[np.full((1, 3), 1e30), planted()]).flags[:4].all()


@pytest.mark.parametrize(
    ("table", "why"),
    [
        (planted()[:3], "at least 4 rows"),
        (np.empty((9, 0)), "one column"),
        (np.ones((30, 2)), "constant"),
        (edited(1, np.nan), "Column 1 has missing"),
    ],
)
@pytest.mark.parametrize("method", METHODS)
def test_a_method_says_why_it_cannot_run(method, table, why):
    with pytest.raises(stats.NotApplicable, match=why):
        method(table)


@pytest.mark.parametrize("method", METHODS)
def test_mostly_identical_rows_give_an_answer_or_a_reason(method):
    table = np.r_[planted(30, outliers=1), np.ones((70, 3))]
    if method is stats.pcout:
        with pytest.raises(stats.NotApplicable, match="Over half the rows"):
            method(table)
    else:
        assert method(table).scores.argmax() == 0


@pytest.mark.parametrize("method", METHODS)
def test_more_columns_than_rows(method):
    table = planted(30, 60, outliers=0)
    table[0] += np.resize([9, -9], 60)
    if method in EQUIVARIANT:
        with pytest.raises(stats.NotApplicable, match="rows for 60 columns"):
            method(table)
    else:
        assert method(table).scores.argmax() == 0


def test_too_many_columns_are_refused():
    with pytest.raises(stats.NotApplicable, match="at most 100 columns"):
        stats.kurtosis(planted(300, 101))


@pytest.mark.parametrize("method", FREEZABLE)
def test_a_rule_judges_a_row_alone_as_the_fit_did(method):
    table = np.c_[planted(), np.ones(80)]
    found = method(table)
    assert_allclose(found.rule.scores(table), found.scores, rtol=1e-8)
    assert [found.rule.flags(row[None])[0] for row in table] == found.flags.tolist()
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.rule.cutoff = 0
    with pytest.raises(ValueError, match="has 4 columns"):
        found.rule.scores(table[:, :2])


def test_mahalanobis_matches_its_definition():
    table = planted(50, 12)
    found = stats.mahalanobis(table)
    assert found.t2_limit**0.5 == pytest.approx(4.36283881449635)  # as JMP prints it
    assert_allclose(found.rule.location, table.mean(axis=0))
    assert_allclose(found.rule.precision, np.linalg.inv(np.cov(table.T)), atol=1e-10)
    offset = table[0] - table[1:].mean(axis=0)
    assert found.jackknife[0] == pytest.approx(
        offset @ np.linalg.solve(np.cov(table[1:].T), offset)
    )
    assert_array_equal(found.scores > found.t2_limit, found.jackknife > found.jackknife_limit)


def test_mahalanobis_can_flag_among_five_rows():
    assert stats.mahalanobis([3, 2, 3, 4, 999]).flags.tolist() == [False] * 4 + [True]


@pytest.mark.parametrize(("n", "p"), [(200, 3), (900, 5), (6000, 4), (300, 42)])
def test_mcd_holds_where_the_classical_distance_is_masked(n, p):
    table = planted(n, p, outliers=0)
    shifted = n // (4 if p < 10 else 10)
    table[:shifted, 0] += 30
    found = stats.mcd(table, starts=500 if p < 10 else 100)
    assert found.flags[:shifted].all()
    assert stats.mahalanobis(table).flags[:shifted].mean() < 0.3
    assert found.support.sum() == (n + p + 1) // 2
    assert found.log_det == pytest.approx(np.linalg.slogdet(np.cov(table[found.support].T))[1])


def test_mcd_reports_an_exact_fit():
    assert stats.mcd(edited(0, np.r_[np.arange(10), np.zeros(70)])).log_det == -np.inf


def test_mcd_of_full_coverage_keeps_every_row():
    assert stats.mcd(planted(), coverage=1).support.all()


@pytest.mark.parametrize("variant", ["program", "paper"])
@pytest.mark.parametrize("n", [300, 5000])
def test_kurtosis_finds_a_large_tight_cluster(variant, n):
    table = np.random.default_rng(0).normal(size=(n, 4))
    cluster = 3 * n // 10
    table[:cluster] = 0.1 * table[:cluster] + [12, 0, 0, 0]
    found = stats.kurtosis(table, variant=variant)
    assert found.flags[:cluster].all()
    assert found.flags[cluster:].mean() < 0.1


def test_kurtosis_directions_give_the_projections():
    table = planted() * [1, 100, 0.01]
    found = stats.kurtosis(table, max_passes=1)
    projections = found.projections(table)
    assert found.passes == 1
    assert_allclose((table - table.mean(axis=0)) @ found.directions, projections, atol=1e-9)
    assert_allclose(np.cov(projections[:, :3].T), np.eye(3), atol=1e-9)
    pearson = scipy_stats.kurtosis(projections, fisher=False)
    assert_allclose(found.kurtosis, pearson * (79 / 80) ** 2)
    assert_allclose(stats.kurtosis_directions(table).directions, found.directions)


def test_stahel_donoho_of_one_column_is_the_robust_z_score():
    values = planted(p=1)[:, 0]
    z = np.abs(values - np.median(values)) / (1.4826 * scipy_stats.median_abs_deviation(values))
    assert_allclose(stats.stahel_donoho(values).scores, z)


def test_neighbours_agree_with_a_tree():
    table = planted()
    scaled = table / (1.4826 * scipy_stats.median_abs_deviation(table))
    expected = spatial.KDTree(scaled).query(scaled, 8)[0][:, 1:].mean(axis=1)
    assert_allclose(stats.neighbours(table, k=7).scores, expected)
