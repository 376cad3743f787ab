import json

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.screening import METHODS
from tests.screening.samples import correlated, plant


def contaminated():
    values = correlated(300, 4) * [1, 10, 100, 0.1] + 5
    values[:15, 0] += 7
    return values


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_named_method_flags_what_its_function_flags(method):
    rows = ow.screen(contaminated(), methods=[method]).rows
    options = {"small_sample": True} if method == "mcd" else {}
    direct = getattr(ow.stats, method)(contaminated(), **options)
    assert rows[method].to_list() == rows["flagged"].to_list() == direct.flags.tolist()


def test_mcd_spares_a_clean_table_with_few_rows_a_column():
    fitted, later = np.random.default_rng(0).normal(size=(2, 100, 25))
    screening = ow.screen(fitted, methods=["mcd"])
    assert screening.counts.flagged <= 7
    assert screening.limits().apply(later).counts.flagged <= 9


def test_flag_rules_combine_the_methods():
    def flagged(rule):
        return ow.screen(contaminated(), methods=["mcd", "pcout"], flag_rule=rule).rows

    rows = flagged("any")
    assert rows["flagged"].equals(rows["mcd"] | rows["pcout"])
    assert flagged("all")["flagged"].equals(rows["mcd"] & rows["pcout"])
    assert flagged("mcd")["flagged"].equals(rows["mcd"])
    assert flagged("default")["flagged"].equals(ow.screen(contaminated()).rows["flagged"])


def test_a_method_that_cannot_run_says_why_and_hides_nothing():
    values = correlated(30, 60)
    values[4] += 9
    screening = ow.screen(values, methods=["mcd"])
    assert "mcd" not in screening.rows.columns
    assert "mcd did not run" in screening.notes[0]
    assert screening.flagged[4]


def test_pcout_through_screen_matches_r(reference_data):
    expected = json.loads((reference_data / "multivariate/hbk.json").read_text())["pcout"]
    rows = ow.screen(reference_data / "multivariate/hbk.csv", methods=["pcout"]).rows
    assert rows.filter("pcout")["row"].to_list() == expected["flagged_rows"]


def test_comparison_agrees_with_numpy():
    values = contaminated()
    screening = ow.screen(values, methods=["mahalanobis", "pcout"])
    one, other = (screening.rows[name].to_numpy() for name in ("mahalanobis", "pcout"))
    comparison = screening.compare()
    assert comparison.counts["count"].to_list() == [
        mask.sum() for mask in (one, other, one | other, one & other)
    ]
    assert comparison.overlaps.rows() == [
        ("mahalanobis", "pcout", (one & other).sum(), (one | other).sum())
    ]
    rest = values[~(one | other)]
    statistics = comparison.statistics.filter(without="union")
    assert statistics["std"].to_list() == pytest.approx(rest.std(axis=0, ddof=1))
    shift = rest.mean(axis=0) - values.mean(axis=0)
    assert statistics["mean_shift"].to_list() == pytest.approx(shift)
    line = comparison.variance.filter(without="union").row(0, named=True)
    assert line["total_variance"] == pytest.approx(np.trace(np.cov(rest.T)))
    assert line["generalised_variance"] == pytest.approx(np.linalg.det(np.cov(rest.T)))
    assert line["mean_shift"] == pytest.approx(np.linalg.norm(shift))


def test_the_papers_comparison_runs_on_company_ratios(reference_data):
    screening = ow.screen(reference_data / "tables/company-ratios.csv")
    comparison = screening.compare()
    counts = dict(comparison.counts.select("method", "count").rows())
    assert not comparison.skipped
    assert counts["mahalanobis"] < min(counts["kurtosis"], counts["pcout"])
    assert screening.strong.mean() < 0.06


def test_the_biplot_of_clean_data_is_the_pca_of_its_correlations():
    values = correlated(500, 5) * [1, 2, 30, 4, 5]
    biplot = ow.screen(values).biplot()
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(values.T))[::-1]
    assert biplot.shares == pytest.approx(eigenvalues[:2] / 5)
    assert biplot.loadings[:, 0] == pytest.approx(np.corrcoef(biplot.x, values.T)[0, 1:])
    assert np.var(biplot.y) == pytest.approx(eigenvalues[1])


def test_one_row_that_breaks_constant_columns_does_not_turn_the_biplot():
    values = np.hstack([correlated(150, 4), np.full((150, 5), 64.0)])
    values[7, 4:] = 32
    biplot, lively = ow.screen(values).biplot(), ow.screen(values[:, :4]).biplot()
    assert biplot.x == pytest.approx(lively.x)
    assert biplot.y == pytest.approx(lively.y)


def test_a_biplot_without_the_flagged_rows_forgets_them():
    values = correlated(500, 5)
    values[:60] += [15, -15, 15, -15, 15]
    screening = ow.screen(values)
    clean = ow.screen(values[60:]).biplot().shares
    assert screening.biplot(without_flagged=True).shares == pytest.approx(clean, abs=0.01)
    assert screening.biplot().shares != pytest.approx(clean, abs=0.05)


def test_every_offered_axis_has_a_value_per_row():
    screening = ow.screen(contaminated())
    axes = {name: screening.axis(name) for name in screening.axis_names}
    assert all(np.isfinite(axis).sum() == 300 for axis in axes.values())
    assert set(np.argsort(-np.abs(axes["max kurtosis 1"]))[:15]) == set(range(15))
    assert axes["robust distance"][:15].min() > axes["classical distance"][:15].max()


def test_the_python_line_reproduces_the_settings():
    first = ow.screen(
        plant(),
        id="tag",
        by="lot",
        threshold={None: ow.QuantileRangeThreshold(0.2, 2), "heat": ("zscore", 2.5)},
        methods=["pcout"],
        flag_rule="default",
        missing_codes={"flow": [900]},
    )
    again = eval(first.python_line().replace("explore", "screen"), {"ow": ow, "data": plant()})
    assert again.rows.equals(first.rows)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"methods": ["forest"]}, "forest.*pcout"),
        ({"flag_rule": "most"}, "most.*any"),
        ({"threshold": {"heet": 3}}, "heet.*heat"),
        ({"threshold": "zed"}, "zed"),
        ({"transform": "square"}, "square.*log"),
        ({"missing_codes": ["n/a"]}, "takes numbers"),
        ({"by": "batch"}, "batch"),
        ({"columns": ["tag"]}, "No column can be screened.*tag"),
        ({"exclude": [600]}, "no row 600"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_wrong_option_is_refused_by_name(options, words):
    with pytest.raises(ow.InputError, match=words):
        ow.screen(plant(), **options)


def test_too_few_rows_are_refused():
    with pytest.raises(ow.InputError, match="at least 3 rows"):
        ow.screen(pl.DataFrame({"x": [1.5, 2.5]}))


@pytest.mark.parametrize("column", ["tag", "lot", "heat", "valve"])
@pytest.mark.parametrize("name", ["^a.*$", "*"])
def test_a_name_that_looks_like_a_pattern_is_only_a_name(column, name):
    frame = plant().with_columns(valve=4.0).rename({column: name})
    roles = {"id": "tag", "by": "lot"}
    roles = {role: name if each == column else each for role, each in roles.items()}
    screening = ow.screen(frame, **roles)
    assert screening.rows.filter("flagged")["id"].to_list() == ["unit-5", "unit-9"]
    assert name in screening.columns["column"]
    assert np.array_equal(screening.limits().apply(frame).flagged, screening.flagged)


def test_a_quick_comparison_of_a_tall_table_is_near_the_exact_one():
    table, names = correlated(130_000, 3), ["mahalanobis", "pcout"]
    table[::50, 0] += 12
    exact, quick = (ow.screen(table).compare(names, quick=quick).flags for quick in (False, True))
    for name in names:
        assert quick[name][::50].all()
        assert quick[name].sum() == pytest.approx(exact[name].sum(), rel=0.05)
