"""Executors, interruption and memory."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from PIL import Image

import outlier_widget as ow
from outlier_widget.images import ImageSet
from outlier_widget.images.embeddings import neighbours
from outlier_widget.images.measuring import survey


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(survey, "_BATCH_IMAGES", 2)


def test_a_process_pool_gives_the_local_result(scenes):
    stack = scenes(50).astype(np.int16) - 100
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert ow.screen_images(stack, executor=pool).rows.equals(ow.screen_images(stack).rows)


@pytest.mark.usefixtures("small_batches")
def test_a_dask_cluster_gives_the_local_result_though_a_worker_is_killed(folder, monkeypatch):
    distributed = pytest.importorskip("distributed")
    (folder / "empty.jpg").touch()
    local = ow.screen_images(folder, cache=False)
    # A short window leaves most of the work to be handed out after the kill.
    monkeypatch.setattr(survey, "_PATH_WINDOW", 6)
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        steady = ow.screen_images(folder, executor=client, cache=False)
        victim = min(client.run(os.getpid).values())
        killed_at = []

        def kill_once(done, total):
            if done >= 6 and not killed_at:
                os.kill(victim, signal.SIGKILL)
                killed_at.append(done)

        shaken = ow.screen_images(
            folder, executor=client.get_executor(), cache=False, progress=kill_once
        )
    assert killed_at == [6]
    for remote in (steady, shaken):
        assert remote.rows.equals(local.rows)
        assert remote.dataset.records.tobytes() == local.dataset.records.tobytes()


@pytest.mark.usefixtures("small_batches")
def test_an_interrupted_run_stops_and_the_next_goes_on_from_there(folder, decoded):
    def interrupt(done, total):
        if done >= 10:
            raise KeyboardInterrupt

    threads = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        ow.screen_images(folder, progress=interrupt)
    assert set(threading.enumerate()) <= threads
    decoded.clear()
    assert len(ow.screen_images(folder).rows) == 40
    assert len(decoded) == 30


def test_memory_does_not_grow_with_the_pixels_read(tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0}, raising=False)
    paths = [tmp_path / f"{number}.png" for number in range(200)]
    Image.linear_gradient("L").resize((400, 300)).save(paths[0])
    for path in paths[1:]:
        path.write_bytes(paths[0].read_bytes())

    def peak(count):
        tracemalloc.start()
        ImageSet(paths[:count], cache=False)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(200) < peak(40) + 160 * 400 * 300 / 20


def test_the_neighbours_are_sought_in_a_bounded_sample(scenes, monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_REFERENCE", 100)
    stack = scenes(600)
    stack[77] = 255 - stack[77]
    screening = ow.screen_images(stack)
    assert len(screening.limits().rules["review_score"].pooled[0].look.reference) == 100
    assert screening.order[0] == 77


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on a process's data")
def test_an_image_over_the_limit_is_refused_under_a_cap_on_memory(folder):
    Image.new("1", (13_000, 13_000)).save(folder / "huge.png")
    script = """
import resource, sys
from outlier_widget.images import ImageSet
ImageSet(sys.argv[1] + "/cats")
held = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (held + 150_000_000,) * 2)
print(ImageSet(sys.argv[1]).problems)
"""
    run = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True)
    assert "{40: 'too large: 13000 × 13000 is over 150,000,000 pixels'}" in run.stdout, run.stderr
