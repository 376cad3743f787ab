"""Names and words what the review score found."""

import numpy as np

from outlier_widget.images import ImageSet
from outlier_widget.support.arrays import Ints

from .looks import FAULTS, FEATURES, Looks
from .score import Defect, GroupRule, Measures

# The share of a fault's margin from which it is the likely reason for an isolated image.
LIKELY_FAULT = 0.35
LIKELY_NEGATIVE = 1.0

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


def reasons(
    images: ImageSet, found: Measures, rule: GroupRule, items: Ints, kind: str | None
) -> list[str]:
    """A sentence for each of some items that one rule judged, flagged for one kind or for none."""
    if kind in _DEFECT_KINDS.values():
        return [_of_defect(images, int(item), found.defect[item], rule) for item in items]
    if kind == FOREIGN:
        start = "Shows something unlike the rest: its embedding's isolation is"
        return [f"{start} {level:.1f}, where 0 is typical" for level in found.content[items]]
    looks = Looks.of(images.records.take(items), rule.gain)
    if kind in _FAULT_PLACES:
        fault, typical = FAULTS[_FAULT_PLACES[kind]], rule.typical_faults[_FAULT_PLACES[kind]]
        return [
            f"{fault.words}: {_against(fault.measure, value, typical)}"
            for value in fault.value(looks)
        ]
    start = {
        INVERTED: "Looks inverted, as its negative would be ordinary:",
        UNLIKE: "Unlike the rest:",
        None: "Nothing stands out; least usual is that",
    }[kind]
    features = np.column_stack([feature.value(looks) for feature in FEATURES])
    oddest = np.abs(rule.points(looks)).argmax(axis=1)
    return [
        f"{start} {_against(f'the {FEATURES[at].words}', line[at], rule.typical_features[at])}"
        for line, at in zip(features, oddest, strict=True)
    ]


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
            shade = "black" if mean < 0.05 else "white" if mean > 0.95 else "one shade"
            return f"Blank, all {shade}: the mean tone is {_number(record['mean'])}"
    usual = " × ".join(f"{side:.0f}" for side in rule.sizes[0])
    return f"Unusual size: {width:.0f} × {height:.0f}, where nearly all are {usual}"


def _against(words: str, value: float, typical: float) -> str:
    return f"{words} is {_number(value)}, where {_number(typical)} is typical"


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{round(float(value), 4) + 0.0:.3g}"
