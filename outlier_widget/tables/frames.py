"""Other libraries' frames and arrays: a private snapshot, and the same data in polars."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError
from ..stats.arrays import copy_columns
from .names import framed, name_of, refuse_repeats, unnamed
from .size import check_size


def is_from(data: object, library: str, *classes: str) -> bool:
    """`isinstance`, without importing a library that the user has not."""
    module = sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, name) for name in classes))


def _from_objects(name: str, cells: Sequence[Any]) -> pl.Series:
    """Python objects as numbers or dates if they all are, and otherwise as text."""
    cells = [None if isinstance(cell, float) and cell != cell else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) <= 1 and not any(issubclass(kind, Decimal | Mapping | list) for kind in kinds):
        with suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            if (series := pl.Series(name, cells)).dtype != pl.Object:
                return series
    if all(issubclass(kind, Real | Decimal) for kind in kinds):
        return pl.Series(name, [None if cell is None else float(cell) for cell in cells])
    return pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)


def _from_array(name: str, values: NDArray[Any]) -> pl.Series:
    if isinstance(values, np.ma.MaskedArray):
        hidden = np.flatnonzero(np.ma.getmaskarray(values))
        return _from_array(name, np.array(values.data)).scatter(hidden, None)
    kind = values.dtype.kind
    if kind not in "biufMm":
        return _from_objects(name, values.tolist())
    if kind == "f" and values.itemsize not in (4, 8):
        values = values.astype(np.float64)
    if kind in "Mm" and np.datetime_data(values.dtype)[0] not in ("ms", "us", "ns"):
        values = values.astype(f"{kind}8[us]")
    return pl.Series(name, values.astype(values.dtype.newbyteorder("="), copy=False))


def _zone_name(zone: Any) -> str:
    """The name of a zoneinfo, pytz or dateutil zone, or of a fixed offset of whole hours."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if name := name or str(getattr(zone, "_filename", "")).rpartition("zoneinfo/")[2]:
        return "UTC" if name.startswith("/") else name
    hours = (zone.utcoffset(None) or timedelta()) / timedelta(hours=1)
    # The Etc zones count westward.
    return f"Etc/GMT{-hours:+.0f}" if hours.is_integer() and hours and -12 <= hours <= 14 else "UTC"


def from_pandas_column(name: str, column: Any) -> pl.Series:
    """A pandas Series or Index in polars, whether or not pyarrow is installed."""
    import pandas as pd

    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_array(name, column.to_numpy())
    if isinstance(dtype, pd.CategoricalDtype):
        labels = from_pandas_column(name, dtype.categories)
        codes = pl.Series(column.array.codes).replace(-1, None)
        cells = labels.gather(codes)
        return cells if labels.dtype.is_temporal() else cells.cast(pl.String).cast(pl.Categorical)
    if isinstance(dtype, pd.DatetimeTZDtype):
        moments = _from_array(name, column.array.tz_convert(None).to_numpy())
        return moments.dt.replace_time_zone("UTC").dt.convert_time_zone(_zone_name(dtype.tz))
    if isinstance(dtype, pd.PeriodDtype):
        return _from_array(name, column.array.to_timestamp().to_numpy())
    if isinstance(dtype, pd.SparseDtype):
        return _from_array(name, np.asarray(column))
    if getattr(dtype, "storage", None) == "pyarrow":
        return pl.Series(name, column.array.__arrow_array__())
    gaps = np.asarray(column.isna())
    if dtype.kind in "biuf":
        filled = column.to_numpy(dtype=dtype.numpy_dtype, na_value=0)
        return _from_array(name, np.ma.MaskedArray(filled, gaps))
    return _from_objects(
        name, [None if gap else cell for gap, cell in zip(gaps, column.tolist(), strict=True)]
    )


def pandas_columns(items: Iterable[Any], unlabelled: Callable[[int], str]) -> list[pl.Series]:
    """From pairs of a label and a column. One with no label is named by its position."""
    return [
        from_pandas_column(unlabelled(at) if label is None else name_of(label), column)
        for at, (label, column) in enumerate(items)
    ]


def nested_columns(native: Any) -> list[pl.Series]:
    """A pandas frame's columns of lists or dicts, which are screened as text, in their own type."""
    found = []
    for label, column in native.items() if is_from(native, "pandas", "DataFrame") else ():
        filled = column.dropna() if column.dtype == object else ()
        if len(filled) and all(isinstance(cell, list | dict | np.ndarray) for cell in filled):
            cells = column.where(column.notna(), None)
            plain = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in cells]
            with suppress(TypeError, ValueError, pl.exceptions.PolarsError):  # of mixed types
                found.append(pl.Series(name_of(label), plain))
    return found


def _assemble(columns: Sequence[pl.Series]) -> pl.DataFrame:
    refuse_repeats(column.name for column in columns)
    for column in columns:
        if len(column) != len(columns[0]):
            raise InputError(
                f"Column {column.name!r} has {len(column):,} values but {columns[0].name!r} has "
                f"{len(columns[0]):,}. Give every column the same length."
            )
    return framed(columns)


def _snapshot_pandas(data: Any) -> tuple[Any, pl.DataFrame]:
    check_size(len(data), data.shape[1] if data.ndim == 2 else 1)
    # From pandas 3 on, a shallow copy makes the user's next edit copy the data first.
    native = data.copy(deep=int(sys.modules["pandas"].__version__.split(".")[0]) < 3)
    items = native.items() if data.ndim == 2 else [(native.name, native)]
    return native, _assemble(pandas_columns(items, unnamed))


def _snapshot_array(data: NDArray[Any]) -> tuple[Any, pl.DataFrame]:
    if data.ndim not in (1, 2) or (data.dtype.names and data.ndim != 1):
        raise InputError(
            f"A table is a 1-D or 2-D array, but this one has shape {data.shape}. "
            "Reshape it to rows × columns, or use screen_images for images."
        )
    check_size(len(data), data.shape[1] if data.ndim == 2 else len(data.dtype.names or "1"))
    # Transposing in cache-sized slices is several times faster than numpy's own copy.
    plain = type(data) is np.ndarray and data.ndim == 2 and data.dtype == np.float64
    native: NDArray[Any] = copy_columns(data).T if plain else data.copy(order="F")
    if data.dtype.names:
        return native, _assemble([_from_array(name, native[name]) for name in data.dtype.names])
    grid = native if isinstance(native, np.ma.MaskedArray) else np.asarray(native)
    columns = grid.T if data.ndim == 2 else [grid]
    return native, _assemble([_from_array(unnamed(at), cells) for at, cells in enumerate(columns)])


def _from_any_column(name: str, cells: Any) -> pl.Series:
    if isinstance(cells, pl.Series):
        return cells.alias(name)
    if is_from(cells, "pandas", "Series", "Index"):
        return from_pandas_column(name, cells.copy())
    if isinstance(cells, np.ndarray) and cells.ndim == 1:
        return _from_array(name, cells.copy())
    if isinstance(cells, list | tuple | range):
        return _from_objects(name, cells)
    raise InputError(f"Column {name!r} is a {type(cells).__name__}. Give a list of values.")


def _snapshot_mapping(data: Mapping[Any, Any]) -> tuple[Any, pl.DataFrame]:
    longest = max((len(cells) for cells in data.values() if hasattr(cells, "__len__")), default=0)
    check_size(longest, len(data))
    frame = _assemble([_from_any_column(name_of(key), cells) for key, cells in data.items()])
    return {key: copy(cells) for key, cells in data.items()}, frame


def _snapshot_list(data: Sequence[Any]) -> tuple[Any, pl.DataFrame]:
    nested = len(data) > 0 and isinstance(data[0], Mapping | list | tuple | np.ndarray)
    check_size(len(data), len(data[0]) if nested else 1)
    if not nested:
        return copy(data), _assemble([_from_objects(unnamed(0), data)])
    rows = [copy(row) for row in data]
    if all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        columns = [_from_objects(name_of(key), [row.get(key) for row in rows]) for key in keys]
        return type(data)(rows), _assemble(columns)  # type: ignore[call-arg]
    for at, row in enumerate(rows):
        if not isinstance(row, list | tuple | np.ndarray) or len(row) != len(rows[0]):
            raise InputError(f"Row {at} does not have {len(rows[0])} values as the first row has.")
    names = getattr(rows[0], "_fields", None) or map(unnamed, range(len(rows[0])))
    columns = list(map(_from_objects, names, zip(*rows, strict=True)))
    return type(data)(rows), _assemble(columns)  # type: ignore[call-arg]


def snapshot(data: Any) -> tuple[Any, pl.DataFrame]:
    """A copy of `data` that later edits cannot reach, and its columns in polars."""
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        check_size(*data.shape)
        return data.clone(), data.clone()
    if isinstance(data, pl.Series):
        check_size(len(data), 1)
        return data.clone(), data.to_frame(data.name or unnamed(0))
    if is_from(data, "pandas", "DataFrame", "Series"):
        return _snapshot_pandas(data)
    if is_from(data, "pyarrow", "Table", "RecordBatch"):
        check_size(*data.shape)
        return data, _assemble(list(map(pl.Series, data.schema.names, data.columns)))
    if is_from(data, "pyarrow", "Array", "ChunkedArray"):
        check_size(len(data), 1)
        return data, pl.Series(unnamed(0), data).to_frame()
    if isinstance(data, np.ndarray):
        return _snapshot_array(data)
    if isinstance(data, Mapping):
        return _snapshot_mapping(data)
    if isinstance(data, list | tuple):
        return _snapshot_list(data)
    if hasattr(data, "__arrow_c_stream__"):
        return snapshot(pl.DataFrame(data))
    if hasattr(data, "__array__") or isinstance(data, range):
        return _snapshot_array(np.asarray(data))
    raise InputError(
        f"A {type(data).__name__} is not a table. Pass a file's path, a polars, pandas or Arrow "
        "frame, an array, or a dict of lists."
    )
