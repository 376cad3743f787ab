"""The search for directions of extreme kurtosis, as in Peña and Prieto's own program.

Φ(a) = Σ(aᵀy)⁴ has many local optima, and another optimiser flags other rows. So this follows
theirs: Newton's method on the Lagrangian, with a line search on an augmented merit function.
`sign` is +1 to maximise and −1 to minimise.
"""

import numpy as np

from ..support.arrays import Floats
from ..support.progress import steps
from .ellipsoids import mean_and_covariance, squared_norms
from .wide_pursuit import wide_sweep

AUTHORS_WIDEST = 50  # columns that their program takes
ROUNDS, TOLERANCE, HALVINGS = 30, 1e-4, 20  # their program's, as are the optimiser's other numbers


def extreme_directions(whitened: Floats) -> Floats:
    """For whitened (p × m) points, p orthonormal maximising directions then p minimising."""
    sweep = _sweep if len(whitened) <= AUTHORS_WIDEST else wide_sweep
    return np.vstack([sweep(whitened, +1), sweep(whitened, -1)])


def projected_kurtosis(projections: Floats) -> Floats:
    """Each line's mean fourth power, in units of its sample variance; 3 for normal data."""
    squares = np.square(projections - projections.mean(axis=-1, keepdims=True))
    variance = squares.sum(axis=-1) / (squares.shape[-1] - 1)
    return np.asarray(np.square(squares).mean(axis=-1) / np.where(variance > 0, variance, 1) ** 2)


def _sweep(points: Floats, sign: int) -> Floats:
    basis = np.eye(len(points))
    found = []
    for _ in steps(range(len(points) - 1)):
        direction = _optimise(points, _start(points, sign), sign)
        found.append(direction @ basis)
        rest = _complement(direction)
        points, basis = rest @ points, rest @ basis
    return np.vstack([*found, basis])


def _complement(a: Floats) -> Floats:
    """Orthonormal rows that are orthogonal to `a`, from a Householder reflection."""
    v = a.copy()
    v[0] += np.copysign(np.sqrt(a @ a), a[0])
    rows = v[1:, None] * (v * (-2 / (v @ v)))
    rows.flat[1 :: len(a) + 1] += 1
    return np.asarray(rows)


def _weighted_moments(points: Floats, projection: Floats) -> Floats:
    """G(a) = Σ(aᵀy)²yyᵀ, so that Φ = aᵀGa, the gradient is 4Ga and the Hessian 12G."""
    weighted = points * projection
    return np.asarray(weighted @ weighted.T)


def _start(points: Floats, sign: int) -> Floats:
    lengths = np.sqrt(squared_norms(points))
    axes = np.linalg.eigh(mean_and_covariance(points / np.where(lengths > 0, lengths, 1))[1])[1]
    projections = axes.T @ points
    best = np.argmax(sign * np.square(np.square(projections)).sum(axis=1))
    axes = np.linalg.eigh(_weighted_moments(points, projections[best]))[1]
    return axes[:, -1 if sign > 0 else 0]


def _phi(projection: Floats) -> float:
    squares = projection * projection
    return float(squares @ squares)


def _newton_step(a: Floats, hessian: Floats, gradient: Floats, lam: float, sign: int) -> Floats:
    """Back towards the sphere, and along it with the curvature forced to the wanted sign."""
    length = a @ a
    back = a * (-(length - 1) / (2 * length))
    tangent = _complement(a)
    curvatures, axes = np.linalg.eigh(tangent @ hessian @ tangent.T)
    curvatures = np.maximum(np.abs(curvatures - 2 * lam), TOLERANCE)
    pull = tangent @ (gradient + hessian @ back)
    return np.asarray(back + sign * (axes @ (pull @ axes / curvatures)) @ tangent)


def _optimise(points: Floats, a: Floats, sign: int) -> Floats:
    projection = a @ points
    phi = _phi(projection)
    lam, penalty = 2 * phi, 0.1
    for _ in range(ROUNDS):
        hessian = 12 * _weighted_moments(points, projection)
        gradient = hessian @ a / 3
        excess = float(a @ a) - 1
        residual = gradient - 2 * lam * a
        if np.sqrt(residual @ residual) + abs(excess) <= TOLERANCE:
            break
        step = _newton_step(a, hessian, gradient, lam, sign)
        lam_step = float(a @ (residual + hessian @ step)) / (2 * (excess + 1))

        along, size = float(a @ step), float(step @ step)
        free_slope = float(residual @ step) - excess * lam_step
        slope = free_slope - 2 * sign * penalty * excess * along
        if sign * slope < TOLERANCE * size:
            needed = 4 * (TOLERANCE * size - sign * slope) / (excess**2 + 2.2e-16)
            penalty = max(needed, 1.5 * penalty, 0.1)
            slope = free_slope - 2 * sign * penalty * excess * along
        merit = phi - lam * excess - sign * penalty * excess**2 / 2
        scale = np.linalg.norm(gradient - 2 * penalty * excess * a) + abs(excess) if sign > 0 else 1
        if abs(slope) < 1e-7 * scale:
            break

        moved = step @ points
        for halving in range(HALVINGS):
            t = 0.5**halving
            tried = projection + t * moved
            phi, off = _phi(tried), excess + t * (2 * along + t * size)
            reached = phi - (lam + t * lam_step) * off - sign * penalty * off**2 / 2
            if sign * (reached - merit - TOLERANCE * t * slope) > 0:
                break
        else:
            break
        a, lam, projection = a + t * step, lam + t * lam_step, tried
    return np.asarray(a / np.linalg.norm(a))
