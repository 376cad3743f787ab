"""What the user said about how to read a file."""

from collections.abc import Collection
from dataclasses import dataclass

from ...errors import InputError
from ..values.dates import DateOrder
from ..values.numbers import Mark


@dataclass(frozen=True)
class Options:
    """None leaves an option to be worked out.

    `labels` are columns that are numbers only if each number has one spelling and none is missing.
    """

    sheet: str | int | None = None
    separator: str | None = None
    decimal: Mark | None = None
    encoding: str | None = None
    header: int | bool | None = None
    date_order: DateOrder | None = None
    as_text: Collection[str] = ()
    labels: Collection[str] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f'decimal must be "." or ",", not {self.decimal!r}.')
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(f'date_order must be "dmy" or "mdy", not {self.date_order!r}.')
        mark = self.separator
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n'):
            raise InputError(f'separator must be one character such as ";", not {mark!r}.')
        for option in ("as_text", "labels"):
            if isinstance(names := getattr(self, option), str):
                object.__setattr__(self, option, [names])
