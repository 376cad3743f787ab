"""What a card draws to show its finding; `js/src/protocol/evidence.ts` describes each kind."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..detectors.findings import DUPLICATE
from ..screening import Screening
from ..support.arrays import Floats, Ints, sample_of
from .axes import Scale, log_scale
from .captions import as_text, captions, cells_of, commonest, numbers_of, own_names
from .common import Payload, item_list
from .flags import oddest_flagged
from .gallery import LONGEST_CELL

CROWD, MOST_ODD = 700, 60  # points drawn
COUNTED_ROWS = 50_000
BINS = 36
MOST_LEVELS = 5
MOST_COPIES, MOST_COMPARED = 3, 6  # rows side by side, and their columns
#: The middle of the crowd, and how many of its widths a scale stretches to take in an odd value.
BULK, REACH, LOG_REACH = (0.005, 0.995), 2.0, 3.0
#: The room, in those widths, between the crowd and a value that is off the scale even so.
WILD_ROOM = 0.4
USUAL = (0.1, 0.9)
JITTER = 0.28  # of the distance between two categories
#: A category is compared among the rows nearest in a number: this share of them, or more.
NEAR_SHARE, LEAST_NEAR = 0.03, 20


@dataclass(frozen=True, eq=False)
class Subject:
    """An item, or the members of a pattern, with the leading finding's kind, column and value."""

    screening: Screening
    items: Ints
    kind: str | None
    column: str | None
    expected: str | None = None
    pattern: int | None = None

    @cached_property
    def card_hint(self) -> str | None:
        return self.screening.card_hint_of(int(self.items[0]), self.kind)

    @cached_property
    def peers(self) -> Ints:
        """The items to show it among: those of its group, if it has but one."""
        codes = self.screening.groups.codes
        own = codes[self.items]
        everyone = len(self.screening.groups) == 1 or (own != own[0]).any()
        return np.arange(len(codes)) if everyone else np.flatnonzero(codes == own[0])

    def others(self, most: int) -> Ints:
        """A sample of the peers, less the subject itself."""
        some = sample_of(self.peers, most, 0)
        return some[~np.isin(some, self.items)]

    @cached_property
    def predictor(self) -> str | None:
        """A number or a category; a date would make a category of each day."""
        screening = self.screening
        name = None if self.column is None else screening.best_predictor(self.column)
        return name if name in (*screening.names, *screening.category_names) else None

    def texts(self, name: str, items: Ints) -> pl.Series:
        return as_text(cells_of(self.screening, name).gather(items))

    @cached_property
    def expected_number(self) -> float | None:
        """Text such as 0:10:05 has its number only in the explanation."""
        if self.expected is None or len(self.items) > 1:
            return None
        if (number := pl.Series([self.expected]).cast(pl.Float64, strict=False)[0]) is None:
            shares = self.screening.explain_item(int(self.items[0])).filter(column=self.column)
            number = shares["expected"].first()
        return float(number) if number is not None and np.isfinite(number) else None


def _range(crowd: Floats, marked: Floats, widths: float = REACH) -> tuple[float, float]:
    """The crowd's bulk, and as much more as the marked values need, short of flattening it."""
    low, high = np.quantile(crowd, BULK)
    if low == high:
        low, high = crowd.min(), crowd.max()
    reach = widths * (high - low) or np.inf
    near = np.r_[low, high, marked]
    near = near[np.isfinite(near) & (near >= low - reach) & (near <= high + reach)]
    low, high = float(near.min()), float(near.max())
    pad, room = 0.0 if high > low else max(1.0, abs(low) / 100), WILD_ROOM * (high - low)
    return low - pad - room * (marked < low).any(), high + pad + room * (marked > high).any()


def _axis(
    label: str, crowd: Floats, *marked: Floats, log: bool = True
) -> tuple[Payload, Scale | None]:
    """Linear, unless a marked value would then be off the scale."""
    odd, scale = np.concatenate(marked), None
    low, high = span = _range(crowd, odd)
    if log and (np.isfinite(odd) & ((odd < low) | (odd > high))).any():
        scale = log_scale(np.sort(crowd))
        span = _range(scale.forward(crowd), scale.forward(odd), LOG_REACH)
    axis = {"label": label, "scale": scale and scale.described(), "centre": 0, "domain": span}
    return axis, scale


def _level_axis(label: str, names: list[str]) -> Payload:
    levels = [{"name": name, "from": at - 0.5, "to": at + 0.5} for at, name in enumerate(names)]
    domain = -0.5, len(names) - 0.5
    return {"label": label, "scale": None, "centre": 0, "domain": domain, "levels": levels}


def related_pictures(subject: Subject) -> Payload | None:
    """A group of copies, or a picture's neighbours in its own class and in the suggested one."""
    if subject.kind is None or subject.screening.pictures is None:
        return None
    related = subject.screening.related(int(subject.items[0]), subject.kind)
    rows = [{"heading": heading, "items": item_list(items)} for heading, items in related.items()]
    if subject.kind == DUPLICATE and rows:
        return {"kind": "copies", "items": rows[0]["items"]}
    return {"kind": "classes", "rows": rows} if rows else None


def _repeated_rows(subject: Subject) -> Payload | None:
    """Copies of a row side by side, beginning with the columns in which they differ."""
    screening, item = subject.screening, int(subject.items[0])
    if subject.kind != DUPLICATE:
        return None
    own_group = (pl.col("row") == screening.rows_of([item])[0]).any().over("group")
    group = screening.duplicates.filter(own_group).sort("keep", "row", descending=[True, False])
    held = screening.rows_of(oddest_flagged(screening))  # a stream may hold only some
    copies = screening.items_of(group["row"].filter(np.isin(group["row"], held)))
    shown = np.array(list(dict.fromkeys([copies[0], item, *copies[:MOST_COPIES]]))[:MOST_COPIES])
    names = [name for name in own_names(screening) if name not in screening.settings.names("id")]
    lines = [
        [name, *subject.texts(name, shown).fill_null("").str.head(LONGEST_CELL)] for name in names
    ]
    lines.sort(key=lambda line: len(set(line[1:])) == 1)
    count = max(len(copies), len(subject.items))
    return {
        "kind": "rows",
        "ids": [each["id"] for each in captions(screening, shown, [""] * len(shown))],
        "lines": lines[:MOST_COMPARED],
        "note": f"{len(shown)} of the {count:,} are shown." * (count > len(shown)),
    }


def _stretch(subject: Subject) -> Payload | None:
    screening, some = subject.screening, subject.items[:MOST_ODD]
    if subject.card_hint != "in time":
        return None
    own = {"kind": subject.kind} if subject.pattern is None else {"pattern": subject.pattern}
    found = screening.findings_of(np.sort(some)).filter(**own)
    found = found.filter(pl.col("column").is_in(screening.names))
    columns = found.sort("score", descending=True)["column"].unique(maintain_order=True).to_list()
    columns = columns or list(screening.names[:1])
    if not columns:
        return None
    # A line through only some of a long episode would mislead, and the band shows the same.
    first = found.filter(column=columns[0]) if len(some) == len(subject.items) else found.clear()
    first = first.select("item", pl.col("expected").cast(pl.Float64, strict=False)).drop_nulls()
    expected = {"items": item_list(first["item"]), "values": first["expected"].to_numpy()}
    return {"kind": "stretch", "columns": columns, "expected": expected}


def _relation(subject: Subject) -> Payload | None:
    y = numbers_of(subject.screening, subject.column)
    if y is None or (other := subject.predictor) is None:
        return None
    crowd = subject.others(CROWD)
    odd = subject.items[:MOST_ODD]
    if (x := numbers_of(subject.screening, other)) is not None:
        levels, crowd_x, odd_x = None, x[crowd], x[odd]
    elif placed := _placed_by_level(subject, other, odd):
        levels, crowd, crowd_x, odd_x = placed
    else:
        return None
    known, shown = np.isfinite(crowd_x + y[crowd]), ~np.isnan(odd_x) & ~np.isnan(y[odd])
    if not known.any() or shown.mean() <= 0.5:  # the histogram will show more of them
        return None
    crowd_x, crowd_y, odd_x, odd_y = crowd_x[known], y[crowd][known], odd_x[shown], y[odd][shown]
    expected = subject.expected_number
    return {
        "kind": "relation",
        "x": _level_axis(other, levels) if levels else _axis(other, crowd_x, odd_x)[0],
        "y": _axis(str(subject.column), crowd_y, odd_y, np.array([expected], float))[0],
        "crowd": {"x": crowd_x, "y": crowd_y},
        "odd": {"x": odd_x, "y": odd_y},
        "expected": None if expected is None else {"x": odd_x[0], "y": expected},
        "note": _left_out(subject, len(odd_x), other),
    }


def _left_out(subject: Subject, drawn: int, across: str | None = None) -> str:
    """Why a plot has fewer marks than its pattern has members."""
    if drawn == (count := len(subject.items)):
        return ""
    if count > MOST_ODD or across is None:
        return f"{drawn:,} of the {count:,} are drawn."
    values = numbers_of(subject.screening, across)
    empty = values is not None and np.isnan(values[subject.items]).sum() == count - drawn
    why = f"no {across}" if empty else "no place on these axes"
    return f"Not drawn: {count - drawn:,} with {why}."


def _placed_by_level(
    subject: Subject, name: str, odd: Ints
) -> tuple[list[str], Ints, Floats, Floats] | None:
    """The item's own category and the commonest others, with a crowd from each."""
    counted = subject.others(COUNTED_ROWS)
    texts, own = subject.texts(name, counted), subject.texts(name, odd)
    levels = sorted(list(commonest(own) | commonest(texts))[:MOST_LEVELS])
    if not own.is_in(texts.drop_nulls().implode()).any():
        return None

    def places(cells: pl.Series) -> Floats:
        at = cells.replace_strict(levels, range(len(levels)), default=None, return_dtype=pl.Float64)
        return at.to_numpy()

    at = places(texts)
    each = (np.flatnonzero(at == place) for place in range(len(levels)))
    some = np.concatenate([sample_of(lines, CROWD // len(levels), 0) for lines in each])
    jitter = np.random.default_rng(0).uniform(-JITTER, JITTER, len(some))
    return levels, counted[some], at[some] + jitter, places(own)


def _spread(subject: Subject) -> Payload | None:
    """The histogram of a number, or of a date in milliseconds."""
    values, seconds = numbers_of(subject.screening, subject.column), subject.screening.dates
    if is_date := values is None and subject.column in seconds:
        values = 1000 * seconds[str(subject.column)]
    if values is None:
        return None
    crowd, usual = (values[subject.others(most)] for most in (COUNTED_ROWS, CROWD))
    odd, expected = values[subject.items[:MOST_ODD]], None if is_date else subject.expected_number
    usual, odd = usual[np.isfinite(usual)], odd[~np.isnan(odd)]
    if not len(usual):
        return None
    axis, scale = _axis(
        str(subject.column), usual, odd, np.array([expected], float), log=not is_date
    )
    crowd = scale.forward(crowd) if scale else crowd
    # As edges, since numpy refuses to cut values that differ only in their last bits into bins.
    edges = np.linspace(axis["domain"][0], axis["domain"][1], BINS + 1)
    return {
        "kind": "spread",
        "x": axis | {"isTime": True} if is_date else axis,
        "counts": np.histogram(crowd[np.isfinite(crowd)], edges)[0].astype(np.uint32),
        "odd": odd,
        "expected": expected,
        "note": _left_out(subject, len(odd)),
    }


def level_counts(subject: Subject) -> Payload | None:
    if (name := subject.column) is None or name not in subject.screening.category_names:
        return None
    own = list(commonest(subject.texts(name, subject.items)))[:2]
    among, caption = _comparable(subject)
    known = commonest(subject.texts(name, among))
    if max(known.values(), default=1) == 1:
        return None
    marked = [*own, *([] if subject.expected is None else [subject.expected])]
    shown = list(dict.fromkeys([*marked, *known]))[:MOST_LEVELS]
    return {
        "kind": "levels",
        "caption": f"{name} {caption}",
        "levels": [
            {
                "name": level,
                "count": known.get(level, 0),
                "odd": level in own,
                "expected": level == subject.expected,
            }
            for level in sorted(shown, key=lambda level: -known.get(level, 0))
        ],
    }


def _comparable(subject: Subject) -> tuple[Ints, str]:
    """The rows among which a category is out of place, and those rows in words."""
    peers, other, noun = subject.peers, subject.predictor, subject.screening.dataset.noun
    if other is not None and subject.card_hint == "among its like":
        if (values := numbers_of(subject.screening, other)) is None:
            if len(own := subject.texts(other, subject.items).unique()) == 1 and own[0]:
                alike = (subject.texts(other, peers) == own[0]).fill_null(False).to_numpy()
                return peers[alike], f"where {other} is {own[0]}"
        elif len(subject.items) == 1 and np.isfinite(value := values[subject.items[0]]):
            away = np.nan_to_num(np.abs(values[peers] - value), nan=np.inf)
            share = min(1.0, max(NEAR_SHARE, LEAST_NEAR / len(peers)))
            reach = np.quantile(sample_of(away, COUNTED_ROWS, 0), share, method="lower")
            own = subject.texts(other, subject.items)[0]
            return peers[np.isfinite(away) & (away <= reach)], f"where {other} is near {own}"
    return peers, f"in all {noun}s" if len(peers) == subject.screening.size else "in its group"


def most_telling(screening: Screening, members: Ints) -> str | None:
    """For a pattern with no column of its own: the number in which its members stand out most."""
    own = set(screening.dataset.editable)
    some, everyone = (sample_of(at, CROWD, 0) for at in (members, np.arange(screening.size)))
    shares = {}
    for name, values in zip(screening.names, screening.numbers, strict=True):
        if name in own and len(usual := values[everyone][np.isfinite(values[everyone])]):
            low, high = np.quantile(usual, USUAL)
            shares[name] = np.mean((values[some] < low) | (values[some] > high))
    return max(shares, key=shares.__getitem__, default=None)


def evidence(subject: Subject) -> Payload | None:
    """The first of these that has something to show."""
    makers = related_pictures, _repeated_rows, _stretch, _relation, _spread, level_counts
    return next(filter(None, (make(subject) for make in makers)), None)
