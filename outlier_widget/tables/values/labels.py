"""Finds a batch's groups among known ones, however each reader spelt their labels."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from .numbers import MISSING_WORDS

Label = str | None
BETWEEN_KEYS = " / "
NO_KEY = "(none)"


def places_among(labels: Sequence[Label], known: Sequence[Label]) -> dict[Label, int]:
    """The place of each label that is known, as it stands or else as the only one of its value.

    Lot 101 is "101.0" in a column of floats, and "NA" is null to one reader and text to another.
    """
    places = {label: place for place, label in enumerate(known)}
    if strangers := [label for label in labels if label not in places]:
        values = list(map(_value, known))
        counts = Counter(values)
        sole = {value: place for place, value in enumerate(values) if counts[value] == 1}
        places |= {label: sole[_value(label)] for label in strangers if _value(label) in sole}
    return places


def _value(label: Label) -> tuple[Decimal | str | None, ...]:
    return tuple(map(_key_value, (label or "").split(BETWEEN_KEYS)))


def _key_value(key: str) -> Decimal | str | None:
    if key == NO_KEY or key.strip().lower() in MISSING_WORDS:
        return None
    try:
        number = Decimal(key)
    except InvalidOperation:
        return key
    return number if number.is_finite() else key
