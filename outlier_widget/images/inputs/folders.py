"""Finds the images in a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ..pixels.decode import holds_image

# A file with one of these endings is an item even if it cannot be read.
IMAGE_SUFFIXES = frozenset({
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp",
    ".ppm", ".pgm", ".pbm", ".pnm", ".avif", ".heic", ".heif", ".jp2", ".qoi",
})  # fmt: skip
# These lie beside images in their thousands, so they are not opened to find out.
_SIDECAR_SUFFIXES = frozenset(
    {".txt", ".json", ".jsonl", ".xml", ".xmp", ".csv", ".yaml", ".parquet"}
)
_HIDDEN = re.compile(r"\.|__MACOSX$")


def _suffix(name: str) -> str:
    return "." + name.rpartition(".")[2].lower()


def is_image(path: Path) -> bool:
    """By its name, or by its content if the name does not say."""
    if _suffix(path.name) in IMAGE_SUFFIXES:
        return not path.is_dir()
    return _suffix(path.name) not in _SIDECAR_SUFFIXES and path.is_file() and holds_image(path)


def list_images(folder: Path) -> tuple[list[str], list[str]]:
    """Sorted relative paths with forward slashes, and notes on what was passed over."""
    found: list[str] = []
    others: list[str] = []
    notes: list[str] = []
    for name in walk(folder, notes):
        if _suffix(name) in IMAGE_SUFFIXES:
            found.append(name)
        elif _suffix(name) not in _SIDECAR_SUFFIXES:
            (found if is_image(folder / name) else others).append(name)
    if others:
        example = printable(min(others))
        notes.append(f"Files that are not images were passed over: {len(others):,}, as {example}.")
    if not found:
        raise InputError(" ".join([f"There are no images in {folder} or its subfolders.", *notes]))
    return sorted(found), notes


def walk(folder: Path, notes: list[str], passed: re.Pattern[str] = _HIDDEN) -> Iterator[str]:
    """Each file's relative path, but for names that are `passed`. A closed folder adds a note."""
    seen = set()
    # Links are followed last, so that a folder reached twice goes by its own name.
    pending, links = [(folder, "")], list[tuple[Path, str]]()
    while pending or links:
        current, prefix = (pending or links).pop()
        if (real := current.resolve()) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError as error:
            notes.append(f"The folder {current} could not be listed ({error.strerror}).")
            continue
        for entry in entries:
            if passed.match(entry.name):
                continue
            name = prefix + entry.name
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
                (links if entry.is_symlink() else pending).append((Path(entry), name + "/"))
            else:
                yield name


def printable(name: str) -> str:
    """A file name as valid Unicode, whatever bytes it has on disk."""
    return os.fsencode(name).decode(errors="backslashreplace")
