"""The options of a screening, checked, and written back as a line of Python."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

import numpy as np

from ..errors import InputError
from ..stats import Threshold
from ..tables.names import listed

FENCES = "quantile_range"
METHODS = (FENCES, "mahalanobis", "mcd", "stahel_donoho", "pcout", "kurtosis", "neighbours")
FLAG_RULES = ("default", "any", "all")
TRANSFORMS = ("log", "sqrt")
#: Changing only these keeps the data, and every fit that does not read them.
QUICK_SETTINGS = frozenset({"threshold", "methods", "flag_rule"})

MissingCodes = Sequence[float] | Mapping[str, Sequence[float]] | None


@dataclass(frozen=True)
class Settings:
    """Every option of `screen`. `None` means the default."""

    columns: Sequence[str] | None = None
    ignore: Sequence[str] | None = None
    id: str | None = None
    by: str | Sequence[str] | None = None
    time: str | Sequence[str] | None = None
    image: str | None = None
    threshold: Any = None
    methods: Sequence[str] | None = None
    flag_rule: str = "default"
    transform: str | Mapping[str, str] | None = None
    missing_codes: MissingCodes = None
    exclude: Sequence[int] | None = None
    accepted: Sequence[int] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.methods is not None:
            methods = [self.methods] if isinstance(self.methods, str) else self.methods
            object.__setattr__(self, "methods", tuple(dict.fromkeys(methods)))
        for option in ("exclude", "accepted"):
            if (rows := getattr(self, option)) is not None:
                object.__setattr__(self, option, _positions(option, rows) or None)
        for option in ("columns", "ignore"):
            if (names := getattr(self, option)) is not None:
                one = isinstance(names, str | Integral)
                object.__setattr__(self, option, [names] if one else list(names))
        object.__setattr__(self, "ignore", self.ignore or None)
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"seed must be a whole number from 0, not {self.seed!r}.")
        _require_one_of("flag_rule", self.flag_rule, FLAG_RULES + METHODS)
        for method in self.named_methods:
            _require_one_of("methods", method, METHODS)
        if self.flag_rule in ("any", "all") and self.methods == ():
            raise InputError(f"Name at least one method: {', '.join(METHODS)}.")
        kinds = self.transform.values() if isinstance(self.transform, Mapping) else [self.transform]
        for kind in kinds:
            if kind is not None:
                _require_one_of("transform", kind, TRANSFORMS)

    @property
    def named_methods(self) -> tuple[str, ...]:
        """The methods to run besides the default ranking."""
        named = (FENCES,) if self.methods is None else tuple(self.methods)
        if self.flag_rule in FLAG_RULES or self.flag_rule in named:
            return named
        return (*named, self.flag_rule)

    @property
    def deciding_methods(self) -> tuple[str, ...]:
        """The named methods that set `flagged`; none under the default rule."""
        if self.flag_rule == "default":
            return ()
        return self.named_methods if self.flag_rule in FLAG_RULES else (self.flag_rule,)

    def changed(self, **changes: Any) -> "Settings":
        if unknown := changes.keys() - {field.name for field in fields(self)}:
            raise InputError(f"There is no option {', '.join(sorted(unknown))}.")
        return replace(self, **changes)

    def differences(self, other: "Settings") -> set[str]:
        pairs = ((name, mine, getattr(other, name)) for name, mine in vars(self).items())
        return {
            name
            for name, mine, theirs in pairs
            if mine is not theirs and _source(mine) != _source(theirs)
        }

    def names(self, role: str) -> list[str]:
        """The columns that an option such as `by` names, however many."""
        given = getattr(self, role)
        return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]

    def named_codes(self, name: str) -> list[float] | None:
        """The codes that the user set for a column; None leaves the choice to the search."""
        wanted = self.missing_codes
        given = wanted.get(name) if isinstance(wanted, Mapping) else wanted
        if given is None:
            return None
        try:
            return [] if given is False else [float(code) for code in np.ravel(given)]  # type: ignore[comparison-overlap]
        except (TypeError, ValueError) as error:
            raise InputError(
                f"missing_codes takes numbers, such as [-999] or {{'flow': [-200]}}, not {given!r}."
            ) from error

    def arguments(self) -> list[str]:
        """The keyword arguments that differ from the defaults, as Python source."""
        usual = {field.name: field.default for field in fields(self)}
        usual["flag_rule"] = usual_flag_rule(self.methods)
        chosen = {name: _source(getattr(self, name)) for name in usual}
        return [f"{name}={text}" for name, text in chosen.items() if text != _source(usual[name])]


def usual_flag_rule(methods: Sequence[str] | None) -> str:
    """Whoever names methods means them to decide."""
    return "default" if methods is None else "any"


def _positions(option: str, rows: Any) -> tuple[int, ...]:
    """Row positions, from a collection of them or from a Boolean per row."""
    given = np.ravel(list(rows) if isinstance(rows, Iterator | Set) else rows)
    if given.dtype == np.bool_:
        given = np.flatnonzero(given)
    if given.size and given.dtype.kind not in "iu":
        raise InputError(
            f"{option} takes row positions or a Boolean per row, not {given[:3].tolist()}."
        )
    return tuple(given.tolist())


def _require_one_of(option: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise InputError(f"{option} cannot be {value!r}. Choose from: {', '.join(allowed)}.")


def _source(value: Any) -> str:
    if isinstance(value, Threshold):
        return f"ow.{value!r}"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_source(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list | tuple) or np.ndim(value):
        return "[" + ", ".join(_source(part) for part in value) + "]"
    return repr(value.item() if hasattr(value, "item") else value)


def require_known(option: str, wanted: object, known: Sequence[str]) -> None:
    """Refuse a per-column option that names a column the data does not have."""
    for name in wanted if isinstance(wanted, Mapping) else ():
        if name is not None and name not in known:
            raise InputError(
                f"{option} names {name!r}, which is not a column. Columns: {listed(known, 30)}."
            )
