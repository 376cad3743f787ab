"""Under `time=`, judges each reading by its neighbours in time and by its season."""

from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock
from typing import Self

import numpy as np
import polars as pl

from ....support.arrays import Floats, Ints
from ....support.workers import threaded
from ...analysis import Analysis
from ...columns.data import Data
from ...columns.groups import Groups
from ...detector import Detector
from ...findings import Outcome
from ...stored import Json
from . import runs
from .clock import Clock
from .column import Band, ColumnRule, Episode
from .course import Course
from .episodes import SD_PER_ODDNESS, Writer, levels_of
from .lanes import Lanes
from .relation import Relation
from .row_wise import ChosenFences, without_what_time_explains
from .stations import LEAST_READINGS, has_memory, is_steady, station_column
from .stored import rule_in, rule_out
from .words import Dial


@dataclass(frozen=True)
class Axis:
    """A table's items on their time axis. Those with a wrong time are on no lane."""

    clock: Clock
    lanes: Lanes
    wrong: Ints
    instead: Floats

    @classmethod
    def of(cls, clock: Clock, codes: Ints, count: int, span: float = 0) -> "Axis":
        """`codes` give each item's series, or -1."""
        misplaced, right = (
            clock.misplaced(codes + 1, count + 1) if count > 1 else clock.misplaced(codes, 1)
        )
        wrong = np.union1d(clock.strays(span), misplaced)
        instead = np.full(len(wrong), np.nan)
        instead[wrong.searchsorted(misplaced)] = right
        usable = np.isfinite(clock.at) & (codes >= 0)
        usable[wrong] = False
        return cls(clock, clock.lanes(codes, count, usable), wrong, instead)


@dataclass(frozen=True, eq=False)
class TimeSeries(Detector):
    """A series is a `by` group, or a value of the `station` column within one.

    `span` is the time that the fit covered. `step` and `gap_limit` have a value per series.
    """

    name = "series"
    precedence = 20
    needs = (ChosenFences,)

    dated: bool
    station: str | None
    labels: tuple[str | None, ...]
    span: float
    step: Floats
    gap_limit: Floats
    columns: tuple[ColumnRule, ...]
    relation: Relation | None

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data, settings = analysis.data, analysis.settings
        if data.time is None:
            return None
        clock, series = Clock.of(data.time), data.groups
        axis = Axis.of(clock, series.codes, len(series))
        reserved = {str(name) for role in ("time", "by") for name in settings.names(role)}
        if station := station_column(data, axis.lanes, reserved):
            series = _series_of(data, station)
            axis = Axis.of(clock, series.codes, len(series))
        analysis.kept(Axis, lambda: axis)
        lanes = axis.lanes
        if data.fitted is not None:
            lanes = lanes.only(np.isin(lanes.items, data.fitted))
        if not len(lanes):
            return None
        long, steady = lanes.counts >= LEAST_READINGS, is_steady(lanes)

        def fit_column(place: int) -> ColumnRule | None:
            readings = lanes.ordered(data.columns[place])
            remembers = has_memory(lanes, readings)
            follows = (
                long & (steady | remembers) & (lanes.total(np.isfinite(readings)) >= LEAST_READINGS)
            )
            if not follows.any() or data.names[place] == station:
                return None
            rule = ColumnRule.fit(data.names[place], follows, lanes, readings, clock.dated)
            # A lone column has no others to be judged by.
            governs = remembers | (rule.habits.season.period > 0) | (len(data.names) == 1)
            return replace(rule, governs=follows & governs)

        width = len(data.names)
        columns = tuple(filter(None, threaded(fit_column, range(width), len(lanes) * width)))
        governed = {rule.name: _column(data, rule.name) for rule in columns if rule.governs.any()}
        followed = np.any([np.zeros_like(long), *(rule.follows for rule in columns)], axis=0)
        return cls(
            dated=clock.dated,
            station=station,
            labels=series.labels,
            span=float(np.ptp(lanes.at)),
            step=lanes.step,
            gap_limit=np.where(followed & steady, runs.gap_limit(lanes), np.inf),
            columns=columns,
            relation=Relation.fit(lanes, governed),
        )

    def applies_to(self, data: Data) -> bool:
        """A batch may lack the times, or the column that tells its stations apart."""
        if data.time is None or data.time.dtype.is_temporal() != self.dated:
            return False
        return self.station is None or self.station in data.source.frame.columns

    def axis(self, analysis: Analysis) -> Axis:
        def lay_out() -> Axis:
            data = analysis.data
            assert data.time is not None
            series = self.series(analysis)
            places = {label: place for place, label in enumerate(self.labels)}
            codes = np.array([places.get(label, -1) for label in series.labels])[series.codes]
            return Axis.of(Clock.of(data.time), codes, len(self.labels), self.span)

        return analysis.kept(Axis, lay_out)

    def course(self, analysis: Analysis) -> Course | None:
        """A stream works this out for the whole table, and leaves each batch its part."""
        return analysis.kept(
            Course, lambda: self._follow(analysis) if self.applies_to(analysis.data) else None
        )

    def _follow(self, analysis: Analysis) -> Course:
        data, axis = analysis.data, self.axis(analysis)
        lanes, levels = axis.lanes, dict[int, Floats]()
        columns = {rule.name: _column(data, rule.name) for rule in self.columns}
        oddness, lock = np.zeros(len(lanes), np.float32), Lock()

        def judge_column(rule: ColumnRule) -> list[Episode]:
            found = rule.judge(lanes, lanes.ordered(columns[rule.name]))
            levels.update((id(each), levels_of(each, found.oddness)) for each in found.episodes)
            if rule.governs.any():
                with lock:
                    np.maximum(oddness, found.oddness * lanes.spread(rule.governs), out=oddness)
            return found.episodes

        judged = threaded(
            judge_column, self.columns if len(lanes) else (), len(lanes) * len(columns)
        )
        episodes = [episode for each in judged for episode in each]
        if self.relation:
            episodes = self.relation.judge(lanes, columns, episodes)
            levels |= {
                id(each): levels_of(each, oddness) for each in episodes if id(each) not in levels
            }

        assert data.time is not None
        named = [label if len(self.labels) > 1 else None for label in self.labels]
        writer = Writer(data.time, lanes, named, Dial(float(np.fmin.reduce(self.step)), self.span))
        related = self.relation.names if self.relation else ()
        writer.add_episodes(episodes, levels, columns, self.by_name, related)
        writer.add_gaps(axis.clock, self.gap_limit, self.step)
        times = analysis.settings.names("time")
        writer.add_wrong_times(axis.wrong, axis.instead, str(times[0]) if len(times) == 1 else None)

        lines = writer.lines()
        lane, level = np.full(len(data), -1, np.int32), np.zeros(len(data), np.float32)
        items = slice(None) if lanes.in_order else lanes.items
        lane[items], level[items] = lanes.lane, SD_PER_ODDNESS * oddness
        np.maximum.at(
            level,
            lines["item"].to_numpy(),
            np.minimum(lines["score"].to_numpy(), 1e30).astype(np.float32),
        )
        return Course(lines, writer.patterns, lane, level)

    def series(self, analysis: Analysis) -> Groups:
        data = analysis.data
        if self.station is None or not self.applies_to(data):
            return data.groups
        return _series_of(data, self.station)

    def band(self, analysis: Analysis, name: str) -> Band | None:
        data, rule = analysis.data, self.by_name.get(name)
        if rule is None or not self.applies_to(data):
            return None
        lanes = self.axis(analysis).lanes
        lines = np.full((3, len(data)), np.nan)
        if len(lanes):
            lines[:, lanes.items] = rule.band(lanes, lanes.ordered(_column(data, name)))
        return Band(*lines)

    @cached_property
    def by_name(self) -> dict[str, ColumnRule]:
        return {rule.name: rule for rule in self.columns}

    def judge(self, analysis: Analysis) -> Outcome:
        course = self.course(analysis)
        if course is None:
            return Outcome(
                notes=["Without its times, this batch is judged as unordered rows."]
                * bool(self.columns)
            )
        notes = [f"Each value of {self.station} is followed as a series of its own."] * bool(
            self.station and self.columns
        )
        if not self.columns:
            notes = [
                "No column follows on from its earlier values, so the rows are judged as unordered."
            ]
        return replace(course.outcome(), notes=notes)

    def amends(self, analysis: Analysis, other: Detector, outcome: Outcome) -> Outcome:
        course = self.course(analysis)
        governed = {rule.name: rule.governs for rule in self.columns if rule.governs.any()}
        if course is None or not governed:
            return outcome
        return without_what_time_explains(analysis, other.name, outcome, governed, course.lane)

    def to_json(self) -> Json:
        return rule_out(self)

    @classmethod
    def from_json(cls, content: Json) -> Self:
        return rule_in(cls, content)


def _column(data: Data, name: str) -> Floats:
    return data.columns[data.names.index(name)]


def _series_of(data: Data, station: str) -> Groups:
    key = data.source.frame[station]
    if not data.groups.named:
        return Groups.of(key)
    return Groups.of(pl.Series(data.groups.labels, dtype=pl.String).gather(data.groups.codes), key)
