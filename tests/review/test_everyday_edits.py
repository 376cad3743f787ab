"""A verdict stays in force while its values do, and is otherwise stale: it never vanishes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

RULED = {"u3": "outlier", "u7": "normal"}


@pytest.fixture(params=[40, 600])
def orders(request):
    random, size = np.random.default_rng(0), request.param
    frame = pd.DataFrame(
        {
            "id": [f"u{number}" for number in range(size)],
            "when": pd.date_range("2024-01-01", periods=size).strftime("%m/%d/%Y"),
            "site": random.choice(["north", "south"], size),
            "price": random.normal(50, 2, size).round(3),
            "weight": random.normal(20, 1, size).round(3),
        }
    )
    frame.loc[3, "price"] = 500.125
    return frame


IN_FORCE = {
    "to_datetime": lambda data: data.assign(when=pd.to_datetime(data["when"])),
    "upper": lambda data: data.assign(site=data["site"].str.upper()),
    "upper ids": lambda data: data.assign(id=data["id"].str.upper()),
    "float32": lambda data: data.astype({"price": "float32"}),
    "all float32, sorted": lambda data: data.astype(
        {"price": "float32", "weight": "float32"}
    ).sort_values("weight"),
    "drop and sort": lambda data: data.drop(columns="when").sort_values("weight"),
    "upper and filter": lambda data: data.assign(site=data["site"].str.upper())[: len(data) // 2],
}
STALE = {
    "round": lambda data: data.assign(price=data["price"].round(1)),
    "round all": lambda data: data.round(1),
    "recomputed": lambda data: data.assign(weight=data["weight"] * 2.2),
    "drop and sort": lambda data: data.drop(columns="weight").sort_values("price"),
    "rename and sort": lambda data: data.rename(columns={"weight": "kg"}).sort_values("price"),
}


def reopened(open_review, data, change, columns=slice(None)):
    first = open_review(data.loc[:, columns], id="id")
    for id, verdict in RULED.items():
        first.label(ids=id, verdict=verdict, note="checked")
    return open_review(change(data.loc[:, columns]), id="id")


def by_id(frame):
    return {id.lower(): verdict for id, verdict in frame.select("id", "verdict").rows()}


@pytest.mark.parametrize("change", IN_FORCE)
def test_the_same_values_keep_a_verdict_in_force(orders, open_review, change):
    review = reopened(open_review, orders, IN_FORCE[change])
    assert by_id(review.labels) == RULED
    assert review.notes == ()


@pytest.mark.parametrize("change", STALE)
def test_other_values_make_it_stale_until_one_step_confirms_all(orders, open_review, change):
    review = reopened(open_review, orders, STALE[change])
    assert by_id(review.stale) == RULED
    assert review.confirmed == []
    assert "stale" in review.notes[0]
    assert review.confirm_stale() == 2
    assert by_id(review.labels) == RULED
    assert set(review.labels["note"]) == {"checked"}
    assert review.stale.is_empty()
    review.undo()
    assert by_id(review.stale) == RULED


@pytest.mark.parametrize("change", ["round", "round all"])
def test_a_table_of_one_rounded_column_is_known_again(orders, open_review, change):
    review = reopened(open_review, orders, STALE[change], ["id", "price"])
    assert by_id(review.stale) == RULED


@pytest.mark.parametrize("recomputed", [np.log, lambda price: price - price.shift(fill_value=0)])
def test_a_lone_column_recomputed_makes_its_verdicts_stale(orders, open_review, recomputed):
    before = orders[["id", "price"]]
    after = before.assign(price=recomputed(before["price"]))
    review = reopened(open_review, before, lambda _: after)
    assert (by_id(review.stale), review.confirmed) == (RULED, [])
    assert review.confirm_stale() == 2
    for data in (after, before):
        again = open_review(data, id="id")
        assert (by_id(again.labels), again.notes) == (RULED, ())


def test_a_verdict_on_a_cell_is_about_that_cell_alone(orders, open_review):
    open_review(orders, id="id").correct(3, "price", 50.0125)
    assert open_review(STALE["recomputed"](orders), id="id").cleaned()["price"][3] == 50.0125
    assert open_review(STALE["round"](orders), id="id").cleaned()["price"][3] == 500.1


@pytest.mark.parametrize("id", [None, "id"])
@pytest.mark.parametrize("word", [".", "missing", "N/A", "nil"])
def test_a_word_for_missing_reads_alike_in_a_file_and_a_frame(orders, open_review, word, id):
    orders = orders.astype({"weight": object})
    orders.loc[3, "weight"] = word
    orders.to_csv("orders.csv", index=False)
    open_review("orders.csv", id=id).label(3, "outlier")
    assert open_review(pd.read_csv("orders.csv"), id=id).confirmed == [3]


def test_a_renamed_id_column_still_names_the_rows(orders, open_review, verdicts):
    open_review(orders, id="id").label(ids="u3", verdict="outlier")
    renamed = orders.rename(columns={"id": "order"}).sort_values("weight")
    assert verdicts(open_review(renamed, id="order"), "id") == {"u3": "outlier"}


def test_durations_are_the_same_typed_or_written(orders, open_review):
    typed = orders.assign(wait=pd.to_timedelta((orders["weight"] * 30).round(), unit="s"))
    typed.to_csv("orders.csv", index=False)
    open_review(typed, id="id").label(3, "outlier")
    open_review("orders.csv", id="id").label(7, "outlier")
    assert open_review(typed, id="id").confirmed == [3, 7]
    assert open_review("orders.csv", id="id").confirmed == [3, 7]
    longer = typed.assign(wait=typed["wait"] + pd.Timedelta(seconds=1))
    assert open_review(longer, id="id").stale["row"].to_list() == [3, 7]


@pytest.mark.parametrize("change", ["drop and sort", "rename and sort"])
def test_with_no_id_a_sorted_and_changed_table_is_told_of_its_verdicts(orders, open_review, change):
    first = open_review(orders)
    first.label(3, "outlier")
    assert first.path.name in " ".join(open_review(STALE[change](orders)).notes)


@pytest.mark.parametrize("padded", [1, 9])
@pytest.mark.parametrize("order", [1, -1])
def test_spaces_round_text_do_not_part_a_file_from_its_frame(open_review, padded, order):
    prices = np.random.default_rng(0).normal(50, 5, 100).round(2)
    rows = [f"{price},{'WD ' if at % 10 < padded else 'New'}" for at, price in enumerate(prices)]
    Path("sales.csv").write_text("\n".join(["price,type", *rows]))
    first, second = ["sales.csv", pd.read_csv("sales.csv")][::order]
    open_review(first).label([9, 10], "outlier")
    assert open_review(second).confirmed == [9, 10]


def test_format_1_named_a_frames_rows_with_their_spaces(open_review):
    sales = {"price": [at * 37 % 101 / 4 for at in range(100)], "type": ["WD ", "New"] * 50}
    stored = Path(__file__).parent / "fixtures/format-1-padded.jsonl"
    Path("v.jsonl").write_bytes(stored.read_bytes())
    assert open_review(sales, "v.jsonl").confirmed == [4, 5]
