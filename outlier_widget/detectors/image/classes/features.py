"""Coordinates in which the items of one class lie together."""

import numpy as np

from outlier_widget.images.measuring.batch import Records
from outlier_widget.images.pixels.spectra import WAVES, centres, waves_at
from outlier_widget.support.arrays import Floats, Ints

from ..quality.features import feature_matrix
from ..quality.looks import Looks

COMPONENTS = 128  # more gain nothing
# A component is divided by this power of its spread, so that none drowns the rest. Among few
# items the lesser ones are noise, so the power is only half as high for a sample of this size.
EVENING, HALF_EVEN_AT = 0.5, 300
EDGE_GRID = 4  # cells a side in which edges are counted
# The say of each part of `pixel_features`, as the root of its total variance.
SHAPE_SAY, EDGE_SAY, LOOK_SAY, TINT_SAY, SIZE_SAY, OUTLINE_SAY = 1.0, 1.3, 0.6, 0.6, 1.5, 1.0
LEAST_VARIANCE = 1e-4  # a part that varies less is noise, and is not blown up


def pixel_features(records: Records, items: Ints) -> list[tuple[Floats, float]]:
    """Blocks of columns, each with its say: shape, edges, colour, a box's size, look and outline.

    Limits hold the columns by position, so a new block goes last.
    """
    chosen = records.take(items)
    spectra = chosen["spectrum"].astype(np.float32)
    fading = np.hypot(*np.indices((WAVES, WAVES))).clip(min=1).astype(np.float32)
    looks = Looks.of(chosen)
    # A whole picture's size tells of its source, and not of what it shows.
    sizes = np.log([looks.width, looks.height]).T * (chosen["target"] >= 0)[:, None]
    blocks = [
        (spectra * np.sqrt(fading), SHAPE_SAY),
        (_edges(spectra), EDGE_SAY),
        (chosen["tints"], TINT_SAY),
        (sizes, SIZE_SAY),
    ]
    columns = feature_matrix(looks).T
    blocks += [(column, LOOK_SAY / np.sqrt(len(columns))) for column in columns]
    blocks.append((_outline(spectra), OUTLINE_SAY))
    flat = [(block.reshape(len(items), -1).astype(np.float32), say) for block, say in blocks]
    for block, _ in flat:
        block[~np.isfinite(block)] = 0
    return flat


def side_by_side(blocks: list[tuple[Floats, float]]) -> Floats:
    return np.hstack([block for block, _ in blocks])


def _outline(spectra: Floats) -> Floats:
    """A thumbnail with its bright parts flattened, so that a dim object has its shape too."""
    heights = waves_at(centres(WAVES), WAVES)
    tones = heights.T @ spectra @ heights
    return np.asarray(np.tanh(tones / (tones.std(axis=(1, 2), keepdims=True) + LEAST_VARIANCE)))


def _edges(spectra: Floats) -> Floats:
    """How strongly each part of a thumbnail changes in each of four directions."""
    heights = waves_at(centres(WAVES + 1), WAVES)
    tones = heights.T @ spectra @ heights
    falling, rising = tones[:, 1:, 1:] - tones[:, :-1, :-1], tones[:, :-1, 1:] - tones[:, 1:, :-1]
    half = np.float32(np.sqrt(0.5))
    changes = np.abs([falling, rising, half * (falling + rising), half * (falling - rising)])
    pooling = np.eye(EDGE_GRID, dtype=np.float32).repeat(WAVES // EDGE_GRID, axis=1)
    cells = pooling @ (changes - changes.min(axis=0)) @ pooling.T
    return np.asarray(np.sqrt(cells).transpose(1, 0, 2, 3).reshape(len(spectra), -1))


def components(blocks: list[tuple[Floats, float]]) -> tuple[Floats, Floats]:
    """`(features - centre) @ axes` are the principal components, each block having its say."""
    scales = [
        np.full(part.shape[1], say / np.sqrt(part.var(axis=0).sum() + LEAST_VARIANCE))
        for part, say in blocks
    ]
    sample, scale = side_by_side(blocks), np.concatenate(scales).astype(np.float32)
    centre = sample.mean(axis=0)
    sample = (sample - centre) * scale
    if len(sample) < sample.shape[1]:
        axes = sample.T @ np.linalg.eigh(sample @ sample.T)[1][:, -COMPONENTS:]
        axes /= np.linalg.norm(axes, axis=0) + LEAST_VARIANCE
    else:
        axes = np.linalg.eigh(sample.T @ sample)[1][:, -COMPONENTS:]
    power = EVENING * len(sample) / (len(sample) + HALF_EVEN_AT)
    axes /= ((sample @ axes).var(axis=0) + LEAST_VARIANCE) ** (power / 2)
    return centre, axes * scale[:, None]
