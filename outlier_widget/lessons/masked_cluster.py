"""Lesson 5: distance that allows for correlation, and how a cluster of outliers defeats it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import stats
from ..figures.charts import Chart, held_inside, padded, put, put_segments
from ..figures.colours import BLUE, GREEN, GREY, INK, ORANGE, PURPLE
from ..figures.drawings import jitter
from ..support.arrays import Floats
from .box_parts import BOX_RULE, box_fences
from .lesson import Lesson, Tile
from .picking import STARTS
from .samples import bell, take, take_plane
from .sliders import counter

TURN = np.linspace(0, 2 * np.pi, 91)
FARTHEST = (0.0, 16.0)
# Where the cluster and the lone point start: across the slant, in Mahalanobis distance.
CLUSTER_AT, LONE_AT = 10.0, -4.2
CLUSTER_SPREAD = 0.7
LARGEST_CLUSTER = 0.45  # of the other rows; the robust fit needs them to be the clear majority


def people() -> dict[str, Floats]:
    height, build = bell(100, 2, seed=3).T
    return {"height (cm)": 172 + 8 * height, "arm span (cm)": 173 + 8 * height + 2.8 * build}


def ellipse(rule: stats.DistanceRule) -> Floats:
    """The x and y of the ellipse on which the rule starts to flag."""
    circle = np.sqrt(rule.cutoff) * np.array([np.cos(TURN), np.sin(TURN)])
    offsets = np.linalg.solve(rule.ellipsoid.whitening, circle) / rule.scaling.factor[:, None]
    return np.asarray(rule.location[:, None] + offsets)


class Masking(Lesson):
    """Drag a cluster and a lone point under the classical and the robust ellipse."""

    def __init__(self, data: Any = None, columns: Sequence[str] | None = None) -> None:
        sample = take(people(), None, 2) if data is None else take_plane(data, columns)
        self._rows, count = sample.rows, len(sample.rows)
        self._unbent = stats.mahalanobis(self._rows).rule
        centre, spread = self._unbent.location, self._rows.std(axis=0, ddof=1)
        slant = np.mean(np.prod((self._rows - centre) / spread, axis=1))
        # Steps of one Mahalanobis distance, along the slant and across it.
        along = spread * [1, np.copysign(1, slant)] * np.sqrt((1 + abs(slant)) / 2)
        across = spread * [1, -np.copysign(1, slant)] * np.sqrt((1 - abs(slant)) / 2)
        cloud = CLUSTER_SPREAD * bell(int(LARGEST_CLUSTER * count), 2, seed=1)
        self._cloud = cloud @ [along / 2, across]
        self.size = counter("Cluster size", max(count // 4, 4), 0, len(self._cloud))
        (x, y), (u, v) = centre + np.outer([CLUSTER_AT, LONE_AT], across)

        plane = Chart("Two columns", sample.names[0], sample.names[1], 380)
        opening = np.vstack([self._rows, self._cloud[: self.size.value] + np.r_[x, y]])
        fences = list(map(box_fences, opening.T))
        seen = np.c_[opening.T, ellipse(stats.mahalanobis(opening).rule), fences]
        plane.frame(*(padded(axis, 0.05) for axis in seen))
        self._fences = plane.line(GREY, 2, "dotted")
        self._classical, self._robust = plane.line(PURPLE, 2.2, "dashed"), plane.area(GREEN, 0.1, 2)
        put(plane.dots(BLUE, 22, 0.7), *self._rows.T)
        self._members, self._names = plane.dots(ORANGE, 22, 0.8), plane.labels(dy=-20)
        self.cluster = plane.handles(ORANGE, 200, x=[x], y=[y], marker="square")
        self.point = plane.handles(ORANGE, 170, x=[u], y=[v], marker="diamond")

        ruler = Chart("Each point's distance from the centre", "distance", "", 380)
        ruler.name_rows(["Classical", "Jackknife", "Robust"])
        ruler.frame(FARTHEST)
        self._limits, self._limit_name = ruler.line(INK, 1.5), ruler.labels(INK, "start", 5)
        self._distances = [ruler.dots(BLUE, 16, 0.5), ruler.dots(ORANGE, 18, 0.8, marker="square")]
        self._distances.append(ruler.dots(ORANGE, 150, marker="diamond", stroke=INK))
        super().__init__(
            "Mahalanobis distance and masking",
            "Each ellipse flags the points outside it, and the dotted fences are each column's "
            "own. Drag the cluster, or shrink it to nothing, and compare the dashed classical "
            "ellipse with the solid robust one. Then drag the lone point.",
            [self.size],
            [plane, ruler],
            note=sample.note,
        )
        self._follow(self.size, dragged=[self.cluster, self.point])

    def _redraw(self) -> None:
        size, count = self.size.value, len(self._rows)
        handle, lone = (np.r_[mark.x, mark.y] for mark in (self.cluster, self.point))
        table = np.vstack([self._rows, handle + self._cloud[:size], lone])
        classical, robust = stats.mahalanobis(table), stats.mcd(table, starts=STARTS)
        columns = stats.quantile_range(table, BOX_RULE.tail, BOX_RULE.q)
        members = slice(count, -1)

        put(self._members, *table[members].T)
        put(self._names, *np.c_[handle, lone], text=["cluster", "lone point"])
        put(self._classical, *ellipse(classical.rule))
        put(self._robust, *ellipse(robust.rule))
        corners = np.array([columns.lower, columns.upper])
        put(self._fences, corners[[0, 1, 1, 0, 0], 0], corners[[0, 0, 1, 1, 0], 1])

        distances = np.sqrt([classical.scores, classical.jackknife, robust.scores])
        lines = -np.arange(3.0)
        heights = lines[:, None] + np.r_[jitter(len(table) - 1, 0.24), 0]
        parts = (slice(count), members, slice(-1, None))
        for mark, part in zip(self._distances, parts, strict=True):
            put(mark, held_inside(distances[:, part], FARTHEST).ravel(), heights[:, part].ravel())
        limit = np.sqrt(robust.rule.cutoff)
        put_segments(self._limits, limit, 0.6, limit, -3)
        put(self._limit_name, limit, 0.47, text=[f"cut-off {limit:.2f}"])

        caught = [int(fit.flags[members].sum()) for fit in (classical, robust)]
        tiles = [
            Tile("Lone point: classical", f"{distances[0, -1]:.2f}", PURPLE),
            Tile("Lone point: jackknife", f"{distances[1, -1]:.2f}", PURPLE),
            Tile("Lone point: robust", f"{distances[2, -1]:.2f}", GREEN),
            Tile("Cluster flagged: classical", f"{caught[0]} of {size}", PURPLE),
            Tile("Cluster flagged: robust", f"{caught[1]} of {size}", GREEN),
        ]
        odd = int(self._unbent.flags(table)[members].sum())
        jackknifed = int(np.sum(classical.jackknife[members] > classical.rule.cutoff))
        conclusion = (
            _on_the_cluster(size, odd, caught[0], jackknifed, caught[1]),
            _on_the_lone_point(classical.flags[-1], robust.flags[-1], columns.flags[-1].any()),
        )
        self._report(tiles, " ".join(conclusion))


def _on_the_cluster(size: int, odd: int, classical: int, jackknife: int, robust: int) -> str:
    """`odd` counts the members that a classical fit of the other rows alone would flag."""
    if not size:
        return "There is no cluster to stretch the classical ellipse."
    counts = f"the classical ellipse flags {classical} of {size}, and the robust one {robust}."
    if not odd:
        return f"The cluster lies among the other rows: {counts}"
    if classical >= odd:
        return f"The cluster is too small to mask itself: {counts}"
    if robust <= classical:
        return f"This near the other rows, the cluster draws in the robust fit too: {counts}"
    said = (
        f"The cluster is {'partly ' * (classical > 0)}masked: {counts} It pulls the mean and "
        "stretches the covariance, while the robust ellipse starts from the tightest half."
    )
    if jackknife < odd and size > 1:
        said += f" The jackknife flags {jackknife}: it leaves out just one point at a time."
    return said


def _on_the_lone_point(classical: bool, robust: bool, fences: bool) -> str:
    ellipses = {
        (True, True): "Both ellipses flag",
        (False, True): "Only the robust ellipse flags",
        (True, False): "Only the classical ellipse flags",
        (False, False): "Neither ellipse flags",
    }[classical, robust]
    columns = "outside a column's fences" if fences else "ordinary in each column"
    return f"{ellipses} the lone point, which is {columns}."
