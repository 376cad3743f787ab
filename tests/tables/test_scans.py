from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from outlier_widget.dataset import NewCells
from outlier_widget.errors import InputError
from outlier_widget.tables import load_table, read_table
from outlier_widget.tables.scan import HeldRows, should_stream

EXECUTOR = ThreadPoolExecutor(1)
LOTS = pl.DataFrame({"x": [1.5, 2.5, 3.5], "lot": ["007", "1.10", "7"], "year": [2023, 2024, 2024]})
MANY = pl.DataFrame({"id": np.arange(200_000), "x": np.arange(200_000) / 2})


@pytest.fixture
def parts(tmp_path):
    paths = []
    for x, lot, year in LOTS.rows():
        paths.append(tmp_path / "parts" / f"lot={lot}" / f"year={year}" / "0.parquet")
        pl.DataFrame({"x": [x]}).write_parquet(paths[-1], mkdir=True)
    return paths


def held(scan, positions):
    frame = scan.gather(np.array(positions), "")
    return HeldRows(frame, frame, scan=scan, positions=np.array(positions))


def test_partitions_are_read_and_saved_as_they_are_spelt(parts, tmp_path):
    assert_frame_equal(read_table("parts"), LOTS)
    load_table("parts").save("kept", [True, True, False], {})
    assert_frame_equal(read_table("kept"), LOTS[:2])
    assert (tmp_path / "kept" / "lot=007" / "year=2023").is_dir()


def test_a_list_of_parts_keeps_its_partitions_and_is_saved_whole(parts):
    rows = held(should_stream(parts, None), [1, 2])
    rows.save("all.parquet", [False, True], {"x": NewCells(np.array([1]), pl.Series(["9"]))})
    assert read_table("all.parquet").rows() == [(1.5, "007", 2023), (9, "7", 2024)]
    with pytest.raises(InputError, match="overwrite the input"):
        rows.save(parts[2], [True, True], {})


def test_a_delta_folder_is_refused_with_the_remedy(parts, tmp_path):
    (tmp_path / "parts" / "_delta_log").mkdir()
    for data in ("parts", "parts/lot=7", parts):
        with pytest.raises(InputError, match=r"deleted rows.*scan_delta"):
            should_stream(data, None)


def test_a_query_with_no_stable_order_needs_an_id():
    query = MANY.lazy().unique("id")
    with pytest.raises(InputError, match="another order"):
        should_stream(query, EXECUTOR)
    rows = held(should_stream(query, EXECUTOR, "id"), [5, 150_000])
    edits = {"x": NewCells(np.array([1]), pl.Series([-1.0]))}
    cleaned = rows.cleaned([False, True], edits).collect()
    assert set(MANY["id"]) - set(cleaned["id"]) == {rows.frame["id"][0]}
    assert cleaned.filter(x=-1)["id"].to_list() == [rows.frame["id"][1]]


def test_a_query_that_keeps_its_order_is_left_alone():
    query = MANY.reverse().lazy().unique("id", maintain_order=True)
    assert should_stream(query, EXECUTOR, "id").query is query


def test_a_query_that_draws_other_rows_each_time_is_refused():
    with pytest.raises(InputError, match="other rows each time"):
        should_stream(MANY.lazy().with_columns(pl.col("x").shuffle()), EXECUTOR, "id")


def test_ids_are_checked_across_batches(tmp_path):
    MANY.write_parquet("a.parquet")
    MANY[7:8].write_parquet("b.parquet")
    with pytest.raises(InputError, match="repeated values: '7'"):
        should_stream(["a.parquet", "b.parquet"], None, "id")
