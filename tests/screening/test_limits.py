import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import outlier_widget as ow
from tests.screening.samples import correlated, plant

FIXTURES = Path(__file__).parent / "fixtures"
OPTIONS = [
    {},
    {"by": "lot", "id": "tag"},
    {"transform": {"flow": "log", "heat": "sqrt"}, "threshold": (None, 3)},
    {"methods": ["quantile_range"]},
    {"by": "lot", "methods": ["mahalanobis", "mcd", "stahel_donoho", "pcout", "kurtosis"]},
]


def reloaded(screening):
    screening.limits().save("limits.json")
    return ow.Limits.load("limits.json")


@pytest.mark.parametrize("options", OPTIONS)
def test_saved_limits_repeat_the_screening(options):
    screening = ow.screen(plant(), **options)
    again = reloaded(screening).apply(plant())
    assert again.rows.drop("score", "rank").equals(screening.rows.drop("score", "rank"))
    assert again.score == pytest.approx(screening.score, abs=1e-5)


@pytest.mark.parametrize("options", OPTIONS)
def test_a_row_gets_the_same_flag_alone_as_in_a_batch(options):
    limits = ow.screen(plant(), **options).limits()
    batch = plant(24, seed=3).with_columns(pl.col("heat") + pl.int_range(24) / 10)
    batch[2, "load"] = None
    together = limits.apply(batch)
    alone = [limits.apply(batch[row]) for row in range(24)]
    assert [each.flagged[0] for each in alone] == together.flagged.tolist()
    assert [each.score[0] for each in alone] == pytest.approx(together.score, abs=1e-5)


def test_a_wholly_shifted_batch_is_wholly_flagged():
    limits = ow.screen(plant(), by="lot").limits()
    assert limits.apply(plant(seed=1).with_columns(pl.col("heat") + 20)).flagged.all()
    assert limits.apply(plant(seed=1).clear()).rows.is_empty()


def test_codes_carry_over_even_if_the_first_batch_had_none():
    limits = reloaded(ow.screen(plant(), by="lot", missing_codes=[-200]))
    judged = limits.apply(plant(seed=1)[:1].with_columns(heat=-200))
    assert not judged.flagged[0]
    assert judged.sentinels.rows() == [("heat", -200, 1, True)]


def test_a_batch_may_reorder_add_and_drop_unscreened_columns():
    limits = ow.screen(plant(), id="tag").limits()
    batch = plant().select("load", "lot", "heat", "flow", extra=pl.col("flow") * 2).to_pandas()
    assert np.array_equal(limits.apply(batch).score, limits.apply(plant()).score)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda frame: frame.drop("heat", "load"), "missing columns.*'heat', 'load'"),
        (lambda frame: frame.drop("lot"), "missing columns.*'lot'"),
        (lambda frame: frame.with_columns(lot=pl.lit("z")), "groups of 'lot': 'z'"),
        (lambda frame: frame.with_columns(heat=pl.lit("warm")), "'heat' held numbers"),
    ],
)
def test_an_unfit_batch_is_refused_by_name(change, words):
    with pytest.raises(ow.InputError, match=words):
        ow.screen(plant(), by="lot").limits().apply(change(plant()))


def test_the_file_holds_no_row_and_does_not_grow_with_them():
    sizes = []
    for rows in (600, 60_000):
        ow.screen(plant(rows), id="tag").limits().save("limits.json")
        text = Path("limits.json").read_text()
        assert "unit-" not in text
        assert not any(repr(value) in text for value in plant(rows)["heat"][:600])
        sizes.append(len(text))
    assert sizes[1] < 1.3 * sizes[0]


def test_saving_never_replaces_another_kind_of_file():
    plant().write_csv("plant.csv")
    with pytest.raises(ow.InputError, match="not a limits file"):
        ow.screen("plant.csv").limits().save("plant.csv")
    assert pl.read_csv("plant.csv").equals(plant())


def test_damaged_and_future_files_are_refused():
    ow.screen(plant()).limits().save("limits.json")
    text = Path("limits.json").read_text()
    content = json.loads(text)
    for broken, words in [
        (text[:900], "not a whole limits file"),
        (json.dumps(content | {"columns": content["columns"][1:]}), "not a whole limits file"),
        (json.dumps(content | {"version": 99}), "Upgrade"),
    ]:
        Path("broken.json").write_text(broken)
        with pytest.raises(ow.InputError, match=words):
            ow.Limits.load("broken.json")


def test_version_1_files_still_judge_as_they_did():
    limits = ow.Limits.load(FIXTURES / "limits-1.json")
    batch = pl.read_csv(FIXTURES / "limits-1-batch.csv")
    rows = limits.apply(batch).rows
    for name in ("flagged", "strong", "mcd", "pcout", "stahel_donoho"):
        assert rows[name].equals(batch[name])
    assert rows["score"].to_list() == pytest.approx(batch["score"].to_list(), abs=1e-4)


@pytest.mark.parametrize("name", ["cells", "time"])
def test_version_2_files_still_judge_as_they_did(name):
    batch = ow.read_table(FIXTURES / f"limits-2-{name}.csv")
    rows = ow.Limits.load(FIXTURES / f"limits-2-{name}.json").apply(batch.drop("found")).rows
    assert rows["kind"].to_list() == batch["found"].to_list()


def test_the_detector_works_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), ow.OutlierDetector()).fit(correlated(500, 3))
    assert pipeline.predict([[0, 0, 0], [3, -3, 3], [0, np.nan, 40]]).tolist() == [1, -1, -1]


def test_the_detector_takes_frames_with_groups():
    labels = ow.OutlierDetector(by="lot").fit_predict(plant().to_pandas())
    assert np.flatnonzero(labels < 0).tolist() == [5, 9]


@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_the_detector_matches_arrays_and_frames_by_position():
    values = correlated(500, 3)
    values[7, 1] = 40
    frame = pl.DataFrame(values, schema=["flow", "heat", "load"])
    numbered = pd.DataFrame(values)
    for fitted, judged in (
        (frame, values),
        (values, frame),
        (numbered, values),
        (values, numbered),
    ):
        assert np.flatnonzero(ow.OutlierDetector().fit(fitted).predict(judged) < 0).tolist() == [7]


def _expects_alarms_on_clean_blobs(_):
    reason = "scikit-learn expects some outliers in clean data, and this rule finds none"
    return dict.fromkeys(["check_outliers_train", "check_outliers_fit_predict"], reason)


@parametrize_with_checks(
    [ow.OutlierDetector()], expected_failed_checks=_expects_alarms_on_clean_blobs
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
