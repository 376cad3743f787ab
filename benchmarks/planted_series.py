"""Generated hourly series, and faults to plant in them."""

from collections.abc import Callable
from datetime import datetime, timedelta

import numpy as np
import polars as pl
from scipy.signal import lfilter

START = datetime(2024, 1, 1)
Maker = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def _noise(t: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.normal(size=len(t))


def _day(t: np.ndarray) -> np.ndarray:
    return np.sin(2 * np.pi * t / 24)


#: Each changes by about 1 from one reading to the next, beyond what its cycle does.
CLEAN: dict[str, Maker] = {
    "noise": lambda t, rng: 50 + _noise(t, rng),
    "rounded": lambda t, rng: np.round(50 + _noise(t, rng)),
    "counts": lambda t, rng: rng.poisson(2 + _day(t)).astype(float),
    "drifting": lambda t, rng: 50 + lfilter([1], [1, -0.9], _noise(t, rng)),
    "random walk": lambda t, rng: 500 + np.cumsum(_noise(t, rng)),
    "trend": lambda t, rng: 0.5 * t + _noise(t, rng),
    "growth": lambda t, rng: 20 * np.exp(3 * t / len(t)) + _noise(t, rng),
    "daily": lambda t, rng: 50 + 20 * _day(t) + _noise(t, rng),
    "daily and trend": lambda t, rng: 0.05 * t + 20 * _day(t) + _noise(t, rng),
    "growing cycle": lambda t, rng: (1 + t / len(t)) * (50 + 15 * _day(t)) + _noise(t, rng),
    "noisier by day": lambda t, rng: 50 + 20 * _day(t) + (1 + 0.8 * _day(t)) * _noise(t, rng),
    "nightly job": lambda t, rng: 10 + 50 * (t % 24 == 6) + _noise(t, rng),
    "office hours": lambda t, rng: 30 * ((t % 24 // 8 == 1) & (t // 24 % 7 < 5)) + _noise(t, rng),
    "tides": lambda t, rng: 20 * np.sin(2 * np.pi * t / 12.42) + _noise(t, rng),
    "slow cycle": lambda t, rng: 20 * np.sin(2 * np.pi * t / 700) + _noise(t, rng),
    "sawtooth": lambda t, rng: t % 50 + _noise(t, rng),
    "long tail": lambda t, rng: 50 + rng.standard_t(4, len(t)) / 1.4,
    "skewed": lambda t, rng: rng.lognormal(1, 0.35, len(t)),
}

#: The kind that should be reported, and how many readings it takes; 0 for all that follow.
FAULTS = {
    "spike": ("spike", 1),
    "shift": ("level shift", 0),
    "shift and back": ("level shift", 120),
    "noisy stretch": ("change in noise", 200),
    "noisy from then on": ("change in noise", 0),
    "stuck": ("stuck", 60),
    "outage": ("no readings", 40),
}
HEIGHT = 15.0
NOISIER = 5.0


def hourly(values: np.ndarray) -> pl.DataFrame:
    end = START + timedelta(hours=len(values) - 1)
    return pl.DataFrame({"at": pl.datetime_range(START, end, "1h", eager=True), "flow": values})


def planted(values: np.ndarray, fault: str, start: int, rng: np.random.Generator) -> np.ndarray:
    kind, length = FAULTS[fault]
    values = values.copy()
    part = values[start : start + length if length else None]
    if kind == "change in noise":
        part += NOISIER * rng.normal(size=len(part))
    elif kind == "stuck":
        part[:] = part[0]
    elif kind == "no readings":
        part[:] = np.nan
    else:
        part += HEIGHT * rng.choice([-1, 1])
    return values
