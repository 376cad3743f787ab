"""Gray pictures among colour ones, and letterboxed ones among plain ones: a decision each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.images.measuring.batch import Records
from outlier_widget.support.arrays import Bools, Ints

from ..analysis import Analysis
from ..detector import Detector
from ..findings import Findings, Outcome, Pattern
from ..stored import Stored
from .items import images_of, worded
from .quality import ImageQuality
from .quality.looks import HALF_LEVEL, RARE_FORMAT, bars_are_rare, letterboxed

SCORE = 2.0  # below any doubtful look, since such a picture is often fit for use
GRAY, LETTERBOXED = "gray", "letterboxed"
_WORDS = {
    GRAY: ("Gray, where most are in colour", "no colour, unlike the rest"),
    LETTERBOXED: ("Letterboxed: it lies between two plain bars", "plain bars on two sides"),
}


def _gray(records: Records) -> Bools:
    return np.asarray((np.abs(records["colour"][:, :4]) < HALF_LEVEL).all(axis=1))


_TESTS = {LETTERBOXED: letterboxed, GRAY: _gray}


@dataclass(frozen=True, eq=False)
class RareFormats(Stored, Detector):
    """`kinds` are those that are rare in the fitted images."""

    name = "formats"
    precedence = 55
    needs = (ImageQuality,)

    kinds: tuple[str, ...]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        items = np.intersect1d(_pictures(analysis), analysis.data.fitted_items, assume_unique=True)
        records = images_of(analysis.data).records
        rare = {
            LETTERBOXED: bars_are_rare(records["margins"][items]),
            GRAY: _gray(records)[items].sum() <= RARE_FORMAT * len(items),
        }
        return cls(tuple(kind for kind in rare if rare[kind] and len(items)))

    def judge(self, analysis: Analysis) -> Outcome:
        items, records = _pictures(analysis), images_of(analysis.data).records
        found = {kind: items[_TESTS[kind](records)[items]] for kind in self.kinds}
        return Outcome([_findings(kind, some) for kind, some in found.items() if len(some)])


def _pictures(analysis: Analysis) -> Ints:
    showing = analysis.require(ImageQuality).showing(analysis)
    return np.flatnonzero(showing[: images_of(analysis.data).image_count])


def _findings(kind: str, items: Ints) -> Findings:
    reason, shared = _WORDS[kind]
    score, weak = np.full(len(items), SCORE), np.zeros(len(items), np.bool_)
    patterns = np.zeros_like(items), [Pattern(kind, shared)]
    return Findings(
        kind, items, score, weak, lambda lines: worded(reason for _ in lines), *patterns
    )
