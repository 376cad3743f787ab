"""Reviewing a table of which only a sample is held."""

import numpy as np
import polars as pl
import pytest

from outlier_widget.screening.streams import sample as stream_sample
from outlier_widget.screening.streams import streaming
from outlier_widget.tables import scan as lazy


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(lazy, "CELLS_HELD_WHOLE", 1000)
    monkeypatch.setattr(stream_sample, "SAMPLE_CELLS", 1000)
    monkeypatch.setattr(streaming, "WORST_CELLS", 1000)
    data = pl.DataFrame(np.random.default_rng(0).uniform(size=(30_000, 2)), ["flow", "heat"])
    data[29_990, "flow"] = 50.0
    return data


def test_a_table_too_large_to_hold_keeps_its_row_numbers(open_review, large):
    data = large
    review = open_review(data.lazy())
    assert review.screening.size < data.height
    assert review.queue(1) == [29_990]
    review.label(29_990, "outlier")
    assert open_review(data.lazy()).confirmed == open_review(data).confirmed == [29_990]
    assert review.cleaned().collect().equals(data.filter(pl.col("flow") < 50))
    assert review.audit()["row"][0] == 29_990


@pytest.mark.parametrize("how", ["drop", "blank", "clip"])
def test_verdicts_on_rows_outside_the_sample_are_acted_on(open_review, large, how):
    whole = open_review(large)
    whole.label([*range(20), 29_990], "outlier")
    whole.label(range(10, 30), "normal")
    whole.label(range(30, 40), "outlier", column="heat")
    sampled = open_review(large.lazy())
    assert 0 < sampled.labels.height < whole.labels.height
    cleaned, expected = sampled.cleaned(how).collect(), whole.cleaned(how)
    np.testing.assert_allclose(cleaned.to_numpy(), expected.to_numpy(), rtol=0.05)


@pytest.mark.parametrize("id", [None, "tag"])
def test_rows_outside_the_sample_are_found_however_their_text_is_padded(open_review, large, id):
    data = large.with_columns(tag=pl.format("no {} ", pl.int_range(pl.len())))
    reviewed = data.with_columns(pl.col("tag").str.strip_chars())
    open_review(reviewed, "verdicts.jsonl", id=id).label(range(20), "outlier")
    sampled = open_review(data.lazy(), "verdicts.jsonl", id=id)
    assert sampled.labels.height < 20
    assert sampled.cleaned().collect().equals(data[20:])
