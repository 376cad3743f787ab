"""What the views call an item, and which of its columns they show."""

import numpy as np
import polars as pl

from ..screening import Screening
from ..support.arrays import Floats, Ints
from ..tables.names import unpatterned
from ..tables.values.spelling import plain_text
from .common import Payload

PROBED_ROWS = 400
#: A name is made of the first text columns, if so few of them tell this share of the rows apart.
MOST_NAME_PARTS, DISTINCT_SHARE = 2, 0.8
#: Failing that, all of those columns still make a name if they tell this share apart.
LEAST_DISTINCT_SHARE = 0.5
LONGEST_NAME = 60  # letters; longer text is a description


def captions(screening: Screening, items: Ints, reasons: list[str]) -> list[Payload]:
    # Beside a rank, a bare row number would be one number too many.
    prefix = f"{screening.dataset.noun.capitalize()} " if screening.ids is None else ""
    parts = screening.labels_of(items), screening.rank[items].tolist(), reasons
    return [
        {"id": prefix + label, "name": name, "rank": rank, "reason": reason}
        for name, label, rank, reason in zip(names_of(screening, items), *parts, strict=True)
    ]


def names_of(screening: Screening, items: Ints) -> pl.Series:
    """Where no id names the items: their time, or else their own text, such as make and model."""
    times, groups = screening.times, screening.groups
    words = [pl.lit(as_text(unpatterned(each).gather(items))) for each in naming_columns(screening)]
    if times is not None and screening.ids is None:
        group = pl.Series(groups.labels, dtype=pl.String).gather(groups.codes[items])
        label = [] if times.dtype.is_temporal() else [time_label(screening)]
        words = list(map(pl.lit, [*[group] * groups.named, *label, as_text(times.gather(items))]))
    none = pl.repeat(None, len(items), dtype=pl.String)
    return pl.select(name=pl.concat_str(none, *words, separator=" ", ignore_nulls=True)).to_series()


def naming_columns(screening: Screening) -> list[pl.Series]:
    """The text columns that `names_of` reads."""
    if screening.ids is not None or screening.times is not None:
        return []
    frame = screening.dataset.frame
    texts = [
        name
        for name, dtype in frame.schema.items()
        if dtype in (pl.String, pl.Categorical, pl.Enum, pl.Date, pl.Datetime)
        and name not in screening.names
    ]
    columns = [frame.get_column(name) for name in texts[:MOST_NAME_PARTS]]
    # Neighbours, since a date tells apart rows that lie far from each other, but not these.
    probes = [as_text(cells.head(PROBED_ROWS)).fill_null("").to_list() for cells in columns]
    for count in range(1, len(columns) + 1):
        names = list(map(" ".join, zip(*probes[:count], strict=True)))
        enough = LEAST_DISTINCT_SHARE if count == len(columns) else DISTINCT_SHARE
        if len(set(names)) >= enough * len(names):
            return columns[:count] if max(map(len, names), default=0) <= LONGEST_NAME else []
    return []


def as_text(cells: pl.Series) -> pl.Series:
    """Cells of any type as a person would type them."""
    cells = unpatterned(cells)
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        texts = [None if cell is None else str(cell) for cell in cells.to_list()]
        return pl.Series(cells.name, texts, pl.String)
    if cells.dtype == pl.Datetime:
        local = cells.dt.replace_time_zone(None).cast(pl.String)
        return local.str.replace(r"(:00)?\.0+$", "")
    return plain_text(cells).alias(cells.name)


def time_label(screening: Screening) -> str:
    return " ".join(map(str, screening.settings.names("time")))


def plotted_names(screening: Screening) -> list[str]:
    """The screened numbers, less any that we measured ourselves and that is the same throughout."""
    own = set(screening.dataset.editable)
    return [
        name
        for name, values in zip(screening.names, screening.numbers, strict=True)
        if name in own or np.fmin.reduce(values) < np.fmax.reduce(values)
    ] or list(screening.names[:1])


def own_names(screening: Screening) -> list[str]:
    """The user's own columns: those of a table, or the pictures' class."""
    dataset = screening.dataset
    framed = set(dataset.frame.columns)
    return [name for name in dataset.editable if name in framed or dataset.classes is not None]


def shown_names(screening: Screening) -> list[str]:
    """The user's own columns, then those that we measured."""
    return list(dict.fromkeys([*own_names(screening), *plotted_names(screening)]))


def cells_of(screening: Screening, name: str) -> pl.Series:
    """One of `shown_names`, as it came in. The only one that the frame lacks is the class."""
    dataset = screening.dataset
    if dataset.classes is not None and name not in dataset.frame:
        return unpatterned(dataset.classes)
    return unpatterned(dataset.frame.get_column(name))


def numbers_of(screening: Screening, name: str | None) -> Floats | None:
    return screening.numbers[screening.names.index(name)] if name in screening.names else None


def read_cells(screening: Screening, name: str) -> pl.Series:
    """As `cells_of`, but numbers are as they were screened: text is parsed, and a code is empty."""
    cells, numbers = cells_of(screening, name), numbers_of(screening, name)
    if numbers is not None and not cells.dtype.is_temporal():
        return pl.Series(numbers, nan_to_null=True)
    return cells.fill_nan(None) if cells.dtype.is_float() else cells


def commonest(texts: pl.Series) -> dict[str, int]:
    """Each text with its count, the commonest first."""
    counts = texts.drop_nulls().alias("level").value_counts(name="count")
    return dict(counts.sort("count", "level", descending=[True, False]).rows())
