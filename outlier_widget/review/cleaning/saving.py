"""Writes cleaned data to a new place."""

from pathlib import Path

from ...errors import InputError
from ...support.files import PathLike, new_place
from ...tables.files.origins import stamp_of
from .repairs import Repair

# Cleaned data bears no mark of ours, so only what this process wrote is known to be replaceable.
_written: dict[Path, tuple[int, int]] = {}


def save(repair: Repair, path: PathLike, verdict_file: Path) -> Path:
    target = new_place(path, [*repair.dataset.inputs, verdict_file])
    size, _ = stamp = stamp_of(target) if target.is_file() else (0, 0)
    if size and _written.get(target.resolve()) != stamp:
        raise InputError(
            f"Writing to {target} would overwrite a file that exists. Choose another name, or "
            "remove that file."
        )
    repair.dataset.save(target, repair.keep, repair.edits)
    _written[target.resolve()] = stamp_of(target)
    return target
