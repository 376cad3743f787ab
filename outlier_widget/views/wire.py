"""Packs a payload as JSON plus binary buffers; `js/src/wire.ts` unpacks it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

# What the browser has typed arrays for. Nothing is narrowed here, so nothing is narrowed unseen.
DTYPES = ("uint8", "uint32", "int32", "float32", "float64")
# Databricks drops a message of 5 MB, and a host may add a third by sending buffers as base64.
MOST_BYTES = 3_000_000
_PLAIN = frozenset({str, int, bool, type(None)})


def encode(payload: Any) -> tuple[Any, list[memoryview]]:
    buffers: list[memoryview] = []

    def pack(value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if isinstance(value, bytes):
            value = np.frombuffer(value, dtype=np.uint8)
        if isinstance(value, np.ndarray):
            if value.dtype.name not in DTYPES or value.ndim != 1:
                raise TypeError(f"A {value.ndim}-D array of {value.dtype} cannot be sent.")
            buffers.append(np.ascontiguousarray(value).view(np.uint8).data)
            return {"$buffer": len(buffers) - 1, "dtype": value.dtype.name}
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"$float": {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value, "NaN")}
        if isinstance(value, Mapping):
            return {key: pack(entry) for key, entry in value.items()}
        if isinstance(value, list | tuple):
            return [entry if type(entry) in _PLAIN else pack(entry) for entry in value]
        return value

    return pack(payload), buffers


def in_pieces(buffers: list[memoryview]) -> list[list[memoryview]]:
    """The buffers' bytes in order, shared out among as few messages as the hosts allow."""
    pieces: list[list[memoryview]] = []
    room = 0
    for rest in buffers:
        while len(rest):
            if room == 0:
                pieces.append([])
                room = MOST_BYTES
            part, rest = rest[:room], rest[room:]
            pieces[-1].append(part)
            room -= len(part)
    return pieces
