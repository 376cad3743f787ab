"""`screen_images`: the outliers of an image data set."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..detectors.common.fences.fitting import resolved
from ..detectors.settings import Settings, usual_flag_rule
from ..images.dataeval.issues import require_metrics
from ..support.progress import ShowProgress, working
from .inputs.image_input import ImageInput
from .limits.frozen import Fitted
from .results.result import Screening


def screen_images(
    images: Any,
    *,
    extractor: Any = None,
    pred_probs: Any = None,
    threshold: Any = None,
    by: str | Sequence[str] | None = None,
    classes: Sequence[Any] | str | None = None,
    splits: Sequence[Any] | str | None = None,
    image: str | None = None,
    boxes: Any = None,
    layout: str | None = None,
    value_range: tuple[float, float] | None = None,
    orientation: str = "exif",
    executor: Any = None,
    cache: bool = True,
    progress: ShowProgress = True,
    columns: Sequence[str] | None = None,
    methods: Sequence[str] | None = None,
    flag_rule: str | None = None,
    exclude: Sequence[int] | None = None,
    accepted: Sequence[int] | None = None,
    seed: int = 0,
) -> Screening:
    """Find, rank and explain the odd images and boxes of a data set.

    Args:
        images: A folder, a glob pattern or YOLO's data.yaml; a table of paths, or its file; a list
            of paths, arrays or Pillow images; a stack of arrays; a Hugging Face data set; or a
            data set of `(image, target, metadata)`.
        extractor: A function from a list of (C, H, W) arrays to a vector each, a pretrained
            model's name, or the embeddings themselves.
        pred_probs: Your model's held-out probabilities, to find wrong classes by: a row per image
            or box, and a column per class, by name, by number or else in sorted order.
        threshold: Also flag statistics outside these fences. A dict gives rules by statistic.
        by: Compare each item with its own "class", "split", or group in a column of the table.
        classes: A label per image, or a column's name. By default, the subfolders or the labels.
        splits: A split per image, or a column's name. By default, what the folders say.
        image: The table's column of paths or images, if it is not plain which.
        boxes: A COCO JSON file, a folder of Pascal VOC or YOLO files, data.yaml, or
            (x0, y0, x1, y1) rows per image. False leaves out those that a folder brings.
        layout: "chw" or "hwc", where the arrays' shapes leave it in doubt.
        value_range: The values of black and white. By default, one range per storage type.
        orientation: "exif" turns files upright, boxes being given on the upright picture;
            "stored" leaves them as they are.
        executor: A `concurrent.futures` executor or a Dask client to measure the images on.
        cache: Whether to remember the statistics of files.
        progress: False for no bar, or a function to call with (done, total).
        columns: The statistics to plot and fence. By default, all.
        methods: Names of functions in `ow.stats` to run on those statistics.
        flag_rule: "default", "any", "all" or one method. "any" if `methods` are named.
        exclude: Rows to leave out of the fits. They are still scored.
        accepted: Rows known to be sound. A pattern made mostly of them no longer flags.
        seed: Fixes every random choice.
    """
    # Mistakes in the options should show before a long reading, not after it.
    require_metrics([name for name in threshold if name] if isinstance(threshold, Mapping) else ())
    resolved(threshold)
    settings = Settings(
        columns=columns,
        by=by,
        threshold=threshold,
        methods=methods,
        flag_rule=flag_rule or usual_flag_rule(methods),
        exclude=exclude,
        accepted=accepted,
        seed=seed,
    )
    options = {
        "extractor": extractor,
        "pred_probs": pred_probs,
        "classes": classes,
        "splits": splits,
        "image": image,
        "boxes": boxes,
        "layout": layout,
        "value_range": value_range,
        "orientation": None if orientation == "exif" else orientation,
    }
    given = {name: value for name, value in options.items() if value is not None}
    with working("Screening", show=progress is True):
        opened = ImageInput.read(images, given, executor=executor, cache=cache, progress=progress)
        return Fitted(opened).rescreen(settings)
