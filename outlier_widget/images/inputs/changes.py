"""What cleaning does to an image set, in terms of its images and each image's boxes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True)
class BoxChanges:
    """By their numbers within one image: the boxes to drop, and the new classes of others."""

    dropped: set[int] = field(default_factory=set)
    classes: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Changes:
    """The images that stay, in order, and by image: new classes, box changes and new paths."""

    images: Sequence[int]
    classes: Mapping[int, str]
    boxes: Mapping[int, BoxChanges]
    moves: Mapping[int, Path] = field(default_factory=dict)

    @cached_property
    def kept(self) -> frozenset[int]:
        return frozenset(self.images)

    def of_boxes(self, image: int) -> Iterator[tuple[int, str | None]]:
        """Each changed box's number, with its new class or None if it is dropped."""
        if changes := self.boxes.get(image):
            yield from changes.classes.items()
            yield from ((box, None) for box in changes.dropped)
