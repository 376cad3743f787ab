"""A labelling game on the real inspector: planted errors, honest oddities, and a score."""

import tempfile
from collections.abc import Sized
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import ipywidgets as widgets
import numpy as np
import polars as pl

from ..figures.colours import GREEN, ORANGE
from ..screening import Screening
from ..screening.tables import screen
from ..widget import explore
from .lesson import Lesson, Tile, html_table
from .samples import bell

PARCELS = 300
FOUND, THROWN_OUT = 10, 5  # points won and lost


class Mistake(NamedTuple):
    story: str
    column: str
    factor: float


ERRORS = (
    Mistake("weight typed in grams", "weight_kg", 1000),
    Mistake("length typed in millimetres", "length_cm", 10),
    Mistake("height typed in metres", "height_cm", 0.01),
    Mistake("price lost its decimal point", "price", 100),
    Mistake("charged twice", "price", 2),
    Mistake("charged half", "price", 0.5),
    Mistake("weighed with another parcel on the scale", "weight_kg", 2.2),
    Mistake("width typed in inches", "width_cm", 1 / 2.54),
)
WORDS = {"outlier": "true outlier", "normal": "false alarm", "unsure": "unsure"}
BAD_CELL = "a wrong cell"
ACCUSING = (WORDS["outlier"], BAD_CELL)
MOST_DEALS, REDEAL_STEP = 10, 1_000_003  # the step keeps clear of the seeds that people choose
CRATES = 4
CRATE = "a real crate: every measure agrees with the others"


def parcels(seed: int) -> tuple[pl.DataFrame, dict[int, Mistake], list[int]]:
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
    planted = dict(zip(special, ERRORS, strict=False))
    for row, mistake in planted.items():
        columns[mistake.column][row] *= mistake.factor
    ids = [f"P{row:03}" for row in range(PARCELS)]
    frame = pl.DataFrame({"parcel": ids} | {name: v.round(2) for name, v in columns.items()})
    return frame, planted, crates


def fair_deal(seed: int) -> tuple[pl.DataFrame, dict[int, Mistake], list[int], Screening]:
    """Parcels in which each mistake has a card of its own, and that card names the right cell."""
    for attempt in range(MOST_DEALS):
        frame, planted, crates = parcels(seed + attempt * REDEAL_STEP)
        screening = screen(frame, id="parcel")
        leading = screening.findings.unique("row", keep="first").filter(pl.col("pattern").is_null())
        blamed = dict(leading.select("row", "column").iter_rows())
        if all(blamed.get(row) == mistake.column for row, mistake in planted.items()):
            break
    return frame, planted, crates, screening


@dataclass(frozen=True)
class Score:
    """Ten points for each error found, less five for each good row thrown out."""

    found: int
    missed: int
    wrongly_accused: int

    @property
    def points(self) -> int:
        return FOUND * self.found - THROWN_OUT * self.wrongly_accused


class LabellingGame(Lesson):
    """Rule on a table with planted errors. Another `seed` deals another table."""

    def __init__(self, seed: int = 0) -> None:
        self.data, self._planted, self._crates, screening = fair_deal(seed)
        # A game's verdicts are thrown away, so that the next player starts afresh.
        self._folder = tempfile.TemporaryDirectory()
        self.explorer = explore(screening, labels=Path(self._folder.name, "game.jsonl"))
        self.explorer.layout.width = "100%"
        self.finish = widgets.Button(description="Show my score", button_style="primary")
        self.finish.on_click(lambda _: self._redraw())
        self.explorer.review.observe(self._keep_score)
        self.decisions = self.explorer.review.progress().decisions
        super().__init__(
            "The labelling game",
            f"This shipping log has {len(ERRORS)} mistakes in it, and {CRATES} crates that are big "
            f"but real. It takes {self.decisions} decisions. Click the review queue, read each "
            "card, and press T for a mistake or F for a false alarm. Marking or correcting the "
            f"faulty cell counts too. A mistake found earns {FOUND} points, and a good parcel "
            f"thrown out costs {THROWN_OUT}.",
            [self.explorer],
            [self.finish],
            note="The data is synthetic. A parcel weighs about 1 kg per 5,000 cm³, and costs "
            "about 3 plus 2 per kg.",
        )
        self.layout.max_width = "none"

    def score(self) -> Score:
        accused = {row for row, said in self._verdicts().items() if said in ACCUSING}
        found = len(accused & self._planted.keys())
        return Score(found, len(self._planted) - found, len(accused) - found)

    def close(self) -> None:
        if hasattr(self, "explorer"):
            self.explorer.close()
            self._folder.cleanup()
        super().close()

    def _keep_score(self, items: Sized) -> None:
        """Once the score is on show, it follows each verdict and undo."""
        if self.numbers and len(items):
            self._redraw()

    def _verdicts(self) -> dict[int, str]:
        """What the player said of each row. Blaming a sound cell of a bad row finds nothing."""
        said: dict[int, str] = {}
        labels = self.explorer.review.labels.sort("time")
        for row, column, verdict in labels.select("row", "column", "verdict").iter_rows():
            mistake = self._planted.get(row)
            if column is None:
                said[row] = WORDS[verdict]
            elif verdict != "outlier":
                continue  # that one cell is sound says nothing of the others
            elif mistake is None or mistake.column == column:
                said[row] = BAD_CELL
            elif said.get(row) not in ACCUSING:
                said[row] = f"{column} is wrong"
        return said

    def _redraw(self) -> None:
        score, verdicts = self.score(), self._verdicts()
        truths = {row: mistake.story for row, mistake in self._planted.items()}
        truths |= dict.fromkeys(self._crates, CRATE)
        truths |= {row: "an ordinary parcel" for row in verdicts if row not in truths}
        lines = []
        for row, truth in truths.items():
            said = verdicts.get(row, "no verdict")
            right = said in ACCUSING if row in self._planted else said == WORDS["normal"]
            open_ = row not in verdicts or said == WORDS["unsure"]
            mark = "✓ right" if right else "–" if open_ else "✗ wrong"
            lines.append((self.data["parcel"][row], truth, said, mark))
        tiles = [
            Tile("Score", f"{score.points} of {FOUND * len(self._planted)}"),
            Tile("Mistakes found", score.found, GREEN),
            Tile("Mistakes missed", score.missed, ORANGE),
            Tile("Good parcels thrown out", score.wrongly_accused, ORANGE),
        ]
        conclusion = "A flag says that a row is unusual. Only you can say whether it is wrong."
        header = ["parcel", "the truth", "you said", ""]
        self._report(
            tiles, conclusion, table=html_table("The answers", header, lines, kind="lesson-words")
        )
