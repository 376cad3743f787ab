"""The user's own kind of object again, with rows dropped and cells replaced."""

from collections.abc import Mapping
from copy import copy
from itertools import compress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..support.arrays import Bools
from .frames import from_pandas_column, is_from
from .names import name_of, unpatterned
from .values.corrections import as_type_of

# Rows, and their new values in the type that the table's frame gives the column.
Edit = tuple[NDArray[np.int64], pl.Series]
EditsByPosition = Mapping[int, Edit]


def edited(cells: pl.Series, edit: Edit) -> pl.Series:
    rows, values = edit
    positions = np.arange(len(cells))
    positions[rows] = len(cells) + np.arange(len(rows))
    both = pl.concat([unpatterned(cells).cast(values.dtype), values])
    return both.gather(positions).alias(cells.name)


def _edit_array(cells: NDArray[Any], edit: Edit) -> NDArray[Any]:
    """An edited copy. Plain integers cannot hold a blank, so they become floats if one is due."""
    rows, values = edit
    kind, blank = cells.dtype.kind, values.is_null().to_numpy()
    masked = isinstance(cells, np.ma.MaskedArray)
    widened = np.float64 if kind in "biu" and blank.any() and not masked else cells.dtype
    cells = cells.astype(object if kind in "US" else widened)
    filled = values.drop_nulls()
    cells[rows[~blank]] = filled.to_list() if kind in "OUS" else filled.to_numpy()
    if blank.any():
        cells[rows[blank]] = np.ma.masked if masked else None
    return cells


def _edit_categories(column: Any, edit: Edit) -> Any:
    rows, values = edit
    cells = column.array.copy()
    labels = from_pandas_column(str(column.name), cells.categories)
    known = dict(zip(labels.cast(pl.String), cells.categories, strict=True))
    text = values.cast(pl.String)
    typed = as_type_of(labels.gather(pl.Series(cells.codes).replace(-1, None)), text, rows)
    new = [known.get(*pair) for pair in zip(text, typed, strict=True)]
    fresh = [label for label in dict.fromkeys(new) if label is not None]
    cells = cells.add_categories([label for label in fresh if label not in cells.categories])
    cells[rows] = new
    return cells


def _edit_pandas(column: Any, edit: Edit) -> Any:
    """The edited values. Plain integers and booleans become nullable if a blank is due."""
    import pandas as pd

    rows, values = edit
    cells, dtype = column.array.copy(), column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _edit_categories(column, edit)
    if isinstance(dtype, pd.SparseDtype):
        return pd.arrays.SparseArray(_edit_array(np.asarray(cells), edit), dtype=dtype)
    if isinstance(dtype, np.dtype):
        if dtype.kind not in "biu" or not values.has_nulls():
            return _edit_array(column.to_numpy(), edit)
        cells = pd.array(column.to_numpy(), copy=True)
    cells[rows] = pd.array(values.to_list(), dtype=cells.dtype)
    return cells


def _rebuild_pandas(native: Any, keep: Bools, edits: EditsByPosition) -> Any:
    import pandas as pd

    def series(column: Any, edit: Edit) -> Any:
        cells = _edit_pandas(column, edit)
        return pd.Series(cells, index=native.index, name=column.name, dtype=cells.dtype)

    if native.ndim == 1:
        return (series(native, edits[0]) if edits else native).iloc[keep].copy()
    result = native.copy(deep=False)
    for position, edit in edits.items():
        result.isetitem(position, series(native.iloc[:, position], edit))
    return result.iloc[keep].copy()


def _edit_arrow(cells: Any, edit: Edit) -> Any:
    new = edited(pl.Series(cells), edit).rechunk()
    if isinstance(new.dtype, pl.Categorical | pl.Enum):
        return new.cast(pl.String).to_arrow().cast(cells.type.value_type).cast(cells.type)
    return new.to_arrow().cast(cells.type)


def _rebuild_array(native: NDArray[Any], keep: Bools, edits: EditsByPosition) -> NDArray[Any]:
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
    parts = [values for _, values in edits.values()]
    if native.dtype.kind == "O":
        values = pl.Series([value for part in parts for value in part], dtype=pl.Object)
    else:
        values = pl.concat(parts)
    return _edit_array(native.reshape(-1), (cells, values)).reshape(native.shape)[keep]


def _rebuild_list(native: Any, names: list[str], keep: Bools, edits: EditsByPosition) -> Any:
    items = [copy(item) for item in native]
    for position, (rows, values) in edits.items():
        for row, value in zip(rows.tolist(), values, strict=True):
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


def rebuild(native: Any, names: list[str], keep: Bools, edits: EditsByPosition) -> Any:
    """`native` with `edits`, keyed by column position, and only the rows in `keep`."""
    if isinstance(native, pl.DataFrame):
        result = native.clone()
        for at, edit in edits.items():
            result.replace_column(at, edited(native.to_series(at), edit))
        return result.filter(pl.Series(keep))
    if isinstance(native, pl.Series):
        return (edited(native, edits[0]) if edits else native).filter(pl.Series(keep))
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
