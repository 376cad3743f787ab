"""Numbers as a limits file holds them. JSON has neither infinity nor NaN, so they are text."""

from collections.abc import Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from types import UnionType
from typing import Any, ClassVar, Self, Union, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Floats

Json = dict[str, Any]


def numbers_out(values: ArrayLike) -> Any:
    """A number, or nested lists of them."""
    array = np.asarray(values, dtype=np.float64)
    finite = np.isfinite(array)
    if finite.all():
        return array.tolist()
    return np.where(finite, array.astype(object), array.astype(str)).tolist()


def numbers_in(content: Any) -> Floats:
    return np.array(content, dtype=np.float64)


class Stored:
    """A dataclass of arrays, plain values, tuples and mappings of them, and other dataclasses.

    A field's key is its name, or the "key" in its metadata. One with a default may be absent.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def to_json(self) -> Json:
        return _fields_out(self)

    @classmethod
    def from_json(cls, content: Json) -> Self:
        return cast(Self, _fields_in(cls, content))


def _fields_out(value: Any) -> Json:
    return {_key(field): _written(getattr(value, field.name)) for field in fields(value)}


def _fields_in(kind: Any, content: Json) -> Any:
    hints = get_type_hints(kind)
    held = [each for each in fields(kind) if _key(each) in content or each.default is MISSING]
    return kind(**{each.name: _read(content[_key(each)], hints[each.name]) for each in held})


def _key(field: Field[Any]) -> str:
    return str(field.metadata.get("key", field.name))


def _written(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype == np.float64 and value.size:
            return numbers_out(value)
        flat = numbers_out(value.ravel()) if value.dtype.kind == "f" else value.ravel().tolist()
        return {"type": value.dtype.name, "shape": list(value.shape), "values": flat}
    if isinstance(value, tuple):
        return [_written(part) for part in value]
    if isinstance(value, Mapping):
        return {name: _written(part) for name, part in value.items()}
    if isinstance(value, float):
        return numbers_out(value)
    if hasattr(value, "to_json"):
        return value.to_json()
    return _fields_out(value) if is_dataclass(value) else value


def _read(content: Any, hint: Any) -> Any:
    if content is None:
        return None
    origin = get_origin(hint)
    if origin is np.ndarray or hint is Floats:
        if not isinstance(content, dict):
            return numbers_in(content)
        return numbers_in(content["values"]).astype(content["type"]).reshape(content["shape"])
    if origin is tuple:
        return tuple(_read(part, get_args(hint)[0]) for part in content)
    if origin is Mapping:
        return {name: _read(part, get_args(hint)[1]) for name, part in content.items()}
    if origin in (Union, UnionType):
        return _read(content, get_args(hint)[0])
    if hasattr(hint, "from_json"):
        return hint.from_json(content)
    return _fields_in(hint, content) if is_dataclass(hint) else hint(content)
