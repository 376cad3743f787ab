"""A labelling game on the real inspector: planted errors, honest oddities, and a score."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import ipywidgets as widgets
import numpy as np
import polars as pl

from ..figures.charts import GREEN, ORANGE
from ..widget import explore
from .lesson import Lesson, Tile, html_table
from .samples import bell

PARCELS = 300
# What went wrong, in which column, and by what factor.
ERRORS = (
    ("weight typed in grams", "weight_kg", 1000),
    ("length typed in millimetres", "length_cm", 10),
    ("height typed in metres", "height_cm", 0.01),
    ("price lost its decimal point", "price", 100),
    ("charged twice", "price", 2),
    ("charged half", "price", 0.5),
    ("weighed with another parcel on the scale", "weight_kg", 2.2),
    ("width typed in inches", "width_cm", 1 / 2.54),
)
CRATES = 4
CRATE = "a real crate: every measure agrees with the others"


def parcels(seed: int) -> tuple[pl.DataFrame, dict[int, str], list[int]]:
    """An invented shipping log, what was planted in which row, and the rows of the crates."""
    rng = np.random.default_rng(seed)
    special = rng.choice(PARCELS, len(ERRORS) + CRATES, replace=False).tolist()
    crates = special[len(ERRORS) :]
    size = 1 + 0.1 * bell(PARCELS, 1, seed)[:, 0]
    size[crates] = rng.uniform(1.8, 2.2, CRATES)
    noise = 1 + 0.03 * bell(PARCELS, 5, seed + 1).T
    length, width, height = np.outer([40, 30, 20], size) * noise[:3]
    weight = length * width * height / 5000 * noise[3]
    columns = {"length_cm": length, "width_cm": width, "height_cm": height, "weight_kg": weight}
    columns["price"] = (3 + 2 * weight) * noise[4]
    planted = {}
    for row, (story, column, factor) in zip(special, ERRORS, strict=False):
        columns[column][row] *= factor
        planted[row] = story
    ids = [f"P{row:03}" for row in range(PARCELS)]
    frame = pl.DataFrame({"parcel": ids} | {name: v.round(2) for name, v in columns.items()})
    return frame, planted, crates


@dataclass(frozen=True)
class Score:
    """Ten points for each error found, less five for each good row thrown out."""

    found: int
    missed: int
    wrongly_accused: int

    @property
    def points(self) -> int:
        return 10 * self.found - 5 * self.wrongly_accused


class LabellingGame(Lesson):
    """Rule on a table with planted errors. Another `seed` deals another table."""

    def __init__(self, seed: int = 0) -> None:
        self.data, self._planted, self._crates = parcels(seed)
        # A game's verdicts are thrown away, so that the next player starts afresh.
        self._folder = tempfile.TemporaryDirectory()
        self.explorer = explore(
            self.data, id="parcel", labels=Path(self._folder.name, "game.jsonl")
        )
        self.explorer.layout.width = "100%"
        self.finish = widgets.Button(description="Show my score", button_style="primary")
        self.finish.on_click(lambda _: self._redraw())
        super().__init__(
            "The labelling game",
            f"This shipping log has {len(ERRORS)} mistakes in it, and a few parcels that are big "
            "but real. Click the review queue, read each reason, and press T for a mistake or F "
            "for a false alarm. A mistake found earns 10 points; a good parcel thrown out costs 5.",
            [self.explorer],
            [self.finish],
            note="The data is synthetic. A parcel weighs about 1 kg per 5,000 cm³, and costs "
            "about 3 plus 2 per kg.",
        )
        self.layout.max_width = "none"

    def score(self) -> Score:
        accused = {row for row, verdict in self._verdicts().items() if verdict == "outlier"}
        found = len(accused & self._planted.keys())
        return Score(found, len(self._planted) - found, len(accused) - found)

    def close(self) -> None:
        if hasattr(self, "explorer"):
            self.explorer.close()
            self._folder.cleanup()
        super().close()

    def _verdicts(self) -> dict[int, str]:
        whole_rows = self.explorer.review.labels.filter(pl.col("column").is_null())
        return dict(whole_rows.select("row", "verdict").iter_rows())

    def _redraw(self) -> None:
        score, verdicts = self.score(), self._verdicts()
        truths = self._planted | dict.fromkeys(self._crates, CRATE)
        truths |= {row: "an ordinary parcel" for row in verdicts if row not in truths}
        said = {"outlier": "true outlier", "normal": "false alarm", "unsure": "unsure"}
        lines = []
        for row, truth in truths.items():
            verdict = verdicts.get(row, "")
            right = verdict == ("outlier" if row in self._planted else "normal")
            mark = "✓ right" if right else "✗ wrong" if verdict in ("outlier", "normal") else "–"
            lines.append((self.data["parcel"][row], truth, said.get(verdict, "no verdict"), mark))
        tiles = [
            Tile("Score", f"{score.points} of {10 * len(self._planted)}"),
            Tile("Mistakes found", score.found, GREEN),
            Tile("Mistakes missed", score.missed, ORANGE),
            Tile("Good parcels thrown out", score.wrongly_accused, ORANGE),
        ]
        moral = "A flag says that a row is unusual. Only you can say whether it is wrong."
        header = ["parcel", "the truth", "you said", ""]
        self._report(
            tiles, moral, table=html_table("The answers", header, lines, kind="lesson-words")
        )
