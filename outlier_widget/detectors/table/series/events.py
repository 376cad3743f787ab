"""Episodes of several columns that are one event, and events so alike as to be one habit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from ....support.arrays import Ints
from .column import Episode
from .kinds import BROKEN_RELATION, NO_READINGS, SPIKE
from .sentences import in_prose

SAME_EVENT = 0.5  # the share of their joint length for which two columns' episodes must overlap
MILD, MANY_MILD = 2, 6  # so many spikes within so many times their limit are a long tail
MANY_SILENT = 10  # series that each have outages of their own: the table is patchy
LEAST_YEARS = 3  # in which a date must stand out, to be a holiday


@dataclass(frozen=True, eq=False)
class Event:
    episodes: list[Episode]

    @cached_property
    def lead(self) -> Episode:
        return max(self.episodes, key=lambda each: each.span.excess)

    @cached_property
    def first(self) -> int:
        return int(min(each.places[0] for each in self.episodes))

    @cached_property
    def last(self) -> int:
        return int(max(each.places[-1] for each in self.episodes))

    @cached_property
    def names(self) -> list[str]:
        return sorted(each.column for each in self.episodes)


def events(episodes: list[Episode]) -> list[Event]:
    """Each episode, with those of other columns that cover about the same readings."""
    found: list[list[Episode]] = []
    going: list[list[Episode]] = []
    for episode in sorted(episodes, key=lambda each: (_ends(each)[0], -_ends(each)[1])):
        going = [event for event in going if _ends(event[0])[1] > _ends(episode)[0]]
        event = next((event for event in going if _belongs(episode, event)), None)
        if event is None:
            found.append(event := [])
            going.append(event)
        event.append(episode)
    return [Event(each) for each in found]


def _ends(episode: Episode) -> tuple[int, int]:
    places = episode.places[episode.shown]
    return int(places[0]), int(places[-1]) + 1


def _belongs(episode: Episode, event: list[Episode]) -> bool:
    lead = event[0]
    if BROKEN_RELATION in (lead.span.kind, episode.span.kind):
        return lead.span is episode.span
    alike = lead.span.kind == episode.span.kind or (
        lead.span.is_movement and episode.span.is_movement
    )
    starts, stops = zip(_ends(lead), _ends(episode), strict=True)
    share = (min(stops) - max(starts)) / (max(stops) - min(starts))
    return alike and share >= SAME_EVENT and all(each.column != episode.column for each in event)


def is_patchy(series: Iterable[object], starts: Iterable[object]) -> bool:
    """Whether many series fell silent, at many times. Those that did so together had one outage."""
    return min(len(set(series)), len(set(starts))) >= MANY_SILENT


def recurring(found: Sequence[Event], starts: Sequence[Any], series: Ints) -> dict[Event, str]:
    """For each event that is one of many alike, the words that follow "20 rows have"."""
    shared: dict[Event, str] = {}
    spikes = [event for event in found if event.lead.span.kind == SPIKE]
    start_of, lane_of = (dict(zip(found, each, strict=True)) for each in (starts, series))

    def share(some: Iterable[Event], words: str, recurs: Callable[[list[Event]], bool]) -> None:
        alike = defaultdict(list)
        for event in some:
            alike[words.format(names=in_prose(event.names), start=start_of[event])].append(event)
        shared.update({e: words for words, each in alike.items() if recurs(each) for e in each})

    share(
        (event for event in found if event.lead.span.kind == NO_READINGS),
        "no readings of {names}, in one of many outages",
        lambda alike: is_patchy(map(lane_of.get, alike), map(start_of.get, alike)),
    )
    mild = (event for event in spikes if event.lead.span.excess < MILD)
    share(mild, "a mild spike in {names}", lambda alike: len(alike) >= MANY_MILD)
    frequent = (event for event in spikes if event.lead.span.frequent)
    share(frequent, "one of the many spikes in {names}", lambda alike: len(alike) > 1)
    share(
        (event for event in spikes if isinstance(start_of[event], date)),
        "a spike in {names} on {start.day} {start:%b}, year after year",
        lambda alike: len({start_of[event].year for event in alike}) >= LEAST_YEARS,
    )
    return shared
