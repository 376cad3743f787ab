"""Verdicts on a large table, beside the plain way: hash rows in Python, sync a line per verdict."""

import hashlib
import itertools
import json
import os
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import outlier_widget as ow
from benchmarks.harness import Case

PLAIN = "hashlib and json"


def plain_digests(frame):
    return [hashlib.blake2b(repr(row).encode()).hexdigest() for row in frame.iter_rows()]


def plain_label(path, frame, rows):
    with path.open("a") as file:
        for digest in plain_digests(frame[rows]):
            file.write(json.dumps({"digest": digest, "verdict": "normal"}) + "\n")
        file.flush()
        os.fsync(file.fileno())


def cases():
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(1_000_000, 10)))
    screening = ow.screen(frame)
    bulk = screening.order[:50_000]
    with tempfile.TemporaryDirectory(dir=".") as folder:  # /tmp may be memory, where a sync is free
        paths = (Path(folder, f"{number}.jsonl") for number in itertools.count())
        review, plain_path = ow.Review(screening, next(paths)), next(paths)

        def first_verdict():
            ow.Review(screening, next(paths)).label(0, "normal")

        def rule_in_bulk():
            review.undo()
            review.label(bulk, "normal")

        def rule_one_by_one():
            for _ in range(100):
                review.label(review.upcoming(1), "normal")

        def plain_one_by_one():
            for row in range(100):
                plain_label(plain_path, frame, [row])

        def every_digest():
            return plain_digests(frame)

        yield Case(
            "open and first verdict, 1,000,000 × 10", first_verdict, PLAIN, every_digest, 10, 3
        )
        yield Case(
            "undo, then 50,000 verdicts at once",
            rule_in_bulk,
            PLAIN,
            lambda: plain_label(plain_path, frame, bulk),
            2,
        )
        # The plain way keeps no states and has no queue, so it is a floor and not a rival.
        yield Case(
            "100 verdicts, each with the next item, after those 50,000",
            rule_one_by_one,
            "a synced line each",
            plain_one_by_one,
            0.05,
        )
        yield Case(
            "reopen with those verdicts",
            lambda: ow.Review(screening, review.path),
            PLAIN,
            every_digest,
            5,
            3,
        )
        review.close()
