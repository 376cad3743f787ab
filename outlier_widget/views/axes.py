"""Values made ready to draw: put on a scale that reads, centred, and narrowed to 32 bits."""

import math
from dataclasses import dataclass

import numpy as np

from ..detectors.columns.transforms import Transform
from ..screening.results.projections import TAIL_SHARE, WILD_VALUES
from ..support.arrays import Floats
from .common import Payload

RANGE_SAMPLE = 4096
# How far an axis may run past the middle 80% of the values, in widths of that middle.
COLUMN_REACH = 4.5  # past the default fences, which stand at 3
PROJECTION_REACH = 2.0
PADDING = 0.02
# How far off a fence may be and still be shown, and the room beyond it, in widths of the bulk.
FENCE_REACH, FENCE_ROOM = 3.0, 0.12
# Tails are long when all but `TAIL_SHARE` at each end span this many widths of the middle 80%.
# A normal column spans 2, an exponential one 2.4. A few wild values are no tail.
LONG_TAILS = 3.5
# A log scale turns about zero unless the bulk is farther from it than this many of its widths.
NEAR_ZERO = 2.0


@dataclass(frozen=True)
class Scale:
    """A transform of the distance from `origin`; `js/src/plot/scale.ts` is its twin."""

    transform: Transform
    origin: float = 0.0

    def forward(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.where(np.isinf(values), values, self.transform.forward(values - self.origin))

    def described(self) -> Payload:
        return {"kind": self.transform.kind, "knee": self.transform.knee, "origin": self.origin}


def drawn_axis(label: str, values: Floats, reach: float, scale: Scale | None = None) -> Payload:
    """On `scale` if one is given, on a signed log scale if the tails are long, or else linear."""
    sample = _sample(values)
    scale = scale or _for_long_tails(sample)
    if scale:
        values, sample = scale.forward(values), scale.forward(sample)
    centre, low, high = _bulk(values, sample, reach)
    pad = PADDING * (high - low) or max(abs(centre) * 1e-3, 1.0)
    return {
        "label": label,
        "values": narrowed(values, centre),
        "centre": centre,
        "domain": (low - centre - pad, high - centre + pad),
        "scale": scale and scale.described(),
    }


def bulk_of(values: Floats) -> tuple[float, float]:
    """A range that a wild value cannot stretch."""
    return _bulk(values, _sample(values), COLUMN_REACH)[1:]


def narrowed(values: Floats, centre: float) -> Floats:
    centred = np.empty(len(values), dtype=np.float32)
    with np.errstate(over="ignore"):
        np.subtract(values, centre, out=centred, casting="same_kind")
    return centred


def fenced_axis(name: str, values: Floats, fences: Floats, chosen: Transform | None) -> Payload:
    """Its domain takes in the fences that are near and that a value could cross."""
    scale = Scale(chosen) if chosen else _for_long_tails(_sample(values))
    drawn = drawn_axis(name, values, COLUMN_REACH, scale)
    low, high = drawn["domain"]
    if np.fmin.reduce(values, initial=np.inf) >= 0:
        fences = fences[fences > 0]
    near, span = (scale.forward(fences) if scale else fences) - drawn["centre"], high - low
    near = near[(near > low - FENCE_REACH * span) & (near < high + FENCE_REACH * span)]
    room = FENCE_ROOM * span
    domain = float(np.min(near - room, initial=low)), float(np.max(near + room, initial=high))
    return drawn | {"bulk": (low, high), "domain": domain}


def _sample(values: Floats) -> Floats:
    """Some of the finite values, in order."""
    if len(values) > RANGE_SAMPLE:
        some = values[np.random.default_rng(0).integers(len(values), size=RANGE_SAMPLE)]
        if np.isfinite(some).all():
            return np.sort(some)
    finite = values[np.isfinite(values)]
    return np.sort(finite) if len(finite) <= RANGE_SAMPLE else _sample(finite)


def _for_long_tails(sample: Floats) -> Scale | None:
    if len(sample) <= 10 * WILD_VALUES:
        return None
    low, middle, high = _deciles(sample)
    if low == high:  # nearly all one value, so the tails are those of the rest
        return _for_long_tails(sample[sample != middle])
    wild = max(WILD_VALUES, int(TAIL_SHARE * len(sample)))
    if sample[-1 - wild] - sample[wild] <= LONG_TAILS * (high - low):
        return None
    return log_scale(sample)


def log_scale(sample: Floats) -> Scale:
    """A signed logarithm that suits some sorted values, which are not all the same."""
    low, middle, high = _deciles(sample)
    if low == high:
        low, high = sample[0], sample[-1]
    origin = 0.0
    if abs(middle) > NEAR_ZERO * (high - low):
        origin = round(middle, -math.floor(math.log10(high - low)))
    distances = np.abs(sample[sample != origin] - origin)
    return Scale(Transform("log", float(np.quantile(distances, 0.25))), origin)


def _bulk(values: Floats, sample: Floats, reach: float) -> tuple[float, float, float]:
    """The middle of the values, and a range that a wild one cannot stretch."""
    if not len(sample):
        return 0.0, 0.0, 0.0
    least, most = values.min(), values.max()
    if not np.isfinite([least, most]).all():
        values = values[np.isfinite(values)]
        least, most = values.min(), values.max()
    low, centre, high = _deciles(sample)
    if low == high and len(others := values[values != centre]):
        low, _, high = _deciles(_sample(others))
        low, high = min(low, centre), max(high, centre)
    beyond = reach * (high - low)
    return centre, max(float(least), low - beyond), min(float(most), high + beyond)


def _deciles(ordered: Floats) -> tuple[float, float, float]:
    """The first, fifth and ninth, each a value that occurs and never the most extreme of many."""
    step = math.ceil((len(ordered) - 1) / 10) if len(ordered) > 2 else 0
    return float(ordered[step]), float(ordered[len(ordered) // 2]), float(ordered[-1 - step])
