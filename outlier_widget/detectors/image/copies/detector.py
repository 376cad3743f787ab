"""Joins matching pictures and boxes into groups, each of which is a pattern."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from outlier_widget.images import ImageSet
from outlier_widget.support.arrays import Bools, Ints, places_within

from ...analysis import Analysis
from ...detector import Unfitted
from ...findings import DUPLICATE, Findings, Outcome, Pattern
from ..items import images_of, worded
from ..quality import ImageQuality
from .groups import CopyGroup, Likeness, best_first
from .matching import Matches, doubled_boxes, linked, pixel_matches, scene_matches

KEEPER_DISCOUNT = 0.5  # off its group's score, which puts it just after the others
TILED_NOTE = (
    "Many of these images overlap, as tiles of a larger picture or frames of a film do, so only "
    "those with the same frame count as copies. A random split of them would leak."
)


@dataclass(frozen=True, eq=False)
class Copies(Unfitted):
    """It learns nothing, since limits hold no pixels: a later batch is searched within itself."""

    name = "copies"
    precedence = 30
    needs = (ImageQuality,)

    def judge(self, analysis: Analysis) -> Outcome:
        images, seed = images_of(analysis.data), analysis.settings.seed
        quality = analysis.require(ImageQuality)
        usable = np.flatnonzero(quality.showing(analysis))
        pictures, boxes = np.split(usable, [usable.searchsorted(images.image_count)])
        _, firsts, same = np.unique(
            images.records["digest"][pictures], return_index=True, return_inverse=True
        )
        distinct = pictures[np.sort(firsts)]
        matches = {
            Likeness.DOUBLED: doubled_boxes(images, boxes),
            Likeness.IDENTICAL: Matches(pictures, pictures[firsts[same]]),
            Likeness.COPY: pixel_matches(images.records, distinct, seed),
        }
        if (embeddings := analysis.data.embeddings) and not matches[Likeness.COPY].tiled:
            matches[Likeness.SCENE] = scene_matches(embeddings.vectors, distinct, seed)
        groups = _groups(images, matches, quality.assessment(analysis).found.certain)
        notes = [TILED_NOTE] if matches[Likeness.COPY].tiled else []
        return Outcome([_findings(images, groups)] if groups else [], notes=notes)


def _groups(images: ImageSet, matches: dict[Likeness, Matches], faulty: Bools) -> list[CopyGroup]:
    first = second = np.zeros(0, np.int64)
    joined = {}
    for likeness, pairs in matches.items():  # from the closest likeness to the loosest
        first, second = np.append(first, pairs.first), np.append(second, pairs.second)
        group = joined[likeness] = linked(len(images), first, second)
    members = np.flatnonzero(np.bincount(group)[group] > 1)
    if not len(members):
        return []
    members = best_first(images, members, group[members], faulty[members])
    _, starts, counts = np.unique(group[members], return_index=True, return_counts=True)
    keepers = np.repeat(members[starts], counts)
    ties = np.select([each[members] == each[keepers] for each in joined.values()], list(joined))
    owners = images.item_id[members]
    names = [f"row {item}" for item in members] if images.ids is None else [*images.ids[members]]
    classes = [] if images.classes is None else images.classes[members].to_list()
    splits = [] if images.splits is None else images.splits[owners].to_list()
    parts = map(slice, starts.tolist(), (starts + counts).tolist())
    return [
        CopyGroup(
            members[part], ties[part].tolist(), names[part.start], classes[part], splits[part]
        )
        for part in parts
    ]


def _findings(images: ImageSet, groups: list[CopyGroup]) -> Findings:
    counts = np.array([len(group.items) for group in groups])
    items = np.concatenate([group.items for group in groups])
    pattern = np.repeat(np.arange(len(groups)), counts)
    place = places_within(counts)
    score = np.array([group.score for group in groups])[pattern] - KEEPER_DISCOUNT * (place == 0)
    strong = np.array([bool(group.harms) for group in groups])[pattern]

    def describe(lines: Ints) -> pl.DataFrame:
        return worded(groups[pattern[line]].reason(place[line]) for line in lines)

    def related(item: int, count: int) -> dict[str, Ints]:
        return {"copies": groups[pattern[items == item][0]].items}

    patterns = [
        Pattern(key, group.description, counted=False)
        for key, group in zip(_keys(images, items[place == 0]), groups, strict=True)
    ]
    return Findings(
        DUPLICATE, items, score, strong, describe, pattern, patterns, related, spare=place > 0
    )


def _keys(images: ImageSet, keepers: Ints) -> Iterator[str]:
    """By content, and numbered where identical pictures each have the same doubled box."""
    seen = Counter[str]()
    for item, digest in zip(keepers, images.digests.gather(images.item_id[keepers]), strict=True):
        key = f"{digest} {images.box_corners[item].tolist() if item >= images.image_count else ''}"
        yield key + "+" * seen[key]
        seen[key] += 1
