"""The directions of extreme kurtosis in a table wider than Peña and Prieto's program takes.

Their Newton step costs p² a row, and p³ besides. A step of conjugate gradients costs p a row.
`sign` is +1 to maximise and −1 to minimise.
"""

import numpy as np

from ..support.arrays import Floats
from ..support.progress import steps
from .ellipsoids import mean_and_covariance, squared_norms

MOST_STEPS = 40
LEAST_GAIN = 1e-4  # of the kurtosis, in one step; chance alone moves it a thousand times as much
# Along a great circle the sum of fourth powers is a mix of five moments. These are their weights
# at each angle tried, from a hair's breadth to a right angle either way.
_ANGLES = np.geomspace(1e-3, np.pi / 2, 100)
_ANGLES = np.concatenate([_ANGLES, -_ANGLES[-20:]])
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
_TERMS = np.array([_COS**2, 2 * _COS * _SIN, _SIN**2])
_WEIGHTS = (_TERMS[:, None] * _TERMS).reshape(9, -1)


def wide_sweep(whitened: Floats, sign: int) -> Floats:
    """Orthonormal directions, each extreme among those at right angles to the earlier ones."""
    lengths = np.sqrt(squared_norms(whitened))
    # The authors start from these axes too, but find them anew for every direction.
    basis = np.linalg.eigh(mean_and_covariance(whitened / np.where(lengths > 0, lengths, 1))[1])[
        1
    ].T
    points = (basis @ whitened).astype(np.float32)
    for done in steps(range(len(points) - 1)):
        rest = points[done:]
        squares = np.square(rest)
        start = int(np.argmax(sign * np.einsum("ij,ij->i", squares, squares)))
        for lines in (rest, basis[done:]):
            lines[[0, start]] = lines[[start, 0]]
        # A reflection puts the direction first, and moves the other axes as little as it can.
        mirror = _climb(rest, sign).astype(np.float64)
        mirror[0] += np.copysign(np.linalg.norm(mirror), mirror[0])
        mirror *= np.sqrt(2 / (mirror @ mirror))
        for lines in (rest, basis[done:]):
            normal = mirror.astype(lines.dtype)
            lines -= normal[:, None] * (normal @ lines)
    return basis


def _climb(points: Floats, sign: int) -> Floats:
    """From the first axis to a direction of extreme kurtosis, by great circles."""
    a, heading, earlier = np.zeros((3, len(points)), np.float32)
    a[0], along, earlier_size = 1, points[0].copy(), np.inf
    products = np.empty((3, len(along)), np.float32)
    for _ in range(MOST_STEPS):
        np.square(along, out=products[0])
        slope = points @ (products[0] * along)
        phi = float(slope @ a)
        slope -= phi * a
        slope *= sign / max(phi, 1)
        size = float(slope @ slope)
        heading = slope + max(0.0, (size - float(slope @ earlier)) / earlier_size) * heading
        heading -= float(heading @ a) * a
        length = float(heading @ heading) ** 0.5
        if min(size, length) < 1e-12:
            break
        across = (unit := heading / length) @ points
        np.multiply(along, across, out=products[1])
        np.square(across, out=products[2])
        reached = (products @ products.T).ravel() @ _WEIGHTS
        best = reached.argmax() if sign > 0 else reached.argmin()
        if sign * (reached[best] - phi) <= LEAST_GAIN * phi:
            break
        cos, sin = float(_COS[best]), float(_SIN[best])
        a, heading = cos * a + sin * unit, (cos * length) * unit - (sin * length) * a
        along, earlier, earlier_size = cos * along + sin * across, slope, size
    return np.asarray(a)
