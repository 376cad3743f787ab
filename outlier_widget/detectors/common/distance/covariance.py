"""A centre and covariance that measure, and explain, rows with missing cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints, slices, zero_gaps

from .inversion import inverse
from .many_gaps import MANY, solve_gaps

# Wider tables are split into runs of neighbouring columns, so that cost stays linear in width.
WIDEST_PART = 256  # a power of two
LARGEST_BY_HAND = 8  # unknowns; LAPACK is quicker on each larger system
SOLVED_CELLS = 2_000_000  # of the systems for missing cells that are held at a time
STIFF = 0.07  # in scales; a column that the others predict this well needs 64 bits
MOST_LEVERAGE = 0.999  # a row that alone spans a direction would be infinitely far without itself
LEAST_VARIANCE = 1e-5  # of any direction, so that an exact formula between columns still inverts


@dataclass(frozen=True)
class Covariance:
    """`precisions` are the inverse covariances of consecutive runs of columns.

    Every block here has a line per column, standardised, with NaN for a missing cell.
    """

    centre: Floats
    precisions: tuple[Floats, ...]

    @classmethod
    def sphere(cls, width: int) -> "Covariance":
        parts = np.array_split(np.arange(width), -(-width // WIDEST_PART))
        return cls(np.zeros(width), tuple(np.eye(len(part)) for part in parts))

    def parts(self) -> Iterator[tuple[slice, Floats]]:
        start = 0
        for precision in self.precisions:
            yield slice(start, start + len(precision)), precision
            start += len(precision)

    @cached_property
    def conditional_spread(self) -> Floats:
        """Each column's standard deviation when all the others are known."""
        spread: Floats = np.concatenate([np.diag(part) for part in self.precisions]) ** -0.5
        return spread

    @cached_property
    def marginal_spread(self) -> Floats:
        """Each column's standard deviation when none of the others is known."""
        variances = [np.diag(inverse(part)) for part in self.precisions]
        spread: Floats = np.sqrt(np.concatenate(variances))
        return spread

    def offsets(
        self, block: Floats, *, rough: bool = False, guessed: Bools | None = None
    ) -> tuple[Floats, Floats]:
        """x - μ with each missing cell at its expected value, and Σ⁻¹(x - μ).

        If `rough` they have five digits or more, which for most tables 32 bits can give. Where
        the missing cells already hold a guess, `guessed` marks them, and they are found sooner.
        """
        kind = np.float32 if rough and self.conditional_spread.min() > STIFF else np.float64
        offset: Floats = block.astype(kind, order="C")
        offset -= self.centre.astype(kind)[:, None]
        pull = np.empty_like(offset)
        for part, precision in self.parts():
            gaps = zero_gaps(offset[part]) if guessed is None else guessed[part]
            _fill(offset[part], gaps, precision.astype(kind, copy=False), pull[part])
        return offset, pull

    def expected(self, block: Floats) -> Floats:
        """Each cell's expected value, given those of the row's other cells that are present."""
        offset, pull = self.offsets(block)
        missing = np.isnan(block)
        pull[missing] = 0
        stiffness = np.repeat(self.conditional_spread[:, None] ** -2, block.shape[1], axis=1)
        for part, precision in self.parts():
            for rows, columns in _patterns(np.flatnonzero(missing[part]), block[part].shape):
                links = precision[columns].transpose(0, 2, 1)
                corners = precision.take(_corner_places(len(precision), columns))
                stiffness[part][:, rows] -= (_solve(corners, links) * links).sum(axis=0)
        stiffness[missing] = 1
        expected: Floats = offset + self.centre[:, None] - pull / stiffness
        return expected

    def refit(
        self, filled: Floats, noise: Floats, missing: Bools | None = None, *, hasty: bool = False
    ) -> "Covariance":
        """The mean and covariance of a finite block. `noise` is each column's least variance.

        If its `missing` cells were filled by this fit, that is a step of the EM algorithm.
        A `hasty` one goes further, and is for all but the last few.
        """
        centre = filled.mean(axis=1, dtype=np.float64)
        offset = filled - centre[:, None]
        count = filled.shape[1]
        precisions = []
        for part, precision in self.parts():
            scatter = offset[part] @ offset[part].T
            if missing is not None:
                scatter += _unseen_scatter(missing[part], precision)
            scatter /= max(count - 1, 1)
            if hasty and missing is not None:
                scatter = _further(scatter, precision, missing[part].mean(axis=1))
            shrink, variances = _shrinkage(len(scatter), count), scatter.diagonal().copy()
            floor = shrink * (variances + 1) / 2 + noise[part] + LEAST_VARIANCE * (1 + variances)
            scatter *= 1 - shrink
            scatter.flat[:: len(scatter) + 1] += floor
            precisions.append(inverse(scatter))
        return Covariance(centre, tuple(precisions))

    def hold_out(self, offset: Floats, pull: Floats, members: Bools) -> None:
        """Change `pull`, so that each of the fitted `members` is measured as if left out."""
        count = max(int(members.sum()), 2)
        for part, precision in self.parts():
            weight = (1 - _shrinkage(len(precision), count)) * count / (count - 1) ** 2
            leverage = weight * np.einsum("ij,ij->j", offset[part], pull[part])
            gain = (count / (count - 1)) ** 2 / (1 - np.minimum(leverage, MOST_LEVERAGE))
            pull[part] *= np.where(members, gain, 1)


def _further(scatter: Floats, earlier: Floats, missing: Floats) -> Floats:
    """A covariance taken on in the way that it went from the `earlier` precision.

    A step of EM falls short by each column's `missing` share. This is at most about twice as long,
    which is as far as is stable, and stays positive definite.
    """
    share, same = np.minimum(missing, 0.5)[:, None], np.eye(len(scatter))
    # For a ratio r of variances this is (r − 1) / (r + 1), so no leap is taken far further.
    change = same - 2 * np.linalg.inv(scatter @ earlier + same)
    stretch = same + share / (1 - share) * change
    return np.asarray(stretch @ scatter @ stretch.T)


def _shrinkage(width: int, count: int) -> float:
    """Correlations are shrunk only where the rows are too few to pin them down."""
    return min(0.5, (width / (2 * count)) ** 3)


def _patterns(cells: Ints, shape: tuple[int, ...]) -> Iterator[tuple[Ints, Ints]]:
    """Rows with the same number k of missing cells, and the (k, rows) columns of those cells.

    `cells` are the flat places of the missing cells in a block of this shape.
    """
    if not len(cells):
        return
    # Sorting row and column packed in 32 bits is far quicker than transposing the mask.
    cells = cells.astype(np.uint32 if shape[1] < 2**24 else np.uint64)
    columns = cells // shape[1]
    packed = np.sort((cells - columns * shape[1]) * WIDEST_PART + columns)
    rows, columns = packed // WIDEST_PART, (packed & (WIDEST_PART - 1)).astype(np.intp)
    per_row = np.bincount(rows.astype(np.intp))
    starts = np.cumsum(per_row) - per_row
    for count in (np.flatnonzero(np.bincount(per_row)[1:]) + 1).tolist():
        alike = np.flatnonzero(per_row == count)
        for part in slices(len(alike), count * shape[0], SOLVED_CELLS):
            some = alike[part]
            yield some, columns.take(starts.take(some) + np.arange(count)[:, None])


def _corner_places(width: int, columns: Ints) -> Ints:
    """For each row, the flat places in a precision matrix where its missing columns meet."""
    places: Ints = columns[:, None] * width + columns
    return places


def _solve(matrices: Floats, sides: Floats) -> Floats:
    """Solve many positive definite systems, stacked along the last axis."""
    size = len(matrices)
    if size > LARGEST_BY_HAND:
        solved: Floats = np.linalg.solve(matrices.transpose(2, 0, 1), sides.transpose(2, 0, 1))
        return solved.transpose(1, 2, 0)
    # For tiny systems, one elimination over the whole stack beats a LAPACK call on each.
    joined = np.concatenate([matrices, sides], axis=1)
    for pivot in range(size):
        line = joined[pivot] / joined[pivot, pivot]
        joined -= joined[:, pivot, None] * line
        joined[pivot] = line
    return joined[:, size:]


def _crowded(missing: Bools) -> Ints:
    """The rows with many gaps."""
    if len(missing) <= MANY or not missing.any():
        return np.empty(0, np.intp)
    return np.flatnonzero(missing.sum(axis=0, dtype=np.uint16) > MANY)


def _of_rows(block: Floats, rows: Ints) -> Floats:
    return block if len(rows) == block.shape[1] else block.take(rows, axis=1)


def _without(missing: Bools, rows: Ints) -> Bools:
    others = np.ones(missing.shape[1], np.bool_)
    others[rows] = False
    return missing & others


def _fill(offset: Floats, gaps: Bools, precision: Floats, pull: Floats) -> None:
    """Both blocks are contiguous, and are written in place."""
    cells = offset.reshape(-1)
    np.matmul(precision, offset, out=pull)
    if not gaps.any():
        return
    if len(rows := _crowded(gaps)):
        found, solved = solve_gaps(precision, _of_rows(gaps, rows), _of_rows(pull, rows))
        offset[:, slice(None) if len(rows) == gaps.shape[1] else rows] -= found
        gaps = _without(gaps, rows[solved])
    for rows, columns in _patterns(np.flatnonzero(gaps), offset.shape):
        places = columns * offset.shape[1] + rows
        corners = precision.take(_corner_places(len(precision), columns))
        cells[places] -= _solve(corners, pull.take(places)[:, None])[:, 0]
    np.matmul(precision, offset, out=pull)


def _unseen_scatter(missing: Bools, precision: Floats) -> Floats:
    """The scatter that filling cells with their expected values leaves out."""
    width = len(precision)
    scatter = np.zeros(width * width)
    if len(rows := _crowded(missing)):
        # One random draw of each row's unseen part has that scatter on average.
        coins = np.random.default_rng(0).integers(2, size=(width, len(rows)), dtype=np.bool_)
        sides = (2 * np.linalg.cholesky(precision)).astype(np.float32) @ (coins - np.float32(0.5))
        draws, solved = solve_gaps(precision, _of_rows(missing, rows), sides)
        scatter += (draws @ draws.T).ravel()
        missing = _without(missing, rows[solved])
    for _, columns in _patterns(np.flatnonzero(missing), missing.shape):
        places = _corner_places(width, columns)
        identity = np.broadcast_to(np.eye(len(columns))[:, :, None], places.shape)
        inverses = _solve(precision.take(places), identity)
        scatter += np.bincount(places.ravel(), inverses.ravel(), len(scatter))
    return scatter.reshape(width, width)
