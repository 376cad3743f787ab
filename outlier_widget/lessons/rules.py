"""Lesson 4: an outlier inflates the standard deviation that is meant to catch it."""

from typing import Any

import numpy as np

from .. import stats
from ..figures.charts import Chart, padded, put, put_segments
from ..figures.colours import BLUE, GREEN, GREY, INK, ORANGE, PURPLE
from ..figures.drawings import jitter
from ..stats.order import sorted_block
from ..support.arrays import Floats
from .lesson import Lesson, Tile, numeral
from .samples import take, without_outliers
from .sliders import Slider, counter

READINGS = (50, 47, 53, 49, 55, 45, 51, 52, 48, 46, 54, 50, 44, 56, 49, 51, 53, 47, 52, 48)
Z_LIMIT = 3
RULES = {
    "Z-score": (stats.ZScoreThreshold(Z_LIMIT), PURPLE, "solid"),
    "Modified z": (stats.ModifiedZScoreThreshold(), GREEN, "dashed"),
    "IQR": (stats.IQRThreshold(), BLUE, "dotted"),
}
NAMED_AT = (1.5, 2.2, 2.9)  # the heights at which the curves are named, so that they stay apart
OUTLIER_AT = (0, 13, 22)  # the slider's least, first and greatest value, in standard deviations
FEWEST_OTHERS, MOST_OTHERS = 4, 80  # enough for the z-score to catch six copies
SWEEP, NAMED_WITHIN = 120, 60  # points along a curve, and how far along its name may stand
HIGHEST = 3.0  # the top of the right-hand chart, in fence distances


class ThreeRules(Lesson):
    """Grow an outlier under the z-score, modified z-score and IQR rules."""

    def __init__(self, data: Any = None, column: str | None = None) -> None:
        sample = take(READINGS if data is None else data, column, 1, most=500)
        (lower,), (upper,) = stats.IQRThreshold().fences(sorted_block(sample.values))
        odd = (sample.values < lower) | (sample.values > upper)
        if len(np.unique(sample.values[~odd])) > 1 and np.sum(~odd) >= FEWEST_OTHERS:
            sample = without_outliers(sample, odd)
        self._values, self._digits, count = sample.values, sample.digits, len(sample.values)
        if data is not None:  # so that the first few, however many, are spread like the whole
            self._values = np.sort(self._values)[np.argsort(np.argsort(jitter(count + 1, 1)[1:]))]
        middle, spread = float(np.median(self._values)), float(self._values.std())
        decimals = -int(np.floor(np.log10(spread / 2)))
        start, opening, end = (round(middle + spread * far, decimals) for far in OUTLIER_AT)
        self.outlier = Slider("Outlier", opening, start, end, decimals)
        self.copies = counter("Copies of it", 1, 1, 6)
        self.size = counter("Other values", min(8, count), FEWEST_OTHERS, min(count, MOST_OTHERS))
        self._sweep = np.linspace(start, end, SWEEP)

        bands = self._bands = Chart("What each rule lets through", sample.names[0], "")
        bands.name_rows(["Values", *RULES])
        bands.frame(padded([self._values.min(), middle - 0.6 * (end - start), end], 0.12))
        self._accepted = [bands.area(colour, 0.3, 1.5) for _, colour, _ in RULES.values()]
        self._plumb, self._ordinary = bands.line(ORANGE, 1.5), bands.dots(GREY, 36, 0.8)
        self._outliers = bands.flags(90)

        growth = Chart("As the outlier grows", "outlier", "distance ÷ the fence's distance")
        growth.frame((start, end), (0, HIGHEST))
        put(growth.line(INK, 1), [start, end], 1)
        put(growth.labels(INK, "end", dy=-10), end, 1, text=["flagged above this line"])
        self._curves = [growth.line(colour, 2.2, style) for _, colour, style in RULES.values()]
        self._curve_names = [
            growth.labels(PURPLE, dy=14),
            growth.labels(GREEN, "start", 8),
            growth.labels(BLUE, "end", -8),
        ]
        self._now = growth.line(ORANGE, 1.5)
        super().__init__(
            "Three rules",
            "Slide the outlier to the right. Two rules keep their fences still; one fence runs "
            "away. Then add other values until the z-score catches it, and give it a twin.",
            [self.outlier, self.copies, self.size],
            [bands, growth],
            note=sample.note,
        )
        self._follow(self.outlier, self.copies, self.size)

    def _block(self, outliers: Floats) -> Floats:
        """One sorted sample for each size of outlier."""
        ordinary = np.tile(self._values[: self.size.value, None], len(outliers))
        return sorted_block(np.r_[ordinary, np.tile(outliers, (self.copies.value, 1))])

    def _redraw(self) -> None:
        outlier, copies, size = self.outlier.shown, self.copies.value, self.size.value
        tried = np.r_[self._sweep, outlier]
        block, view = self._block(tried), self._bands.scales["x"]
        tiles, caught = [], []
        for place, (name, (rule, colour, _)) in enumerate(RULES.items()):
            lower, upper = rule.fences(block)
            with np.errstate(invalid="ignore"):  # a rule with no spread has no fences
                reach = np.abs(2 * tried - lower - upper) / (upper - lower)
            put(self._curves[place], self._sweep, np.minimum(reach[:-1], 2 * HIGHEST))
            at = np.count_nonzero(reach[:NAMED_WITHIN] < NAMED_AT[place]) - 1
            put(self._curve_names[place], self._sweep[at], np.nan_to_num(reach[at]), text=[name])
            ends = np.clip([lower[-1], upper[-1]], view.min, view.max)
            put(
                self._accepted[place], ends[[0, 1, 1, 0, 0]], np.r_[1, 1, -1, -1, 1] / 4 - place - 1
            )
            caught.append(not lower[-1] <= outlier <= upper[-1])
            tiles += [
                Tile(f"{name} fence", upper[-1] if np.isfinite(upper[-1]) else "none", colour),
                Tile(f"{name} says", "flagged" if caught[-1] else "passes", colour),
            ]
        put(self._ordinary, np.sort(self._values[:size]), jitter(size, 0.25))
        put(self._outliers, outlier, np.linspace(-0.3, 0.3, copies + 2)[1:-1])
        put_segments(self._plumb, outlier, 0, outlier, -4)
        put_segments(self._now, outlier, 0, outlier, HIGHEST)

        ceiling = np.sqrt(size / copies)
        working = [
            f"the z-score can never pass √({size} ÷ {copies}) = {ceiling:.2f}; "
            f"the rule asks for {Z_LIMIT}"
        ]
        self._report(tiles, self._conclusion(dict(zip(RULES, caught, strict=True))), working)

    def _conclusion(self, caught: dict[str, bool]) -> str:
        others, outlier = self._values[: self.size.value], self.outlier.shown
        everyone = np.r_[others, [outlier] * self.copies.value]
        if caught["Z-score"]:
            return (
                f"The z-score flags it: {len(others)} other values are enough to hold the standard "
                "deviation down."
            )
        robust = [f"the {name} rule" for name in list(RULES)[1:] if caught[name]]
        flag = f"{' and '.join(robust)} flag{'s' * (len(robust) == 1)} it"
        if abs(outlier - others.mean()) <= Z_LIMIT * others.std():
            near = f"It is within {Z_LIMIT} standard deviations of the other values"
            return f"{near}, yet {flag}." if robust else f"{near}, and no rule flags it."
        hides = (
            "The outlier hides from the z-score: it drags the mean towards it, and swells the "
            f"standard deviation from {numeral(others.std(), 3)} to {numeral(everyone.std(), 3)}."
        )
        if robust:
            return f"{hides} Built on the middle of the sorted values, {flag}."
        return (
            f"{hides} The other two rules let it pass as well: it is too near the rest or, as "
            f"{self.copies.value} of {len(everyone)} values, too common."
        )
