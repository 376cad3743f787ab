"""What to screen and how."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import outlier_widget as ow

from ..errors import InputError
from .sources import CommandInput, input_at, refuse, taken

if TYPE_CHECKING:
    from ..screening import Screening

_WANTED = {"table": "a table", "images": "a folder of images"}


@dataclass(frozen=True)
class Job:
    source: str
    limits: str | None
    labels: str | None
    options: dict[str, Any]

    @classmethod
    def of(cls, source: Path, limits: Path | None, labels: Path | None, **options: Any) -> Self:
        """From a command's parameters, of which those not given are None or empty."""
        given = {name: value for name, value in options.items() if value not in (None, ())}
        for name in ("by", "time"):
            if len(given.get(name, ())) == 1:
                given[name] = given[name][0]
        paths = [None if path is None else os.fspath(path) for path in (limits, labels)]
        return cls(os.fspath(source), paths[0], paths[1], given)

    @cached_property
    def input(self) -> CommandInput:
        return input_at(self.source, self.options)

    def run(self) -> "Screening":
        options = dict(self.options)
        reading = self.input.reading(options)
        if self.limits:
            refuse(options, "the saved limits already fix how to screen")
            limits = ow.Limits.load(self.limits)
            if limits.kind != self.input.kind:
                wanted = _WANTED[limits.kind]
                raise InputError(f"{self.limits} holds the limits of {wanted}. Give it {wanted}.")
            return self.input.judged_by(limits, reading)
        if threshold := _threshold(options):
            options["threshold"] = threshold
        return self.input.screen(reading, options)


def _threshold(options: dict[str, Any]) -> Any:
    """Take the options about fences out of `options`, as one threshold or None."""
    quantile = taken(options, ("tail", "q"))
    named = options.pop("threshold", None)
    try:
        if named is None:
            return ow.QuantileRangeThreshold(**quantile) if quantile else None
        refuse(quantile, "--threshold names another rule")
        return ow.stats.resolve_threshold(named)
    except ValueError as error:
        raise InputError(str(error)) from None
