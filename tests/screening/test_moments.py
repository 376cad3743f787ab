import numpy as np
from scipy import stats

import outlier_widget as ow


def test_each_line_describes_the_rows_that_remain_however_wild_the_others():
    rng = np.random.default_rng(0)
    table = rng.lognormal(size=(30_000, 3)) + np.array([0, 1e9, -5])
    table[:3, 0], table[5, 2], table[::9, 1] = 1e15, np.inf, np.nan
    compared = ow.screen(table, missing_codes=[]).compare(["quantile_range", "pcout"])
    table[5, 2] = np.nan
    for name, removed in {"nothing": np.zeros(len(table), bool), **compared.flags}.items():
        rest = table[~removed] - [0, 1e9, 0]
        lines = compared.statistics.filter(without=name)
        for part, wanted in {
            "mean": np.nanmean(rest, axis=0) + np.array([0, 1e9, 0]),
            "std": np.nanstd(rest, axis=0, ddof=1),
            "max": np.nanmax(table[~removed], axis=0),
            "skewness": stats.skew(rest, nan_policy="omit"),
            "kurtosis": stats.kurtosis(rest, nan_policy="omit"),
        }.items():
            np.testing.assert_allclose(lines[part], wanted, rtol=1e-8, err_msg=f"{part}, {name}")
        covariance = np.cov(rest[~np.isnan(rest).any(axis=1)].T)
        found = compared.variance.filter(without=name)["log_generalised_variance"]
        np.testing.assert_allclose(found, np.linalg.slogdet(covariance)[1], rtol=1e-8)
