"""Rows with one cause take one decision, and each pattern's sentence is true."""

import re

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from tests.screening.samples import correlated, decisions, orders, vehicles


def two_modes(seed=0):
    values = correlated(1000, 4, seed)
    values[:150, 1] += 30
    return pl.DataFrame(values.round(3), schema=list("abcd"))


def long_tailed(seed=0):
    rng = np.random.default_rng(seed)
    return pl.DataFrame(
        {"income": rng.lognormal(8, 1.3, 3000).round(), "age": rng.normal(size=3000)}
    )


def with_zeros(seed=0):
    table = orders(seed=seed)
    return table.with_columns(table["weight"].clone().scatter(range(0, 600, 50), 0))


def with_slips(seed=0):
    table = orders(seed=seed)
    return table.with_columns(table["region"].clone().scatter(range(0, 600, 100), "Nrth"))


def in_cents(seed=0):
    table = orders(seed=seed)
    return table.with_columns(table["total"].clone().scatter(range(5), table["total"][:5] * 100))


CAUSES = {
    "separate group": two_modes,
    "outside fences": long_tailed,
    "zero for missing": with_zeros,
    "misspelt category": with_slips,
    "unexpected value": in_cents,
}


@pytest.mark.parametrize("kind", CAUSES)
def test_one_cause_takes_one_decision_and_stays_accepted(kind):
    table = CAUSES[kind]()
    screening = ow.screen(table)
    assert screening.patterns["kind"].to_list() == [kind]
    assert decisions(screening) == 1
    screening.limits().save("limits.json")
    again = ow.Limits.load("limits.json").apply(table)
    assert again.rows.drop("reason").equals(screening.rows.drop("reason"))
    accepted = screening.with_settings(accepted=screening.members(0))
    assert not accepted.flagged.any()
    accepted.limits().save("limits.json")
    assert ow.Limits.load("limits.json").apply(CAUSES[kind](seed=1)).flagged.sum() <= 1


@pytest.mark.parametrize(("make", "column"), [(two_modes, "b"), (long_tailed, "income")])
def test_a_group_or_a_tail_is_not_strong_and_its_sentence_counts_its_rows(make, column):
    table = make()
    screening = ow.screen(table)
    (sentence,) = screening.patterns["description"]
    count, least = re.fullmatch(rf"(\d+) rows have {column} of ([\d.]+) or more", sentence).groups()
    assert (table[column] >= float(least)).arg_true().to_list() == screening.members(0).tolist()
    assert int(count) == screening.flagged.sum()
    assert not screening.strong.any()


@pytest.mark.parametrize(
    ("make", "column", "value"),
    [(two_modes, "b", 45), (two_modes, "d", 9), (long_tailed, "income", 1e10)],
)
def test_a_member_that_is_odd_among_the_others_stands_alone_even_once_they_are_accepted(
    make, column, value
):
    table = make()
    table[3, column] = value
    screening = ow.screen(table)
    assert np.flatnonzero(screening.strong).tolist() == [3]
    assert screening.rows["pattern"][3] is None
    assert screening.explain(3)["column"][0] == column
    assert 3 not in screening.members(0)
    limits = screening.with_settings(accepted=screening.members(0)).limits()
    assert np.flatnonzero(limits.apply(table).flagged).tolist() == [3]


def test_a_group_that_a_category_accounts_for_is_no_finding():
    assert not ow.screen(vehicles(trucks=0.15)).flagged.any()


def test_zeros_that_another_column_explains_or_that_a_count_reaches_are_real():
    rng = np.random.default_rng(0)
    has = rng.random(800) < 0.8
    table = {
        "garage": np.where(has, "yes", "no"),
        "area": rng.normal(40, 6, 800).round() * has,
        "children": rng.poisson(2, 800),
        "rain": (rng.exponential(3, 800) * (rng.random(800) < 0.6)).round(1),
    }
    assert "zero for missing" not in ow.screen(table).findings["kind"]


def test_a_zero_does_not_excuse_another():
    sides = 5 + correlated(800, 3, rho=0.98) / 2
    sides[:6] = 0
    found = ow.screen(sides).findings.filter(kind="zero for missing")
    assert found.height == 18
    assert found["expected"].cast(pl.Float64).is_between(4, 6).all()


def test_a_repeated_row_is_a_duplicate_and_the_first_is_kept():
    table = orders(2000).with_columns(tip=correlated(2000, 1)[:, 0])
    screening = ow.screen(pl.concat([table, table[[4, 9, 9]]]))
    groups = (
        screening.duplicates.group_by("group").agg("row", "keep").sort(pl.col("row").list.min())
    )
    assert groups.drop("group").rows() == [
        ([4, 2000], [True, False]),
        ([9, 2001, 2002], [True, False, False]),
    ]
    assert screening.patterns["count"].to_list() == [5]
    assert decisions(screening) == 1


@pytest.mark.parametrize("width", [2, 6, 14])
def test_rows_that_chance_repeats_are_not_duplicates(width):
    table = pl.DataFrame((3 + correlated(3000, width, rho=0.97)).round())
    assert table.is_duplicated().any()
    assert ow.screen(table).duplicates.is_empty()


def test_a_later_batch_gets_its_slips_and_new_levels_named():
    limits = ow.screen(orders()).limits()
    batch = orders(4, seed=1).with_columns(region=pl.Series(["West", "Suoth", "Abroad", None]))
    assert limits.apply(batch).findings.select("row", "kind").rows() == [
        (1, "misspelt category"),
        (2, "unexpected category"),
    ]


def test_a_stream_finds_what_the_table_in_memory_does():
    table = pl.concat([with_slips(), with_zeros(seed=1)])
    table[7, "price"] *= 10
    assert (
        ow.screen(table.lazy())
        .findings.drop("reason")
        .equals(ow.screen(table).findings.drop("reason"))
    )


def test_neither_the_order_of_rows_nor_the_seed_changes_a_flag():
    table = pl.concat([with_zeros(), orders(9000, seed=1)]).with_columns(
        tip=np.exp(1.5 * correlated(9600, 1)[:, 0])
    )
    order, first = np.random.default_rng(0).permutation(9600), ow.screen(table)
    assert first.flagged.sum() > 50
    assert ow.screen(table[order], seed=5).score == pytest.approx(first.score[order], abs=1e-3)


def test_company_ratios_take_few_decisions(reference_data):
    screening = ow.screen(reference_data / "tables/company-ratios.csv")
    assert decisions(screening) <= 0.04 * screening.size
    assert screening.duplicates.height == 120


def test_shuffling_air_quality_changes_no_flag(reference_data):
    first = ow.screen(reference_data / "tables/air-quality.csv")
    table, order = first.dataset.frame, np.random.default_rng(0).permutation(first.size)
    assert np.array_equal(ow.screen(table[order]).flagged, ow.screen(table).flagged[order])


def test_shuffling_a_wide_sparse_table_changes_no_score():
    rng = np.random.default_rng(0)
    values = (rng.random((4500, 64)) < 0.02) * rng.lognormal(0, 1.5, (4500, 64)).round(1)
    values[:, 1::4] = rng.standard_t(4, (4500, 16)) + rng.normal(size=(4500, 1))
    first, order = ow.screen(values).rows, rng.permutation(4500)
    np.testing.assert_allclose(ow.screen(values[order]).rows["score"], first["score"][order], 1e-4)


def amounts(rng, size, nil):
    """Skewed amounts that begin well above zero, and are zero in the `nil` rows."""
    return np.where(nil, 0, 20 + rng.gamma(2, 80, size)).round(1)


def columns_with_empty_zeros(table):
    return set(ow.screen(table).findings.filter(kind="zero for missing")["column"])


def test_ingredients_that_are_often_left_out_are_not_missing():
    rng = np.random.default_rng(0)
    table = {name: amounts(rng, 900, rng.random(900) < 0.4) for name in ("ash", "slag")}
    assert not columns_with_empty_zeros(table | {"water": rng.normal(180, 20, 900)})


def test_measurements_that_are_often_skipped_together_are_missing():
    rng = np.random.default_rng(0)
    haste = rng.random(900)
    table = {"fold": amounts(rng, 900, haste < 0.3), "serum": amounts(rng, 900, haste < 0.5)}
    assert columns_with_empty_zeros(table) == {"fold", "serum"}


def test_a_nil_elsewhere_excuses_only_a_zero_that_is_nearly_in_reach():
    rng = np.random.default_rng(0)
    idle = np.arange(600) < 15
    table = {
        "errors": np.where(idle, 0, rng.poisson(2.5, 600)),
        "catches": amounts(rng, 600, idle),
        "pressure": np.where(idle, 0, rng.normal(1013, 8, 600)),
    }
    assert columns_with_empty_zeros(table) == {"pressure"}


def test_a_few_finer_values_do_not_make_a_rounded_zero_missing():
    miles = np.random.default_rng(0).exponential(1.5, 3000).round(1)
    miles[:3] = 0.51, 0.79, 1.02
    assert not columns_with_empty_zeros({"miles": miles})


def test_the_top_rung_of_a_ladder_is_no_separate_group():
    rng = np.random.default_rng(0)
    rungs, shares = [1, 10, 20, 100, 500, 1000, 5000, 10_000], [10, 10, 20, 20, 8, 12, 5, 15]
    staff = rng.choice(rungs, 3000, p=np.divide(shares, 100))
    table = {"staff": staff, "pay": rng.normal(60, 10, 3000), "age": rng.normal(40, 8, 3000)}
    assert ow.screen(table).counts.flagged < 10
    table["staff"] = np.where(staff == 10_000, 99_000, staff)
    assert ow.screen(table).flagged[staff == 10_000].all()


def test_the_few_amounts_of_a_column_of_zeros_take_one_decision():
    values = correlated(4000, 4)
    values[:, 3] = 0
    values[:12, 3] = np.linspace(200, 700, 12)
    screening = ow.screen(values)
    assert screening.flagged[:12].all()
    assert (screening.counts.strong, screening.decisions) == (0, 1)
