"""The user's own kind of object again, with rows dropped and cells replaced."""

from collections.abc import Mapping
from copy import copy
from itertools import compress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .frames import is_from
from .names import name_of

Mask = NDArray[np.bool_]
Edit = tuple[NDArray[np.intp], NDArray[np.float64]]
Edits = Mapping[int, Edit]


def _whole(values: NDArray[np.float64], old: Any) -> NDArray[np.float64]:
    """Round away from the old values, so that a clipped integer lands inside its fence."""
    return np.where(np.asarray(old, dtype=np.float64) > values, np.floor(values), np.ceil(values))


def _objects(values: NDArray[np.float64], *, text: bool) -> list[Any]:
    return [None if value != value else str(value) if text else value for value in values.tolist()]


def _edit_polars(cells: pl.Series, edit: Edit) -> pl.Series:
    rows, values = edit
    if cells.dtype.is_integer():
        values = _whole(values, cells.gather(rows).to_numpy())
    new = pl.Series(values, nan_to_null=True)
    if isinstance(cells.dtype, pl.Categorical | pl.Enum):
        new = new.cast(pl.String)
    positions = np.arange(len(cells))
    positions[rows] = len(cells) + np.arange(len(rows))
    return pl.concat([cells, new.cast(cells.dtype)]).gather(positions)


def _edit_array(cells: NDArray[Any], edit: Edit) -> NDArray[Any]:
    """An edited copy. Plain integers cannot hold a blank, so they become floats if one is due."""
    rows, values = edit
    blank = np.isnan(values)
    if cells.dtype.kind in "biu":
        values = _whole(values, cells[rows])
    if isinstance(cells, np.ma.MaskedArray):
        cells = cells.copy()
        cells[rows] = np.ma.MaskedArray(np.where(blank, 0, values), blank)
        return cells
    kind = cells.dtype.kind
    widened = object if kind in "US" else np.float64 if kind in "biu" and blank.any() else None
    cells = cells.astype(widened or cells.dtype)
    cells[rows] = values
    return cells


def _edit_pandas(column: Any, edit: Edit) -> Any:
    """The edited values. Plain integers become pandas' nullable integers if a blank is due."""
    import pandas as pd

    rows, values = edit
    cells, dtype = column.array.copy(), column.dtype
    if isinstance(dtype, pd.SparseDtype):
        return pd.arrays.SparseArray(_edit_array(np.asarray(cells), edit), dtype=dtype)
    if dtype.kind in "iu":
        values = _whole(values, column.iloc[rows].to_numpy(dtype=np.float64, na_value=np.nan))
        if isinstance(dtype, np.dtype) and np.isnan(values).any():
            cells = pd.array(column.to_numpy(), copy=True)
    if isinstance(cells, pd.arrays.NumpyExtensionArray) and isinstance(dtype, np.dtype):
        return _edit_array(column.to_numpy(), (rows, values))
    text = isinstance(dtype, pd.StringDtype) or dtype.kind == "U"
    cells[rows] = pd.array(_objects(values, text=text), dtype=None if text else "Float64").astype(
        cells.dtype
    )
    return cells


def _rebuild_pandas(native: Any, keep: Mask, edits: Edits) -> Any:
    import pandas as pd

    def edited(column: Any, edit: Edit) -> Any:
        cells = _edit_pandas(column, edit)
        return pd.Series(cells, index=native.index, name=column.name, dtype=cells.dtype)

    if native.ndim == 1:
        return (edited(native, edits[0]) if edits else native).iloc[keep].copy()
    result = native.copy(deep=False)
    for position, edit in edits.items():
        result.isetitem(position, edited(native.iloc[:, position], edit))
    return result.iloc[keep].copy()


def _edit_arrow(cells: Any, edit: Edit) -> Any:
    return _edit_polars(pl.Series(cells), edit).rechunk().to_arrow().cast(cells.type)


def _rebuild_array(native: NDArray[Any], keep: Mask, edits: Edits) -> NDArray[Any]:
    if fields := native.dtype.names:
        new = {fields[at]: _edit_array(native[fields[at]], edit) for at, edit in edits.items()}
        result = native.astype([(name, new.get(name, native[name]).dtype) for name in fields])
        for name, cells in new.items():
            result[name] = cells
        return result[keep]
    if not edits:
        return native[keep]
    if native.ndim == 1:
        return _edit_array(native, edits[0])[keep]
    cells = np.concatenate([rows * native.shape[1] + at for at, (rows, _) in edits.items()])
    values = np.concatenate([values for _, values in edits.values()])
    return _edit_array(native.reshape(-1), (cells, values)).reshape(native.shape)[keep]


def _rebuild_list(native: Any, names: list[str], keep: Mask, edits: Edits) -> Any:
    items = [copy(item) for item in native]
    for position, (rows, values) in edits.items():
        for row, value in zip(rows.tolist(), _objects(values, text=False), strict=True):
            item = items[row]
            if isinstance(item, Mapping):
                key = next((key for key in item if name_of(key) == names[position]), None)
                items[row] = {**item, key: value} if key is not None else item
            elif isinstance(item, list | tuple | np.ndarray):
                cells = [*item[:position], value, *item[position + 1 :]]
                kind = np.array if isinstance(item, np.ndarray) else type(item)
                items[row] = getattr(item, "_make", kind)(cells)
            else:
                items[row] = value
    return (tuple if isinstance(native, tuple) else list)(compress(items, keep))


def rebuild(native: Any, names: list[str], keep: Mask, edits: Edits) -> Any:
    """`native` with `edits`, keyed by column position, and only the rows in `keep`."""
    if isinstance(native, pl.DataFrame):
        edited = (_edit_polars(native.to_series(at), edit) for at, edit in edits.items())
        return native.with_columns(edited).filter(pl.Series(keep))
    if isinstance(native, pl.Series):
        return (_edit_polars(native, edits[0]) if edits else native).filter(pl.Series(keep))
    if is_from(native, "pandas", "DataFrame", "Series"):
        return _rebuild_pandas(native, keep, edits)
    if is_from(native, "pyarrow", "Table", "RecordBatch"):
        for at, edit in edits.items():
            native = native.set_column(at, native.field(at), _edit_arrow(native.column(at), edit))
        return native.filter(keep)
    if is_from(native, "pyarrow", "Array", "ChunkedArray"):
        return (_edit_arrow(native, edits[0]) if edits else native).filter(keep)
    if isinstance(native, np.ndarray):
        return _rebuild_array(native, keep, edits)
    if isinstance(native, Mapping):
        return {
            key: rebuild(cells, names, keep, {0: edits[at]} if at in edits else {})
            for at, (key, cells) in enumerate(native.items())
        }
    return _rebuild_list(native, names, keep, edits)
