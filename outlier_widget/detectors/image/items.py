"""What the detectors of image sets all ask about their items."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from outlier_widget.images import ImageSet
from outlier_widget.support.arrays import Bools

from ..columns.data import Data
from ..columns.groups import Groups


def images_of(data: Data) -> ImageSet:
    assert isinstance(data.source, ImageSet)
    return data.source


def is_fitted(data: Data) -> Bools:
    return np.isin(np.arange(len(data)), data.fitted_items, kind="table")


def worded(reasons: Iterable[str]) -> pl.DataFrame:
    return pl.DataFrame({"reason": list(reasons)}, {"reason": pl.String})


def within_kinds(groups: Groups, is_box: Bools) -> Groups:
    """Each group's boxes apart from its images."""
    labels = pl.Series(groups.labels, dtype=pl.String).gather(groups.codes)
    named = pl.when(pl.Series(is_box)).then(labels.fill_null("other") + " boxes").otherwise(labels)
    return Groups.of(pl.select(named).to_series())
