"""The largest table that is held in memory."""

from ..errors import InputError

MAX_ROWS = 100_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 1_000_000_000
MAX_TEXT_BYTES = 4_000_000_000
MAX_WORKBOOK_BYTES = 2_000_000_000
MAX_SHEET_CELLS = 200_000_000

_STREAM = "Save it as Parquet and pass the path, or pass a polars LazyFrame: both go in batches."


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limits. Call it before anything of that size is allocated."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Select fewer columns, or transpose it if each column is an item."
        )
    if rows > MAX_ROWS:
        raise InputError(f"The table has {rows:,} rows; the limit is {MAX_ROWS:,}. {_STREAM}")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows of {columns:,} columns; "
            f"the limit is {MAX_CELLS:,} cells. {_STREAM}"
        )


def check_bytes(size: int, limit: int) -> None:
    """Refuse a file whose content, once unpacked, is past `limit`."""
    if size > limit:
        raise InputError(f"The file holds more than the limit of {limit / 1e9:g} GB. {_STREAM}")
