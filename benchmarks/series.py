"""How well `time=` finds incidents, and what it costs: `python -m benchmarks.series`.

The labelled series are half of the Numenta Anomaly Benchmark, under `OUTLIER_WIDGET_DATA`.
"""

import os
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import outlier_widget as ow

from .harness import Case
from .planted_series import CLEAN, FAULTS, hourly, planted

STOPS = 20
HELD_OUT = 3  # every third labelled series is reported apart


def incident_precision(order, incident):
    """Average precision over the first stops. Each covers 1% of the series, or its incident."""
    seen, reach = np.zeros(len(incident), dtype=bool), len(incident) // 100
    found, made, total = 0, 0, 0.0
    for row in order:
        if seen[row]:
            continue
        made += 1
        seen[max(0, row - reach) : row + reach + 1] = True
        if incident[row] >= 0:
            seen[incident == incident[row]] = True
            found += 1
            total += found / made
        if made == STOPS:
            break
    return total / (incident.max() + 1)


def decisions(rows):
    """What a reviewer must decide to finish: each pattern, and each flagged row in none."""
    patterns = rows.filter("flagged")["pattern"]
    return patterns.null_count() + patterns.drop_nulls().n_unique()


def labelled(table):
    """A line per series that varies."""
    lines = []
    for (name,), series in table.group_by("series", maintain_order=True):
        if series["value"].n_unique() == 1:
            continue
        incident = series["incident"].to_numpy()
        rows = ow.screen(series.select("timestamp", "value"), time="timestamp").rows
        count = int(incident.max()) + 1
        precision = incident_precision(rows["rank"].arg_sort(), incident) if count else None
        flagged = len(set(incident[rows["flagged"].to_numpy()]) - {-1})
        lines.append((name, precision, count, flagged, decisions(rows)))
    names = ["series", "precision", "incidents", "flagged", "decisions"]
    return pl.DataFrame(lines, names, orient="row")


def figures(results):
    """Average precision, the share of incidents with a flag, and decisions a series."""
    some = results.filter(pl.col("incidents") > 0)
    flagged = some["flagged"].sum() / some["incidents"].sum()
    return some["precision"].mean(), flagged, some["decisions"].mean()


def planted_faults(seeds=range(100, 104), length=2000):
    """For each fault, the shares of generated series in which it is flagged, and rightly named."""
    for fault, (kind, readings) in FAULTS.items():
        outcomes = []
        for make in CLEAN.values():
            for rng in map(np.random.default_rng, seeds):
                start = int(rng.integers(length // 8, length * 3 // 4))
                values = planted(make(np.arange(length), rng), fault, start, rng)
                rows = ow.screen(hourly(values), time="at").rows[start : start + (readings or 10)]
                outcomes.append(
                    [rows["flagged"].mean() > 0.5, rows["kind"].eq_missing(kind).mean() > 0.5]
                )
        yield fault, *np.mean(outcomes, axis=0)


@cache
def sensors(rows):
    """Ten columns a minute apart: noise, daily cycles and drifting levels."""
    rng, minutes = np.random.default_rng(0), np.arange(rows)
    columns = {
        f"c{at}": rng.normal(size=rows)
        + 10 * np.sin(2 * np.pi * (minutes / 1440 + at / 10)) * (at % 2)
        + 0.02 * np.cumsum(rng.normal(size=rows)) * (at % 3 == 0)
        for at in range(10)
    }
    times = pl.Series(1_700_000_000_000 + 60_000 * minutes).cast(pl.Datetime("ms"))
    return pl.DataFrame(columns).with_columns(at=times)


def cases():
    def screened(rows, **options):
        return lambda: ow.screen(sensors(rows).drop([] if options else "at"), **options).rows

    timed, quarter = screened(1_000_000, time="at"), screened(250_000, time="at")
    yield Case("1,000,000 × 10 with time", timed, "without", screened(1_000_000), 1 / 3)
    yield Case("1,000,000 × 10 with time", timed, "a quarter of the rows", quarter, 1 / 4.4)

    def grouped(groups, **options):
        def run():
            table = sensors(1_000_000).with_columns(g=pl.int_range(pl.len()) * groups // pl.len())
            return ow.screen(table.drop([] if options else "at"), by="g", **options).rows

        return run

    for groups in (100, 5000):
        name = f"1,000,000 × 10 with time, in {groups:,} series"
        yield Case(name, grouped(groups, time="at"), "without", grouped(groups), 1 / 3)


def main():
    for fault, flagged, named in planted_faults():
        print(f"{fault}: {flagged:.0%} flagged, {named:.0%} by its kind")
    if not (folder := os.environ.get("OUTLIER_WIDGET_DATA")):
        return
    results = labelled(pl.read_parquet(Path(folder) / "series" / "nab.parquet"))
    with pl.Config(tbl_rows=-1, float_precision=3, fmt_str_lengths=60, tbl_width_chars=140):
        print(results)
    some = results.filter(pl.col("incidents") > 0)
    for name, part in (("all", some), ("every third", some[HELD_OUT - 1 :: HELD_OUT])):
        line = "{}: average precision {:.3f}, incidents flagged {:.0%}, decisions a series {:.1f}"
        print(line.format(name, *figures(part)))


if __name__ == "__main__":
    main()
