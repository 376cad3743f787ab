"""Lesson 5: distance that allows for correlation, and how a cluster of outliers defeats it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import stats
from ..figures.charts import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    Chart,
    padded,
    put,
    put_segments,
)
from ..figures.drawings import held_inside, jitter
from ..stats.arrays import Floats
from .box_parts import BOX_RULE
from .lesson import Lesson, Tile, slider
from .samples import bell, take_plane

TURN = np.linspace(0, 2 * np.pi, 91)
STARTS = 100  # plenty for two columns, and quick enough to follow a drag
FARTHEST = (0.0, 16.0)


def people() -> dict[str, Floats]:
    height, build = bell(100, 2, seed=3).T
    return {"height (cm)": 172 + 8 * height, "arm span (cm)": 173 + 8 * height + 2.8 * build}


def outline(rule: stats.DistanceRule) -> Floats:
    """The x and y of the ellipse on which the rule starts to flag."""
    circle = np.sqrt(rule.cutoff) * np.array([np.cos(TURN), np.sin(TURN)])
    offsets = np.linalg.solve(rule.ellipsoid.whitening, circle) / rule.scaling.factor[:, None]
    return np.asarray(rule.location[:, None] + offsets)


class Masking(Lesson):
    """Drag a cluster and a lone point under the classical and the robust ellipse."""

    def __init__(self, data: Any = None, columns: Sequence[str] | None = None) -> None:
        sample = take_plane(people() if data is None else data, columns)
        self._rows, count = sample.rows, len(sample.rows)
        fit = stats.mcd(self._rows, starts=STARTS).rule
        centre, covariance = fit.location, np.linalg.inv(fit.precision)
        spread = np.sqrt(np.diag(covariance))
        against = spread * [1, -np.copysign(1, covariance[0, 1])]  # across the correlation
        self._cloud = 0.4 * spread * bell(int(0.45 * count), 2, seed=1)
        self.size = slider("Cluster size", count // 4, 0, len(self._cloud), 1, ".0f")

        plane = Chart("Two columns", sample.names[0], sample.names[1], 380)
        spans = [padded([c - 4 * s, c + 4 * s], 0) for c, s in zip(centre, spread, strict=True)]
        plane.frame(*spans)
        self._fences = plane.line(GREY, 2, "dotted")
        self._classical, self._robust = plane.line(PURPLE, 2.2, "dashed"), plane.area(GREEN, 0.1, 2)
        put(plane.dots(BLUE, 22, 0.7), *map(held_inside, self._rows.T, spans))
        self._members, self._names = plane.dots(ORANGE, 22, 0.8), plane.labels(dy=-26)
        (x, y), (u, v) = centre + 2.1 * against, centre - 0.85 * against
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
            "The lone point is ordinary in each column (inside the dotted fences) and odd in the "
            "two together. Drag the cluster, or shrink it to nothing, and compare the dashed "
            "classical ellipse with the solid robust one.",
            [self.size],
            [plane, ruler],
            note=sample.note,
        )
        self._follow(self.size, dragged=[self.cluster, self.point])

    def _redraw(self) -> None:
        size, count = int(self.size.value), len(self._rows)
        handle, lone = (np.r_[mark.x, mark.y] for mark in (self.cluster, self.point))
        table = np.vstack([self._rows, handle + self._cloud[:size], lone])
        classical, robust = stats.mahalanobis(table), stats.mcd(table, starts=STARTS)
        columns = stats.quantile_range(table, BOX_RULE.tail, BOX_RULE.q)
        members = slice(count, -1)

        put(self._members, *table[members].T)
        put(self._names, *np.c_[handle, lone], text=["cluster", "lone point"])
        put(self._classical, *outline(classical.rule))
        put(self._robust, *outline(robust.rule))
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
        if caught[0] < caught[1] / 2:
            moral = (
                "The cluster is masked: it pulls the mean and stretches the covariance until the "
                "classical ellipse takes it in. The jackknife leaves out one point at a time, so "
                "the others still hide it. The robust ellipse is fitted to the tightest half."
            )
        elif caught[1] < size / 2:
            moral = "The cluster is now within the robust ellipse, so it counts as ordinary data."
        else:
            moral = (
                "There are too few outliers to bend the classical ellipse far, so the two mostly "
                "agree. The jackknife is larger since it leaves a point out of its own fit."
            )
        if classical.flags[-1] or robust.flags[-1]:
            shown = columns.flags[-1].any()
            moral += f" {'A single column' if shown else 'Neither column'} shows the lone point."
        self._report(tiles, moral)
