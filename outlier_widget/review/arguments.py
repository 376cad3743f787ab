"""Checks a review's arguments and fills in their defaults."""

import getpass
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..images import ImageSet
from ..support.files import PathLike
from ..tables import Table
from .events import CAUSES, VERDICTS
from .identity import Identity, ImageIdentity, TableIdentity
from .log import Log
from .places import default_log

if TYPE_CHECKING:
    from ..screening import Screening


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user often has no name
        return "unknown"


def identity_of(screening: "Screening", earlier: Identity | None) -> Identity:
    source, ids = screening.dataset, screening.ids
    if isinstance(source, ImageSet):
        return ImageIdentity(source)
    if not isinstance(earlier, TableIdentity):
        earlier = TableIdentity(source.frame, source.path)
    return earlier.with_ids(ids, None if ids is None else str(screening.settings.id))


def open_log(labels: PathLike | None, screening: "Screening", identity: Identity) -> Log:
    source = screening.dataset
    if labels is None:
        return default_log(
            identity, source.path, "table" if isinstance(source, Table) else "images"
        )
    return read_log(labels)


def read_log(path: PathLike) -> Log:
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            "Give the path of a verdict file. For verdicts in a frame, use import_labels."
        )
    log = Log(Path(path).expanduser().absolute())
    log.read()
    return log


def checked(fields: dict[str, Any], screening: "Screening") -> dict[str, Any]:
    verdict, cause, note, column = (fields[key] for key in ("verdict", "cause", "note", "column"))
    if verdict not in VERDICTS:
        raise InputError(f"verdict cannot be {verdict!r}. Choose from: {', '.join(VERDICTS)}.")
    if cause and cause not in CAUSES:
        raise InputError(
            f"cause cannot be {cause!r}. Choose from: {', '.join(CAUSES)}. Other words go in note=."
        )
    if column is not None:
        source = screening.dataset
        if not isinstance(source, Table):
            raise InputError("An image has no cells. Leave out column=.")
        column = source.require(column, "column").name
        if column not in screening.names:
            raise InputError(f"Column {column!r} is not screened, so its cells take no verdict.")
    note = None if note is None else str(note).encode(errors="replace").decode()
    return fields | {"cause": cause or None, "note": note or None, "column": column}
