"""Feature extractors, and how any extractor is run over a data set."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...errors import InputError, OutlierWidgetError
from ...support.arrays import slices
from ...support.progress import ShowProgress, progress_meter
from ..inputs.sources import Source
from ..measuring.cache import Cache, file_stamp
from ..measuring.survey import Measurements
from ..pixels import decode
from ..pixels.ranges import Pixels, Range, guess_range
from ..pixels.thumbnails import to_picture

Vectors = NDArray[np.float32]

DEFAULT_MODEL = "facebook/dinov2-small"
_MOST_ELONGATED = 4
_LEAST_SIDE = 4  # a processor would take a side of 1 or 3 pixels for the channels
_CLASS_TOKENS = ("cls_token", "class_embedding")
# Images that are not in memory already reach the extractor in batches of about this size.
_BATCH_BYTES = 1 << 25


def _each_image(images: Any) -> list[Pixels]:
    source = Source(images)
    return [source.pixels(index) for index in range(len(source))]


@dataclass(frozen=True)
class FlattenExtractor:
    """The raw pixels. Images of another `shape` (by default the commonest) are resampled to it."""

    shape: tuple[int, ...] | None = None

    def __call__(self, images: Any) -> Vectors:
        return self.flatten(_each_image(images))

    def flatten(self, images: list[Pixels]) -> Vectors:
        shape = self.shape or Counter(image.shape for image in images).most_common(1)[0][0]
        flat = np.empty((len(images), *shape), np.float32)
        for row, image in zip(flat, images, strict=True):
            row[:] = image if image.shape == shape else _resample(image, shape)
        return flat.reshape(len(images), -1)


def _resample(image: Pixels, shape: tuple[int, ...]) -> Pixels:
    channels, height, width = shape
    planes = image[:channels] if len(image) >= channels > 1 else image[:3].mean(0, keepdims=True)
    pictures = (Image.fromarray(plane.astype(np.float32)) for plane in planes)
    return np.array([one.resize((width, height), Image.Resampling.BILINEAR) for one in pictures])


@dataclass(frozen=True)
class PretrainedExtractor:
    """Unit-length embeddings from a vision model on the Hugging Face hub or in a folder.

    `first_token` takes that token even if it is no summary, as limits of version 1 were fitted.
    """

    model: str = DEFAULT_MODEL
    device: str = "cpu"
    batch_size: int = 32
    first_token: bool = field(default=False, repr=False)

    def __call__(self, images: Any) -> Vectors:
        pixels = _each_image(images)
        storages = {image.dtype.name for image in pixels}
        return self.embed(
            pixels,
            {name: guess_range([p for p in pixels if p.dtype.name == name]) for name in storages},
        )

    @cached_property
    def _network(self) -> tuple[Any, Any]:
        try:
            import torch  # noqa: F401
            from transformers import AutoImageProcessor, AutoModel
        except ImportError as error:
            raise OutlierWidgetError(
                "A pretrained extractor needs PyTorch and Transformers: install this package "
                "with its 'embeddings' extra."
            ) from error
        loaders: Any = (AutoImageProcessor, AutoModel)
        try:
            processor, network = (
                loader.from_pretrained(self.model, trust_remote_code=False) for loader in loaders
            )
        except ImportError as error:
            raise OutlierWidgetError(
                f"The model {self.model!r} needs a library that is not installed; for a timm "
                f"model, pip install timm. {' '.join(str(error).split())}"
            ) from error
        except (OSError, ValueError) as error:
            raise InputError(f"The model {self.model!r} could not be loaded: {error}") from error
        return processor, getattr(network, "vision_model", network).to(self.device).eval()

    def embed(self, images: list[Pixels], ranges: dict[str, Range]) -> Vectors:
        processor, network = self._network
        import torch

        parts = []
        for part in slices(len(images), 1, self.batch_size):
            pictures = [
                _bounded(to_picture(image, ranges[image.dtype.name]).convert("RGB"))
                for image in images[part]
            ]
            inputs = processor(pictures, return_tensors="pt")
            with torch.inference_mode():
                output = network(pixel_values=inputs["pixel_values"].to(self.device, network.dtype))
            summary = self._summary(network, output)
            parts.append(torch.nn.functional.normalize(summary.float()).cpu().numpy())
        return np.concatenate(parts)

    def _summary(self, network: Any, output: Any) -> Any:
        """One vector per picture, as the model's own classifier would be given it."""
        states, pooled = output.last_hidden_state, getattr(output, "pooler_output", None)
        if network.config.model_type == "timm_wrapper":
            return pooled
        if states.ndim == 4:
            return states.mean(dim=(2, 3))
        # Where there is a class token, the pooling layer on top of it may be untrained.
        names = (name for name, _ in network.named_parameters())
        if self.first_token or any(name.endswith(_CLASS_TOKENS) for name in names):
            return states[:, 0]
        return states.mean(dim=1) if pooled is None else pooled.flatten(1)


def _bounded(picture: Image.Image) -> Image.Image:
    """Processors scale the short side up, which would turn a thin strip into a huge picture."""
    longest = _MOST_ELONGATED * min(picture.size)
    width, height = (max(min(side, longest), _LEAST_SIDE) for side in picture.size)
    return picture.resize((width, height))


def embed(
    source: Source,
    found: Measurements,
    extractor: Any,
    cache: bool = True,
    progress: ShowProgress = True,
    batch_size: int | None = None,
) -> Vectors:
    """A row per image, NaN for one that cannot be read.

    `extractor` is a callable, a model's name, or the embeddings themselves.
    """
    if isinstance(extractor, str):
        extractor = PretrainedExtractor(extractor)
    if not callable(extractor):
        return as_rows(extractor, len(source))
    shapes, ranges = found.shapes, found.ranges
    readable = np.flatnonzero(~np.isnan(shapes[:, 0])).tolist()
    call: Callable[[list[Pixels]], Any] = extractor
    # A function of the user's may fit something to all the images, so it gets all if it can.
    most = len(source) if source.in_memory else None
    kind = None
    if isinstance(extractor, FlattenExtractor) and readable:
        usual = Counter(map(tuple, shapes[readable].astype(int).tolist())).most_common(1)[0][0]
        call = replace(extractor, shape=extractor.shape or usual).flatten
    elif isinstance(extractor, PretrainedExtractor):
        call, most = (lambda images: extractor.embed(images, ranges)), extractor.batch_size
        if cache and source.holds_files and source.file_paths:
            kind = f"{extractor.model} {extractor.first_token} {source.upright}"

    rows: dict[int, Vectors] = {}
    with (
        closing(Cache(str(kind), enabled=kind is not None)) as store,
        progress_meter(progress is not False, len(readable), "Embedding", "images") as advance,
    ):
        stamps = {}
        scaled_by = f" {sorted(ranges.items())}"
        for item in readable if kind else ():
            if stamp := file_stamp(path := source.file_paths[item])[0]:
                stamps[item] = path, stamp + scaled_by
                if known := store.get(*stamps[item]):
                    rows[item] = np.frombuffer(known[0], np.float32)
        advance(len(rows))
        for batch in _batches(
            source, [item for item in readable if item not in rows], batch_size or most
        ):
            made = dict(zip(batch, as_rows(call(list(batch.values())), len(batch)), strict=True))
            store.put((*stamps[at], made[at].tobytes(), None) for at in made if at in stamps)
            rows |= made
            advance(len(made))
    widths = {len(row) for row in rows.values()} or {1}
    if len(widths) > 1:
        raise InputError(f"The extractor gave embeddings of several lengths: {sorted(widths)[:5]}.")
    absent = np.full(widths.pop(), np.nan, np.float32)
    return np.array([rows.get(item, absent) for item in range(len(source))])


def _batches(source: Source, items: Sequence[int], most: int | None) -> Iterator[dict[int, Pixels]]:
    batch, size = {}, 0
    for item in items:
        try:
            pixels = source.pixels(item)
        except (decode.UnreadableImage, OSError):  # gone since it was measured
            continue
        # A copy, since an extractor may normalise in place.
        batch[item] = pixels.copy()
        size += pixels.nbytes
        if len(batch) == most or (size >= _BATCH_BYTES and not source.in_memory):
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def as_rows(embeddings: Any, count: int | None = None) -> Vectors:
    """Each embedding flattened to a row of float32."""
    if hasattr(embeddings, "detach"):
        embeddings = embeddings.detach().cpu().float()
    try:
        rows = np.atleast_1d(np.asarray(embeddings, dtype=np.float32))
    except (TypeError, ValueError) as error:
        raise InputError(
            "Embeddings must be one vector of numbers per image, all of one length. If the images "
            f"differ in size, resize them in the extractor. ({error})"
        ) from error
    if not rows.size or count not in (None, len(rows)):
        wanted = "some" if count is None else f"{count:,}"
        raise InputError(f"Expected {wanted} embeddings, one per image, but got {rows.shape}.")
    return rows.reshape(len(rows), -1)
