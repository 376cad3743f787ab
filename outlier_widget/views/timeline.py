"""What the run chart draws: the items in order of time, expected bands, and episodes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..errors import InputError
from ..screening import Screening
from ..support.arrays import Floats, Ints, sample_of
from .axes import bulk_of, narrowed
from .captions import time_label
from .common import Payload, item_list
from .plots import group_names

STEP_SAMPLE = 4096
#: With more of its times repeated than this, a table lists events, which no line should join.
MOST_REPEATED = 0.3


def drawn_times(times: pl.Series) -> Floats:
    """Milliseconds by the clock that the data used, or the numbers that stand for times."""
    if isinstance(times.dtype, pl.Datetime):
        times = times.dt.replace_time_zone(None)
    if times.dtype.is_temporal():
        return np.asarray(times.dt.epoch("us").cast(pl.Float64).to_numpy() / 1000)
    return times.cast(pl.Float64).to_numpy()


def timeline(screening: Screening) -> Payload:
    if screening.times is None:
        raise InputError("A run chart needs the option time=.")
    series = screening.series
    times = drawn_times(screening.times)
    return laid_out(screening, times, series.codes, group_names(series.labels))


def laid_out(screening: Screening, times: Floats, codes: Ints, names: list[str]) -> Payload:
    """The timeline of items with these times, in the series that `codes` give."""
    items = np.flatnonzero(np.isfinite(times))
    if len(names) > 1 or (np.diff(times[items]) < 0).any():
        keys = pl.DataFrame({"series": codes[items], "time": times[items], "item": items})
        items = keys.sort("series", "time", maintain_order=True)["item"].to_numpy()
    times, codes = times[items], codes[items]
    later = sample_of(np.arange(1, len(times)), STEP_SAMPLE, 0)
    steps = (times[later] - times[later - 1])[codes[later] == codes[later - 1]]
    step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 1.0
    low, high = bulk_of(times)
    return {
        "label": time_label(screening),
        "isTime": screening.times is not None and screening.times.dtype.is_temporal(),
        "scale": None,
        "centre": 0,
        "domain": (low - step / 2, high + step / 2),
        "items": item_list(items),
        "times": times,
        "starts": item_list(codes.searchsorted(np.arange(len(names) + 1))),
        "names": names,
        "step": step,
        "joined": bool(len(steps) and (steps == 0).mean() <= MOST_REPEATED),
    }


def bands(screening: Screening, names: Sequence[str]) -> list[Payload | None]:
    def band(name: str) -> Payload | None:
        if (found := screening.expected_band(name)) is None:
            return None
        centre = float(np.nan_to_num(found.expected[np.isfinite(found.expected).argmax()]))
        lower, upper = (narrowed(side, centre) for side in (found.lower, found.upper))
        return {"centre": centre, "lower": lower, "upper": upper}

    return [band(name) for name in names]


def episodes(screening: Screening) -> list[Payload]:
    """Each has a member that it leads on, if there is one, since that shows the verdict on it."""
    timed = screening.patterns.drop_nulls(["start", "end"])
    if screening.times is None or timed.is_empty():
        return []
    middles = []
    for pattern in timed["pattern"]:
        members = screening.members(pattern)
        led = members[screening.pattern_of[members] == pattern]
        middles.append(int((led if len(led) else members)[len(led) // 2]))
    found = screening.findings_of(np.unique(middles)).filter(
        pl.col("column").is_in(screening.names)
    )
    columns = dict(found.group_by("pattern").agg(pl.col("column").unique()).rows())
    ends = (drawn_times(timed[name]).tolist() for name in ("start", "end"))
    return [
        {"pattern": pattern, "from": start, "to": end, "item": item}
        | {"columns": columns.get(pattern, [])}
        for pattern, item, start, end in zip(timed["pattern"], middles, *ends, strict=True)
    ]
