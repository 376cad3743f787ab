"""The options that `screen` and `open` share, parsed into those of the Python functions."""

import glob
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from ..support.files import has_wildcard

FILE = click.Path(dir_okay=False, path_type=Path)


class _Source(click.Path):
    """A path that exists, or a glob pattern that matches one."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if not is_pattern(value):
            return super().convert(value, param, ctx)
        if next(matches(value), None) is None:
            self.fail(f"No file is named {str(value)!r}, and none matches it.", param, ctx)
        return Path(value)


def is_pattern(source: str | Path) -> bool:
    return has_wildcard(str(source)) and not Path(source).exists()


def matches(pattern: str | Path) -> Iterator[str]:
    return glob.iglob(os.path.expanduser(pattern), recursive=True)  # noqa: PTH111, PTH207


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{text!r} is not a number.")
    return number


def _threshold(text: str) -> str | tuple[str, float]:
    name, _, multiplier = text.partition(":")
    return (name, _number(multiplier)) if multiplier else name


def _codes(text: str) -> list[float]:
    return [] if text.lower() == "none" else [_number(code) for code in text.split(",")]


def _header(text: str) -> int | bool:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if not text.isdecimal():
        raise ValueError("Give the header's row, counted from 0, or true or false.")
    return int(text)


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


def allowance(text: str) -> Callable[[int], float]:
    """How many items of a total may be flagged, from a count or a percentage."""
    amount = _number(text.removesuffix("%"))
    if amount < 0:
        raise ValueError("Give a count such as 5, or a share such as 1%.")
    return lambda total: amount * total / 100 if text.endswith("%") else amount


def _column(name: str, text: str, *, multiple: bool = False) -> Any:
    return click.option(*name.split(), metavar="COLUMN", multiple=multiple, help=text)


_SHARED = [
    click.argument("source", metavar="FILE_OR_FOLDER", type=_Source(exists=True, path_type=Path)),
    _column("--id", "The column that names each row."),
    _column("--column columns", "Screen only this column. Repeat for more.", multiple=True),
    _column("--ignore", "Leave this column out. Repeat for more.", multiple=True),
    _column("--by", "Screen each group of this column against itself.", multiple=True),
    _column(
        "--time", "Judge each reading by its moment. Twice for a date and a time.", multiple=True
    ),
    _column("--image", "A column of image paths, for thumbnails."),
    _column("--classes", "Screen a table of image paths, whose classes are in this column."),
    _column("--splits", "Likewise, the column that says train or test."),
    click.option(
        "--boxes",
        metavar="PATH",
        help="A COCO file, or a folder of YOLO or Pascal VOC files; none leaves out the set's own.",
    ),
    click.option(
        "--extractor",
        metavar="MODEL",
        help="Embed the images: a model such as facebook/dinov2-small, pixels, or a .npy file.",
    ),
    click.option(
        "--pred-probs",
        type=click.Path(exists=True, dir_okay=False),
        help="Your model's class probabilities, a row per image or box: a .npy file or a table.",
    ),
    click.option("--tail", type=_number, metavar="P", help="The fences' quantile.  [default: 0.1]"),
    click.option(
        "--q", type=_number, metavar="Q", help="Quantile ranges to the fences.  [default: 3]"
    ),
    click.option(
        "--threshold",
        type=_threshold,
        metavar="NAME[:K]",
        help="Another rule for the fences: iqr, zscore, modzscore, adaptive, huber, cauchy or "
        "quartile, with an optional multiplier, as in zscore:4.",
    ),
    click.option(
        "--method",
        "methods",
        multiple=True,
        metavar="NAME",
        help="Flag by this method, such as quantile_range, pcout or mcd. Repeat for more.",
    ),
    click.option("--flag-rule", metavar="RULE", help="any, all, default, or one method's name."),
    click.option("--transform", type=click.Choice(["log", "sqrt"]), help="For skewed columns."),
    click.option(
        "--missing-codes",
        type=_codes,
        metavar="LIST",
        help="Values that mean missing, as in -200,9999, or none.  [default: detected]",
    ),
    click.option("--seed", type=click.IntRange(0), metavar="N", help="Fixes every random choice."),
    click.option(
        "--limits",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Judge the data by limits saved earlier, and fit nothing.",
    ),
    click.option("--labels", type=FILE, help="The verdict file.  [default: in the current folder]"),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet."),
    click.option(
        "--separator", type=_separator, metavar="CHAR", help="Between fields, such as ';' or tab."
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="A text file's encoding, such as cp1250."),
    click.option(
        "--header", type=_header, metavar="ROW", help="The header's row from 0, or false for none."
    ),
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2024."),
]


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SHARED):
        command = option(command)
    return command
