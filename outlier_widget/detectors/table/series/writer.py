"""Episodes as findings: those that are one event become one pattern, with a sentence."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from ....support.arrays import Floats, Ints
from ...findings import CERTAIN_LEVEL, Pattern
from .clock import Clock, as_times
from .column import ColumnRule, Episode
from .events import events, is_patchy, recurring
from .kinds import BROKEN_RELATION, NO_READINGS, STUCK, WRONG_TIME
from .layout import Lanes
from .sentences import Dial, Wording, in_prose
from .time_findings import LINES, TimeFindings

SD_PER_ODDNESS = 4.0  # about what normal noise reaches where all measures are at their reach
FLAGGED_LEVEL, LEVEL_PER_DOUBLING = 1.0, 0.5  # what a limit passed adds to the oddness, in SDs
STRONG_LEVEL = 6.0
# No measure of level sees these. A run that is barely too long is not yet strong.
LEAST_LEVELS = {STUCK: 5.0, BROKEN_RELATION: STRONG_LEVEL}
LEAST_LEVEL_POWER = 0.15  # of its excess, so that a run 3.4 times too long is strong
ABSENCE_LEVEL = 2.0  # an absence is worth knowing, but is no wrong value
HIGHEST_LEVEL = 1e30  # fits in 32 bits


def _levels(episode: Episode) -> Floats:
    """How sure each reading of an episode is, about in standard deviations."""
    span = episode.span
    if span.kind == NO_READINGS:
        return np.full(len(episode.places), ABSENCE_LEVEL + np.log10(span.excess))
    sure = FLAGGED_LEVEL + LEVEL_PER_DOUBLING * np.log2(max(span.excess, 1))
    least = LEAST_LEVELS.get(span.kind, 0) * span.excess**LEAST_LEVEL_POWER
    odd = SD_PER_ODDNESS * episode.oddness
    levels = np.minimum(odd, STRONG_LEVEL / 2, dtype=np.float64)
    levels[episode.shown] = np.maximum(span.news * (odd[episode.shown] + sure), least)
    return levels


@dataclass
class Writer:
    """Collects the lines and patterns of a `TimeFindings`. `labels` name the series, if several."""

    time: pl.Series
    lanes: Lanes
    labels: Sequence[str | None]
    dial: Dial
    patterns: list[Pattern] = field(default_factory=list)
    _shared: dict[str, int] = field(default_factory=dict)
    _outages: dict[tuple[object, ...], tuple[int, str, list[str]]] = field(default_factory=dict)
    _parts: list[pl.DataFrame] = field(default_factory=list)

    def findings(self, oddness: Floats) -> TimeFindings:
        """An item that has no line is as odd as its place."""
        lines = pl.concat([LINES.to_frame(), *self._parts], how="diagonal_relaxed")
        lines, lanes, count = lines.sort("item", maintain_order=True), self.lanes, len(self.time)
        lane, level = np.full(count, -1, np.int32), np.zeros(count, np.float32)
        items, found = slice(None) if lanes.in_order else lanes.items, lines["item"].to_numpy()
        lane[items], level[items] = lanes.lane, SD_PER_ODDNESS * oddness
        level[found] = 0
        np.maximum.at(level, found, lines["score"].to_numpy().clip(max=HIGHEST_LEVEL).astype("f4"))
        return TimeFindings(lines, self.patterns, lane, level)

    def _times(self, places: Sequence[int] | Ints) -> list[Any]:
        return self.time.gather(self.lanes.items[np.asarray(places, dtype=np.int64)]).to_list()

    def _placed(self, words: str, place: int) -> str:
        label = self.labels[self.lanes.lane[place]]
        return words if label is None else f"{words} ({label})"

    def _pattern(self, key: str, words: str, names: Sequence[str], **details: Any) -> int:
        self.patterns.append(Pattern(key, words, names[0] if len(names) == 1 else None, **details))
        return len(self.patterns) - 1

    def _episode(self, words: str, names: Sequence[str], place: int, start: Any, end: Any) -> int:
        key = self._placed(f"{', '.join(names)} from {start}", place)
        return self._pattern(key, words, names, counted=False, start=start, end=end)

    def _outage(self, words: str, names: Sequence[str], first: int, last: int, *times: Any) -> int:
        """Series that fell silent over the same steps share a pattern, which names them all."""
        lanes = self.lanes
        key = (*names, *np.rint(lanes.at[[first, last]] / self.dial.step).tolist())
        label = self.labels[lanes.lane[first]]
        if key not in self._outages:
            self._outages[key] = self._episode(words, names, first, *times), words, []
        at, words, labels = self._outages[key]
        if label is not None:
            labels.append(label)
            self.patterns[at] = replace(self.patterns[at], words=f"{words} ({in_prose(labels)})")
        return at

    def _habit(self, words: str, names: Sequence[str]) -> int:
        if words not in self._shared:
            self._shared[words] = self._pattern(words, words, names)
        return self._shared[words]

    def add_episodes(
        self,
        episodes: list[Episode],
        rules: Mapping[str, ColumnRule],
        related: Sequence[str],
        durations: Collection[str],
    ) -> None:
        lanes, found = self.lanes, events(episodes)
        firsts = [event.first for event in found]
        starts, ends = self._times(firsts), self._times([event.last for event in found])
        habits = recurring(found, starts, lanes.lane[firsts])
        each_line: list[tuple[str, str, int, str, float]] = []
        ordered = [each for event in found for each in event.episodes]
        covered = np.zeros(len(lanes), np.bool_)
        for each in episodes:
            covered[each.places] |= each.span.kind == NO_READINGS or each.span.lasting
        for event, start, end in zip(found, starts, ends, strict=True):
            lead, first, last = event.lead, event.first, event.last
            lane, partners = lanes.lane[first], [name for name in related if name != lead.column]
            period = float(rules[lead.column].baseline.season.period[lane])
            names = [name for name in rules if name in event.names]
            unit = " s" * (lead.column in durations)
            words = Wording(lead, self.dial, start, end, period, partners, unit).sentence(names)
            reason = self._placed(words, first)
            # An outage or a lasting change would account for a weak spike in no pattern.
            alone = first == last and not lead.span.lasting
            alone = alone and (not covered[first] or _levels(lead)[0] >= STRONG_LEVEL)
            if event in habits:
                pattern = self._habit(habits[event], names)
            elif lead.span.kind == NO_READINGS:
                pattern = self._outage(words, names, first, last, start, end)
            else:
                pattern = -1 if alone else self._episode(reason, names, first, start, end)
            each_line += [
                (lead.span.kind, each.column, pattern, reason, rules[each.column].precision(lane))
                for each in event.episodes
            ]
        counts = [len(each.places) for each in ordered]
        lines = pl.DataFrame(
            each_line, ["kind", "column", "pattern", "reason", "step"], orient="row"
        )
        levels = [_levels(each) for each in ordered]
        scores = [level * each.novelty for level, each in zip(levels, ordered, strict=True)]
        self._parts.append(
            lines[np.repeat(np.arange(len(counts)), counts)].with_columns(
                item=lanes.items[np.concatenate([each.places for each in ordered])],
                score=np.concatenate(scores),
                strong=np.concatenate(levels) >= STRONG_LEVEL,
                number=np.concatenate([each.values for each in ordered]).astype(np.float64),
                expected_number=np.concatenate([each.expected for each in ordered]),
            )
        )

    def add_gaps(self, clock: Clock, limit: Floats) -> None:
        """The row after a gap stands for it. No cell of it is wrong."""
        lanes = self.lanes
        places = np.flatnonzero(lanes.gaps > lanes.spread(limit))
        lane = lanes.lane[places]
        places = places[
            ~clock.skips_an_hour(lanes.wall[places - 1], lanes.wall[places], lanes.step[lane])
        ]
        lines, starts = [], self._times(places - 1)
        patchy = is_patchy(lanes.lane[places].tolist(), starts)
        for place, start, end in zip(places.tolist(), starts, self._times(places), strict=True):
            words = f"there are no readings between {self.dial.one(start)} and {self.dial.one(end)}"
            score = ABSENCE_LEVEL + np.log10(lanes.gaps[place] / limit[lanes.lane[place]])
            if patchy:
                pattern = self._habit("one of many gaps in time before them", [])
            else:
                pattern = self._outage(words, [], place - 1, place, start, end)
            reason = self._placed(words, place)
            lines.append((lanes.items[place], NO_READINGS, score, False, pattern, reason))
        names = ["item", "kind", "score", "strong", "pattern", "reason"]
        self._parts.append(pl.DataFrame(lines, {name: LINES[name] for name in names}, orient="row"))

    def add_wrong_times(self, items: Ints, expected: Floats, column: str | None) -> None:
        """`expected` is NaN for a time that is far from all others, and not just out of turn."""
        if not len(items):
            return
        times, instead = self.time.gather(items), as_times(expected, self.time)
        name, dial = column or "the time", Dial(self.dial.step, np.inf)
        body = self.time.gather(self.lanes.items)
        others = f"the other rows run {dial.during(body.min(), body.max())}"
        reasons = [
            f"{name} is {dial.one(time)}, but "
            + (others if right is None else f"the rows around it suggest {dial.one(right)}")
            for time, right in zip(times, instead, strict=True)
        ]
        pattern = np.full(len(items), -1)
        for side, beyond in (("before", times < body.min()), ("after", times > body.max())):
            if beyond.sum() > 1:
                start, end = times.filter(beyond).min(), times.filter(beyond).max()
                words = f"a time long {side} the others, {dial.during(start, end)}"
                names = [column] if column else []
                pattern[beyond.to_numpy()] = self._pattern(side, words, names, start=start, end=end)
        lines = pl.DataFrame({"item": items, "pattern": pattern, "reason": reasons}).with_columns(
            value=times.cast(pl.String),
            expected=instead.cast(pl.String),
            kind=pl.lit(WRONG_TIME),
            column=pl.lit(column, pl.String),
            score=CERTAIN_LEVEL,
            strong=True,
        )
        self._parts.append(lines)
