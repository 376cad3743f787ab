"""Measures a batch of images. This is the work an executor takes, so it keeps no state."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...support.arrays import places_within
from ..inputs.boxes import Boxes
from ..pixels import decode
from ..pixels.edges import LIKENESS_SHAPES, LOOK_SHAPES, Gray, look, sharpness
from ..pixels.ranges import Pixels, Range, guess_range
from ..pixels.stacks import Regions, shapes_of, stacks
from ..pixels.tones import Columns, count_levels, tones_from_counts, tones_from_values

Records = NDArray[np.void]

BATCH_CELLS = 1 << 21
"""Decoded cells after which a batch is measured and let go."""

_SCALARS = "mean std var skew kurtosis entropy missing zeros brightness contrast darkness sharpness"
_RANGE_SAMPLE = 8


@dataclass(frozen=True)
class Plan:
    """What to measure. `review` adds digests and the look, and drops the histograms."""

    review: bool = False
    per_target: bool = True
    per_channel: bool = False
    upright: bool = True
    value_range: Range | None = None
    ranges: dict[str, Range] = field(default_factory=dict, repr=False)
    """Ranges by storage type. One that is absent is guessed from the batch."""

    @property
    def record_type(self) -> np.dtype[np.void]:
        fields: list[Any] = [
            ("item", "<i8"),
            ("target", "<i4"),
            ("channel", "<i4"),
            ("storage", "S8"),
            ("shape", "<f8", 3),
            ("corners", "<f8", 4),
            ("extremes", "<f8", 2),
            ("range", "<f8", 2),
            ("percentiles", "<f4", 5),
            *((name, "<f4") for name in _SCALARS.split()),
        ]
        if not self.review:
            return np.dtype([*fields, ("histogram", "<u4", 256)])
        looks = [(name, "<f4", shape) for name, shape in LOOK_SHAPES.items()]
        likeness = [(name, "<f2", shape) for name, shape in LIKENESS_SHAPES.items()]
        return np.dtype([*fields, ("digest", "S64"), *looks, *likeness])

    def blank_records(self, count: int) -> Records:
        blank = np.zeros(1, self.record_type)
        for name in blank.dtype.names or ():
            if blank[name].dtype.kind == "f":
                blank[name] = np.nan
        blank["target"] = blank["channel"] = -1
        return np.tile(blank.view(np.uint8), count).view(blank.dtype)


class Pending(NamedTuple):
    item: int
    image: Path | Pixels | str
    boxes: Boxes | None


@dataclass(frozen=True)
class Run:
    """Consecutive images of one shape and type, in memory. They need no work one by one."""

    items: range
    images: Regions

    def __len__(self) -> int:
        return len(self.items)


class MeasuredBatch(NamedTuple):
    """A record per image, box and channel; and why some images have no statistics."""

    records: Records
    problems: dict[int, str]
    passing: frozenset[int] = frozenset()
    """Images whose problem, such as a permission, may pass without the file changing."""


def join_records(parts: list[Records]) -> Records:
    if len(parts) == 1:
        return parts[0]
    # numpy copies records field by field, and plain bytes many times faster.
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


@np.errstate(all="ignore")  # empty and constant regions are meant to give NaN
def measure_batch(jobs: list[Pending] | Run, plan: Plan) -> MeasuredBatch:
    if isinstance(jobs, Run):
        digests = list(map(decode.pixel_digest, jobs.images)) if plan.review else []
        return MeasuredBatch(_measure_alike(jobs.items, (), jobs.images, digests, plan), {})
    parts, problems, passing = [], {}, set()
    waiting: dict[np.dtype[Any], list[tuple[Pending, Pixels, str]]] = defaultdict(list)
    cells = 0
    for job in jobs:
        pixels, digest = _load(job.image, plan)
        if isinstance(pixels, Exception):
            problems[job.item] = decode.why_unreadable(pixels)
            if not isinstance(pixels, decode.UnreadableImage):
                passing.add(job.item)
            parts.append(_unreadable_records(job, digest, plan))
        else:
            waiting[pixels.dtype].append((_aligned(job, pixels, plan), pixels, digest))
            cells += pixels.size
        if cells >= BATCH_CELLS or job is jobs[-1]:
            for alike in waiting.values():
                done, images, names = zip(*alike, strict=True)
                items, boxes = [each.item for each in done], [each.boxes for each in done]
                parts.append(_measure_alike(items, boxes, images, names, plan))
            waiting.clear()
            cells = 0
    return MeasuredBatch(join_records(parts), problems, frozenset(passing))


def _load(image: Path | Pixels | str, plan: Plan) -> tuple[Pixels | Exception, str]:
    if isinstance(image, np.ndarray):
        return image, decode.pixel_digest(image) if plan.review else ""
    digest = "unreadable"
    if isinstance(image, str):
        return decode.UnreadableImage(image), digest
    try:
        with decode.open_file(image) as file:
            if plan.review:
                # Bytes, unlike decoded pixels, never change with a library's release.
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            return decode.read_pixels(file, plan.upright), digest
    except (ValueError, OSError, MemoryError) as error:
        return error, digest


def _aligned(job: Pending, pixels: Pixels, plan: Plan) -> Pending:
    """Annotations that give the width as the height were drawn before EXIF turned the picture."""
    if job.boxes and plan.upright and isinstance(job.image, Path):
        _, height, width = pixels.shape
        if job.boxes.drawn_on == (height, width) != (width, height):
            return job._replace(boxes=job.boxes.turned(decode.file_orientation(job.image)))
    return job


def _unreadable_records(job: Pending, digest: str, plan: Plan) -> Records:
    boxes = job.boxes if plan.per_target else None
    records = plan.blank_records(1 + len(boxes or ()))
    records["item"] = job.item
    records["target"] = np.arange(len(records)) - 1
    if boxes and not boxes.relative:
        records["corners"][1:] = boxes.boxes
    if plan.review:
        records["digest"] = digest
    return records


def _measure_alike(
    items: Sequence[int],
    boxes: Sequence[Boxes | None],
    images: Regions,
    digests: Sequence[str],
    plan: Plan,
) -> Records:
    """Records of images that share a storage type."""
    storage = images[0].dtype.name
    value_range = (
        plan.value_range or plan.ranges.get(storage) or guess_range(list(images[:_RANGE_SAMPLE]))
    )
    shapes = shapes_of(images).astype(float)
    owner, target, corners = _list_regions(boxes if plan.per_target else (), shapes)
    channel = np.full(len(owner), -1)
    if plan.per_channel:
        repeats = shapes[owner, 0].astype(int) + 1
        owner, target = owner.repeat(repeats), target.repeat(repeats)
        corners = corners.repeat(repeats, axis=0)
        channel = places_within(repeats) - 1

    records = plan.blank_records(len(owner))
    records["item"] = np.array(items)[owner]
    records["target"], records["channel"], records["corners"] = target, channel, corners
    records["storage"], records["shape"], records["range"] = storage, shapes[owner], value_range
    if plan.review:
        records["digest"] = np.array(digests, "S64")[owner]
    records["missing"], records["zeros"] = 1, 0

    windows = np.hstack([np.floor(corners[:, :2]), np.ceil(corners[:, 2:])])
    covered = np.clip(windows, 0, shapes[owner][:, [2, 1, 2, 1]])
    seen = np.flatnonzero((covered[:, 2:] > covered[:, :2]).all(axis=1))
    regions = images
    if len(owner) > len(images):
        places = np.column_stack([owner, channel, covered])[seen].astype(int).tolist()
        regions = [
            images[at][slice(None) if band < 0 else slice(band, band + 1), y0:y1, x0:x1]
            for at, band, x0, y0, x1, y1 in places
        ]
    columns = _measure_regions(regions, (windows != covered)[seen], value_range, plan.review)
    bands = np.where(channel < 0, shapes[owner, 0], 1)
    spanned = (bands * (windows[:, 2:] - windows[:, :2]).prod(axis=1))[seen]
    columns["missing"] = 1 - columns["present"] / spanned
    columns["zeros"] = columns["zero_count"] / spanned
    for name in columns.keys() & set(records.dtype.names or ()):
        records[name][seen] = columns[name]
    return records


def _list_regions(
    each_boxes: Sequence[Boxes | None], shapes: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """For the whole images and then their boxes: the image, the box number and the corners."""
    whole = np.hstack([np.zeros((len(shapes), 2)), shapes[:, [2, 1]]])
    boxed = [(at, boxes) for at, boxes in enumerate(each_boxes) if boxes]
    counts = np.array([len(boxes) for _, boxes in boxed], dtype=int)
    in_pixels = [boxes.on_picture(shapes[at, 2], shapes[at, 1]) for at, boxes in boxed]
    corners = np.vstack([whole, *in_pixels])
    corners[~np.isfinite(corners).all(axis=1)] = np.nan
    owners = np.repeat(np.array([at for at, _ in boxed], dtype=int), counts)
    return (
        np.concatenate([np.arange(len(shapes)), owners]),
        np.concatenate([np.full(len(shapes), -1), places_within(counts)]),
        np.sort(corners.reshape(-1, 2, 2), axis=1).reshape(-1, 4),
    )


def _measure_regions(
    regions: Regions, overhangs: NDArray[np.bool_], value_range: Range, review: bool
) -> Columns:
    columns: Columns = {}
    for positions, stack in stacks(regions, value_range):
        gray = Gray(stack)
        found: Columns = (
            {"counts": count_levels(stack)} if stack.eight_bit else tones_from_values(stack)
        )
        found["sharpness"] = sharpness(gray, overhangs[positions])
        if review:
            found |= look(gray)
        chosen = positions if isinstance(positions, slice) else np.array(positions)
        for name, values in found.items():
            if name not in columns:
                columns[name] = np.empty((len(regions), *values.shape[1:]), values.dtype)
            columns[name][chosen] = values
    if "counts" in columns:
        columns |= tones_from_counts(columns.pop("counts"))
    return columns
