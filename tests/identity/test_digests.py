import struct
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

from outlier_widget.identity import digests


def digest(cells):
    return digests.row_digests(pl.DataFrame({"x": cells}), ["x"]).tolist()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([1, None, 0], [1.0, float("nan"), -0.0]),
        ([7, 2**53 + 1, 2**60], ["007", str(2**53 + 1), str(2**60)]),
        ([2**60], [float(2**60)]),
        ([0.25, None], [Decimal("0.25"), None]),
        ([0.1 + 0.2], [0.3]),
        ([True, False], [1, 0]),
        ([True, False, None, None], ["TRUE", "false", "NA", "?"]),
        ([date(2024, 3, 1)] * 3, ["2024-03-01", "2024-03-01 00:00", "2024-03-01T00:00:00.000"]),
        (
            [datetime(2024, 3, 1, 5, tzinfo=UTC)] * 2,
            ["2024-03-01T05:00:00Z", "2024-03-01 06:00:00+01:00"],
        ),
        ([time(18, 30)], ["18:30:00"]),
        ([date(2024, 3, 1)], pl.Series([datetime(2024, 3, 1)], dtype=pl.Datetime("ns"))),
        ([[1, 2]], pl.Series([[1.0, 2.0]], dtype=pl.Array(pl.Float64, 2))),
    ],
)
def test_storage_does_not_change_a_digest(one, other):
    assert digest(one) == digest(other)


@pytest.mark.parametrize(
    "cells",
    [
        [2**53, 2**53 + 1, 2**63 - 1, 2**63 - 2, 0, None],
        [1.0, 1.0 + 1e-11, -1.0, float("inf"), -float("inf"), 1e-300],
        ["ab", "ba", "a", "a\0", "é", None, "1" * 50, "1" * 49 + "2", "1e300", "1e301"],
        [[1, 2], [2, 1], [1], [], [1, 2, None]],
        [{"a": 1, "b": 2}, {"a": 2, "b": 1}],
        [b"a", b"b"],
        ["2024-03-01", "2024-03-01 a", "2024-03-01T00:00:01", "2024-13-01", "25:00:00", None],
    ],
)
def test_different_content_has_different_digests(cells):
    assert len(set(digest(cells))) == len(cells)


def test_digests_are_as_the_manual_defines_them(monkeypatch):
    def mix(word):
        word %= 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        return word ^ word >> 31

    def text(words):
        octets = enumerate(words.encode(), 1)
        return mix(sum((octet + 1) * mix(at * 0x9E3779B97F4A7C15) for at, octet in octets))

    def number(value):
        (bits,) = struct.unpack("<Q", struct.pack("<d", value))
        return bits if value == int(value) else (bits + 2048) >> 12 << 12

    monkeypatch.setattr(digests, "_BLOCK_ROWS", 7)
    monkeypatch.setattr(digests, "_BLOCK_BYTES", 20)
    random = np.random.default_rng(0)
    names = ["é" * size + "x" for size in random.integers(0, 15, 30)]
    frame = pl.DataFrame({"name": names, "mass": random.normal(0, 3, 30).round(1) + 0.0})
    expected = [
        (mix(mix(text(name)) ^ text("name")) + mix(mix(number(mass)) ^ text("mass"))) % 2**64
        for name, mass in frame.iter_rows()
    ]
    assert digests.row_digests(frame, frame.columns).tolist() == expected
