import numpy as np
import polars as pl
import pytest

import outlier_widget as ow


@pytest.fixture
def plant():
    """Eighty days. Row 3 has a wild flow, row 7 a wild count, and row 11 both."""
    random = np.random.default_rng(0)
    flow, count = random.normal(50, 2, 80).round(2), random.integers(100, 140, 80)
    flow[[3, 11]], count[[7, 11]] = [500.5, -300.25], [4000, 5000]
    days = [f"day {number}" for number in range(80)]
    heat = random.normal(20, 1, 80).round(2)
    return pl.DataFrame({"day": days, "flow": flow, "count": count, "heat": heat})


@pytest.fixture
def open_review():
    def open_review(data, labels=None, reviewer="first", **options):
        return ow.Review(ow.screen(data, **options), labels, reviewer)

    return open_review


@pytest.fixture
def verdicts():
    """A review's verdicts by row, or by another column of `labels`."""
    return lambda review, key="row": dict(review.labels.select(key, "verdict").iter_rows())


@pytest.fixture
def team(plant, open_review):
    first = open_review(plant, "first.verdicts.jsonl", id="day")
    second = open_review(plant.reverse(), "second.verdicts.jsonl", "second", id="day")
    first.label([3, 7], "outlier")
    second.label(79 - 3, "outlier")
    second.label(79 - 7, "normal")
    return first, second
