"""Doubts the class of each picture among the pictures, and of each box among the boxes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from outlier_widget.stats.search import nearest
from outlier_widget.support.arrays import Bools, Floats, Ints, sample_of, slices

from ...analysis import Analysis
from ...detector import Detector
from ...findings import Findings, Outcome
from ...stored import Json, Stored
from ..items import images_of, is_fitted
from ..quality import ImageQuality
from ..quality.looks import bars_are_rare, letterboxed
from .evidence import LEAST_CLASS, Evidence, gather, with_rivals
from .features import components, pixel_features, side_by_side
from .odds import PRIOR_PULL, NoiseModel, is_strong, tells_apart, worth_flagging

WRONG_CLASS = "wrong class"
KINDS = ("images", "boxes")
FIT_SAMPLE = 10_000  # items on which the noise model is fitted
AXES_SAMPLE = 3000
AT_ONCE = 1024  # items whose features are held together
LEAST_FOR_NOTE = 200  # among fewer items, a person sees the classes at a glance
EVEN_SCORE = 4.0  # at even odds; a strong finding then scores as a certain look does
# Where a model's doubts and wrong classes would explain its misses equally well, blame the classes.
SHARPENING, MODEL_PULL = 3.0, 10.0
#: The share of the flags that are expected to be right. Pixels are held to more, since they take
#: an honest look-alike of another class for an error more often than the model allows.
RIGHT_FLAGS, RIGHT_FLAGS_BY_EMBEDDINGS, RIGHT_FLAGS_BY_PIXELS = 0.66, 0.62, 0.72
LEAST_PROBABILITY = 1e-12  # a model's 0 is rounding


class Labelled:
    """The items of one kind that show something and have a class, with their features."""

    def __init__(
        self, analysis: Analysis, items: Ints, names: pl.Series, by_pixels: bool = False
    ) -> None:
        self._seed, self.items, self.names = analysis.settings.seed, items, names
        self.images = images_of(analysis.data)
        assert self.images.classes is not None
        codes = pl.Series(range(len(names)), dtype=pl.Int64)
        self.given = self.images.classes.gather(items).replace_strict(names, codes).to_numpy()
        of_boxes = (items[:1] >= self.images.image_count).any()
        self.embeddings = None if by_pixels or of_boxes else analysis.data.embeddings

    def misled_by_bars(self) -> Bools:
        """Rare bars make the pixels of a picture like those of some other class."""
        records = self.images.records
        rare = not self.embeddings and bars_are_rare(records["margins"][self.items])
        return letterboxed(records)[self.items] & rare

    def blocks(self, items: Ints) -> list[tuple[Floats, float]]:
        if self.embeddings:
            return [(self.embeddings.vectors[items], 1.0)]
        return pixel_features(self.images.records, items)

    def projected(self, centre: Floats, axes: Floats) -> Floats:
        """A few items at a time, since their features are wide. Limits may know only the first."""
        parts = (self.items[part] for part in slices(len(self.items), 1, AT_ONCE))
        features = (side_by_side(self.blocks(part))[:, : len(centre)] for part in parts)
        return np.vstack([(lines - centre) @ axes for lines in features])

    @cached_property
    def axes(self) -> tuple[Floats, Floats]:
        """The centre and the axes of the principal components."""
        return components(self.blocks(sample_of(self.items, AXES_SAMPLE, self._seed)))

    @cached_property
    def points(self) -> Floats:
        return self.projected(*self.axes)

    def noise_model(self, evidence: Evidence, pull: float = PRIOR_PULL) -> NoiseModel:
        counts = np.bincount(self.given, minlength=len(self.names)) + 1
        chosen = sample_of(np.arange(len(self.items)), FIT_SAMPLE, self._seed)
        return NoiseModel.fit(
            Evidence(*(part[chosen] for part in evidence)), counts / counts.sum(), pull
        )

    def findings(
        self, odds: Floats, suggested: Ints, flagged: Bools, source: str = "looks like"
    ) -> Findings:
        at = np.flatnonzero(flagged)

        def describe(lines: Ints) -> pl.DataFrame:
            value, expected = (self.names.gather(one[at[lines]]) for one in (self.given, suggested))
            return pl.DataFrame({"value": value, "expected": expected}).with_columns(
                column=pl.lit("class"),
                reason=pl.format(f"Labelled {{}}, but {source} {{}}", "value", "expected"),
            )

        def related(item: int, count: int) -> dict[str, Ints]:
            place, points, found = self.items.searchsorted(item), self.points, {}
            for label in (self.given[place], suggested[place]):
                others = near = np.flatnonzero((self.given == label) & ~flagged)
                if k := min(count, len(others)):
                    near = others[nearest(points[[place]], points[others], k)[0][0]]
                found[self.names[int(label)]] = self.items[near[:k]]
            return found

        strong = is_strong(odds[at])
        score = EVEN_SCORE + odds[at]
        return Findings(WRONG_CLASS, self.items[at], score, strong, describe, related=related)


@dataclass(frozen=True)
class LinearRule(Stored, NoiseModel):
    """What limits keep of the classes: the one classifier that needs no item of the old set."""

    classes: tuple[str, ...]
    centre: Floats
    slopes: Floats
    offsets: Floats

    def findings(self, seen: Labelled) -> Findings:
        scores = seen.projected(self.centre, self.slopes) + self.offsets
        odds, suggested = self.judge(_single_source(scores, seen.given))
        return seen.findings(odds, suggested, is_strong(odds))


@dataclass(frozen=True, eq=False)
class WrongClasses(Detector):
    """A rule for the images and one for the boxes, where they have two classes or more."""

    name = "wrong_classes"
    precedence = 35
    needs = (ImageQuality,)

    rules: dict[str, LinearRule]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        fitted, seed, rules = is_fitted(analysis.data), analysis.settings.seed, {}
        for kind, items, classes in _by_kind(analysis):
            counts = classes.filter(fitted[items]).value_counts()
            names = counts.filter(pl.col("count") >= LEAST_CLASS)[classes.name].sort()
            if len(names) < 2:
                continue
            seen = _among(analysis, items, classes, names)
            whole = pixels = None
            if seen.embeddings:
                whole = seen.embeddings.vectors[seen.items]
                pixels = Labelled(analysis, seen.items, names, by_pixels=True).points
            known = fitted[seen.items]
            evidence, slopes, offsets = gather(seen.points, seen.given, known, seed, whole, pixels)
            _held_out(analysis)[kind] = seen, evidence
            noise = seen.noise_model(Evidence(evidence.classes, evidence.scores[:, :, :1]))
            centre, axes = seen.axes
            line = tuple(names), centre, axes @ slopes, offsets
            rules[kind] = LinearRule(noise.weights, noise.rate, noise.shares, *line)
        return cls(rules)

    def judge(self, analysis: Analysis) -> Outcome:
        predictions, findings, notes = analysis.data.predictions, [], []
        for kind, items, classes in _by_kind(analysis):
            if predictions and (known := predictions.covers(items)).any():
                seen = _among(analysis, items[known], classes.filter(known), predictions.names)
                findings.append(_by_predictions(seen, predictions.values[seen.items]))
            elif kind in self.rules and analysis.frozen is None:
                seen, evidence = _held_out(analysis)[kind]
                model = seen.noise_model(evidence)
                odds, suggested = model.judge(evidence)
                right = RIGHT_FLAGS_BY_EMBEDDINGS if seen.embeddings else RIGHT_FLAGS_BY_PIXELS
                skilled = tells_apart(odds, model)
                flagged = worth_flagging(odds, right) if skilled else is_strong(odds)
                flagged &= ~seen.misled_by_bars()
                found = seen.findings(odds, suggested, flagged)
                findings.append(replace(found, strong=found.strong & skilled))
                if not skilled and len(odds) >= LEAST_FOR_NOTE:
                    notes.append(_weak_note(kind, seen))
            elif rule := self.rules.get(kind):
                seen = _among(analysis, items, classes, pl.Series(rule.classes))
                findings += [rule.findings(seen)] if len(seen.items) else []
        return Outcome(findings, notes=notes)

    def to_json(self) -> Json:
        return {kind: rule.to_json() for kind, rule in self.rules.items()}

    @classmethod
    def from_json(cls, content: Json) -> Self:
        return cls({kind: LinearRule.from_json(part) for kind, part in content.items()})


def _held_out(analysis: Analysis) -> dict[str, tuple[Labelled, Evidence]]:
    """Where the fit leaves its evidence on its own items, each judged without itself."""
    return analysis.kept(Evidence, dict)


def _by_kind(analysis: Analysis) -> Iterator[tuple[str, Ints, pl.Series]]:
    images = images_of(analysis.data)
    if images.classes is not None:
        showing = analysis.require(ImageQuality).showing(analysis)
        items = np.flatnonzero(showing & images.classes.is_not_null().to_numpy())
        parts = np.split(items, [items.searchsorted(images.image_count)])
        for kind, part in zip(KINDS, parts, strict=True):
            yield kind, part, images.classes.gather(part)


def _among(analysis: Analysis, items: Ints, classes: pl.Series, names: pl.Series) -> Labelled:
    return Labelled(analysis, items[classes.is_in(names.implode()).to_numpy()], names)


def _single_source(scores: Floats, given: Ints) -> Evidence:
    classes = with_rivals(scores, given)
    return Evidence(classes, np.take_along_axis(scores, classes, axis=1)[:, :, None])


def _by_predictions(seen: Labelled, probabilities: Floats) -> Findings:
    scores = SHARPENING * np.log(probabilities.clip(min=LEAST_PROBABILITY))
    evidence = _single_source(scores, seen.given)
    odds, suggested = seen.noise_model(evidence, MODEL_PULL).judge(evidence)
    return seen.findings(odds, suggested, worth_flagging(odds, RIGHT_FLAGS), "the model predicts")


def _weak_note(kind: str, seen: Labelled) -> str:
    source = "embeddings" if seen.embeddings else "pixels"
    remedy = "pred_probs=" if seen.embeddings or kind == "boxes" else "extractor= or pred_probs="
    return (
        f"The {source} of these {kind} say little of their classes, so most wrong classes will be "
        f"missed. Pass {remedy} to find more."
    )
