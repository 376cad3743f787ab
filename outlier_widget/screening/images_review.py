"""Runs the review score over an image set, group by group, and words what it found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..images import ImageSet
from ..support.arrays import Bools, Floats, Ints
from .data import Groups
from .images_looks import FAULTS, FEATURES, Looks
from .images_score import Defect, Findings, GroupRule, content_cutoff, doubt_cutoff, fit_group

LEAST_CLASS = 30  # a smaller class is judged among all the items of its kind
# The share of a fault's margin from which it is the likely reason for an isolated image.
LIKELY_FAULT = 0.35
LIKELY_NEGATIVE = 1.0


@dataclass(frozen=True)
class ReviewRule:
    """Rules by group label, and for each kind (images, boxes) a pooled rule and a cut-off."""

    labels: tuple[str | None, ...]
    by_group: tuple[GroupRule, ...]
    pooled: tuple[GroupRule | None, ...]
    cutoffs: Floats
    content_cutoff: float


class ImageReview:
    """The default evidence on every item."""

    def __init__(self, images: ImageSet, groups: Groups, embeddings: Floats | None) -> None:
        self._images, self._groups, self._embeddings = images, groups, embeddings
        self._is_box = images.target_id >= 0
        self._defect = _defects(images, embeddings)
        self.found = Findings.none(len(images))
        self._rules: list[GroupRule] = []
        self._rule_of = np.zeros(len(images), np.int32)
        order = np.argsort(groups.codes, kind="stable")
        self._members = np.split(order, np.bincount(groups.codes).cumsum()[:-1])

    def _inputs(self, items: Ints) -> tuple[np.ndarray, Ints, Floats | None]:
        embeddings = None if self._is_box[items[0]] else self._embeddings
        if len(items) == len(self._images):
            return self._images.records, self._defect, embeddings
        chosen = None if embeddings is None else embeddings[items]
        return self._images.records.take(items), self._defect[items], chosen

    def _adopt(self, items: Ints, rule: GroupRule, found: Findings) -> None:
        self.found.place(items, found)
        self._rule_of[items] = len(self._rules)
        self._rules.append(rule)

    def fit(self, fitted: Bools, seed: int) -> None:
        def fit_items(items: Ints) -> GroupRule:
            rule, found = fit_group(*self._inputs(items), fitted[items], seed)
            self._adopt(items, rule, found)
            return rule

        kinds = [np.flatnonzero(self._is_box == box) for box in (False, True)]
        pooled = tuple(fit_items(items) if len(items) else None for items in kinds)
        classes = {
            label: fit_items(items)
            for label, items in zip(self._groups.labels, self._members, strict=True)
            if fitted[items].sum() >= LEAST_CLASS and len(items) < len(kinds[self._kind(items)])
        }
        cutoffs = np.array([doubt_cutoff(self.found, items[fitted[items]]) for items in kinds])
        foreign = content_cutoff(self.found.content[fitted & ~self._is_box])
        self.rule = ReviewRule(tuple(classes), tuple(classes.values()), pooled, cutoffs, foreign)

    def apply(self, rule: ReviewRule) -> None:
        """Judge by an earlier fit."""
        self.rule = rule
        classes = dict(zip(rule.labels, rule.by_group, strict=True))
        for label, items in zip(self._groups.labels, self._members, strict=True):
            chosen = classes.get(label) or rule.pooled[self._kind(items)]
            assert chosen is not None
            self._adopt(items, chosen, chosen.judge(*self._inputs(items)))

    def _kind(self, items: Ints) -> int:
        return int(self._is_box[items[0]])

    @cached_property
    def flagged(self) -> Bools:
        doubtful = self.found.look > self.rule.cutoffs[self._is_box.astype(int)]
        foreign = self.found.content > self.rule.content_cutoff
        return np.asarray(self.found.certain | doubtful | foreign)

    def points(self, items: Ints) -> Floats:
        """The items' looks, all on the scale of the whole set."""
        rule = self.rule.pooled[0]
        assert rule is not None
        return rule.points(Looks.of(self._images.records.take(items), rule.gain))

    def reasons(self, items: Ints, flagged: Bools) -> list[str]:
        """A sentence per item; `flagged` says which of them the review score flags."""
        texts = [""] * len(items)
        for code in np.unique(self._rule_of[items]):
            places = np.flatnonzero(self._rule_of[items] == code)
            rule = self._rules[code]
            looks = Looks.of(self._images.records.take(items[places]), rule.gain)
            faults = np.column_stack([fault.value(looks) for fault in FAULTS])
            features = np.column_stack([feature.value(looks) for feature in FEATURES])
            oddest = np.abs(rule.points(looks)).argmax(axis=1)
            for line, place in enumerate(places):
                item, which = int(items[place]), oddest[line]
                fact = _against(
                    f"the {FEATURES[which].words}",
                    features[line, which],
                    rule.typical_features[which],
                )
                if self.found.defect[item]:
                    texts[place] = self._of_defect(item, rule)
                elif flagged[place]:
                    texts[place] = self._of_oddity(item, rule, faults[line], fact)
                else:
                    texts[place] = f"Nothing stands out; least usual is that {fact}"
        return texts

    def _of_defect(self, item: int, rule: GroupRule) -> str:
        images = self._images
        record = images.records[item]
        x0, y0, x1, y1 = record["corners"]
        _, height, width = record["shape"]
        box = f"({x0:g}, {y0:g}) to ({x1:g}, {y1:g})"
        match self.found.defect[item]:
            case Defect.UNREADABLE:
                start = "Its image is unreadable" if self._is_box[item] else "Unreadable"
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

    def _of_oddity(self, item: int, rule: GroupRule, faults: Floats, fact: str) -> str:
        found = self.found
        excess = found.excess[item]
        # A fault of exposure also hides detail, so the first certain fault is the one to name.
        which = int((excess > 1).argmax() if excess.max() > 1 else excess.argmax())
        if found.negative[item] > LIKELY_NEGATIVE and excess[which] <= 1:
            return f"Looks inverted, as its negative would be ordinary: {fact}"
        if excess[which] > LIKELY_FAULT:
            fault = FAULTS[which]
            fact = _against(fault.measure, faults[which], rule.typical_faults[which])
            return f"{fault.words}: {fact}"
        if found.content[item] > found.look[item]:
            return (
                "Shows something unlike the rest: its embedding's isolation is "
                f"{found.content[item]:.1f}, where 0 is typical"
            )
        return f"Unlike the rest: {fact}"


def _defects(images: ImageSet, embeddings: Floats | None) -> Ints:
    """The defects that need no comparison with other items."""
    defect = np.zeros(len(images), np.int8)
    if embeddings is not None:
        defect[np.flatnonzero(~np.isfinite(embeddings).all(axis=1))] = Defect.INVALID_EMBEDDING
    defect[images.records["missing"] == 1] = Defect.NO_PIXELS
    defect[images.frame["invalid_box"].to_numpy()] = Defect.INVALID_BOX
    defect[np.isin(images.item_id, list(images.problems))] = Defect.UNREADABLE
    return defect


def _against(words: str, value: float, typical: float) -> str:
    return f"{words} is {_number(value)}, where {_number(typical)} is typical"


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{round(float(value), 4) + 0.0:.3g}"
