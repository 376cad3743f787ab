"""Reads and writes the limits file, in JSON that a person can read."""

import json
from pathlib import Path
from typing import Any

from ...detectors.stored import Json
from ...errors import InputError
from ...support.files import drafted
from .version_1 import upgraded

FORMAT = "outlier-widget limits"
VERSION = 2
_MARK = json.dumps({"format": FORMAT})[1:-1].encode()
_MARK_WITHIN = 200  # bytes of the start


def write(path: Path, content: Json) -> None:
    text = _indented({"format": FORMAT, "version": VERSION, **content}) + "\n"
    with drafted(path) as draft:
        if path.exists() and path.stat().st_size and not holds_limits(path):
            raise InputError(f"{path} exists and is not a limits file. Choose another name.")
        draft.write_text(text, encoding="utf-8")


def read(path: Path) -> Json:
    """The content, in the present version."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the limits in {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise damaged(path) from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise damaged(path)
    if content.get("version") not in (1, VERSION):
        raise InputError(
            f"{path} has limits of version {content.get('version')}, and this release reads up to "
            f"version {VERSION}. Upgrade outlier_widget."
        )
    return upgraded(content) if content["version"] == 1 else content


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is not a whole limits file. Make one with screening.limits().save.")


def holds_limits(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK in file.read(_MARK_WITHIN)


def _indented(value: Any, indent: str = "") -> str:
    """Objects are indented and lists of numbers are not."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [
            f"{inner}{_indented(key)}: {_indented(part, inner)}" for key, part in value.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _indented(part, inner) for part in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)
