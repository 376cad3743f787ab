"""Names and words what the review score found."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from outlier_widget.images import ImageSet
from outlier_widget.support.arrays import Floats

from .faults import FAULTS
from .features import FEATURES, feature_values
from .score import Defect, GroupRule, Measures

# The share of a fault's margin from which it is the likely reason for an isolated image.
LIKELY_FAULT = 0.35
LIKELY_NEGATIVE = 1.0  # the fall in isolation from which inversion is the likely reason
NEARLY_BLACK, NEARLY_WHITE = 0.05, 0.95

INVERTED, FOREIGN, UNLIKE = "inverted", "unlike in content", "unlike the rest"
_DEFECT_KINDS = {
    Defect.ODD_SIZE: "unusual size",
    Defect.BLANK: "blank",
    Defect.INVALID_EMBEDDING: "no embedding",
    Defect.NO_PIXELS: "no pixels",
    Defect.INVALID_BOX: "invalid box",
    Defect.UNREADABLE: "unreadable",
}
_FAULT_PLACES = {fault.kind: place for place, fault in enumerate(FAULTS)}
_FAULT_WORDS: dict[str | None, str] = {fault.kind: fault.words for fault in FAULTS}
_LOOK_WORDS = {
    INVERTED: "Looks inverted, as its negative would be ordinary:",
    UNLIKE: "Unlike the rest:",
    None: "Nothing stands out; least usual is that",
}


def kind_of(found: Measures, item: int) -> str:
    """What is wrong with a flagged item."""
    if found.defect[item]:
        return _DEFECT_KINDS[found.defect[item]]
    excess = found.excess[item]
    # A fault of exposure also hides detail, so the first certain fault is the one to name.
    which = int((excess > 1).argmax() if excess.max() > 1 else excess.argmax())
    if found.negative[item] > LIKELY_NEGATIVE and excess[which] <= 1:
        return INVERTED
    if excess[which] > LIKELY_FAULT:
        return FAULTS[which].kind
    return FOREIGN if found.content[item] > found.look[item] else UNLIKE


class Quantity(NamedTuple):
    """A quantity of one item, beside its group's."""

    name: str
    value: float
    typical: float

    @property
    def numbers(self) -> str:
        return f"{_number(self.value)}, where {_number(self.typical)} is typical"


class Account:
    """Why one item got its score. Its reason and its explanation are both read from here.

    `kind` is what it was flagged for, if it was.
    """

    def __init__(
        self, images: ImageSet, found: Measures, rule: GroupRule, item: int, kind: str | None
    ) -> None:
        self._images, self._found, self._rule, self._item = images, found, rule, item
        self._kind = kind
        self._looks = rule.looks(images.records.take([item]))

    @cached_property
    def _features(self) -> tuple[list[Quantity], Floats]:
        """With the square of each one's departure."""
        values, typical = feature_values(self._looks)[0], self._rule.typical_features
        measures = map(Quantity, (feature.name for feature in FEATURES), values, typical)
        return list(measures), self._rule.points(self._looks)[0] ** 2

    @cached_property
    def _decisive(self) -> list[Quantity] | None:
        """What decided alone; None if the whole look did."""
        looks, rule, defect = self._looks, self._rule, self._found.defect[self._item]
        if self._kind in _FAULT_PLACES:
            at = _FAULT_PLACES[self._kind]
            return [
                Quantity(FAULTS[at].measure, FAULTS[at].value(looks)[0], rule.typical_faults[at])
            ]
        if self._kind == FOREIGN:
            return [Quantity("isolation of the embedding", self._found.content[self._item], 0)]
        if defect == Defect.ODD_SIZE:
            sides = map(Quantity, ("width", "height"), (*looks.width, *looks.height), rule.sizes[0])
            return [side for side in sides if side.value != side.typical]
        if defect == Defect.BLANK:
            return [self._features[0][0]._replace(value=self._images.records["mean"][self._item])]
        return [] if defect else None

    def blame(self) -> tuple[list[Quantity], Floats]:
        """Measures, each with its part of the blame."""
        features, squares = self._features
        if (decisive := self._decisive) is None:
            return features, squares
        rest = [each for each in features if each.name not in {one.name for one in decisive}]
        return [*decisive, *rest], np.repeat([1.0, 0.0], [len(decisive), len(rest)])

    @property
    def reason(self) -> str:
        if defect := self._found.defect[self._item]:
            return _of_defect(self._images, self._item, defect, self._rule)
        if self._decisive:
            words = _FAULT_WORDS.get(self._kind, "Shows something unlike the rest")
            return f"{words}: the {self._decisive[0].name} is {self._decisive[0].numbers}"
        features, squares = self._features
        oddest = features[at := int(squares.argmax())]
        phrase = FEATURES[at].phrase(high=oddest.value > oddest.typical)
        return f"{_LOOK_WORDS[self._kind]} {phrase} ({oddest.name}: {oddest.numbers})"


def _of_defect(images: ImageSet, item: int, defect: int, rule: GroupRule) -> str:
    record = images.records[item]
    x0, y0, x1, y1 = record["corners"]
    _, height, width = record["shape"]
    box = f"({x0:g}, {y0:g}) to ({x1:g}, {y1:g})"
    match defect:
        case Defect.UNREADABLE:
            start = "Its image is unreadable" if images.target_id[item] >= 0 else "Unreadable"
            return f"{start}: {images.problems[int(images.item_id[item])]}"
        case Defect.INVALID_BOX if np.isnan(x0):
            return "Invalid box: a corner is not a finite number"
        case Defect.INVALID_BOX if x0 == x1 or y0 == y1:
            return f"Invalid box: {box} has no area"
        case Defect.INVALID_BOX:
            return f"Invalid box: {box} lies outside the {width:.0f} × {height:.0f} image"
        case Defect.NO_PIXELS:
            return "No data: every pixel is missing (NaN or infinite)"
        case Defect.INVALID_EMBEDDING:
            return "No embedding: the extractor gave NaN or infinity"
        case Defect.BLANK:
            mean = record["mean"] * rule.gain
            shade = (
                "black" if mean < NEARLY_BLACK else "white" if mean > NEARLY_WHITE else "one shade"
            )
            return f"Blank, all {shade}: the mean tone is {_number(record['mean'])}"
    usual = " × ".join(f"{side:.0f}" for side in rule.sizes[0])
    return f"Unusual size: {width:.0f} × {height:.0f}, where nearly all are {usual}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{round(float(value), 4) + 0.0:.3g}"
