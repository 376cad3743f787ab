"""What the box plots and the biplot draw."""

from collections.abc import Sequence

import numpy as np

from ..screening import Screening
from ..stats.order import BoxSummary
from ..support.arrays import Floats
from .axes import COLUMN_REACH, PROJECTION_REACH, drawn_axis, fenced_axis
from .common import Payload, label_of, place_of
from .flags import outside_counts

BOX_PARTS = ("q1", "median", "q3", "lowWhisker", "highWhisker")
MOST_LOADINGS = 200
LEAST_LOADING = 0.02  # a column that the axes follow less than this would have no arrow to see


def columns(screening: Screening, names: Sequence[str]) -> list[Payload]:
    def column(name: str) -> Payload:
        place, chosen = place_of(screening, name), screening.transforms.get(name)
        box, bounds = screening.boxes(place), np.concatenate(screening.fence_bounds(name))
        drawn = fenced_axis(name, screening.numbers[place], bounds, chosen)
        return drawn | dict(zip(BOX_PARTS, box_parts(box), strict=True))

    return [column(name) for name in names]


def box_parts(box: BoxSummary) -> list[Floats]:
    return [box.q1, box.median, box.q3, box.low_whisker, box.high_whisker]


def fences(screening: Screening, names: Sequence[str]) -> list[Payload]:
    counts = outside_counts(screening, [place_of(screening, name) for name in names]).T
    return [
        {"lower": lower, "upper": upper, "counts": outside.astype(np.uint32)}
        for (lower, upper), outside in zip(map(screening.fence_bounds, names), counts, strict=True)
    ]


def biplot(screening: Screening, without_flagged: bool = False) -> Payload:
    found = screening.biplot(without_flagged)
    lengths = np.hypot(*found.loadings.T)
    longest = np.argsort(-lengths, kind="stable")[:MOST_LOADINGS]
    longest = longest[lengths[longest] >= LEAST_LOADING]
    labels = (
        f"PC{place} · {share:.0%} of variance{', long tails logged' * found.logged}"
        for place, share in enumerate(found.shares, 1)
    )
    return {
        "x": drawn_axis(next(labels), found.x, PROJECTION_REACH),
        "y": drawn_axis(next(labels), found.y, PROJECTION_REACH),
        "loadings": [
            {"name": screening.names[place], "x": x, "y": y}
            for place, (x, y) in zip(longest, found.loadings[longest], strict=True)
        ],
    }


def axis(screening: Screening, name: str) -> Payload:
    return drawn_axis(label_of(name), screening.axis(name), COLUMN_REACH)


def groups(screening: Screening) -> Payload:
    found = screening.groups
    return {"labels": group_names(found.labels), "codes": found.codes.astype(np.int32, copy=False)}


def group_names(labels: Sequence[str | None]) -> list[str]:
    return ["(none)" if label is None else label for label in labels]
