"""Nested dataclasses of arrays, to JSON and back."""

from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from ...stored import Json, numbers_out

Stored = TypeVar("Stored")
ARRAY_TYPES = ("bool", "int64", "float32", "float64")


def rule_out(rule: Any) -> Json:
    return {field.name: _out(getattr(rule, field.name)) for field in fields(rule)}


def _out(value: Any) -> Any:
    if is_dataclass(value):
        return rule_out(value)
    if isinstance(value, np.ndarray):
        return {value.dtype.name: numbers_out(value) if value.dtype.kind == "f" else value.tolist()}
    return [_out(each) for each in value] if isinstance(value, tuple) else value


def rule_in(kind: type[Stored], content: Json) -> Stored:
    hints = get_type_hints(kind)
    return kind(**{name: _in(hints[name], part) for name, part in content.items()})


def _in(hint: Any, content: Any) -> Any:
    if isinstance(content, list):
        return tuple(_in(get_args(hint)[0], each) for each in content)
    if not isinstance(content, dict):
        return content
    kind = get_args(hint)[0] if get_origin(hint) is UnionType else hint
    if isinstance(kind, type) and is_dataclass(kind):
        return rule_in(kind, content)
    ((name, values),) = content.items()
    return np.array(values, dtype=ARRAY_TYPES[ARRAY_TYPES.index(name)])
