"""What the numbers after the class on a YOLO line mean: a box, a pose or an outline.

Any of them may be followed by a confidence and a track id. A line does not say which it is, so
all the lines of a set are asked together.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from outlier_widget.support.arrays import Bools, Floats

BOX_VALUES = 4
MOST_TRAILING = 2  # a confidence and a track id
NEARLY_ALL = 0.9
KEYPOINT_SLACK = 0.6  # of a box's side from its middle; annotators put some just outside


def corners_of(lines: Sequence[Sequence[float]], poses: bool) -> Floats:
    """(x0, y0, x1, y1) for each line. `poses` says that the set is known to have keypoints."""
    by_length = defaultdict(list)
    for position, line in enumerate(lines):
        by_length[len(line)].append(position)
    # Outlines have any number of points, and poses one.
    long = [len(at) for length, at in by_length.items() if length > BOX_VALUES + MOST_TRAILING]
    uniform = max(long, default=0) >= NEARLY_ALL * sum(long)
    corners = np.empty((len(lines), 4))
    for length, positions in by_length.items():
        values = np.array([lines[position] for position in positions])
        tracked = _is_id(values[:, -1])
        boxed = np.full(len(values), poses or length < 6 or (uniform and _are_poses(values)))
        corners[positions] = np.where(
            (boxed | (tracked & (length == 6)))[:, None],
            np.hstack([values[:, :2] - values[:, 2:4] / 2, values[:, :2] + values[:, 2:4] / 2]),
            _outline_corners(values, tracked),
        )
    return corners


def _is_id(last: Floats) -> Bools:
    """Whole numbers. A 1 may be the picture's edge, unless the other lines end in ids too."""
    whole = (last == np.round(last)) & (last >= 1)
    return np.asarray(whole & ((last > 1) | (whole.mean() >= NEARLY_ALL)))


def _outline_corners(values: Floats, tracked: Bools) -> Floats:
    points = values[:, : values.shape[1] // 2 * 2].reshape(len(values), -1, 2).copy()
    if values.shape[1] % 2 == 0 and (values[:, -1] > 1).any():
        points[tracked, -1] = points[tracked, 0]
    return np.hstack([points.min(axis=1), points.max(axis=1)])


def _are_poses(values: Floats) -> bool:
    for width in (3, 2):
        count, trailing = divmod(values.shape[1] - BOX_VALUES, width)
        # With a confidence and an id after them, pairs end in one pair that is no point.
        count -= int(width == 2 and not trailing and _is_id(values[:, -1]).all())
        keypoints = values[:, BOX_VALUES : BOX_VALUES + count * width]
        if count > 0 and _fit_their_boxes(values, keypoints.reshape(len(values), count, width)):
            return True
    return False


def _fit_their_boxes(values: Floats, keypoints: Floats) -> bool:
    if keypoints.shape[2] == 3 and np.isin(keypoints[:, :, 2], (0, 1, 2)).all():
        return True
    middle, size = values[:, None, :2], values[:, None, 2:4]
    seen = (keypoints[:, :, :2] > 0).any(axis=2, keepdims=True)
    offsets = np.where(seen, keypoints[:, :, :2] - middle, 0)
    if (np.abs(offsets) <= KEYPOINT_SLACK * size).all(axis=2).mean() < NEARLY_ALL:
        return False
    # A small outline also fits the box that its first two points would make. But its second point
    # is near the others, and its first is on their rim.
    reach = np.linalg.norm(offsets, axis=2).max(axis=1)
    apart = np.linalg.norm(size - middle, axis=2)[:, 0] > 2 * reach
    surrounded = ((offsets.min(axis=1) < 0) & (offsets.max(axis=1) > 0)).all(axis=1)
    return bool((apart | surrounded).mean() >= NEARLY_ALL * NEARLY_ALL)
