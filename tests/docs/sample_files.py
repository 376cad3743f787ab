"""Writes the files that the manual's examples name."""

import shutil
from datetime import datetime, timedelta

import numpy as np
import polars as pl
from PIL import Image
from sklearn.datasets import load_digits

from tests.docs.pages import ROOT


def plant(seed, month=3, rows=600):
    """Two lines of a plant, with one wild flow."""
    rng = np.random.default_rng(seed)
    start, flow = datetime(2024, month, 1), rng.normal(120, 8, rows)
    power = 0.4 * flow + rng.normal(0, 0.5, rows)
    flow[17] *= 10
    names, lines = [f"S{seed}-{row}" for row in range(rows)], np.resize(["A", "B"], rows)
    times = [start + timedelta(hours=row // 2) for row in range(rows)]
    return pl.DataFrame(
        {
            "sample": names,
            "at": times,
            "line": lines,
            "flow": flow.round(1),
            "power": power.round(2),
        }
    )


def sensors():
    """A daily cycle at two sites, one of which sticks for two days."""
    rng, hours = np.random.default_rng(0), np.arange(24 * 30)
    times = [datetime(2024, 3, 1) + timedelta(hours=int(hour)) for hour in hours]
    flow = 50 + 10 * np.sin(hours * np.pi / 12) + rng.normal(0, 1, (2, len(hours)))
    flow[0, 200:248] = flow[0, 200]
    sites = zip(["north", "south"], flow.round(2), strict=True)
    return pl.concat(pl.DataFrame({"at": times, "site": site, "flow": f}) for site, f in sites)


def write_photos(folder):
    digits, lines = load_digits(), []
    for place in np.flatnonzero(digits.target < 2)[:80]:
        part, label = "test" if place % 4 == 0 else "train", ("cat", "dog")[digits.target[place]]
        path = folder / "photos" / part / label / f"{place}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((digits.images[place] * 15).astype("uint8")).resize((32, 32)).save(path)
        lines.append({"path": path.relative_to(folder).as_posix(), "label": label, "part": part})
    pl.DataFrame(lines).write_csv(folder / "photos.csv")
    for part in ("images", "labels"):
        (folder / "yolo" / part / "train").mkdir(parents=True)
    for place, line in enumerate(lines[:20]):
        shutil.copy(folder / line["path"], folder / f"yolo/images/train/{place}.png")
        (folder / f"yolo/labels/train/{place}.txt").write_text("0 0.5 0.5 0.6 0.8\n")
    (folder / "data.yaml").write_text("train: yolo/images/train\nnames: [digit]\n")


def write_all(folder):
    shutil.copy(ROOT / "notebooks" / "cars.csv", folder)
    plant(0).rename({"sample": "day", "line": "lot"}).write_csv(folder / "plant.csv")
    plant(1).write_csv(folder / "march.csv")
    plant(2, month=4).write_csv(folder / "april.csv")
    sensors().write_csv(folder / "sensors.csv")
    export = plant(0).select(pl.col("at").dt.strftime("%d.%m.%Y %H:%M").alias("Date"), "flow")
    export.write_csv(folder / "export.csv", separator=";", decimal_comma=True)
    (folder / "readings").mkdir()
    for part in range(2):
        plant(part).write_parquet(folder / "readings" / f"{part}.parquet")
    write_photos(folder)
