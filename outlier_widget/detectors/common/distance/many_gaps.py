"""Solves for the missing cells of rows that lack many, all rows at once.

A row's own system costs the cube of its gaps. A step of conjugate gradients costs one product
with the precision matrix, and the systems of most tables need about ten.
"""

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, slices

from .inversion import inverse

MANY = 16  # gaps in a row; up to here its own system is quicker
MOST_STEPS = 40
LEAST_RESIDUAL = 0.1  # a row's sum of squares, in conditional variances
MOST_ERROR = 1.0  # in a squared distance: what one ordinary cell adds
ROOM = 16  # times less than that error is aimed at in a second try


@np.errstate(over="ignore", invalid="ignore", divide="ignore")  # such rows count as unsolved
def solve_gaps(precision: Floats, missing: Bools, sides: Floats) -> tuple[Floats, Bools]:
    """Per row, the x that is 0 outside its gaps and has `precision @ x == sides` within them.

    Also which rows were solved. An exact formula among a row's gaps may defeat it, and x is then 0.
    """
    unit = np.diag(precision)[:, None] ** -0.5
    scaled = precision * unit * unit.T
    narrow, whole = scaled.astype(np.float32), inverse(scaled).astype(np.float32)
    found, solved = np.empty_like(sides), np.empty(sides.shape[1], np.bool_)
    unit = unit.astype(sides.dtype)
    for part in slices(sides.shape[1], len(sides)):
        gaps = missing[:, part].astype(np.float32)
        wanted = (sides[:, part] * unit).astype(np.float32) * gaps
        x, residual = _descend(narrow, gaps, wanted.copy())
        # No row's own inverse exceeds the whole one, so this bounds the error in its distance.
        error = _dots(residual, whole @ residual)
        if len(rows := np.flatnonzero(error > MOST_ERROR)):
            # That bound is loose where columns are closely related, and a few more steps meet it.
            left = residual[:, rows]
            gain = np.sqrt(ROOM * LEAST_RESIDUAL * error[rows] / _dots(left, left))
            x[:, rows] += _descend(narrow, gaps[:, rows], left * gain)[0] / gain
            # Worked out afresh, it shows a wild row for which 32 bits are too few.
            left = wanted[:, rows] - narrow @ x[:, rows] * gaps[:, rows]
            error[rows] = _dots(left, whole @ left)
        solved[part] = error <= MOST_ERROR
        np.multiply(x, unit, out=found[:, part])
    found[:, ~solved] = 0
    return found, solved


def _dots(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", one, other))


def _descend(
    matrix: Floats,
    gaps: Floats,
    residual: Floats,
    steps: int = MOST_STEPS,
    heading: Floats | None = None,
) -> tuple[Floats, Floats]:
    """The solution and what is left of `residual`. Each row stops by itself, whatever its batch."""
    x, size = np.zeros_like(residual), _dots(residual, residual)
    heading = residual.copy() if heading is None else heading
    for left in range(steps, 0, -1):
        going = size > LEAST_RESIDUAL
        if 4 * np.count_nonzero(going) <= len(going):
            if going.any():
                some = [lines[:, going] for lines in (gaps, residual, heading)]
                more, residual[:, going] = _descend(matrix, some[0], some[1], left, some[2])
                x[:, going] += more
            break
        pushed = matrix @ heading
        pushed *= gaps
        stride = np.where(going, size / _dots(heading, pushed), 0)
        residual -= np.multiply(pushed, stride, out=pushed)
        x += np.multiply(heading, stride, out=pushed)
        earlier, size = size, _dots(residual, residual)
        heading *= np.where(going, size / earlier, 0)
        heading += residual
    return x, residual
