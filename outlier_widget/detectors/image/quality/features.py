"""The coordinates on which looks are compared, and the words for each."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from outlier_widget.support.arrays import Floats

from .looks import HALF_LEVEL, Looks, logged

# The least differences that the eye notices: in a tone, and in a logarithm.
TONE, SLIGHT, CLEAR, WIDE = 0.02, 0.05, 0.1, 0.2
FAINT_GRAIN = 0.01  # a good JPEG's noise
FAINT_HUE = 0.03  # up to which hues are compared by difference, and beyond which by ratio
HUE_WEIGHT = 1.4  # only four hues tell a photograph from its negative, so they weigh more


@dataclass(frozen=True)
class Feature:
    """One coordinate. `words` has two choices in braces: for a low value, and for a high one.

    It is compared after `bend`, on a scale of at least `least_scale`.
    """

    name: str
    words: str
    value: Callable[[Looks], Floats]
    least_scale: float
    bend: Callable[[Floats], Floats] = np.asarray
    weight: float = 1.0

    def phrase(self, high: bool) -> str:
        return re.sub(r"{(.*?)\|(.*?)}", r"\2" if high else r"\1", self.words)


def _hue(name: str, words: str, place: int, weight: float = HUE_WEIGHT) -> Feature:
    return Feature(
        name, words, lambda x: x.colour[:, place], WIDE, lambda v: np.arcsinh(v / FAINT_HUE), weight
    )


def _grain(name: str, parts: str, place: int) -> Feature:
    words = f"{parts} {{smoother|grainier}}"
    return Feature(name, words, lambda x: x.grain[:, place], WIDE, logged(FAINT_GRAIN))


def _detail(edges: str, axis: int) -> Feature:
    words = f"its {edges} edges are {{softer|sharper}}"
    return Feature(f"{edges} sharpness", words, lambda x: x.detail[:, axis], SLIGHT, np.log)


def _edges(edges: str, axis: int) -> Feature:
    words = f"it has {{fewer|more}} {edges} edges"
    return Feature(f"{edges} edges", words, lambda x: x.bends[:, axis], CLEAR, logged(HALF_LEVEL))


# Limits hold these by position.
FEATURES = (
    Feature("mean tone", "it is {darker|brighter}", lambda x: x.mean, TONE),
    Feature("spread of tones", "it has {less|more} contrast", lambda x: x.std, TONE / 2),
    Feature(
        "skew of tones",
        "it is mostly {light, with a few dark|dark, with a few bright} parts",
        lambda x: x.skew,
        WIDE,
        np.arcsinh,
    ),
    Feature("variety of tones", "it uses {fewer|more} shades", lambda x: x.entropy, CLEAR),
    Feature("shadows", "its shadows are {darker|lighter}", lambda x: x.percentiles[:, 1], TONE),
    Feature(
        "highlights", "its light parts are {darker|brighter}", lambda x: x.percentiles[:, 3], TONE
    ),
    Feature("share of pure black", "{less|more} of it is pure black", lambda x: x.black, TONE),
    Feature(
        "brightest tone",
        "its brightest spot is {dimmer|brighter}",
        lambda x: x.brightest,
        CLEAR,
        logged(TONE),
    ),
    Feature(
        "darkest tone",
        "its darkest spot is {darker|lighter}",
        lambda x: x.darkest,
        CLEAR,
        lambda v: logged(TONE)(1 - v),
    ),
    Feature("border tone", "its border is {darker|lighter}", lambda x: x.border, TONE),
    Feature(
        "top less bottom", "its top is {darker|lighter} beside its bottom", lambda x: x.tilt, TONE
    ),
    _detail("vertical", 0),
    _detail("horizontal", 1),
    _edges("vertical", 0),
    _edges("horizontal", 1),
    Feature(
        "vertical to horizontal edges",
        "its lines run more {from side to side|up and down}",
        lambda x: (x.bends[:, 0] + HALF_LEVEL) / (x.bends[:, 1] + HALF_LEVEL),
        CLEAR,
        np.log,
    ),
    _grain("grain of the calmest parts", "its calmest parts are", 0),
    _grain("grain of the calmer parts", "its plain parts are", 1),
    _grain("grain", "it is", 2),
    Feature(
        "grain of the busiest part",
        "its busiest part has {less|more} fine texture",
        lambda x: x.grain[:, 3],
        CLEAR,
        logged(HALF_LEVEL / 10),
    ),
    Feature(
        "texture to outlines",
        "it has {less|more} fine texture between its outlines",
        lambda x: (x.grain[:, 2] + HALF_LEVEL) / (x.bends.mean(axis=1) + HALF_LEVEL),
        CLEAR,
        np.log,
    ),
    Feature(
        "crispness",
        "its sharpest part stands out {less|more}",
        lambda x: (x.grain[:, 3] + HALF_LEVEL / 4) / (x.slopes.mean(axis=1) + HALF_LEVEL),
        CLEAR,
        np.log,
    ),
    _hue("redness", "it is {greener|redder}", 0),
    _hue("yellowness", "it is {bluer|yellower}", 1),
    _hue(
        "red in highlights",
        "its light parts are {greener|redder}, or its dark parts {redder|greener}",
        4,
    ),
    _hue(
        "yellow in highlights",
        "its light parts are {bluer|yellower}, or its dark parts {yellower|bluer}",
        5,
    ),
    _hue("reds and greens", "its reds and greens vary {less|more}", 2, 1.0),
    _hue("yellows and blues", "its yellows and blues vary {less|more}", 3, 1.0),
)


def feature_values(looks: Looks) -> Floats:
    """A line per item, as a person is told them."""
    return np.column_stack([feature.value(looks) for feature in FEATURES])


def feature_matrix(looks: Looks) -> Floats:
    """A line per item, bent but not yet on a common scale."""
    return np.column_stack([feature.bend(feature.value(looks)) for feature in FEATURES])
