"""Checks a student's answer against the engine, and gives a hint or the reason."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from numbers import Real
from typing import Any

import numpy as np
from PIL import ImageFilter

from .. import stats
from ..errors import InputError
from ..figures.colours import GREEN, GREY, ORANGE
from ..stats.order import box_summary, sorted_block
from .box_parts import BOX_RULE
from .image_statistics import FIRST_BLUR, METRICS, measure, snapshots
from .rules import READINGS
from .samples import company_ratios
from .tails import normal_share

NINE = (3, 5, 6, 8, 11, 12, 15, 20, 40)
SHORT_FORMS = {"minimum": "min", "maximum": "max"}  # as the lesson's chart has them
ELEVEN = (2, 9, 10, 11, 12, 13, 14, 15, 16, 21, 30)


@dataclass(frozen=True)
class Feedback:
    """`correct` is None until there is an answer."""

    correct: bool | None
    message: str

    def __bool__(self) -> bool:
        return bool(self.correct)

    def __repr__(self) -> str:
        opening = {True: "✓ Right.", False: "✗ Not yet.", None: "No answer yet."}[self.correct]
        return f"{opening} {self.message}"

    def _repr_html_(self) -> str:
        colour = {True: GREEN, False: ORANGE, None: GREY}[self.correct]
        style = f"border-left: 3px solid {colour}; padding: 4px 12px"
        return f'<div style="{style}">{escape(repr(self))}</div>'


@dataclass(frozen=True)
class Exercise:
    """`truth` computes the answer: a word, or a number to be met within `tolerance`."""

    truth: Callable[[], Any]
    hint: str
    reason: str
    tolerance: float = 0.005


def _fewest_for_z() -> int:
    rule, wild = stats.ZScoreThreshold(), 1000
    uppers = {n: rule([*READINGS[: n - 1], wild])[1] for n in range(3, len(READINGS))}
    return min(n for n, upper in uppers.items() if upper is not None and upper < wild)


def _odd_pair() -> int:
    along = np.linspace(150, 190, 41)
    crowd = np.c_[along, along + np.resize([-2, 0, 2], 41)]
    scores = stats.mahalanobis(crowd).rule.scores([[192, 193], [165, 178], [150, 149]])
    return int(scores.argmax()) + 1


def _revealing_extreme() -> str:
    values = np.random.default_rng(0).normal(size=1000)
    values[:400] += 8
    return "minimum" if stats.projected_kurtosis(values) < 3 else "maximum"


def _flagged_by_blur() -> str:
    picture, *others = snapshots()
    table = measure([*others, picture.filter(ImageFilter.GaussianBlur(FIRST_BLUR))])
    return METRICS[stats.quantile_range(table, BOX_RULE.tail, BOX_RULE.q).flags[-1].argmax()]


EXERCISES = {
    "jmp quantile": Exercise(
        lambda: stats.quantiles(NINE, 0.85),
        "Find the position (n + 1) × p, then go that far between its two neighbours.",
        "Position 8.5 is halfway from 20 to 40.",
    ),
    "numpy quantile": Exercise(
        lambda: stats.quantiles(NINE, 0.85, "numpy"),
        "numpy's position is 1 + (n − 1) × p.",
        "Position 7.8 is four fifths of the way from 15 to 20, and never feels the 40.",
    ),
    "fence": Exercise(
        lambda: BOX_RULE(ELEVEN)[1],
        "Among 11 values the quartiles are the 3rd and the 9th. Add 1.5 × their gap to Q3.",
        "The IQR is 16 − 10 = 6, and 16 + 9 = 25.",
    ),
    "whisker": Exercise(
        lambda: box_summary(sorted_block(ELEVEN)).high_whisker[0],
        "A whisker ends on a real value, and not on the fence.",
        "21 is the last value inside the fence; 30 is drawn as an outlier.",
    ),
    "false alarms": Exercise(
        lambda: 2 * 10_000 * normal_share(0.25, 1.5),
        "Read the share at tail 0.25 and Q 1.5, and remember that there are two tails.",
        "About 70 good values are flagged, which is why JMP's default fences lie further out.",
        tolerance=7,  # a tenth, since the question asks "about how many"
    ),
    "z ceiling": Exercise(
        _fewest_for_z,
        "Slide the other values up until the z-score says flagged, and count the outlier too.",
        "Among n values a z-score stays below √(n − 1), so passing 3 takes 11 of them.",
    ),
    "odd pair": Exercise(
        _odd_pair,
        "Look for the person who breaks the relation, and not the tallest or the shortest.",
        "Each measure is ordinary, but the two differ by 13 cm where 2 is usual.",
    ),
    "which extreme": Exercise(
        _revealing_extreme,
        'Set the contamination to 40%, and answer "maximum" or "minimum".',
        "Two humps of like size have short tails, and so a kurtosis well under 3.",
    ),
    "logs": Exercise(
        lambda: stats.pcout(np.log(company_ratios().to_numpy())).flags.sum(),
        "Pass np.log of the ratios to ow.stats.pcout, and add up its flags.",
        "The logs are nearly symmetric, so the flags that came from skew alone are gone.",
    ),
    "blur": Exercise(
        _flagged_by_blur,
        "Raise the blur from zero, and name the first statistic to leave its fences.",
        "Sharpness measures differences between neighbouring pixels, which blur averages away.",
    ),
}


def check(name: str, answer: object) -> Feedback:
    """Judge the answer to the exercise of this name. `...` or None means no answer yet."""
    if name not in EXERCISES:
        raise InputError(f"There is no exercise {name!r}. Choose from: {', '.join(EXERCISES)}.")
    if answer is ... or answer is None:
        return Feedback(None, "Put yours in place of the dots, and run the cell again.")
    exercise = EXERCISES[name]
    truth = exercise.truth()
    if isinstance(truth, str):
        correct = str(answer).strip().lower() in (truth, SHORT_FORMS.get(truth))
    elif isinstance(answer, Real):
        correct = bool(abs(float(answer) - truth) <= exercise.tolerance)
    else:
        return Feedback(False, "The answer is one number, without quotes.")
    return Feedback(correct, exercise.reason if correct else exercise.hint)
