"""Under `time=`, judges each reading by its neighbours in time and by its season."""

from dataclasses import dataclass, replace
from threading import Lock
from typing import Self

import numpy as np

from outlier_widget.tables.values.labels import places_among

from ....support.arrays import Floats
from ....support.workers import threaded
from ...analysis import Analysis
from ...columns.data import Data
from ...columns.groups import Groups
from ...detector import Detector
from ...findings import Outcome
from ...stored import Stored
from . import runs
from .axis import TimeAxis
from .calendar_parts import restates_the_time
from .clock import Clock
from .column import ColumnRule, Episode
from .expectations import Expectations, Part, column_of
from .layout import Lanes
from .relation import Relation
from .row_wise import ChosenFences, without_what_time_explains
from .sentences import Dial
from .stations import LEAST_READINGS, goes_round, has_memory, is_steady, series_of, station_column
from .time_findings import TimeFindings
from .writer import Writer

MOST_THREADED = 4_000_000  # readings; longer columns take turns, to keep the memory down


@dataclass(frozen=True, eq=False)
class TimeSeries(Stored, Expectations):
    """A series is a `by` group, or a value of the `station` column within one.

    `span` is the time that the fit covered. `step` and `gap_limit` have a value per series. The
    `calendar` columns only restate the time.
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
    calendar: tuple[str, ...]
    relation: Relation | None

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data, settings = analysis.data, analysis.settings
        if data.time is None:
            return None
        clock, series = Clock.of(data.time), data.groups
        axis = TimeAxis.of(clock, series.codes, len(series))
        reserved = {str(name) for role in ("time", "by") for name in settings.names(role)}
        if station := station_column(data, axis.lanes, reserved):
            series = series_of(data, station)
            axis = TimeAxis.of(clock, series.codes, len(series))
        analysis.kept(TimeAxis, lambda: axis)
        lanes = axis.lanes
        if data.fitted is not None:
            lanes = lanes.only(np.isin(lanes.items, data.fitted))
        if not len(lanes):
            return None
        steady = is_steady(lanes)
        dated = data.names if clock.dated else ()
        calendar = tuple(name for name in dated if restates_the_time(lanes, column_of(data, name)))
        names = [name for name in data.names if name not in (station, *calendar, *data.wraps)]
        names = [name for name in names if not goes_round(lanes, column_of(data, name))]

        def fit_column(name: str) -> ColumnRule | None:
            readings = lanes.ordered(column_of(data, name))
            remembers = has_memory(lanes, readings)
            follows = (steady | remembers) & (lanes.count(np.isfinite(readings)) >= LEAST_READINGS)
            follows &= lanes.step > 0
            if not follows.any():
                return None
            rule = ColumnRule.fit(name, follows, lanes, readings)
            # A lone column has no others to be judged by.
            governs = remembers | (rule.baseline.season.period > 0) | (len(names) == 1)
            return replace(rule, governs=follows & governs)

        fitted = threaded(fit_column, names, _threaded_cells(lanes, len(names)))
        columns = tuple(filter(None, fitted))
        governed = {rule.name: column_of(data, rule.name) for rule in columns if rule.governs.any()}
        followed = np.any([np.zeros_like(steady), *(rule.follows for rule in columns)], axis=0)
        return cls(
            dated=clock.dated,
            station=station,
            labels=series.labels,
            span=float(np.ptp(lanes.at)),
            step=lanes.step,
            gap_limit=np.where(followed & steady, runs.gap_limit(lanes), np.inf),
            columns=columns,
            calendar=calendar,
            relation=Relation.fit(lanes, governed),
        )

    def series(self, analysis: Analysis) -> Groups:
        data = analysis.data
        if self.station is None or self.station not in data.source.frame.columns:
            return data.groups
        return series_of(data, self.station)

    def part(self, analysis: Analysis) -> Part | None:
        """None for a batch that lacks the times, or the column that tells its stations apart.

        A stream follows its whole table once, and leaves the part that an analysis holds here.
        """
        return analysis.kept(Part, lambda: self._follow(analysis))

    def _follow(self, analysis: Analysis) -> Part | None:
        data, time = analysis.data, analysis.data.time
        if time is None or time.dtype.is_temporal() != self.dated:
            return None
        if self.station is not None and self.station not in data.source.frame.columns:
            return None

        def lay_out() -> TimeAxis:
            series = self.series(analysis)
            places = places_among(series.labels, self.labels)
            codes = np.array([places.get(label, -1) for label in series.labels], np.int32)
            return TimeAxis.of(Clock.of(time), codes[series.codes], len(self.labels), self.span)

        axis, names = analysis.kept(TimeAxis, lay_out), analysis.settings.names("time")
        lanes, rules = axis.lanes, {rule.name: rule for rule in self.columns}
        labels = self.labels if len(self.labels) > 1 else [None]
        dial = Dial(float(np.fmin.reduce(self.step)), self.span)
        writer, oddness = Writer(time, lanes, labels, dial), np.zeros(len(lanes), np.float32)
        if len(lanes) and (episodes := self._episodes(data, lanes, oddness)):
            related = self.relation.names if self.relation else ()
            writer.add_episodes(episodes, rules, related, data.durations)
        writer.add_gaps(axis.clock, self.gap_limit)
        writer.add_wrong_times(axis.wrong, axis.instead, str(names[0]) if len(names) == 1 else None)
        return Part(data, axis, rules, writer.findings(oddness))

    def _episodes(self, data: Data, lanes: Lanes, oddness: Floats) -> list[Episode]:
        """Also raises each place's `oddness` to that of its oddest governed reading."""
        lock = Lock()

        def follow(rule: ColumnRule) -> list[Episode]:
            episodes, own = rule.judge(lanes, lanes.ordered(column_of(data, rule.name)))
            if rule.governs.any():
                own = own if rule.governs.all() else own * lanes.spread(rule.governs)
                with lock:
                    np.maximum(oddness, own, out=oddness)
            return episodes

        judged = threaded(follow, self.columns, _threaded_cells(lanes, len(self.columns)))
        episodes = [episode for each in judged for episode in each]
        if not self.relation:
            return episodes
        lines = [column_of(data, name) for name in self.relation.names]
        return self.relation.judge(lanes, lines, episodes, oddness)

    def findings(self, analysis: Analysis) -> TimeFindings | None:
        """A batch of a stream is sent only this."""
        return analysis.kept(
            TimeFindings, lambda: part.findings if (part := self.part(analysis)) else None
        )

    def judge(self, analysis: Analysis) -> Outcome:
        findings, notes = self.findings(analysis), []
        if not self.columns:
            notes = ["No column follows on from its earlier values, so time plays no part."]
        elif findings is None:
            lacking = "times" if self.station is None else f"times or its {self.station}"
            notes = [f"Without its {lacking}, this batch is judged in no order."]
        elif self.station:
            notes = [f"Each value of {self.station} is followed as a series of its own."]
        return replace(findings.outcome(analysis.data) if findings else Outcome(), notes=notes)

    def amends(self, analysis: Analysis, other: Detector, outcome: Outcome) -> Outcome:
        findings = self.findings(analysis)
        governed = {rule.name: rule.governs for rule in self.columns if rule.governs.any()}
        if findings is None or not governed:
            return outcome
        anywhere = np.array(list(governed.values())).max(axis=0)
        governed |= dict.fromkeys(self.calendar, anywhere)
        if self.station in analysis.data.screened:
            governed[self.station] = anywhere
        return without_what_time_explains(analysis, other, outcome, governed, findings.lane)


def _threaded_cells(lanes: Lanes, columns: int) -> int:
    return len(lanes) * columns if len(lanes) <= MOST_THREADED else 0


def time_rule(analysis: Analysis) -> TimeSeries | None:
    """None without `time`, and under limits that were fitted without it."""
    if analysis.frozen is not None and TimeSeries.name not in analysis.frozen:
        return None
    return analysis.rule(TimeSeries)
