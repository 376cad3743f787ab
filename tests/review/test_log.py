import errno
import io
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import pytest

import outlier_widget as ow

FILE = Path("mine.verdicts.jsonl")
WRITER = """
import os, sys
import outlier_widget as ow
review = ow.Review(ow.screen("plant.parquet"), sys.argv[1], sys.argv[2])
print(flush=True)
sys.stdin.readline()
for row in range(80):
    review.label(row, "outlier", note="x" * 5000)
os._exit(1)
"""


def test_the_first_verdict_creates_a_readable_versioned_file(plant, open_review):
    review = open_review(plant, FILE, id="day")
    review.queue(3), review.labels, review.undo(), review.label([], "outlier")
    assert not FILE.exists()
    review.label(3, "outlier", "measurement", "Fühler\u2028defekt\n")
    header, _, verdict = map(json.loads, FILE.read_text("utf-8").splitlines())
    assert header == {"format": "outlier-widget verdicts", "version": 2}
    assert (verdict["items"]["ids"], verdict["note"]) == (["day 3"], "Fühler\u2028defekt\n")


def test_every_change_only_appends(plant, open_review):
    review, before = open_review(plant, FILE), b""
    for change in (lambda: review.label(1, "normal"), review.undo, review.redo):
        change()
        after = FILE.read_bytes()
        assert after.startswith(before)
        assert len(after) > len(before)
        before = after


def test_two_kernels_that_die_at_once_lose_nothing(plant, open_review):
    plant.write_parquet("plant.parquet")
    environment = os.environ | {"PYTHONPATH": str(Path(ow.__file__).parents[1])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": environment}
    with (
        subprocess.Popen([sys.executable, "-c", WRITER, FILE, "first"], **pipes) as first,
        subprocess.Popen([sys.executable, "-c", WRITER, FILE, "second"], **pipes) as second,
    ):
        first.stdout.readline(), second.stdout.readline()
        first.stdin.close(), second.stdin.close()
    review = open_review(plant, FILE)
    assert review.labels.height == 160
    assert review.notes == ()


def test_a_file_cut_at_any_byte_keeps_its_whole_lines_and_takes_more(plant, verdicts):
    screening = ow.screen(plant)
    review = ow.Review(screening, FILE)
    review.label(1, "outlier")
    first_end = FILE.stat().st_size
    review.label(2, "normal", note="é" * 20)
    whole = FILE.read_bytes()
    for size in [0, 1, 30, 51, 52, 60, *range(first_end - 3, len(whole), 7), len(whole) - 1]:
        FILE.write_bytes(whole[:size])
        ow.Review(screening, FILE).label(5, "unsure")
        kept = {row for row, end in ((1, first_end), (2, len(whole))) if size >= end - 1}
        assert verdicts(ow.Review(screening, FILE)).keys() == kept | {5}


def test_a_damaged_line_is_skipped_and_mentioned(plant, open_review, verdicts):
    open_review(plant, FILE).label(1, "outlier")
    with FILE.open("ab") as file:
        file.write(b'\0\0\xff\n[1]\n{"kind": "verdict", "event": "a"}\n')
        file.write(b'{"kind": "added later", "event": "b"}\n')
    review = open_review(plant, FILE)
    assert verdicts(review) == {1: "outlier"}
    assert review.notes == ("Incomplete lines in the verdict file, skipped: 3.",)


def test_an_open_review_sees_what_another_adds(plant, open_review, verdicts):
    first, second = open_review(plant, FILE), open_review(plant, FILE)
    first.label(1, "outlier")
    second.label(1, "normal")
    first.label(2, "unsure")
    assert verdicts(first) == verdicts(second) == {1: "normal", 2: "unsure"}


@pytest.mark.parametrize("loss", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_file_lost_under_an_open_review_is_written_whole(plant, open_review, verdicts, loss):
    review = open_review(plant, FILE)
    review.label(1, "outlier")
    loss(FILE)
    review.label(2, "normal")
    assert verdicts(open_review(plant, FILE)) == {1: "outlier", 2: "normal"}


@pytest.mark.parametrize("content", ["a,b\n1,2\n", '{"a": 1}\n', "[1]", "\n\nnotes"])
def test_another_kind_of_file_is_never_written_to(plant, open_review, content):
    opened_earlier = open_review(plant, FILE)
    FILE.write_text(content)
    with pytest.raises(ow.InputError, match="not a verdict file"):
        open_review(plant, FILE)
    with pytest.raises(ow.InputError, match="not a verdict file"):
        opened_earlier.label(1, "outlier")
    assert FILE.read_text() == content


def test_a_newer_format_is_refused(plant, open_review):
    FILE.write_text('{"format": "outlier-widget verdicts", "version": 3}\n')
    with pytest.raises(ow.InputError, match=r"format 3.*Upgrade"):
        open_review(plant, FILE)


def test_an_unwritable_place_is_an_error_and_no_verdict(plant, open_review):
    Path("taken").write_text("")
    review = open_review(plant, "taken/mine.verdicts.jsonl")
    with pytest.raises(ow.InputError, match=r"not saved.*taken.*labels="):
        review.label(1, "outlier")
    assert review.labels.is_empty()
    assert not review.can_undo


def test_a_full_disk_leaves_no_trace_of_the_verdict(plant, open_review, verdicts, monkeypatch):
    review = open_review(plant, FILE)
    review.label(1, "outlier")

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(ow.InputError, match="No space left"):
            review.label(2, "outlier")
    review.label(3, "normal")
    assert verdicts(review) == verdicts(open_review(plant, FILE)) == {1: "outlier", 3: "normal"}


def test_threads_share_a_review(plant, open_review):
    review = open_review(plant, FILE)

    def work(row):
        review.label(row, "normal")
        assert row not in review.upcoming(80)
        assert review.progress().reviewed > 0

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(80)))
    assert review.queue(1) == []
    assert open_review(plant, FILE).labels.height == review.version == 80


def test_a_failed_lock_is_an_error_and_no_verdict(plant, open_review, monkeypatch):
    def no_locks(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    review = open_review(plant, FILE)
    review.label(1, "outlier")
    monkeypatch.setattr(filelock, "lock_descriptor", no_locks)
    with pytest.raises(ow.InputError, match=r"not saved: cannot lock.*labels="):
        review.label(2, "outlier")
    assert open_review(plant, FILE).confirmed == [1]


@pytest.mark.parametrize("refused_at", ["__init__", "write"])
@pytest.mark.parametrize("earlier", [[], [9]])
def test_a_volume_that_refuses_appends_keeps_verdicts(
    plant, open_review, monkeypatch, refused_at, earlier
):
    def refuse(file, *arguments):
        if arguments[-1] != "r":
            raise OSError(errno.ESPIPE, "Illegal seek")
        io.FileIO.__init__(file, *arguments)

    open_review(plant).label(earlier, "outlier")
    volume = type("Volume", (io.FileIO,), {refused_at: refuse})
    monkeypatch.setattr("outlier_widget.review.log.file.FileIO", volume)
    first, second = open_review(plant), open_review(plant, reviewer="second")
    first.label(1, "outlier")
    second.label(2, "outlier")
    first.label(3, "outlier")
    first.undo()
    for review in (first, second, open_review(plant)):
        assert (review.confirmed, review.notes) == ([1, 2, *earlier], ())
    monkeypatch.setattr("outlier_widget.review.log.file.FileIO", io.FileIO)
    open_review(plant, FILE).merge(first.path)
    assert open_review(plant, FILE).confirmed == [1, 2, *earlier]
