"""Reads and writes frozen limits as JSON. Only the classes listed here are ever built from it."""

import json
import math
import os
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import stats
from ..errors import InputError
from .analysis import Fit
from .ellipsoid import Ellipsoid
from .methods import MethodFit
from .model import Model
from .oddness import Oddness
from .scaling import Scaler
from .transforms import Transform

FORMAT = "outlier-widget limits"
VERSION = 1
_MARK = json.dumps({"format": FORMAT})[1:-1]

# The keys are part of the file format.
KINDS: dict[str, type] = {
    "fit": Fit,
    "scaler": Scaler,
    "transform": Transform,
    "default model": Model,
    "precision ellipsoid": Ellipsoid,
    "oddness": Oddness,
    "method": MethodFit,
    "distance rule": stats.DistanceRule,
    "pcout rule": stats.PCOutRule,
    "pcout phase": stats.Phase,
    "outlyingness rule": stats.OutlyingnessRule,
    "scaling": stats.Scaling,
    "whitening ellipsoid": stats.Ellipsoid,
}
_KIND_OF = {kind: name for name, kind in KINDS.items()}


def encode(value: Any) -> Any:
    if is_dataclass(value):
        parts = {field.name: encode(getattr(value, field.name)) for field in fields(value)}
        return {"kind": _KIND_OF[type(value)], "fields": parts}
    if isinstance(value, np.ndarray):
        return {"array": _strict(value.tolist()) if np.isinf(value).any() else value.tolist()}
    if isinstance(value, tuple):
        return [encode(part) for part in value]
    return _strict(value.item() if isinstance(value, np.generic) else value)


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(decode(part) for part in value)
    if not isinstance(value, dict):
        return float(value) if value in ("inf", "-inf") else value
    if "array" in value:
        return np.array(value["array"], dtype=np.float64)
    return KINDS[value["kind"]](**{name: decode(part) for name, part in value["fields"].items()})


def write(path: Path, content: dict[str, Any]) -> None:
    text = _layout({"format": FORMAT, "version": VERSION, **content}) + "\n"
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        if path.exists() and path.stat().st_size and not _holds_limits(path):
            raise InputError(f"{path} exists and is not a limits file. Choose another name.")
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def read(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the limits in {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise damaged(path) from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise damaged(path)
    if content.get("version") != VERSION:
        raise InputError(
            f"{path} has limits of version {content.get('version')}, and this release reads "
            f"version {VERSION}. Upgrade outlier_widget."
        )
    return content


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is not a whole limits file. Make one with screening.limits().save.")


def _holds_limits(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK.encode() in file.read(200)


def _strict(value: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(value, list):
        return [_strict(part) for part in value]
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _layout(value: Any, indent: str = "") -> str:
    """Objects are indented and lists of numbers are not, which keeps the file readable."""
    inner = indent + "  "
    if isinstance(value, dict) and value and "array" not in value:
        lines = [f"{inner}{_layout(key)}: {_layout(part, inner)}" for key, part in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _layout(part, inner) for part in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)
