"""The files that the Export menu hands over."""

import shutil
import tempfile
from itertools import count
from pathlib import Path

from ..dataset import Dataset
from ..report import Review
from ..support.progress import commit, working
from ..views.common import Payload
from ..views.verdicts import shown_path

#: A larger file would be held several times over, in the kernel, the server and the page.
LARGEST_DOWNLOAD = 100_000_000


def _stem(dataset: Dataset, otherwise: str) -> str:
    if dataset.path is None:
        return otherwise
    file = Path(dataset.path.name.removesuffix(".gz"))
    # Every YOLO set has a data.yaml, and goes by its folder.
    return dataset.path.parent.name if file.name == "data.yaml" else file.stem


@working("Exporting")
def export(review: Review, kind: str) -> Payload:
    stem = _stem(review.screening.dataset, "outliers")
    if kind == "html":
        return {"name": f"{stem}-report.html", "bytes": review.report_html().encode()}
    return {"name": f"{stem}-audit.{kind}", "bytes": review.export_bytes(kind)}


@working("Cleaning")
def cleaned(review: Review, how: str) -> Payload:
    """A download, or else a new file or folder on the kernel's disk."""
    dataset = review.screening.dataset
    stem, suffix = f"{_stem(dataset, 'data')}-cleaned", dataset.suffix
    place = _free_place(dataset, stem)
    if not suffix:
        return {"savedAt": shown_path(review.save_cleaned(place, how))}
    # The system's temporary folder may be held in memory, which a streamed table would fill.
    near = place.parent if review.screening.sampling else None
    with tempfile.TemporaryDirectory(prefix=".outlier-widget-", dir=near) as folder:
        file = review.save_cleaned(Path(folder, stem + suffix), how)
        if file.stat().st_size <= LARGEST_DOWNLOAD:
            return {"name": file.name, "bytes": file.read_bytes()}
        commit()
        return {"savedAt": shown_path(Path(shutil.move(file, place)))}


def _free_place(dataset: Dataset, stem: str) -> Path:
    """In the working folder, or the nearest one above it that is no part of the input."""
    here, inputs = Path.cwd(), [source.resolve() for source in dataset.inputs]
    outside = (f for f in (here, *here.parents) if not any(map(f.is_relative_to, inputs)))
    folder = next(outside, here)
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(path for name in names if not (path := folder / (name + dataset.suffix)).exists())
