"""A picture's coarsest cosine waves: a thumbnail that can be cropped, mirrored and blurred exactly.

Entry (j, k) is the weight of j half waves down and k across. Entry (0, 0) is the mean tone, and
the other entries' squares sum to the thumbnail's variance.
"""

import numpy as np

from ...support.arrays import Floats, Ints

WAVES = 16  # a side; finer ones hold more of JPEG's noise than of what tells pictures apart
SHAPE_WAVES = 7  # a side; enough for an outline


def waves_at(places: Floats, count: int) -> Floats:
    """(..., count, places): the first waves' heights at places from 0 to 1."""
    turns = np.pi * np.arange(count, dtype=np.float32)[:, None]
    heights: Floats = np.cos(turns * places[..., None, :].astype(np.float32))
    heights[..., 1:, :] *= np.float32(np.sqrt(2))
    return heights


def centres(count: int) -> Floats:
    """The middles of `count` equal parts of 0 to 1."""
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def wave_weights(lengths: Ints, room: int) -> Floats:
    """(n, WAVES, room) weights that take the waves of the first `lengths` of `room` pixels."""
    length = lengths.astype(np.float32)[:, None, None]
    pixels = np.arange(room, dtype=np.float32)
    weights = waves_at((pixels + 0.5) / length[:, 0], WAVES)
    weights *= (pixels < length) / length
    weights *= np.arange(WAVES)[:, None] < length
    return weights


def mirrored(spectra: Floats) -> Floats:
    signs = np.where(np.arange(spectra.shape[-1]) % 2, -1, 1).astype(spectra.dtype)
    return np.asarray(spectra * signs)


def coarse_shapes(spectra: Floats) -> Floats:
    """A line of length 1 for each picture, whatever its tone and contrast; zeros if it is flat."""
    waves = spectra[:, :SHAPE_WAVES, :SHAPE_WAVES].reshape(len(spectra), SHAPE_WAVES**2)[:, 1:]
    waves = np.nan_to_num(waves.astype(np.float32), posinf=0, neginf=0)
    return np.asarray(waves / (np.linalg.norm(waves, axis=1, keepdims=True) + np.finfo("f").eps))
