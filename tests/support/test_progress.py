import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import outlier_widget as ow
from outlier_widget.support import progress, progress_bar
from outlier_widget.support.progress import Cancelled, RunningJob, running, steps, working
from outlier_widget.support.workers import THREADED_CELLS, threaded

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


def test_an_interrupt_stops_the_running_threads_and_drops_the_waiting_tasks(request):
    # A shell may start its background jobs with interrupts ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    begun, finished, threads = [], [], threading.active_count()

    def long(task):
        begun.append(task)
        for step in steps(range(1000)):
            if (task, step) == (0, 10):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.005)
        finished.append(task)

    with pytest.raises(KeyboardInterrupt):
        threaded(long, range(12), THREADED_CELLS)
    assert len(begun) < 12
    assert not finished
    assert threading.active_count() <= threads


def test_work_that_outlives_the_main_thread_still_ends():
    program = """
import threading
from outlier_widget.support.workers import threaded

def late():
    threading.main_thread().join()
    print(threaded(abs, [-1, -2], 10**9))

threading.Thread(target=late).start()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[1, 2]\n", "")
