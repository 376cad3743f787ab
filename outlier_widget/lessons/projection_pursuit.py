"""Lesson 6: outliers show along directions of extreme kurtosis, whether highest or lowest."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import stats
from ..figures.charts import BLUE, GREY, INK, ORANGE, PURPLE, Chart, held_inside, put, put_histogram
from ..stats.arrays import Floats
from .lesson import Lesson, Tile, counter
from .samples import bell, take_plane

DEGREES = np.arange(181)
CLUSTER_ANGLE, CLUSTER_DISTANCE = 40, 7.0
VIEW = (-10.0, 10.0)
HANDLE_REACH = 9.4
NEAR = 30  # degrees from the cluster's direction, within which it is well clear of the rest
NORMAL, LIKE_NORMAL = 3, 0.5  # the kurtosis of normal data, and how far off still passes for it


def unit(degrees: Any) -> Floats:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


class ProjectionPursuit(Lesson):
    """Turn a direction through contaminated data, and watch the projection's kurtosis."""

    def __init__(self, data: Any = None, columns: Sequence[str] | None = None) -> None:
        note, self._rows = "", np.random.default_rng(8).normal(size=(300, 2))
        if data is not None:
            sample = take_plane(data, columns)
            fit = stats.mahalanobis(sample.rows).rule
            self._rows = fit.ellipsoid.coordinates(fit.scaling.columns_of(sample.rows)).T
            note = f"{sample.note} The cloud is rescaled to be round."
        self._cluster = CLUSTER_DISTANCE * unit(CLUSTER_ANGLE) + bell(len(self._rows), 2, 2) / 2
        self.angle = counter("Direction (°)", CLUSTER_ANGLE + 90, 0, 180)
        self.contamination = counter("Contamination (%)", 5, 0, 45)

        plane = Chart("The data", "", "", 330)
        plane.frame(VIEW, VIEW)
        plane.figure.layout.flex = "0 1 324px"  # square, so that angles look true
        self._ray = plane.line(PURPLE)
        self._clean, self._planted = plane.dots(BLUE, 14, 0.6), plane.flags(18)
        self.handle = plane.handles(PURPLE, 180, update_on_move=False)
        self._shadow = Chart("Seen along the direction", "projection", "count", 330)
        self._bars = [self._shadow.area(colour, 0.45) for colour in (BLUE, ORANGE)]
        self._profile = Chart("Kurtosis in every direction", "direction (°)", "kurtosis", 330)
        put(self._profile.line(GREY, 1, "dashed"), [0, 180], NORMAL)
        put(self._profile.labels(GREY, dy=-9), CLUSTER_ANGLE, NORMAL, text=["normal"])
        self._curve, self._extremes = self._profile.line(INK), self._profile.labels()
        self._here = self._profile.dots(PURPLE, 110)
        for chart in (self._shadow, self._profile):
            chart.figure.layout.flex = "1 1 240px"
        super().__init__(
            "Projection pursuit",
            "Turn the direction by its handle, and find where the cluster stands apart. Then raise "
            "the contamination: does that direction still have the highest kurtosis?",
            [self.angle, self.contamination],
            [plane, self._shadow, self._profile],
            note=note,
        )
        self._dragging = False
        self.handle.on_drag_start(lambda *_: self._set_dragging(True))
        self.handle.on_drag(self._turn)
        self.handle.on_drag_end(lambda *_: self._set_dragging(False))
        self._follow(self.angle, self.contamination)

    def _turn(self, _: Any, event: dict[str, Any]) -> None:
        point = event["point"]
        self.angle.value = round(np.degrees(np.arctan2(point["y"], point["x"]))) % 180

    def _set_dragging(self, dragging: bool) -> None:
        self._dragging = dragging
        self._redraw()

    def _redraw(self) -> None:
        angle = self.angle.value
        size = -(-self.contamination.value * len(self._rows) // 100)
        table = np.vstack([self._cluster[:size], self._rows[size:]])
        direction = unit(angle)
        put(self._ray, *np.outer(direction, [-15, 15]))
        if not self._dragging:
            put(self.handle, *HANDLE_REACH * direction)
        put(self._planted, *table[:size].T)
        put(self._clean, *held_inside(table[size:].T, VIEW))

        projection = table @ direction
        clean, planted = projection[size:], projection[:size]
        tallest = max(
            put_histogram(mark, held_inside(part, VIEW), VIEW, 40)
            for mark, part in zip(self._bars, (clean, planted), strict=True)
        )
        self._shadow.frame(VIEW, (0, max(0.3 * len(table), 1.05 * tallest)))

        curve = stats.projected_kurtosis((table @ unit(DEGREES)).T)
        highest, lowest = int(curve.argmax()), int(curve.argmin())
        top = max(6, 1.15 * curve.max())
        self._profile.frame((0, 180), (0, top))
        self._profile.x_axis.tick_values = DEGREES[::45].astype(np.float64)
        put(self._curve, DEGREES, curve)
        put(self._here, angle, curve[angle])
        heights = curve[[highest, lowest]] + np.array([0.06, -0.06]) * top
        put(self._extremes, np.clip([highest, lowest], 12, 168), heights, text=["max", "min"])

        where, conclusion = _where_it_shows(curve, size)
        if size and planted.min() <= clean.max() and planted.max() >= clean.min():
            conclusion = "From here the cluster overlaps the other points. Turn the direction."
        tiles = [
            Tile("Kurtosis here", f"{curve[angle]:.2f}", PURPLE),
            Tile("Highest", f"{curve[highest]:.2f} at {highest}°"),
            Tile("Lowest", f"{curve[lowest]:.2f} at {lowest}°"),
            Tile("The cluster shows at", where, ORANGE),
        ]
        self._report(tiles, conclusion)


def _where_it_shows(curve: Floats, size: int) -> tuple[str, str]:
    """Which extreme of the kurtosis points at a cluster of this size, and why."""
    if not size:
        return "no cluster", (
            f"With no cluster, the kurtosis stays between {curve.min():.2f} and {curve.max():.2f}. "
            f"A normal distribution has {NORMAL} in every direction."
        )
    along = curve[CLUSTER_ANGLE]
    if abs(along - NORMAL) <= LIKE_NORMAL:
        return "neither", (
            f"Towards the cluster the kurtosis is {along:.2f}, much like the normal {NORMAL}. Its "
            "long tail and its second hump cancel out: this is the method's weak spot."
        )
    extreme = curve.argmax() if along > NORMAL else curve.argmin()
    if abs((extreme - CLUSTER_ANGLE + 90) % 180 - 90) > NEAR:
        return "neither", (
            f"Towards the cluster the kurtosis is {along:.2f}, but the shape of the other rows "
            f"takes it further, to {curve[extreme]:.2f} at {extreme}°."
        )
    if along > NORMAL:
        return "maximum", (
            "A few outliers make a long tail, and a long tail raises the kurtosis. So the "
            "direction of highest kurtosis points at them."
        )
    return "minimum", (
        "This many outliers make a second hump, and two humps lower the kurtosis. That is why "
        "the method searches for the minimum as well as the maximum."
    )
