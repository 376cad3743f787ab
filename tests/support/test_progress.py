import time

import numpy as np
import pytest

import outlier_widget as ow
from outlier_widget.review.queue import similar
from outlier_widget.support import progress, progress_bar, workers
from outlier_widget.support.progress import Cancelled, RunningJob, running, steps, working

TABLE = np.random.default_rng(0).normal(size=(300, 4))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "REDRAW_SECONDS", 0.001)
    monkeypatch.setattr(progress_bar, "LOG_SECONDS", 0)


def wait_for(text, capsys):
    shown = ""
    for _ in range(3000):
        if text in (shown := shown + capsys.readouterr().err):
            return True
        time.sleep(0.01)
    return False


class Watched(RunningJob):
    """Records its status at every chance to stop, and is cancelled at the `last`."""

    def __init__(self, last=None):
        super().__init__()
        self.seen, self.last = [], last

    def check(self):
        self.seen.append(self.status)
        if len(self.seen) == self.last:
            self.cancel()
        super().check()


def test_long_work_shows_its_title_and_then_its_share(impatient, capsys):
    with working("Reading"):
        assert wait_for("Reading …", capsys)
        for step in steps(range(4), "Scoring"):
            assert wait_for(f"Scoring: {25 * step}%", capsys)


def test_quick_or_silenced_work_shows_nothing(monkeypatch, capsys):
    with working("Quick"):
        list(steps(range(4), "Scoring"))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with working("Silent", show=False), working("Inner"):
        list(steps(range(4), "Scoring"))
    assert capsys.readouterr() == ("", "")


def test_inner_loops_move_the_share_and_never_take_it_back(monkeypatch):
    monkeypatch.setattr(progress, "REDRAW_SECONDS", -1)
    with running(RunningJob()) as job:
        shares = [
            job.status.share
            for _ in steps(range(2), "Outer")
            for _ in range(3)
            for _ in steps(range(5), "Inner")
        ]
    assert shares == sorted(shares)
    assert len(set(shares)) == len(shares)
    assert shares[14] < shares[15] == 0.5


def test_a_comparison_cancelled_at_any_step_can_be_made_again():
    wanted = ow.screen(TABLE).compare().counts
    screening = ow.screen(TABLE)
    with running(Watched()) as whole:
        screening.compare()
    assert any(status and status.share for status in whole.seen)
    for last in np.linspace(1, len(whole.seen), 6).astype(int):
        screening = ow.screen(TABLE)
        with running(Watched(last)), pytest.raises(Cancelled):
            screening.compare()
        assert screening.compare().counts.equals(wanted)


def shares_of(title, work):
    with running(Watched()) as job:
        work()
    return sorted({seen.share for seen in job.seen if seen and seen.title == title} - {None})


def test_the_search_for_similar_items_shows_its_share(monkeypatch):
    monkeypatch.setattr(similar, "_BLOCK_CELLS", TABLE.size // 4)
    monkeypatch.setattr(workers, "THREADED_CELLS", 0)
    review = ow.Review(ow.screen(TABLE))
    shares = shares_of("Finding similar items", lambda: review.similar(0))
    assert {0.25, 0.5, 0.75, 1} <= set(shares)


def test_cleaning_counts_the_columns_that_it_changes():
    review = ow.Review(ow.screen(TABLE))
    for column in range(4):
        review.correct(0, column, 1.5)
    assert shares_of("Changing the cells", review.cleaned) == [0.25, 0.5, 0.75, 1]
