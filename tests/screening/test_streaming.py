import gc
import os
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import outlier_widget as ow
from outlier_widget.screening.streams import sample as stream_sample
from outlier_widget.screening.streams import streaming
from outlier_widget.tables import scan as lazy
from tests.screening.samples import plant

ROWS = 60_000
WILD = [5, 9, 31_234, ROWS - 1]


@pytest.fixture
def frame():
    frame = plant(ROWS).with_columns(serial=pl.int_range(ROWS), valve=pl.lit(4.0))
    frame[31_234, "valve"] = 7000
    frame[ROWS - 1, "heat"] = -50
    frame[44_444, "lot"] = "rare"
    frame[44_444, "flow"] = 400
    frame[44_444, "heat"] = 20
    frame[44_444, "load"] = 7
    frame.write_parquet("plant.parquet", row_group_size=7000)
    return frame


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(lazy, "CELLS_PER_BATCH", 1)


@pytest.fixture
def too_large(monkeypatch, small_batches):
    monkeypatch.setattr(lazy, "CELLS_HELD_WHOLE", 1000)
    monkeypatch.setattr(stream_sample, "SAMPLE_CELLS", 1)
    monkeypatch.setattr(streaming, "WORST_CELLS", 1)


def test_every_row_is_scored_and_the_sample_is_stated(frame, too_large):
    screening = ow.screen("plant.parquet", id="tag", by="lot")
    assert screening.size < 10_000
    assert "All 60,000 rows were scored" in screening.sampling
    rows = screening.rows
    assert rows["id"].equals(frame["tag"])
    assert rows.filter("flagged")["row"].to_list() == WILD
    assert screening.counts.flagged == 4
    assert rows.sort("rank")["score"].is_sorted(descending=True)
    assert sorted(screening.rows_of(screening.order[:4])) == WILD
    assert screening.cells["row"].to_list() == [5, 31_234, ROWS - 1]
    assert screening.columns["outliers"].sum() == 3
    assert not screening.columns.filter(column="serial")["screened"].any()
    assert screening.explain(ROWS - 1)["column"][0] == "heat"


def test_verdicts_name_the_right_rows(frame, too_large):
    query = pl.scan_parquet("plant.parquet")
    review = ow.Review(ow.screen(query, id="tag", by="lot"), labels="verdicts.jsonl")
    assert sorted(review.queue(4)) == WILD
    review.label(ROWS - 1, "outlier")
    assert review.labels.select("row", "id").rows() == [(ROWS - 1, f"unit-{ROWS - 1}")]
    assert review.cleaned().collect().equals(frame[:-1])
    blanked = review.cleaned("blank").collect()
    assert blanked["heat"].is_null().arg_true().to_list() == [ROWS - 1]
    assert blanked.drop("heat").equals(frame.drop("heat"))


def test_limits_stream_a_large_batch(frame, too_large):
    limits = ow.screen(frame, by="lot").limits()
    assert_frame_equal(limits.apply("plant.parquet").rows, limits.apply(frame).rows)


def test_a_small_query_is_screened_whole(frame):
    assert ow.screen(frame.lazy()).rows.equals(ow.screen(frame).rows)


def test_a_list_of_files_is_one_table(frame):
    frame[:25_000].write_parquet("first.parquet")
    frame[25_000:].write_parquet("second.parquet")
    assert ow.screen(["first.parquet", "second.parquet"]).rows.equals(ow.screen(frame).rows)


def test_an_executor_gives_the_local_result(frame, small_batches):
    with ThreadPoolExecutor(2) as executor:
        spread = ow.screen("plant.parquet", id="tag", by="lot", executor=executor)
    local = ow.screen(frame, id="tag", by="lot")
    for name in ("rows", "cells", "columns"):
        assert_frame_equal(getattr(spread, name), getattr(local, name))


def test_a_dask_cluster_gives_the_local_result_though_a_worker_dies(frame, too_large):
    from distributed import Client, LocalCluster

    marker = Path("died").absolute()

    def die_once(work, *arguments):
        if not marker.exists():
            marker.touch()
            os._exit(1)
        return work(*arguments)

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        executor, submitted = client.get_executor(), []

        class Unlucky:
            def submit(self, *call):
                submitted.append(call)
                return executor.submit(*((die_once, *call) if len(submitted) == 4 else call))

        spread = ow.screen("plant.parquet", by="lot", executor=Unlucky())
    local = ow.screen("plant.parquet", by="lot")
    assert marker.exists()
    assert spread.counts == local.counts
    assert np.array_equal(spread.rank, local.rank)
    assert spread.rows.equals(local.rows)


def test_rare_codes_and_sparse_columns_are_judged_as_in_memory(frame, too_large):
    frame[[100, 20_000, 40_000, 50_000], "load"] = -9999
    assay = np.full(ROWS, np.nan)
    assay[30_000:30_040] = np.random.default_rng(0).normal(5, 1, 40)
    frame = frame.with_columns(assay=assay)
    streamed, whole = ow.screen(frame.lazy(), by="lot"), ow.screen(frame, by="lot")
    assert streamed.sentinels.rows() == whole.sentinels.rows() == [("load", -9999, 4, True)]
    assert_frame_equal(*(s.columns.filter(column="assay") for s in (streamed, whole)))


def test_text_cells_and_copies_cover_rows_that_are_not_held(too_large):
    values = np.random.default_rng(0).normal(size=(ROWS, 4))
    values[1:12_000:2] = values[:12_000:2]
    texts = pl.Series(values[:, 0]).cast(pl.String).scatter(np.arange(20_000, ROWS, 20), "n/c")
    frame = pl.DataFrame(values).with_columns(column_0=texts)
    streamed = ow.screen(frame.lazy())
    assert streamed.text_cells["row"].to_list() == list(range(20_000, ROWS, 20))
    copies = streamed.duplicates.sort("row")
    assert copies["row"].to_list() == list(range(12_000))
    assert copies.filter("keep")["row"].to_list() == list(range(0, 12_000, 2))


def test_a_pattern_too_rare_for_the_sample_can_be_accepted(too_large):
    rng, rare = np.random.default_rng(0), [101, 102, 104]
    towns = pl.Series(rng.choice(["Boston", "Denver", "Seattle"], ROWS)).scatter(rare, "Seatle")
    query = pl.LazyFrame({"town": towns, "size": rng.uniform(size=ROWS)})
    first = ow.screen(query)
    assert first.findings["row"].to_list() == rare
    assert not np.isin(rare, stream_sample.sample_rows(first.dataset.scan, 0)).any()
    assert first.with_settings(accepted=rare[:1]).counts.flagged == 3
    accepted = first.with_settings(accepted=rare)
    assert accepted.counts.flagged == 0
    assert accepted.limits().apply(query.head(200).collect()).counts.flagged == 0


def test_a_dropped_screening_frees_its_arrays_without_a_garbage_collection(frame):
    gc.disable()
    try:
        first = ow.screen(frame)
        second = first.with_settings(threshold="iqr")
        order = weakref.ref(first._data.by_content[0])
        del first
        assert second.rows.height == ROWS
        assert order() is not None
        del second
        assert order() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("threads", [False, True])
def test_copies_are_found_across_batches(frame, too_large, threads):
    site = pl.when(pl.int_range(ROWS) > 50_000).then(pl.lit("annex")).otherwise(pl.lit("main"))
    table = frame.drop("tag", "serial").with_columns(site=site)
    table = pl.concat([table, table[[20, 20, 40_000]]])
    with ThreadPoolExecutor(2) as pool:
        streamed = ow.screen(table.lazy(), by="lot", executor=pool if threads else None)
    sets = streamed.duplicates.group_by("group").agg("row", "keep").drop("group").rows()
    assert sorted(sets) == [
        ([20, ROWS, ROWS + 1], [True, False, False]),
        ([40_000, ROWS + 2], [True, False]),
    ]
    assert streamed.patterns.filter(kind="duplicate")["count"].to_list() == [5]
    assert streamed.reasons(streamed.items_of([20]))[0].startswith("2 other rows")
