"""Follows every column of a table through time, by a fitted rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock
from typing import TypeVar

import numpy as np
import polars as pl

from ....support.arrays import Floats, Ints
from ....support.workers import threaded
from ...columns.data import Data
from .axis import TimeAxis
from .column import Band, ColumnRule, Episode
from .course import Course
from .episodes import SD_PER_ODDNESS, Writer
from .lanes import Lanes
from .relation import Relation
from .sheets import MARGINS
from .words import Dial

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_THREADED = 4_000_000  # readings; longer columns take turns, to keep the memory down
PIECE = 2 * max(MARGINS.values())  # readings: more than any window sees to one side
HIGHEST_LEVEL = 1e30  # fits in 32 bits


def each_column(
    work: Callable[[Task], Result], tasks: Sequence[Task], lanes: Lanes
) -> list[Result]:
    return threaded(work, tasks, len(lanes) * len(tasks) * (len(lanes) <= MOST_THREADED))


def column_of(data: Data, name: str) -> Floats:
    return data.columns[data.names.index(name)]


@dataclass(frozen=True, eq=False)
class Following:
    """One whole table under one rule. `labels` name its series, if there are several."""

    data: Data
    time: pl.Series
    time_name: str | None
    axis: TimeAxis
    labels: Sequence[str | None]
    dial: Dial
    gap_limit: Floats
    rules: dict[str, ColumnRule]
    relation: Relation | None

    @cached_property
    def course(self) -> Course:
        data, axis, lanes = self.data, self.axis, self.axis.lanes
        oddness, lock = np.zeros(len(lanes), np.float32), Lock()

        def follow(rule: ColumnRule) -> list[Episode]:
            episodes, own = rule.judge(lanes, lanes.ordered(column_of(data, rule.name)))
            if rule.governs.any():
                own = own if rule.governs.all() else own * lanes.spread(rule.governs)
                with lock:
                    np.maximum(oddness, own, out=oddness)
            return episodes

        judged = each_column(follow, list(self.rules.values()) if len(lanes) else [], lanes)
        episodes = [episode for each in judged for episode in each]
        related = self.relation.names if self.relation else ()
        if self.relation and len(lanes):
            lines = [column_of(data, name) for name in related]
            episodes = self.relation.judge(lanes, lines, episodes, oddness)

        writer = Writer(self.time, lanes, self.labels, self.dial, data.durations)
        writer.add_episodes(episodes, self.rules, related)
        writer.add_gaps(axis.clock, self.gap_limit)
        writer.add_wrong_times(axis.wrong, axis.instead, self.time_name)
        found = writer.lines()
        lane, level = np.full(len(data), -1, np.int32), np.zeros(len(data), np.float32)
        items = slice(None) if lanes.in_order else lanes.items
        lane[items], level[items] = lanes.lane, SD_PER_ODDNESS * oddness
        scores = np.minimum(found["score"].to_numpy(), HIGHEST_LEVEL).astype(np.float32)
        level[found["item"].to_numpy()] = 0
        np.maximum.at(level, found["item"].to_numpy(), scores)
        return Course(found, writer.patterns, lane, level)

    def band(self, name: str, items: Ints, *, blind: bool = False) -> Band:
        """What time expects of some cells. If `blind`, they have no say in it themselves."""
        lanes, place_of = self.axis.lanes, self.axis.place_of
        lines, places = np.full((3, len(items)), np.nan), place_of[items]
        if name not in self.rules or not (timed := places >= 0).any():
            return Band(*lines)
        places = places[timed]
        # Only the stretches around the items are read.
        pieces = np.zeros(len(lanes) // PIECE + 1, np.bool_)
        pieces[places // PIECE] = True
        pieces[:-1] |= pieces[1:]
        pieces[1:] |= pieces[:-1].copy()
        read = (PIECE * np.flatnonzero(pieces)[:, None] + np.arange(PIECE)).ravel()
        read = read[read < len(lanes)]
        near = lanes if len(read) == len(lanes) else lanes.only(read)
        readings, places = column_of(self.data, name)[near.items], read.searchsorted(places)

        found = self.course.lines.filter(pl.col("column") == name).select("item", "expected_number")
        odd = place_of[found["item"].to_numpy()]
        at = np.minimum(read.searchsorted(odd), len(read) - 1)
        at, instead = at[read[at] == odd], found["expected_number"].to_numpy()[read[at] == odd]
        readings[at] = np.nan
        if blind:
            readings[places] = np.nan
        band = np.array(self.rules[name].band(near, readings))
        band[:, at] += instead - band[0, at]
        lines[:, timed] = band[:, places]
        return Band(*lines)


@dataclass(frozen=True)
class Part:
    """The `rows` of a followed table that one analysis holds as its items; None for all."""

    whole: Following
    rows: Ints | None = None

    @property
    def course(self) -> Course:
        return self.whole.course if self.rows is None else self.whole.course.of_rows(self.rows)

    def of_rows(self, rows: Ints) -> "Part":
        return replace(self, rows=rows)

    def band(self, name: str, items: Ints, *, blind: bool = False) -> Band:
        return self.whole.band(name, items if self.rows is None else self.rows[items], blind=blind)
