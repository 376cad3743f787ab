"""The default screening as a scikit-learn outlier detector."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ..detectors.settings import MissingCodes
from ..support.arrays import Floats, Ints
from .tables import screen


class OutlierDetector(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """`fit` freezes `limits_`; `predict` gives -1 for a flagged row and 1 for any other.

    The parameters are those of `ow.screen`. Its `transform` is `rescale` here, since scikit-learn
    takes an attribute of that name for a transformer's method.
    """

    def __init__(
        self,
        *,
        columns: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        by: str | Sequence[str] | None = None,
        threshold: Any = None,
        methods: Sequence[str] | None = None,
        flag_rule: str | None = None,
        rescale: str | Mapping[str, str] | None = None,
        missing_codes: MissingCodes = None,
        seed: int = 0,
    ) -> None:
        self.columns = columns
        self.ignore = ignore
        self.by = by
        self.threshold = threshold
        self.methods = methods
        self.flag_rule = flag_rule
        self.rescale = rescale
        self.missing_codes = missing_codes
        self.seed = seed

    def fit(self, X: Any, y: object = None) -> Self:
        options = self.get_params()
        options["transform"] = options.pop("rescale")
        screening = screen(self._table(X, reset=True), **options)
        self.limits_ = screening.limits()
        self._fitted_on_array = not hasattr(X, "columns")
        self._names = screening.dataset.frame.columns
        self.offset_ = -1.0  # flagged rows score from 1 up
        return self

    def score_samples(self, X: Any) -> Floats:
        """The opposite of the screening's score: the lower, the odder."""
        check_is_fitted(self)
        table = self._table(X, reset=False)
        if isinstance(table, np.ndarray):
            table = dict(zip(self._names, table.T, strict=True))
        elif hasattr(table, "columns") and self._fitted_on_array:
            table = np.asarray(table, dtype=np.float64)
        return -self.limits_.apply(table).score

    def decision_function(self, X: Any) -> Floats:
        """Negative for a flagged row."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Ints:
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _table(self, X: Any, *, reset: bool) -> Any:
        """A frame keeps its names and text columns; anything else is checked as numbers."""
        if isinstance(X, pl.DataFrame):
            # Before 1.9, scikit-learn cannot read polars' names. The limits check them instead.
            if reset:
                self.feature_names_in_ = np.asarray(X.columns, dtype=object)
                self.n_features_in_ = X.width
            return X
        if hasattr(X, "columns"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        least = 3 if reset else 1
        return validate_data(
            self,
            X,
            reset=reset,
            dtype=np.float64,
            ensure_all_finite=False,
            ensure_min_samples=least,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
