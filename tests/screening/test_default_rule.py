import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score

import outlier_widget as ow
from tests.screening.samples import correlated

SHAPES = [(100, 5), (100, 50), (100, 200), (1000, 20), (1000, 200), (10_000, 5), (10_000, 60)]


@pytest.mark.parametrize(("rows", "width"), SHAPES)
def test_clean_normal_data_is_left_alone(rows, width):
    shares = [ow.screen(correlated(rows, width, seed)).flagged.mean() for seed in range(3)]
    assert np.mean(shares) <= 0.005


@pytest.mark.parametrize(("rows", "width"), [(300, 5), (300, 200), (2000, 20), (2000, 200)])
def test_clean_skewed_data_has_few_strong_rows(rows, width):
    shares = [ow.screen(np.exp(correlated(rows, width, seed))).strong.mean() for seed in range(3)]
    assert np.mean(shares) <= 0.03


@pytest.mark.parametrize("spread", [1, 0.1, 0.001])
@pytest.mark.parametrize("seed", range(4))
def test_a_fifth_of_the_rows_cannot_mask_themselves(spread, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(1000, 10))
    direction = rng.normal(size=10) if seed else np.eye(10)[0]
    values[:200] = values[:200] * spread + 10 * direction / np.linalg.norm(direction)
    screening = ow.screen(values @ (np.eye(10) + 0.3), seed=seed)
    assert screening.flagged[:200].all()
    assert screening.flagged[200:].mean() <= 0.01
    assert screening.strong.mean() <= 0.01
    assert screening.patterns.select("kind", "count").rows() == [("separate group", 200)]


def test_one_unexpected_cell_is_strong_in_a_wide_table():
    values = correlated(3000, 200)
    values[17, 40] = 5.5
    values[17, [39, 41]] = 0
    screening = ow.screen(values)
    assert screening.cells.is_empty()
    assert np.flatnonzero(screening.strong).tolist() == [17]
    assert screening.explain(17)["column"][0] == "column_40"


@pytest.mark.parametrize("shape", [(40, 120), (300, 700)])
def test_more_columns_than_rows(shape):
    values = correlated(*shape, rho=0.3)
    values[:3] += 2
    assert np.flatnonzero(ow.screen(values).strong).tolist() == [0, 1, 2]


def test_ordinary_steps_of_coarse_columns_are_not_strong():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "mode": rng.choice([1, 2, 5], 3000, p=[0.8, 0.15, 0.05]),
            "rain": rng.exponential(size=3000) * (rng.random(3000) < 0.15),
            "setpoint": np.where(rng.random(3000) < 0.03, 5.1, 5.0),
            "count": rng.poisson(0.3, 3000),
            "level": rng.normal(size=3000),
        }
    )
    assert ow.screen(frame).strong.mean() < 0.02


@pytest.mark.parametrize(("scale", "shift"), [(1e-15, 0), (1e15, 0), (1e3, 1e15), (1e150, 0)])
def test_units_do_not_matter(scale, shift):
    values = correlated(500, 4, rho=0.95)
    values[3] = [2, -2, 2, -2]
    values[8, 1] = 30
    assert np.flatnonzero(ow.screen(values * scale + shift).flagged).tolist() == [3, 8]


def test_collinear_and_duplicated_columns_still_show_a_broken_formula():
    first, second = correlated(400, 2).T
    total = first + second
    total[11] += 1
    screening = ow.screen({"a": first, "b": second, "copy": first, "total": total})
    assert np.flatnonzero(screening.flagged).tolist() == [11]


def test_missing_cells_neither_raise_nor_hide_an_alarm():
    values = correlated(4000, 8, rho=0.95)
    values[np.random.default_rng(1).random(values.shape) < 0.1] = np.nan
    values[400:, 7] = np.nan
    values[20] = [2, -2, np.nan, 0, np.nan, 0, 0, np.nan]
    values[21] = np.nan
    screening = ow.screen(values)
    assert np.flatnonzero(screening.flagged).tolist() == [20]
    assert np.isfinite(screening.score).all()


@pytest.mark.parametrize("seed", range(3))
def test_rows_that_break_a_relation_stand_out_with_half_the_cells_missing(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(2000, 5)) @ rng.normal(size=(5, 80))
    values += rng.normal(size=values.shape) * np.where(np.arange(2000) < 20, 1.2, 0.4)[:, None]
    values[rng.random(values.shape) < 0.5] = np.nan
    farthest = np.argsort(-ow.screen(values).axis("robust distance"))[:20]
    assert np.count_nonzero(farthest < 20) >= 19


def test_rank_follows_score_with_strong_rows_first():
    values = np.exp(1.3 * correlated(2000, 12))
    values[5, 3] = 1e6
    rows = ow.screen(values).rows.sort("rank")
    assert rows["rank"].to_list() == list(range(1, 2001))
    assert rows["score"].is_sorted(descending=True)
    assert 0 < rows["strong"].sum() < rows["flagged"].sum()
    assert rows["strong"].is_sorted(descending=True)
    assert rows["flagged"].is_sorted(descending=True)
    assert rows.filter("quantile_range")["flagged"].all()


def test_the_same_seed_repeats_and_row_order_does_not_change_the_flags():
    values = correlated(5000, 6)
    values[::250, 2] += 8
    first = ow.screen(values)
    assert first.rows.equals(ow.screen(values).rows)
    order = np.random.default_rng(0).permutation(5000)
    assert np.array_equal(ow.screen(values[order]).flagged, first.flagged[order])


def test_water_faults_lead_the_queue(reference_data):
    rows = ow.screen(reference_data / "tables/water-treatment.csv", id="day").rows
    faults = (reference_data / "tables/water-treatment-faults.txt").read_text().split()
    assert rows.filter(pl.col("rank") <= 20)["id"].is_in(faults).sum() >= 12


@pytest.mark.parametrize(("name", "known"), [("hbk", range(14)), ("wood", [3, 5, 7, 18])])
def test_published_outliers_are_the_flagged_rows(reference_data, name, known):
    flagged = ow.screen(reference_data / f"multivariate/{name}.csv").flagged
    assert np.flatnonzero(flagged).tolist() == list(known)


def test_ranking_beats_isolation_forest_on_labelled_sets(reference_data):
    sets = [np.load(path) for path in sorted((reference_data / "adbench").glob("*.npz"))]
    ours = np.mean([average_precision_score(s["y"], ow.screen(s["X"]).score) for s in sets])
    forest = pl.read_csv(reference_data / "adbench/baselines.csv")["iforest_ap"].mean()
    assert ours > forest + 0.015
