"""How far is too far, allowing for a table's size, width and skew."""

import numpy as np
from scipy import special

from outlier_widget.stats.order import sorted_quantiles
from outlier_widget.stats.scaling import SIGMA_PER_MAD
from outlier_widget.support.arrays import Floats

FALSE_DISCOVERIES = 0.01  # Benjamini and Hochberg's rate, were the data normal
LOG_REACH = 3.0  # the fence on log distance, in spreads of its upper side
SKEW_REACH = 16  # more spreads per unit of skew at one row; clean lognormal tables set it
LEAST_SQUARE = 1e-3  # keeps the logarithm of a row at the very centre finite
LEAST_BODY = 0.7  # the share of the rows that shape the fence however many lie beyond it
FENCE_ROUNDS = 4  # the fence has settled by then
DECILE = 0.9  # far enough out to show a tail, and short of where outliers usually begin
LEAST_RANGE = 1e-12  # in scales; a tied column has no skew
NINTH_DECILE = 1.2816  # of a normal distribution
LEAST_TAIL = 1e-15  # 1 less anything smaller is 1
SHOULDER = 0.85  # a quantile of the distances that outliers seldom reach down to
# A normal table's log distances from the median to there may be longer by this, and by chance.
WIDER, NORMAL_SLACK = 0.15, 4.0
TAIL_SHARE, TAIL_ROWS = 0.03, 5  # lie beyond the point from which a tail is extrapolated
FEW_ROWS_SHARES = 0.5, 0.2  # take the place of those two points where rows are too few for them
LARGEST_LOG = 690  # whose exponential is still finite
ROWS_PAST_END = 0.1  # are expected beyond a tail's end
LEAST_SLOPE = 0.1  # of a tail, in log distance per log share; ties would make it flat


def fence_reach(ordered: Floats) -> float:
    """The log fence moves out for skewed columns, most when few rows show how long the tails are.

    `ordered` has a sorted line per column.
    """
    low, middle, high = sorted_quantiles(ordered, [1 - DECILE, 0.5, DECILE]).T
    lopsided = np.nan_to_num((high + low - 2 * middle) / (high - low + LEAST_RANGE))
    count = ordered.shape[1]
    skew = np.sqrt(max(0.0, np.square(lopsided).mean() - 1 / count))
    return float(LOG_REACH + skew * SKEW_REACH / np.sqrt(count))


def tail_fence(squares: Floats, reach: float = LOG_REACH) -> float:
    """A fence that widens with a long tail but not with values beyond a gap."""
    logs = np.sort(np.log(squares + LEAST_SQUARE))
    middle = logs[len(logs) // 2]
    fence = middle + LOG_REACH * SIGMA_PER_MAD * np.sort(np.abs(logs - middle))[len(logs) // 2]
    for _ in range(FENCE_ROUNDS):
        last = max(int(logs.searchsorted(fence, "right")), int(LEAST_BODY * len(logs)), 1) - 1
        middle = logs[(last + 1) // 2]
        spread = (logs[round(DECILE * last)] - middle) / NINTH_DECILE
        fence = middle + LOG_REACH * spread
    return float(np.exp(middle + reach * spread))


def normal_cutoff(
    squares: Floats, width: int, freedom: float, rows: int, tests_per_row: int = 1
) -> float:
    """Where a test at the false discovery rate cuts, for `squares` distributed as `width` × F.

    `squares` are a sample of the table's `rows`.
    """
    ordered = np.sort(squares)[::-1][: max(1, len(squares) // 2)]
    typical = width * special.fdtri(width, freedom, 0.5 ** (1 / tests_per_row))
    scale = width * max(1.0, float(ordered[-1]) / typical)
    level = FALSE_DISCOVERIES / tests_per_row
    candidates = ordered[ordered > scale * special.fdtri(width, freedom, 1 - level / 2)]
    tails = special.fdtrc(width, freedom, candidates / scale)
    passed = np.flatnonzero(tails <= level * np.arange(1, len(tails) + 1) / len(squares))
    share = (passed[-1] + 1) / len(squares) if len(passed) else 1 / rows
    return float(scale * special.fdtri(width, freedom, 1 - max(level * share, LEAST_TAIL)))


def looks_normal(squares: Floats, width: int) -> bool:
    """Whether the bulk of these squared distances spreads little more than a normal table's."""
    probs = np.array([0.5, SHOULDER])
    middle, high = np.log(np.quantile(squares, probs) + LEAST_SQUARE)
    normal = np.diff(np.log(special.chdtri(width, 1 - probs)))[0]
    return bool(high - middle <= normal * (1 + NORMAL_SLACK / np.sqrt(len(squares))) + WIDER)


def tail_end(squares: Floats, stands_for: float) -> float:
    """Past where a power law, fitted to the shoulder of these, would put hardly a row.

    Each of `squares` stands for so many rows of the table.
    """
    if not len(squares):
        return np.inf
    shares = np.array([1 - SHOULDER, max(TAIL_SHARE, TAIL_ROWS / len(squares))])
    shares = shares if shares[1] < shares[0] / 2 else np.array(FEW_ROWS_SHARES)
    low, high = np.log(np.quantile(squares, 1 - shares) + LEAST_SQUARE)
    slope = max((high - low) / np.log(shares[0] / shares[1]), LEAST_SLOPE)
    beyond = len(squares) * stands_for * shares[1] / ROWS_PAST_END
    return float(np.exp(min(high + slope * np.log(beyond), LARGEST_LOG)))
