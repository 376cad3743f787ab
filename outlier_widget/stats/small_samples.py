"""Cut-offs for robust distances that hold where rows are few, as χ² does not."""

import numpy as np
from scipy import special

from .ellipsoids import chi2_quantile


def wishart_freedom(n: int, p: int, share: float) -> float:
    """The degrees of freedom of a plain covariance as unsteady as that of the tightest `share`.

    The asymptotic value is Croux and Haesbroeck's (1999). Green and Martin (2014) fitted its
    correction for small samples to simulations.
    """
    if share >= 1:
        return n - 1
    edge = chi2_quantile(share, p)
    second, fourth = special.chdtr([p + 2, p + 4], edge)
    consistency = share / second
    b1 = fourth / second
    b2 = (1 - (fourth + edge * (share - second) / p) / second) / 2
    gap = b1 - p * b2
    variance = share * b1**2 * ((1 - share) * (consistency * edge / p - 1) ** 2 - 1)
    variance += fourth * consistency**2 * (3 * gap**2 + (p + 2) * b2 * (b1 + gap))
    asymptotic = 2 * n * (b1 * gap * share) ** 2 / variance
    exponent = (12.745653 - 14.545559 * share + 0.1274 * p) / n ** (0.559217 + 0.14904 * share)
    return float(asymptotic * np.exp(exponent))


def raw_cutoff(n: int, p: int, share: float, quantile: float) -> float:
    """Hardin and Rocke's (2005) cut-off for squared distances from the tightest subset."""
    freedom = max(wishart_freedom(n, p, share), p)
    return float(freedom * p / (freedom - p + 1) * special.fdtri(p, freedom - p + 1, quantile))


def member_cutoff(n: int, p: int, quantile: float) -> float:
    """For the squared distance of one of the `n` rows that gave the mean and covariance."""
    return (n - 1) ** 2 / n * float(special.betaincinv(p / 2, (n - p - 1) / 2, quantile))


def newcomer_cutoff(n: int, p: int, quantile: float) -> float:
    """For the squared distance of a row that is not among those `n`."""
    return (n * n - 1) * p / (n * (n - p)) * float(special.fdtri(p, n - p, quantile))
