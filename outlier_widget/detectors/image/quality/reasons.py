"""Names and words what the review score found."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from outlier_widget.images import ImageSet
from outlier_widget.support.arrays import Floats, Ints

from .faults import FAULTS
from .features import FEATURES, feature_values
from .score import Defect, GroupRule, Measures

# The share of a fault's margin from which it is the likely reason for an isolated image.
LIKELY_FAULT = 0.35
LIKELY_NEGATIVE = 1.0  # the fall in isolation from which inversion is the likely reason
NEARLY_BLACK, NEARLY_WHITE = 0.05, 0.95

INVERTED, OTHER_CONTENT, UNLIKE = "inverted", "unlike in content", "unlike the rest"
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
    return OTHER_CONTENT if found.content[item] > found.look[item] else UNLIKE


class Quantity(NamedTuple):
    """Something measured of one item, beside its group's median."""

    name: str
    value: float
    typical: float

    @property
    def numbers(self) -> str:
        return f"{_number(self.value)}, where {_number(self.typical)} is typical"


class Accounts:
    """Why some items that one rule judged got their scores, a line each.

    An item's reason and its explanation are both read from here. `kind` is what they were flagged
    for, if they were.
    """

    def __init__(
        self, images: ImageSet, found: Measures, rule: GroupRule, items: Ints, kind: str | None
    ) -> None:
        self._images, self._found, self._rule, self._items = images, found, rule, items
        self._kind = kind
        self._looks = rule.looks(images.records.take(items))
        self._values, self._squares = feature_values(self._looks), rule.points(self._looks) ** 2

    def _feature(self, line: int, at: int) -> Quantity:
        return Quantity(FEATURES[at].name, self._values[line, at], self._rule.typical_features[at])

    @cached_property
    def _fault(self) -> list[Quantity]:
        at = _FAULT_PLACES[str(self._kind)]
        name, typical = FAULTS[at].measure, self._rule.typical_faults[at]
        return [Quantity(name, value, typical) for value in FAULTS[at].value(self._looks)]

    def _decisive(self, line: int) -> list[Quantity] | None:
        """What decided alone; None if the whole look did."""
        item = self._items[line]
        defect = self._found.defect[item]
        if self._kind in _FAULT_PLACES:
            return [self._fault[line]]
        if self._kind == OTHER_CONTENT:
            return [Quantity("isolation of the embedding", self._found.content[item], 0)]
        if defect == Defect.ODD_SIZE:
            size = self._looks.width[line], self._looks.height[line]
            sides = map(Quantity, ("width", "height"), size, self._rule.sizes[0])
            return [side for side in sides if side.value != side.typical]
        if defect == Defect.BLANK:
            return [self._feature(line, 0)._replace(value=self._images.records["mean"][item])]
        return [] if defect else None

    def blame(self, line: int) -> tuple[list[Quantity], Floats]:
        """Quantities, each with its part of the blame."""
        features = [self._feature(line, at) for at in range(len(FEATURES))]
        if (decisive := self._decisive(line)) is None:
            return features, self._squares[line]
        rest = [each for each in features if each.name not in {one.name for one in decisive}]
        return [*decisive, *rest], np.repeat([1.0, 0.0], [len(decisive), len(rest)])

    def reason(self, line: int) -> str:
        item = int(self._items[line])
        if defect := self._found.defect[item]:
            return _of_defect(self._images, item, defect, self._rule)
        if decisive := self._decisive(line):
            words = _FAULT_WORDS.get(self._kind, "Shows something unlike the rest")
            return f"{words}: the {decisive[0].name} is {decisive[0].numbers}"
        oddest = self._feature(line, at := int(self._squares[line].argmax()))
        phrase = FEATURES[at].phrase(high=oddest.value > oddest.typical)
        return f"{_LOOK_WORDS[self._kind]} {phrase} ({oddest.name}: {oddest.numbers})"


def _of_defect(images: ImageSet, item: int, defect: int, rule: GroupRule) -> str:
    record = images.records[item]
    x0, y0, x1, y1 = record["corners"]
    _, height, width = record["shape"]
    box = f"({x0:g}, {y0:g}) to ({x1:g}, {y1:g})"
    match defect:
        case Defect.UNREADABLE:
            start = "Its image is unreadable" if images.is_box[item] else "Unreadable"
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
