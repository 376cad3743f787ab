from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.review import STATE_BITS, State

HOWS = ["drop", "blank", "clip", "impute"]


def changes(before, after):
    """The new value of each cell that differs."""
    return {
        (row, name): after[row, name]
        for name in before.columns
        for row in before[name].ne_missing(after[name]).arg_true()
    }


@pytest.mark.parametrize("how", HOWS)
def test_corrections_of_any_type_apply_under_every_how(plant, open_review, how):
    plant = plant.with_columns(on=pl.date(2024, 1, 1) + pl.duration(days=pl.row_index()))
    review = open_review(plant)
    review.correct(3, "flow", 50.05)
    review.correct([11, 7], "count", ["125", 120])
    review.correct(5, "day", "day five")
    review.correct(5, "on", date(2030, 1, 2))
    review.correct(6, "heat", None)
    expected = {(3, "flow"): 50.05, (11, "count"): 125, (7, "count"): 120, (6, "heat"): None}
    expected |= {(5, "day"): "day five", (5, "on"): date(2030, 1, 2)}
    for one in (review, open_review(plant)):
        assert one.cleaned(how).schema == plant.schema
        assert changes(plant, one.cleaned(how)) == expected
    assert review.progress().corrected == 5
    assert {3, 5, 6, 7, 11}.isdisjoint(review.queue(80))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((7, "count", 1.5), "cannot hold"),
        ((7, "count", "many"), "cannot hold"),
        ((7, "cont", 1), "Choose from"),
        (([7, 8], "count", [1, 2, 3]), "one for each"),
        ((7, "day"), "Give the value"),
        ((7,), "which column"),
    ],
)
def test_a_bad_correction_records_nothing(plant, open_review, arguments, message):
    review = open_review(plant)
    with pytest.raises(ow.InputError, match=message):
        review.correct(*arguments)
    assert not review.path.exists()


def test_imputing_and_accepting_the_suggestion_give_the_findings_values(plant, open_review):
    imputed, accepted = open_review(plant, "a.jsonl"), open_review(plant, "b.jsonl")
    imputed.label([3, 11], "outlier")
    accepted.correct([3, 11], "flow")
    accepted.correct(11, "count")
    new = changes(plant, imputed.cleaned("impute"))
    assert new.keys() == {(3, "flow"), (11, "flow"), (11, "count")}
    found = imputed.screening.findings.drop_nulls("column").filter(pl.col("row") != 7)
    for row, name, expected in found.select("row", "column", "expected").rows():
        assert new[row, name] == pytest.approx(float(expected), abs=1)
    assert [new[3, "flow"], new[11, "count"]] == pytest.approx([50, 120], rel=0.2)
    assert changes(plant, accepted.cleaned()) == pytest.approx(new, abs=1)


def test_the_later_of_a_correction_and_a_verdict_says_if_the_row_stays(plant, open_review):
    review = open_review(plant)
    review.label(11, "outlier")
    review.correct(11, "flow", 49.5)
    assert review.states[11] & STATE_BITS == State.CORRECTED
    assert changes(plant, review.cleaned()) == {(11, "flow"): 49.5, (11, "count"): None}
    review.label(11, "outlier")
    assert review.cleaned().height == 79
    review.undo(), review.undo(), review.undo()
    assert review.cleaned().equals(plant)


def test_differing_corrections_are_a_dispute_until_settled(plant, open_review):
    first, second = open_review(plant, "a.jsonl"), open_review(plant, "b.jsonl", "second")
    first.correct([3, 11], "flow", 50)
    second.correct([3, 11], "flow", ["50.0", 51])
    first.merge(second.path)
    assert first.conflicts.select("row", "new_value").rows() == [(11, "50.0"), (11, "51.0")]
    assert changes(plant, first.cleaned()) == {(3, "flow"): 50}
    first.correct([3, 11], "flow", [50, 52], settle=True)
    assert changes(plant, first.cleaned()) == {(3, "flow"): 50, (11, "flow"): 52}
    assert first.labels["reviewer"].to_list().count("second") == 1


@pytest.mark.parametrize("keep_the_correction", [True, False])
def test_correcting_a_colleagues_false_alarm_is_a_dispute(plant, open_review, keep_the_correction):
    review = open_review(plant)
    review.correct(3, "flow", 50)
    open_review(plant, reviewer="second").label(3, "normal")
    assert review.cleaned().equals(plant)
    assert review.progress().disputes.tolist() == [3]
    if keep_the_correction:
        review.correct(3, "flow", 50, settle=True)
    else:
        review.settle(3, "normal", only_disputed=True)
    assert review.conflicts.is_empty()
    assert review.cleaned()[3, "flow"] == (50 if keep_the_correction else 500.5)


def test_clipping_leaves_a_category_alone(plant, open_review):
    review = open_review(plant)
    review.label(3, "outlier", column="day")
    assert review.cleaned("clip").equals(plant)
    assert changes(plant, review.cleaned("blank")) == {(3, "day"): None}


def test_saving_changes_only_the_ruled_lines(plant, open_review):
    plant = plant.with_columns(zip=pl.lit("02139"), version=pl.lit("1.10"))
    plant.write_csv("plant.csv", separator=";", line_terminator="\r\n")
    original = Path("plant.csv").read_bytes()
    review = open_review("plant.csv")
    review.save_cleaned("clean.csv")
    review.correct(3, "flow", 50.05)
    review.label(7, "outlier")
    lines = original.replace(b"500.5", b"50.05").splitlines(keepends=True)
    assert review.save_cleaned("clean.csv").read_bytes() == b"".join(lines[:8] + lines[9:])
    for one in (review, open_review(pd.read_csv("plant.csv", sep=";"))):
        with pytest.raises(ow.InputError, match="would overwrite"):
            one.save_cleaned("plant.csv")
    assert Path("plant.csv").read_bytes() == original


def test_a_spike_is_imputed_from_its_season_and_a_gap_harms_no_row(open_review):
    hours = np.delete(np.arange(1500), slice(900, 960))
    truth = 20 + 5 * np.sin(hours * 2 * np.pi / 24)
    heat = truth + np.random.default_rng(0).normal(0, 0.2, len(hours))
    heat[500] = 60
    at = pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, "h")
    data = pl.DataFrame({"at": at, "heat": heat})
    review = open_review(data, time="at")
    assert set(review.queue(2)) == {500, 900}
    review.label([500, 900], "outlier")
    imputed = changes(data, review.cleaned("impute"))
    assert imputed == {(500, "heat"): pytest.approx(truth[500], abs=0.7)}
    assert review.cleaned().height == data.height - 1


def test_blanking_the_sizeless_diamonds_empties_only_their_zeros(open_review, reference_data):
    data = ow.read_table(reference_data / "known-errors" / "diamonds.csv.gz")
    zeros = {(row, name): None for name in "xyz" for row in (data[name] == 0).arg_true()}
    review = open_review(data)
    review.label({row for row, _ in zeros}, "outlier")
    assert len(zeros) == 35
    assert changes(data, review.cleaned("blank")) == zeros


def test_a_duration_is_imputed_and_previewed(open_review):
    seconds = np.random.default_rng(0).normal(600, 30, 200).round()
    seconds[1] = 3 * 86_400
    review = open_review(pd.DataFrame({"wait": pd.to_timedelta(seconds, "s")}))
    review.label(1, "outlier")
    imputed = review.cleaned("impute")["wait"].dt.total_seconds()
    assert imputed[1] == pytest.approx(600, abs=30)
    assert review.preview("impute")["mean_after"].item() == pytest.approx(imputed.mean())


def test_an_arrays_column_goes_by_its_position(open_review):
    review = open_review(np.random.default_rng(0).normal(size=(50, 3)))
    review.correct(np.int64(4), np.int64(1), np.float32(0.25))
    assert review.cleaned()[4, 1] == 0.25


@pytest.mark.parametrize("id", [None, "^day$"])
def test_names_that_look_like_patterns_take_verdicts(plant, open_review, id):
    data = plant.with_columns(site=pl.Series(["north", "south "] * 40), code=pl.nth(2).cast(str))
    data.columns = [f"^{name}$" for name in data.columns]
    review = open_review(data, id=id)
    review.label(3, "outlier")
    for name, value in {"^site$": "east", "^flow$": 50.5, "^code$": "7"}.items():
        review.correct(7, name, value)
    cleaned = open_review(data, id=id).cleaned()
    assert cleaned.row(6) == ("day 7", 50.5, 4000, plant["heat"][7], "east", "7")
    assert pl.read_csv(review.save_cleaned("cleaned.csv")).shape == cleaned.shape == (79, 6)
    assert review.audit()["old_value"].count() == 3


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_file_with_names_that_look_like_patterns_reads_as_any_other(plant, open_review, suffix):
    flow = plant["flow"].round(2).cast(str).scatter(3, "see note")
    data = plant.with_columns(flow, site=pl.Series(["north", "south"] * 40)).to_pandas()
    cleaned = []
    for name, table in {"plain": data, "odd": data.rename(columns="^{}$".format)}.items():
        write = table.to_csv if suffix == "csv" else table.to_excel
        write(f"{name}.{suffix}", index=False)
        review = open_review(f"{name}.{suffix}")
        review.label(3, "outlier")
        cleaned.append(review.cleaned())
    assert cleaned[1].columns == [f"^{name}$" for name in data.columns]
    assert cleaned[1].rows() == cleaned[0].rows()


def test_calling_a_corrected_row_normal_takes_the_correction_back(plant, open_review):
    review = open_review(plant)
    review.correct(3, "flow", 50.05)
    review.label(3, "normal")
    assert review.cleaned().equals(plant)
    review.undo()
    assert changes(plant, review.cleaned()) == {(3, "flow"): 50.05}


def test_withdrawing_from_a_row_removes_its_only_verdict_a_correction(plant, open_review):
    review = open_review(plant)
    review.correct([3, 11], "flow", 50.05)
    review.label(11, "unsure")
    review.withdraw([3, 11])
    assert review.labels.select("row", "column").rows() == [(11, "flow")]


def test_a_colleague_who_agrees_that_a_row_is_wrong_does_not_drop_its_correction(
    plant, open_review
):
    first, second = open_review(plant), open_review(plant, reviewer="second")
    first.correct(3, "flow", 50.05)
    second.label(3, "outlier")
    assert changes(plant, first.cleaned()) == {(3, "flow"): 50.05}
    second.settle(3, "outlier")
    assert first.confirmed == [3]


@pytest.mark.parametrize("blank", [pd.NA, pd.NaT, np.datetime64("NaT", "s")])
def test_any_librarys_blank_blanks_a_cell(plant, open_review, blank):
    review = open_review(plant)
    review.correct(3, "day", blank)
    review.correct(3, "flow", blank)
    assert changes(plant, review.cleaned()) == {(3, "day"): None, (3, "flow"): None}


def test_a_repeated_row_that_is_confirmed_for_a_wrong_cell_is_mended(plant, open_review):
    more = pl.DataFrame(np.random.default_rng(1).normal(size=(80, 3)))
    twice = plant.drop("day").hstack(more)[[*range(80), 3]]
    review = open_review(twice)
    assert review.screening.duplicates["row"].to_list() == [3, 80]
    review.label([3, 80], "outlier")
    assert changes(twice, review.cleaned("blank")) == {(3, "flow"): None, (80, "flow"): None}


def test_blanking_an_empty_cell_is_no_change(plant, open_review):
    review = open_review(plant.with_columns(plant["heat"].clone().scatter(5, None)))
    review.label([5, 6], "outlier", column="heat")
    assert review.preview().filter(column="heat")["changed"].item() == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda review: review.annotate(3, note="would be lost"),
        lambda review: review.queue(None),
        lambda review: review.similar(3, 2.5),
        lambda review: review.export(None),
        lambda review: review.save_cleaned(None),
        lambda review: review.correct([1, 2], "count", [1, [2]]),
    ],
)
def test_a_call_that_cannot_be_done_says_why(plant, open_review, call):
    with pytest.raises(ow.InputError):
        call(open_review(plant))


@pytest.mark.parametrize("name", ["audit.csv", "audit.xlsx", "audit.parquet"])
def test_a_correction_to_a_blank_outlasts_an_export(plant, open_review, name):
    review, other = open_review(plant), open_review(plant, "other.jsonl")
    review.correct(3, "flow", None)
    other.import_labels(review.export(name))
    assert changes(plant, other.cleaned("impute")) == {(3, "flow"): None}
