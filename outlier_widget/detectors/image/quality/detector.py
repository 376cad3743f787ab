"""Runs the review score over an image set, group by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from outlier_widget.errors import InputError
from outlier_widget.images import ImageSet
from outlier_widget.images.measuring.batch import Records
from outlier_widget.images.pixels.spectra import coarse_shapes
from outlier_widget.support.arrays import Bools, Floats, Ints, positions_by_value

from ...analysis import Analysis
from ...columns.groups import Groups
from ...common.distance import RobustDistance
from ...detector import Detector, Explainer, shares_frame
from ...findings import Findings, Outcome, squash
from ...scaler import Scaler
from ...stored import Stored
from ...wording import shown
from ..items import images_of, is_fitted, within_kinds, worded
from .reasons import Accounts, Quantity, kind_of
from .score import (
    LEAST_COMPARED,
    Defect,
    GroupRule,
    Measures,
    content_cutoff,
    doubt_cutoff,
    fit_group,
)

LEAST_CLASS = 30  # a smaller class is judged among all the items of its kind


class Assessment:
    """Each item's measures, and the group's rule that they were taken by."""

    def __init__(self, analysis: Analysis) -> None:
        data = analysis.data
        self.images = images_of(data)
        self.is_box = self.images.is_box
        self.found = Measures.none(len(data))
        groups = data.groups if analysis.settings.by else _boxes_by_class(self.images)
        self.members = dict(zip(groups.labels, positions_by_value(groups.codes), strict=True))
        self._embeddings = data.embeddings.vectors if data.embeddings else None
        self._defect = _defects(self.images, self._embeddings)
        self._rules: list[GroupRule] = []
        self._rule_of = np.zeros(len(data), np.int32)

    def inputs(self, items: Ints) -> tuple[Records, Ints, Floats | None]:
        embeddings = None if self.is_box[items[0]] else self._embeddings
        if len(items) == len(self.images):
            return self.images.records, self._defect, embeddings
        chosen = None if embeddings is None else embeddings[items]
        return self.images.records.take(items), self._defect[items], chosen

    def adopt(self, items: Ints, rule: GroupRule, found: Measures) -> GroupRule:
        self.found.place(items, found)
        self._rule_of[items] = len(self._rules)
        self._rules.append(rule)
        return rule

    def accounts(self, items: Ints, kind: str | None) -> Accounts:
        """Of items that one rule judged."""
        return Accounts(self.images, self.found, self._rules[self._rule_of[items[0]]], items, kind)

    def describe(self, kind: str | None, items: Ints, lines: Ints | slice) -> pl.DataFrame:
        items = items[lines]
        texts = np.empty(len(items), dtype=object)
        for code in np.unique(self._rule_of[items]):
            own = self._rule_of[items] == code
            texts[own] = list(map(self.accounts(items[own], kind).reason, range(own.sum())))
        return worded(texts)


@dataclass(frozen=True, eq=False)
class ImageQuality(Stored, Explainer):
    """A rule for each large class, and for images and for boxes a pooled rule and a cut-off."""

    name = "review_score"
    precedence = 50

    labels: tuple[str | None, ...]
    by_group: tuple[GroupRule, ...]
    pooled: tuple[GroupRule | None, ...]
    cutoffs: Floats
    content_cutoff: float

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        # Each fitted item is measured without itself, which judging it again would not do.
        seen = analysis.kept(Assessment, lambda: Assessment(analysis))
        fitted = is_fitted(analysis.data)

        def fit_items(items: Ints) -> GroupRule:
            found = fit_group(*seen.inputs(items), fitted[items], analysis.settings.seed)
            return seen.adopt(items, *found)

        kinds = [np.flatnonzero(seen.is_box == box) for box in (False, True)]
        pooled = tuple(fit_items(items) if len(items) else None for items in kinds)
        by_group = {
            label: fit_items(items)
            for label, items in seen.members.items()
            if fitted[items].sum() >= LEAST_CLASS
            and len(items) < len(kinds[int(seen.is_box[items[0]])])
        }
        cutoffs = np.array([doubt_cutoff(seen.found, items[fitted[items]]) for items in kinds])
        foreign = content_cutoff(seen.found.content[fitted & ~seen.is_box])
        return cls(tuple(by_group), tuple(by_group.values()), pooled, cutoffs, foreign)

    def assessment(self, analysis: Analysis) -> Assessment:
        return analysis.kept(Assessment, lambda: self._assess(analysis))

    def showing(self, analysis: Analysis) -> Bools:
        """The items that show something: neither blank nor broken."""
        return np.asarray(self.assessment(analysis).found.defect < Defect.BLANK)

    def _assess(self, analysis: Analysis) -> Assessment:
        seen, own = Assessment(analysis), dict(zip(self.labels, self.by_group, strict=True))
        for label, items in seen.members.items():
            rule = own.get(label) or self.pooled[int(seen.is_box[items[0]])]
            if rule is None:
                raise InputError("These limits were fitted without boxes, so cannot judge any.")
            seen.adopt(items, rule, rule.judge(*seen.inputs(items)))
        return seen

    def replaces(self, analysis: Analysis, other: type[Detector]) -> bool:
        return other is RobustDistance

    def judge(self, analysis: Analysis) -> Outcome:
        seen = self.assessment(analysis)
        found = seen.found
        certain, level = found.certain, found.level
        doubtful = found.look > self.cutoffs[seen.is_box.astype(int)]
        flagged = certain | doubtful | (found.content > self.content_cutoff)
        by_kind: dict[str, list[int]] = {}
        for item in np.flatnonzero(flagged).tolist():
            by_kind.setdefault(kind_of(found, item), []).append(item)
        findings = [
            Findings(kind, items, level[items], certain[items], partial(seen.describe, kind, items))
            for kind, items in zip(by_kind, map(np.array, by_kind.values()), strict=True)
        ]
        notes = [] if analysis.frozen else _notes(seen, grouped=bool(analysis.settings.by))
        return Outcome(findings, squash(level), {self.name: flagged}, notes)

    def explain(self, analysis: Analysis, items: Ints) -> pl.DataFrame:
        return pl.concat(self._explained(analysis, item) for item in items.tolist())

    def _explained(self, analysis: Analysis, item: int) -> pl.DataFrame:
        """What the score measures, and then the statistics, which take no blame."""
        data, seen = analysis.data, self.assessment(analysis)
        flagged = self.outcome(analysis).flags[self.name][item]
        items, kind = np.array([item]), kind_of(seen.found, item) if flagged else None
        measures, parts = seen.accounts(items, kind).blame(0)
        medians = analysis.require(Scaler).centre[data.groups.codes[item]]
        named = {measure.name for measure in measures}
        statistics = map(Quantity, data.names, data.values(items)[:, 0], medians)
        measures += [each for each in statistics if each.name not in named]
        names, values, typical = zip(*measures, strict=True)
        parts = np.pad(parts, (0, len(names) - len(parts)))
        lines = np.array([values, typical, parts], float)[:, :, None]
        return shares_frame(np.array([item]), names, *lines)

    def expected(self, analysis: Analysis, items: Ints, columns: Sequence[str]) -> pl.Series:
        data, scaler = analysis.data, analysis.require(Scaler)
        places = data.places_of(columns)
        cells = data.groups.codes[items], places
        medians = shown(scaler.centre[cells], scaler.scale[cells])
        return medians.scatter(np.flatnonzero(places < 0), None)

    def remarks(self, analysis: Analysis, items: Ints) -> pl.Series:
        return self.assessment(analysis).describe(None, items, slice(None))["reason"]

    def features(self, analysis: Analysis, items: Ints) -> Floats:
        """Looks, and embeddings or else coarse shapes, with equal weight; boxes stand apart."""
        seen, rule = self.assessment(analysis), self.pooled[0]
        assert rule is not None
        looks = np.arcsinh(rule.points(rule.looks(seen.images.records.take(items))))
        size = np.sqrt(looks.shape[1])
        parts = [looks, size * seen.is_box[items, None]]
        if embeddings := analysis.data.embeddings:
            parts.append(size * embeddings.components[items])
        else:
            parts.append(size * coarse_shapes(seen.images.records["spectrum"][items]))
        return np.hstack(parts, dtype=np.float32)


def _boxes_by_class(images: ImageSet) -> Groups:
    """A crop shows its object and little else, so classes of boxes differ far more than images."""
    is_box = images.is_box
    classes = pl.lit(None, pl.String) if images.classes is None else images.classes
    labels = pl.select(pl.when(pl.Series(is_box)).then(classes).otherwise(pl.lit("images")))
    return within_kinds(Groups.of(labels.to_series()), is_box)


def _notes(seen: Assessment, *, grouped: bool) -> list[str]:
    if seen.images.image_count < LEAST_COMPARED:
        return [f"Among fewer than {LEAST_COMPARED} images, only plain faults are flagged."]
    if grouped and (small := sum(len(items) < LEAST_CLASS for items in seen.members.values())):
        return [
            f"Classes of fewer than {LEAST_CLASS} items are scored against the whole set "
            f"({small:,} of {len(seen.members):,})."
        ]
    return []


def _defects(images: ImageSet, embeddings: Floats | None) -> Ints:
    """The defects that need no comparison with other items."""
    defect = np.zeros(len(images), np.int8)
    if embeddings is not None:
        defect[np.flatnonzero(~np.isfinite(embeddings).all(axis=1))] = Defect.INVALID_EMBEDDING
    defect[images.records["missing"] == 1] = Defect.NO_PIXELS
    defect[images.frame["invalid_box"].to_numpy()] = Defect.INVALID_BOX
    defect[np.isin(images.item_id, list(images.problems))] = Defect.UNREADABLE
    return defect
