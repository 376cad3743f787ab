import threading
import weakref
from queue import SimpleQueue

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from benchmarks.review_yield import adbench_sets, rare_digits, review_yield
from outlier_widget.review.queue.learner import Learner


@pytest.fixture(scope="module")
def hidden():
    """Rows 0 to 29 are a mild cluster that the screening ranks far from the top."""
    random = np.random.default_rng(0)
    data = random.normal(size=(1500, 6))
    data[:30] = 1.1 + 0.2 * random.normal(size=(30, 6))
    return ow.screen(data)


def test_the_queue_starts_in_the_screenings_order_and_ends(plant, open_review):
    review = open_review(plant)
    assert review.queue(1000) == review.screening.rows.sort("rank")["row"].to_list()
    review.label(range(78), "normal")
    assert sorted(review.queue(10)) == [78, 79]
    review.label([78, 79], "unsure")
    assert review.queue(10) == review.queue(0) == []


def test_true_outliers_bring_their_like_forward_and_undo_reverses_it(hidden):
    review, rows = ow.Review(hidden), hidden.rows.clone()
    review.label(hidden.order[:2], "normal")
    before = review.queue(50)
    review.label([0, 1], "outlier")
    assert min(before[:10]) >= 30
    assert max(review.queue(10)) < 30
    review.undo()
    assert review.queue(50) == before
    assert hidden.rows.equals(rows)


def test_strong_items_keep_their_lead_while_they_prove_true():
    data = np.random.default_rng(0).normal(size=(500, 4))
    data[:4] = [[30, 0, 0, 0], [25, 0, 0, 0], [0, -12, 0, 0], [3.5, 0, 0, 0]]
    review = ow.Review(ow.screen(data))
    review.label([0, 1], "outlier")
    assert review.queue(2) == [2, 3]


def test_learning_can_be_switched_off(hidden):
    review = ow.Review(hidden, learn=False)
    review.label(0, "outlier")
    assert review.queue(20) == review.upcoming(20) == hidden.order[:20].tolist()


def test_a_reopened_review_resumes_in_the_same_order(hidden):
    review = ow.Review(hidden)
    for verdict in ["outlier", "unsure", *["normal"] * 8]:
        review.label(review.queue(1), verdict)
        assert ow.Review(hidden).queue(1500) == review.queue(1500)
    assert len(set(review.queue(1500))) == 1490


def test_a_verdict_does_not_wait_for_the_learner(hidden, monkeypatch):
    go, learnt, order = threading.Event(), threading.Event(), Learner.order
    monkeypatch.setattr(Learner, "order", lambda *given: go.wait(20) and order(*given))
    review = ow.Review(hidden)
    review.observe(lambda items: len(items) or learnt.set())
    review.label([0, 1], "outlier")
    assert review.upcoming(5) == hidden.order[:5].tolist()
    review.label(hidden.order[0], "normal")
    assert review.upcoming(5) == hidden.order[1:6].tolist()
    go.set()
    assert learnt.wait(20)
    assert review.queue(5) == review.upcoming(5) != hidden.order[1:6].tolist()


def test_a_large_table_is_learnt_from_a_bounded_part(monkeypatch):
    screening = ow.screen(np.random.default_rng(0).normal(size=(200_000, 3)))
    review, asked, features = ow.Review(screening), [], screening.features
    monkeypatch.setattr(screening, "features", lambda at: asked.append(len(at)) or features(at))
    review.label(screening.order[:50_000], "normal")
    review.label(screening.order[50_000], "outlier")
    queue = review.queue(100)
    assert screening.rank[queue].min() > 50_001
    assert sum(asked) < 30_000
    assert ow.Review(screening).queue(100) == queue


@pytest.mark.parametrize(
    "data",
    [
        [3, 2, 3, 4, 999],
        np.repeat([[1.5, 2.5], [3.5, 7.0], [9.0, 1.0]], [300, 2, 1], axis=0),
        np.random.default_rng(0).normal(size=(40, 300)),
        [[1.5, np.nan], [2.5, np.inf], [4.0, 1.0], [np.nan, 3.0], [8.0, 2.0], [3.0, 7.0]],
    ],
)
def test_awkward_tables_are_reviewed_to_the_end(data):
    review = ow.Review(ow.screen(data))
    for _ in range(10):
        review.label(review.queue(1), "normal")
    assert len(review.queue(1000)) == max(0, len(data) - 10)


def test_more_like_this_finds_the_cluster(hidden):
    similar = ow.Review(hidden).similar(5, 15)
    assert similar[0] == 5
    assert len(set(similar)) == 15
    assert max(similar) < 30


def test_learning_finds_a_rare_digit_that_the_ranking_misses():
    data, truth = rare_digits([8])
    assert review_yield(data, truth, learn=False) < 0.3
    assert review_yield(data, truth) > 0.7


def test_the_yield_on_adbench_holds(reference_data):
    yields = [review_yield(data, truth) for _, data, truth in adbench_sets(reference_data)]
    assert len(yields) == 10
    assert np.mean(yields) >= 0.85


def test_a_dropped_review_is_freed_at_once(hidden):
    review = ow.Review(hidden)
    review.label(0, "outlier")
    review.queue(1)
    alive = weakref.ref(review)
    del review
    assert alive() is None


def test_exploring_finds_a_cluster_in_the_middle_of_the_data():
    random = np.random.default_rng(0)
    data = random.standard_t(4, (2000, 8))
    data[:100] = random.normal(0, 0.25, (100, 8)) + random.choice([-0.6, 0.6], 8)
    truth = np.arange(2000) < 100
    assert review_yield(data, truth, learn=False) < 0.05
    assert review_yield(data, truth) > 0.4


def test_the_queue_learns_which_kind_of_finding_is_real(monkeypatch):
    """Two kinds that nothing else tells apart: they alternate along one tail."""
    screening = ow.screen(np.r_[np.linspace(0, 1, 2000), np.linspace(50, 90, 40)])
    findings_of = screening.findings_of
    kind = (pl.col("item") % 2).cast(pl.String)
    monkeypatch.setattr(
        screening, "findings_of", lambda at: findings_of(at).with_columns(kind=kind)
    )
    review = ow.Review(screening)
    for row in range(2015, 2025):
        review.label(row, "outlier" if row % 2 else "normal")
    assert review.queue(1)[0] % 2
    for row in range(2015, 2025):
        review.label(row, "normal" if row % 2 else "outlier")
    assert not review.queue(1)[0] % 2


def test_one_thread_learns_from_every_verdict(hidden):
    """A kernel keeps a heap and a socket for each thread that it has seen."""
    review, threads = ow.Review(hidden), SimpleQueue()
    review.observe(lambda items: len(items) or threads.put(threading.current_thread()))
    seen = set()
    for row in range(3):
        review.label(row, "outlier")
        review.upcoming(1)
        seen.add(threads.get(timeout=20))
    assert len(seen) == 1
