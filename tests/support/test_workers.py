import signal
import subprocess
import sys
import threading
import time

import pytest

from outlier_widget.support.progress import steps
from outlier_widget.support.workers import THREADED_CELLS, threaded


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
