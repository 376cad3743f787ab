"""The state of the review."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..review import CAUSES, Review, State
from .captions import shown_names
from .common import Payload, choices, grid, item_list, label_of

CURVE_POINTS = 400
MINE = 128  # the bit of a state that says that this reviewer has ruled on the item
COUNTS = ("reviewed", "outliers", "normal", "unsure", "corrected", "stale", "suggested")
STATE_WORDS = {
    State.OUTLIER: "True outlier",
    State.CORRECTED: "Corrected",
    State.NORMAL: "False alarm",
    State.UNSURE: "Unsure",
    State.DISPUTED: "Disputed",
    State.STALE: "Stale",
}
PREVIEW_HEADINGS = {
    "column": "Column",
    "changed": "Changed",
    "mean_before": "Mean now",
    "mean_after": "Mean after",
    "std_before": "Spread now",
    "std_after": "Spread after",
}


def review_state(review: Review, ahead: int) -> Payload:
    """All but the items' states, which `state_changes` gives."""
    done = review.progress()
    return {
        "upcoming": review.upcoming(ahead),
        **{name: getattr(done, name) for name in (*COUNTS, "decisions", "decided")},
        "disputes": item_list(done.disputes),
        "othersOnly": done.others_only,
        "secondOpinion": review.second_opinion,
        "canUndo": review.can_undo,
        "canRedo": review.can_redo,
        "learn": review.learn,
        "path": shown_path(review.path),
        "causes": choices(CAUSES),
        "notes": review.notes,
    }


def marked_states(review: Review) -> NDArray[np.uint8]:
    return np.asarray(review.states | review.mine * np.uint8(MINE), dtype=np.uint8)


def state_changes(states: NDArray[np.uint8], earlier: NDArray[np.uint8] | None = None) -> Payload:
    items = np.flatnonzero(states != (0 if earlier is None else earlier))
    return {"items": item_list(items), "states": states[items]}


def shown_path(path: Path) -> str:
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def progress(review: Review) -> Payload:
    done = review.progress()
    count = len(done.found)
    at = np.linspace(0, count - 1, min(count, CURVE_POINTS)).round().astype(np.int64)
    if count:
        # The last find stays exact, since the run of misses after it says when to stop.
        at = np.union1d(at, np.searchsorted(done.found, done.found[-1]))
    return {
        "reviewed": item_list(at + 1),
        "found": item_list(done.found[at]),
        "precision": [
            {"label": label_of(method), "outliers": right, "ruled": ruled}
            for method, (right, ruled) in done.precision.items()
            if ruled
        ],
        "agreement": review.agreement.with_columns(pl.col("kappa").fill_null(np.nan)).to_dicts(),
    }


def preview(review: Review, how: str) -> Payload:
    changed = review.preview(how).filter(pl.col("changed") > 0)
    effect = (pl.col("std_after") / pl.col("std_before") - 1).abs().fill_nan(None)
    shown = changed.filter(pl.col("column").is_in(shown_names(review.screening)))
    noun = review.screening.dataset.column_noun.capitalize()
    ordered = shown.sort(effect, descending=True, nulls_last=True)
    return grid(ordered, PREVIEW_HEADINGS | {"column": noun})
