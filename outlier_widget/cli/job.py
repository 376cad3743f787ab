"""What to screen and how."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import outlier_widget as ow

from ..errors import InputError

if TYPE_CHECKING:
    from ..screening import Screening
    from ..screening.limits.frozen import Limits

Given = dict[str, Any]

_WANTED = {"table": "a table", "images": "a folder of images"}
_FLAG_OF = {"columns": "column", "methods": "method"}


@dataclass(frozen=True)
class Job(ABC):
    """`files` are those that a pattern joins into one table."""

    source: str
    limits: Path | None
    labels: Path | None
    options: Given
    files: list[str] = field(default_factory=list)

    kind: ClassVar[str]

    def run(self) -> "Screening":
        options = dict(self.options)
        reading = self.reading(options)
        if self.limits:
            refuse(options, "the saved limits already fix how to screen")
            limits = ow.Limits.load(self.limits)
            if limits.kind != self.kind:
                wanted = _WANTED[limits.kind]
                raise InputError(f"{self.limits} holds the limits of {wanted}. Give it {wanted}.")
            return self.judged_by(limits, reading)
        if threshold := _threshold(options):
            options["threshold"] = threshold
        return self.screen(reading, options)

    @abstractmethod
    def reading(self, options: Given) -> Given:
        """Take out of `options` those that say how to read the source."""

    @abstractmethod
    def screen(self, reading: Given, options: Given) -> "Screening": ...

    @abstractmethod
    def judged_by(self, limits: "Limits", reading: Given) -> "Screening": ...

    def would_take_in(self, target: Path) -> bool:
        """Whether a file written there would be read as a part of the source next time."""
        return False


def refuse(options: Given, why: str) -> None:
    if options:
        flags = (f"--{_FLAG_OF.get(name, name).replace('_', '-')}" for name in options)
        raise InputError(f"Leave out {', '.join(flags)}: {why}.")


def taken(options: Given, names: tuple[str, ...]) -> Given:
    return {name: options.pop(name) for name in names if name in options}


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
