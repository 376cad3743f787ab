import numpy as np
import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow

MARKUP = "</script><!--<img src=x onerror=\"document.title='ran'\">"


@pytest.fixture
def markup():
    return MARKUP


@pytest.fixture
def plant():
    """Days 7 and 40 are wild. A column's name and day 7's id hold markup."""
    random = np.random.default_rng(0)
    flow, heat = random.uniform(-1, 1, (2, 300)) + np.array([[100], [60]])
    flow[7], heat[40] = 9000.125, -40.5
    return pl.DataFrame(
        {
            "day": [f"day {day}." + MARKUP * (day == 7) for day in range(300)],
            "at": pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 10, 26), eager=True),
            "lot": ["north", "south"] * 149 + ["lone lot"] * 2,
            "salary band": "confidential",
            "flow": flow,
            f"heat{MARKUP}": heat,
        }
    )


@pytest.fixture
def review(plant):
    plant.write_parquet("plant.parquet")
    review = ow.Review(ow.screen("plant.parquet", id="day", time="at", by="lot"), reviewer=MARKUP)
    review.label(7, "outlier", "measurement", f"spike {MARKUP}")
    review.label(100, "normal")
    return review


@pytest.fixture
def photos(tmp_path):
    """Forty files with EXIF text, by absolute path. Number 3 is black and number 4 is empty."""
    random, exif = np.random.default_rng(0), Image.Exif()
    exif[0x013B] = "the photographer"
    paths = [tmp_path / "photos" / ("cats", "dogs")[at % 2] / f"{at}.jpg" for at in range(40)]
    for at, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        pixels = random.integers(80, 180, (32, 32, 3), np.uint8) * (at != 3)
        Image.fromarray(pixels).save(path, exif=exif)
    paths[4].write_bytes(b"")
    return paths
