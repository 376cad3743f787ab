"""Chooses the rows of a table too large for memory on which to fit."""

import numpy as np
import polars as pl

from ...detectors.settings import Settings
from ...support.arrays import Ints
from ...tables import Table, numeric_columns
from ...tables.scan import Scan

SAMPLE_CELLS = 2_000_000  # more than any fit looks at, and a few times less than a batch
LEAST_HELD = 5_000  # of the sample, and of the worst rows, however wide the table
ROWS_PER_GROUP = 20  # so that the sample misses no group
CODE_REPEATS = 10  # of a column's extreme, enough to tell whether it is a missing-value code
LEAST_VALUES = 50  # a column with fewer in the sample is sparse


def sample_rows(scan: Scan, seed: int) -> Ints:
    if scan.fits_in_memory:
        return np.arange(scan.height)
    return np.unique(np.random.default_rng(seed).integers(scan.height, size=_sample_size(scan)))


def _sample_size(scan: Scan) -> int:
    return max(LEAST_HELD, SAMPLE_CELLS // scan.width)


def telling_rows(scan: Scan, by: list[str]) -> Ints:
    """Rows that chance would miss: extremes, a sparse column's values, and some of every group.

    Without them a column that is constant but for one wild value would be set aside, and a rare
    missing-value code would not repeat.
    """
    rows: list[int] = []
    allowance = max(1, LEAST_HELD // scan.width)
    extremes: dict[tuple[str, int], tuple[float, list[int]]] = {}
    filled: dict[str, tuple[int, list[int]]] = {}
    seen: pl.DataFrame | None = None
    for start, batch in scan.batches(scan.width, "Surveying"):
        for cells in batch.select(pl.selectors.numeric()):
            present = cells.is_not_nan() if cells.dtype.is_float() else cells.is_not_null()
            if not (count := int(present.sum())):
                continue
            total, firsts = filled.get(cells.name, (0, []))
            if len(firsts) < allowance:
                firsts += _first_true(present, allowance - len(firsts), start)
            filled[cells.name] = (total + count, firsts)
            for sign, value in ((-1, cells.min()), (1, cells.max())):
                reach = sign * float(value)  # type: ignore[arg-type]
                best, places = extremes.get((cells.name, sign), (reach, []))
                places = [] if reach > best else places
                if reach >= best and (wanted := min(CODE_REPEATS, allowance) - len(places)):
                    places += _first_true(cells == value, wanted, start)
                    extremes[cells.name, sign] = (reach, places)
        if by:
            table = Table(batch, batch)
            keys = pl.DataFrame({str(at): table.require(name, "by") for at, name in enumerate(by)})
            fresh = keys.with_row_index("row")
            if seen is not None:
                fresh = fresh.join(seen, on=keys.columns, how="anti", nulls_equal=True)
            fresh = fresh.sort("row").group_by(keys.columns).head(ROWS_PER_GROUP)
            rows += (fresh["row"].cast(pl.Int64) + start).to_list()
            new = fresh.select(keys.columns).unique()
            seen = new if seen is None else pl.concat([seen, new])
    for _, places in extremes.values():
        rows += places
    for total, firsts in filled.values():
        if total * _sample_size(scan) < LEAST_VALUES * scan.height:
            rows += firsts
    return np.array(rows, dtype=np.int64)


def _first_true(mask: pl.Series, count: int, start: int) -> list[int]:
    return [start + place for place in mask.arg_true().head(count)]


def counters(scan: Scan, sample: pl.DataFrame, settings: Settings) -> dict[str, str]:
    """A sample of a row counter no longer counts by ones, so the first rows are asked too."""
    head = scan.query.head(LEAST_HELD).collect()
    return {
        column.name: column.note
        for column in numeric_columns(Table(head, head), settings.columns)
        if column.note
        and column.values is not None
        and sample[column.name].is_sorted()
        and sample[column.name].n_unique() == sample.height
    }
