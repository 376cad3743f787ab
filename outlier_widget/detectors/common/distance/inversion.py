"""Inverts a covariance."""

import numpy as np

from outlier_widget.support.arrays import Floats

LARGEST_UNSPLIT = 40  # columns; it inverts so small a matrix as quickly as its halves


def inverse(matrix: Floats) -> Floats:
    """Of a positive definite matrix. For a large one, products of halves are thrice as quick."""
    if len(matrix) <= LARGEST_UNSPLIT:
        return np.linalg.inv(matrix)
    root = np.zeros_like(matrix)
    _invert_root(matrix, root)
    return np.asarray(root.T @ root)


def _invert_root(matrix: Floats, root: Floats) -> None:
    """Write the inverse of Cholesky's lower triangle."""
    if len(matrix) <= LARGEST_UNSPLIT:
        root[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return
    half = len(matrix) // 2
    first, second = root[:half, :half], root[half:, half:]
    _invert_root(matrix[:half, :half], first)
    link = matrix[half:, :half] @ first.T
    _invert_root(matrix[half:, half:] - link @ link.T, second)
    np.matmul(-second, link @ first, out=root[half:, :half])
