"""Lesson 6: outliers show along directions of extreme kurtosis, whether highest or lowest."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import stats
from ..figures.charts import Chart, held_inside, put, put_histogram
from ..figures.colours import BLUE, GREY, INK, ORANGE, PURPLE
from ..figures.drawings import dot_size
from ..support.arrays import Bools, Floats
from .lesson import Lesson, Tile
from .samples import bell, take_plane
from .sliders import counter

DEGREES = np.arange(181)
CLUSTER_ANGLE, CLUSTER_DISTANCE = 40, 7.0
FIRST_CONTAMINATION = 5  # per cent
VIEW = (-10.0, 10.0)
HANDLE_REACH = 9.4
NORMAL, LIKE_NORMAL = 3, 0.5  # the kurtosis of normal data, and how far off still passes for it
ANSWERS = ("Highest", "Lowest", "The cluster shows at")
OVERLAPS = "From here the cluster overlaps the other points. Turn the direction."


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
        self.contamination = counter("Contamination (%)", FIRST_CONTAMINATION, 0, 45)
        self._searching = True  # the curve and its extremes would give the answer away

        plane = Chart("The data", "", "", 330)
        plane.frame(VIEW, VIEW)
        plane.figure.layout.flex = "0 1 324px"  # square, so that angles look true
        self._ray = plane.line(PURPLE)
        size = dot_size(len(self._rows))
        self._clean, self._planted = plane.dots(BLUE, size, 0.6), plane.flags(size)
        self.handle = plane.handles(PURPLE, 180, update_on_move=False)
        self._shadow = Chart("Seen along the direction", "projection", "count", 330)
        self._bars = [self._shadow.area(colour, 0.45) for colour in (BLUE, ORANGE)]
        self._profile = Chart("Kurtosis by direction", "direction (°)", "kurtosis", 330)
        put(self._profile.line(GREY, 1, "dashed"), [0, 180], NORMAL)
        put(self._profile.labels(GREY, dy=-9), CLUSTER_ANGLE, NORMAL, text=["normal"])
        self._curve, self._extremes = self._profile.line(INK), self._profile.labels()
        self._trail, self._here = self._profile.dots(INK, 12), self._profile.dots(PURPLE, 110)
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

        projections = table @ unit(DEGREES)
        clean, planted = projections[size:], projections[:size]
        tallest = max(
            put_histogram(mark, held_inside(part[:, angle], VIEW), VIEW, 40)
            for mark, part in zip(self._bars, (clean, planted), strict=True)
        )
        self._shadow.frame(VIEW, (0, max(0.3 * len(table), 1.05 * tallest)))

        curve = stats.projected_kurtosis(projections.T)
        highest, lowest = int(curve.argmax()), int(curve.argmin())
        top = max(6, 1.15 * curve.max())
        self._profile.frame((0, 180), (0, top))
        self._profile.x_axis.tick_values = DEGREES[::45].astype(np.float64)
        put(self._here, angle, curve[angle])
        here = Tile("Kurtosis here", f"{curve[angle]:.2f}", PURPLE)
        apart = (planted > clean.max(axis=0)).all(axis=0) | (planted < clean.min(axis=0)).all(
            axis=0
        )
        hidden = not apart[angle]
        if self._searching and hidden and self.contamination.value == FIRST_CONTAMINATION:
            put(self._trail, np.r_[self._trail.x, angle], np.r_[self._trail.y, curve[angle]])
            self._report([here, *(Tile(name, "?") for name in ANSWERS)], OVERLAPS)
            return

        self._searching = self._trail.visible = False
        put(self._curve, DEGREES, curve)
        heights = curve[[highest, lowest]] + np.array([0.06, -0.06]) * top
        put(self._extremes, np.clip([highest, lowest], 12, 168), heights, text=["max", "min"])
        where, conclusion = _where_it_shows(curve, apart, size)
        answers = [*(f"{curve[at]:.2f} at {at}°" for at in (highest, lowest)), where]
        self._report([here, *map(Tile, ANSWERS, answers)], OVERLAPS if hidden else conclusion)


def _where_it_shows(curve: Floats, apart: Bools, size: int) -> tuple[str, str]:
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
    if not apart[extreme]:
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
