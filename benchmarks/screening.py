"""The default `screen` beside Isolation Forest, polars, and itself on harder inputs."""

import os
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

import outlier_widget as ow

from .harness import RELEASED, Case, PeerMissing, Seconds
from .mistakes import mixed_tables


def as_category(numbers, count):
    names = pl.Series(numbers.name, [f"{'abcdefghij'[at % 10] * 4} {at}" for at in range(count)])
    return names.gather((numbers.rank("ordinal") - 1) * count // len(numbers))


@cache
def table(rows, width, kind="clean"):
    """Correlated normal columns with one row in 200 thrown out of place."""
    rng = np.random.default_rng(rows + width)
    values = rng.normal(size=(width, rows)) + 0.7 * rng.normal(size=rows)
    values[:, ::200] *= 4
    if kind == "gappy":
        values[rng.random(values.shape) < 0.05] = np.nan
    elif kind == "half empty":
        values[rng.random(values.shape) < 0.5] = np.nan
    elif kind == "tied":
        values = np.maximum(np.round(values - 0.5), 0)
    elif kind == "skewed":
        values = np.exp(values)
    frame = pl.DataFrame({f"sensor {n}": line for n, line in enumerate(values)}, nan_to_null=True)
    if kind == "mixed":
        return frame.with_columns(map(as_category, frame.get_columns()[-5:], (2, 5, 10, 20, 50)))
    if kind == "grouped":
        return frame.with_columns(lot=rng.integers(5000, size=rows))
    return frame.to_pandas() if kind == "pandas" else frame


def screen(*shape, **options):
    """Includes building `rows`, with a sentence for every flagged row."""
    return ow.screen(table(*shape), **options).rows


def forest(*shape):
    from sklearn.ensemble import IsolationForest

    values = table(*shape).to_numpy()
    return IsolationForest(random_state=0).fit(values).score_samples(values)


def screen_frame(frame):
    return ow.screen(frame).rows


def forest_of_frame(frame):
    """Each category by its level's frequency, and each gap at its column's mean."""
    from sklearn.ensemble import IsolationForest

    counts = (
        pl.len().over(name).alias(name) for name in frame.select(pl.selectors.string()).columns
    )
    numbers = frame.with_columns(counts).select(pl.all().to_physical().cast(pl.Float64))
    values = numbers.fill_null(strategy="mean").to_numpy()
    return IsolationForest(random_state=0).fit(values).score_samples(values)


def polars_fences(*shape):
    low, high = pl.all().quantile(0.1, "linear"), pl.all().quantile(0.9, "linear")
    reach = 3 * (high - low)
    return table(*shape).select((pl.all() < low - reach) | (pl.all() > high + reach))


def fences(*shape, **options):
    return ow.screen(table(*shape), methods=["quantile_range"], **options).cells


def timed_in(folder, shape, work):
    """Seconds of `work` in a fresh Python that takes the package from `folder`."""
    if folder is None:
        raise PeerMissing(f"release 0.1.0 (name the folder it is installed in as {RELEASED})")
    program = (
        "import time, polars as pl, outlier_widget as ow; s = ow.screen(pl.read_ipc('t.arrow')); "
        f"start = time.perf_counter(); {work}; print(time.perf_counter() - start)"
    )
    with tempfile.TemporaryDirectory() as scratch:
        table(*shape).write_ipc(Path(scratch, "t.arrow"))
        environment = os.environ | {"PYTHONPATH": str(Path(folder).resolve())}
        command = [sys.executable, "-c", program]
        return Seconds(float(subprocess.check_output(command, cwd=scratch, env=environment)))


def importing(names):
    subprocess.run([sys.executable, "-c", f"import {names}"], check=True)


def cases():
    large, huge = (100_000, 20), (1_000_000, 20)
    for shape in [
        (744, 8),
        (1000, 60),
        (5000, 500),
        large,
        huge,
        (*large, "tied"),
        (*large, "skewed"),
    ]:
        work = ", ".join([f"screen, {shape[0]:,} × {shape[1]}", *shape[2:]])
        yield Case(work, partial(screen, *shape), "Isolation Forest", partial(forest, *shape), 2)
    for shape in (large, huge):
        for kind, words in (("gappy", "5% missing"), ("pandas", "from pandas")):
            work = f"screen, {shape[0]:,} × 20, {words}"
            yield Case(
                work, partial(screen, *shape, kind), "ours, clean", partial(screen, *shape), 1 / 1.5
            )
    gappy, full = partial(screen, 10_000, 200, "half empty"), partial(screen, 10_000, 200)
    yield Case("screen, 10,000 × 200, half missing", gappy, "ours, clean", full, 1 / 3)
    folders = Path(ow.__file__).parents[1], os.environ.get(RELEASED)
    for name, shape, work in (
        ("compare", (2000, 100), "s.compare().statistics"),
        ("report", huge, "ow.Review(s, 'v.jsonl').report('r.html')"),
    ):
        ours, released = (partial(timed_in, folder, shape, work) for folder in folders)
        yield Case(f"{name}, {shape[0]:,} × {shape[1]}", ours, "release 0.1.0", released, 5, 3)
    for shape in ((5000, 500), (200, 5000)):
        again = "ow.screen(pl.read_ipc('t.arrow')).rows"
        ours, released = (partial(timed_in, folder, shape, again) for folder in folders)
        yield Case(f"screen, {shape[0]:,} × {shape[1]:,}", ours, "release 0.1.0", released, 1, 3)
    for shape in (large, huge):
        ours, numeric = partial(screen, *shape, "mixed"), partial(screen, *shape)
        work = f"screen, {shape[0]:,} × 20, 5 of them text"
        yield Case(work, ours, "ours, clean", numeric, 1 / 2)
    folder = os.environ.get("OUTLIER_WIDGET_DATA")
    for name, frame in mixed_tables(Path(folder)) if folder else ():
        ours, peer = partial(screen_frame, frame), partial(forest_of_frame, frame)
        yield Case(f"screen, {name}", ours, "Isolation Forest", peer, 1 / 3)
    tenth = partial(screen, *large)
    yield Case("screen, 1,000,000 × 20", partial(screen, *huge), "ours, a tenth", tenth, 1 / 12)
    by_polars = partial(polars_fences, *huge)
    yield Case(
        "screen, fences only, 1,000,000 × 20", partial(fences, *huge), "polars", by_polars, 2
    )
    for work, run in (("screen", screen), ("screen, fences only", fences)):
        grouped = partial(run, *huge, "grouped", by="lot")
        yield Case(f"{work}, 5,000 groups", grouped, "ours, no groups", partial(run, *huge), 1 / 3)
    yield Case(
        "import outlier_widget",
        partial(importing, "outlier_widget"),
        "numpy and polars",
        partial(importing, "numpy, polars"),
        1 / 2,
    )
