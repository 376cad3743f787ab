"""A verdict never reaches data that it was not about."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow
from outlier_widget.tables import scan


def assert_untouched(review):
    assert review.labels.is_empty()
    assert len(review.cleaned()) == review.screening.size


def check_seasons(open_review, readings):
    readings[:3000].write_csv("spring.csv")
    readings[3000:6000].write_csv("autumn.csv")
    spring = open_review("spring.csv")
    spring.label(spring.screening.order[:20], "outlier")
    spring.label(range(20), "outlier")
    autumn = open_review("autumn.csv")
    assert_untouched(autumn)
    assert autumn.path != spring.path
    assert open_review("spring.csv").confirmed == spring.confirmed


def test_two_seasons_of_air_quality(open_review, reference_data):
    table = ow.read_table(reference_data / "tables" / "air-quality.csv")
    check_seasons(open_review, table.select("T"))


@pytest.mark.parametrize("digits", [0, 1, 2, 3])
def test_two_seasons_of_one_sensor(open_review, digits):
    readings = np.random.default_rng(digits).normal(18, 8, 6000).round(digits)
    check_seasons(open_review, pl.DataFrame({"T": readings}))


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("sizes", [(40, 40), (300, 300), (2000, 150), (150, 2000)])
def test_two_waves_of_a_survey(open_review, sizes, numbered):
    random = np.random.default_rng(0)
    waves = [pl.DataFrame(random.integers(1, 6, (size, 3)), ["a", "b", "c"]) for size in sizes]
    if numbered:
        waves = [wave.with_row_index("respondent") for wave in waves]
    options = {"columns": ["a", "b", "c"], "id": "respondent" if numbered else None}
    open_review(waves[0], **options).label(range(30), "outlier")
    assert_untouched(open_review(waves[1], **options))
    assert len(open_review(waves[0].sort("b"), **options).confirmed) == 30


@pytest.mark.parametrize("count", [3, 12])
def test_two_folders_that_each_hold_a_black_frame(count):
    for seed, folder in enumerate(map(Path, ["monday", "tuesday"])):
        folder.mkdir()
        stack = np.random.default_rng(seed).integers(60, 200, (count, 16, 16), np.uint8)
        stack[0] = 0
        for number, pixels in enumerate(stack):
            Image.fromarray(pixels).save(folder / f"{number}.png")
    ow.Review(ow.screen_images("monday")).label(0, "outlier")
    assert_untouched(ow.Review(ow.screen_images("tuesday")))


@pytest.fixture
def year():
    days = pd.date_range("2024-01-01", periods=366)
    frame = pd.DataFrame(np.random.default_rng(0).normal(50, 2, (366, 2)), days, ["a", "b"])
    frame.loc[["2024-01-10", "2024-07-10"]] = 0.0
    return frame


@pytest.mark.parametrize("index", ["dates", "numbers", "none"])
def test_a_row_is_not_taken_for_its_twin(year, open_review, index):
    if index != "dates":
        year = year.reset_index(drop=True)
    review = open_review(year)
    review.label(9, "outlier")
    review.label(191, "normal")
    later = year.iloc[100:].reset_index(drop=True) if index == "none" else year.iloc[100:]
    reopened = open_review(later)
    assert reopened.confirmed == []
    assert "not in this data" in reopened.notes[0]
    if index == "dates":
        assert reopened.labels.select("row", "verdict").rows() == [(91, "normal")]
        assert open_review(year[::-1]).confirmed == [365 - 9]


def test_a_stream_with_no_stable_order_goes_by_id(open_review, monkeypatch):
    monkeypatch.setattr(scan, "CELLS_HELD_WHOLE", 1000)
    flow = np.random.default_rng(0).normal(size=20_000)
    flow[1234] = 90
    pl.DataFrame({"id": np.arange(20_000), "flow": flow}).write_parquet("flow.parquet")
    query = pl.scan_parquet("flow.parquet").unique("id")
    review = open_review(query, id="id")
    review.label(review.queue(1), "outlier")
    assert review.labels["id"].to_list() == ["1234"]
    for one in (review, open_review(query, id="id")):
        assert set(range(20_000)) - set(one.cleaned().collect()["id"]) == {1234}
    with pytest.raises(ow.InputError, match="id="):
        open_review(query)
    with pytest.raises(ow.InputError, match="repeated"):
        open_review(pl.concat([query, query.filter(id=7)]), id="id")


@pytest.mark.parametrize("name", ["audit.csv", "audit.xlsx", "audit.parquet", None])
@pytest.mark.parametrize("id", [None, "day", "number"])
def test_an_audit_without_ids_finds_its_rows_after_sorting(plant, open_review, name, id):
    plant = plant.with_columns(number=(pl.row_index() + 1) % 80)
    first = open_review(plant, "first.jsonl")
    first.label([3, 7], "outlier")
    second = open_review(plant.sort("heat"), "second.jsonl", id=id)
    assert second.import_labels(first.export(name) if name else first.labels) == 2
    assert set(plant["day"]) - set(second.cleaned()["day"]) == {"day 3", "day 7"}


@pytest.mark.parametrize("dropped", [[], ["fingerprint"]])
def test_an_audit_of_other_rows_is_refused(plant, open_review, dropped):
    first = open_review(plant, "first.jsonl")
    first.label(3, "outlier")
    second = open_review(plant.with_columns(pl.col("flow") + 1), "second.jsonl")
    with pytest.raises(ow.InputError, match="Nothing was imported"):
        second.import_labels(first.audit().drop(dropped))
    assert second.import_labels(first.labels.select("row", "verdict")) == 1


@pytest.mark.parametrize("labels", [None, "mine.jsonl"])
@pytest.mark.parametrize("id", [None, "day"])
def test_undo_leaves_last_months_verdicts(plant, open_review, labels, id):
    plant.write_csv("latest.csv")
    open_review("latest.csv", labels, id=id).label([3, 7], "outlier")
    plant.with_columns(pl.col("flow", "count", "heat") + 1).write_csv("latest.csv")
    review = open_review("latest.csv", labels, id=id)
    assert not review.can_undo
    assert review.undo() == []
    assert open_review(plant, labels, id=id).confirmed == [3, 7]


def test_undo_on_a_subset_retracts_only_what_it_reports(plant, open_review):
    open_review(plant).label([3, 7, 60], "outlier")
    subset = open_review(plant[30:])
    assert subset.undo() == [30]
    assert open_review(plant).confirmed == [3, 7]
    assert subset.redo() == [30]
    assert open_review(plant).confirmed == [3, 7, 60]


def test_undoing_a_settlement_leaves_each_reviewer_one_verdict(plant, open_review):
    a, b = open_review(plant, reviewer="a"), open_review(plant, reviewer="b")
    a.label(3, "outlier")
    b.settle(3, "normal")
    a.label(3, "unsure")
    b.undo()
    assert a.labels.select("reviewer", "verdict").rows() == [("a", "unsure")]


def calendar(seed, size=400):
    """A shop's daily sales, which are nil on the same holiday as every other shop's."""
    days = pd.date_range("2023-01-01", periods=size)
    sales = np.random.default_rng(seed).poisson(3, size) + 10
    sales[40] = 0
    layout = {"number": range(size), "day": days, "month": days.month, "name": days.day_name()}
    return pd.DataFrame(layout | {"hours": np.arange(size) * 0.5, "sales": sales})


@pytest.mark.parametrize("id", [None, "day", "number"])
@pytest.mark.parametrize("size", [60, 400])
def test_a_shared_calendar_does_not_make_two_tables_one(open_review, id, size):
    first = open_review(calendar(0, size), id=id)
    first.label([40, *range(20)], "outlier")
    for seed in range(1, 4):
        other = open_review(calendar(seed, size), id=id)
        assert_untouched(other)
        assert id or other.stale.is_empty()
        assert other.path != first.path
    assert open_review(calendar(0, size)[25:], id=id).confirmed == [15]


def test_another_file_with_the_same_ids_and_one_column_shows_nothing(open_review):
    for seed in range(2):
        calendar(seed).to_csv(f"{seed}.csv", index=False)
    open_review("0.csv", id="day").label(40, "outlier")
    assert not open_review("1.csv", id="day").states.any()


def test_stale_verdicts_of_a_look_alike_are_in_force_only_once_merged(open_review):
    first = open_review(calendar(0), id="day")
    first.label(40, "outlier")
    second = open_review(calendar(1), id="day")
    second.label(0, "normal")
    assert open_review(calendar(1), id="day").confirmed == []
    second.merge(first.path)
    assert (second.confirmed, second.stale.height) == ([40], 0)


@pytest.mark.parametrize("yes", [1, 10, 50])
def test_equal_counts_of_yes_and_no_do_not_make_two_tables_one(open_review, yes):
    def answers(seed):
        return pl.DataFrame({"passed": np.random.default_rng(seed).permutation(100) < yes})

    row = answers(0)["passed"].arg_true()[0]
    open_review(answers(0)).label(row, "outlier")
    assert_untouched(open_review(answers(1)))
    assert open_review(answers(0)).confirmed == [row]


@pytest.mark.parametrize("size", [30, 300])
def test_a_column_of_few_values_is_known_when_cut_or_extended(open_review, size):
    scores = pl.DataFrame({"score": np.random.default_rng(0).integers(1, 10, 3 * size)})
    scores[size - 2, "score"] = 77
    open_review(scores[:size]).label(size - 2, "outlier")
    assert open_review(scores).confirmed == [size - 2]
    assert open_review(scores[9:size]).confirmed == [size - 11]
    assert_untouched(open_review(scores[size:]))


def test_a_day_of_one_cycle_is_not_found_in_the_weeks_of_another(open_review):
    def sensor(seed, size):
        noise = np.random.default_rng(seed).normal(0, 0.1, size)
        return pl.DataFrame({"T": (5 * np.sin(np.arange(size) / 24 * 2 * np.pi) + noise).round()})

    open_review(sensor(0, 20)).label(range(20), "outlier")
    assert_untouched(open_review(sensor(1, 500)))


@pytest.mark.parametrize("size", [100, 1000])
@pytest.mark.parametrize("steps", [[0, 1, 1], [0, *[1] * 9], [1, 2], [-0.5, -0.5, -1]])
def test_two_meters_that_pass_the_same_numbers_are_not_one(open_review, steps, size):
    def meter(seed):
        return pl.DataFrame({"kWh": np.random.default_rng(seed).choice(steps, size).cumsum()})

    open_review(meter(0)).label(range(20, 40), "outlier")
    for seed in range(1, 6):
        assert_untouched(open_review(meter(seed)))
    assert len(open_review(meter(0)).confirmed) == 20
    assert len(open_review(meter(0)[10:]).confirmed) == 20


def test_mostly_nil_counts_do_not_make_two_tables_one(open_review):
    def claims(seed):
        random = np.random.default_rng(seed)
        sizes = random.integers(1, 50, 400)
        return pd.DataFrame({"claims": np.where(random.random(400) < 0.9, 0, sizes)})

    open_review(claims(25)).label(np.flatnonzero(claims(25)["claims"]), "outlier")
    for seed in range(1, 25):
        assert_untouched(open_review(claims(seed)))


def test_a_meter_that_climbs_evenly_is_known_again(open_review):
    meter = pd.DataFrame({"number": range(60), "total": [*range(100, 159), 9000]})
    open_review(meter).label(59, "outlier")
    assert open_review(meter[10:]).confirmed == [49]
