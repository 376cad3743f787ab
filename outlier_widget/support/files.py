"""Writes a file or folder so that a failure leaves the earlier one."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from ..errors import InputError
from .progress import checkpoint

PathLike = str | os.PathLike[str]


def path_to_write(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give the path to write to, not {type(path).__name__}.")
    return Path(path).expanduser()


def has_wildcard(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def new_place(path: PathLike, inputs: Iterable[Path]) -> Path:
    """The path, unless writing there would replace an input or add to an input folder."""
    target = path_to_write(path)
    resolved = target.resolve()
    for source in inputs:
        whole = source.resolve()
        nested = resolved.is_relative_to(whole) or whole.is_relative_to(resolved)
        if nested or (target.exists() and source.exists() and target.samefile(source)):
            raise InputError(
                f"Writing to {target} would overwrite the input or add to it ({source}). "
                "Choose another name or folder."
            )
    return target


@contextmanager
def drafted(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the target's place in one step if all goes well."""
    draft = target.with_name(f".{uuid.uuid4().hex}.part{target.suffix}")
    try:
        try:
            yield draft
            checkpoint()
            draft.replace(target)
        finally:
            if draft.is_dir():
                shutil.rmtree(draft)
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {target}: {error.strerror or error}. Choose a folder that exists and "
            "that you can write to."
        ) from error


def cache_folder() -> Path:
    given = os.environ.get("OUTLIER_WIDGET_CACHE")
    return Path(given or platformdirs.user_cache_dir("outlier_widget"))


def write_whole(target: Path, content: bytes) -> None:
    with drafted(target) as draft:
        draft.write_bytes(content)
