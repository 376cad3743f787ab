"""Lesson 8: a few statistics per picture turn an image set into a table with box plots."""

import io
from typing import Any

import ipywidgets as widgets
import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from .. import stats
from ..errors import InputError
from ..figures.charts import Chart, held_inside, put
from ..figures.colours import BLUE, INK, ORANGE
from ..figures.drawings import BoxMarks, jitter, rescaled
from ..images import ImageSet, calculate_stats
from ..stats.order import box_summary, sorted_block
from ..support.arrays import Floats
from .box_parts import BOX_RULE
from .lesson import Lesson, Tile, numeral
from .sliders import Slider, counter

METRICS = ("brightness", "darkness", "contrast", "sharpness", "entropy", "zeros")
SIZE = (192, 144)
LEAST_PICTURES, MOST_PICTURES = 8, 200
FIRST_BLUR, FIRST_BLANK = 1.5, 40  # pixels, and per cent
VIEW = (-3.0, 3.0)


def snapshots(count: int = 40) -> list[Image.Image]:
    """Crops of one of scikit-learn's sample photographs, at slightly different exposures."""
    from sklearn.datasets import load_sample_image

    photo, rng = Image.fromarray(load_sample_image("china.jpg")), np.random.default_rng(0)
    pictures = []
    for width, exposure in [(470, 0.92), *rng.uniform([380, 0.8], [560, 1.04], (count - 1, 2))]:
        left, top = rng.uniform(0.2, 0.8, 2) * (np.array(photo.size) - [width, 0.75 * width])
        crop = photo.resize(SIZE, box=(left, top, left + width, top + 0.75 * width))
        pictures.append(ImageEnhance.Brightness(crop).enhance(exposure))
    return pictures


def own_pictures(images: Any) -> tuple[list[Image.Image], str]:
    """Thumbnails of anything `screen_images` takes, and a note that says which."""
    found = ImageSet(images)
    readable = [item for item in range(found.image_count) if item not in found.problems]
    if len(readable) < LEAST_PICTURES:
        raise InputError(
            f"This lesson needs at least {LEAST_PICTURES} readable images, "
            f"and there are {len(readable)}."
        )
    chosen = readable[:: -(-len(readable) // MOST_PICTURES)]
    files = [io.BytesIO(found.thumbnail(item, SIZE[0])[0]) for item in chosen]
    note = f"Measured on thumbnails of {len(chosen)} of your {found.image_count:,} images."
    return [Image.open(file).convert("RGB") for file in files], note


def measure(pictures: list[Image.Image]) -> Floats:
    arrays = [np.asarray(picture).transpose(2, 0, 1) for picture in pictures]
    found = calculate_stats(arrays, progress_callback=lambda *_: None)["stats"]
    return np.column_stack([found[name] for name in METRICS]).astype(np.float64)


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "png", compress_level=1)
    return file.getvalue()


class ImageStatistics(Lesson):
    """Darken, blur or blank one picture, and watch it leave the set's box plots."""

    def __init__(self, images: Any = None) -> None:
        pictures, note = (snapshots(), "") if images is None else own_pictures(images)
        self._original, self._others = pictures[0], measure(pictures[1:])
        self.darken = counter("Darken (%)", 0, 0, 100)
        self.blur = Slider("Blur (pixels)", FIRST_BLUR, 0, 4, 1)
        self.blank = counter("Blank (%)", 0, 0, 100)

        self._shown = widgets.Image(format="png", layout={"width": "256px", "height": "192px"})
        small = {"width": "61px", "height": "46px", "margin": "0 2px 2px 0"}
        rest = [widgets.Image(value=_png(each), layout=small) for each in pictures[1:9]]
        caption = widgets.HTML(
            f"<p class=lesson-soft>Yours, and some of the other {len(pictures) - 1}</p>"
        )
        gallery = widgets.VBox(
            [caption, self._shown, widgets.HBox(rest, layout={"flex_flow": "row wrap"})],
            layout={"width": "262px", "flex": "0 0 auto"},
        )
        chart = Chart(
            "Each statistic over the set", "position between the fences, which lie at ±1", "", 340
        )
        chart.name_rows(METRICS)
        chart.frame(VIEW)
        self._boxes, self._set = BoxMarks(chart), chart.dots(BLUE, 10, 0.5)
        self._inside = chart.dots(BLUE, 110, stroke=INK)
        self._outside = chart.dots(ORANGE, 150, marker="diamond", stroke=INK)
        super().__init__(
            "Image statistics",
            "Each picture becomes a row of numbers, and the large marks are yours. It starts out "
            "spoiled. Undo that, then spoil it another way: which statistics notice?",
            [self.darken, self.blur, self.blank],
            [gallery, chart],
            note=note,
        )
        self._follow(self.darken, self.blur, self.blank)
        # In a varied set, a slight blur stays inside the fences.
        for slider, value in ((self.blur, self.blur.max), (self.blank, FIRST_BLANK)):
            if not self._flagged:
                slider.value = value

    def _spoiled(self) -> Image.Image:
        picture = self._original.filter(ImageFilter.GaussianBlur(self.blur.shown))
        picture = ImageEnhance.Brightness(picture).enhance(1 - self.darken.value / 100)
        width, height = picture.size
        picture.paste((0, 0, 0), (0, round(height * (1 - self.blank.value / 100)), width, height))
        return picture

    def _redraw(self) -> None:
        picture = self._spoiled()
        self._shown.value = _png(picture)
        table = np.vstack([self._others, measure([picture])])
        found = stats.quantile_range(table, BOX_RULE.tail, BOX_RULE.q)
        outside = found.flags[-1]
        self._flagged = outside.any()

        centre, unit = (found.lower + found.upper) / 2, (found.upper - found.lower) / 2
        unit[unit == 0] = 1e-9
        self._boxes.draw(rescaled(box_summary(sorted_block(table)), centre, unit))
        self._boxes.fence(-np.ones(len(METRICS)), np.ones(len(METRICS)), 0.5, 0.5)
        x, lines = held_inside((table - centre) / unit, VIEW), -np.arange(len(METRICS))
        put(self._set, x[:-1].ravel(), (lines + jitter(len(table) - 1, 0.2)[:, None]).ravel())
        put(self._inside, x[-1, ~outside], lines[~outside])
        put(self._outside, x[-1, outside], lines[outside])

        tiles = [
            Tile(name, value, ORANGE if odd else None)
            for name, value, odd in zip(METRICS, table[-1], outside, strict=True)
        ]
        reasons = [
            f"{name} is {numeral(value)}, "
            + (f"below {numeral(low)}" if value < low else f"above {numeral(high)}")
            for name, value, low, high in zip(
                METRICS, table[-1], found.lower, found.upper, strict=True
            )
            if value < low or value > high
        ]
        conclusion = (
            f"Flagged by the box plot's rule: {'; '.join(reasons)}."
            if reasons
            else "Not flagged: every statistic is inside its fences."
        )
        if self.blur.shown and found.lower[METRICS.index("sharpness")] <= 0:
            conclusion += (
                " Sharpness varies so much in this set that its lower fence is below zero, where "
                "no blur can reach."
            )
        self._report([*tiles, Tile("Outside", f"{outside.sum()} of {len(METRICS)}")], conclusion)
