"""Lays one picture over another, by their spectra, and measures what still differs.

A pair's `margins` are the shares (top, bottom, left, right) that the second lacks of the first.
They are negative where the first lacks them of the second.
"""

from functools import cache

import numpy as np

from outlier_widget.images.pixels.spectra import WAVES, centres, waves_at
from outlier_widget.support.arrays import Floats, Ints

WIDEST_MARGIN = 0.15  # past this a picture is no longer slightly cropped
NUDGE = 1e-3  # a margin small enough to take a slope over
TINY = 1e-12
TONE_POWERS = 3  # a cubic follows brightening that burns out the highlights
FINEST = 12  # waves that are compared; cropping by the widest margins brings the rest down to here
CLEAN_WAVES = 0.8  # the share of a small picture's waves that resizing leaves alone
RIDGE = 1e-4  # keeps a step finite where a picture does not change along one axis


@cache
def emphasis(count: int) -> Floats:
    """Photographs fade as one over the frequency, so this gives each wave about the same say."""
    return np.asarray(np.hypot(*np.indices((count, count))), np.float32)


def directions(spectra: Floats) -> Floats:
    """Emphasised spectra as lines of length 1, which neither brightness nor contrast changes."""
    lines = (spectra * emphasis(spectra.shape[-1])).reshape(len(spectra), -1)
    lines /= np.sqrt(np.einsum("ij,ij->i", lines, lines))[:, None] + TINY
    return np.asarray(lines)


def _cropping(margins: Floats, count: int) -> Floats:
    """(n, count, count) matrices that take two margins off the ends of one axis."""
    start, end = margins[:, :1], margins[:, 1:]
    places = centres(count)
    heights = waves_at(start + places * (1 - start - end), count)
    return np.asarray((heights @ (waves_at(places, count).T / count)).transpose(0, 2, 1))


def cropped(spectra: Floats, margins: Floats) -> Floats:
    count = spectra.shape[-1]
    down, across = _cropping(margins[:, :2], count), _cropping(margins[:, 2:], count)
    return np.asarray(down @ spectra @ across.transpose(0, 2, 1))


def shared_part(first: Floats, second: Floats, margins: Floats) -> tuple[Floats, Floats]:
    """The part that both show."""
    return cropped(first, margins.clip(min=0)), cropped(second, (-margins).clip(min=0))


@cache
def _slopes(count: int) -> Floats:
    """(2, count, count): how fast an axis's waves change with each of its margins."""
    nudges = NUDGE * np.eye(2, dtype=np.float32)
    return np.asarray((_cropping(nudges, count) - _cropping(-nudges, count)) / (2 * NUDGE))


def step(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """One step of Gauss and Newton: the margins, and the distance that would be left."""
    pairs, count, _ = first.shape
    weights = emphasis(count)
    a, b = directions(first), directions(second)
    middle = (a + b).reshape(pairs, count, count) / (2 * np.maximum(weights, 1))
    slopes = _slopes(count)
    changes = np.concatenate(
        [slopes @ middle[:, None], middle[:, None] @ slopes.transpose(0, 2, 1), middle[:, None]], 1
    )
    lines = (changes * weights).reshape(pairs, 5, -1)
    gap = b - a
    pull = lines @ gap[:, :, None]
    gram = lines @ lines.transpose(0, 2, 1) + RIDGE * np.eye(5, dtype=np.float32)
    solved = np.linalg.solve(gram, pull)
    left = np.einsum("ij,ij->i", gap, gap) - (solved * pull).sum(axis=(1, 2))
    return solved[:, :4, 0].clip(-WIDEST_MARGIN, WIDEST_MARGIN), np.sqrt(left.clip(min=0))


def refined(first: Floats, second: Floats, margins: Floats, count: int) -> tuple[Floats, Floats]:
    """Better margins by the first `count` waves, and the distance left in those."""
    a, b = shared_part(first, second, margins)
    change, left = step(a[:, :count, :count], b[:, :count, :count])
    return (margins + change).clip(-WIDEST_MARGIN, WIDEST_MARGIN), left


def distance(first: Floats, second: Floats, sides: Ints) -> Floats:
    """From 0 to about 1.4: what no change of tones explains, in the waves that both can hold.

    `sides` is the lesser height and width of each pair, in pixels.
    """
    held = np.arange(WAVES) < CLEAN_WAVES * sides[:, :, None]
    weights = emphasis(WAVES) * (emphasis(WAVES) < FINEST)
    weights = weights * (held[:, 0, :, None] & held[:, 1, None, :])
    # Brightening loses detail, so the darker one is brought to the brighter.
    swap = first[:, :1, :1] > second[:, :1, :1]
    darker, brighter = np.where(swap, second, first), np.where(swap, first, second)
    darker[:, 0, 0] = 0
    darker /= np.linalg.norm(darker, axis=(1, 2), keepdims=True) + TINY
    heights = waves_at(centres(WAVES), WAVES)
    tones = heights.T @ darker @ heights
    powers = np.cumprod(np.repeat(tones[:, None], TONE_POWERS, axis=1), axis=1)
    lines = (heights @ powers @ heights.T * weights[:, None]).reshape(len(first), TONE_POWERS, -1)
    lines /= np.linalg.norm(lines, axis=2, keepdims=True) + TINY
    wanted = (brighter * weights).reshape(len(first), -1)
    wanted /= np.linalg.norm(wanted, axis=1, keepdims=True) + TINY
    gram = lines @ lines.transpose(0, 2, 1) + RIDGE * np.eye(TONE_POWERS, dtype=np.float32)
    fitted = np.linalg.solve(gram, lines @ wanted[:, :, None]).transpose(0, 2, 1) @ lines
    return np.asarray(np.linalg.norm(wanted - fitted[:, 0], axis=1))
