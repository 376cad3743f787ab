"""Measures a whole source: through the cache, in batches, on one range per storage type."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...support.arrays import Floats, slices
from ...support.progress import ShowProgress, progress_meter
from ...support.workers import run_batches
from ..inputs.boxes import Boxes, class_number
from ..inputs.sources import Source
from ..pixels.decode import whole_files_only
from ..pixels.ranges import Range, checked_range, choose_range
from .batch import (
    BATCH_CELLS,
    MeasuredBatch,
    Pending,
    Plan,
    Records,
    Run,
    join_records,
    measure_batch,
)
from .cache import Cache, file_stamp

_BATCH_IMAGES = 1024
_LEAST_IMAGE_CELLS = BATCH_CELLS // _BATCH_IMAGES
# A file's size says little about the work of decoding it, so each counts for at least this much.
_LEAST_FILE_BYTES = BATCH_CELLS // 64
# Batches of paths weigh nothing, so a cluster may be given many at once.
_PATH_WINDOW, _PIXEL_WINDOW = 1024, 32


@dataclass
class Measurements:
    """Records sorted by image, box and channel, with what else was learnt about each image."""

    records: Records
    problems: dict[int, str] = field(default_factory=dict)
    ranges: dict[str, Range] = field(default_factory=dict)
    labels: dict[int, Any] = field(default_factory=dict)
    boxes: dict[int, Boxes] = field(default_factory=dict)
    names: dict[int, Any] = field(default_factory=dict)

    @property
    def shapes(self) -> Floats:
        """Each image's channels, height and width; NaN if it cannot be read."""
        return self.records["shape"][(self.records["target"] < 0) & (self.records["channel"] < 0)]


def survey(
    source: Source,
    value_range: Any,
    executor: Any,
    cache: bool,
    progress: ShowProgress,
    **what: Any,
) -> Measurements:
    """Measure every image of `source`. `what` are fields of `Plan`.

    The range of a storage type is known only once all its images are seen. Each batch guesses it,
    nearly always rightly, and images measured on another range are measured again.
    """
    plan = Plan(upright=source.upright, value_range=checked_range(value_range), **what)
    result = Measurements(plan.blank_records(0))
    with closing(Cache(repr(plan), cache)) as store, whole_files_only():
        with progress_meter(progress, len(source), "Measuring", "images") as advance:
            records = _Pass(source, plan, store, result).run(range(len(source)), executor, advance)
        wrong = _settle_ranges(records, plan, result.ranges)
        if len(wrong):
            again = _Pass(source, replace(plan, ranges=result.ranges), store, result)
            with progress_meter(progress is True, len(wrong), "Rescaling", "images") as advance:
                redone = again.run(wrong.tolist(), executor, advance)
            records = join_records([records[~np.isin(records["item"], wrong)], redone])
    order = np.lexsort((records["channel"], records["target"], records["item"]))
    result.records = records if (np.diff(order) == 1).all() else records.take(order)
    return result


def _settle_ranges(records: Records, plan: Plan, ranges: dict[str, Range]) -> Any:
    """Fill in `ranges`, and return the images that were measured on another."""
    whole = (records["target"] < 0) & (records["channel"] < 0)
    wrong = np.zeros(len(records), bool)
    for storage in set(records["storage"].tolist()) - {b""}:
        alike = whole & (records["storage"] == storage)
        name = storage.decode()
        chosen = plan.value_range or plan.ranges.get(name)
        ranges[name] = chosen or choose_range(name, records["extremes"][alike])
        wrong |= alike & (records["range"] != ranges[name]).any(axis=1)
    return records["item"][wrong]


class _Pass:
    """One reading of some of the images."""

    def __init__(self, source: Source, plan: Plan, cache: Cache, result: Measurements) -> None:
        self._source, self._plan, self._cache, self._result = source, plan, cache, result
        self._record_type = plan.record_type
        self._stamps: dict[int, tuple[Path, str]] = {}
        self._records = bytearray()  # it grows in place, where joining parts would copy them all

    def run(self, items: Iterable[int], executor: Any, advance: Callable[[int], object]) -> Records:
        work = partial(measure_batch, plan=self._plan)
        window = _PATH_WINDOW if self._source.holds_files else _PIXEL_WINDOW
        with closing(run_batches(work, self._batches(items, advance), executor, window)) as results:
            for jobs, measured in results:
                self._records += measured.records.view(np.uint8).data
                self._result.problems |= measured.problems
                self._remember(measured)
                advance(len(jobs))
        return np.frombuffer(self._records, self._record_type)

    def _batches(
        self, items: Iterable[int], advance: Callable[[int], object]
    ) -> Iterator[list[Pending] | Run]:
        stack = self._source.stack
        if stack is not None and isinstance(items, range) and not self._source.given_boxes:
            for part in slices(len(items), max(stack[0].size, _LEAST_IMAGE_CELLS), BATCH_CELLS):
                yield Run(items[part], stack[part])
            return
        batch: list[Pending] = []
        weight = 0
        for item in items:
            image, boxes, label, name = self._source.entry(item)
            if label is not None:
                self._result.labels[item] = class_number(label)
            if name is not None:
                self._result.names[item] = name
            if boxes:
                self._result.boxes[item] = boxes
            if isinstance(image, np.ndarray):
                weight += image.size
                if not self._source.in_memory:  # a data set may fill the same buffer again
                    image = image.copy(order="K")
            elif isinstance(image, Path):
                stamp, size = file_stamp(image, boxes)
                if self._recall(item, image, stamp):
                    advance(1)
                    continue
                weight += max(size, _LEAST_FILE_BYTES)
            batch.append(Pending(item, image, boxes))
            if weight >= BATCH_CELLS or len(batch) == _BATCH_IMAGES:
                yield batch
                batch, weight = [], 0
        if batch:
            yield batch

    def _recall(self, item: int, path: Path, stamp: str | None) -> bool:
        if found := self._cache.get(path, stamp):
            content, problem = found
            records = np.frombuffer(bytearray(content), self._record_type)
            wanted = self._plan.ranges and self._plan.ranges.get(records["storage"][0].decode())
            if not wanted or tuple(records["range"][0]) == wanted:
                records["item"] = item
                self._records += records.tobytes()
                if problem:
                    self._result.problems[item] = problem
                return True
        if stamp:
            self._stamps[item] = path, stamp
        return False

    def _remember(self, measured: MeasuredBatch) -> None:
        if not self._stamps:
            return
        records = measured.records.take(np.argsort(measured.records["item"], kind="stable"))
        items, starts = np.unique(records["item"], return_index=True)
        self._cache.put(
            (*stamped, part.tobytes(), measured.problems.get(item))
            for item, part in zip(items.tolist(), np.split(records, starts[1:]), strict=True)
            if (stamped := self._stamps.pop(item, None)) and item not in measured.passing
        )
