"""A group of copies: which one to keep, how much harm it does, and how to say so."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl

from outlier_widget.images import ImageSet
from outlier_widget.images.measuring.cache import file_stamp
from outlier_widget.support.arrays import Bools, Ints
from outlier_widget.tables.names import listed

# On the scale of the review score, whose doubtful pictures lie below 6 and certain ones above.
SCENE_SCORE, COPY_SCORE = 4.0, 5.5
HARM_SCORE = 10.0  # added for a leak between splits, and again for classes that disagree
LIKE_FILE = 0.75  # of its group's largest file, below which a copy was compressed harder
NAMED = 4  # splits or classes in a sentence


class Likeness(IntEnum):
    DOUBLED = 0
    IDENTICAL = 1
    COPY = 2
    SCENE = 3


# For the group, and for one of its members.
_WORDS = {
    Likeness.DOUBLED: ("boxes around one object", "Drawn over"),
    Likeness.IDENTICAL: ("identical images", "Identical to"),
    Likeness.COPY: ("copies of one image", "A copy of"),
    Likeness.SCENE: ("images that seem to show one scene", "Seems to show the same scene as"),
}


@dataclass(frozen=True, eq=False)
class CopyGroup:
    """A line per member, the one to keep first. `ties` is each one's likeness to that one."""

    items: Ints
    ties: list[Likeness]
    keeper: str
    classes: list[str | None]
    splits: list[str | None]

    @cached_property
    def harms(self) -> list[str]:
        splits, classes = (sorted({*filter(None, each)}) for each in (self.splits, self.classes))
        harms = ("a leak between", splits), ("labelled as", classes)
        return [f"{words} {_both(names)}" for words, names in harms if len(names) > 1]

    @property
    def score(self) -> float:
        scenes_only = min(self.ties[1:]) == Likeness.SCENE
        return (SCENE_SCORE if scenes_only else COPY_SCORE) + HARM_SCORE * len(self.harms)

    def _with_harms(self, start: str) -> str:
        return f"{start}: {', and '.join(self.harms)}" if self.harms else start

    @cached_property
    def description(self) -> str:
        return self._with_harms(f"{len(self.items):,} {_WORDS[max(self.ties)][0]}")

    def reason(self, place: int) -> str:
        if place == 0:
            return f"The one to keep of {self.description}"
        return self._with_harms(f"{_WORDS[self.ties[place]][1]} {self.keeper}")


def _both(names: list[str]) -> str:
    if len(names) > NAMED:
        return listed(names, NAMED)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def best_first(images: ImageSet, items: Ints, group: Ints, faulty: Bools) -> Ints:
    """The items by group, and in each from the best down.

    Best is annotated, then faultless, largest, in colour and least compressed. Among equals it is
    in the smaller split, so that a test set stays whole, and then the one not named "a copy.jpg".
    """
    records, source, owners = images.records.take(items), images.source, images.item_id[items]
    box_counts = np.bincount(images.item_id[images.image_count :], minlength=images.image_count)
    paths = source.file_paths
    splits = (
        pl.repeat("", images.image_count, eager=True) if images.splits is None else images.splits
    )
    frame = pl.DataFrame(
        {
            "item": items,
            "group": group,
            "annotated": box_counts[owners] > 0,
            "faulty": faulty,
            "pixels": records["shape"][:, 1:].prod(axis=1),
            "coloured": records["colour"].any(axis=1),
            "bytes": [file_stamp(paths[owner])[1] if paths else 0 for owner in owners],
            "split": splits.to_frame("split").select(pl.len().over("split"))[owners, 0],
            "name": [len(paths[owner].name) if paths else 0 for owner in owners],
        }
    )
    compressed = pl.col("bytes") < LIKE_FILE * pl.col("bytes").max().over("group", "pixels")
    worse = ~pl.col("annotated"), "faulty", -pl.col("pixels"), ~pl.col("coloured"), compressed
    return frame.sort("group", *worse, "split", "name", "item")["item"].to_numpy()
