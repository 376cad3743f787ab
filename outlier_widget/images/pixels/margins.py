"""Plain margins around a picture, and the straight-edged bars that letterboxing leaves."""

import numpy as np

from ...support.arrays import Floats, Ints

PLAIN = 6 / 255  # tones this close are one, which allows for JPEG's ripples
STEP = 12 / 255  # beyond a bar the picture differs from it by this much,
STEP_SHARE = 0.7  # along this share of the edge
LEAST_MARGIN = 0.03  # of the picture, at each end


def margins(lines: Floats, lengths: Ints) -> Floats:
    """(n, 2): the share of one axis in two plain margins of one tone, and in them if they are bars.

    `lines` is (n, room, cells): the mean tones along each of the first `lengths` rows or columns.
    """
    count, room, _ = lines.shape
    lengths = np.broadcast_to(lengths, count)
    found = np.zeros((count, 2), np.float32)
    tone = lines[:, :1, :1]
    ends = np.hstack([lines[:, 0], lines[np.arange(count), lengths - 1]])
    chosen = np.flatnonzero((np.abs(ends - tone[:, 0]) < PLAIN).all(axis=1))
    if not len(chosen):
        return found
    gaps, length = np.abs(lines[chosen] - tone[chosen]), lengths[chosen]
    busy = (gaps > PLAIN).any(axis=2) & (np.arange(room) < length[:, None])
    first, last = busy.argmax(axis=1), room - 1 - busy[:, ::-1].argmax(axis=1)
    widths = np.array([first, length - 1 - last]) / length
    share = widths.sum(axis=0) * (widths > LEAST_MARGIN).all(axis=0)
    # One line further in, since resizing blends the first with the bar.
    inside = np.array([first + 1, last - 1]).clip(0, room - 1)
    straight = ((gaps[np.arange(len(chosen)), inside] > STEP).mean(axis=2) > STEP_SHARE).all(axis=0)
    found[chosen] = np.column_stack([share, share * straight])
    return found
