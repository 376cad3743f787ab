"""Regresses each column's features on all the other columns' at once.

One inverse of the features' scatter holds every such regression: with P that inverse and B a
column's features, their residuals are P_BB⁻¹ (P f)_B.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints

MOST_LEVERAGE = 0.98


@dataclass(frozen=True, eq=False)
class Regression:
    """`owners` has the column of each feature, and -1 for the constant."""

    precision: Floats
    owners: Ints
    width: int

    @classmethod
    def fit(cls, scatter: Floats, ridge: Floats, owners: Ints, width: int) -> Self:
        precision = np.linalg.inv(scatter + np.diag(ridge))
        return cls((precision + precision.T) / 2, owners, width)

    @cached_property
    def blocks(self) -> list[Ints]:
        return [np.flatnonzero(self.owners == column) for column in range(self.width)]

    @cached_property
    def _parts(self) -> tuple[Floats, Floats]:
        """Per feature, the weights that give its residual, and its block's whitened residual."""
        residual, white = np.zeros((2, *self.precision.shape))
        sizes = np.array([len(block) for block in self.blocks])
        for size in np.unique(sizes[sizes > 0]):
            alike = np.array([self.blocks[column] for column in np.flatnonzero(sizes == size)])
            corners = self.precision[alike[:, :, None], alike[:, None, :]]
            inverse_root = np.linalg.inv(np.linalg.cholesky(corners))
            white[alike] = inverse_root @ self.precision[alike]
            residual[alike] = inverse_root.transpose(0, 2, 1) @ white[alike]
        return residual, white.astype(np.float32)

    @property
    def residual_weights(self) -> Floats:
        return self._parts[0]

    @cached_property
    def _root(self) -> Floats:
        # Squares of a root keep their digits in 32 bits, where f'Pf would cancel.
        return np.linalg.cholesky(self.precision).T.astype(np.float32)

    def leverage(self, features: Floats, columns: int) -> Floats:
        """How far out each row lies in the regression of each of the first `columns` columns."""
        owned = np.flatnonzero((self.owners >= 0) & (self.owners < columns))
        whole, own = self._root @ features, self._parts[1][owned] @ features
        sums = (self.owners[owned] == np.arange(columns)[:, None]).astype(np.float32)
        others = np.einsum("ij,ij->j", whole, whole) - sums @ np.square(own, out=own)
        leverage: Floats = np.maximum(others, 0, out=others)
        return leverage

    def weights_for(self, products: Floats, columns: Ints) -> Floats:
        """The weights that predict some targets, each without the features of one column.

        `products` has each target's inner products with the features.
        """
        weights: Floats = products @ self.precision
        weights -= np.where(self.owners == columns[:, None], weights, 0) @ self.residual_weights
        return weights

    def fill(self, features: Floats, unknown: Bools) -> None:
        """Put each `unknown` feature at its expected value, given the row's others."""
        counts = unknown.sum(axis=0)
        for count in np.unique(counts[counts > 0]).tolist():
            rows = np.flatnonzero(counts == count)
            places = np.nonzero(unknown[:, rows].T)[1].reshape(len(rows), count)
            features[places, rows[:, None]] = 0
            pull = np.take_along_axis(features[:, rows].T @ self.precision, places, axis=1)
            corners = self.precision[places[:, :, None], places[:, None, :]]
            features[places, rows[:, None]] = -np.linalg.solve(corners, pull[..., None])[..., 0]


def held_out_gain(leverage: Floats, members: Bools) -> Floats:
    """By how much each residual would grow were its row left out of the fit."""
    return np.where(members, 1 / (1 - np.minimum(leverage, MOST_LEVERAGE)), 1).astype(np.float32)
