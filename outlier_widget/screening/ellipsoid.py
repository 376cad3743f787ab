"""A centre and covariance that measure, and explain, rows with missing cells."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats, Ints

# Wider tables are split into runs of neighbouring columns, so that cost stays linear in width.
WIDEST_PART = 256
LEAST_VARIANCE = 1e-5  # of any direction, so that an exact formula between columns still inverts


@dataclass(frozen=True)
class Ellipsoid:
    """`precisions` are the inverse covariances of consecutive runs of columns.

    Every block here has a line per column, standardised, with NaN for a missing cell.
    """

    centre: Floats
    precisions: tuple[Floats, ...]

    @classmethod
    def sphere(cls, width: int) -> "Ellipsoid":
        parts = np.array_split(np.arange(width), -(-width // WIDEST_PART))
        return cls(np.zeros(width), tuple(np.eye(len(part)) for part in parts))

    def parts(self) -> Iterator[tuple[slice, Floats]]:
        start = 0
        for precision in self.precisions:
            yield slice(start, start + len(precision)), precision
            start += len(precision)

    @property
    def conditional_spread(self) -> Floats:
        """Each column's standard deviation when all the others are known."""
        spread: Floats = np.concatenate([np.diag(part) for part in self.precisions]) ** -0.5
        return spread

    @property
    def marginal_spread(self) -> Floats:
        """Each column's standard deviation when none of the others is known."""
        variances = [np.diag(np.linalg.inv(part)) for part in self.precisions]
        spread: Floats = np.sqrt(np.concatenate(variances))
        return spread

    def offsets(self, block: Floats) -> tuple[Floats, Floats]:
        """x - μ with each missing cell at its expected value, and Σ⁻¹(x - μ)."""
        offset = block - self.centre[:, None]
        pull = np.empty_like(offset)
        for part, precision in self.parts():
            _fill(offset[part], precision, pull[part])
        return offset, pull

    def expected(self, block: Floats) -> Floats:
        """Each cell's expected value, given those of the row's other cells that are present."""
        offset, pull = self.offsets(block)
        missing = np.isnan(block)
        pull[missing] = 0
        stiffness = np.repeat(self.conditional_spread[:, None] ** -2, block.shape[1], axis=1)
        for part, precision in self.parts():
            for rows, columns in _patterns(missing[part]):
                links = precision[columns]
                lost = np.linalg.solve(_corners(precision, columns), links) * links
                stiffness[part][:, rows] -= lost.sum(axis=1).T
        stiffness[missing] = 1
        expected: Floats = offset + self.centre[:, None] - pull / stiffness
        return expected

    def refit(self, block: Floats, noise: Floats) -> "Ellipsoid":
        """One expectation-maximisation step; with no missing cell, the plain mean and covariance.

        `noise` is each column's least variance.
        """
        missing = np.isnan(block)
        filled = self.offsets(block)[0] + self.centre[:, None] if missing.any() else block
        centre = filled.mean(axis=1)
        offset = filled - centre[:, None]
        count = block.shape[1]
        precisions = []
        for part, precision in self.parts():
            scatter = offset[part] @ offset[part].T + _unseen_scatter(missing[part], precision)
            covariance = scatter / max(count - 1, 1)
            shrink = _shrinkage(len(covariance), count)
            variances = np.diag(covariance)
            floor = shrink * (variances + 1) / 2 + noise[part] + LEAST_VARIANCE * (1 + variances)
            precisions.append(np.linalg.inv((1 - shrink) * covariance + np.diag(floor)))
        return Ellipsoid(centre, tuple(precisions))

    def held_out(self, block: Floats, members: Bools) -> tuple[Floats, Floats]:
        """`offsets`, with each of the fitted `members` measured as if it had been left out."""
        offset, pull = self.offsets(block)
        count = max(int(members.sum()), 2)
        for part, precision in self.parts():
            weight = (1 - _shrinkage(len(precision), count)) * count / (count - 1) ** 2
            leverage = np.minimum(weight * np.einsum("ij,ij->j", offset[part], pull[part]), 0.999)
            pull[part] *= np.where(members, (count / (count - 1)) ** 2 / (1 - leverage), 1)
        return offset, pull


def _shrinkage(width: int, count: int) -> float:
    """Correlations are shrunk only where the rows are too few to pin them down."""
    return min(0.5, (width / (2 * count)) ** 3)


def _patterns(missing: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Rows with the same number of missing cells, and for each row which columns those are."""
    if not missing.any():
        return
    rows, columns = np.divmod(np.flatnonzero(missing.T), len(missing))
    per_row = np.bincount(rows)
    starts = np.cumsum(per_row) - per_row
    for count in np.flatnonzero(np.bincount(per_row)[1:]) + 1:
        alike = np.flatnonzero(per_row == count)
        step = max(1, 2_000_000 // (int(count) * len(missing)))
        for some in np.split(alike, range(step, len(alike), step)):
            yield some, columns[starts[some, None] + np.arange(count)]


def _corners(precision: Floats, columns: Ints) -> Floats:
    corners: Floats = precision.take(columns[:, :, None] * len(precision) + columns[:, None, :])
    return corners


def _fill(offset: Floats, precision: Floats, pull: Floats) -> None:
    missing = np.isnan(offset)
    gappy = missing.any()
    if gappy:
        offset[missing] = 0
    np.matmul(precision, offset, out=pull)
    if not gappy:
        return
    for rows, columns in _patterns(missing):
        corners, pulls = _corners(precision, columns), pull[columns, rows[:, None]]
        offset[columns, rows[:, None]] = -np.linalg.solve(corners, pulls[..., None])[..., 0]
    np.matmul(precision, offset, out=pull)


def _unseen_scatter(missing: Bools, precision: Floats) -> Floats:
    """The scatter that filling cells with their expected values leaves out."""
    width = len(precision)
    scatter = np.zeros(width * width)
    for _, columns in _patterns(missing):
        places = columns[:, :, None] * width + columns[:, None, :]
        scatter += np.bincount(
            places.ravel(), np.linalg.inv(precision.take(places)).ravel(), len(scatter)
        )
    return scatter.reshape(width, width)
