"""Numbers as a limits file holds them. JSON has neither infinity nor NaN, so they are text."""

from dataclasses import MISSING, Field, fields
from types import UnionType
from typing import Any, ClassVar, Self, Union, get_args, get_origin, get_type_hints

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
    """A dataclass of arrays, plain values, tuples of them, and other things that have JSON.

    A field's key is its name, or the "key" in its metadata. One with a default may be absent.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def to_json(self) -> Json:
        return {_key(field): _written(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_json(cls, content: Json) -> Self:
        hints = get_type_hints(cls)
        held = [each for each in fields(cls) if _key(each) in content or each.default is MISSING]
        return cls(**{each.name: _read(content[_key(each)], hints[each.name]) for each in held})


def _key(field: Field[Any]) -> str:
    return str(field.metadata.get("key", field.name))


def _written(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        flat = numbers_out(value.ravel()) if value.dtype.kind == "f" else value.ravel().tolist()
        return {"type": value.dtype.name, "shape": list(value.shape), "values": flat}
    if isinstance(value, tuple):
        return [_written(part) for part in value]
    if isinstance(value, float):
        return numbers_out(value)
    return value.to_json() if hasattr(value, "to_json") else value


def _read(content: Any, hint: Any) -> Any:
    if content is None:
        return None
    origin = get_origin(hint)
    if origin is np.ndarray or hint is Floats:
        return numbers_in(content["values"]).astype(content["type"]).reshape(content["shape"])
    if origin is tuple:
        return tuple(_read(part, get_args(hint)[0]) for part in content)
    if origin in (Union, UnionType):
        return _read(content, get_args(hint)[0])
    return hint.from_json(content) if hasattr(hint, "from_json") else hint(content)
