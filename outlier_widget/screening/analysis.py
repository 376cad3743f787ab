"""The fits behind a screening. Each is made on first use and outlives a change of threshold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..stats import NotApplicable, sorted_quantiles
from ..support.arrays import TALL, Bools, Floats, Ints, chunks, sample_of
from ..support.workers import threaded
from .data import Data, Groups
from .methods import MethodFit, MethodRun, run_method
from .model import Judgement, Model, fit_model, sample_size
from .scaling import Scaler, fit_scaler
from .sorted_columns import SortedColumns
from .transforms import Transform, fit_transforms

Result = TypeVar("Result")

OVERVIEW_ROWS = 10_000
PLOT_SAMPLE_CELLS = 4_000_000
PLOT_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Fit:
    """All that an analysis learns from its rows, and none of the rows."""

    scaler: Scaler
    model: Model
    methods: tuple[MethodFit, ...]


class Analysis:
    """Fits `data`, or judges it by an earlier `frozen` fit."""

    def __init__(
        self,
        data: Data,
        *,
        transform: str | Mapping[str, str] | None = None,
        seed: int = 0,
        frozen: Fit | None = None,
    ) -> None:
        self.data, self.seed, self.frozen = data, seed, frozen
        self._transform = transform
        self._runs: dict[str, MethodRun | str] = {}

    @cached_property
    def whole(self) -> SortedColumns:
        data = self.data
        return SortedColumns(data.columns, Groups.one(len(data)), data.fitted)

    @property
    def worth_sorting(self) -> bool:
        """False for a tall table whose sort nothing has needed yet."""
        data = self.data
        return len(data) <= TALL or data.fitted is not None or "whole" in vars(self)

    @cached_property
    def overview(self) -> SortedColumns:
        """The whole table sorted, or a sample of it where that shows every column's scale."""
        data = self.data
        if len(data) <= TALL:
            return self.whole
        items = sample_of(data.fitted_items, OVERVIEW_ROWS, self.seed)
        sample = SortedColumns(data.columns, Groups.one(len(data)), items)
        q1, q3 = sample.summarise(lambda block: list(sorted_quantiles(block, [0.25, 0.75]).T), 2)
        return sample if (q1 < q3).all() and sample.counts.min() >= 1000 else self.whole

    @cached_property
    def grouped(self) -> SortedColumns:
        data = self.data
        if len(data.groups) == 1:
            return self.whole
        return SortedColumns(data.columns, data.groups, data.fitted)

    @cached_property
    def transforms(self) -> tuple[Transform | None, ...]:
        if self.frozen:
            return self.frozen.scaler.transforms
        if self._transform is None:
            return (None,) * len(self.data.names)
        return fit_transforms(self._transform, self.data.names, self.whole)

    @cached_property
    def scaler(self) -> Scaler:
        if self.frozen:
            return self.frozen.scaler
        grouped = self.grouped if len(self.data.groups) > 1 else self.overview
        return fit_scaler(grouped, self.overview, self.transforms)

    @cached_property
    def model(self) -> Model:
        if self.frozen:
            return self.frozen.model
        sample = sample_of(self.data.fitted_items, sample_size(len(self.data.names)), self.seed)
        return fit_model(self.scaler.standardise(self.data, sample), len(self.data), self.seed)

    @cached_property
    def judgement(self) -> Judgement:
        parts = self.over_rows(self.model.judge)
        return Judgement(
            np.concatenate([part.oddness for part in parts]),
            np.concatenate([part.strong for part in parts]),
            np.concatenate([part.distance for part in parts]),
        )

    @cached_property
    def matrix(self) -> Floats:
        """The standardised table, a row per item, with each missing cell at its expected value."""

        def filled(block: Floats) -> Floats:
            if (missing := np.isnan(block)).any():
                ellipsoid = self.model.ellipsoid
                block[missing] = (ellipsoid.offsets(block)[0] + ellipsoid.centre[:, None])[missing]
            block[np.abs(block) < 1e-50] = 0  # left by a column with values near 1e308
            return block

        return np.hstack(self.over_rows(filled)).T

    def run(self, name: str) -> MethodRun | str:
        """A named method's result, or why it could not run."""
        if name not in self._runs:
            self._runs[name] = self._run(name)
        return self._runs[name]

    def over_rows(self, work: Callable[[Floats], Result]) -> list[Result]:
        """Apply `work` to the standardised rows, a chunk at a time."""
        data, scaler = self.data, self.scaler
        pieces = chunks(len(data), len(data.names))
        return threaded(
            lambda rows: work(scaler.standardise(data, rows)), pieces, len(data) * len(data.names)
        )

    def plot_sample(self, without: Bools | None = None) -> Floats:
        """A standardised sample large enough to place the axes of a plot."""
        items = self.data.fitted_items
        if without is not None and (~without[items]).sum() > 2:
            items = items[~without[items]]
        size = min(PLOT_SAMPLE_ROWS, max(1000, PLOT_SAMPLE_CELLS // len(self.data.names)))
        return self.scaler.standardise(self.data, sample_of(items, size, self.seed))

    def normal_scores(self, items: Ints) -> Floats:
        """Each value's rank as a normal score, a row per item; 0 where missing."""
        from scipy.special import ndtri

        block = self.scaler.standardise(self.data, items)
        for line, reference in zip(block, self._rank_reference, strict=True):
            ranks = reference.searchsorted(line, "left") + reference.searchsorted(line, "right")
            line[:] = np.where(np.isnan(line), 0, ndtri((ranks + 1) / (2 * len(reference) + 2)))
        return np.ascontiguousarray(block.T, dtype=np.float32)

    @cached_property
    def _rank_reference(self) -> list[Floats]:
        return [line[~np.isnan(line)] for line in np.sort(self.plot_sample())]

    def _run(self, name: str) -> MethodRun | str:
        if self.frozen:
            for fit in self.frozen.methods:
                if fit.name == name:
                    return fit.apply(self.matrix)
            return "It is not part of these limits."
        try:
            return run_method(name, self.matrix, self.data.fitted, self.seed)
        except NotApplicable as reason:
            return str(reason)
